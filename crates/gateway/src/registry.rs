//! Everything that is served at one moment. A changed source makes a new registry; a call keeps the one it began with.

use std::sync::{Arc, OnceLock};

use apilens_spec::names::Names;
use apilens_spec::template;
use futures_util::future::join_all;
use indexmap::IndexSet;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use crate::config::ApiConfig;
use crate::entry::Access;
use crate::error::{Fault, suggestion};
use crate::load::{Stamp, load};
use crate::models::{Models, Semantic};
use crate::select::{Filter, idle_patterns, is_named};
use crate::tools::{ToolList, names};
use crate::{Api, Config, Entry, Environment, Error, Http, Mode, view};

/// The APIs that loaded, and their operations and views.
pub struct Registry {
    pub config: Config,
    pub apis: Vec<Arc<Api>>,
    /// What the operator should know: APIs and views that are not served, and options that do nothing.
    pub warnings: Vec<String>,
    pub(crate) all: Vec<Entry>,
    pub(crate) config_stamp: Option<Stamp>,
    pub(crate) index: OnceLock<apilens_search::Index>,
    pub(crate) semantic: OnceLock<Option<Semantic>>,
    tools: OnceLock<ToolList>,
}

impl Registry {
    pub(crate) fn empty(config: Config) -> Self {
        Self {
            warnings: config.warnings.clone(),
            config_stamp: config.file.as_deref().map(Stamp::now),
            config,
            apis: vec![],
            all: vec![],
            index: OnceLock::new(),
            semantic: OnceLock::new(),
            tools: OnceLock::new(),
        }
    }

    pub(crate) async fn load(
        config: Config,
        environment: &Environment,
        http: &Http,
        models: &Models,
    ) -> Result<Self, Error> {
        let mut registry = Self::empty(config.clone());
        let mut names = Names::default();
        for reserved in names::ALL {
            names.claim(reserved, "");
        }
        let mut first_failure = None;
        let documents = join_all(config.apis.iter().map(|api| load(api, &environment.home, http))).await;
        let documents: Vec<_> = documents.into_iter().flatten().collect();
        registry.config.apis = documents.iter().map(|(api_config, _)| api_config.clone()).collect();
        registry.config.has_several_apis |= documents.len() > 1;
        for (api_config, loaded) in documents {
            let api = loaded.and_then(|loaded| Api::new(&api_config, loaded, &mut registry.warnings));
            match api {
                Ok(api) => registry.add(Arc::new(api), &api_config, &mut names),
                Err(error) => {
                    registry
                        .warnings
                        .push(format!("API {} is not served: {error}", api_config.name.as_deref().unwrap_or("")));
                    first_failure.get_or_insert(error);
                }
            }
        }
        if let Some(error) = first_failure.filter(|_| registry.apis.is_empty()) {
            return Err(error);
        }
        view::add_all(&mut registry, &mut names, &environment.workers).await;
        // Last, so that what is selected never depends on what a model wrote.
        models.apply(&mut registry, &environment.home)?;
        registry.apis.iter().for_each(|api| api.start_login(&registry, &environment.home));
        let idle = registry.apis.iter().flat_map(|api| idle_patterns(&api.options, &registry.all));
        let idle: IndexSet<_> = idle.collect();
        if registry.entries().next().is_none() {
            let causes = registry.warnings.iter().chain(&idle).map(|cause| format!("; {cause}"));
            return Err(Error::Usage(format!("the selection leaves no operation{}", causes.collect::<String>())));
        }
        registry.warnings.extend(idle);
        Ok(registry)
    }

    fn add(&mut self, api: Arc<Api>, config: &ApiConfig, names: &mut Names) {
        let first = self.all.len();
        for (index, head) in api.catalog.outline().heads.iter().enumerate() {
            self.all.push(Entry::new(self.claim(names, &api, &head.name), &api, &api.catalog, index));
        }
        let entries = &mut self.all[first..];
        for (name, tuning) in &api.options.operation {
            let is_it = |entry: &&mut Entry| {
                entry.spellings().any(|spelling| spelling == name) || entry.head().route() == *name
            };
            match entries.iter_mut().find(is_it) {
                Some(entry) => {
                    entry.is_read = tuning.safe.unwrap_or(entry.is_read);
                    entry.tuning = Some(tuning.clone().into());
                }
                None => {
                    let hint = suggestion(name, entries.iter().map(|entry| &*entry.head().name));
                    self.warnings.push(format!("[api.{}.operation.{name}] names no operation.{hint}", api.name));
                }
            }
        }
        let flags = Filter::new(&self.config.flags);
        for entry in entries.iter_mut() {
            let is_shown = !api.options.views_only
                && flags.admits(entry)
                && config.file_filters.iter().all(|filter| filter.admits(entry));
            entry.access = match is_shown {
                _ if api.options.read_only && !entry.is_read || flags.denies(entry) => Access::Nobody,
                true => Access::Callers,
                // The file that hides an operation may also define a view of it.
                false => Access::Views,
            };
            entry.is_pinned = is_named(entry, &api.options.pin);
        }
        self.apis.push(api);
    }

