//! A user with a temporary home, a provider and a browser that approves everything.

use std::path::Path;
use std::sync::Arc;

use apilens_oauth::{Error, Logins, Prompt, Session, Settings, login};
use apilens_store::Home;
use reqwest::{Client, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use tempfile::TempDir;
use url::{Origin, Url};

use crate::provider::Provider;

pub struct World {
    pub provider: Arc<Provider>,
    pub root: TempDir,
    pub http: apilens_http::Client,
    /// One that follows no redirect.
    pub browser: Client,
}

pub fn client(redirects: redirect::Policy) -> Client {
    #[allow(deprecated, reason = "these tests make no TLS connection")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().no_proxy().tls_certs_only([]).redirect(redirects).build().unwrap()
}

/// An API's origin. It only names logins: nothing is sent there.
pub fn api(port: u16) -> Origin {
    Url::parse(&format!("http://127.0.0.1:{port}")).unwrap().origin()
}

pub fn logins(root: &Path) -> Logins {
    Logins::new(&Home::at(root), None)
}

pub fn naming(client: &str) -> Settings {
    Settings { client_id: Some(client.into()), ..Settings::default() }
}

pub fn text(token: Result<Option<SecretString>, Error>) -> String {
    match token {
        Ok(token) => token.map_or("none".into(), |token| token.expose_secret().into()),
        Err(Error::LoginNeeded { .. }) => "login needed".into(),
        Err(error) => error.to_string(),
    }
}

pub fn approve(prompt: Prompt) {
    if let Prompt::Open(url) = prompt {
        tokio::spawn(client(redirect::Policy::default()).get(url).send());
    }
}

impl World {
    pub async fn new() -> World {
        let (provider, root) = (Provider::start().await, tempfile::tempdir().unwrap());
        World { provider, root, http: apilens_http::Client::default(), browser: client(redirect::Policy::none()) }
    }

    /// With a login for `api(1)` whose first token, `access-1`, lives this long. Later ones live an hour.
    pub async fn logged_in(seconds: f64) -> World {
        let world = World::new().await;
        world.provider.script().life = json!(seconds);
        world.login(&world.settings(), Some(api(1))).await.unwrap();
        world.provider.script().life = json!(3600);
        world
    }

    pub async fn expired() -> World {
        World::logged_in(1e-6).await
    }

    pub fn settings(&self) -> Settings {
        let (authorization_endpoint, token_endpoint) =
            (self.provider.at("/authorize?tenant=a"), self.provider.at("/token"));
        Settings { authorization_endpoint, token_endpoint, ..naming("cli") }
    }

    pub fn logins(&self) -> Logins {
        logins(self.root.path())
    }

    pub async fn login(&self, settings: &Settings, origin: Option<Origin>) -> Result<(), Error> {
        login(&self.http, &self.logins(), settings, origin.as_ref(), approve).await
    }

    /// The session of a server that was started for `api(1)` with no OAuth options.
    pub fn session(&self) -> Session {
        Session::new(self.logins(), Settings::default(), api(1))
    }

    pub async fn token(&self, session: &Session) -> String {
        text(session.token(&self.http).await)
    }

    pub async fn token_for(&self, settings: Settings, origin: Origin) -> String {
        self.token(&Session::new(self.logins(), settings, origin)).await
    }

    pub async fn renew(&self, session: &Session, rejected: &str) -> String {
        text(session.renew(&self.http, &rejected.into()).await)
    }

    pub fn token_requests(&self) -> usize {
        self.provider.script().token_requests.len()
    }
}
