//! Tells a list in an envelope from a record that merely holds an array.

use apilens_words::paging::{is_paging_field, mentions_paging};
use apilens_words::{Name, Vocabulary};

use super::holds_objects;
use crate::json::{Kind, Node};

/// An object with more members than this is no envelope.
pub(super) const WIDEST_ENVELOPE: usize = 24;

/// Names that APIs give to whatever they return.
const PAYLOAD: Vocabulary = Vocabulary::new(
    "data item result record value hit edge node feature entry children row doc document element object list \
     content resource response payload embedded collection member match matches d",
);

/// Containers that accompany the payload.
const ALWAYS_ASIDE: Vocabulary = Vocabulary::new(
    "meta metadata link facet aggregation included include column shard extension warning error context geometry \
     bbox debug highlighting refinement",
);

/// Containers that accompany the payload if there is another.
const ASIDE: Vocabulary =
    Vocabulary::new("pagination paging pager page cursor header schema param parameter query request filter sort");

/// Words for the exchange, not for the thing returned.
const EXCHANGE: Vocabulary = Vocabulary::new(
    "total count cnt size limit per max start end first last previous prev before found num status stat ok \
     success code message kind object type version etag url uri href self took timed time timestamp done incomplete \
     odata api xmlns copyright attribution quota result response",
);

const IDENTITY: Vocabulary = Vocabulary::new("id uuid uid gid sid key number name title");

/// A member of an object that may be an envelope.
struct Member<'a> {
    name: Name,
    key: Node<'a>,
    value: Node<'a>,
}

/// The member of `object` that it exists to deliver, if the others only speak about that one.
pub(super) fn payload(object: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    if object.len() > WIDEST_ENVELOPE || !object.entries().any(|(_, value)| value.is_container()) {
        return None;
    }
    let mut members: Vec<_> =
        object.entries().map(|(key, value)| Member { name: Name::new(&key.text()), key, value }).collect();
    let share = |value: Node| value.raw().len() * 100 / object.raw().len();
    // Even `links` or `extensions` are the records if they are nearly all of a page.
    let is_page_of = |value| holds_objects(value) && share(value) >= 90 && is_paged(&members);
    let (index, _) = members
        .iter()
        .enumerate()
        .filter(|(_, Member { name, value, .. })| {
            value.is_container() && (!is_accessory(name, *value) || is_page_of(*value))
        })
        .max_by_key(|(_, Member { name, value, .. })| {
            let (is_conventional, is_list) = (name.all(PAYLOAD), holds_objects(*value));
            let has_records = is_list || value.kind() == Kind::Object;
            let weight = value.raw().len() * if is_conventional { 8 } else { 1 };
            (is_conventional && is_list, has_records && !is_aside(name, *value), weight)
        })?;
    let payload = members.swap_remove(index);
    is_envelope(&payload, &members, share(payload.value)).then_some((payload.key, payload.value))
}

/// Whether the `others` merely wrap `payload`, which has `share` percent of the bytes.
fn is_envelope(payload: &Member, others: &[Member], share: usize) -> bool {
    let (len, is_list, is_conventional) =
        (payload.value.len(), holds_objects(payload.value), payload.name.all(PAYLOAD));
    let has_identity = others.iter().any(|other| is_identity(&other.name, other.value));
    let is_paged = is_paged(others);
    let allowed = if payload.value.kind() == Kind::Array && !is_list && !is_conventional {
        0
    } else {
        2 + usize::from(is_conventional && !has_identity) * 2 + usize::from(len >= 10)
    };
    let substance: usize = others.iter().map(|other| substance(&other.name, other.value, payload.value)).sum();
    let is_slight = substance <= allowed + usize::from(is_paged) * 3;

    // A `playlist_id` or the like may identify a record, which is the safer guess: its view shows the rows as well.
    let may_have_identity = others.iter().any(|Member { name, .. }| name.ends_with(IDENTITY) && !name.any(ASIDE));
    let is_nearly_all =
        len >= 20 && share >= 90 && !has_identity && (is_paged || is_conventional || !may_have_identity);
    // A feed has a title and an identifier of its own, and is a list all the same.
    let is_feed = share >= 60 && ((is_paged && is_conventional) || matches!(&*payload.key.text(), "item" | "entry"));
    // A lone identifier beside lists only says whose they are.
    let beside_lists: Vec<_> = others.iter().filter(|other| !holds_objects(other.value)).collect();
    let is_only_lists = len >= 10 && matches!(beside_lists[..], [only] if !only.value.is_container());
    is_slight || (is_list && (is_nearly_all || is_feed || is_only_lists))
}

fn is_paged(members: &[Member]) -> bool {
    members.iter().any(|member| is_paging_field(&member.name))
}

/// An identifier that is a link may be just the address of the page.
fn is_identity(name: &Name, value: Node) -> bool {
    name.all(IDENTITY) && !value.is_container() && !value.raw().starts_with("\"http")
}

/// Whether a member speaks about the payload. A plural such as `pages` or `requests` may name the records themselves.
fn is_aside(name: &Name, value: Node) -> bool {
    is_accessory(name, value) || (name.any(ASIDE) && (!holds_objects(value) || value.is_empty()))
}

/// `links` accompany the records, though `payment_links` may be them.
fn is_accessory(name: &Name, value: Node) -> bool {
    name.any(ALWAYS_ASIDE) && (name.words().len() == 1 || !holds_objects(value))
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
        usize::from(!(name.any(EXCHANGE) || mentions_paging(name) || name.any(ASIDE)))
    }
}
