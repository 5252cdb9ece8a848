//! A document from TypeScript source, and keeping it in step with that source.

mod extract;
mod git;
mod hook;
mod staged;

use crate::app::Outcome;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write an OpenAPI document for a Hono + zod project, without running it
    Extract(extract::Args),
    /// Keep an extracted document fresh with a Git hook
    #[command(subcommand)]
    Hook(Hook),
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Hook {
    /// Add a pre-commit step that runs `hook run`, beside any existing hook
    Install(hook::Args),
    /// Regenerate the document from the staged source, and stage it
    Run(hook::Args),
}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {
            Self::Extract(args) => args.run(),
            Self::Hook(Hook::Install(args)) => hook::install(&args.locate()?),
            Self::Hook(Hook::Run(args)) => staged::regenerate(&args.locate()?),
        }
    }
}
