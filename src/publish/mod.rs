//! Being found: the documents and pages of a site, a checker for other sites' catalogs, and skills for repositories.

mod description;
mod discover;
mod export;
pub mod site;
pub mod skill;
mod text;

use crate::app::Outcome;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write the discovery documents and pages as static files
    Publish(export::Args),
    /// List the APIs in a site's catalog, and check the catalog strictly
    Discover(discover::Args),
    /// Write an Agent Skill for an API into this repository, with pointers to it
    Skill(skill::Args),
}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {
            Self::Publish(args) => args.run().await,
            Self::Discover(args) => args.run().await,
            Self::Skill(args) => args.run().await,
        }
    }
}
