//! The HTTP client.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use reqwest::redirect;
use url::{Origin, Url};

use crate::Redactor;
use crate::tls::{self, Presenter, TlsError, TlsSettings};

/// How connections are made, and whether what passes through them is logged.
#[derive(Clone, Default)]
pub struct ClientSettings {
    pub tls: TlsSettings,
    /// The origins that the user named as the API's, which may ask for the client certificate.
    pub own_origins: Vec<Origin>,
    /// When set, each exchange is logged with these secrets hidden.
    pub log: Option<Redactor>,
}

/// The HTTP client, built on first use. It follows no redirects, and heeds the usual proxy variables.
/// Clones share their connections.
#[derive(Clone, Default)]
pub struct Client {
    pools: Arc<Pools>,
    /// One more origin that may ask for the client certificate.
    api: Option<Origin>,
}

#[derive(Default)]
struct Pools {
    settings: ClientSettings,
    anonymous: OnceLock<Result<Pool, ClientError>>,
    certified: OnceLock<Result<Pool, ClientError>>,
}

/// Connections that all present the client certificate, or all do not.
pub(crate) struct Pool {
    pub http: reqwest::Client,
    presenter: Arc<Presenter>,
}

/// Why no client could be made.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ClientError {
    #[error(transparent)]
    Tls(#[from] TlsError),
    #[error("cannot set up HTTP: {0}")]
    Setup(String),
}

impl Client {
    /// Does no I/O.
    pub fn new(settings: ClientSettings) -> Self {
        Self { pools: Arc::new(Pools { settings, ..Pools::default() }), api: None }
    }

    /// One that also trusts the certificates in a PEM file.
    pub fn trusting(trusted: Option<PathBuf>) -> Self {
        Self::new(ClientSettings {
            tls: TlsSettings { trusted, ..TlsSettings::default() },
            ..ClientSettings::default()
        })
    }

    /// The same client, which also presents its certificate to `origin`.
    pub fn for_api(&self, origin: Origin) -> Self {
        Self { api: Some(origin), ..self.clone() }
    }

    /// For requests that present no certificate and are not logged. Fails when the authorities cannot be read.
    pub fn get(&self) -> Result<&reqwest::Client, ClientError> {
        Ok(&self.pool(false)?.http)
    }

    /// For requests to `url` that are not logged.
    pub fn for_url(&self, url: &Url) -> Result<&reqwest::Client, ClientError> {
        Ok(&self.pool_for(url)?.http)
    }

    /// Whether the server at `url` gets a client certificate if it asks for one.
    pub fn presents_certificate(&self, url: &Url) -> bool {
        let ClientSettings { tls, own_origins, .. } = &self.pools.settings;
        tls.identity.is_some() && own_origins.iter().chain(&self.api).any(|own| crate::urls::is_within(url, own))
    }

    pub(crate) fn pool_for(&self, url: &Url) -> Result<&Pool, ClientError> {
        self.pool(self.presents_certificate(url))
    }

    pub(crate) fn log(&self) -> Option<&Redactor> {
        self.pools.settings.log.as_ref()
    }

    fn pool(&self, is_certified: bool) -> Result<&Pool, ClientError> {
        let Pools { settings, anonymous, certified } = &*self.pools;
        let (pool, identity) =
            if is_certified { (certified, settings.tls.identity.as_ref()) } else { (anonymous, None) };
        let build = || {
            let presenter = Arc::new(Presenter::new(identity)?);
            let builder = reqwest::Client::builder()
                .user_agent(concat!("apilens/", env!("CARGO_PKG_VERSION")))
                .redirect(redirect::Policy::none())
                .tls_backend_preconfigured(tls::config(&settings.tls, Arc::clone(&presenter))?);
            Ok(Pool { http: builder.build().map_err(|error| ClientError::Setup(root_cause(&error)))?, presenter })
        };
        pool.get_or_init(build).as_ref().map_err(Clone::clone)
    }
}

impl Pool {
    /// Why a request failed. A server that refuses the client's certificate may just hang up, so that is suggested.
    pub fn cause(&self, error: &reqwest::Error) -> String {
        match self.presenter.suspicion().filter(|_| tls::refusal(error).is_none()) {
            Some(suspicion) => format!("{} ({suspicion})", root_cause(error)),
            None => root_cause(error),
        }
    }
}

/// The innermost cause, which unlike the outer ones names no URL.
pub fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    tls::refusal(error).or_else(|| causes.last().map(ToString::to_string)).unwrap_or_else(|| "unknown cause".into())
}
