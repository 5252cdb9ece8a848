//! Tells a list in an envelope from a record that merely holds an array, and finds the list's total.

use crate::json::{Kind, Node};
use crate::path;
use crate::words::{Name, Vocabulary};

/// How deep in an envelope the records may lie.
const DEEPEST: usize = 6;

/// An object with more members than this is no envelope.
const WIDEST_ENVELOPE: usize = 24;

/// Names that APIs give to whatever they return.
const PAYLOAD: Vocabulary = Vocabulary::new(
    " data item result record value hit edge node feature entry children row doc document element object list \
     content resource response payload embedded collection member match matches d ",
);

/// Containers that accompany the payload.
const ALWAYS_ASIDE: Vocabulary = Vocabulary::new(
    " meta metadata link facet aggregation included include column shard extension warning error context geometry \
     bbox debug highlighting refinement ",
);

/// Containers that accompany the payload if there is another.
const ASIDE: Vocabulary =
    Vocabulary::new(" pagination paging pager page cursor header schema param parameter query request filter sort ");

/// Signs that a body is one page of several.
pub(crate) const PAGING: Vocabulary = Vocabulary::new(
    " next cursor more offset page pagination paging pager continuation continue marker truncated after scroll \
     bookmark skip ",
);

/// Words that go with those, as in `next_page_token`. A `next_payment` or a `page_count` is no such sign.
const OF_PAGING: Vocabulary = Vocabulary::new(
    " has is per total size number current url uri link token key info item result record start odata opensearch ",
);

/// Words for the exchange, not for the thing returned.
const EXCHANGE: Vocabulary = Vocabulary::new(
    " total count cnt size limit per max start end first last previous prev before found num status stat ok \
     success code message kind object type version etag url uri href self took timed time timestamp done incomplete \
     odata api xmlns copyright attribution quota result response ",
);

const IDENTITY: Vocabulary = Vocabulary::new(" id uuid uid gid sid key number name title ");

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
}

impl<'a> Records<'a> {
    pub fn new(path: String, node: Node<'a>) -> Self {
        Self { path, node, len: node.len(), skipped: 0 }
    }

    /// The records of `root`, if it is a list.
    pub fn find(root: Node<'a>) -> Option<Self> {
        Self::descend(root, payload)
    }

    /// The array that most of `root` consists of, even if `root` is a record.
    pub fn largest(root: Node<'a>) -> Option<Self> {
        Self::descend(root, |object| {
            object.entries().filter(|(_, value)| value.is_container()).max_by_key(|(_, value)| value.raw().len())
        })
    }

    fn descend(root: Node<'a>, step: impl Fn(Node<'a>) -> Option<(Node<'a>, Node<'a>)>) -> Option<Self> {
        let (mut path, mut node) = (String::new(), root);
        for _ in 0..=DEEPEST {
            if node.kind() == Kind::Array || is_map(node) {
                return Some(Self::new(path, node));
            }
            let key;
            (key, node) = step(node)?;
            path = path::join(&path, &key.text());
        }
        None
    }

    /// The rows from `offset` on.
    pub fn rows(&self, offset: usize) -> impl Iterator<Item = Row<'a>> + use<'a> {
        let items = self.node.items().map(|value| Row { key: None, value });
        let entries = self.node.entries().map(|(key, value)| Row { key: Some(key), value });
        items.chain(entries).skip(offset.saturating_sub(self.skipped))
    }

    /// The size of the whole collection, if the envelope `root` states it.
    pub fn total(&self, root: Node) -> Option<u64> {
        let mut stated = Vec::new();
        self.gather_totals(root, 0, &mut stated);
        stated.into_iter().min_by_key(|&(doubt, _)| doubt).map(|(_, total)| total)
    }

    fn gather_totals(&self, object: Node, depth: usize, stated: &mut Vec<(usize, u64)>) {
        const TOTAL: Vocabulary = Vocabulary::new(" total found nb available ");
        const COUNT: Vocabulary = Vocabulary::new(" count hit matches ");
        const COUNTED: Vocabulary = Vocabulary::new(
            " total found nb available count hit matches num number of size result item entry record element row \
             object doc document odata opensearch all ",
        );
        const ABOUT: Vocabulary =
            Vocabulary::new(" meta metadata pagination paging pager page info resultset summary attr search ");
        if object.is(self.node) || depth > DEEPEST {
            return;
        }
        let listed = Name::new(self.path.rsplit('.').next().unwrap_or_default());
        for (key, value) in object.members().take(WIDEST_ENVELOPE) {
            let name = Name::new(&key);
            let counts_records =
                name.0.iter().all(|word| COUNTED.has(word) || listed.0.iter().any(|own| own.resembles(word)));
            match count(value).filter(|_| counts_records) {
                Some(total) if name.any(TOTAL) && total >= self.len as u64 => stated.push((0, total)),
                // A count that equals the page's length may be just that.
                Some(total) if name.any(COUNT) && total > self.len as u64 => stated.push((1, total)),
                _ if name.any(ABOUT) || value.holds(self.node) => self.gather_totals(value, depth + 1, stated),
                _ => {}
            }
        }
    }
}

