//! What is known of a document at start-up. It is small and serialisable, so that it can be cached.

use serde::{Deserialize, Serialize};

use crate::document::{Anchors, Span};
use crate::{Finding, Location};

/// A document's operation heads, and what holds for all of them.
#[derive(Default, Serialize, Deserialize)]
pub struct Outline {
    pub info: Info,
    /// The first server, with its variables filled in. It may be relative to the document's URL.
    pub server: Option<String>,
    pub schemes: Vec<Scheme>,
    pub tags: Vec<Tag>,
    pub heads: Vec<Head>,
    /// The optional parameters that most operations have, such as `pretty` or `quotaUser`.
    pub common_parameters: Vec<String>,
    pub findings: Vec<Finding>,
    pub(crate) anchors: Anchors,
}

/// What the document says of its API as a whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Info {
    pub title: String,
    pub version: String,
    pub description: String,
}

/// A declared group of operations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tag {
    pub name: String,
    pub description: String,
}

/// Enough of an operation to list, select and name it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    /// Unique in the document, and accepted by every host.
    pub name: String,
    /// The `operationId` as written.
    pub id: Option<String>,
    pub method: String,
    pub path: String,
    /// One line: the summary, or else the start of the description.
    pub summary: String,
    pub tags: Vec<String>,
    pub deprecated: bool,
    /// Whether calling it changes nothing.
    pub is_read: bool,
    pub(crate) span: Span,
    pub(crate) shared_parameters: Option<Span>,
    pub(crate) shared_servers: Option<Span>,
}

impl Head {
    /// `METHOD /path`
    pub fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}

/// A way to authenticate that the document declares.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scheme {
    pub name: String,
    pub kind: SchemeKind,
}

/// What a scheme asks of a request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SchemeKind {
    ApiKey {
        location: Location,
        name: String,
    },
    Basic,
    Digest,
    Bearer,
    /// OAuth 2 or OpenID Connect.
    OAuth {
        flows: Vec<OAuthFlow>,
        metadata_url: Option<String>,
    },
    Other,
}

/// The URLs may be relative to the server's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OAuthFlow {
    pub grant: OAuthGrant,
    /// Where the person or the device is authorised.
    pub authorization_url: Option<String>,
    pub token_url: Option<String>,
    pub scopes: Vec<String>,
}

/// The OAuth 2 grants that can be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OAuthGrant {
    Code,
    Device,
    ClientCredentials,
    Password,
}
