//! What a filter or a script leaves behind.

use crate::{Error, MissingKey};

/// The output of a filter or a script, and what else its author should see, whether or not it failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Report<T> {
    /// The output, or why there is none.
    pub output: Result<T, Error>,
    /// The keys that it read and no record has. A job that was stopped at a limit reports none.
    pub missing_keys: Vec<MissingKey>,
    /// What a script gave to `console`, one entry for each use. It may hold anything that the script has read.
    pub log: Vec<String>,
}

impl Report<()> {
    pub(crate) fn empty() -> Self {
        Self { output: Ok(()), missing_keys: Vec::new(), log: Vec::new() }
    }

    pub(crate) fn with<T>(self, output: Result<T, Error>) -> Report<T> {
        Report { output, missing_keys: self.missing_keys, log: self.log }
    }
}

impl<T> Report<T> {
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Report<U> {
        Report { output: self.output.map(convert), missing_keys: self.missing_keys, log: self.log }
    }
}

impl Report<Option<String>> {
    /// What to tell the author of a script that ended well and returned nothing.
    pub fn advice(&self) -> Option<&'static str> {
        matches!(self.output, Ok(None)).then_some(if self.log.is_empty() {
            "the script ran and returned nothing; its result is what a `return` outside any function gives"
        } else {
            "the script ran and returned nothing, so this is its log"
        })
    }
}
