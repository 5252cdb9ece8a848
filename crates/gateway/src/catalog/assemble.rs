//! From settings to a registry: loads each API, names and selects its operations, and adds views and rewrites.

use std::sync::Arc;

use apilens_http::Client;
use apilens_load::{DocumentSettings, LoadError, Loaded, Opened, Source, open};
use apilens_paging::Pager;
use apilens_signin::DocumentSignIn;
use apilens_spec::names::{Names, slug};
use apilens_store::Home;
use apilens_words::suggestion;
use apilens_worker::Confinement;
use futures_util::future::join_all;
use indexmap::IndexSet;

use super::rewrites::ServedNames;
use super::select::{idle_patterns, is_named};
use super::{Access, Api, Entry, Registry, define_view, groups, login, oauth};
use crate::settings::{ApiSettings, Scripts, Settings};
use crate::{Environment, Error, names};

/// One API's settings, its client, and its document if that loaded.
type Attempt = (ApiSettings, Arc<Client>, Result<Loaded, Error>);

/// Fails only when nothing can be served; the rest is in the registry's warnings.
pub(crate) async fn assemble(
    mut settings: Settings,
    environment: &Environment,
    served: &ServedNames,
) -> Result<Registry, Error> {
    let attempts =
        join_all(std::mem::take(&mut settings.apis).into_iter().map(|api| load_or_discover(api, environment)));
    let attempts: Vec<_> = attempts.await.into_iter().flatten().collect();
    let mut registry = Registry::empty(settings);
    registry.listed_apis += attempts.len();
    registry.offers_scripts = match registry.settings.scripts {
        Scripts::WhereConfined => environment.workers.confinement().await.is_ok_and(Confinement::holds),
        scripts => scripts == Scripts::On,
    };
    if registry.settings.scripts == Scripts::WhereConfined && !registry.offers_scripts {
        registry
            .warnings
            .push("scripts are off, since this system cannot confine them; --scripts turns them on".into());
    }

    let mut names = Names::default();
    for reserved in names::ALL {
        names.claim(reserved, "");
    }
    let mut first_failure = None;
    for (settings, client, loaded) in attempts {
        let name = settings.name.clone().unwrap_or_default();
        let api =
            loaded.and_then(|loaded| Api::new(settings, client, loaded, &environment.home, &mut registry.warnings));
        if let Err(error) = api.and_then(|api| add(&mut registry, Arc::new(api), &mut names, &environment.home)) {
            registry.warnings.push(format!("API {name} is not served: {error}"));
            first_failure.get_or_insert(error);
        }
    }
    if let Some(error) = first_failure.filter(|_| registry.apis.is_empty()) {
        return Err(error);
    }
    define_view::add_all(&mut registry, &mut names, &environment.workers).await;
    groups::grant(&mut registry);
    // Last, so that what is selected never depends on what a model wrote.
    served.apply_rewrites(&mut registry, &environment.home);
    registry.apis.iter().for_each(|api| oauth::start_sign_in(&registry, api, &environment.home));
    let idle: IndexSet<_> =
        registry.apis.iter().flat_map(|api| idle_patterns(&api.settings.selection, &registry.all)).collect();
    if registry.entries().next().is_none() {
        let causes = registry.warnings.iter().chain(&idle).map(|cause| format!("; {cause}"));
        return Err(Error::Usage(format!("the selection leaves no operation{}", causes.collect::<String>())));
    }
    registry.warnings.extend(idle);
    Ok(registry)
}

