//! One operation, in no particular dialect.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::{Twins, lay_out};
use crate::document::{Document, Span};
use crate::{Argument, Place, Schema, StatedPaging, XmlSchema};

/// All of an operation beyond its [`Head`](crate::Head).
#[derive(Clone)]
pub struct Operation {
    /// As the document has it: Markdown or HTML.
    pub description: String,
    /// The server, when it is not the document's.
    pub server: Option<String>,
    pub parameters: Vec<Parameter>,
    /// In the media type that suits a model best.
    pub body: Option<Body>,
    /// In the other media types that are offered.
    pub other_bodies: Vec<Body>,
    pub accept: Accept,
    /// The parameters and the body as the one flat object that a caller gives.
    pub arguments: Vec<Argument>,
    pub responses: Vec<Response>,
    pub stream: Stream,
    pub paging: Option<StatedPaging>,
    pub security: Security,
    /// Whether its inputs were inferred (`x-inferred`), and so are no ground for refusing a call.
    pub is_inferred: bool,
}

impl Operation {
    /// The arguments as the document declares them, where what stands in both the query and the body is two.
    pub fn declared_arguments(&self) -> Vec<Argument> {
        lay_out(&self.parameters, self.body.as_ref(), Twins::Apart)
    }

    /// The names of what a request may give values to, separated by spaces: its arguments outside the path, and the
    /// fields just within them.
    pub fn settable_names(&self) -> String {
        let is_address = |argument: &Argument| match argument.place {
            Place::Parameter(index) => matches!(self.parameters[index].location, Location::Path | Location::Header),
            _ => false,
        };
        let mut names = vec![];
        for argument in self.arguments.iter().filter(|argument| !is_address(argument)) {
            names.push(argument.name.as_str());
            names.extend(argument.schema.property_names());
        }
        names.join(" ")
    }

    /// For each variable of the operation's `path`, what is known of it if its slashes are the path's own.
    pub fn resource_names(&self, path: &str) -> Vec<Option<&ResourceName>> {
        let resource_name = |name: &String| {
            let parameter = self.parameters.iter().find(|one| one.location == Location::Path && one.name == *name)?;
            parameter.serialization.resource_name.as_ref()
        };
        crate::template::parameter_names(path).iter().map(resource_name).collect()
    }

    /// What the document says of an answer with this status.
    pub fn response(&self, status: u16) -> Option<&Response> {
        let spellings = [status.to_string(), format!("{}XX", status / 100), "default".into()];
        spellings.iter().find_map(|key| self.responses.iter().find(|one| one.status.eq_ignore_ascii_case(key)))
    }

    /// The response that a successful call most likely gets.
    pub fn success(&self) -> Option<&Response> {
        let successes = || self.responses.iter().filter(|response| response.status.starts_with('2'));
        (successes().find(|response| response.schema.is_some()).or_else(|| successes().next()))
            .or_else(|| self.responses.iter().find(|response| response.status.starts_with('3')))
            .or_else(|| self.responses.iter().find(|response| response.status == "default"))
    }
}

/// What an `Accept` header parameter says. OpenAPI 3 ignores it, but APIs choose their version by it.
#[derive(Clone, Default)]
pub struct Accept {
    /// What is sent unless the caller chooses.
    pub required: Option<String>,
    pub listed: Vec<String>,
}

/// When the answer is a stream of JSON values, which one value alone does not show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stream {
    Unstated,
    Always,
    /// When this query parameter is true.
    When(String),
}

/// An input outside the body.
#[derive(Clone)]
pub struct Parameter {
    /// The name on the wire.
    pub name: String,
    pub location: Location,
    pub required: bool,
    pub description: String,
    pub schema: Schema,
    pub serialization: Serialization,
}

/// Where a parameter or an API key travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Location {
    Path,
    Query,
    /// The whole query string as one value.
    QueryString,
    Header,
    Cookie,
}

