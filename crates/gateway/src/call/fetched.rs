//! An answer before it is shaped.

use apilens_http::StatusCode;
use apilens_http::header::{HeaderMap, SET_COOKIE};
use apilens_paging::{Answer, Arguments, Pager, Walk};
use apilens_shape::Body;
use url::Url;

use super::failure::ApiFailure;
use super::{Content, Coverage};
use crate::Fault;
use crate::note::Note;

/// An answer before it is shaped.
pub(crate) struct Fetched<'e> {
    /// `None` for what a script returned.
    pub status: Option<StatusCode>,
    pub(super) headers: HeaderMap,
    pub content: Content,
    pub(super) failure: Option<ApiFailure>,
    /// Bytes from the API, over all pages.
    pub received: usize,
    pub notes: Vec<Note>,
    /// Whether an operation that deals in secrets gave any of it.
    pub holds_secrets: bool,
    pub(super) reach: Reach<'e>,
}

pub(super) enum Reach<'e> {
    /// Judged when the body is parsed for showing, so that a large one is parsed once.
    OnePage {
        pager: &'e Pager,
        sent: Arguments,
        url: Url,
    },
    Known(Coverage),
}

impl Fetched<'_> {
    /// What a script or a view made.
    pub(super) fn made(
        status: Option<StatusCode>,
        content: Content,
        received: usize,
        notes: Vec<Note>,
        coverage: Coverage,
    ) -> Self {
        Self {
            status,
            headers: HeaderMap::new(),
            content,
            failure: None,
            received,
            notes,
            holds_secrets: false,
            reach: Reach::Known(coverage),
        }
    }

    pub fn is_failure(&self) -> bool {
        self.failure.is_some()
    }

    /// `body` is its content, parsed.
    pub fn coverage(&self, body: Option<&Body>) -> Coverage {
        match (&self.reach, self.status) {
            (Reach::Known(coverage), _) => coverage.clone(),
            (Reach::OnePage { pager, sent, url }, Some(status)) if !self.is_failure() => {
                let walk = Walk::new(pager, sent, Answer { status, url, headers: &self.headers, body }, 1);
                walk.map_or(Coverage::Whole, |walk| Coverage::Rows(walk.extent()))
            }
            _ => Coverage::Whole,
        }
    }

    /// All but cookies, which may be a session.
    pub fn headers(&self) -> Vec<(String, String)> {
        let shown = self.headers.iter().filter(|(name, _)| *name != SET_COOKIE);
        shown.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into())).collect()
    }

    /// The status and the start of the body, for a script or a view that cannot go on.
    pub(super) fn fault(&self, operation: &str) -> Fault {
        let notes: Vec<_> = self.notes.iter().map(ToString::to_string).collect();
        let parts = [
            self.status.map(|status| status.to_string()).unwrap_or_default(),
            notes.join("; "),
            self.content.opening(),
        ];
        let summary = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        Fault::Answered { operation: operation.into(), summary: summary.trim().into() }
    }
}
