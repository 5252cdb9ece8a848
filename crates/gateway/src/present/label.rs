//! A body together with what is said of it.

use apilens_shape::{Body, Format, View};
use apilens_spec::prose::one_line;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::call::{Content, Context, Coverage, Fetched, MESSAGE_BUDGET};
use crate::catalog::Entry;
use crate::note::Note;
use crate::{Output, Shaping};

/// What is said of a body. It is stored with it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Label {
    pub status: String,
    notes: Vec<String>,
    /// `None` for an error.
    pub coverage: Option<Coverage>,
    headers: Vec<(String, String)>,
    /// The filter or script that made the body. The fields that it names were asked for.
    pub source: Option<String>,
    holds_secrets: bool,
    /// Whose settings apply to it.
    pub api: Option<String>,
}

impl Label {
    /// `body` is the answer's content, parsed.
    pub fn new(fetched: &Fetched, body: Option<&Body>, entry: Option<&Entry>) -> Self {
        let status =
            fetched.status.map(|status| format!("{} {}", status.as_u16(), status.canonical_reason().unwrap_or("")));
        let mut label = Self {
            status: status.as_deref().map_or("OK", str::trim).into(),
            notes: vec![],
            coverage: (!fetched.is_failure()).then(|| fetched.coverage(body)),
            headers: fetched.headers(),
            source: None,
            holds_secrets: fetched.holds_secrets,
            api: entry.map(|entry| entry.api.name.clone()),
        };
        label.add(fetched.notes.iter().cloned());
        label
    }

    /// Says each thing once.
    pub fn add(&mut self, notes: impl IntoIterator<Item = Note>) {
        for note in notes.into_iter().map(|note| note.to_string()) {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    /// How complete the data is comes first, since a small budget cuts the last notes.
    pub(super) fn notes(&self) -> Vec<String> {
        self.coverage.as_ref().and_then(Coverage::note).into_iter().chain(self.notes.iter().cloned()).collect()
    }

    /// With the values of a repeated header joined.
    pub(super) fn headers(&self) -> IndexMap<&str, String> {
        apilens_shape::joined_headers(&self.headers)
    }

    /// The status line, with the notes below it.
    pub(super) fn heading(&self, more: &str, shaping: &Shaping) -> String {
        let first = [&*self.status, more].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ");
        let lines: Vec<_> = [first].into_iter().chain(self.notes().iter().map(|note| one_line(note))).collect();
        apilens_shape::clip(&lines.join("\n"), shaping.budget.unwrap_or(MESSAGE_BUDGET)).into()
    }
}

/// A body to show, and what is said of it.
#[derive(Clone)]
pub(crate) struct Labelled<'a> {
    pub label: Label,
    pub content: &'a Content,
    /// `None` for bytes that are not text.
    pub body: Option<&'a Body<'a>>,
    /// Set once it is stored.
    pub handle: Option<String>,
    /// For its response schema.
    pub entry: Option<&'a Entry>,
}

impl Labelled<'_> {
    pub(super) fn render(
        &self,
        context: &Context,
        body: &Body,
        shaping: &Shaping,
        handle: &str,
    ) -> Result<View, apilens_shape::Error> {
        let hints = || self.entry.map(Entry::hints).unwrap_or_default();
        let redact = |text: String| {
            context.redactor().data(text.as_bytes()).map_or(text, |clean| String::from_utf8_lossy(&clean).into())
        };
        let coverage = self.label.coverage.as_ref();
        let request = apilens_shape::Request {
            status: &self.label.status,
            notes: &self.label.notes(),
            handle,
            budget: shaping.budget,
            fields: &shaping.fields,
            offset: shaping.offset,
            total: coverage.and_then(Coverage::total),
            completeness: coverage.map(Coverage::completeness),
            headers: &self.label.headers,
            hints: Some(&hints),
            source: self.label.source.as_deref(),
            find: shaping.find.as_deref(),
            holds_secrets: self.label.holds_secrets,
            redact: Some(&redact),
        };
        match shaping.output {
            Output::View | Output::Raw => apilens_shape::view(body, &request),
            Output::Json => apilens_shape::export(body, &request, Format::Json),
            Output::Csv => apilens_shape::export(body, &request, Format::Csv),
        }
    }
}
