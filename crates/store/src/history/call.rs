//! One call, as it is given and as it is stored.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// One call of an operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// When it began. Kept to the millisecond.
    pub at: SystemTime,
    /// Groups the calls that share one context.
    pub run: Arc<str>,
    /// The API's name.
    pub api: String,
    /// The operation's name.
    pub operation: String,
    /// How it ended.
    pub outcome: Outcome,
    /// The HTTP status, if the API answered.
    pub status: Option<u16>,
    /// How long it took. Kept to the microsecond.
    pub duration: Duration,
    /// The size of the body that the API sent.
    pub raw_bytes: u64,
    /// The size of the text that the caller got.
    pub shown_tokens: u64,
    /// Whether the body had to be cut to fit.
    pub over_budget: bool,
    /// The handle of the stored result.
    pub result: Option<String>,
    /// The fields that the caller asked for.
    pub fields: Vec<String>,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    // Redis holds the position of a variant and SQLite its name: add new ones last, and rename none.
    /// The API answered with success.
    Ok,
    /// The arguments were wrong, and nothing was sent.
    BadArguments,
    /// A rule or a person forbade it, and nothing was sent.
    Refused,
    /// The API answered with an error.
    ApiError,
    /// No whole answer came.
    Failed,
}

impl Outcome {
    /// The name in snake case, as it is serialised.
    pub fn as_str(self) -> &'static str {
        match self {
            Outcome::Ok => "ok",
            Outcome::BadArguments => "bad_arguments",
            Outcome::Refused => "refused",
            Outcome::ApiError => "api_error",
            Outcome::Failed => "failed",
        }
    }

    pub(super) fn from_name(name: &str) -> Outcome {
        let known = [Outcome::Ok, Outcome::BadArguments, Outcome::Refused, Outcome::ApiError];
        known.into_iter().find(|outcome| outcome.as_str() == name).unwrap_or(Outcome::Failed)
    }
}

/// A stored call. It borrows its text, so that a million can be scanned without allocating.
#[derive(Serialize, Deserialize)]
pub(crate) struct Row<'a> {
    pub at_ms: i64,
    pub run: &'a str,
    pub api: &'a str,
    pub operation: &'a str,
    pub outcome: Outcome,
    pub status: Option<u16>,
    pub duration_us: i64,
    pub raw_bytes: i64,
    pub shown_tokens: i64,
    pub over_budget: bool,
    pub result: Option<&'a str>,
    /// A JSON array of names, or nothing at all when there are none.
    #[serde(borrow)]
    pub fields: Cow<'a, str>,
}

impl<'a> Row<'a> {
    pub(super) fn new(call: &'a Call) -> Row<'a> {
        Row {
            at_ms: to_millis(call.at),
            run: &call.run,
            api: &call.api,
            operation: &call.operation,
            outcome: call.outcome,
            status: call.status,
            duration_us: signed(call.duration.as_micros()),
            raw_bytes: signed(call.raw_bytes),
            shown_tokens: signed(call.shown_tokens),
            over_budget: call.over_budget,
            result: call.result.as_deref(),
            fields: if call.fields.is_empty() { "".into() } else { serde_json::json!(call.fields).to_string().into() },
        }
    }

    pub(crate) fn to_call(&self) -> Call {
        Call {
            at: from_millis(self.at_ms),
            run: self.run.into(),
            api: self.api.to_owned(),
            operation: self.operation.to_owned(),
            outcome: self.outcome,
            status: self.status,
            duration: Duration::from_micros(self.duration_us.unsigned_abs()),
            raw_bytes: self.raw_bytes.unsigned_abs(),
            shown_tokens: self.shown_tokens.unsigned_abs(),
            over_budget: self.over_budget,
            result: self.result.map(str::to_owned),
            fields: field_names(&self.fields),
        }
    }
}

pub(super) fn field_names(stored: &str) -> Vec<String> {
    serde_json::from_str(stored).unwrap_or_default()
}

/// SQLite has only signed integers.
pub(super) fn signed(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

pub(super) fn to_millis(time: SystemTime) -> i64 {
    signed(time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis())
}

pub(super) fn from_millis(millis: i64) -> SystemTime {
    UNIX_EPOCH.checked_add(Duration::from_millis(millis.unsigned_abs())).unwrap_or(UNIX_EPOCH)
}
