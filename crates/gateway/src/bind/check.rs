//! Mends and validates values against their schemas.
//!
//! A general validator would only say what is wrong. This one first tries the harmless readings (`"5"` for 5,
//! JSON as text), and words each problem so that the next try can succeed.

use std::collections::HashMap;
use std::mem::take;

use apilens_spec::prose::{plain, shorten};
use apilens_spec::{Body, Bound, Extra, Field, MediaKind, Schema, Side, Type, type_text};
use apilens_words::folded;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex_lite::Regex;
use serde_json::{Map, Number, Value, json};

use super::files::path_in;
use super::mend::{convert, is_of, is_same, may_be_quoted, takes_integer_or_text, unpack};
use super::upload::Upload;
use super::{Files, Problem};

/// Nested unions multiply the work; past these allowances the rest is left to the API.
const STEPS_PER_ARGUMENT: usize = 20_000;
const STEPS_PER_NODE: usize = 50;
const MAX_PROBLEMS: usize = 40;

pub(super) struct Checker<'a> {
    validates: bool,
    files: Files<'a>,
    body_kind: Option<MediaKind>,
    /// Whether a file goes into the body as it is.
    carries_bytes: bool,
    /// Whether the object at hand has a field such as `"encoding": "base64"`.
    is_beside_base64: bool,
    /// In a merge patch, `null` removes any field.
    keeps_nulls: bool,
    patterns: HashMap<String, Option<Regex>>,
    steps_left: usize,
    pub problems: Vec<Problem>,
    pub dropped_nulls: Vec<String>,
}

/// A value's name and meaning, for messages.
#[derive(Clone, Copy)]
struct Named<'a> {
    path: &'a str,
    description: &'a str,
}

impl Named<'_> {
    fn child(self, name: &str) -> String {
        if self.path.is_empty() { name.into() } else { format!("{}.{name}", self.path) }
    }
}

/// A value as one member of a union reads it.
struct Reading {
    /// How many problems it has, and whether it had to be mended.
    distance: (usize, bool),
    mended: Value,
    problems: Vec<Problem>,
    dropped_nulls: Vec<String>,
}

impl<'a> Checker<'a> {
    pub fn new(validates: bool, files: Files<'a>) -> Self {
        let (patterns, problems, dropped_nulls) = Default::default();
        Self {
            validates,
            files,
            body_kind: None,
            carries_bytes: false,
            is_beside_base64: false,
            keeps_nulls: !validates,
            patterns,
            steps_left: 0,
            problems,
            dropped_nulls,
        }
    }

    pub fn enter_body(&mut self, body: &Body) {
        let is_yaml = body.kind == MediaKind::Text && body.is_structured() && body.xml.is_none();
        self.body_kind = Some(if is_yaml { MediaKind::Json } else { body.kind });
        self.carries_bytes = body.kind == MediaKind::Multipart || !body.is_structured();
        self.keeps_nulls |= body.media_type.contains("merge-patch");
    }

    /// The value as it should be sent.
    pub fn value(&mut self, path: &str, schema: &Schema, description: &str, value: &Value) -> Value {
        self.steps_left = STEPS_PER_ARGUMENT + STEPS_PER_NODE * nodes(value);
        self.one_of(Named { path, description }, schema, &schema.choices(), value)
    }

    fn field(&mut self, path: &str, schema: &Schema, value: &Value) -> Value {
        self.one_of(Named { path, description: &schema.meaning() }, schema, &schema.choices(), value)
    }

    fn report(&mut self, named: Named, reason: &str) {
        if self.validates && self.problems.len() < MAX_PROBLEMS {
            self.problems.push(Problem::invalid(named.path, format!("{reason}{}", meaning(named.description))));
        }
    }

