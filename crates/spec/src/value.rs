//! A value as it is written outside JSON.

use std::borrow::Cow;

use serde_json::Value;

/// Text as it is, and anything else as JSON.
pub fn scalar(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        other => other.to_string().into(),
    }
}
