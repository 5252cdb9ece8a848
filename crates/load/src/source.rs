//! Where a document is, and the terms on which it is read.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use apilens_http::{Client, urls};
use apilens_signin::DocumentSignIn;
use apilens_spec::Limits;
use apilens_store::Home;
use url::{Origin, Url};

/// Where a document, or the source that one is extracted from, is.
#[derive(Clone)]
pub enum Source {
    Path(PathBuf),
    Url(Url),
}

impl Source {
    /// Whether the text is meant as a web address, valid or not.
    pub fn is_url(text: &str) -> bool {
        text.split_once("://")
            .is_some_and(|(scheme, _)| ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web)))
    }

    pub fn new(text: &str) -> Result<Self, url::ParseError> {
        if Self::is_url(text) { text.parse().map(Self::Url) } else { Ok(Self::Path(text.into())) }
    }

    pub fn url(&self) -> Option<&Url> {
        match self {
            Self::Path(_) => None,
            Self::Url(url) => Some(url),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(formatter),
            Self::Url(url) => urls::bare(url).fmt(formatter),
        }
    }
}

/// What a catalog is made from.
#[derive(Clone)]
pub struct DocumentSettings {
    pub source: Source,
    /// What the paths of a project's source begin with.
    pub prefix: Option<String>,
    pub overlays: Vec<PathBuf>,
    pub limits: Limits,
}

/// What is needed to reach a document on the web.
pub struct Access<'a> {
    pub home: &'a Home,
    pub client: &'a Client,
    pub timeout: Duration,
    pub sign_in: DocumentSignIn<'a>,
    /// The API's address, if the user gave one. Its origin may have the credentials.
    pub base_url: Option<&'a Url>,
    /// The origin that gets them with every request.
    pub always_signed: Option<Origin>,
}
