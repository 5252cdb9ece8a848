//! `--tag`, `--allow`, `--deny`, `--pin` and `--safe`.

use super::Entry;
use crate::settings::{Filter, Selection};

impl Filter {
    pub(super) fn admits(&self, entry: &Entry) -> bool {
        (self.tags.is_empty() || self.tags.iter().any(|wanted| has_tag(entry, wanted)))
            && (self.allow.is_empty() || is_named(entry, &self.allow))
            && !self.denies(entry)
    }

    pub(super) fn denies(&self, entry: &Entry) -> bool {
        is_named(entry, &self.deny)
    }
}

/// A warning for each pattern that matches nothing, since a misspelt `--deny` protects nothing.
pub(super) fn idle_patterns(selection: &Selection, entries: &[Entry]) -> Vec<String> {
    let of_filters = selection.filters().flat_map(|filter| idle_in(filter, entries));
    let idle = of_filters.chain(idle_names("pin", &selection.pin, entries));
    let idle = idle.chain(idle_names("safe", &selection.safe, entries));
    idle.map(|(key, pattern)| format!("--{key} {pattern} matches no operation")).collect()
}

/// The filter's patterns that match nothing, each after its key.
pub(super) fn idle_in<'a>(filter: &'a Filter, entries: &'a [Entry]) -> impl Iterator<Item = (&'a str, &'a String)> {
    let tags = filter.tags.iter().filter(|tag| !entries.iter().any(|entry| has_tag(entry, tag)));
    let names = idle_names("allow", &filter.allow, entries).chain(idle_names("deny", &filter.deny, entries));
    names.chain(tags.map(|tag| ("tag", tag)))
}

fn idle_names<'a>(
    key: &'a str,
    patterns: &'a [String],
    entries: &'a [Entry],
) -> impl Iterator<Item = (&'a str, &'a String)> {
    let is_idle = |pattern: &&String| !entries.iter().any(|entry| is_named(entry, std::slice::from_ref(pattern)));
    patterns.iter().filter(is_idle).map(move |pattern| (key, pattern))
}

pub(super) fn has_tag(entry: &Entry, pattern: &str) -> bool {
    entry.head().tags.iter().any(|tag| matches(pattern, tag))
}

/// Whether a pattern matches any spelling of the operation's name.
pub(super) fn is_named(entry: &Entry, patterns: &[String]) -> bool {
    patterns.iter().any(|pattern| {
        let is_route = pattern.contains(" /");
        entry.spellings().any(|name| matches(pattern, name)) || is_route && matches(pattern, &entry.head().route())
    })
}

/// `*` stands for any text. Case does not count, so that `*delete*` also denies `repoDelete`.
fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.trim().to_lowercase(), text.to_lowercase());
    let mut parts = pattern.split('*');
    let Some(rest) = parts.next().and_then(|first| text.strip_prefix(first)) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)).is_some_and(|rest| rest.ends_with(last))
}
