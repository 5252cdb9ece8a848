//! The writes that one tool call has sent, and how many a script may still send.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use apilens_http::StatusCode;
use indexmap::IndexMap;

use crate::Fault;
use crate::note::Note;

#[derive(Default)]
pub(crate) struct Writes(Mutex<Vec<Write>>);

struct Write {
    operation: String,
    /// The method and the path, with secrets hidden.
    route: String,
    outcome: WriteOutcome,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum WriteOutcome {
    Unknown,
    NotSent,
    Answered(StatusCode),
    /// With a status of success, and a body that says otherwise.
    ErrorInBody(StatusCode),
}

impl fmt::Display for WriteOutcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unknown => out.write_str("outcome unknown"),
            Self::NotSent => out.write_str("not sent"),
            Self::Answered(status) => status.as_u16().fmt(out),
            Self::ErrorInBody(status) => write!(out, "{} with an error", status.as_u16()),
        }
    }
}

impl fmt::Display for Writes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.lines().join("\n"))
    }
}

impl Writes {
    fn list(&self) -> MutexGuard<'_, Vec<Write>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_empty(&self) -> bool {
        self.list().is_empty()
    }

    /// Lists a write before it leaves, in case the call is cut off while it waits. Gives its position.
    pub(super) fn begin(&self, operation: &str, route: String) -> usize {
        let mut list = self.list();
        list.push(Write { operation: operation.into(), route, outcome: WriteOutcome::Unknown });
        list.len() - 1
    }

    pub(super) fn settle(&self, position: usize, outcome: WriteOutcome) {
        self.list()[position].outcome = outcome;
    }

    /// A line for each, from which a reader can tell what is left to do.
    pub(super) fn lines(&self) -> Vec<String> {
        self.counted(|Write { operation, route, outcome }| format!("- {operation} ({route}): {outcome}"))
    }

    /// One line in which like writes are counted.
    pub(super) fn summary(&self) -> String {
        self.counted(|Write { operation, outcome, .. }| format!("{operation} {outcome}")).join(", ")
    }

    /// Each write as `describe` puts it, with a count where that is the same for several.
    fn counted(&self, describe: impl Fn(&Write) -> String) -> Vec<String> {
        let mut counts = IndexMap::<_, usize>::new();
        self.list().iter().for_each(|write| *counts.entry(describe(write)).or_default() += 1);
        counts.into_iter().map(|(text, count)| if count == 1 { text } else { format!("{text} ×{count}") }).collect()
    }
}

/// How many writes one script may make.
pub(crate) struct Allowance {
    limit: usize,
    used: AtomicUsize,
}

impl Allowance {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, used: AtomicUsize::new(0) }
    }

    /// Says how many writes were turned away, since a script may have caught those errors.
    pub(super) fn note(&self) -> Option<Note> {
        let count = self.used.load(Ordering::Relaxed).saturating_sub(self.limit);
        (count > 0).then_some(Note::WritesNotMade { count, limit: self.limit })
    }

    pub(super) fn take(&self, operation: &str) -> Result<(), Fault> {
        let is_left = self.used.fetch_add(1, Ordering::Relaxed) < self.limit;
        if is_left { Ok(()) } else { Err(Fault::TooManyWrites { operation: operation.into(), limit: self.limit }) }
    }
}
