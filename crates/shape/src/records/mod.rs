//! Finds the records in a body.

mod envelope;
mod heading;
mod total;

use std::borrow::Cow;

use crate::json::{Kind, Node};
use crate::path;

/// How deep in an envelope the records may lie.
const DEEPEST: usize = 6;

/// The steps to the two items of a body such as `[meta, [rows]]`.
const PAIR: [&str; 2] = ["[0]", "[1]"];

/// One record, with its key if the list is a map.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub key: Option<Node<'a>>,
    pub value: Node<'a>,
}

/// An array of records, or an object that maps keys to them.
#[derive(Clone)]
pub(crate) struct Records<'a> {
    /// Where they are in the body.
    pub path: String,
    pub node: Node<'a>,
    /// How many there are in the body.
    pub len: usize,
    /// How many come before those in `node`, which holds only part of a body that is read row by row.
    pub skipped: usize,
    /// The names of the cells, if each record is an array of them.
    pub heading: Vec<String>,
}

impl<'a> Records<'a> {
    /// The records `node`, which lie at `path` within `root`.
    pub fn new(root: Node<'a>, path: String, node: Node<'a>) -> Self {
        let heading = heading::stated(root, node).unwrap_or_else(|| heading::implied(node));
        Self { path, node, len: node.len(), skipped: 0, heading }
    }

    /// The records of `root`, if it is a list.
    pub fn find(root: Node<'a>) -> Option<Self> {
        let (path, node) = rows_of_pair(root).or_else(|| descend(root, envelope::payload))?;
        let (path, node) = lone_table(&path, node).unwrap_or((path, node));
        Some(Self::new(root, path, node))
    }

    /// The array that most of `root` consists of, even if `root` is a record.
    pub fn largest(root: Node<'a>) -> Option<Self> {
        descend(root, largest_member).map(|(path, node)| Self::new(root, path, node))
    }

    /// The rows that so outweigh the rest of the record `root` that they may be what it was fetched for.
    pub fn dominant(root: Node<'a>) -> Option<Self> {
        Self::largest(root).filter(|inner| {
            let has_fields =
                inner.rows(0).take(1).all(|row| inner.cells(row).is_some() || row.value.kind() == Kind::Object);
            inner.len >= 10 && has_fields && inner.node.raw().len() >= root.raw().len() / 5 * 3
        })
    }

    /// The same records, found in a value that itself lies at `base`.
    pub fn under(self, base: &str) -> Self {
        Self { path: path::join(base, &self.path), ..self }
    }

    /// The object around or beside the records in `root`, and the path to it.
    pub fn envelope(&self, root: Node<'a>) -> Option<(&'static str, Node<'a>)> {
        match root.kind() {
            _ if root.is(self.node) => None,
            Kind::Array => PAIR.into_iter().zip(root.items()).find(|(_, item)| item.kind() == Kind::Object),
            _ => Some(("", root)),
        }
    }

    /// The rows from `offset` on.
    pub fn rows(&self, offset: usize) -> impl Iterator<Item = Row<'a>> + use<'a> {
        let items = self.node.items().map(|value| Row { key: None, value });
        let entries = self.node.entries().map(|(key, value)| Row { key: Some(key), value });
        items.chain(entries).skip(offset.saturating_sub(self.skipped))
    }

    /// The cells of `row` with their names, if it is an array that the heading covers.
    pub fn cells(&self, row: Row<'a>) -> Option<impl Iterator<Item = (&str, Node<'a>)>> {
        let is_covered = row.value.kind() == Kind::Array && (1..=self.heading.len()).contains(&row.value.len());
        is_covered.then(|| self.heading.iter().map(String::as_str).zip(row.value.items()))
    }

    /// The path to `field` within a record, with the position of a cell in place of its name.
    pub fn path_to<'p>(&self, field: &'p str) -> Cow<'p, str> {
        let cells = self.heading.iter().enumerate().filter_map(|(at, name)| Some((at, path::after(field, name)?)));
        let cell = cells.min_by_key(|(_, rest)| rest.len());
        cell.map_or(field.into(), |(at, rest)| path::join(&at.to_string(), rest).into())
    }

    /// The size of the whole collection, if the envelope in `root` states it.
    pub fn total(&self, root: Node<'a>) -> Option<u64> {
        total::stated(self, self.envelope(root)?.1)
    }
}

/// Goes from object to member by `step`, which gives a key and its value, until it reaches an array or a map.
fn descend<'a>(root: Node<'a>, step: fn(Node<'a>) -> Option<(Node<'a>, Node<'a>)>) -> Option<(String, Node<'a>)> {
    let (mut path, mut node) = (String::new(), root);
    for _ in 0..=DEEPEST {
        if node.kind() == Kind::Array || is_map(node) {
            return Some((path, node));
        }
        let key;
        (key, node) = step(node)?;
        path = path::join(&path, &key.text());
    }
    None
}

fn largest_member(object: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    object.entries().filter(|(_, value)| value.is_container()).max_by_key(|(_, value)| value.raw().len())
}

/// The rows of `[meta, [rows]]` or `[[rows], meta]`.
fn rows_of_pair(root: Node<'_>) -> Option<(String, Node<'_>)> {
    let has_meta = root.len() == 2 && root.items().any(|item| item.kind() == Kind::Object);
    let (step, rows) = PAIR.into_iter().zip(root.items()).find(|&(_, item)| has_meta && holds_objects(item))?;
    Some((step.to_owned(), rows))
}

/// The rows of a table with named columns that is all there is in `list`, as in the answer to one database query.
fn lone_table<'a>(path: &str, list: Node<'a>) -> Option<(String, Node<'a>)> {
    let (mut path, mut node) = (path.to_owned(), list);
    for _ in 0..DEEPEST {
        let only = node.items().next().filter(|_| node.len() == 1)?;
        let inner;
        (inner, node) = descend(only, largest_member)?;
        path = path::join(&path::join(&path, "0"), &inner);
        if heading::stated(only, node).is_some() {
            return Some((path, node));
        }
    }
    None
}

/// An empty array may be a list of no records.
pub(crate) fn holds_objects(array: Node) -> bool {
    array.kind() == Kind::Array && array.items().next().is_none_or(|item| item.kind() == Kind::Object)
}

/// Whether an object's keys are data: it has many values of one kind, or like records under keys like identifiers.
pub(crate) fn is_map(object: Node) -> bool {
    const SAMPLE: usize = 12;
    let sample = || object.entries().take(SAMPLE);
    let Some((_, first)) = sample().next() else { return false };
    if object.len() > 400 {
        return true;
    } else if first.kind() != Kind::Object {
        return object.len() > 100 && object.entries().take(100).all(|(_, value)| value.kind() == first.kind());
    }
    let shared = |value: Node| first.members().take(SAMPLE).filter(|(key, _)| value.get(key).is_some()).count();
    let alike = || sample().all(|(_, value)| shared(value) * 3 > first.len().min(SAMPLE) * 2);
    let keyed_by_id = || sample().all(|(key, _)| key.raw().contains(|c: char| c.is_ascii_digit()));
    (object.len() >= 8 || (object.len() >= 2 && keyed_by_id())) && alike()
}
