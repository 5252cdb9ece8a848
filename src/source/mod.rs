//! A document from TypeScript source or a recording, and keeping it in step with that source.

mod extract;
mod git;
mod hook;
mod merge;
mod recording;
mod skills;
mod staged;

use crate::app::Outcome;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write an OpenAPI document for a project, a Postman collection or a HAR file
    Extract(extract::Args),
    /// Keep an extracted document fresh with a Git hook
    #[command(subcommand)]
    Hook(Hook),
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Hook {
    /// Run `hook run` for each commit and merge, beside any existing hook
    Install(hook::Args),
    /// Regenerate the document and its skill from the staged source, and stage them
    Run(staged::Args),
    /// Put what `hook run --merging` staged in the merge's commit
    FinishMerge,
}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {
            Self::Extract(args) => args.run().await,
            Self::Hook(Hook::Install(args)) => hook::install(&args.locate()?),
            Self::Hook(Hook::Run(args)) => args.run().await,
            Self::Hook(Hook::FinishMerge) => merge::finish(&git::Repository::around(".".as_ref())?),
        }
    }
}
