use crate::app::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {}
    }
}
