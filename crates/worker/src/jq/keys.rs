//! Notes the keys that a filter spells out and never finds. A computed key is a look-up, which may well find nothing.

use std::cell::RefCell;
use std::collections::HashSet;

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Pattern};
use jaq_core::path::{Opt, Part};
use jaq_json::{Map, Val};

use super::syntax::{Term, children};
use crate::missing::{Miss, Shapes};

/// A key that a filter spells out, and what has come of reading it.
pub struct Written {
    key: String,
    /// Whether every use of it allows for its absence.
    is_probe: bool,
    was_found: bool,
    /// The keys of the first object that lacked it.
    missed_beside: Option<Vec<String>>,
}

thread_local! {
    /// jaq indexes a value with no context in which this could travel.
    static WATCHED: RefCell<Vec<Written>> = RefCell::default();
}

/// The keys that `filter` reads by name.
pub fn written_in(filter: &mut Term<'_>) -> Vec<Written> {
    let mut uses = Vec::new();
    collect(filter, false, &mut uses);
    let required: HashSet<_> = uses.iter().filter(|(_, is_probe)| !is_probe).map(|(key, _)| *key).collect();
    let mut seen = HashSet::new();
    let written = |key: &str| Written {
        key: key.to_owned(),
        is_probe: !required.contains(key),
        was_found: false,
        missed_beside: None,
    };
    uses.iter().filter(|(key, _)| seen.insert(*key)).map(|(key, _)| written(key)).collect()
}

fn collect<'a>(term: &mut Term<'a>, is_probe: bool, uses: &mut Vec<(&'a str, bool)>) {
    let mut note =
        |key: &Term<'a>, is_optional: bool| uses.extend(literal(key).map(|key| (key, is_probe || is_optional)));
    match term {
        Term::Path(_, path) => {
            // The `?` of `.a.b[]?` is meant for the whole path.
            let is_optional = path.0.iter().any(|(_, optional)| matches!(optional, Opt::Optional));
            for (part, _) in &path.0 {
                if let Part::Index(key) = part {
                    note(key, is_optional);
                }
            }
        }
        Term::Obj(members) => members.iter().filter(|(_, value)| value.is_none()).for_each(|(key, _)| note(key, false)),
        Term::BinOp(_, BinaryOp::Pipe(Some(Pattern::Obj(members))), _) | Term::Fold(_, _, Pattern::Obj(members), _) => {
            members.iter().for_each(|(key, _)| note(key, false));
        }
        _ => {}
    }
    // How many of the children, from the left, may come up empty.
    let probes = match term {
        Term::BinOp(
            _,
            BinaryOp::Alt | BinaryOp::Assign | BinaryOp::Update | BinaryOp::UpdateAlt | BinaryOp::UpdateMath(_),
            _,
        )
        | Term::TryCatch(..)
        | Term::IfThenElse(..)
        | Term::Call("del" | "recurse", _) => 1,
        Term::BinOp(_, BinaryOp::Cmp(_), right) => usize::from(matches!(**right, Term::Call("null", _))),
        _ => 0,
    };
    for (position, child) in children(term).into_iter().enumerate() {
        collect(child, is_probe || position < probes, uses);
    }
}

fn literal<'a>(term: &Term<'a>) -> Option<&'a str> {
    let Term::Str(None, parts) = term else { return None };
    if let [StrPart::Str(text)] = parts.as_slice() { Some(text) } else { None }
}

/// Runs `filter`, and tells which of the `written` keys it looked for and never found.
pub fn watch<T>(written: Vec<Written>, filter: impl FnOnce() -> T) -> (T, Vec<Miss>) {
    WATCHED.set(written);
    let output = filter();
    let never_found = WATCHED.take().into_iter().filter(|written| !written.was_found);
    let miss = |Written { key, is_probe, missed_beside, .. }| Some(Miss { key, is_probe, beside: missed_beside? });
    (output, never_found.filter_map(miss).collect())
}

/// To be called whenever an object is indexed.
pub fn note_read(members: &Map, key: &Val, was_found: bool) {
    let Val::TStr(key) = key else { return };
    WATCHED.with_borrow_mut(|watched| {
        let Some(written) = watched.iter_mut().find(|written| written.key.as_bytes() == &key[..]) else { return };
        written.was_found |= was_found;
        if !written.was_found && !members.is_empty() {
            written.missed_beside.get_or_insert_with(|| members.keys().map(name).collect());
        }
    });
}

/// The shapes of all objects in `value`.
pub fn shapes(value: &Val) -> Shapes {
    let top = Val::Null;
    let mut seen = HashSet::new();
    let mut pending = vec![(&top, value)];
    while let Some((place, value)) = pending.pop() {
        match value {
            Val::Arr(items) => pending.extend(items.iter().map(|item| (place, item))),
            Val::Obj(members) => {
                seen.insert((place, Vec::from_iter(members.keys())));
                pending.extend(members.iter());
            }
            _ => {}
        }
    }
    let mut shapes = Shapes::default();
    seen.into_iter().for_each(|(place, keys)| shapes.add(name(place), keys.into_iter().map(name).collect()));
    shapes
}

fn name(key: &Val) -> String {
    if let Val::TStr(bytes) = key { String::from_utf8_lossy(bytes).into_owned() } else { String::new() }
}
