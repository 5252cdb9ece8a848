//! Reads the size of a whole collection from the envelope around one page of it.

use apilens_words::paging::Count;
use apilens_words::{Name, Vocabulary};

use super::envelope::WIDEST_ENVELOPE;
use super::{DEEPEST, Records};
use crate::json::Node;

const ABOUT: Vocabulary =
    Vocabulary::new("meta metadata pagination paging pager page info resultset summary attr search");

/// The total that `envelope` states most plainly.
pub(super) fn stated(records: &Records, envelope: Node) -> Option<u64> {
    let mut stated = Vec::new();
    gather(records, envelope, 0, &mut stated);
    stated.into_iter().min_by_key(|&(kind, _)| kind).map(|(_, total)| total)
}

fn gather(records: &Records, object: Node, depth: usize, stated: &mut Vec<(Count, u64)>) {
    if object.is(records.node) || depth > DEEPEST {
        return;
    }
    let listed = Name::of_last_step(&records.path);
    for (key, value) in object.members().take(WIDEST_ENVELOPE) {
        let name = Name::new(&key);
        match count(value).and_then(|number| Some((Count::of(&name, &listed)?, number))) {
            Some(found @ (Count::Total, total)) if total >= records.len as u64 => stated.push(found),
            // A count that equals the page's length may be just that.
            Some(found @ (Count::TotalOrPage, total)) if total > records.len as u64 => stated.push(found),
            _ if name.any(ABOUT) || value.holds(records.node) => gather(records, value, depth + 1, stated),
            _ => {}
        }
    }
}

/// A whole number: bare, in a string, or as a `value` that is not declared a mere bound.
fn count(node: Node) -> Option<u64> {
    let exact = node.get("relation").is_none_or(|relation| relation.text() == "eq");
    node.get("value").filter(|_| exact).unwrap_or(node).text_within(24).parse().ok()
}
