//! The shorter ways in which the `.toml` file may give a list.

use secrecy::SecretString;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A list, or one text with commas as on the command line.
pub(super) fn list<'de, D: Deserializer<'de>, T: From<String>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => Ok(text.split(',').map(|item| item.trim().to_owned().into()).collect()),
        other => texts(other, None),
    }
}

/// `Name: value` lines, or a table of them.
pub(super) fn lines<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<SecretString>, D::Error> {
    texts(Value::deserialize(deserializer)?, Some(": "))
}

/// `name=value` pairs, or a table of them.
pub(super) fn pairs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<SecretString>, D::Error> {
    texts(Value::deserialize(deserializer)?, Some("="))
}

fn texts<E: Error, T: From<String>>(value: Value, separator: Option<&str>) -> Result<Vec<T>, E> {
    let text = |value: Value| {
        if let Value::String(text) = value { Ok(text) } else { Err(E::custom("expected text or a list of texts")) }
    };
    match (value, separator) {
        (Value::Array(items), _) => items.into_iter().map(|item| Ok(text(item)?.into())).collect(),
        (Value::Object(table), Some(separator)) => {
            table.into_iter().map(|(name, value)| Ok(format!("{name}{separator}{}", text(value)?).into())).collect()
        }
        (other, _) => Ok(vec![text(other)?.into()]),
    }
}
