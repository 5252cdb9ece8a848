//! `hide`: masks response fields before a filter, a script or the store sees them.

use apilens_http::{REDACTED, StatusCode};
use apilens_shape::{Masked, Media, mask};
use apilens_spec::Type;

use super::Content;
use super::keys::keys_in;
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
    let (content, note) = match body.map_or(Masked::Unreadable, |body| mask(&body, &paths, REDACTED)) {
        Masked::Json(json) => (Content::made(json, Media::Json), Note::FieldsHidden),
        Masked::Unreadable if may_hold_fields(entry, received, &paths) => {
            (Content::made(REDACTED.into(), Media::Text), Note::BodyWithheld)
        }
        Masked::Untouched | Masked::Unreadable => return,
    };
    received.content = content;
    received.notes.push(note);
}

fn may_hold_fields(entry: &Entry, received: &Received, paths: &[&str]) -> bool {
    let names_one = || {
        let steps: Vec<_> =
            paths.iter().flat_map(|path| path.split(['.', '[', '*'])).filter(|step| !step.is_empty()).collect();
        let has_step = |text: &str| steps.iter().any(|step| text.contains(step));
        let text = String::from_utf8_lossy(&received.content.bytes);
        // Finding the keys is slow, and most such bodies do not have the words at all.
        has_step(&text) && keys_in(&text).any(|(key, _)| has_step(key))
    };
    match entry.operation().success().and_then(|success| success.schema.as_ref()) {
        _ if received.failure.is_some() => names_one(),
        // A log or a file has no fields.
        Some(schema) if schema.is(Type::String) => false,
        Some(schema) if schema.is(Type::Object) || schema.is(Type::Array) => true,
        _ => received.status == StatusCode::PARTIAL_CONTENT || names_one(),
    }
}
