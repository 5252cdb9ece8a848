//! The tables of the `.toml` file that have no flag, and the shorthands that the file allows.

use indexmap::IndexMap;
use secrecy::SecretString;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

/// `[api.NAME.operation.NAME]`
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tuning {
    pub budget: Option<usize>,
    /// Used when a call names neither `fields` nor `jq`.
    pub fields: Vec<String>,
    #[serde(alias = "fields_required")]
    pub require_fields: bool,
    pub max_page_size: Option<u64>,
    pub description: Option<String>,
    pub paging: Option<PagingRule>,
    pub safe: Option<bool>,
}

/// How to reach the next page, where that cannot be told from the response.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PagingRule {
    pub style: PagingStyle,
    /// The argument that chooses the page.
    pub argument: Option<String>,
    /// A dot path in the body, or the name of a header, that holds the cursor or link.
    pub from: Option<String>,
    /// The argument that sets the page's size.
    pub size: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum PagingStyle {
    None,
    Link,
    Cursor,
    LastId,
    Page,
    Offset,
}

/// `[api.NAME.view.NAME]`
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ViewDefinition {
    pub version: Option<u32>,
    pub description: String,
    pub parameters: IndexMap<String, Map<String, Value>>,
    pub operation: Option<String>,
    pub arguments: Map<String, Value>,
    pub pages: Option<usize>,
    pub fields: Vec<String>,
    pub jq: Option<String>,
    pub script: Option<String>,
    pub budget: Option<usize>,
    pub tags: Vec<String>,
    /// Whether an answer from part of a collection is meant.
    pub partial: bool,
    /// A script may write only when this is `false`.
    pub safe: Option<bool>,
}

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
