//! What an operation's response schema tells about its records.

use apilens_shape::Hints;
use apilens_spec::{Extra, Operation, Schema, Side};

const MAX_DEPTH: usize = 3;
const MAX_PATHS: usize = 600;

pub(super) fn hints(operation: &Operation) -> Hints {
    fn add(hints: &mut Hints, prefix: &str, schema: &Schema, depth: usize) {
        for field in schema.element().fields(Side::Response) {
            let path = format!("{prefix}{}", field.name);
            if depth < MAX_DEPTH && hints.required.len() < MAX_PATHS {
                add(hints, &format!("{path}."), &field.schema, depth + 1);
            }
            hints.categories.extend((field.schema.values.len() > 1).then(|| path.clone()));
            let is_base64 = |schema: &Schema| matches!(schema.format.as_deref(), Some("byte" | "base64"));
            let holds_base64 = is_base64(&field.schema.element())
                || matches!(field.schema.extra(), Extra::Allowed(values) if is_base64(&values));
            hints.base64.extend(holds_base64.then(|| path.clone()));
            hints.read_only.extend(field.schema.read_only.then(|| path.clone()));
            hints.required.extend(field.required.then_some(path));
        }
    }
    let mut hints = Hints::default();
    if let Some(schema) = operation.success().and_then(|success| success.schema.as_ref()) {
        add(&mut hints, "", schema, 1);
    }
    hints
}
