//! What is wrong with a set-up, as against one call.

use apilens_load::LoadError;

/// Why a gateway could not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options or the `.toml` file must be mended.
    #[error("{0}")]
    Usage(String),
    #[error("cannot use {place}: {cause}")]
    Source { place: String, cause: Box<LoadError> },
}

impl Error {
    pub fn source(place: impl ToString, cause: impl Into<LoadError>) -> Self {
        Self::Source { place: place.to_string(), cause: Box::new(cause.into()) }
    }
}

/// Why an API has no address to be called at, or to be logged in to.
#[derive(Debug, thiserror::Error)]
pub enum ServerUrlError {
    #[error("the document gives no full server URL (`{0}`); the user must pass --base-url")]
    Missing(String),
    #[error("only a document that was found names {0}; name it with --base-url to log in to it")]
    Untrusted(String),
}
