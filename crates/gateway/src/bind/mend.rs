//! The harmless readings of a value that has the wrong type.

use apilens_spec::{Schema, Type};
use serde_json::Value;

use super::scalar;

pub(super) fn is_of(value: &Value, kind: Type) -> bool {
    match (value, kind) {
        (Value::Number(number), Type::Integer) => !number.as_str().contains(['.', 'e', 'E']),
        (Value::Number(_), Type::Number)
        | (Value::String(_), Type::String)
        | (Value::Bool(_), Type::Boolean)
        | (Value::Array(_), Type::Array)
        | (Value::Object(_), Type::Object)
        | (Value::Null, Type::Null) => true,
        _ => false,
    }
}

/// Whether two values differ only in spelling, as `1`, `1.0` and `"1"` do.
pub(super) fn is_same(a: &Value, b: &Value) -> bool {
    let spelling = |value: &Value| match value {
        Value::Number(number) if number.as_str().contains('.') && !number.as_str().contains(['e', 'E']) => {
            number.as_str().trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        other => scalar(other).into_owned(),
    };
    spelling(a) == spelling(b)
}

/// JSON text for a whole JSON document stands for its value, unless the schema says what is wanted.
pub(super) fn unpack_untyped(value: &Value, schema: &Schema) -> Option<Value> {
    value.as_str().filter(|_| schema.types.is_empty() && !schema.is_union()).and_then(unpack)
}

/// An object or array that was passed as JSON text.
pub(super) fn unpack(text: &str) -> Option<Value> {
    text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok())?
}

/// The value as another type, where nothing is lost or guessed.
pub(super) fn convert(value: &Value, kind: Type, schema: &Schema) -> Option<Value> {
    match (value, kind) {
        (Value::Number(_) | Value::Bool(_), Type::String) => Some(value.to_string().into()),
        (Value::Array(records), Type::String) if is_json_lines(schema) => {
            Some(records.iter().map(|record| format!("{record}\n")).collect::<String>().into())
        }
        (Value::Number(number), Type::Integer) => {
            let (whole, fraction) = number.as_str().split_once('.')?;
            fraction.bytes().all(|digit| digit == b'0').then(|| whole.parse().ok().map(Value::Number))?
        }
        (Value::String(text), Type::Integer | Type::Number) => {
            let number = Value::Number(text.trim().parse().ok()?);
            if is_of(&number, kind) { Some(number) } else { convert(&number, kind, schema) }
        }
        (Value::String(text), Type::Boolean) => text.trim().to_ascii_lowercase().parse().ok().map(Value::Bool),
        (Value::String(text), Type::Object) => unpack(text).filter(Value::is_object),
        (Value::String(text), Type::Array) => Some(match unpack(text) {
            Some(Value::Array(items)) => items.into(),
            // Only items that can hold no comma may be split at one.
            _ if schema.items().is_some_and(|items| holds_no_comma(&items)) => text.split(',').map(str::trim).collect(),
            _ => vec![value.clone()].into(),
        }),
        (Value::Number(_) | Value::Bool(_) | Value::Object(_), Type::Array) => Some(vec![value.clone()].into()),
        _ => None,
    }
}

/// The format of a text body is its media type.
fn is_json_lines(schema: &Schema) -> bool {
    schema.format.as_ref().is_some_and(|format| format.contains("ndjson") || format.contains("jsonl"))
}

fn holds_no_comma(schema: &Schema) -> bool {
    let is_plain_enum = !schema.values.is_empty() && schema.values.iter().all(|value| !value.to_string().contains(','));
    is_plain_enum || matches!(schema.types.as_slice(), [Type::Integer])
}
