//! One operation or view, as the operator has set it up.

use std::sync::{Arc, OnceLock};

use apilens_spec::{Catalog, Head, Location, Operation, Place, Signature, UnknownField, prose};

use crate::Api;
use crate::config::Tuning;
use crate::models::Rewrite;
use crate::view::View;

/// Headers that HTTP itself sets.
const TRANSPORT_HEADERS: [&str; 6] =
    ["host", "content-length", "transfer-encoding", "connection", "accept-encoding", "upgrade"];

/// Something that can be searched, described and called.
pub struct Entry {
    /// Unique among all that is served.
    pub name: String,
    pub api: Arc<Api>,
    pub is_read: bool,
    pub is_pinned: bool,
    pub(crate) access: Access,
    pub(crate) tuning: Option<Box<Tuning>>,
    pub(crate) view: Option<Box<View>>,
    pub(crate) rewrite: Option<Box<Rewrite>>,
    /// What `name` was, when it is a rewritten one.
    pub(crate) former_name: Option<String>,
    /// The API's own, or for a view the one made from its definition.
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) index: usize,
    operation: OnceLock<Arc<Operation>>,
    /// Stricter operations that a path value could turn this one into.
    pub(crate) look_alikes: OnceLock<Vec<usize>>,
}

/// Who may call an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Nobody,
    Views,
    Callers,
}

impl Entry {
    pub(crate) fn new(name: String, api: &Arc<Api>, catalog: &Arc<Catalog>, index: usize) -> Self {
        Self {
            name,
            api: Arc::clone(api),
            is_read: catalog.outline().heads[index].is_read,
            is_pinned: false,
            access: Access::Callers,
            tuning: None,
            view: None,
            rewrite: None,
            former_name: None,
            catalog: Arc::clone(catalog),
            index,
            operation: OnceLock::new(),
            look_alikes: OnceLock::new(),
        }
    }

    /// Its method, path and tags.
    pub fn head(&self) -> &Head {
        &self.catalog.outline().heads[self.index]
    }

    /// Whether the operator defined it, and not the document.
    pub fn is_view(&self) -> bool {
        self.view.is_some()
    }

    /// Its name when nothing is rewritten.
    pub fn original_name(&self) -> &str {
        self.former_name.as_deref().unwrap_or(&self.name)
    }

    /// Every name that it answers to, `METHOD /path` aside.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        [Some(&*self.name), self.former_name.as_deref(), Some(&*self.head().name), self.head().id.as_deref()]
            .into_iter()
            .flatten()
    }

    /// One line on what it does.
    pub fn summary(&self) -> std::borrow::Cow<'_, str> {
        let is_operators = self.tuning.as_ref().is_some_and(|tuning| tuning.description.is_some());
        let rewritten = self.rewrite.as_ref().and_then(|rewrite| rewrite.summary.as_deref()).filter(|_| !is_operators);
        rewritten.map_or_else(|| self.original_summary(), Into::into)
    }

    /// The operator's line, or else the document's.
    pub(crate) fn original_summary(&self) -> std::borrow::Cow<'_, str> {
        match self.tuning.as_ref().and_then(|tuning| tuning.description.as_ref()) {
            Some(own) => prose::first_sentence(&prose::one_line(own), 200).into(),
            None => (&*self.head().summary).into(),
        }
    }

    /// `name  METHOD /path  summary`
    pub fn line(&self) -> String {
        let deprecated = if self.head().deprecated { " (deprecated)" } else { "" };
        format!("{}  {}  {}{deprecated}", self.name, self.head().route(), prose::shorten(&self.summary(), 120))
            .trim_end()
            .into()
    }

    /// The operation as callers see it, kept for later calls.
    pub fn operation(&self) -> &Arc<Operation> {
        self.operation.get_or_init(|| self.read_operation().into())
    }

    /// The same, for one pass over many operations, which should not keep them all.
    pub fn read_operation(&self) -> Operation {
        let mut operation = self.catalog.operation(self.head());
        match &self.view {
            Some(view) => view.add_inherited(&mut operation),
            None => {
                let Operation { arguments, parameters, .. } = &mut operation;
                arguments.retain(|argument| match argument.place {
                    Place::Parameter(index) => !self.is_supplied(parameters[index].location, &parameters[index].name),
                    _ => true,
                });
            }
        }
        if let Some(rewrite) = &self.rewrite {
            rewrite.apply_to(&mut operation);
        }
        if let Some(own) = self.tuning.as_ref().and_then(|tuning| tuning.description.as_ref()) {
            operation.description = prose::visible(own);
        }
        operation
    }

    fn is_supplied(&self, location: Location, name: &str) -> bool {
        self.api.credentials.supplies(location, name)
            || location == Location::Header && TRANSPORT_HEADERS.iter().any(|header| header.eq_ignore_ascii_case(name))
    }

    /// What the operator's settings add to the operation's description.
    pub(crate) fn remarks(&self, operation: &Operation) -> Vec<String> {
        let mut remarks: Vec<_> = self.view.iter().map(|view| format!("View, version {}.", view.version)).collect();
        let Some(tuning) = &self.tuning else { return remarks };
        if tuning.require_fields {
            remarks.push(format!("`fields` is required. {}", self.field_choice(operation)).trim_end().into());
        } else if !tuning.fields.is_empty() {
            remarks.push(format!("Shows {} unless `fields` or `jq` is given.", tuning.fields.join(", ")));
        }
        remarks.extend(tuning.max_page_size.map(|cap| format!("At most {cap} records a page.")));
        remarks
    }

    /// The names that `fields` may hold, as far as the document tells.
    pub(crate) fn field_choice(&self, operation: &Operation) -> String {
        let mut names = crate::call::record_fields(operation);
        if names.is_empty() {
            names.extend(self.tuning.iter().flat_map(|tuning| tuning.fields.clone()));
        }
        if names.is_empty() {
            String::new()
        } else {
            prose::shorten(&format!("Choose from: {}", names.join(", ")), 1500)
        }
    }

    /// What `describe_operation` answers.
    pub fn signature(&self) -> String {
        self.describe(None).unwrap_or_default()
    }

    /// The signature, or one `field` of it.
    pub fn describe(&self, field: Option<&str>) -> Result<String, UnknownField> {
        let operation = &self.read_operation();
        let head = self.head();
        let is_operators_text =
            self.is_view() || self.tuning.as_ref().is_some_and(|tuning| tuning.description.is_some());
        let summary = &self.summary();
        let remarks = &self.remarks(operation);
        Signature {
            name: &self.name,
            head,
            summary,
            operation,
            whole_description: is_operators_text,
            remarks,
            fits: apilens_shape::fits,
        }
        .render(field)
    }
}
