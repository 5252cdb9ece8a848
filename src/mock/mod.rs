//! Trying apilens, and an API, without the real server.

mod demo;
mod server;

use crate::app::Outcome;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Answer HTTP requests from a document's examples and schemas
    Mock(Box<server::Args>),
    /// See what apilens saves, on a sample API and with no network
    Demo(demo::Args),
}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {
            Self::Mock(args) => args.run().await,
            Self::Demo(args) => args.run().await,
        }
    }
}
