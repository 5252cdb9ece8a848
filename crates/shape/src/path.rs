//! Dot paths. They pass through arrays (`items.sku`) or index them (`items.3.sku`, `items[3].sku`), and a key may
//! itself hold dots.

use apilens_words::nearest;
use indexmap::IndexSet;

use crate::json::{Joined, Kind, Node, write_compact};
use crate::mark::clip;
use crate::request::Error;

/// What a path leads to.
pub(crate) enum Found<'a> {
    Nothing,
    /// A path that runs into null leads to that null.
    One(Node<'a>),
    /// What it leads to in each item of an array.
    Each(Vec<Found<'a>>),
}

impl Found<'_> {
    pub fn exists(&self) -> bool {
        match self {
            Self::Nothing => false,
            Self::One(_) => true,
            Self::Each(items) => items.is_empty() || items.iter().any(Self::exists),
        }
    }

    /// Appends it as JSON.
    pub fn write(&self, out: &mut String) {
        match self {
            Self::Nothing => out.push_str("null"),
            Self::One(node) => _ = write_compact(out, node.raw(), usize::MAX),
            Self::Each(items) => {
                let mut array = Joined::array(out);
                items.iter().for_each(|item| item.write(array.item()));
            }
        }
    }
}

pub(crate) fn join(parent: &str, child: &str) -> String {
    if parent.is_empty() || child.is_empty() { [parent, child].concat() } else { [parent, ".", child].concat() }
}

/// What remains of `path` after the step or steps `prefix`.
pub(crate) fn after<'p>(path: &'p str, prefix: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(prefix)?;
    rest.strip_prefix('.').or((rest.is_empty() || rest.starts_with('[')).then_some(rest))
}

/// The index that `path` starts with, and the rest.
pub(crate) fn index(path: &str) -> Option<(usize, &str)> {
    let step = match path.strip_prefix('[') {
        Some(_) => &path[..=path.find(']')?],
        None => path.split(['.', '[']).next()?,
    };
    Some((step.trim_matches(['[', ']']).parse().ok()?, after(path, step)?))
}

/// `path` without a leading step that means "each item", which other notations require.
pub(crate) fn within_items(path: &str) -> &str {
    ["[]", "[*]", "*"].iter().find_map(|each| after(path, each)).unwrap_or(path)
}

pub(crate) fn follow<'a>(node: Node<'a>, path: &str) -> Found<'a> {
    match node.kind() {
        _ if path.is_empty() => Found::One(node),
        Kind::Null => Found::One(node),
        Kind::Array => match index(path) {
            Some((index, rest)) => node.items().nth(index).map_or(Found::Nothing, |item| follow(item, rest)),
            None => Found::Each(node.items().map(|item| follow(item, within_items(path))).collect()),
        },
        _ => steps(node, path).map(|(value, rest)| follow(value, rest)).find(Found::exists).unwrap_or(Found::Nothing),
    }
}

/// The members of `object` that `path` may go through, longest key first, each with the rest of the path.
fn steps<'a, 'p>(object: Node<'a>, path: &'p str) -> impl Iterator<Item = (Node<'a>, &'p str)> {
    let mut steps: Vec<_> = object.members().filter_map(|(key, value)| Some((value, after(path, &key)?))).collect();
    steps.sort_by_key(|(_, rest)| rest.len());
    steps.into_iter()
}

/// Follows `path` until it ends, goes astray or passes through an array: the value there, and the rest of the path.
pub(crate) fn walk<'a, 'p>(node: Node<'a>, path: &'p str) -> (Node<'a>, &'p str) {
    let item = index(path).and_then(|(index, rest)| Some((node.items().nth(index)?, rest)));
    match item.or_else(|| steps(node, path).next()) {
        Some((value, rest)) if !path.is_empty() => walk(value, rest),
        _ => (node, path),
    }
}

/// The part of `path` that comes before its ending `rest`.
pub(crate) fn before<'p>(path: &'p str, rest: &str) -> &'p str {
    let walked = &path[..path.len() - rest.len()];
    walked.strip_suffix('.').unwrap_or(walked)
}

/// The error for a `field` that none of `places` has, listing `heading` and what they have where it goes astray.
pub(crate) fn unknown<'a>(field: &str, heading: &[String], places: impl Iterator<Item = Node<'a>>) -> Error {
    const MOST_NAMES: usize = 300;
    const TOKENS_FOR_NAMES: usize = 200;
    let mut known: IndexSet<_> = heading.iter().cloned().collect();
    for place in places {
        let mut pending = vec![(place, field)];
        while let Some((node, path)) = pending.pop() {
            let (node, rest) = walk(node, path);
            pending.extend(node.items().take(3).map(|item| (item, within_items(rest))));
            let node = if node.is_container() { node } else { place };
            let parent = if node.is(place) { "" } else { before(field, rest) };
            known.extend(node.members().take(MOST_NAMES).map(|(key, _)| join(parent, &key)));
        }
    }
    if known.is_empty() {
        return Error::NoFields;
    }
    // The deepest point that the path reached is the likeliest to hold what was meant.
    let was_reached = |name: &String| name.rsplit_once('.').is_some_and(|(parent, _)| after(field, parent).is_some());
    known.sort_by_key(|name| !was_reached(name));
    let alike: Vec<_> = nearest(field, known.iter().map(String::as_str), 3).into_iter().map(String::from).collect();
    let known: IndexSet<_> = alike.into_iter().chain(known).collect();
    let known = known.into_iter().collect::<Vec<_>>().join(" ");
    Error::UnknownField {
        field: clip(field, 40).into_owned(),
        known: clip(&known, TOKENS_FOR_NAMES).into_owned(),
        shown: None,
    }
}
