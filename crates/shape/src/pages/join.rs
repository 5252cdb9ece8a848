//! Joins pages into one body.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::body::{Body, Content};
use crate::json::{Document, Joined, Kind, Node};
use crate::path;
use crate::records::{holds_objects, is_map};

/// How far below an object on the way to the records their companions may lie, as in `includes.users`.
const COMPANION_DEPTH: usize = 2;

/// JSON for the last page's envelope holding the records of all `pages`, or `None` if they are not lists alike.
///
/// The records are at `path`, and `left_out` has the sorted positions among them all of those that came twice.
/// Records that accompany them, such as `included`, are gathered too, each once. A page that leaves its records out,
/// as some APIs do when there are none, adds none.
pub fn join(pages: &[Body], path: &str, left_out: &[usize]) -> Option<String> {
    let is_keyed = |page: &Body, records: &str| records.starts_with('{') && matches!(page.content, Content::Json(_));
    let mut kinds = HashSet::new();
    for page in pages {
        let own = page.page_at(path)?;
        kinds.extend((own.list.len > 0).then(|| is_keyed(page, own.records)));
    }
    if kinds.len() > 1 {
        return None;
    }

    let converted: Vec<_> = pages.iter().map(Body::rows_as_document).collect();
    let roots = pages.iter().zip(&converted).map(|(page, rows)| rows.as_ref().map(Document::root).or(page.root()));
    let roots: Vec<Node> = roots.collect::<Option<_>>()?;
    let mut json = String::with_capacity(roots.iter().map(|root| root.raw().len()).sum());
    let merger = Merger { is_keyed: kinds.contains(&true), left_out };
    merger.towards_records(&mut json, &Versions { last: roots.last().copied(), all: roots }, path);
    Some(json)
}

/// What the pages have at one place.
#[derive(Default)]
struct Versions<'a> {
    all: Vec<Node<'a>>,
    /// The last page's.
    last: Option<Node<'a>>,
}

impl<'a> Versions<'a> {
    fn members(&self) -> IndexMap<String, Self> {
        let mut members = IndexMap::<_, Self>::new();
        for object in &self.all {
            let is_last = self.last.is_some_and(|last| last.is(*object));
            for (key, value) in object.members() {
                let member = members.entry(key.into_owned()).or_default();
                member.all.push(value);
                member.last = is_last.then_some(value);
            }
        }
        members
    }

    fn item(&self, index: usize) -> Self {
        let item = |array: &Node<'a>| array.items().nth(index);
        Self { all: self.all.iter().filter_map(item).collect(), last: self.last.as_ref().and_then(item) }
    }
}

struct Merger<'a> {
    /// Whether the records are the values of an object.
    is_keyed: bool,
    left_out: &'a [usize],
}

impl Merger<'_> {
    /// Writes a value that holds the records at `path`.
    fn towards_records(&self, out: &mut String, versions: &Versions, path: &str) {
        if path.is_empty() {
            return self.records(out, &versions.all);
        }
        let array = versions.all.iter().rfind(|value| value.kind() == Kind::Array && !value.is_empty());
        if let Some((array, (index, rest))) = array.zip(path::index(path)) {
            let mut joined = Joined::array(out);
            for (at, item) in array.items().enumerate() {
                match at == index {
                    true => self.towards_records(joined.item(), &versions.item(at), rest),
                    false => joined.item().push_str(item.raw()),
                }
            }
            return;
        }
        let mut joined = Joined::object(out);
        for (key, member) in versions.members() {
            match path::after(path, &key) {
                Some(rest) => self.towards_records(joined.member(&key), &member, rest),
                None => beside_records(&mut joined, &key, &member, COMPANION_DEPTH),
            }
        }
    }

    fn records(&self, out: &mut String, lists: &[Node]) {
        let mut joined = if self.is_keyed { Joined::object(out) } else { Joined::array(out) };
        let mut position = 0;
        for list in lists.iter().filter(|list| !list.is_empty()) {
            let is_lone = !self.is_keyed && list.kind() != Kind::Array;
            let entries = list.entries().filter(|_| !is_lone).map(|(key, value)| (Some(key), value));
            for (key, value) in list.items().chain(is_lone.then_some(*list)).map(|value| (None, value)).chain(entries) {
                if self.left_out.binary_search(&position).is_err() {
                    match key {
                        Some(key) => joined.member(&key.text()).push_str(value.raw()),
                        None => joined.item().push_str(value.raw()),
                    }
                }
                position += 1;
            }
        }
    }
}

/// Writes a member of the envelope: all the pages' companion records, or else what the last page has.
fn beside_records(envelope: &mut Joined, key: &str, versions: &Versions, depth: usize) {
    let Some(sample) = versions.all.iter().find(|value| has_companions(key, **value, depth)) else {
        versions.last.into_iter().for_each(|last| envelope.member(key).push_str(last.raw()));
        return;
    };
    let out = envelope.member(key);
    if sample.kind() == Kind::Array {
        let (mut joined, mut seen) = (Joined::array(out), HashSet::new());
        let items = versions.all.iter().flat_map(|list| list.items()).map(Node::raw);
        items.filter(|item| seen.insert(*item)).for_each(|item| joined.item().push_str(item));
    } else if is_map(*sample) {
        let mut joined = Joined::object(out);
        for (key, record) in versions.members() {
            joined.member(&key).extend(record.all.last().map(|latest| latest.raw()));
        }
    } else {
        let mut joined = Joined::object(out);
        for (key, member) in versions.members() {
            beside_records(&mut joined, &key, &member, depth - 1);
        }
    }
}

/// An earlier page's links would point to pages that have been read.
fn has_companions(key: &str, value: Node, depth: usize) -> bool {
    if depth == 0 || value.is_empty() || key.trim_start_matches('_').starts_with("link") && key != "linked" {
        return false;
    }
    holds_objects(value) || is_map(value) || value.members().any(|(key, inner)| has_companions(&key, inner, depth - 1))
}
