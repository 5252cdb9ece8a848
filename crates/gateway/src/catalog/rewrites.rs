//! Gives a registry's operations the rewrites that are stored or that an Overlay holds.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use apilens_ai::{MAX_NAME_BYTES, Rewrite, StoredRewrites};
use apilens_load::Cache;
use apilens_store::Home;
use apilens_words::{folded, verbs, words};
use serde_json::{Value, json};

use super::{Access, Api, Entry, Registry};
use crate::names;

/// For each original name, the rewritten one that it was first served under, if any. It outlives a registry.
#[derive(Default)]
pub(crate) struct ServedNames(Mutex<HashMap<String, Option<String>>>);

impl ServedNames {
    pub(super) fn apply_rewrites(&self, registry: &mut Registry, home: &Home) {
        let mut has_rewrites = false;
        for api in &registry.apis {
            let reviewed =
                if api.settings.document.overlays.is_empty() { HashMap::new() } else { api.catalog.rewrites() };
            if reviewed.is_empty() && api.settings.ai.chat_model.is_none() {
                continue;
            }
            has_rewrites = true;
            let folder =
                api.stored_rewrites(home).filter(StoredRewrites::exists).map(|folder| (folder, keys(api, home)));
            let is_served =
                |entry: &&mut Entry| entry.belongs_to(api) && entry.access == Access::Callers && !entry.is_view();
            for entry in registry.all.iter_mut().filter(is_served) {
                let stored = || folder.as_ref().and_then(|(folder, keys)| folder.get(*keys.get(entry.index)?));
                let reviewed = reviewed.get(&entry.head().route()).map(Rewrite::reviewed);
                entry.rewrite = reviewed.or_else(stored).map(Box::new);
            }
        }
        if has_rewrites {
            self.rename(registry);
        }
    }

    /// An operation that has been served keeps its name. A name that two operations want goes to neither.
    fn rename(&self, registry: &mut Registry) {
        let mut served = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let has_prefix = registry.has_several_apis();
        let originals = Owners::of_original_names(registry);
        let is_free = |name: &String, entry: &Entry| *name != entry.name && originals.allow(name, &entry.name);
        let wish = |entry: &Entry| wished_name(entry, has_prefix).filter(|name| is_free(name, entry));

        let mut rivals = Owners::default();
        served.iter().for_each(|(original, name)| name.iter().for_each(|name| rivals.add(name, original)));
        registry.all.iter().for_each(|entry| wish(entry).iter().for_each(|name| rivals.add(name, &entry.name)));

        for entry in &mut registry.all {
            let wished = wish(entry);
            let name = served.entry(entry.name.clone());
            let name = name.or_insert_with(|| wished.clone().filter(|name| rivals.allow(name, &entry.name)));
            // A new operation of the document may have come with that very name.
            name.take_if(|name| !is_free(name, entry));
            // Someone who denies the name that they see means this operation. `--allow` and patterns never heed it.
            if name.iter().chain(&wished).any(|name| entry.api.settings.selection.denies_by_name(name)) {
                entry.access = Access::Nobody;
            }
            if let Some(name) = name.clone() {
                entry.is_pinned |= entry.api.settings.selection.pin.contains(&name);
                entry.former_name = Some(std::mem::replace(&mut entry.name, name));
            }
        }
    }
}

/// The rewrites of one API's selected operations as an OpenAPI Overlay, or `None` when there are none.
pub fn overlay(registry: &Registry, api: &Arc<Api>) -> Option<Value> {
    let wordings = registry.entries().filter(|entry| entry.belongs_to(api)).filter_map(|entry| {
        let mut rewrite = entry.rewrite.clone().filter(|rewrite| !rewrite.is_empty())?;
        rewrite.name.take_if(|_| entry.former_name.is_none());
        rewrite.summary.take_if(|summary| *summary == entry.head().summary);
        let description = rewrite.description_before(&entry.catalog.operation(entry.head()).description);
        Some((entry.head(), json!(rewrite).as_object()?.clone(), description))
    });
    let wordings: Vec<_> = wordings.collect();
    (!wordings.is_empty()).then(|| api.catalog.overlay(wordings))
}

/// Working these out reads every operation, so it is done once for each document.
fn keys(api: &Api, home: &Home) -> Vec<u128> {
    let (cache, document) = (Cache::new(home), Cache::of_this_build(api.key()));
    cache.get("rewrite-keys", document).unwrap_or_else(|| {
        let heads = api.catalog.outline().heads.iter();
        let keys: Vec<_> = heads.map(|head| StoredRewrites::key(head, &api.catalog.operation(head))).collect();
        cache.put("rewrite-keys", document, &keys);
        keys
    })
}

fn wished_name(entry: &Entry, has_prefix: bool) -> Option<String> {
    let name = entry.rewrite.as_ref()?.name.as_ref().filter(|_| !entry.api.settings.ai.keeps_names)?;
    // A person who is asked to approve a tool goes by its name.
    let leads_harmless = |name: &str| words(name).first().is_some_and(|verb| verbs::is_read(verb));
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
    /// Those of hidden operations, of views and of our own tools too.
    fn of_original_names(registry: &Registry) -> Self {
        let mut owners = Self::default();
        names::ALL.iter().for_each(|name| owners.add(name, ""));
        for entry in &registry.all {
            for spelling in entry.spellings() {
                owners.add(spelling, &entry.name);
                owners.add(&format!("{}_{spelling}", entry.api.name), &entry.name);
            }
        }
        owners
    }

    fn add(&mut self, name: &str, owner: &str) {
        self.0.entry(folded(name)).or_insert_with(|| Some(owner.into())).take_if(|known| known != owner);
    }

    fn allow(&self, name: &str, claimant: &str) -> bool {
        self.0.get(&folded(name)).is_none_or(|owner| owner.as_deref() == Some(claimant))
    }
}
