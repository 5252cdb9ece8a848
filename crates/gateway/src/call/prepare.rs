//! From a name and arguments to a request that has passed every guard on its content.

use std::sync::Arc;

use apilens_http::Request;
use apilens_spec::scalar;
use serde_json::{Map, Value};

use super::writes::Allowance;
use crate::bind::{Binder, Bound, Given, Problem, Written, marked};
use crate::catalog::{Access, Api, Entry, Registry, stricter_match};
use crate::note::Note;
use crate::{Fault, Pages};

/// An operation or a view, and what it is called with.
pub(crate) struct Call<'a> {
    pub entry: &'a Entry,
    pub arguments: Map<String, Value>,
    /// The names of the arguments that were written as bare text.
    pub untyped: Vec<String>,
    pub pages: Option<Pages>,
    /// Set within a model's script.
    pub(super) allowance: Option<&'a Allowance>,
    /// Whether any script makes it, a view's included.
    pub(super) is_scripted: bool,
}

/// A request that is ready to be sent.
pub(super) struct Prepared {
    pub bound: Bound,
    pub request: Request,
    /// What the caller should know of how their arguments were read.
    pub notes: Vec<Note>,
}

impl<'a> Call<'a> {
    pub(super) fn new(entry: &'a Entry, arguments: Map<String, Value>) -> Self {
        Self { entry, arguments, untyped: vec![], pages: None, allowance: None, is_scripted: false }
    }

    /// The call of the operation that `name` stands for, with the values of a filled-in route among its arguments.
    pub fn by_name(
        registry: &'a Registry,
        name: &str,
        arguments: Map<String, Value>,
        access: Access,
        preferred: Option<&Arc<Api>>,
    ) -> Result<Self, Fault> {
        let (entry, from_route) = registry.resolve(name, access, preferred)?;
        let mut call = Self::new(entry, arguments);
        for (key, value) in from_route {
            match call.arguments.get(&key) {
                Some(given) if scalar(given) == scalar(&value) => {}
                Some(given) => {
                    return Err(Fault::GivenTwice { in_path: value.to_string(), given: given.to_string(), key });
                }
                None => {
                    call.arguments.insert(key.clone(), value);
                    call.untyped.push(key);
                }
            }
        }
        Ok(call)
    }

    fn binder(&self) -> Binder<'a> {
        Binder::new(self.entry.operation(), &self.entry.api.settings)
    }

    fn refusal(&self, problems: Vec<Problem>) -> Fault {
        Fault::Arguments { operation: self.entry.name.clone(), problems }
    }

    /// The arguments, checked.
    pub(super) fn bind(&self) -> Result<Bound, Fault> {
        let marks = if self.entry.is_read { vec![] } else { marked(&self.arguments) };
        if !marks.is_empty() {
            return Err(self.refusal(marks));
        }
        self.binder()
            .bind(Given { values: &self.arguments, untyped: &self.untyped })
            .map_err(|problems| self.refusal(problems))
    }

    pub(super) fn prepare(&self, registry: &Registry) -> Result<Prepared, Fault> {
        let mut bound = self.bind()?;
        let mut notes = Vec::from_iter(self.choose_page_size(&mut bound));
        let Written { request, path, unsent_parameters, unsent_fields } = self.write(&bound)?;
        if let Some(other) = stricter_match(registry, self.entry, &path) {
            return Err(Fault::Misaddressed { operation: self.entry.name.clone(), route: other.head().route() });
        }
        // The fields of a form are data, except where the form says what to delete.
        let filters = unsent_parameters.iter().chain(unsent_fields.iter().filter(|_| request.method == "DELETE"));
        let lost_filters: Vec<_> = filters.filter(|_| !self.entry.is_read).cloned().map(Problem::EmptyFilter).collect();
        if !lost_filters.is_empty() {
            return Err(self.refusal(lost_filters));
        }
        let unsent = [unsent_parameters, unsent_fields].concat();
        notes.extend((!unsent.is_empty()).then_some(Note::EmptyNotSent(unsent)));
        notes.extend((!bound.dropped_nulls.is_empty()).then(|| Note::NullsDropped(bound.dropped_nulls.clone())));
        if self.entry.operation().is_inferred && !bound.undeclared.is_empty() {
            notes.push(Note::UnlistedSent(bound.undeclared.iter().map(|(name, _)| name.clone()).collect()));
        }
        Ok(Prepared { bound, request, notes })
    }

    pub(super) fn write(&self, bound: &Bound) -> Result<Written, Fault> {
        let base = self.entry.api.base_url(Some(self.entry.operation()))?;
        self.binder().write(self.entry.head(), base, bound).map_err(|problems| self.refusal(problems))
    }

    /// Applies the operator's `max_page_size`, and reads a whole list in as few requests as its document allows.
    fn choose_page_size(&self, bound: &mut Bound) -> Option<Note> {
        let cap = self.entry.tuning.as_ref().and_then(|tuning| tuning.max_page_size);
        if cap.is_none() && self.pages != Some(Pages::All) {
            return None;
        }
        let (pager, mut values) = (self.entry.pager(), bound.by_name(self.entry.operation()));
        if self.pages == Some(Pages::All) {
            pager.maximise_size(&mut values, cap);
        }
        let note =
            cap.and_then(|cap| Some(Note::SizeCapped { argument: pager.cap_size(&mut values, cap)?.label(), cap }));
        bound.update(self.entry.operation(), &values);
        note
    }
}