    pub(crate) fn claim(&self, names: &mut Names, api: &Api, name: &str) -> String {
        let mut wanted = if self.config.has_several_apis { format!("{}_{name}", api.name) } else { name.into() };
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

    /// The faults in the documents that did not keep them from being served.
    pub fn findings(&self) -> impl Iterator<Item = String> {
        self.apis.iter().flat_map(|api| {
            let prefix = if self.config.has_several_apis { format!("{}: ", api.name) } else { String::new() };
            api.catalog.outline().findings.iter().map(move |finding| format!("{prefix}{finding}"))
        })
    }

    /// One line on what is selected. It counts the writes, since a pattern can admit more than was meant.
    pub fn overview(&self) -> String {
        let (selected, writes) = (self.entries().count(), self.entries().filter(|entry| !entry.is_read).count());
        let titles: Vec<_> = self.apis.iter().map(|api| api.title()).collect();
        let plural = |count| if count == 1 { "" } else { "s" };
        format!(
            "{}: {selected} of {} operation{} selected, {writes} write{} among them, in {} mode",
            titles.join(", "),
            self.all.len(),
            plural(self.all.len()),
            plural(writes),
            format!("{:?}", self.tools().mode).to_lowercase(),
        )
    }

    /// The tools of the chosen mode.
    pub fn tools(&self) -> &ToolList {
        self.tools.get_or_init(|| self.tools_in(self.config.options.mode.unwrap_or_default()))
    }

    /// The tools that another mode would list.
    pub fn tools_in(&self, mode: Mode) -> ToolList {
        ToolList::new(self, mode)
    }

    /// A selected operation by any spelling of its name.
    pub fn find(&self, name: &str) -> Result<&Entry, String> {
        self.resolve(name, Access::Callers, None).map(|(entry, _)| entry).map_err(|fault| fault.message)
    }

    /// The operation that `name` stands for, with the path values that a filled-in route holds.
    /// Of several APIs that know the name, `preferred` wins.
    pub(crate) fn resolve(
        &self,
        name: &str,
        access: Access,
        preferred: Option<&Arc<Api>>,
    ) -> Result<(&Entry, Map<String, Value>), Fault> {
        let name = name.trim();
        let mut found: Vec<_> =
            self.all.iter().filter(|entry| entry.name == name).take(1).map(|entry| (entry, Map::new())).collect();
        if found.is_empty()
            && let Some((method, path)) = name.split_once(' ')
        {
            found = self.by_route(method, path.trim_start());
        }
        if found.is_empty() {
            found = self.all.iter().filter(|entry| answers_to(entry, name)).map(|entry| (entry, Map::new())).collect();
        }
        if let Some(api) = preferred.filter(|api| found.iter().any(|(entry, _)| Arc::ptr_eq(&entry.api, api))) {
            found.retain(|(entry, _)| Arc::ptr_eq(&entry.api, api));
        }
        let is_hidden = !found.is_empty();
        found.retain(|(entry, _)| entry.access >= access);
        match found.len() {
            1 => Ok(found.remove(0)),
            0 if is_hidden => {
                Err(Fault::refused(format!("{name} is not available: this server's selection leaves it out.")))
            }
            0 => {
                let hint = suggestion(name, self.entries().map(|entry| &*entry.name));
                Err(Fault::arguments(format!("There is no operation {name}.{hint} Find one with {}.", names::SEARCH)))
            }
            _ => {
                let names: Vec<_> = found.iter().map(|(entry, _)| &*entry.name).collect();
                Err(Fault::arguments(format!("{name} could be {}. Use one of these names.", names.join(" or "))))
            }
        }
    }

    /// The template itself, or else the templates with the most literal text that match.
    fn by_route(&self, method: &str, path: &str) -> Vec<(&Entry, Map<String, Value>)> {
        let candidates = self.all.iter().filter(|entry| entry.head().method.eq_ignore_ascii_case(method));
        let exact: Vec<_> =
            candidates.clone().filter(|entry| entry.head().path == path).map(|entry| (entry, Map::new())).collect();
        if !exact.is_empty() {
            return exact;
        }
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let matches: Vec<_> =
            candidates.filter_map(|entry| Some((entry, template::values(&entry.head().path, path)?))).collect();
        let variable_bytes = |values: &[(&str, &str)]| values.iter().map(|(_, value)| value.len()).sum::<usize>();
        let fewest = matches.iter().map(|(_, values)| variable_bytes(values)).min();
        let best = matches.into_iter().filter(|(_, values)| Some(variable_bytes(values)) == fewest);
        let arguments =
            |values: Vec<(&str, &str)>| {
                let filled = values.into_iter().filter(|(_, value)| !value.starts_with('{'));
                let filled =
                    filled.map(|(name, value)| (name.to_owned(), percent_decode_str(value).decode_utf8_lossy().into()));
                crate::bind::gather(filled.chain(
                    url::form_urlencoded::parse(query.as_bytes()).map(|(name, value)| (name.into(), value.into())),
                ))
            };
        best.map(|(entry, values)| (entry, arguments(values))).collect()
    }

    /// The stricter operation that `path` really addresses, as `/users/{id}` with `purge` may address `/users/purge`.
    pub(crate) fn stricter_match(&self, entry: &Entry, path: &str) -> Option<&Entry> {
        let look_alikes = entry.look_alikes.get_or_init(|| {
            let is_stricter = |other: &Entry| other.access < entry.access || entry.is_read && !other.is_read;
            let is_alike = |other: &Entry| {
                Arc::ptr_eq(&other.api, &entry.api)
                    && other.head().method == entry.head().method
                    && is_stricter(other)
                    && template::values(&entry.head().path, &other.head().path)
                        .is_some_and(|values| values.iter().any(|(_, value)| !value.starts_with('{')))
            };
            (0..self.all.len()).filter(|&index| is_alike(&self.all[index])).collect()
        });
        let addresses =
            |other: &&Entry| template::values(&other.head().path.to_lowercase(), &path.to_lowercase()).is_some();
        look_alikes.iter().map(|&index| &self.all[index]).find(addresses)
    }
}

/// Whether `name` is a spelling of the entry's name, with or without its API's in front.
fn answers_to(entry: &Entry, name: &str) -> bool {
    let bare = name.strip_prefix(&entry.api.name).and_then(|rest| rest.strip_prefix('_'));
    entry.spellings().any(|spelling| spelling == name || Some(spelling) == bare)
}
