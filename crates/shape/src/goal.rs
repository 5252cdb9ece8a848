//! What a view is after, which decides how much it leaves out.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::request::{Hints, Request};

/// Asking for the rest of a text costs about a tenth of what this many bytes do, and most readers never need to.
const LONGEST_PROSE: usize = 2400;

/// How freely a view spends its budget.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spending {
    /// It shows all but boilerplate, whatever that costs. The caller checks that it fits.
    Everything,
    /// It stops where more would tell little, even if budget is left.
    Sparing,
    /// The caller named a budget, so it is there to be used.
    WholeBudget,
}

#[derive(Clone, Copy)]
pub(crate) struct Goal<'r> {
    pub spending: Spending,
    /// Prose of more bytes is shown as its start and its end, even where it would fit.
    pub longest_prose: usize,
    pub source: Source<'r>,
    pub hints: &'r LazyHints<'r>,
}

impl<'r> Goal<'r> {
    pub fn new(request: &Request<'r>, hints: &'r LazyHints<'r>) -> Self {
        let spending = if request.budget.is_some() { Spending::WholeBudget } else { Spending::Sparing };
        // One field alone is asked for in order to read it.
        let is_spared = request.budget.is_none() && request.fields.len() != 1;
        Self {
            spending,
            longest_prose: if is_spared { LONGEST_PROSE } else { usize::MAX },
            source: Source(request.source),
            hints,
        }
    }

    /// Whether prose that was asked for by name may be shortened.
    pub fn shortens_prose(self) -> bool {
        self.longest_prose < usize::MAX
    }
}

/// The text of the filter or script that made a body, if one did.
#[derive(Clone, Copy, Default)]
pub(crate) struct Source<'r>(pub Option<&'r str>);

impl Source<'_> {
    /// Whether `key` stands in it as a whole name.
    pub fn names(self, key: &str) -> bool {
        let is_of_name = |c: char| c.is_alphanumeric() || c == '_';
        self.0.filter(|_| !key.is_empty()).is_some_and(|source| {
            let mut places = source.match_indices(key).map(|(at, _)| (&source[..at], &source[at + key.len()..]));
            places.any(|(before, after)| !before.ends_with(is_of_name) && !after.starts_with(is_of_name))
        })
    }
}

/// Hints that are asked for at most once, and only if they are needed.
pub(crate) struct LazyHints<'r> {
    make: Option<&'r dyn Fn() -> Arc<Hints>>,
    made: OnceCell<Arc<Hints>>,
}

impl<'r> LazyHints<'r> {
    pub fn new(request: &Request<'r>) -> Self {
        Self { make: request.hints, made: OnceCell::new() }
    }

    pub fn get(&self) -> &Hints {
        self.made.get_or_init(|| self.make.map(|make| make()).unwrap_or_default())
    }
}