impl Location {
    /// OpenAPI's word for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::QueryString => "querystring",
            Self::Header => "header",
            Self::Cookie => "cookie",
        }
    }
}

/// How a parameter, or a field of a form, is written.
#[derive(Clone, Debug, Default)]
pub struct Serialization {
    pub style: Style,
    pub explode: bool,
    pub allow_reserved: bool,
    /// When set, the value is written in this media type and not by `style`.
    pub media_type: Option<String>,
    /// Set for a path value whose slashes are the path's own.
    pub resource_name: Option<ResourceName>,
}

/// A path value of several segments, such as `shelves/7/books/2`.
#[derive(Clone, Debug, Default)]
pub struct ResourceName {
    /// Such as `shelves/*/books/*`, as far as the document shows them. There may be others.
    pub forms: Vec<String>,
}

impl Serialization {
    /// Whether the value is written as JSON.
    pub fn is_json(&self) -> bool {
        self.media_type.as_deref().map(MediaKind::of) == Some(MediaKind::Json)
    }
}

/// OpenAPI's `style`, or Swagger 2's `collectionFormat`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    Simple,
    Label,
    Matrix,
    #[default]
    Form,
    /// Like `Form`, with no percent-encoding.
    Cookie,
    /// Items joined by a space, a tab or `|`.
    Delimited(char),
    DeepObject,
}

/// The request body, in one media type.
#[derive(Clone)]
pub struct Body {
    pub media_type: String,
    pub kind: MediaKind,
    pub required: bool,
    pub description: String,
    pub schema: Schema,
    /// For the fields of a form that state their own.
    pub encodings: IndexMap<String, Serialization>,
    /// The document gives a range, such as `*/*`, so another media type may do as well.
    pub is_range: bool,
    /// Set when it is XML that can be built from fields.
    pub xml: Option<XmlSchema>,
}

/// The families of media types, in the order that they are preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MediaKind {
    Json,
    Form,
    Multipart,
    Text,
    Binary,
}

impl MediaKind {
    /// The family of a media type, whatever its case and parameters.
    pub fn of(media_type: &str) -> Self {
        let essence = crate::essence(media_type);
        let (family, subtype) = essence.split_once('/').unwrap_or(("", &essence));
        match (family, subtype.rsplit('+').next().unwrap_or("")) {
            (_, "json" | "x-json") => Self::Json,
            _ if subtype.starts_with("x-amz-json") => Self::Json,
            (_, "x-www-form-urlencoded") => Self::Form,
            ("multipart", _) => Self::Multipart,
            ("text", _)
            | (
                _,
                "xml" | "yaml" | "x-yaml" | "toml" | "graphql" | "sql" | "javascript" | "csv" | "jsonl" | "ndjson"
                | "x-ndjson" | "jsonlines" | "x-jsonlines" | "json-seq" | "jwt" | "x-sh",
            ) => Self::Text,
            _ => Self::Binary,
        }
    }
}

/// What the document says of one status.
#[derive(Clone)]
pub struct Response {
    /// `200`, `2XX` or `default`.
    pub status: String,
    pub description: String,
    /// All that are offered, the preferred one first. `schema` and `example` belong to that one.
    pub media_types: Vec<String>,
    pub schema: Option<Schema>,
    pub example: Option<Example>,
    pub headers: Vec<String>,
}

/// An example that is parsed only when it is wanted.
#[derive(Clone)]
pub struct Example {
    pub(crate) document: Arc<Document>,
    pub(crate) span: Span,
}

impl Example {
    /// Parses it.
    pub fn value(&self) -> Option<Value> {
        self.document.at(self.span).value()
    }
}

/// What an operation asks for as proof of identity.
#[derive(Clone, Debug)]
pub enum Security {
    /// The operation says `security: []`.
    None,
    /// Alternatives, each a set of schemes that are used together. Empty when the document is silent.
    AnyOf(Vec<Vec<Requirement>>),
}

/// One scheme by its name, with the scopes that are needed.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub scheme: String,
    pub scopes: Vec<String>,
}
