//! How a host reaches a team's server.

use clap::ValueEnum;
use url::Url;

use super::{Entry, Host, Launch, edit};
use crate::app::spelling;
use crate::shell::shell_word;

/// Holds the token that a teammate sends to the server.
pub const TOKEN_VARIABLE: &str = "APILENS_AUTH_TOKEN";

/// A server that the host calls by itself.
pub struct Remote {
    /// That of `/mcp`.
    pub url: String,
    pub has_token: bool,
}

/// What a teammate needs to connect one host.
pub struct Connection {
    pub title: &'static str,
    /// Where the text goes.
    pub file: &'static str,
    /// The command that writes it there.
    pub command: String,
    /// A whole settings file with this one server.
    pub text: String,
}

/// One for each host. `address` is the site's, and ends in a slash.
/// `has_token` says whether callers send a fixed token, as against none or one that the host gets by signing in.
pub fn connections(address: &Url, has_token: bool) -> Vec<Connection> {
    let connection = |&host: &Host| {
        let source = address.as_str().trim_end_matches('/');
        let entry = Entry::of_team(host, address, has_token, Launch::bridge("apilens".into(), source, has_token));
        Some(Connection {
            title: host.title(),
            file: host.project_file().unwrap_or("claude_desktop_config.json"),
            command: format!("apilens install {} --client {}", shell_word(source), spelling(&host)),
            text: edit(host, "").with_entry(&super::name_for(source), &entry).ok()?,
        })
    };
    Host::value_variants().iter().filter_map(connection).collect()
}

impl Entry {
    /// Claude Desktop's file can only name a command, so it gets the `bridge`.
    pub(super) fn of_team(host: Host, address: &Url, has_token: bool, bridge: Launch) -> Self {
        match host {
            Host::ClaudeDesktop => Self::Local(bridge),
            _ => Self::Remote(Remote { url: format!("{address}mcp"), has_token }),
        }
    }
}
