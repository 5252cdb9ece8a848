use crate::app::{Outcome, SourceArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub async fn run(self) -> Outcome {
        anyhow::bail!("cannot serve {} yet", self.source.source)
    }
}
