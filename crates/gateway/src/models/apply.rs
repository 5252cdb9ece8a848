//! Gives a registry's operations the rewrites that are stored or that an Overlay holds.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError};

use apilens_spec::names::words;
use apilens_store::Home;

use super::shelf::{self, Shelf};
use super::{Models, Rewrite, endpoint};
use crate::entry::Access;
use crate::load::Cache;
use crate::tools::names;
use crate::{Api, Entry, Error, Registry};

const MAX_NAME_BYTES: usize = 64;
/// A person who is asked to approve a tool goes by its name.
const HARMLESS_VERBS: [&str; 16] = [
    "get", "list", "read", "show", "view", "find", "search", "fetch", "retrieve", "describe", "check", "query",
    "lookup", "count", "preview", "inspect",
];

impl Models {
    pub fn apply(&self, registry: &mut Registry, home: &Home) -> Result<(), Error> {
        for api in &registry.apis {
            if api.options.ai_model.is_some() || api.options.ai_embedding_model.is_some() {
                endpoint::check(&api.options)?;
            }
            if api.options.ai_embedding_model != registry.config.options.ai_embedding_model {
                let advice = "one search serves all APIs, so it belongs at the top of the file";
                registry.warnings.push(format!("ai_embedding_model in [api.{}] is not used: {advice}", api.name));
            }
        }
        if registry.apis.iter().all(|api| api.options.ai_model.is_none()) {
            return Ok(());
        }
        for api in &registry.apis {
            let stored = Shelf::of(api, home).filter(Shelf::exists).map(|shelf| (shelf, keys(api, home)));
            let is_served = |entry: &&mut Entry| {
                Arc::ptr_eq(&entry.api, api) && entry.access == Access::Callers && !entry.is_view()
            };
            for entry in registry.all.iter_mut().filter(is_served) {
                let rewrite: Option<Rewrite> =
                    stored.as_ref().and_then(|(shelf, keys)| shelf.get(*keys.get(entry.index)?));
                entry.rewrite = rewrite.map(Box::new);
            }
        }
        self.rename(registry);
        Ok(())
    }

    /// An operation that has been served keeps its name. A name that two operations want goes to neither.
    fn rename(&self, registry: &mut Registry) {
        let mut served = self.served_names.lock().unwrap_or_else(PoisonError::into_inner);
        let has_prefix = registry.config.has_several_apis;
        let mut owners = Owners::default();
        names::ALL.iter().for_each(|name| owners.add(name, ""));
        for entry in &registry.all {
            for spelling in entry.spellings() {
                owners.add(spelling, &entry.name);
                owners.add(&format!("{}_{spelling}", entry.api.name), &entry.name);
            }
        }
        for (original, name) in served.iter() {
            name.iter().for_each(|name| owners.add(name, original));
        }
        let wishes: Vec<_> = (registry.all.iter())
            .map(|entry| served.get(&entry.name).cloned().unwrap_or_else(|| wished_name(entry, has_prefix)))
            .collect();
        let mut rivals = Owners::default();
        for (entry, wish) in registry.all.iter().zip(&wishes).filter(|(entry, _)| !served.contains_key(&entry.name)) {
            wish.iter().for_each(|wish| rivals.add(wish, &entry.name));
        }

        for (entry, wish) in registry.all.iter_mut().zip(wishes) {
            // Someone who denies the name that they see means this operation. No other filter heeds a rewritten name.
            let is_denied = |name: &String| entry.api.options.deny.iter().any(|denied| denied.trim() == name);
            if wish.iter().chain(&wished_name(entry, has_prefix)).any(is_denied) {
                entry.access = Access::Nobody;
            }
            let is_new = !served.contains_key(&entry.name);
            let name = wish.filter(|wish| {
                *wish != entry.name && owners.allow(wish, &entry.name) && (!is_new || rivals.allow(wish, &entry.name))
            });
            served.insert(entry.name.clone(), name.clone());
            if let Some(name) = name {
                entry.is_pinned |= entry.api.options.pin.contains(&name);
                entry.former_name = Some(std::mem::replace(&mut entry.name, name));
            }
        }
    }
}

/// Working these out reads every operation, so it is done once for each document.
fn keys(api: &Api, home: &Home) -> Vec<u128> {
    let (cache, document) = (Cache::new(home), Cache::of_this_build(api.key));
    cache.get("rewrite-keys", document).unwrap_or_else(|| {
        let heads = api.catalog.outline().heads.iter();
        let keys: Vec<_> = heads.map(|head| shelf::key(head, &api.catalog.operation(head))).collect();
        cache.put("rewrite-keys", document, &keys);
        keys
    })
}

fn wished_name(entry: &Entry, has_prefix: bool) -> Option<String> {
    let name = entry.rewrite.as_ref()?.name.as_ref().filter(|_| !entry.api.options.ai_keep_names)?;
    let leads_harmless = |name: &str| words(name).first().is_some_and(|verb| HARMLESS_VERBS.contains(&verb.as_str()));
    if !entry.is_read && leads_harmless(name) {
        return None;
    }
    let name = if has_prefix { format!("{}_{name}", entry.api.name) } else { name.clone() };
    (name.len() <= MAX_NAME_BYTES).then_some(name)
}

/// Which operation answers to each name, whatever its case and separators. `None` stands for several.
#[derive(Default)]
struct Owners(HashMap<String, Option<String>>);

impl Owners {
    fn fold(name: &str) -> String {
        name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
    }

    fn add(&mut self, name: &str, owner: &str) {
        self.0.entry(Self::fold(name)).or_insert_with(|| Some(owner.into())).take_if(|known| known != owner);
    }

    fn allow(&self, name: &str, claimant: &str) -> bool {
        self.0.get(&Self::fold(name)).is_none_or(|owner| owner.as_deref() == Some(claimant))
    }
}
