//! One operation or view, as the operator has set it up.

use std::sync::{Arc, OnceLock};

use apilens_ai::Rewrite;
use apilens_paging::Pager;
use apilens_shape::Hints;
use apilens_spec::{Catalog, Head, Location, Operation, Place, Side, Signature, Synopsis, Type, UnknownField, prose};
use apilens_words::paging::Purpose;
use apilens_words::secrets::mentions_secrets;

use super::hints::hints;
use super::{Api, View};
use crate::settings::Tuning;

/// Headers that HTTP itself sets.
const TRANSPORT_HEADERS: [&str; 6] =
    ["host", "content-length", "transfer-encoding", "connection", "accept-encoding", "upgrade"];

/// Something that can be searched, described and called.
#[derive(Clone)]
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
    pub(super) pager: OnceLock<Arc<Pager>>,
    hints: OnceLock<Arc<Hints>>,
    holds_secrets: OnceLock<bool>,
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
            pager: OnceLock::new(),
            hints: OnceLock::new(),
            holds_secrets: OnceLock::new(),
            look_alikes: OnceLock::new(),
        }
    }

    /// The same for other callers. What was worked out from `access` is not kept.
    pub(super) fn with_access(&self, access: Access) -> Self {
        Self { access, look_alikes: OnceLock::new(), ..self.clone() }
    }

    /// The paths of the response fields that nobody is shown.
    pub(crate) fn hidden_fields(&self) -> impl Iterator<Item = &str> {
        self.api.settings.hide.iter().chain(self.tuning.iter().flat_map(|tuning| &tuning.hide)).map(String::as_str)
    }

    /// Its method, path and tags.
    pub fn head(&self) -> &Head {
        &self.catalog.outline().heads[self.index]
    }

    /// Whether it is one of this API's operations or views.
    pub fn belongs_to(&self, api: &Arc<Api>) -> bool {
        Arc::ptr_eq(&self.api, api)
    }

    /// What is known of its pages.
    pub(crate) fn pager(&self) -> &Pager {
        self.pager.get_or_init(|| Pager::new(self.head(), self.operation(), self.is_read).into())
    }

    pub(crate) fn hints(&self) -> Arc<Hints> {
        Arc::clone(self.hints.get_or_init(|| hints(self.operation()).into()))
    }

    /// The operation as the mock answers it.
    pub fn mocked(&self) -> apilens_mock::Mocked<'_> {
        apilens_mock::Mocked {
            catalog: &self.catalog,
            head: self.head(),
            operation: self.operation(),
            is_read: self.is_read,
            base_url: self.api.base_url(Some(self.operation())).ok(),
            settings: self.api.settings.mock.unwrap_or_default(),
        }
    }

    /// Whether the operator defined it, and not the document.
    pub fn is_view(&self) -> bool {
        self.view.is_some()
    }

    /// Whether it is a view that runs a script, and so has no one request to show.
    pub fn is_script(&self) -> bool {
        self.view.as_ref().is_some_and(|view| view.target.is_none())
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
        self.for_callers(self.catalog.operation(self.head()))
    }

    /// What the operator's settings make of the document's `operation`.
    pub(super) fn for_callers(&self, mut operation: Operation) -> Operation {
        match &self.view {
            Some(view) => view.add_inherited(&mut operation),
            None => {
                self.api.supply.withdraw(&mut operation, self.head(), &self.catalog);
                let Operation { arguments, parameters, .. } = &mut operation;
                arguments.retain(|argument| match argument.place {
                    Place::Parameter(index) => !is_set_by_http(parameters[index].location, &parameters[index].name),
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
        let mut names = record_fields(operation);
        if names.is_empty() {
            names.extend(self.tuning.iter().flat_map(|tuning| tuning.fields.clone()));
        }
        if names.is_empty() {
            String::new()
        } else {
            prose::shorten(&format!("Choose from: {}", names.join(", ")), 1500)
        }
    }

    /// Enough to call it, as the best hit for `query` shows it.
    pub(crate) fn synopsis(&self, query: &str) -> String {
        let pager = self.pager();
        let turning = pager
            .controls
            .known()
            .filter(|control| matches!(control.purpose, Some(Purpose::PageNumber | Purpose::Offset | Purpose::Cursor)));
        let whole_arguments =
            turning.filter(|control| control.path.len() == 1 && pager.can_follow() && !self.is_view());
        let synopsis = Synopsis {
            name: &self.name,
            head: self.head(),
            summary: &self.summary(),
            operation: self.operation(),
            is_read: self.is_read,
            query,
            page_arguments: &whole_arguments.map(|control| &*control.path[0]).collect::<Vec<_>>(),
            common_parameters: &self.catalog.outline().common_parameters,
            fits: apilens_shape::fits,
        };
        let needs_fields = self.tuning.as_ref().is_some_and(|tuning| tuning.require_fields);
        synopsis.render(Synopsis::USUAL_TOKENS) + if needs_fields { "\n  `fields` is required" } else { "" }
    }

    /// Whether its name or path says that it deals in secrets, which are then shown only as they came.
    pub(crate) fn holds_secrets(&self) -> bool {
        *self
            .holds_secrets
            .get_or_init(|| mentions_secrets(&self.head().path) || mentions_secrets(self.original_name()))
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
            schemes: &self.api.catalog.outline().schemes,
            whole_description: is_operators_text,
            remarks,
            fits: apilens_shape::fits,
        }
        .render(field)
    }
}

fn is_set_by_http(location: Location, name: &str) -> bool {
    location == Location::Header && TRANSPORT_HEADERS.iter().any(|header| header.eq_ignore_ascii_case(name))
}

/// The field names of the records that an operation returns.
fn record_fields(operation: &Operation) -> Vec<String> {
    /// An object with more fields than this is a record, not an envelope.
    const ENVELOPE_FIELDS: usize = 8;
    let Some(schema) = operation.success().and_then(|success| success.schema.as_ref()) else { return vec![] };
    let own = schema.element().fields(Side::Response);
    let is_envelope =
        !schema.is(Type::Array) && own.len() <= ENVELOPE_FIELDS && own.iter().all(|field| field.name != "id");
    let lists = own.iter().filter(|field| is_envelope && field.schema.is(Type::Array));
    let inner = lists
        .map(|list| list.schema.element().fields(Side::Response))
        .max_by_key(Vec::len)
        .filter(|fields| !fields.is_empty());
    inner.unwrap_or(own).into_iter().map(|field| field.name).collect()
}
