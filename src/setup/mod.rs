//! From a document to a signed-in server in the user's own host.

mod install;
mod login;

pub use install::connections;

use crate::app::Outcome;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Log in to an API with OAuth 2
    Login(login::Args),
    /// Forget a login
    Logout(login::Args),
    /// Register an API's server in an MCP host's settings
    Install(install::Args),
}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {
            Self::Login(args) => args.log_in().await,
            Self::Logout(args) => args.log_out().await,
            Self::Install(args) => args.run().await,
        }
    }
}
