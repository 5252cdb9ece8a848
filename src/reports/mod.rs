//! Measures an API's fitness for agents: what its tools cost, what to fix in them, and how they have been used.

mod cost;
pub mod export;
mod lint;
mod stats;

use crate::app::Outcome;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show what an API's tools, or its responses, cost in tokens
    Cost(Box<cost::Args>),
    /// Find what makes an API's tools hard for a model to use
    Lint(Box<lint::Args>),
    /// Show where the tokens of recorded calls went
    Stats(Box<stats::Args>),
}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {
            Self::Cost(args) => args.run().await,
            Self::Lint(args) => args.run().await,
            Self::Stats(args) => args.run().await,
        }
    }
}
