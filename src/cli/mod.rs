//! The tools as commands.

mod ask;
mod call;
mod dump;
mod find;
mod perform;
mod read;
mod route;

pub use perform::perform;

use crate::app::Outcome;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Find operations by what they do
    Search(find::Search),
    /// Show an operation's arguments and response fields
    Describe(find::Describe),
    /// Call an operation
    Call(call::Call),
    /// Read more of a stored result, with no new request
    Read(read::Read),
    /// Run a script that calls operations, and print what it returns
    Run(call::Run),
    /// List the selected operations
    DumpOperations(dump::Operations),
    /// Show the tools that a host would be given
    DumpTools(dump::Tools),
}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {
            Self::Search(args) => args.run().await,
            Self::Describe(args) => args.run().await,
            Self::Call(args) => args.run().await,
            Self::Read(args) => args.run().await,
            Self::Run(args) => args.run().await,
            Self::DumpOperations(args) => args.run().await,
            Self::DumpTools(args) => args.run().await,
        }
    }
}
