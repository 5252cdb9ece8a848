//! What can go wrong in getting a token. No message holds a secret.

use std::io;
use std::sync::Arc;

/// A failure to get a token. Each message is complete: there is no chain of sources to print.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Only a person can mend this, by logging in.
    #[error("a login is needed: {reason}")]
    LoginNeeded { reason: String },
    /// A setting that the flow needs was not given and could not be discovered.
    #[error("no OAuth {0} is known")]
    Missing(&'static str),
    /// The text names no flow.
    #[error("{0:?} is not an OAuth flow; use code, device, client-credentials or password")]
    UnknownFlow(String),
    /// A setting is not written as it must be.
    #[error("{0}")]
    Malformed(&'static str),
    /// Secrets would cross the network in the clear.
    #[error("refusing to use {0} for OAuth: it must be https, or http on this machine")]
    Insecure(String),
    /// The provider's metadata was needed and could not be had.
    #[error("cannot discover the OAuth endpoints: {0}")]
    Discovery(String),
    /// The provider is away or overloaded, or its answer makes no sense. Trying again may help.
    #[error("no usable answer from {endpoint}: {reason}")]
    Unavailable { endpoint: String, reason: String },
    /// The provider said no, with this error code.
    #[error("the provider refused: {code}{}", in_brackets(description.as_deref()))]
    Refused { code: String, description: Option<String> },
    /// The redirect's port is not to be had.
    #[error("cannot listen for the redirect on 127.0.0.1:{port}: {reason}")]
    Listen { port: u16, reason: String },
    /// Nobody finished the login.
    #[error("the login was not finished in time")]
    TimedOut,
    /// Nothing says which login to forget.
    #[error("name the API or the OAuth client id whose login should be forgotten")]
    NothingNamed,
    /// Logins cannot be read or written.
    #[error("{0}")]
    Storage(Arc<apilens_store::Error>),
}

fn in_brackets(text: Option<&str>) -> String {
    text.map(|text| format!(" ({text})")).unwrap_or_default()
}

impl Error {
    pub(crate) fn login_needed(reason: impl ToString) -> Error {
        Error::LoginNeeded { reason: reason.to_string() }
    }
}

impl From<apilens_store::Error> for Error {
    fn from(error: apilens_store::Error) -> Self {
        match error {
            apilens_store::Error::Damaged(_) | apilens_store::Error::KeyMissing(_) => Error::login_needed(error),
            error => Error::Storage(Arc::new(error)),
        }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        apilens_store::Error::from(io::Error::from(error)).into()
    }
}
