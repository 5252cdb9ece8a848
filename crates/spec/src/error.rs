use std::fmt;

use serde::{Deserialize, Serialize};

/// Why nothing of a document can be served.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is empty")]
    Empty,
    #[error("it is not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("it is not valid YAML: {0}")]
    Yaml(String),
    #[error("it nests deeper than {0} levels; raise --max-nesting if that is intended")]
    TooDeep(usize),
    #[error("its YAML aliases expand it past {} MB", .0 >> 20)]
    Expansion(usize),
    #[error("it is an HTML page, not an OpenAPI document; name the JSON or YAML file that the page shows")]
    Html,
    #[error("it is not an OpenAPI document: it has no `openapi`, `swagger` or `paths` key")]
    NotOpenApi,
    #[error("it describes no operation under `paths`")]
    NoOperations,
    #[error("it describes no operation under `paths` that can be used; {0}")]
    NoUsableOperation(Finding),
    #[error("it is not a valid Overlay: {0}")]
    Overlay(String),
}

/// A fault in a document that leaves the rest of it usable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// An operation's `METHOD /path`, a JSON pointer or a URL.
    pub place: String,
    pub message: String,
}

impl Finding {
    /// Both texts may come from the document, so they are put on one visible line.
    pub fn new(place: impl AsRef<str>, message: impl AsRef<str>) -> Self {
        Self { place: crate::prose::one_line(place.as_ref()), message: crate::prose::one_line(message.as_ref()) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}
