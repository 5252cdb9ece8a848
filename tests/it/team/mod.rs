//! A team's server as `SOURCE`.

mod bridge;
mod commands;
mod install;
mod token;

use crate::support::server::Server;
use crate::support::{Finished, Sandbox, Upstream, shop};

const TOKEN: &str = "made-up-team-token";
const WITH_TOKEN: [(&str, &str); 1] = [("APILENS_AUTH_TOKEN", TOKEN)];

/// A server for the shop, and a teammate's own machine.
struct Team {
    server: Server,
    api: Upstream,
    operator: Sandbox,
    teammate: Sandbox,
}

impl Team {
    fn start(options: &[&str]) -> Self {
        let (operator, api) = shop();
        let server = Server::start(&operator, &[&["api.json", "--auth-token", TOKEN], options].concat());
        Self { server, api, operator, teammate: Sandbox::new() }
    }

    /// A command with the server as its source.
    fn run(&self, command: &str, words: &[&str]) -> Finished {
        self.teammate.run_with(&WITH_TOKEN, &[&[command, &self.server.url("")], words].concat())
    }
}
