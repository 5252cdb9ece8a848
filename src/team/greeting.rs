//! Asks an address, with no credentials, whether it is a team's server.

use std::time::Duration;

use anyhow::{Result, bail};
use apilens_http::urls::{self, web_url};
use apilens_http::{Client, Exchange, Method, Request, Signer, StatusCode};
use apilens_load::{Cache, hash_of, names_a_file};
use apilens_store::Home;
use secrecy::SecretString;
use tokio::time::Instant;
use url::Url;

use super::wire::{Admission, Greeting, PATH};
use crate::app::{SourceArgs, usage};

/// A kept document must still be reached within the time that hosts give a server to start.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_GREETING_BYTES: usize = 4 << 10;
/// The kind of cache entry that says whether an address was a team's server when it last answered.
const WAS_TEAM: &str = "team";

/// What an address turned out to be.
pub enum Greeted {
    Team(Server),
    Other,
    /// It gave no answer, for this reason, and has given none before.
    Silent(String),
}

/// A server that has answered as apilens.
pub struct Server {
    /// It ends in a slash.
    pub address: Url,
    pub admits: Admission,
    pub(super) client: Client,
    /// The user's `Name: value` lines, from flags and from the variable.
    pub(super) headers: Vec<SecretString>,
}

/// Whether what is sent to this address cannot be read on the way.
pub fn is_private(address: &Url) -> bool {
    address.scheme() == "https" || apilens_oauth::is_loopback(address)
}

pub async fn greet(source: &SourceArgs) -> Result<Greeted> {
    let Some(given) = web_url(&source.source).filter(|url| !names_a_file(url)) else { return Ok(Greeted::Other) };
    let settings = source.settings()?;
    let Some(api) = settings.apis.first() else { return Ok(Greeted::Other) };
    let cache = Cache::new(&Home::locate()?);
    let was_team: Option<bool> = cache.get(WAS_TEAM, hash_of(&given));
    let patience = if was_team == Some(true) { api.timeout } else { PATIENCE.min(api.timeout) };
    let client = Client::new(api.client.clone());
    let hidden = |text: &str| api.credentials.redactor().message(text).into_owned();
    let server = match (ask(&given, client, patience).await, was_team) {
        (Ok(server), _) => server,
        (Err(cause), Some(true)) => bail!(hidden(&format!("cannot use {}: {cause}", urls::bare(&given)))),
        (Err(_), Some(false)) => return Ok(Greeted::Other),
        (Err(cause), None) => return Ok(Greeted::Silent(hidden(&cause))),
    };
    if was_team != Some(server.is_some()) {
        cache.put(WAS_TEAM, hash_of(&given), &server.is_some());
    }
    let Some(server) = server else { return Ok(Greeted::Other) };
    if server.address.origin() != given.origin() {
        let moved = &server.address;
        return Err(usage(format!(
            "SOURCE redirects to the team's server at {moved}; if you trust that, name it as SOURCE"
        )));
    }
    settings.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(Greeted::Team(Server { headers: api.credentials.headers.clone(), ..server }))
}

/// `None` when it answers as something else. The server's address is the one that answered, after any redirects.
pub(super) async fn ask(given: &Url, client: Client, patience: Duration) -> Result<Option<Server>, String> {
    // The addresses that a teammate has in hand are the site's, its index page's, and that of `/mcp`.
    let mut url = urls::bare(given);
    let path = given.path().trim_end_matches('/');
    let path = ["/mcp", "/index.html"].iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path);
    url.set_path(&format!("{path}/{PATH}"));

    let (signer, deadline) = (&Signer::none(url.origin()), Instant::now() + patience);
    let exchange = Exchange { client: &client, signer, confined_to: None, deadline, max_bytes: MAX_GREETING_BYTES };
    let response = exchange.send(&Request::new(Method::GET, url)).await.map_err(|failure| failure.to_string())?;
    if response.status.is_server_error() || response.status == StatusCode::TOO_MANY_REQUESTS {
        return Err(format!("the server answered {}", response.status));
    }
    let greeting = serde_json::from_slice(&response.body).ok().zip(urls::bare(&response.url).join(".").ok());
    Ok(greeting.map(|(Greeting { admits, .. }, address)| Server { address, admits, client, headers: vec![] }))
}
