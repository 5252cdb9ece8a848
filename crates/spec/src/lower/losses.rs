//! Findings for the parts of a document that are left out, so that none goes in silence.

use std::collections::{HashMap, HashSet};

use apilens_words::folded;

use super::parameter::{Declared, location};
use crate::document::{Document, Span};
use crate::json::{Json, Object, escape_step, references};
use crate::scan::{Member, UpperObjects, upper_members};
use crate::template::{Piece, pieces};
use crate::{Error, Finding, Head, Limits, Location};

/// Down to the keys of an operation's responses, and the properties of a named schema.
pub(super) const LEVELS_CHECKED_FOR_REPEATS: usize = 5;
/// The keys of an operation that hold its arguments.
const INPUT_KEYS: [&str; 2] = ["parameters", "requestBody"];

/// The keys that valid JSON has twice in one object. [`Catalog::new`](crate::Catalog::new) reports them too, but cannot
/// once the text has been through [`parse`](crate::parse).
pub fn repeated_keys(json: &str, limits: Limits) -> Result<Vec<Finding>, Error> {
    Ok(repeats(json, &upper_members(json, LEVELS_CHECKED_FOR_REPEATS, limits)?))
}

pub(super) fn repeats(json: &str, members: &[Member]) -> Vec<Finding> {
    let mut findings = vec![];
    let mut keys = [Json(""); LEVELS_CHECKED_FOR_REPEATS];
    // The keys so far of the object that is open on each level.
    let mut seen: [foldhash::HashSet<&str>; LEVELS_CHECKED_FOR_REPEATS] = Default::default();
    for &Member { level, key, .. } in members {
        keys[level] = key.within(json);
        if let Some(below) = seen.get_mut(level + 1).filter(|below| !below.is_empty()) {
            below.clear();
            // Clearing takes as long as the set is large.
            below.shrink_to(64);
        }
        if !seen[level].insert(keys[level].0) {
            let steps = keys[..=level].iter().map(|key| format!("/{}", escape_step(&key.text().unwrap_or_default())));
            let pointer = format!("#{}", steps.collect::<String>());
            findings.push(Finding::new(pointer, "the key is written twice, and the later one may hide the earlier"));
        }
    }
    findings
}

/// What a path's object holds that is neither a method nor one of its other fields.
pub(super) fn in_path_item(path: &str, node: Json, item: &Object, findings: &mut Vec<Finding>) {
    if !node.is_object() && node.0 != "null" {
        findings.push(Finding::new(path, "left out: it is not an object"));
    }
    let is_known = |key: &str| super::outline::is_method(key) || key.starts_with("x-") || key == "additionalOperations";
    for (key, _) in item.iter().filter(|(key, value)| value.is_object() && !is_known(key) && *key != "parameters") {
        findings.push(Finding::new(path, format!("`{key}` is left out: it is not a method of OpenAPI")));
    }
}

/// The arguments that an operation declares in a way that cannot be used. `lists` hold its parameters.
pub(super) fn in_operation<'a>(
    upper: &UpperObjects<'a>,
    head: &Head,
    operation: &Object<'a>,
    lists: &[Json],
    parameters: &[Declared],
) -> Vec<Finding> {
    let mut faults = vec![];
    for (key, _) in operation.iter().filter(|(key, _)| !key.starts_with("x-") && !INPUT_KEYS.contains(key)) {
        // The opening rules out nearly every key, at far less cost than the distance.
        let opens_alike = |meant: &&str| key.get(..3).is_some_and(|opening| opening.eq_ignore_ascii_case(&meant[..3]));
        let is_misspelling = |meant: &&str| strsim::osa_distance(&folded(key), &folded(meant)) <= 2;
        let meant = INPUT_KEYS.into_iter().filter(opens_alike).find(is_misspelling);
        faults.extend(meant.map(|meant| format!("`{key}` is left out: OpenAPI's key is `{meant}`")));
    }
    if lists.iter().any(|list| !list.is_array() && list.0 != "null") {
        faults.push("`parameters` is left out: it is not a list".into());
    }
    if lists.iter().flat_map(|list| list.array()).any(|entry| !entry.is_object()) {
        faults.push("a parameter is left out: it is not an object".into());
    }
    let variables = pieces(&head.path);
    for parameter in parameters.iter().filter(|parameter| !parameter.is_in("body")) {
        let name = &parameter.name;
        let is_it =
            |piece: &Piece| matches!(piece, Piece::Variable { name: own, .. } if *own == name.trim_matches(['+', '*']));
        let reason = match (location(&parameter.object), parameter.object.text("in")) {
            _ if name.is_empty() => "it has no `name`".into(),
            (Some(Location::Path), _) if !variables.iter().any(is_it) => "the path has no such variable".into(),
            (None, None) => "it has no `in`".into(),
            (None, Some(place)) if !parameter.is_in("formData") => {
                format!("`in: {place}` is not path, query, header or cookie")
            }
            _ => continue,
        };
        let which = if name.is_empty() { "a parameter".into() } else { format!("the parameter `{name}`") };
        faults.push(format!("{which} is left out: {reason}"));
    }
    let body = operation.get("requestBody").map(|body| upper.object(body)).unwrap_or_default();
    if body.len() > 0 && body.get("$ref").is_none() && !body.get("content").is_some_and(Json::is_object) {
        faults.push("`requestBody` is left out: it has no `content`".into());
    }
    faults.into_iter().map(|fault| Finding::new(head.route(), fault)).collect()
}

pub(super) fn dangling_references(
    document: &Document,
    heads: &[Head],
    places: &[(String, Span)],
    findings: &mut Vec<Finding>,
) {
    let mut by_start: Vec<_> = heads.iter().collect();
    by_start.sort_unstable_by_key(|head| head.span.start);
    let (mut resolves, mut reported) = (HashMap::new(), HashSet::new());
    for (at, reference) in references(document.text()).filter(|(_, reference)| reference.starts_with('#')) {
        if document.is_anchor(&reference)
            || *resolves.entry(reference.clone()).or_insert_with(|| document.target(&reference).is_some())
        {
            continue;
        }
        let operation = by_start[..by_start.partition_point(|head| head.span.start <= at)].last();
        let place = match operation.filter(|head| at < head.span.end) {
            Some(head) => head.route(),
            None => format!(
                "#{}",
                places[..places.partition_point(|(_, span)| span.start <= at)].last().map_or("", |place| &place.0)
            ),
        };
        if reported.insert((place.clone(), reference.clone())) {
            findings.push(Finding::new(place, format!("the reference `{reference}` leads nowhere")));
        }
    }
}
