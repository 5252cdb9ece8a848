//! OpenAPI's parameter styles, which extend RFC 6570.

use apilens_spec::{Serialization, Style, scalar};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

const ALL_BUT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const WITHIN_SEGMENTS: &AsciiSet = &ALL_BUT_UNRESERVED.remove(b'/');
const SUB_DELIMITERS: &AsciiSet = &ALL_BUT_UNRESERVED
    .remove(b':')
    .remove(b'/')
    .remove(b'@')
    .remove(b'!')
    .remove(b'$')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',')
    .remove(b'=');
/// `allowReserved` lets reserved characters through, but none that would end the value or change its meaning.
const RESERVED_IN_QUERY: &AsciiSet = &SUB_DELIMITERS.remove(b'?').remove(b';').remove(b'[').remove(b']');
const RESERVED_IN_PATH: &AsciiSet = &SUB_DELIMITERS.remove(b'+').remove(b'&').remove(b';');

/// How the characters of a value are escaped.
#[derive(Clone, Copy)]
pub(super) enum Escape {
    None,
    Strict,
    ReservedInQuery,
    ReservedInPath,
    /// As `Strict`, but a slash stays.
    Segments,
}

impl Escape {
    pub fn apply(self, text: &str) -> String {
        let set = match self {
            Self::None => return text.into(),
            Self::Strict => return utf8_percent_encode(text, ALL_BUT_UNRESERVED).to_string(),
            Self::Segments => return utf8_percent_encode(text, WITHIN_SEGMENTS).to_string(),
            Self::ReservedInQuery => RESERVED_IN_QUERY,
            Self::ReservedInPath => RESERVED_IN_PATH,
        };
        // Escapes that are there already pass through.
        let mut parts = text.split('%');
        let mut escaped = utf8_percent_encode(parts.next().unwrap_or(""), set).to_string();
        for part in parts {
            let is_escape = part.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
            escaped.push_str(if is_escape { "%" } else { "%25" });
            escaped.extend(utf8_percent_encode(part, set));
        }
        escaped
    }
}

/// The value in its media type, if it has one. That of a list is its items', unless it is JSON.
fn content(value: &Value, how: &Serialization) -> Option<String> {
    match value {
        _ if how.media_type.is_none() || how.style == Style::DeepObject => None,
        _ if how.is_json() => Some(value.to_string()),
        Value::Array(_) => None,
        _ => Some(scalar(value).into_owned()),
    }
}

/// RFC 6570 reads an empty list as no value.
fn is_absent(value: &Value, how: &Serialization) -> bool {
    value.as_array().is_some_and(Vec::is_empty) && !how.is_json()
}

/// The escaped items of a value. An object gives `key=value` items when exploded, else keys and values in turn.
fn items(value: &Value, explode: bool, escape: Escape) -> Vec<String> {
    let text = |value: &Value| match value {
        Value::Array(_) => items(value, false, escape).join(","),
        _ => escape.apply(&scalar(value)),
    };
    match value {
        Value::Array(items) => items.iter().filter(|item| !item.is_null()).map(text).collect(),
        Value::Object(members) => {
            let members = members
                .iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(key, value)| [escape.apply(key), text(value)]);
            if explode { members.map(|pair| pair.join("=")).collect() } else { members.flatten().collect() }
        }
        other => vec![text(other)],
    }
}

/// A value for a path or a header.
pub(super) fn single(name: &str, value: &Value, how: &Serialization, escape: Escape) -> String {
    if let Some(content) = content(value, how) {
        return escape.apply(&content);
    }
    let items = items(value, how.explode, escape);
    let named = |item: &str| if item.is_empty() { format!(";{name}") } else { format!(";{name}={item}") };
    match how.style {
        Style::Label => format!(".{}", items.join(if how.explode { "." } else { "," })),
        Style::Matrix if how.explode && value.is_object() => format!(";{}", items.join(";")),
        Style::Matrix if how.explode => items.iter().map(|item| named(item)).collect(),
        Style::Matrix => named(&items.join(",")),
        Style::Delimited(delimiter) => items.join(&escape.apply(&delimiter.to_string())),
        _ => items.join(","),
    }
}

/// Adds the `name=value` pairs for a query, a form or a cookie.
pub(super) fn pairs(name: &str, value: &Value, how: &Serialization, escape: Escape, pairs: &mut Vec<String>) {
    let key = if matches!(escape, Escape::None) { name.into() } else { Escape::Strict.apply(name) };
    if let Some(content) = content(value, how) {
        return pairs.push(format!("{key}={}", escape.apply(&content)));
    }
    match (value, how.style) {
        (Value::Null, _) => {}
        (Value::Object(_) | Value::Array(_), Style::DeepObject) => brackets(&key, value, escape, pairs),
        _ if is_absent(value, how) => {}
        (Value::Object(members), _) if how.explode => {
            members.iter().for_each(|(name, value)| {
                self::pairs(name, value, &Serialization { style: nested_style(value), ..how.clone() }, escape, pairs)
            });
        }
        (Value::Array(_), _) if how.explode => {
            pairs.extend(items(value, true, escape).iter().map(|item| format!("{key}={item}")))
        }
        (_, Style::Delimited(_)) => pairs.push(format!("{key}={}", single(name, value, how, escape))),
        _ => pairs.push(format!("{key}={}", items(value, false, escape).join(","))),
    }
}

/// An object within an exploded object keeps its name.
fn nested_style(value: &Value) -> Style {
    if value.is_object() { Style::DeepObject } else { Style::Form }
}

/// OpenAPI leaves nesting undefined; APIs that declare `deepObject` expect `a[b][0]=c`.
fn brackets(key: &str, value: &Value, escape: Escape, pairs: &mut Vec<String>) {
    let mut nested =
        |step: &str, value| brackets(&format!("{key}%5B{}%5D", Escape::Strict.apply(step)), value, escape, pairs);
    match value {
        Value::Object(members) if !members.is_empty() => members.iter().for_each(|(name, value)| nested(name, value)),
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().for_each(|(index, item)| nested(&index.to_string(), item))
        }
        Value::Object(_) | Value::Array(_) => pairs.push(format!("{key}=")),
        other => pairs.push(format!("{key}={}", escape.apply(&scalar(other)))),
    }
}
