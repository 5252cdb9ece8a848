//! What both formats are read into. It still holds the recorded values.

use serde_json::Value;

use crate::credentials::Scheme;
use crate::privacy::RecordedValues;

pub(crate) const JSON: &str = "application/json";
pub(crate) const FORM: &str = "application/x-www-form-urlencoded";
pub(crate) const MULTIPART: &str = "multipart/form-data";
pub(crate) const BYTES: &str = "application/octet-stream";
/// The methods that OpenAPI 3.1 has a place for.
const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

#[derive(Default)]
pub(crate) struct Recording {
    pub title: String,
    pub version: String,
    pub description: String,
    /// Whether someone wrote the requests down. Such a writer marks most of the variables in a path.
    pub is_authored: bool,
    /// The names and descriptions of folders.
    pub folders: Vec<(String, String)>,
    pub calls: Vec<Call>,
    pub values: RecordedValues,
    pub gaps: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Call {
    pub method: &'static str,
    pub address: Address,
    pub name: String,
    pub description: String,
    pub folder: String,
    pub auth: Auth,
    /// The request, and then those of its saved examples.
    pub inputs: Vec<Inputs>,
    pub answers: Vec<Answer>,
}

#[derive(Default)]
pub(crate) struct Address {
    /// The scheme, host and port. What is unknown of them is a `{variable}`.
    pub origin: String,
    /// Decoded. A marked variable is a `{variable}`.
    pub segments: Vec<String>,
    /// How many of the segments belong to the base URL.
    pub base_length: usize,
    /// What the author says of the variables.
    pub variables: Vec<Field>,
}

#[derive(Clone, Default)]
pub(crate) enum Auth {
    #[default]
    Unstated,
    None,
    Scheme(Scheme),
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub query: Vec<Field>,
    pub headers: Vec<Field>,
    pub body: Option<Body>,
}

#[derive(Clone, Default)]
pub(crate) struct Field {
    pub name: String,
    pub value: String,
    pub description: String,
    pub is_file: bool,
    pub is_disabled: bool,
}

pub(crate) struct Answer {
    pub status: u16,
    pub name: String,
    pub headers: Vec<Field>,
    pub body: Option<Body>,
}

pub(crate) struct Body {
    /// In lower case, and without parameters.
    pub media_type: String,
    pub content: Content,
}

pub(crate) enum Content {
    Json(Value),
    Form(Vec<Field>),
    Text(String),
    /// Bytes, or what was not recorded or does not parse.
    Unread,
}

impl Field {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into(), ..Self::default() }
    }

    /// The pairs of a query string or a form.
    pub fn of_pairs(text: &str) -> Vec<Self> {
        url::form_urlencoded::parse(text.as_bytes()).map(|(name, value)| Self::new(name, value)).collect()
    }
}

impl Answer {
    pub fn is_success(&self) -> bool {
        self.status < 400
    }
}

impl Body {
    /// Reads `text` as its media type says. Pages often send JSON under another type, or none.
    pub fn new(media_type: &str, text: &str) -> Self {
        let stated = essence(media_type);
        let json = || serde_json::from_str::<Value>(crate::format::without_mark(text)).ok();
        if let Some(value) = json().filter(|value| is_json(&stated) || value.is_object() || value.is_array()) {
            let media_type = if is_json(&stated) { stated } else { JSON.into() };
            return Self { media_type, content: Content::Json(value) };
        }
        let content = match stated.as_str() {
            FORM => Content::Form(Field::of_pairs(text)),
            other if other.starts_with("text/") || other.ends_with("xml") || other.ends_with("graphql") => {
                Content::Text(text.into())
            }
            _ => Content::Unread,
        };
        Self { media_type: if stated.is_empty() { BYTES.into() } else { stated }, content }
    }

    /// One of which only the media type is known. A script that names none sends `text/plain`.
    pub fn unrecorded(media_type: String) -> Self {
        match media_type.as_str() {
            "" | "text/plain" => Self { media_type: JSON.into(), content: Content::Unread },
            FORM => Self { media_type, content: Content::Form(vec![]) },
            _ => Self { media_type, content: Content::Unread },
        }
    }

    /// The text of the GraphQL request that this is.
    pub fn graphql(&self) -> Option<&str> {
        let Content::Json(value) = &self.content else { return None };
        let query = value["query"].as_str()?;
        let code = query.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'))?;
        let opens = ["{", "query", "mutation", "subscription", "fragment"].iter().any(|word| code.starts_with(word));
        let is_json = || serde_json::from_str::<Value>(query).is_ok();
        (opens && query.contains('}') && !is_json()).then_some(query)
    }
}

pub(crate) fn method(name: &str) -> Option<&'static str> {
    METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(name))
}

/// The value of a header that is sent, or nothing.
pub(crate) fn header<'a>(headers: &'a [Field], name: &str) -> &'a str {
    headers.iter().find(|one| !one.is_disabled && one.name.eq_ignore_ascii_case(name)).map_or("", |one| &one.value)
}

/// A media type without its parameters. Empty when the text is none.
pub(crate) fn essence(media_type: &str) -> String {
    let essence = media_type.split(';').next().unwrap_or("").trim().to_ascii_lowercase();
    let is_token = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "+-._".contains(c));
    let is_valid = essence.split_once('/').is_some_and(|(family, subtype)| is_token(family) && is_token(subtype));
    if is_valid { essence } else { String::new() }
}

pub(crate) fn is_json(essence: &str) -> bool {
    essence.ends_with("/json") || essence.ends_with("+json")
}

/// The items of a list, or none.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A scalar as text, or nothing.
pub(crate) fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => String::new(),
    }
}

pub(crate) fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into()
}

/// `1 request`, `2 requests`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