    /// The first choice that takes the value as it is, else the first that takes it mended, else the closest one's problems.
    fn one_of(&mut self, named: Named, schema: &Schema, choices: &[Schema], value: &Value) -> Value {
        self.steps_left = self.steps_left.saturating_sub(1);
        if self.steps_left == 0 || value.is_null() && (self.keeps_nulls || takes_null(schema)) {
            return value.clone();
        }
        let subtype = schema.subtype(|name| value.get(name)).map(|subtype| subtype.choices());
        let choices = subtype.as_deref().unwrap_or(choices);
        let mut candidates: Vec<_> = choices.iter().filter(|choice| !contradicts_tag(choice, value)).collect();
        if candidates.len() < choices.len()
            && !candidates.iter().any(|choice| choice.types.is_empty() || choice.is(Type::Object))
        {
            // A tag that names no member is best explained by the values of all.
            if choices.len() > 1
                && let Some(Field { name, schema, .. }) = unlisted_tag(schema, value)
            {
                self.field(&named.child(&name), &schema, &value[&name]);
                return value.clone();
            }
            candidates = choices.iter().collect();
        }
        let Some(best) = self.closest(named, &candidates, value) else {
            let is_enum = choices.iter().all(|choice| !choice.values.is_empty());
            let expected = shorten(&type_text(schema), 1500);
            self.report(named, &format!("{} is not {}{expected}", brief(value), if is_enum { "one of " } else { "" }));
            return value.clone();
        };
        self.problems.extend(best.problems.into_iter().take(MAX_PROBLEMS.saturating_sub(self.problems.len())));
        self.dropped_nulls.extend(best.dropped_nulls);
        best.mended
    }

    fn closest(&mut self, named: Named, choices: &[&Schema], value: &Value) -> Option<Reading> {
        let outer = (take(&mut self.problems), take(&mut self.dropped_nulls));
        let mut best: Option<Reading> = None;
        for choice in choices {
            let Some(mended) = self.single(named, choice, value) else { continue };
            let (problems, dropped_nulls) = (take(&mut self.problems), take(&mut self.dropped_nulls));
            let distance = (problems.len(), choices.len() > 1 && mended != *value);
            if best.as_ref().is_none_or(|best| distance < best.distance) {
                best = Some(Reading { distance, mended, problems, dropped_nulls });
            }
            if distance == (0, false) {
                break;
            }
        }
        (self.problems, self.dropped_nulls) = outer;
        best
    }

    /// `None` when the value is of another type or outside the enum.
    fn single(&mut self, named: Named, schema: &Schema, value: &Value) -> Option<Value> {
        if let Some(file) = self.file(named, schema, value) {
            return Some(file);
        }
        // Even where the type says otherwise, or no value could pass.
        if schema.values.contains(value) || takes_integer_or_text(schema) && is_of(value, Type::Integer) {
            return Some(value.clone());
        }
        let converted = if schema.types.is_empty() || schema.types.iter().any(|kind| is_of(value, *kind)) {
            None
        } else {
            Some(schema.types.iter().find_map(|kind| self.mend(named, value, *kind, schema))?)
        };
        let value = converted.as_ref().unwrap_or(value);
        if !schema.values.is_empty() && !schema.values_are_open {
            // Without a type, only the listed value tells whether it is text.
            let listed = schema.values.iter().find(|listed| self.validates && is_same(listed, value))?;
            return Some(if schema.types.is_empty() { listed } else { value }.clone());
        }
        match value {
            Value::Object(members) => return Some(self.object(named, schema, members).into()),
            Value::Array(items) => return Some(self.array(named, schema, items).into()),
            Value::String(text) => self.text(named, schema, text),
            Value::Number(number) => self.number(named, schema, number),
            Value::Bool(_) | Value::Null => {}
        }
        Some(value.clone())
    }

    /// The value as another type, where that cannot change what it means. Without validation nothing is mended.
    fn mend(&self, named: Named, value: &Value, kind: Type, schema: &Schema) -> Option<Value> {
        // Outside JSON, a number and its digits are the same bytes.
        let is_quoting = self.body_kind == Some(MediaKind::Json) && kind == Type::String;
        let keeps_meaning = !is_quoting || value.as_number().is_none_or(|number| may_be_quoted(number, schema));
        let takes_json_text =
            kind == Type::String && (value.is_object() || value.is_array()) && named.description.contains("JSON");
        convert(value, kind, schema)
            .or_else(|| takes_json_text.then(|| value.to_string().into()))
            .filter(|_| self.validates && keeps_meaning)
    }

