use crate::app::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {}
    }
}

/// Starts what a server does with a model while it serves. It must return at once.
pub fn work_in_background(gateway: &std::sync::Arc<apilens_gateway::Gateway>) {
    let gateway = std::sync::Arc::clone(gateway);
    tokio::spawn(async move { gateway.work_with_models().await });
}
