//! Logging in and out.

use std::time::SystemTime;

use apilens_http::Client;
use url::{Origin, Url};

use crate::grant::Registration;
use crate::logins::serves;
use crate::{Error, Flow, Logins, Settings, code, device, discovery};

/// What a person must do for a login to go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prompt {
    /// Open this in a browser on this machine.
    Open(Url),
    /// Open `url` in any browser and enter `code`.
    EnterCode { url: Url, code: String },
}

/// Runs a flow and keeps the login, replacing any of the same client for the same origin.
///
/// With no `origin`, the login is bound to that of the first [`Session`](crate::Session) that names its client.
pub async fn login(
    http: &Client,
    logins: &Logins,
    settings: &Settings,
    origin: Option<&Origin>,
    tell: impl Fn(Prompt),
) -> Result<(), Error> {
    Registration::id(settings)?;
    let settings = discovery::complete(http, settings, origin).await?;
    let mut client = Registration::new(&settings)?;
    logins.prove_writable().await?;
    let grant = match settings.implied_flow().unwrap_or(Flow::Code) {
        Flow::Code => code::run(http, client, &settings, tell).await?,
        Flow::Device => device::run(http, client, &settings, tell).await?,
        Flow::ClientCredentials | Flow::Password => client.unattended_grant(http, &settings).await?,
    };
    if !grant.can_be_renewed() {
        let life = grant.expires_at.and_then(|end| end.duration_since(SystemTime::now()).ok());
        let end =
            life.map_or("when its token does".into(), |life| format!("in {} minutes", life.as_secs().div_ceil(60)));
        tracing::warn!(
            "no refresh token came, so this login ends {end}; many providers give one only for --oauth-scope offline_access"
        );
    }
    logins.add(origin.map(Origin::ascii_serialization), grant).await
}

/// Forgets the logins for `origin`, or of the client that `settings` name, or with both, those that a session would
/// use. Returns how many there were. The provider is not told.
pub async fn logout(logins: &Logins, settings: &Settings, origin: Option<&Origin>) -> Result<usize, Error> {
    match (origin.map(Origin::ascii_serialization), settings.client_id.clone()) {
        (None, None) => Err(Error::NothingNamed),
        (None, Some(client)) => logins.remove(move |entry| entry.client == client).await,
        (Some(origin), client) => logins.remove(move |entry| serves(entry, &origin, client.as_deref())).await,
    }
}
