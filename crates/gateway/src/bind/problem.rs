//! What is wrong with an argument.

use apilens_http::REDACTED;

use super::FileError;
use super::xml::XmlError;
use crate::names::SCRIPT;

/// One reason why a call's arguments cannot be sent.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{path} is required: {expected}")]
    Missing { path: String, expected: String },
    #[error("{path}: {reason}")]
    Invalid { path: String, reason: String },
    #[error("{name} is not an argument.{hint}")]
    Unknown { name: String, hint: String },
    #[error("{}", if .0.is_empty() { "It takes no arguments.".into() } else { format!("Its arguments: {}", .0.join(", ")) })]
    OnlyThese(Vec<String>),
    #[error("{0} is given twice, with different values")]
    Twice(String),
    #[error("{0} cannot go beside a `body` that is not an object")]
    BesideBody(String),
    #[error("body must be an object with a field for each part")]
    NoParts,
    #[error("{path}: {cause}")]
    File { path: String, cause: FileError },
    #[error("body: {0}")]
    Xml(XmlError),
    #[error("{0} is not an HTTP method")]
    Method(String),
    #[error(
        "{0} is empty, so it cannot be sent, and the write would apply with no such filter. If none is meant, do not give it."
    )]
    EmptyFilter(String),
    #[error(
        "{0} has a … mark, so it was copied from a result that left part of it out, and writing it would lose that part. \
         Read, change and write the record in one script ({SCRIPT}, or `apilens run`), which sees all of it."
    )]
    Shortened(String),
    #[error(
        "{0} holds {REDACTED}, and writing that would replace the real value. Change only the other fields, with a PATCH if there is one."
    )]
    Redacted(String),
}

impl Problem {
    pub(super) fn invalid(path: &str, reason: impl Into<String>) -> Self {
        Self::Invalid { path: if path.is_empty() { "body" } else { path }.into(), reason: reason.into() }
    }

    /// Whether a guard stopped a call that was well formed.
    pub(crate) fn would_lose_data(&self) -> bool {
        matches!(self, Self::EmptyFilter(_) | Self::Shortened(_) | Self::Redacted(_))
    }
}
