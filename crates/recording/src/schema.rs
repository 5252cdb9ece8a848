//! One schema for all the values that were seen in one place. It keeps their types and field names, and no value.

use std::collections::BTreeSet;

use apilens_words::{Vocabulary, words};
use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use crate::call::Field;
use crate::privacy::RecordedValues;
use crate::privacy::words::{has_number, is_common, is_mostly_common, is_name, is_plural};

/// Each level takes two in the document, which must stay within what readers allow.
const MAX_DEPTH: usize = 24;
/// Plurals that name a group of fields.
const HOLDERS: Vocabulary = Vocabulary::new(
    "variables params parameters arguments args attributes properties fields options settings preferences filters \
     details values credentials headers extensions relationships",
);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Request,
    Response,
}

#[derive(Default)]
pub(crate) struct Shape {
    types: BTreeSet<&'static str>,
    /// The formats of the strings; `None` for a plain one.
    formats: BTreeSet<Option<&'static str>>,
    items: Option<Box<Shape>>,
    fields: IndexMap<String, Shape>,
    /// The members whose keys are data.
    entries: Option<Box<Shape>>,
}

/// Where a value stands.
#[derive(Clone, Copy)]
struct Position<'a> {
    side: Side,
    name: &'a str,
    depth: usize,
    values: &'a RecordedValues,
}

impl Shape {
    pub fn add_json(&mut self, value: &Value, side: Side, values: &RecordedValues) {
        self.add(value, Position { side, name: "", depth: 0, values });
    }

    fn add(&mut self, value: &Value, at: Position) {
        self.types.insert(match type_of(value) {
            // A price of 4 does not show that 4.5 is wrong.
            "integer" if at.side == Side::Request && value.is_number() => "number",
            kind => kind,
        });
        let below = |name| Position { name, depth: at.depth + 1, ..at };
        match value {
            Value::String(text) => drop(self.formats.insert(format_of(text))),
            _ if at.depth == MAX_DEPTH => {}
            Value::Array(items) => {
                // The fields of a list's records are not what the list's name counts.
                items.iter().for_each(|item| self.items.get_or_insert_default().add(item, below("")));
            }
            Value::Object(members) => {
                let is_map = is_map(members, at);
                for (key, member) in members {
                    match is_map || is_data(key, member, at) {
                        true => self.entries.get_or_insert_default().add(member, below("")),
                        false => self.fields.entry(key.clone()).or_default().add(member, below(key)),
                    }
                }
            }
            _ => {}
        }
    }

    /// Adds what one request gave for a parameter or for a field of a form.
    pub fn add_texts(&mut self, given: &[&Field]) {
        // An author lists the choices of one parameter by disabling all but one.
        let is_list = given.iter().filter(|field| !field.is_disabled).count() > 1
            || given.iter().any(|field| field.name.ends_with("[]"));
        if is_list && self.items.is_none() {
            let item = std::mem::take(self);
            *self = Self { types: ["array"].into(), items: Some(item.into()), ..Self::default() };
        }
        let shape = match self.items {
            Some(ref mut item) => item,
            None => self,
        };
        given.iter().for_each(|field| shape.add_text(field));
    }

    fn add_text(&mut self, Field { value, is_file, .. }: &Field) {
        let value = match value.as_str() {
            _ if *is_file => "".into(),
            unknown if unknown.is_empty() || unknown.contains("{{") => return,
            text => serde_json::from_str(text).ok().filter(is_short_scalar).unwrap_or_else(|| Value::from(text)),
        };
        let kind = type_of(&value);
        self.formats.insert(if *is_file { Some("binary") } else { value.as_str().and_then(format_of) });
        self.types.insert(kind);
        // Text can hold any of the others.
        if self.types.len() > 1 && self.types != ["integer", "number"].into() {
            self.types = ["string"].into();
        }
    }

    /// The schema of text, which is a string unless it is known to be more.
    pub fn to_text_schema(&self) -> Value {
        match &self.items {
            Some(item) => json!({"type": "array", "items": item.to_text_schema()}),
            None if self.types.is_empty() => json!({"type": "string"}),
            None => self.to_schema(),
        }
    }

