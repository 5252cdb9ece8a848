//! From any spelling of a name to the operation that it stands for.

use std::cmp::Reverse;
use std::sync::Arc;

use apilens_spec::template::{self, Piece};
use apilens_words::{folded, suggestion};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::address::{Fit, Reading};
use super::{Access, Api, Entry, Registry};
use crate::Fault;
use crate::bind::gather;

/// An operation, with the values that a filled-in route holds for it.
type Match<'r> = (&'r Entry, Map<String, Value>);

impl Registry {
    /// A selected operation by any spelling of its name.
    pub fn find(&self, name: &str) -> Result<&Entry, Fault> {
        self.resolve(name, Access::Callers, None).map(|(entry, _)| entry)
    }

    /// The operation that `name` stands for. Of several APIs that know the name, `preferred` wins.
    pub(crate) fn resolve(&self, name: &str, access: Access, preferred: Option<&Arc<Api>>) -> Result<Match<'_>, Fault> {
        let name = name.trim();
        let mut found = match self.all.iter().find(|entry| entry.name == name) {
            Some(entry) => vec![(entry, Map::new())],
            None => self.apis.iter().flat_map(|api| self.matches_in(api, name)).collect(),
        };
        let home = preferred.filter(|api| found.iter().any(|(entry, _)| entry.belongs_to(api)));
        found.retain(|(entry, _)| home.is_none_or(|api| entry.belongs_to(api)));
        // What is hidden, or did not load, may be the very API that was meant.
        let fits_several_apis = found.iter().any(|(entry, _)| !entry.belongs_to(&found[0].0.api));
        let may_fit_a_missing_api = |entry: &Entry| {
            home.is_none()
                && self.apis.len() < self.listed_apis
                && !entry.is_read
                && !name.starts_with(&format!("{}_", entry.api.name))
        };
        let is_hidden = !found.is_empty();
        found.retain(|(entry, _)| entry.access >= access);
        match &found[..] {
            [(only, _)] if fits_several_apis || may_fit_a_missing_api(only) => {
                Err(Fault::NoApiNamed { name: name.into(), example: only.name.clone() })
            }
            [_] => Ok(found.remove(0)),
            [] if is_hidden => Err(Fault::Hidden(name.into())),
            [] => Err(Fault::NoOperation {
                name: name.into(),
                hint: suggestion(name, self.entries().map(|entry| &*entry.name)),
            }),
            several => Err(Fault::Ambiguous {
                name: name.into(),
                choices: several.iter().map(|(entry, _)| entry.name.clone()).collect(),
            }),
        }
    }

    fn matches_in(&self, api: &Arc<Api>, name: &str) -> Vec<Match<'_>> {
        let entries = self.all.iter().filter(|entry| entry.belongs_to(api));
        let routed = name.split_once(' ').map(|(method, path)| {
            let candidates = entries.clone().filter(|entry| entry.head().method.eq_ignore_ascii_case(method));
            let found = by_route(candidates.clone(), path.trim_start());
            if found.is_empty() { by_route_to_file(candidates, path.trim_start()) } else { found }
        });
        let bare = name.strip_prefix(&api.name).and_then(|rest| rest.strip_prefix('_'));
        let is_spelt = |entry: &&Entry| entry.spellings().any(|spelling| spelling == name || Some(spelling) == bare);
        routed
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| entries.filter(is_spelt).map(|entry| (entry, Map::new())).collect())
    }
}

/// The template itself, or else the templates with the most literal text that match.
fn by_route<'r>(candidates: impl Iterator<Item = &'r Entry> + Clone, path: &str) -> Vec<Match<'r>> {
    let exact: Vec<_> =
        candidates.clone().filter(|entry| entry.head().path == path).map(|entry| (entry, Map::new())).collect();
    if !exact.is_empty() {
        return exact;
    }
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    // A form in the template itself is the only one; those in a description are examples.
    let has_form = |entry: &Entry| {
        template::pieces(&entry.head().path).iter().any(|piece| matches!(piece, Piece::Variable { form: Some(_), .. }))
    };
    let readings = candidates.filter_map(|entry| Some((entry, Reading::of(entry, &entry.head().path, path)?)));
    closest(
        readings.filter(|(entry, _)| !has_form(entry) || template::values(&entry.head().path, path).is_some()),
        query,
    )
}

/// A route that holds a file's path, which people write with its slashes though no document allows that.
fn by_route_to_file<'r>(candidates: impl Iterator<Item = &'r Entry>, path: &str) -> Vec<Match<'r>> {
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let readings = candidates.filter_map(|entry| {
        let (template, names) = (&entry.head().path, template::parameter_names(&entry.head().path));
        // A `key` or a `file` may be an id, and a lenient server takes `5/acl` for 5. Only a read can risk that.
        let is_last = |at: usize| at + 1 == names.len() && template.ends_with('}');
        let is_path = |at: usize| folded(&names[at]).ends_with("path");
        let is_file = |at: usize| {
            ["filename", "file", "location", "key"].iter().any(|ending| folded(&names[at]).ends_with(ending))
        };
        let spans = |at| is_path(at) || entry.is_read && is_last(at) && is_file(at);
        let at_root = || {
            names.len().checked_sub(1).filter(|&at| is_last(at) && is_path(at))?;
            let values = template::values_spanning(template.rsplit_once('{')?.0, path, |_| false)?;
            Some([values, vec![""]].concat())
        };
        let values = template::values_spanning(template, path, spans).or_else(at_root)?;
        Some((entry, Reading { values, fit: Fit::Unknown }))
    });
    closest(readings, query)
}

/// The operations whose own text covers most of the path, with the arguments that it and the query give them.
fn closest<'r, 'p>(readings: impl Iterator<Item = (&'r Entry, Reading<'p>)>, query: &str) -> Vec<Match<'r>> {
    let readings: Vec<_> = readings.collect();
    let rank =
        |reading: &Reading| (reading.values.iter().map(|value| value.len()).sum::<usize>(), Reverse(reading.fit));
    let best = readings.iter().map(|(_, reading)| rank(reading)).min();
    let arguments = |entry: &Entry, values: Vec<&str>| {
        let named = template::parameter_names(&entry.head().path).into_iter().zip(values);
        let filled = named.filter(|(_, value)| !value.starts_with('{'));
        let in_path = filled.map(|(name, value)| (name, percent_decode_str(value).decode_utf8_lossy().into()));
        let in_query = url::form_urlencoded::parse(query.as_bytes()).map(|(name, value)| (name.into(), value.into()));
        gather(in_path.chain(in_query))
    };
    let best = readings.into_iter().filter(|(_, reading)| Some(rank(reading)) == best);
    best.map(|(entry, reading)| (entry, arguments(entry, reading.values))).collect()
}
