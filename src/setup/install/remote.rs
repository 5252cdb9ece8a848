//! How a host reaches a team's server.

use anyhow::Result;
use clap::ValueEnum;
use url::Url;

use super::{Entry, Host, Launch, edit};
use crate::app::given::GivenSource;
use crate::app::spelling;
use crate::shell::shell_word;
use crate::team::wire::Admission;
use crate::team::{Server, check_options, is_for_connection, is_private};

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
        let entry = match host.calls_servers() {
            true => Entry::Remote(Remote::new(address, has_token)),
            false => Entry::Local(Launch::bridge(source).with_token(has_token)),
        };
        Some(Connection {
            title: host.title(),
            file: host.project_file().unwrap_or("claude_desktop_config.json"),
            command: format!("apilens install {} --client {}", shell_word(source), spelling(&host)),
            text: edit(host, "").with_entry(&super::name_for(source), &entry).ok()?,
        })
    };
    Host::value_variants().iter().filter_map(connection).collect()
}

impl Remote {
    fn new(address: &Url, has_token: bool) -> Self {
        Self { url: format!("{address}mcp"), has_token }
    }
}

/// The entry for a `SOURCE` that has answered as a team's server.
pub(super) fn entry(server: &Server, source: &GivenSource, host: Host, is_in_project: bool) -> Result<Entry> {
    let address = &server.address;
    if server.admits != Admission::Anyone && !is_private(address) {
        let effect =
            if host.calls_servers() { "the token would travel in the clear" } else { "no token is sent to it" };
        tracing::warn!("{address} is plain HTTP, so {effect}; ask its operator for an HTTPS address");
    }
    if !host.calls_servers() {
        check_options(source, server, is_for_connection)?;
        let launch = Launch::new(source, host, is_in_project)?;
        return Ok(Entry::Local(launch.with_token(server.admits != Admission::Anyone)));
    }
    check_options(source, server, |option| is_for_connection(option) && option.flag != "header")?;
    for option in source.options.iter().filter(|option| is_for_connection(option) && option.flag != "header") {
        tracing::warn!(
            "--{} was used only to reach the server now; {} makes its own connections",
            option.flag,
            host.title()
        );
    }
    Ok(Entry::Remote(Remote::new(address, server.admits == Admission::Token)))
}