    pub fn to_schema(&self) -> Value {
        let is_covered = |kind: &&str| *kind == "integer" && self.types.contains("number");
        let mut types: Vec<_> = self.types.iter().copied().filter(|kind| !is_covered(kind)).collect();
        types.sort_by_key(|kind| *kind == "null");
        let mut schema = match types[..] {
            [] | ["null"] => return json!({}),
            [only] => json!({"type": only}),
            _ => json!({"type": types}),
        };
        if let [Some(format)] = Vec::from_iter(&self.formats)[..] {
            schema["format"] = (*format).into();
        }
        if self.types.contains("array") {
            schema["items"] = self.items.as_ref().map_or_else(|| json!({}), |items| items.to_schema());
        }
        if !self.fields.is_empty() {
            schema["properties"] = self.fields.iter().map(|(name, field)| (name.clone(), field.to_schema())).collect();
        }
        if let Some(entries) = &self.entries {
            schema["additionalProperties"] = entries.to_schema();
        }
        schema
    }
}

/// Whether all of an object's keys are data, as in `{"ada": 3, "bo": 5}`. Such members are alike, and their keys are
/// not the words that fields are named with.
fn is_map(members: &Map<String, Value>, at: Position) -> bool {
    let mut present = members.values().filter(|member| !member.is_null());
    let Some(first) = present.next() else { return false };
    let like_fields = members.keys().filter(|key| is_name(key) && is_mostly_common(key)).count();
    if !present.all(|member| is_alike(first, member)) || 2 * like_fields > members.len() {
        return false;
    }
    let has_data = members.iter().any(|(key, member)| is_data(key, member, at));
    if like_fields > 0 {
        return has_data && (first.is_object() || first.is_array());
    }
    let words = words(at.name);
    let is_named_as_map = is_plural(at.name) && !words.iter().any(|word| HOLDERS.has(word))
        || words.iter().any(|word| word == "by" || word == "map");
    // A caller needs the names of a request's fields, and sees those of a response anyway.
    match at.side {
        Side::Request => has_data || is_named_as_map || at.depth > 0 && members.len() > 1 && first.is_object(),
        Side::Response => true,
    }
}

fn is_alike(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Object(one), Value::Object(other)) => {
            2 * one.keys().filter(|key| other.contains_key(*key)).count() >= one.len().min(other.len())
        }
        _ => std::mem::discriminant(one) == std::mem::discriminant(other),
    }
}

/// Whether one key is a value.
fn is_data(key: &str, member: &Value, at: Position) -> bool {
    let is_argument = at.side == Side::Request && at.depth == 0;
    let is_repeated_within = || member.as_object().is_some_and(|record| record.values().any(|value| value == key));
    !at.values.admits_name(key)
        || !is_common(key)
            && (has_number(key) && member.is_object() || is_repeated_within() || !is_argument && at.values.has(key))
}

/// A long number in text is an id, which must keep its digits.
fn is_short_scalar(value: &Value) -> bool {
    value.is_boolean() || value.as_number().is_some_and(|it| it.as_str().len() < 12 && !it.as_str().contains('e'))
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.as_str().contains(['.', 'e', 'E']) => "number",
        Value::Number(_) => "integer",
        // Postman writes these where it made the collection from a document.
        Value::String(text) => match text.as_str() {
            "<integer>" | "<long>" => "integer",
            "<number>" | "<double>" | "<float>" => "number",
            "<boolean>" => "boolean",
            _ => "string",
        },
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn format_of(text: &str) -> Option<&'static str> {
    let fits = |(byte, wanted): (u8, u8)| match wanted {
        b'9' => byte.is_ascii_digit(),
        b'f' => byte.is_ascii_hexdigit(),
        _ => byte == wanted,
    };
    let opens_as = |form: &str| text.len() >= form.len() && text.bytes().zip(form.bytes()).all(fits);
    let has_zone = || text.ends_with('Z') || text[19..].contains(['+', '-']);
    match text.len() {
        10 if opens_as("9999-99-99") => Some("date"),
        36 if opens_as("ffffffff-ffff-ffff-ffff-ffffffffffff") => Some("uuid"),
        _ if opens_as("9999-99-99T99:99:99") && has_zone() => Some("date-time"),
        _ if text.contains(char::is_whitespace) => None,
        _ if text.starts_with("https://") || text.starts_with("http://") => Some("uri"),
        _ => text.split_once('@').filter(|(user, host)| !user.is_empty() && host.contains('.')).map(|_| "email"),
    }
}
