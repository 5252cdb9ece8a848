//! A cursor over valid JSON text that parses one level at a time.
//!
//! Every accessor is tolerant: a value of the wrong type reads as absent.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Visitor};
use serde_json::{Number, Value};

use crate::scan::{after_key, children};

/// Few objects have more.
const USUAL_MEMBERS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Json<'a>(pub &'a str);

/// The members of an object, in the order written.
#[derive(Default)]
pub(crate) struct Object<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Json<'a> {
    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn object(self) -> Object<'a> {
        let mut members = Vec::with_capacity(if self.is_object() { USUAL_MEMBERS } else { 0 });
        if self.is_object() {
            children(self.0, |member, key_length| {
                let (key, rest) = member.split_at(key_length);
                members.push((Json(key).text().unwrap_or_default(), after_key(rest)));
            });
        }
        Object(members)
    }

    pub fn array(self) -> Vec<Json<'a>> {
        let mut items = vec![];
        if self.is_array() {
            children(self.0, |item, _| items.push(Json(item)));
        }
        items
    }

    /// A string, or a number as it is written: YAML authors leave versions and ids unquoted.
    pub fn text(self) -> Option<Cow<'a, str>> {
        match self.0.as_bytes().first()? {
            b'"' if !self.0.bytes().fold(false, |any, byte| any | (byte == b'\\')) => {
                self.0.get(1..self.0.len() - 1).map(Cow::Borrowed)
            }
            b'"' => serde_json::from_str(self.0).ok().map(|Text(text)| text),
            b'0'..=b'9' | b'-' => Some(self.0.into()),
            _ => None,
        }
    }

    pub fn flag(self) -> Option<bool> {
        self.0.trim_matches('"').parse().ok()
    }

    pub fn number(self) -> Option<Number> {
        self.text()?.parse().ok()
    }

    /// The whole value. The document's nesting was checked when it was read.
    pub fn value(self) -> Option<Value> {
        self.try_value().ok()
    }

    pub fn try_value(self) -> serde_json::Result<Value> {
        let mut reader = serde_json::Deserializer::from_str(self.0);
        reader.disable_recursion_limit();
        Value::deserialize(&mut reader)
    }

    /// A member of an object, or an item of an array.
    pub fn child(self, key: &str) -> Option<Json<'a>> {
        if self.is_array() { self.array().get(key.parse::<usize>().ok()?).copied() } else { self.object().get(key) }
    }
}

/// From keys as they are written, and values.
impl<'a> FromIterator<(Json<'a>, Json<'a>)> for Object<'a> {
    fn from_iter<I: IntoIterator<Item = (Json<'a>, Json<'a>)>>(members: I) -> Self {
        Self(members.into_iter().map(|(key, value)| (key.text().unwrap_or_default(), value)).collect())
    }
}

impl<'a> Object<'a> {
    pub fn iter(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(key, value)| (key.as_ref(), *value))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Of a repeated key the last wins, as in most JSON readers.
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        self.0.iter().rev().find(|(name, _)| name == key).map(|(_, value)| *value)
    }

    pub fn object(&self, key: &str) -> Object<'a> {
        self.get(key).map(Json::object).unwrap_or_default()
    }

    pub fn array(&self, key: &str) -> Vec<Json<'a>> {
        self.get(key).map(Json::array).unwrap_or_default()
    }

    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.text()
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.text(key).map(Cow::into_owned).filter(|text| !text.is_empty())
    }

    /// A list of strings, or one string where a list belongs.
    pub fn strings(&self, key: &str) -> Vec<String> {
        let Some(value) = self.get(key) else { return vec![] };
        let items = if value.is_array() { value.array() } else { vec![value] };
        items.into_iter().filter_map(Json::text).map(Cow::into_owned).collect()
    }

    /// Text for a reader, without control or invisible characters.
    pub fn prose(&self, key: &str) -> String {
        self.text(key).map(|text| crate::prose::visible(text.trim())).unwrap_or_default()
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).and_then(Json::flag) == Some(true)
    }
}

/// A string read as bytes, so that half a surrogate pair spoils one character and not the whole text.
struct Text<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Text<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;

        impl<'de> Visitor<'de> for Bytes {
            type Value = Text<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Text(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned().into()))
            }
        }

        deserializer.deserialize_bytes(Bytes)
    }
}

/// The target of every `"$ref"` in JSON text, with its offset, found without parsing.
pub(crate) fn references(json: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    const KEY: &str = "\"$ref\"";
    memchr::memmem::find_iter(json.as_bytes(), KEY).filter_map(|at| {
        let rest = json[at + KEY.len()..].trim_start().strip_prefix(':')?.trim_start();
        let mut reader = serde_json::Deserializer::from_str(rest.starts_with('"').then_some(rest)?);
        Text::deserialize(&mut reader).ok().map(|Text(target)| (at, target))
    })
}

/// A key as one step of a JSON pointer.
pub(crate) fn escape_step(key: &str) -> Cow<'_, str> {
    if key.contains(['~', '/']) { key.replace('~', "~0").replace('/', "~1").into() } else { key.into() }
}

/// The key that one step of a JSON pointer stands for.
pub(crate) fn unescape_step(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}
