//! Fresh tokens for one API.
//!
//! A refresh token may be good for one use only. So one task in one process refreshes at a time, looks at the disk
//! again once it has the turn, and saves the answer before anyone uses it, whether or not its caller still waits.

use std::sync::{Arc, Once};
use std::time::{Duration, Instant, SystemTime};

use apilens_http::Client;
use apilens_store::{Entry, Lock};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Mutex;
use url::Origin;

use crate::grant::{Grant, Registration, Secret};
use crate::logins::Stored;
use crate::{Error, Flow, Logins, Settings, discovery, rotation};

/// How soon an early refresh that failed is tried again.
const RETRY: Duration = Duration::from_secs(10);

/// Hands out the tokens of one API. It never opens a browser.
pub struct Session {
    api: Arc<Api>,
    state: Arc<Mutex<State>>,
    warning: Once,
}

struct Api {
    logins: Logins,
    settings: Settings,
    origin: Origin,
    origin_text: String,
}

#[derive(Default)]
struct State {
    held: Option<Held>,
    /// The last failure and its time. Calls that waited for it share it, rather than each waiting as long again.
    failure: Option<(Instant, Error)>,
}

struct Held {
    grant: Grant,
    /// The login that it came from. A grant that the settings alone got has none.
    stored: Option<Stored>,
}

/// Where the API's tokens come from at this moment.
enum Source {
    Login(Entry),
    /// Client credentials, or a user and password.
    Settings,
}

impl Session {
    /// Does no I/O.
    pub fn new(logins: Logins, settings: Settings, origin: Origin) -> Session {
        let api = Api { logins, settings, origin_text: origin.ascii_serialization(), origin };
        Session { api: Arc::new(api), state: Arc::default(), warning: Once::new() }
    }

    /// The token to send now, or `None` if the origin has no login and the settings name no client.
    ///
    /// Each call reads one small file, so a login or logout takes effect at once.
    pub async fn token(&self, http: &Client) -> Result<Option<SecretString>, Error> {
        match self.api.source() {
            // Logins that cannot be read must not stop an API that may need none.
            Err(error) if self.api.settings.client_id.is_none() => {
                self.warning.call_once(|| tracing::warn!("calling {} with no login: {error}", self.api.origin_text));
                Ok(None)
            }
            source => self.obtain(http, source?, None).await,
        }
    }

    /// A token to replace one that the API has answered with 401. Calls that had the same one share one refresh.
    pub async fn renew(&self, http: &Client, rejected: &SecretString) -> Result<Option<SecretString>, Error> {
        self.obtain(http, self.api.source()?, Some(rejected)).await
    }

    /// Whether there is a stored login for it, or settings that need none.
    pub fn has_token_source(&self) -> bool {
        matches!(self.api.source(), Ok(Some(_)))
    }

    /// Whether its tokens come from a stored login, which a person could make again.
    pub fn uses_stored_login(&self) -> bool {
        matches!(self.api.source(), Ok(Some(Source::Login(_))))
    }

    /// Waits until a refresh whose caller has gone is saved. Call it before the process exits.
    pub async fn flush(&self) {
        drop(self.state.lock().await);
    }

    async fn obtain(
        &self,
        http: &Client,
        source: Option<Source>,
        rejected: Option<&SecretString>,
    ) -> Result<Option<SecretString>, Error> {
        let Some(source) = source else { return Ok(None) };
        let asked = Instant::now();
        let mut state = self.state.clone().lock_owned().await;
        if let Some(held) = state.held.as_ref().filter(|held| held.is_from(&source) && held.is_fresh(rejected)) {
            return Ok(Some(held.token()));
        }
        if let Some((_, error)) = state.failure.as_ref().filter(|(at, _)| *at > asked) {
            return Err(error.clone());
        }
        let (api, http, rejected) = (self.api.clone(), http.clone(), rejected.cloned());
        let task = async move {
            let outcome = api.replace(&http, &mut state.held, rejected.as_ref()).await;
            state.failure = outcome.as_ref().err().map(|error| (Instant::now(), error.clone()));
            outcome
        };
        tokio::spawn(task).await?
    }
}

impl Api {
    fn source(&self) -> Result<Option<Source>, Error> {
        let settings = &self.settings;
        if settings.needs_no_login() {
            return Ok(Some(Source::Settings));
        }
        match self.logins.find(&self.origin_text, settings.client_id.as_deref())? {
            Some(entry) => Ok(Some(Source::Login(entry))),
            None if settings.flow == Some(Flow::Password) => Ok(Some(Source::Settings)),
            None if settings.client_id.is_none() => Ok(None),
            None if settings.implied_flow() == Some(Flow::ClientCredentials) => Ok(Some(Source::Settings)),
            None => Err(Error::login_needed(format_args!("there is none for {}", self.origin_text))),
        }
    }

