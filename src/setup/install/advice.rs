//! What the user must know or do before the entry works.

use std::time::Duration;

use super::launch::TOKEN_MEANING;
use super::remote::Remote;
use super::{Entry, Host};
use crate::app::SourceArgs;
use crate::app::given::GivenSource;
use crate::team::TOKEN_VARIABLE;

/// No host waits as long for a server to start.
const TIME_TO_LOAD: Duration = Duration::from_secs(60);

pub fn explain_variables(entry: &Entry, host: Host, source: &GivenSource) {
    let variables: Vec<_> = match entry {
        Entry::Local(launch) => launch.variables.iter().map(|(name, meaning)| (&**name, &**meaning)).collect(),
        Entry::Remote(Remote { has_token: true, .. }) => vec![(TOKEN_VARIABLE, TOKEN_MEANING)],
        Entry::Remote(_) => vec![],
    };
    if variables.is_empty() {
        return;
    }
    let place = match host {
        Host::ClaudeDesktop => "Claude Desktop passes on no variables, so fill these in under the entry's \"env\"",
        Host::Gemini => r"Set these in the environment that the host starts in, with \$ for each $ in a value",
        _ => "Set these in the environment that the host starts in",
    };
    tracing::info!("No secret goes into the file. {place}:");
    variables.iter().for_each(|(name, meaning)| tracing::info!("  {name}: {meaning}"));

    for (name, _) in variables {
        let given = source.options.iter().filter(|option| option.variable.as_deref() == Some(name));
        let mut values = given.flat_map(|option| option.values.clone()).chain(std::env::var(name));
        if values.any(|value| host.alters(&value)) {
            tracing::warn!(
                r"{name} holds a $, and {} expands a value twice, so the server would get another; write \$ in its place",
                host.title()
            );
        }
    }
}

/// The entry is right even so when the app is not running yet, or when a login is still to come.
pub async fn check_source(source: &SourceArgs) {
    let cause = match tokio::time::timeout(TIME_TO_LOAD, source.open()).await {
        Ok(Ok(gateway)) => return gateway.close().await,
        Ok(Err(error)) => format!("{error:#}"),
        Err(_) => "it takes more than a minute".into(),
    };
    tracing::warn!("the server will not start until SOURCE loads, and now it does not: {cause}");
}
