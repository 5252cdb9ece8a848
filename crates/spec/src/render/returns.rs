//! The `returns` line: the names that a caller needs for `fields` and `jq`.

use apilens_words::words;

use super::types::Types;
use crate::{Field, MediaKind, Response, Schema, Side, Type};

const MAX_NAMES: usize = 14;
/// An object with at most this many fields is taken for an envelope, and its records are opened too.
const ENVELOPE_FIELDS: usize = 6;

/// Words in the names of fields that most callers want.
const TELLING_WORDS: [&str; 17] = [
    "id",
    "name",
    "title",
    "number",
    "status",
    "state",
    "type",
    "created",
    "updated",
    "amount",
    "total",
    "email",
    "description",
    "body",
    "text",
    "message",
    "html",
];

/// `returns 200 {id, name, …}[]`
pub fn returns(response: &Response) -> String {
    let media = response.media_types.first().filter(|media| MediaKind::of(media) != MediaKind::Json && *media != "*/*");
    let shape = response.schema.as_ref().filter(|schema| !schema.is_binary()).map(|schema| shape(schema, 2));
    let parts = [Some("returns"), Some(&*response.status), media.map(|media| &**media), shape.as_deref()];
    parts.into_iter().flatten().filter(|part| *part != "any").collect::<Vec<_>>().join(" ")
}

fn shape(schema: &Schema, levels: usize) -> String {
    let element = schema.element();
    let fields = element.fields(Side::Response);
    if fields.is_empty() {
        return Types::new(Side::Response, 8).text(schema, 0);
    }
    let is_list = |field: &Field| field.schema.is(Type::Array);
    let records = (levels > 0 && fields.len() <= ENVELOPE_FIELDS && element.is_same(schema)).then(|| {
        let nested = fields
            .iter()
            .enumerate()
            .map(|(index, field)| (index, field, field.schema.element().fields(Side::Response).len()));
        nested
            .filter(|&(_, field, size)| size > 0 && (is_list(field) || size >= fields.len()))
            .max_by_key(|&(_, _, size)| size)
    });

    let mut shown: Vec<_> = fields.iter().enumerate().collect();
    shown.sort_by_cached_key(|(_, field)| obscurity(field));
    shown.truncate(MAX_NAMES);
    shown.sort_by_key(|(index, _)| *index);
    let name = |&(index, field): &(usize, &Field)| match records.flatten() {
        Some((opened, ..)) if opened == index => format!("{}: {}", field.name, shape(&field.schema, levels - 1)),
        _ if is_list(field) => format!("{}[]", field.name),
        _ => field.name.clone(),
    };
    let mut names: Vec<_> = shown.iter().map(name).collect();
    names.extend((fields.len() > shown.len()).then(|| "…".to_owned()));
    format!("{{{}}}{}", names.join(", "), if element.is_same(schema) { "" } else { "[]" })
}

/// Short names with a telling word come first, and links last.
fn obscurity(field: &Field) -> usize {
    let words = words(&field.name);
    let is_telling = words.first().is_some_and(|word| TELLING_WORDS.contains(&&**word));
    let is_link = words.last().is_some_and(|word| ["url", "uri", "href", "link", "links"].contains(&&**word));
    match () {
        () if field.schema.deprecated => 20,
        () if is_telling && words.len() <= 2 => 0,
        () if is_link => 10,
        () => 2 * words.len() - usize::from(field.required && !words.is_empty()),
    }
}
