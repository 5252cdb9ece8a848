//! Measures an API's fitness for agents: what its tools cost, what to fix in them, and how they have been used.

mod cost;
pub mod export;
mod lint;
mod stats;
mod table;
mod units;

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};

use crate::app::Outcome;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show what an API's tools, or its responses, cost in tokens
    Cost(Box<cost::Args>),
    /// Find what makes an API's tools hard for a model to use
    Lint(Box<lint::Args>),
    /// Show where the tokens of recorded calls went
    Stats(stats::Args),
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

/// A line on stderr, when that is a terminal, which goes away when it is dropped.
fn progress(message: &'static str) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}
