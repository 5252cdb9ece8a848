//! The harmless readings of a value that has the wrong type.

use apilens_spec::prose::shorten;
use apilens_spec::{Schema, Type, scalar};
use serde_json::Value;

use super::upload::Upload;

/// Kubernetes reads `8080` as a port's number and `"8080"` as its name, though its documents declare text alone.
pub(super) fn takes_integer_or_text(schema: &Schema) -> bool {
    schema.format.as_deref() == Some("int-or-string")
}

/// Whether a number means the same as its digits in quotes. As a date or an id of some other format it may not.
pub(super) fn may_be_quoted(number: &serde_json::Number, schema: &Schema) -> bool {
    let is_numeric = |format: &String| {
        ["int", "decimal", "number", "double", "float", "long", "money", "quantity"]
            .iter()
            .any(|word| format.contains(word))
    };
    !number.as_str().contains(['e', 'E']) && schema.format.as_ref().is_none_or(is_numeric)
}

/// Bare text, or a list of such, as the type that its argument declares. What is JSON within it stays as it is.
pub(super) fn read_untyped(value: &Value, schema: &Schema) -> Value {
    let items = |items: &[Value]| items.iter().map(|item| read_untyped(item, &schema.element())).collect();
    let Value::String(text) = value else {
        return value.as_array().map_or_else(|| value.clone(), |listed| items(listed));
    };
    let choices = schema.choices();
    if let Some(number) = text.parse::<i64>().ok().filter(|_| choices.iter().any(takes_integer_or_text)) {
        return number.into();
    }
    let takes_text = choices.iter().any(|choice| choice.types.is_empty() || choice.is(Type::String));
    let mut readings =
        choices.iter().flat_map(|choice| choice.types.iter().filter_map(|kind| convert(value, *kind, choice)));
    match readings.next().filter(|_| !takes_text) {
        Some(Value::Array(listed)) if unpack(text).is_none() => items(&listed),
        reading => reading.unwrap_or_else(|| value.clone()),
    }
}

/// Adds each place where `sent` differs from `given`, as `replicas "5" as 5`.
pub(super) fn differences(path: &str, given: &Value, sent: &Value, found: &mut Vec<String>) {
    const MOST: usize = 8;
    match (given, sent) {
        _ if found.len() >= MOST || given == sent || Upload::of(given).is_some() => {}
        (Value::Object(given), Value::Object(sent)) => {
            let within = |key| if path.is_empty() { String::from(key) } else { format!("{path}.{key}") };
            sent.iter()
                .filter_map(|(key, sent)| Some((key, given.get(key)?, sent)))
                .for_each(|(key, given, sent)| differences(&within(key), given, sent, found));
        }
        (Value::Array(given), Value::Array(sent)) => {
            given
                .iter()
                .zip(sent)
                .enumerate()
                .for_each(|(at, (given, sent))| differences(&format!("{path}[{at}]"), given, sent, found));
        }
        _ => found.push(format!("{path} {} as {}", shorten(&given.to_string(), 30), shorten(&sent.to_string(), 30))),
    }
}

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