/// A whole number: bare, in a string, or as a `value` that is not declared a mere bound.
fn count(node: Node) -> Option<u64> {
    let exact = node.get("relation").is_none_or(|relation| relation.text() == "eq");
    node.get("value").filter(|_| exact).unwrap_or(node).text_within(24).parse().ok()
}

/// A member of an object that may be an envelope.
struct Member<'a> {
    name: Name,
    key: Node<'a>,
    value: Node<'a>,
}

/// The member of `object` that it exists to deliver, if the others only speak about that one.
fn payload(object: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    if object.len() > WIDEST_ENVELOPE || !object.entries().any(|(_, value)| value.is_container()) {
        return None;
    }
    let mut members: Vec<_> =
        object.entries().map(|(key, value)| Member { name: Name::new(&key.text()), key, value }).collect();
    let (index, _) = members
        .iter()
        .enumerate()
        .filter(|(_, Member { name, value, .. })| value.is_container() && !is_never_payload(name, *value))
        .max_by_key(|(_, Member { name, value, .. })| {
            let (is_conventional, is_list) = (name.all(PAYLOAD), holds_objects(*value));
            let has_records = is_list || value.kind() == Kind::Object;
            let weight = value.raw().len() * if is_conventional { 8 } else { 1 };
            (is_conventional && is_list, has_records && !is_aside(name, *value), weight)
        })?;
    let payload = members.swap_remove(index);
    let share = payload.value.raw().len() * 100 / object.raw().len();
    is_envelope(&payload, &members, share).then_some((payload.key, payload.value))
}

/// Whether the `others` merely wrap `payload`, which has `share` percent of the bytes.
fn is_envelope(payload: &Member, others: &[Member], share: usize) -> bool {
    let (len, is_list, is_conventional) =
        (payload.value.len(), holds_objects(payload.value), payload.name.all(PAYLOAD));
    let has_identity = others.iter().any(|other| is_identity(&other.name, other.value));
    let is_paged = others.iter().any(|Member { name, .. }| {
        name.any(PAGING) && name.0.iter().all(|word| PAGING.has(word) || OF_PAGING.has(word))
    });
    let allowed = if payload.value.kind() == Kind::Array && !is_list && !is_conventional {
        0
    } else {
        2 + usize::from(is_conventional && !has_identity) * 2 + usize::from(len >= 10)
    };
    let substance: usize = others.iter().map(|other| substance(&other.name, other.value, payload.value)).sum();
    let is_slight = substance <= allowed + usize::from(is_paged) * 3;

    let is_nearly_all = len >= 20 && share >= 90 && !has_identity;
    // A feed has a title and an identifier of its own, and is a list all the same.
    let is_feed = share >= 60 && ((is_paged && is_conventional) || matches!(&*payload.key.text(), "item" | "entry"));
    // A lone identifier beside lists only says whose they are.
    let beside_lists: Vec<_> = others.iter().filter(|other| !holds_objects(other.value)).collect();
    let is_only_lists = len >= 10 && matches!(beside_lists[..], [only] if !only.value.is_container());
    is_slight || (is_list && (is_nearly_all || is_feed || is_only_lists))
}

/// An identifier that is a link may be just the address of the page.
fn is_identity(name: &Name, value: Node) -> bool {
    name.all(IDENTITY) && !value.is_container() && !value.raw().starts_with("\"http")
}

/// Whether a member speaks about the payload. A plural such as `pages` or `requests` may name the records themselves.
fn is_aside(name: &Name, value: Node) -> bool {
    is_never_payload(name, value) || (name.any(ASIDE) && (!holds_objects(value) || value.is_empty()))
}

/// `links` are never the records, though `payment_links` may be.
fn is_never_payload(name: &Name, value: Node) -> bool {
    name.any(ALWAYS_ASIDE) && (name.0.len() == 1 || !holds_objects(value))
}

/// How strongly a member suggests that its object is a record in its own right.
fn substance(name: &Name, value: Node, payload: Node) -> usize {
    if value.is_empty() {
        0
    } else if is_aside(name, value) && value.is_container() {
        // Some APIs keep a record's name in its metadata.
        usize::from(value.get("name").is_some()) * 3
    } else if value.is_container() {
        if value.raw().len() > payload.raw().len() / 2 { 3 } else { 1 }
    } else if is_identity(name, value) {
        3
    } else {
        usize::from(!(name.any(EXCHANGE) || name.any(PAGING) || name.any(ASIDE)))
    }
}

/// An empty array may be a list of no records.
fn holds_objects(array: Node) -> bool {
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
