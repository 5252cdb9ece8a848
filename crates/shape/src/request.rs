//! What callers ask for, and what they get.

use std::sync::Arc;

use crate::malformed::Malformed;

/// The smallest budget that leaves room for a view's notes. A smaller one still holds, by cutting them.
pub const MIN_BUDGET: usize = 100;

/// How to show a body.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// Opens the first line, as in `200 OK`.
    pub status: &'a str,
    /// The caller's own notes. They follow the first line and may take half of the budget.
    pub notes: &'a [String],
    /// The name under which the body will be stored if the view is [truncated](View::truncated).
    pub handle: &'a str,
    /// The most tokens that the text may have. A view's default is 1,000 for a record or text and 2,000 for a list.
    pub budget: Option<usize>,
    /// Dot paths within each record or within the envelope. With none, the view chooses.
    pub fields: &'a [String],
    /// How many rows of a list, or characters of a text, to pass over.
    pub offset: usize,
    /// The size of the whole collection, when it is known from outside the body.
    pub total: Option<u64>,
    /// Whether the body holds the whole collection. `None` for a body that is no page of one.
    pub completeness: Option<Completeness>,
    /// The response's headers, which only the JSON export shows.
    pub headers: &'a [(String, String)],
    /// Words to look for. The view is then of the places that hold them, and `offset` passes over places.
    pub find: Option<&'a str>,
    /// The text of the filter or script that made the body. Fields that it names always show.
    pub source: Option<&'a str>,
    /// The operation deals in secrets, so no value is decoded.
    pub holds_secrets: bool,
    /// Hides the secrets in a value that was decoded, where the caller could not have seen them.
    pub redact: Option<&'a dyn Fn(String) -> String>,
    /// Called only when the view has to choose among fields, mark a loss or decode a value.
    pub hints: Option<&'a dyn Fn() -> Arc<Hints>>,
}

/// What the caller's evidence says of a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Completeness {
    /// It has every row.
    #[default]
    Complete,
    /// More rows are known to exist.
    Partial,
    /// More rows may exist.
    Unknown,
}

/// What a schema says of a body's fields, as dot paths from its root that pass through arrays.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Fields that are always present.
    pub required: Vec<String>,
    /// Fields that take one of a few named values.
    pub categories: Vec<String>,
    /// Fields that no write can change, so that a record which lost only these may be written back.
    pub read_only: Vec<String>,
    /// Strings that hold Base64.
    pub base64: Vec<String>,
}

/// A body as it is to be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// Never longer than the budget.
    pub text: String,
    /// Something was left out and the text names the handle, so the body must be stored.
    pub truncated: bool,
    /// The whole body would not have fitted.
    pub over_budget: bool,
    /// Notes that the text has no place for and that must reach the user some other way. Only CSV has any.
    pub remarks: Vec<String>,
}

/// A request that does not suit the body.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// No record has a field, and neither has the envelope.
    #[error("no field {field:?}; the fields are: {known}")]
    UnknownField {
        /// The path that was asked for.
        field: String,
        /// The paths that exist at the point where it goes astray.
        known: String,
        /// The view of the other fields that were asked for, if they exist. With the message, it fits the budget.
        shown: Option<Box<View>>,
    },
    /// Fields were asked of text, or of a lone value.
    #[error("this result has no fields: it is text or a lone value; leave `fields` out")]
    NoFields,
    /// Fields or CSV were asked of a body that does not parse.
    #[error(transparent)]
    Malformed(#[from] Malformed),
    /// The offset is not less than the number of rows or characters.
    #[error("offset {offset} is past the end: there are {len} {unit}, and offsets start at 0")]
    PastTheEnd {
        /// The offset that was asked for.
        offset: usize,
        /// How many there are.
        len: usize,
        /// `rows`, `characters` or `places`.
        unit: &'static str,
    },
    /// `find` has no word in it.
    #[error("`find` needs a word to look for")]
    NothingToFind,
    /// `find` was given to an export.
    #[error("`find` works only in text results; use `jq` to search for a script")]
    FindInExport,
    /// An offset was given with fields that are not in one list.
    #[error("`offset` reads on through one list or one text; name just that one in `fields`")]
    NothingToOffset,
}

impl Error {
    /// What can be shown in spite of the error. If it is [truncated](View::truncated), the body must be stored.
    pub fn shown(&self) -> Option<&View> {
        if let Self::UnknownField { shown, .. } = self { shown.as_deref() } else { None }
    }

    /// Offset 0 is valid even where there is nothing.
    pub(crate) fn check_offset(offset: usize, len: usize, unit: &'static str) -> Result<(), Self> {
        if offset == 0 || offset < len { Ok(()) } else { Err(Self::PastTheEnd { offset, len, unit }) }
    }
}
