//! The commands that use a model: `enrich` and `eval`.

mod enrich;
mod eval;

use std::sync::Arc;

use apilens_gateway::Gateway;

use crate::app::Outcome;
use crate::app::progress::Meter;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Have a model rewrite an API's descriptions and embed them ahead of time
    Enrich(enrich::Args),
    /// Run a model through tasks with checkable answers, or without one score the search
    Eval(eval::Args),
}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {
            Self::Enrich(args) => args.run().await,
            Self::Eval(args) => args.run().await,
        }
    }
}

/// Starts what a server does with a model while it serves. It returns at once.
pub fn work_in_background(gateway: &Arc<Gateway>) {
    let gateway = Arc::clone(gateway);
    tokio::spawn(async move { gateway.work_with_models().await });
}

/// Makes the vectors that are missing, if an embedding model is named.
async fn embed(gateway: &Gateway) -> anyhow::Result<()> {
    let meter = Meter::new("embedding");
    Ok(gateway.embed(|done, all| meter.show(done, all)).await?)
}
