//! The `{name}` placeholders in a view's fixed arguments.

use apilens_spec::names::portable;
use apilens_spec::scalar;
use serde_json::{Map, Value};

/// The name in `{name}`.
pub(super) fn placeholder(text: &str) -> Option<&str> {
    text.strip_prefix('{')?.strip_suffix('}').filter(|name| !name.is_empty() && portable(name) == *name)
}

/// Puts values for `{name}`. Alone it keeps the value's type, and a caller's text is never read as a template again.
pub(crate) fn fill(template: &Value, values: &Map<String, Value>) -> Value {
    match template {
        Value::String(text) => match placeholder(text).and_then(|name| values.get(name)) {
            Some(value) => value.clone(),
            None => fill_text(text, values).into(),
        },
        Value::Array(items) => items.iter().map(|item| fill(item, values)).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), fill(value, values))).collect(),
        other => other.clone(),
    }
}

fn fill_text(text: &str, values: &Map<String, Value>) -> String {
    let mut parts = text.split('{');
    let mut filled = parts.next().unwrap_or("").to_owned();
    for part in parts {
        match part.split_once('}').and_then(|(name, rest)| Some((values.get(name)?, rest))) {
            // A parameter that was left out is not the word "null".
            Some((Value::Null, rest)) => filled.push_str(rest),
            Some((value, rest)) => filled.extend([&*scalar(value), rest]),
            None => filled.extend(["{", part]),
        }
    }
    filled
}
