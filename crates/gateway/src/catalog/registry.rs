//! Everything that is served at one moment. A changed source makes a new registry; a call keeps the one it began with.

use std::sync::{Arc, OnceLock};

use apilens_ai::{Endpoint, Semantic};
use apilens_http::{Client, Redactor};
use apilens_load::Stamp;
use apilens_spec::names::Names;
use indexmap::IndexMap;

use super::{Access, Api, Entry};
use crate::settings::{ServerSettings, Settings};

/// The APIs that loaded, and their operations and views.
pub struct Registry {
    /// `SOURCE` as it was given.
    pub source: String,
    pub settings: ServerSettings,
    pub apis: Vec<Arc<Api>>,
    /// What the operator should know: APIs and views that are not served, and options that do nothing.
    pub warnings: Vec<String>,
    /// For requests that are no one API's.
    pub client: Arc<Client>,
    /// How many APIs there should be, with those that did not load.
    pub(crate) listed_apis: usize,
    pub(crate) offers_scripts: bool,
    pub(crate) all: Vec<Entry>,
    /// Whether its callers may only read, whatever the APIs' own selections say.
    pub(crate) is_read_only: bool,
    /// For each group of callers in the settings, what it may do with each of `all`.
    pub(super) grants: Vec<Vec<Access>>,
    pub(crate) settings_file: Option<Stamp>,
    pub(super) index: OnceLock<apilens_search::Index>,
    pub(super) semantic: OnceLock<Semantic>,
}

impl Registry {
    pub(crate) fn empty(settings: Settings) -> Self {
        Self {
            source: settings.source,
            client: Client::trusting(settings.server.ca_cert.clone()).into(),
            settings: settings.server,
            apis: vec![],
            warnings: settings.warnings,
            listed_apis: settings.left_out,
            offers_scripts: false,
            all: vec![],
            is_read_only: false,
            grants: vec![],
            settings_file: settings.file.as_deref().map(Stamp::now),
            index: OnceLock::new(),
            semantic: OnceLock::new(),
        }
    }

    /// The same APIs, with other rights.
    pub(super) fn with_entries(&self, all: Vec<Entry>, is_read_only: bool) -> Self {
        Self {
            source: self.source.clone(),
            settings: self.settings.clone(),
            apis: self.apis.clone(),
            warnings: vec![],
            client: Arc::clone(&self.client),
            listed_apis: self.listed_apis,
            offers_scripts: self.offers_scripts,
            all,
            is_read_only,
            grants: vec![],
            settings_file: None,
            index: OnceLock::new(),
            semantic: OnceLock::new(),
        }
    }

    /// Whether names start with their API's. It does not depend on which APIs loaded.
    pub fn has_several_apis(&self) -> bool {
        self.listed_apis > 1
    }

    pub(super) fn claim(&self, names: &mut Names, api: &Api, name: &str) -> String {
        let mut wanted = if self.has_several_apis() { format!("{}_{name}", api.name) } else { name.into() };
        // One vendor takes only a letter or `_` at the start of a name.
        if !wanted.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            wanted.insert(0, '_');
        }
        names.claim(&wanted, &wanted)
    }

    /// The selected operations and views, in the documents' order.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.all.iter().filter(|entry| entry.access == Access::Callers)
    }

    /// The tags of the selected operations with their sizes, the largest first.
    pub fn tags(&self) -> Vec<(&str, usize)> {
        self.tags_where(|_| true)
    }

    pub(crate) fn tags_where(&self, is_counted: impl Fn(&Entry) -> bool) -> Vec<(&str, usize)> {
        let mut sizes: IndexMap<&str, usize> = IndexMap::new();
        let tags = self.entries().filter(|entry| is_counted(entry)).flat_map(|entry| &entry.head().tags);
        tags.for_each(|tag| *sizes.entry(tag).or_default() += 1);
        sizes.sorted_by(|_, a, _, b| b.cmp(a)).collect()
    }

    /// Says where each document was found whose own address was not given.
    pub fn found(&self) -> impl Iterator<Item = &str> {
        self.apis.iter().filter_map(|api| api.loaded.found.as_deref())
    }

    /// The faults in the documents that did not keep them from being served.
    pub fn findings(&self) -> impl Iterator<Item = String> {
        self.apis.iter().flat_map(|api| {
            let prefix = if self.has_several_apis() { format!("{}: ", api.name) } else { String::new() };
            api.catalog.outline().findings.iter().map(move |finding| format!("{prefix}{finding}"))
        })
    }

    /// What must be said wherever the server is introduced, if any of its answers are made up.
    pub fn mock_warning(&self) -> Option<String> {
        let mocked: Vec<_> = self.apis.iter().filter(|api| api.settings.mock.is_some()).map(|api| &*api.name).collect();
        let whose = if mocked.len() < self.apis.len() { format!(" of {}", mocked.join(", ")) } else { String::new() };
        (!mocked.is_empty())
            .then(|| format!("Answers{whose} are mocked: they are made up, and nothing is sent or changed."))
    }

    /// What hides the secrets of every API.
    pub fn redactor(&self) -> Redactor {
        let mut all = Redactor::default();
        self.apis.iter().for_each(|api| all.extend(api.redactor()));
        all
    }

    /// A model at the server's own endpoint.
    pub fn endpoint(&self, model: &str) -> Endpoint {
        Endpoint::new(model, &self.settings.ai.endpoint, &self.client, self.redactor())
    }
}
