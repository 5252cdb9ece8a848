//! What an operation's response schema tells about its records.

use apilens_shape::Hints;
use apilens_spec::{Operation, Schema, Side, Type};

const MAX_DEPTH: usize = 3;
const MAX_PATHS: usize = 600;
/// An object with more fields than this is a record, not an envelope.
const ENVELOPE_FIELDS: usize = 8;

pub(super) fn hints(operation: &Operation) -> Hints {
    fn add(hints: &mut Hints, prefix: &str, schema: &Schema, depth: usize) {
        for field in schema.element().fields(Side::Response) {
            let path = format!("{prefix}{}", field.name);
            if depth < MAX_DEPTH && hints.required.len() < MAX_PATHS {
                add(hints, &format!("{path}."), &field.schema, depth + 1);
            }
            hints.categories.extend((field.schema.values.len() > 1).then(|| path.clone()));
            hints.required.extend(field.required.then_some(path));
        }
    }
    let mut hints = Hints::default();
    if let Some(schema) = operation.success().and_then(|success| success.schema.as_ref()) {
        add(&mut hints, "", schema, 1);
    }
    hints
}

/// The field names of the records that an operation returns.
pub(crate) fn record_fields(operation: &Operation) -> Vec<String> {
    let Some(schema) = operation.success().and_then(|success| success.schema.as_ref()) else { return vec![] };
    let own = schema.element().fields(Side::Response);
    let is_envelope =
        !schema.is(Type::Array) && own.len() <= ENVELOPE_FIELDS && own.iter().all(|field| field.name != "id");
    let lists = own.iter().filter(|field| is_envelope && field.schema.is(Type::Array));
    let inner = lists
        .map(|list| list.schema.element().fields(Side::Response))
        .max_by_key(Vec::len)
        .filter(|fields| !fields.is_empty());
    inner.unwrap_or(own).into_iter().map(|field| field.name).collect()
}
