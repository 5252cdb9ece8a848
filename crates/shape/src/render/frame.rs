//! The lines that open every view: the status, the extent of what is shown, and how to read on.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::json::quote;
use crate::mark::clip;
use crate::request::{Hints, Request, View};

const SEPARATOR: &str = " · ";

/// A text for a view. Every function that returns one to [`crate::view`] has checked that it fits.
pub(crate) struct Draft {
    pub text: String,
    /// It leaves out something that was asked for.
    pub lossy: bool,
}

impl AsRef<str> for Draft {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// What all views of one request share.
pub(crate) struct Frame<'r> {
    pub request: &'r Request<'r>,
    pub budget: usize,
    /// The whole body does not fit, so the handle is worth giving whatever is shown.
    pub over_budget: bool,
    /// Says how the body was converted, if it was.
    pub conversion: &'static str,
    status: Cow<'r, str>,
    notes: String,
    hints: OnceCell<Hints>,
}

impl<'r> Frame<'r> {
    pub fn new(request: &'r Request<'r>, budget: usize) -> Self {
        let notes = request.notes.join(SEPARATOR).replace(['\n', '\r', '\t'], " ");
        Self {
            request,
            budget,
            over_budget: false,
            conversion: "",
            status: clip(request.status, (budget / 8).max(12)),
            notes: clip(&notes, (budget / 2).min(budget.saturating_sub(70))).into_owned(),
            hints: OnceCell::new(),
        }
    }

    pub fn hints(&self) -> &Hints {
        self.hints.get_or_init(|| self.request.hints.map(|hints| hints()).unwrap_or_default())
    }

    /// The first line, and the line of notes if there are any. Each ends in a line break.
    pub fn opening(&self, extent: &str, lossy: bool, advice: &[&str]) -> String {
        let extent = match (lossy, extent) {
            (false, _) => extent.to_owned(),
            (true, "") => "truncated".to_owned(),
            (true, _) => format!("truncated: {extent}"),
        };
        let names_handle = (lossy || self.over_budget) && !self.request.handle.is_empty();
        let handle = if names_handle { format!("result {}", self.request.handle) } else { String::new() };
        let mut lines = String::new();
        push_line(&mut lines, [&*self.status, &extent, &handle]);
        push_line(&mut lines, [self.conversion].into_iter().chain(advice.iter().copied()).chain([&*self.notes]));
        lines
    }

    /// The call that reads on from `offset` with the same fields.
    pub fn read_on(&self, offset: usize) -> String {
        match self.request.fields {
            [] => format!("read_result offset={offset}"),
            _ => format!("read_result offset={offset} with the same fields"),
        }
    }

    /// Advice on getting what was shortened or left out, with `example` as the field to ask for.
    pub fn read_more(&self, example: Option<String>) -> String {
        let example = example.map(|field| quote(&field)).filter(|field| field.len() <= self.budget / 4);
        example.map(|field| format!("cut or omitted values: read_result fields=[{field}]")).unwrap_or_default()
    }

    /// The last resort, for a budget that is too small for the notes or for the least of a value.
    pub fn clip(&self, draft: Draft) -> Draft {
        match clip(&draft.text, self.budget) {
            Cow::Borrowed(_) => draft,
            Cow::Owned(text) => Draft { text, lossy: true },
        }
    }

    /// The view for a draft that is known to fit.
    pub fn view(&self, Draft { text, lossy }: Draft) -> View {
        View { text, truncated: lossy || self.over_budget, over_budget: self.over_budget, remarks: Vec::new() }
    }
}

fn push_line<'a>(out: &mut String, parts: impl IntoIterator<Item = &'a str>) {
    let start = out.len();
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        out.extend([if out.len() > start { SEPARATOR } else { "" }, part]);
    }
    if out.len() > start {
        out.push('\n');
    }
}
