//! `hide`: masks response fields before a filter, a script or the store sees them.

use std::collections::HashSet;

use apilens_http::{REDACTED, StatusCode};
use apilens_shape::{Masked, Media, mask};
use apilens_spec::Type;
use apilens_words::words;

use super::Content;
use super::received::Received;
use crate::catalog::Entry;
use crate::note::Note;

/// A body that may hold the fields in a form that cannot be masked is withheld whole.
pub(super) fn hide_fields(entry: &Entry, received: &mut Received) {
    let paths: Vec<_> = entry.hidden_fields().collect();
    if paths.is_empty() || received.content.raw.is_empty() {
        return;
    }
    // A range of a record's bytes could be a value without its key.
    let body = received.content.parse().filter(|_| received.status != StatusCode::PARTIAL_CONTENT);
    let withheld = || (Content::made(REDACTED.into(), Media::Text), Note::BodyWithheld);
    let (content, note) = match body.map_or(Masked::Unreadable, |body| mask(&body, &paths, REDACTED)) {
        Masked::Json(json) => (Content::made(json, Media::Json), Note::FieldsHidden),
        Masked::Unreadable if may_hold_fields(entry, received) => withheld(),
        // A table's names need not be on its first line, and XML may give one as `<field name="…">`.
        Masked::Untouched
            if matches!(received.content.media, Some(Media::Csv | Media::Xml)) && names_one(entry, received) =>
        {
            withheld()
        }
        Masked::Untouched | Masked::Unreadable => return,
    };
    received.content = content;
    received.notes.push(note);
}

/// Whether a text has every word of some hidden path.
pub(super) fn names_hidden_field(entry: &Entry, text: &str) -> bool {
    let mut paths = entry.hidden_fields().map(words).peekable();
    let present: HashSet<_> = if paths.peek().is_some() { words(text).into_iter().collect() } else { HashSet::new() };
    paths.any(|path| path.iter().all(|word| present.contains(word) || word.parse::<usize>().is_ok()))
}

fn names_one(entry: &Entry, received: &Received) -> bool {
    names_hidden_field(entry, &String::from_utf8_lossy(&received.content.bytes))
}

fn may_hold_fields(entry: &Entry, received: &Received) -> bool {
    match entry.operation().success().and_then(|success| success.schema.as_ref()) {
        _ if received.failure.is_some() => names_one(entry, received),
        // A log has no fields, but documents also call an export a string.
        Some(schema) if schema.is(Type::String) => {
            received.content.media_type != "text/plain" && names_one(entry, received)
        }
        Some(schema) if schema.is(Type::Object) || schema.is(Type::Array) => true,
        _ => received.status == StatusCode::PARTIAL_CONTENT || names_one(entry, received),
    }
}