    /// Brings `held` up to date with the disk and, if that is not enough, with the provider.
    async fn replace(
        &self,
        http: &Client,
        held: &mut Option<Held>,
        rejected: Option<&SecretString>,
    ) -> Result<Option<SecretString>, Error> {
        let mut turn: Option<(String, Lock)> = None;
        loop {
            let Some(source) = self.source()? else { return Ok(None) };
            let current = match (source, &mut *held) {
                (Source::Login(entry), _) if entry.origin.is_none() => {
                    self.logins.claim(entry, self.origin_text.clone()).await?;
                    continue;
                }
                (source, Some(current)) if current.is_from(&source) => current,
                (source, held) => {
                    let earlier = held.as_ref().and_then(|earlier| earlier.stored.as_ref());
                    let loaded = self.load(http, source, earlier).await?;
                    held.insert(loaded)
                }
            };
            if current.is_fresh(rejected) {
                return Ok(Some(current.token()));
            }
            let outcome = match current.stored.as_ref().map(|stored| stored.entry.clone()) {
                Some(entry) if turn.as_ref().is_none_or(|(client, _)| *client != entry.client) => {
                    let client = entry.client.clone();
                    match self.logins.lock(entry).await {
                        Ok(lock) => {
                            turn = Some((client, lock));
                            continue;
                        }
                        Err(error) => Err(error),
                    }
                }
                _ => self.refresh(http, current).await,
            };
            return outcome.or_else(|error| current.make_do(error, rejected)).map(|()| Some(current.token()));
        }
    }

    async fn load(&self, http: &Client, source: Source, earlier: Option<&Stored>) -> Result<Held, Error> {
        match source {
            Source::Login(entry) => {
                let (stored, mut grant) = self.logins.open(entry, earlier).await?;
                // A secret that has been changed at the provider need not cost the login.
                if let (Some(_), Some(secret)) = (&self.settings.client_id, &self.settings.client_secret) {
                    grant.client.secret = Some(Secret(secret.clone()));
                }
                Ok(Held { grant, stored: Some(stored) })
            }
            Source::Settings => {
                let settings = discovery::complete(http, &self.settings, Some(&self.origin)).await?;
                let grant = Registration::new(&settings)?.unattended_grant(http, &settings).await?;
                Ok(Held { grant, stored: None })
            }
        }
    }

    async fn refresh(&self, http: &Client, held: &mut Held) -> Result<(), Error> {
        let Some(stored) = &mut held.stored else {
            held.grant = match held.grant.refresh(http).await {
                Err(Error::LoginNeeded { .. }) => held.grant.client.unattended_grant(http, &self.settings).await,
                refreshed => refreshed,
            }?;
            return Ok(());
        };
        self.logins.prove_writable().await?;
        let _until_saved = rotation::guard();
        held.grant = held.grant.refresh(http).await?;
        match self.logins.update(stored, &held.grant).await {
            Ok(updated) => *stored = updated,
            Err(error) => tracing::warn!("the login for {} is only in memory for now: {error}", self.origin_text),
        }
        Ok(())
    }
}

impl Held {
    fn token(&self) -> SecretString {
        self.grant.access_token.0.clone()
    }

    fn is_from(&self, source: &Source) -> bool {
        match source {
            Source::Login(entry) => self.stored.as_ref().is_some_and(|stored| stored.entry == *entry),
            Source::Settings => self.stored.is_none(),
        }
    }

    fn is_fresh(&self, rejected: Option<&SecretString>) -> bool {
        self.is_good_until(self.grant.refresh_at, rejected)
    }

    fn is_good_until(&self, end: Option<SystemTime>, rejected: Option<&SecretString>) -> bool {
        let token = self.grant.access_token.0.expose_secret();
        end.is_none_or(|end| SystemTime::now() < end) && rejected.is_none_or(|bad| bad.expose_secret() != token)
    }

    /// A failed refresh is no reason to fail a call while the token still works.
    fn make_do(&mut self, error: Error, rejected: Option<&SecretString>) -> Result<(), Error> {
        if self.stored.is_none() && matches!(error, Error::Refused { .. }) {
            // Whoever counts the tries of a password must not take the old token for a success.
            (self.grant.refresh_at, self.grant.expires_at) =
                (Some(SystemTime::UNIX_EPOCH), Some(SystemTime::UNIX_EPOCH));
        }
        if !self.is_good_until(self.grant.expires_at, rejected) {
            return Err(error);
        }
        tracing::warn!("cannot refresh a token that is about to expire: {error}");
        self.grant.refresh_at = self.grant.expires_at.map(|end| end.min(SystemTime::now() + RETRY));
        Ok(())
    }
}