    /// An upload stays as it is for a body that carries bytes, and becomes Base64 for one that cannot.
    fn file(&mut self, named: Named, schema: &Schema, value: &Value) -> Option<Value> {
        self.body_kind.filter(|_| schema.is(Type::String))?;
        let is_base64 = matches!(schema.format.as_deref(), Some("byte" | "base64"));
        // Neither the name of a file nor an upload that was written as text must be sent as the content.
        let reference = |text: &str| match unpack(text) {
            Some(json) => Upload::unasked(&json).is_some().then_some(json),
            None => Some(json!({"file": path_in(text, self.files).filter(|_| self.validates)?})),
        };
        let is_file = is_base64 || schema.is_binary();
        let unpacked = value.as_str().filter(|_| is_file).and_then(reference);
        let value = unpacked.as_ref().unwrap_or(value);
        let is_told = || self.is_beside_base64 || folded(named.description).contains("base64");
        let is_base64 = is_base64 || !is_file && value.is_object() && is_told();
        let is_file = is_file || is_base64;
        let upload = if is_file { Upload::of(value)? } else { Upload::unasked(value)? };
        if self.carries_bytes && !is_base64 {
            return Some(value.clone());
        }
        is_file.then(|| match upload.bytes(self.files) {
            Ok(bytes) => BASE64_STANDARD.encode(bytes).into(),
            Err(cause) => {
                self.problems.push(Problem::File { path: named.path.into(), cause });
                Value::Null
            }
        })
    }

    fn object(&mut self, named: Named, schema: &Schema, members: &Map<String, Value>) -> Map<String, Value> {
        let mut mended = Map::new();
        let says_base64 = members.values().any(|value| value == "base64");
        for (name, value) in members {
            let path = named.child(name);
            self.is_beside_base64 = says_base64;
            let (property, is_named) = match (schema.property(name), schema.extra()) {
                (Some(property), _) => (property, true),
                (None, Extra::Allowed(values)) => (values, false),
                // Strict tool schemas make a model write null for the fields of a union's other members.
                (None, _) if value.is_null() && !self.keeps_nulls && schema.has_properties() => {
                    self.dropped_nulls.push(path);
                    continue;
                }
                (None, extra) => {
                    let mut absent = schema.property_names().filter(|known| !members.contains_key(*known));
                    let is_slip = absent.any(|known| is_misspelling(name, known));
                    if (is_slip || matches!(extra, Extra::Refused)) && !schema.required.contains(name) {
                        let known = shorten(&schema.property_names().collect::<Vec<_>>().join(", "), 600);
                        self.report(
                            Named { path: &path, description: "" },
                            &format!("there is no such field. Its fields: {known}"),
                        );
                    }
                    mended.insert(name.clone(), value.clone());
                    continue;
                }
            };
            if value.is_null()
                && is_named
                && !self.keeps_nulls
                && !takes_null(&property)
                && !schema.required.contains(name)
            {
                self.dropped_nulls.push(path);
            } else if property.read_only || value.is_null() && !is_named {
                mended.insert(name.clone(), value.clone());
            } else {
                mended.insert(name.clone(), self.field(&path, &property, value));
            }
        }
        for name in schema.required.iter().filter(|name| self.validates && !members.contains_key(*name)) {
            if let Some(property) = schema.property(name).filter(|property| !property.read_only) {
                self.problems.push(missing(&named.child(name), &property, &property.meaning()));
            }
        }
        mended
    }

    fn array(&mut self, named: Named, schema: &Schema, items: &[Value]) -> Vec<Value> {
        self.count(named, items.len(), schema.min_items, schema.max_items, "items");
        let Some(item_schema) = schema.items() else { return items.to_vec() };
        let choices = item_schema.choices();
        let items = items.iter().enumerate();
        items
            .map(|(index, item)| {
                self.one_of(Named { path: &format!("{}[{index}]", named.path), ..named }, &item_schema, &choices, item)
            })
            .collect()
    }