/// Loads an API, or each API of the site that its source turns out to be.
async fn load_or_discover(api: ApiSettings, environment: &Environment) -> Vec<Attempt> {
    let client = Arc::new(Client::new(api.client.clone()));
    let opened = open(&api.document, &access(&api, &client, environment)).await;
    let attempt = |api: ApiSettings, loaded: Result<Loaded, LoadError>| {
        let place = || api.credentials.redactor().message(&api.document.source.to_string()).into_owned();
        let loaded = loaded.map_err(|cause| Error::source(place(), cause));
        (api, Arc::clone(&client), loaded)
    };
    let listed = match opened {
        Ok(Opened::Site(listed)) => listed,
        Ok(Opened::Found { loaded, site }) => {
            return vec![attempt(ApiSettings { site: Some(site), ..api }, Ok(loaded))];
        }
        Ok(Opened::Document(loaded)) => return vec![attempt(api, Ok(loaded))],
        Err(cause) => return vec![attempt(api, Err(cause))],
    };
    let (mut names, is_alone) = (Names::default(), listed.len() == 1);
    let attempts = listed.into_iter().map(|(listed, loaded)| {
        let name = [api.name.as_deref().unwrap_or(""), &listed.title].join(" ").to_lowercase();
        let name = if is_alone { api.name.clone() } else { Some(names.claim(&slug(&name), listed.document.as_str())) };
        let site = api.document.source.url().map(url::Url::origin);
        let document = DocumentSettings { source: Source::Url(listed.document), ..api.document.clone() };
        attempt(ApiSettings { name, document, site, ..api.clone() }, loaded)
    });
    attempts.collect()
}

fn access<'a>(api: &'a ApiSettings, client: &'a Client, environment: &'a Environment) -> apilens_load::Access<'a> {
    apilens_load::Access {
        home: &environment.home,
        client,
        timeout: api.timeout,
        sign_in: DocumentSignIn::new(&api.credentials, &api.login, &environment.home, api.base_url.as_ref()),
        base_url: api.base_url.as_ref(),
        always_signed: api.document.source.url().filter(|_| api.document_credentials).map(url::Url::origin),
    }
}

fn add(registry: &mut Registry, api: Arc<Api>, names: &mut Names, home: &Home) -> Result<(), Error> {
    let selection = &api.settings.selection;
    let heads = api.catalog.outline().heads.iter().enumerate();
    let mut entries: Vec<_> = heads
        .map(|(index, head)| Entry::new(registry.claim(names, &api, &head.name), &api, &api.catalog, index))
        .collect();
    entries.iter_mut().for_each(|entry| entry.is_read |= is_named(entry, &selection.safe));
    tune(&mut entries, &api, &mut registry.warnings)?;
    for entry in &mut entries {
        let is_shown = !selection.views_only && selection.filters().all(|filter| filter.admits(entry));
        entry.access = match is_shown {
            _ if selection.read_only && !entry.is_read || selection.flags.denies(entry) => Access::Nobody,
            true => Access::Callers,
            // The file that hides an operation may also define a view of it.
            false => Access::Views,
        };
        entry.is_pinned = is_named(entry, &selection.pin);
    }
    login::reserve(&mut entries, &api, home)?;
    registry.all.append(&mut entries);
    registry.apis.push(api);
    Ok(())
}

/// Applies the API's `operation` tables.
fn tune(entries: &mut [Entry], api: &Api, warnings: &mut Vec<String>) -> Result<(), Error> {
    for (name, tuning) in &api.settings.operations {
        let table = format!("[api.{}.operation.{name}]", api.name);
        let is_it =
            |entry: &&mut Entry| entry.spellings().any(|spelling| spelling == name) || entry.head().route() == *name;
        let Some(entry) = entries.iter_mut().find(is_it) else {
            let hint = suggestion(name, entries.iter().map(|entry| &*entry.head().name));
            let mistake = format!("{table} names no operation.{hint}");
            // The operation that was meant would show what should be hidden.
            if !tuning.hide.is_empty() {
                return Err(Error::Usage(mistake));
            }
            warnings.push(mistake);
            continue;
        };
        entry.is_read = tuning.safe.unwrap_or(entry.is_read);
        entry.tuning = Some(tuning.clone().into());
        if let Some(rule) = &tuning.paging {
            let operation = entry.read_operation();
            let pager = Pager::new(entry.head(), &operation, entry.is_read).with_rule(&rule.clone().into(), &operation);
            entry.pager = Arc::new(pager.map_err(|error| Error::Usage(format!("{table}: {error}")))?).into();
        }
    }
    Ok(())
}
