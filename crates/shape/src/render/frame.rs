//! The lines that open every view: the status, the extent of what is shown, and how to read on.

use std::borrow::Cow;

use crate::goal::{Goal, Spending};
use crate::json::quote;
use crate::mark::clip;
use crate::request::{Request, View};

const SEPARATOR: &str = " · ";

/// A text for a view. It fits, unless it was made with [`Spending::Everything`].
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
#[derive(Clone)]
pub(crate) struct Frame<'r> {
    pub request: &'r Request<'r>,
    pub goal: Goal<'r>,
    pub budget: usize,
    /// The whole body does not fit, so the handle is worth giving whatever is shown.
    pub over_budget: bool,
    /// Values were decoded, and only the stored body has them as they were sent.
    pub is_decoded: bool,
    /// Says how the body was converted, if it was.
    pub conversion: &'static str,
    status: Cow<'r, str>,
    notes: String,
}

impl<'r> Frame<'r> {
    pub fn new(request: &'r Request<'r>, goal: Goal<'r>, budget: usize) -> Self {
        let notes = request.notes.join(SEPARATOR).replace(['\n', '\r', '\t'], " ");
        Self {
            request,
            goal,
            budget,
            over_budget: false,
            is_decoded: false,
            conversion: "",
            status: clip(request.status, (budget / 8).max(12)),
            notes: clip(&notes, (budget / 2).min(budget.saturating_sub(70))).into_owned(),
        }
    }

    pub fn with_spending(&self, spending: Spending) -> Self {
        Self { goal: Goal { spending, ..self.goal }, ..self.clone() }
    }

    /// The first line, and the line of notes if there are any. Each ends in a line break.
    ///
    /// `next` is the offset at which to read on. `example` is the path to a value that was cut or left out, where a
    /// reader could not tell it from the view.
    pub fn opening(&self, extent: &str, lossy: bool, next: Option<usize>, example: Option<String>) -> String {
        let example = example.map(|field| quote(&field)).filter(|field| field.len() <= self.budget / 4);
        let example = example.map(|field| format!("whole values: fields=[{field}]")).unwrap_or_default();
        let read_on = if self.needs_storing(lossy) { self.read_on(next) } else { String::new() };
        let mut lines = String::new();
        push_line(&mut lines, [&*self.status, extent, &read_on]);
        push_line(&mut lines, [self.conversion, &example, &self.notes]);
        lines
    }

    fn needs_storing(&self, lossy: bool) -> bool {
        lossy || self.over_budget || self.is_decoded
    }

    /// The call that gives more, from the offset `next` if there is one.
    fn read_on(&self, next: Option<usize>) -> String {
        let Request { handle, fields, find, .. } = *self.request;
        match next {
            _ if handle.is_empty() => String::new(),
            None => format!("read_result {handle}"),
            Some(next) if find.is_some() => format!("read_result {handle} offset={next}, same find"),
            Some(next) if !fields.is_empty() => format!("read_result {handle} offset={next}, same fields"),
            Some(next) => format!("read_result {handle} offset={next}"),
        }
    }

    /// The last resort, for a budget that is too small for the notes or for the least of a value.
    pub fn clip(&self, draft: Draft) -> Draft {
        if self.goal.spending == Spending::Everything {
            return draft;
        }
        match clip(&draft.text, self.budget) {
            Cow::Borrowed(_) => draft,
            Cow::Owned(text) => Draft { text, lossy: true },
        }
    }

    /// The view for a draft that is known to fit.
    pub fn view(&self, Draft { text, lossy }: Draft) -> View {
        View { text, truncated: self.needs_storing(lossy), over_budget: self.over_budget, remarks: Vec::new() }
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