    fn text(&mut self, named: Named, schema: &Schema, text: &str) {
        if schema.min_length.or(schema.max_length).is_some() {
            self.count(named, text.chars().count(), schema.min_length, schema.max_length, "characters");
        }
        let Some(pattern) = &schema.pattern else { return };
        // Dialects differ on which letters and spaces outside ASCII these classes hold.
        if !text.is_ascii() && [r"\s", r"\w", r"\d", r"\b"].iter().any(|class| pattern.contains(class)) {
            return;
        }
        // A pattern in a dialect that does not compile here, or written as `/…/`, is left to the API.
        let compile = || Regex::new(pattern).ok().filter(|_| !pattern.starts_with('/'));
        if self
            .patterns
            .entry(pattern.clone())
            .or_insert_with(compile)
            .as_ref()
            .is_some_and(|regex| !regex.is_match(text))
        {
            self.report(named, &format!("{} does not match /{}/", brief(&text.into()), shorten(pattern, 300)));
        }
    }

    fn count(&mut self, named: Named, count: usize, min: Option<u64>, max: Option<u64>, unit: &str) {
        if let Some(min) = min.filter(|min| (count as u64) < *min) {
            self.report(named, &format!("it has {count} {unit} and needs at least {min}"));
        }
        if let Some(max) = max.filter(|max| count as u64 > *max) {
            self.report(named, &format!("it has {count} {unit} and may have at most {max}"));
        }
    }

    fn number(&mut self, named: Named, schema: &Schema, number: &Number) {
        use std::cmp::Ordering::{Equal, Greater, Less};
        for (bound, beyond, words) in
            [(&schema.minimum, Less, ["at least", "above"]), (&schema.maximum, Greater, ["at most", "below"])]
        {
            let Some(Bound { value, exclusive }) = bound else { continue };
            let order = match (number.as_i128(), value.as_i128()) {
                (Some(own), Some(limit)) => Some(own.cmp(&limit)),
                _ => number.as_f64().zip(value.as_f64()).and_then(|(own, limit)| own.partial_cmp(&limit)),
            };
            if order == Some(beyond) || *exclusive && order == Some(Equal) {
                self.report(named, &format!("{number} must be {} {value}", words[usize::from(*exclusive)]));
            }
        }
    }
}

pub(super) fn missing(path: &str, schema: &Schema, description: &str) -> Problem {
    Problem::Missing {
        path: path.into(),
        expected: format!("{}{}", shorten(&type_text(schema), 600), meaning(description)),
    }
}

/// Advice often comes last in a description, so it is given whole within reason.
fn meaning(description: &str) -> String {
    if description.is_empty() { String::new() } else { format!("  // {}", shorten(&plain(description), 800)) }
}

fn brief(value: &Value) -> String {
    shorten(&value.to_string(), 80)
}

fn takes_null(schema: &Schema) -> bool {
    schema.nullable
        || schema.choices().iter().any(|choice| choice.nullable || choice.types.is_empty() && choice.values.is_empty())
}

fn nodes(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(nodes).sum(),
        Value::Object(members) => members.values().map(nodes).sum(),
        _ => 0,
    }
}

/// The required field of a union whose value none of its members takes.
fn unlisted_tag(union: &Schema, value: &Value) -> Option<Field> {
    let is_unlisted = |field: &Field| value[&field.name].is_string() && !is_listed(&field.schema, &value[&field.name]);
    union.fields(Side::Request).into_iter().find(|field| field.required && is_unlisted(field))
}

/// Whether a value is among those of an enum, or the schema is none.
fn is_listed(schema: &Schema, value: &Value) -> bool {
    schema
        .choices()
        .iter()
        .any(|choice| choice.values.is_empty() || choice.values_are_open || choice.values.contains(value))
}

/// Whether the value's discriminating field names another member of the union.
fn contradicts_tag(choice: &Schema, value: &Value) -> bool {
    let is_other_tag = |(name, value): (&String, &Value)| {
        value.is_string() && choice.property(name).is_some_and(|tag| tag.values.len() == 1 && tag.values[0] != *value)
    };
    value.as_object().is_some_and(|members| members.iter().any(is_other_tag))
}

/// Objects may hold fields that the document omits, so only a near miss of a known name counts as a slip.
fn is_misspelling(typed: &str, known: &str) -> bool {
    let fold = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let (typed, known) = (fold(typed), fold(known));
    typed == known
        || (5..100).contains(&typed.len())
            && !typed.ends_with(|c: char| c.is_ascii_digit())
            && strsim::damerau_levenshtein(&typed, &known) == 1
}
