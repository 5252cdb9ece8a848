//! Which options can take effect through a team's server. No other is passed over in silence.

use anyhow::Result;

use super::Server;
use super::wire::UPSTREAM_HEADER;
use crate::app::given::{Given, GivenSource};
use crate::app::usage;

/// Whether the option is about reaching the server, or is a header that the server reads.
pub fn is_for_connection(option: &Given) -> bool {
    match option.flag.as_str() {
        "ca-cert" | "insecure" | "client-cert" | "client-key" => true,
        "header" => option.values.iter().all(|line| is_upstream_header(line)),
        _ => false,
    }
}

/// Whether a `Name: value` line holds the caller's own credential for an API.
pub(super) fn is_upstream_header(line: &str) -> bool {
    line.trim_start().get(..UPSTREAM_HEADER.len()).is_some_and(|start| start.eq_ignore_ascii_case(UPSTREAM_HEADER))
}

/// Refuses the flags that are not taken. A variable may have been set for another API, so it only gets a warning.
pub fn check_options(source: &GivenSource, server: &Server, is_taken: impl Fn(&Given) -> bool) -> Result<()> {
    let idle = source.options.iter().filter(|option| !is_taken(option));
    let (variables, flags): (Vec<_>, Vec<_>) = idle.partition(|option| option.is_from_variable);
    let address = &server.address;
    if !flags.is_empty() {
        let flags: Vec<_> = flags.iter().map(|option| format!("--{}", option.flag)).collect();
        return Err(usage(format!(
            "{} cannot take effect through the team's server at {address}, which has its own settings and credentials. \
             To call the API directly, name its document or catalog as SOURCE, such as {address}openapi.json",
            flags.join(", ")
        )));
    }
    for variable in variables.iter().filter_map(|option| option.variable.as_ref()) {
        tracing::warn!("{variable} is not used, since the team's server has its own settings and credentials");
    }
    Ok(())
}
