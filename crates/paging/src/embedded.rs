//! Finds a list within a record that says it has more rows, as an invoice's `lines` may.

use std::collections::BTreeMap;

use apilens_http::header::HeaderMap;
use apilens_shape::Body;
use apilens_words::Name;
use apilens_words::paging::{Role, is_link};
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::controls::Controls;
use crate::extent::Obstacle;
use crate::list::CONVENTIONAL;
use crate::metadata::{Field, Metadata, speaks_of_list};

/// How deep within a record lists are looked for.
const DEEPEST: usize = 4;
/// An object with more members is not there to hold a list.
const WIDEST_HOLDER: usize = 12;

/// An object's members, unparsed, since nearly every record is searched in vain.
type Members<'a> = BTreeMap<String, &'a RawValue>;

/// A partial list that `record` holds.
pub(crate) fn partial_list(record: &Body, controls: &Controls) -> Option<Obstacle> {
    search(&record.json().ok()?, &[], controls)
}

fn search(object: &str, keys: &[&str], controls: &Controls) -> Option<Obstacle> {
    if keys.len() > DEEPEST || !object.contains('[') {
        return None;
    }
    let members: Members = serde_json::from_str(object).ok()?;
    own_list(&members, keys, controls).or_else(|| {
        let mut objects = members.iter().filter(|(_, value)| value.get().starts_with('{'));
        objects.find_map(|(key, value)| search(value.get(), &[keys, &[key.as_str()]].concat(), controls))
    })
}

/// The longest array of the object at `keys`, if the other members say that it is partial.
fn own_list(members: &Members, keys: &[&str], controls: &Controls) -> Option<Obstacle> {
    let is_array = |value: &RawValue| value.get().starts_with('[');
    let arrays = members.iter().filter(|(_, value)| members.len() <= WIDEST_HOLDER && is_array(value));
    let (key, array) = arrays.max_by_key(|(_, array)| array.get().len())?;
    let rows = serde_json::from_str::<Vec<IgnoredAny>>(array.get()).ok()?.len();
    let beside = members
        .iter()
        .filter(|(key, value)| !is_array(value) && (!value.get().starts_with('{') || speaks_of_list(key)))
        .filter_map(|(key, value)| Some((key.as_str(), serde_json::from_str::<Value>(value.get()).ok()?)));
    let metadata = Metadata::of(&beside.collect(), "", &HeaderMap::new());

    // A record's own `total` or `next` is about something else, unless the object is laid out as a first page.
    let is_argument = |field: &Field| controls.0.iter().any(|control| control.name == field.key);
    let is_counted = metadata.0.iter().any(|field| match (field.role, field.number()) {
        (Some(Role::Offset | Role::PageNumber), Some(start)) => start <= 1,
        (Some(Role::Size), Some(size)) => size == rows as u64,
        (None, Some(size)) => size == rows as u64 && size > 1 && is_argument(field),
        _ => false,
    });
    let is_envelope = !keys.is_empty() && Name::new(key).all(CONVENTIONAL);
    let has_next = || metadata.with_role(Role::Next).any(|field| field.value.as_str().is_some_and(is_link));
    let total = metadata.number(Role::Total).or_else(|| metadata.number(Role::Count).filter(|_| is_counted));
    let total =
        total.filter(|total| *total > rows as u64 && (is_counted || is_envelope && !members.contains_key("total")));
    let has_flag = metadata.with_role(Role::More).any(|field| field.flag() == Some(true));

    (has_flag || total.is_some() || (is_counted || is_envelope) && has_next()).then(|| Obstacle::Embedded {
        path: [keys, &[key.as_str()]].concat().join("."),
        rows,
        total,
    })
}
