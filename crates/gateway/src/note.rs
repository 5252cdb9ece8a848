//! What a reader must know of an answer that its body does not say. Each costs tokens, so each is short.

use std::fmt;

use apilens_shape::Repair;
use apilens_worker::MissingKey;

use crate::names::READ;

#[derive(Clone, Debug)]
pub(crate) enum Note {
    Mocked,
    /// Which of several APIs a write went to.
    Api(String),
    Header {
        name: String,
        value: String,
    },
    /// A header that warns of something.
    Notice {
        name: &'static str,
        value: String,
    },
    Interrupted(String),
    OutcomeUnknown,
    /// Why the API did not take the credentials.
    Refused(String),
    ErrorInBody,
    ReportOfFailure,
    WebPage {
        is_sign_in: bool,
    },
    SecretHidden,
    SessionEnded,
    FieldsHidden,
    BodyWithheld,
    NotText {
        encoding: &'static str,
    },
    Repaired(Repair),

    NullsDropped(Vec<String>),
    EmptyNotSent(Vec<String>),
    UnlistedSent(Vec<String>),
    Mended(Vec<String>),
    SizeCapped {
        argument: String,
        cap: u64,
    },
    BudgetLimited(usize),
    SentOnce,
    NotAList,

    NoOutput,
    NothingReturned(&'static str),
    MissingKey(MissingKey),
    Writes(String),
    WritesNotMade {
        count: usize,
        limit: usize,
    },
    /// A fault that came after a write was done.
    AfterWrite(String),
    NotStored {
        has_written: bool,
    },
}

impl Note {
    /// Whether it is about the data, and so still holds for what a script makes of that.
    pub fn outlives_a_script(&self) -> bool {
        matches!(
            self,
            Self::Mocked
                | Self::Notice { .. }
                | Self::ReportOfFailure
                | Self::SentOnce
                | Self::SecretHidden
                | Self::FieldsHidden
                | Self::BodyWithheld
                | Self::NotText { .. }
                | Self::Repaired(_)
                | Self::NullsDropped(_)
                | Self::EmptyNotSent(_)
                | Self::UnlistedSent(_)
                | Self::Interrupted(_)
                | Self::OutcomeUnknown
        )
    }
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Mocked => out.write_str("mocked: nothing was sent"),
            Self::Api(name) => write!(out, "API: {name}"),
            Self::Header { name, value } => write!(out, "{name}: {value}"),
            Self::Notice { name, value } => write!(out, "{name}: {value}"),
            Self::Interrupted(cause) => write!(out, "incomplete: {cause}"),
            Self::OutcomeUnknown => {
                out.write_str("the outcome is unknown: check whether it took effect before you repeat it")
            }
            Self::Refused(cause) => out.write_str(cause),
            Self::ErrorInBody => out.write_str("the body reports an error"),
            Self::ReportOfFailure => out.write_str("it tells of something that failed"),
            Self::WebPage { is_sign_in: true } => out.write_str(
                "this is a sign-in page, not the API's answer: the credentials are missing or were not accepted",
            ),
            Self::WebPage { is_sign_in: false } => out.write_str(
                "this is a web page, not the JSON that the API declares: the base URL or the credentials may be wrong",
            ),
            Self::SecretHidden => write!(out, "a credential in the body was replaced with {}", apilens_http::REDACTED),
            Self::SessionEnded => out.write_str("the API led to its login; the next call signs in again"),
            Self::FieldsHidden => out.write_str("the operator hides some values"),
            Self::BodyWithheld => out.write_str(
                "the operator hides some fields, and they cannot be masked in this body; ask for whole JSON",
            ),
            Self::NotText { encoding } => write!(out, "bytes that are not {encoding} show as �"),
            Self::Repaired(repair) => repair.fmt(out),
            Self::NullsDropped(paths) => {
                write!(out, "not sent, since the document allows no null there: {}", paths.join(", "))
            }
            Self::EmptyNotSent(names) => write!(out, "not sent, since it is empty: {}", names.join(", ")),
            Self::UnlistedSent(names) => {
                write!(out, "sent in the query, though the API may ignore it: {}", names.join(", "))
            }
            Self::Mended(changes) => write!(out, "sent {}", changes.join(", ")),
            Self::SizeCapped { argument, cap } => write!(out, "{argument} was capped at {cap}"),
            Self::BudgetLimited(most) => write!(out, "budget is limited to {most}"),
            Self::SentOnce => {
                out.write_str("sent once: a write is paged only by a cursor that it hands out (see --safe)")
            }
            Self::NotAList => out.write_str("no pages were followed: this is not a list"),
            Self::NoOutput => out.write_str("jq gave no output"),
            Self::NothingReturned(advice) => out.write_str(advice),
            Self::MissingKey(missing) => missing.fmt(out),
            Self::Writes(list) => write!(out, "writes: {list}"),
            Self::WritesNotMade { count, limit } => {
                write!(out, "writes not made: {count}, since one script may make {limit} (--script-writes)")
            }
            Self::AfterWrite(fault) => write!(out, "the API took the call, so do not repeat it; but {fault}"),
            Self::NotStored { has_written: true } => {
                write!(out, "{READ} cannot show the rest; do not repeat the write")
            }
            Self::NotStored { has_written: false } => {
                write!(out, "{READ} cannot show the rest; call again with fields or jq")
            }
        }
    }
}
