//! The records of one kind, and where an operation's answer holds them.

use apilens_shape::{Body, Media};
use apilens_spec::{Extra, Facts, Response, Schema, Side, Type};
use apilens_words::words;
use serde_json::Value;

use crate::among;
use crate::meaning::{Meaning, noun};
use crate::value::{INVENTED_KEY, Maker, Position, is_within, type_of, usual};
use apilens_spec::scalar;
use apilens_words::folded;

const WRAPPERS: &str = "data result item record response payload resource value";
const MAX_WRAPPERS: usize = 6;

/// An operation's answer before the request is taken into account.
pub(crate) struct Draft {
    pub body: Value,
    pub schema: Option<Schema>,
    is_example: bool,
}

impl Draft {
    /// `None` when the document tells nothing of the body.
    pub fn of(response: &Response, noun: &str, size: usize) -> Option<Self> {
        let schema = response.schema.clone();
        let example =
            response.example.as_ref().and_then(|example| example.value()).or_else(|| schema.as_ref()?.example());
        // Some documents put a reference where only a value can stand.
        let example = example.filter(|example| example.get("$ref").is_none());
        let takes_text = schema.as_ref().is_some_and(|schema| schema.is(Type::String));
        let example = example.map(|example| match example.as_str().filter(|_| !takes_text).map(serde_json::from_str) {
            Some(Ok(unquoted @ (Value::Object(_) | Value::Array(_)))) => unquoted,
            _ => example,
        });
        let is_example = example.is_some();
        let made = || Some(Maker::new(Side::Response, size, &[]).value(schema.as_ref()?, Position::record(noun, 0)));
        Some(Self { body: example.or_else(made)?, schema, is_example })
    }

    /// The keys that lead to the records, if this is a list. The shaper decides that, as it will when it pages.
    pub fn list_path(&self) -> Option<Vec<String>> {
        fn find(value: &Value, is_it: &impl Fn(&[Value]) -> bool) -> Option<Vec<String>> {
            match value {
                Value::Array(items) => is_it(items).then(Vec::new),
                Value::Object(members) => {
                    members.iter().find_map(|(key, member)| Some([vec![key.clone()], find(member, is_it)?].concat()))
                }
                _ => None,
            }
        }
        let list = Body::parse(&self.body.to_string(), Media::Json).list()?;
        find(&self.body, &|items| {
            items.len() == list.len && list.last.as_ref().is_none_or(|last| items.last() == Some(last))
        })
    }

    /// The keys that lead through wrappers such as `data` to the one record.
    pub fn record_path(&self, kind: &str) -> Vec<String> {
        let (mut path, mut value) = (vec![], &self.body);
        while let Some(members) = value.as_object().filter(|members| !members.contains_key("id") && members.len() <= 5)
        {
            let is_wrapper = |key: &str| among(WRAPPERS, &folded(key)) || noun(key) == kind;
            let inner = members.iter().find(|(key, member)| member.is_object() && is_wrapper(key));
            let Some((key, inner)) = inner.filter(|_| path.len() < MAX_WRAPPERS) else { break };
            path.push(key.clone());
            value = inner;
        }
        path
    }

    pub fn schema_at(&self, path: &[String]) -> Option<Schema> {
        path.iter().try_fold(self.schema.clone()?, |schema, key| property(&schema, key))
    }

    /// The list of records at `path`.
    pub fn listed(&self, path: &[String], noun: &str, size: usize) -> Records {
        let examples = at(&self.body, path).as_array().filter(|_| self.is_example).cloned().unwrap_or_default();
        let schema = self.schema_at(path).and_then(|list| list.choices().iter().find_map(Schema::items));
        Records { noun: noun.into(), schema, examples, size }
    }

    /// Records like the one at `path`.
    pub fn single(&self, path: &[String], noun: &str, size: usize) -> Records {
        let examples = self.is_example.then(|| at(&self.body, path).clone()).into_iter().collect();
        Records { noun: noun.into(), schema: self.schema_at(path), examples, size }
    }

    pub fn put(&mut self, path: &[String], value: Value) {
        if let Some(place) = path.iter().try_fold(&mut self.body, |body, key| body.get_mut(key)) {
            *place = value;
        }
    }
}

/// Records of one kind: the document's examples, then variations of them; or else values that fit the schema.
pub(crate) struct Records {
    pub noun: String,
    pub schema: Option<Schema>,
    pub examples: Vec<Value>,
    pub size: usize,
}

impl Records {
    /// The record at `index`, referring to those that are `named`.
    pub fn get(&self, index: usize, named: &[(String, String)]) -> Value {
        let (maker, at) = (Maker::new(Side::Response, self.size, named), Position::record(&self.noun, index));
        match (self.example(index), &self.schema) {
            (Some(Value::Object(members)), _) => {
                members.iter().map(|(name, value)| (name.clone(), self.varied(index, name, value))).collect()
            }
            (Some(example), _) => self.varied(index, "", example),
            (None, Some(schema)) => maker.value(schema, at),
            (None, None) => maker.scalar(&Facts::default(), None, at),
        }
    }

    /// One field of [`Self::get`], for a fraction of the work.
    pub fn field(&self, index: usize, name: &str) -> Value {
        let made = || {
            let choices = self.schema.as_ref()?.choices();
            let object = usual(&choices)?;
            let at = Position::record(&self.noun, index).member(name, object.property_names().count());
            Some(Maker::new(Side::Response, self.size, &[]).value(&object.property(name)?, at))
        };
        match self.example(index) {
            Some(example) => self.varied(index, name, &example[name]),
            None => made().unwrap_or_default(),
        }
    }

    /// Which record has this value at `path`.
    pub fn position(&self, path: &[String], value: &str) -> Option<usize> {
        (0..self.size).find(|index| scalar(&self.value_at(*index, path)) == value)
    }

    pub fn value_at(&self, index: usize, path: &[String]) -> Value {
        path.split_first().map(|(name, rest)| at(&self.field(index, name), rest).clone()).unwrap_or_default()
    }

    fn example(&self, index: usize) -> Option<&Value> {
        self.examples.get(index.checked_rem(self.examples.len())?)
    }

    /// The field `name` of the example that the record at `index` is made from, or for `""` all of it.
    fn varied(&self, index: usize, name: &str, example: &Value) -> Value {
        if index < self.examples.len() {
            return example.clone();
        }
        let schema =
            self.schema.as_ref().and_then(|one| if name.is_empty() { Some(one.clone()) } else { property(one, name) });
        // Identifiers count on from the last example's, so that no two are the same.
        let last = self.examples.last().and_then(|last| last.get(name));
        let last = last.filter(|last| Meaning::of(name, None).is_identifier() && type_of(last) == type_of(example));
        let at = Position::record(&self.noun, index).member(name, 1);
        vary(&Maker::new(Side::Response, self.size, &[]), last.unwrap_or(example), schema.as_ref(), at)
    }
}

/// Another value like `example`. Arrays, and objects that are records of their own, stay as they are.
fn vary(maker: &Maker, example: &Value, schema: Option<&Schema>, at: Position) -> Value {
    match (example, schema) {
        (Value::Object(members), _) if !members.contains_key("id") => {
            let varied = members.iter().map(|(name, member)| {
                let schema = schema.and_then(|schema| property(schema, name));
                (name.clone(), vary(maker, member, schema.as_ref(), at.member(name, 1)))
            });
            varied.collect()
        }
        (Value::Null | Value::Array(_) | Value::Object(_), _) => example.clone(),
        _ if example == "" => example.clone(),
        (_, Some(schema)) if !schema.values.is_empty() => maker.value(schema, at),
        _ => maker.scalar(schema.map_or(&Facts::default(), |schema| schema), Some(example.clone()), at),
    }
}

pub(crate) fn at<'a>(value: &'a Value, path: &[String]) -> &'a Value {
    path.iter().fold(value, |value, key| &value[key])
}

pub(crate) fn property(schema: &Schema, name: &str) -> Option<Schema> {
    schema.choices().iter().find_map(|choice| choice.property(name))
}

fn key_like(record: &Value, name: &str) -> Option<String> {
    let name = folded(name);
    record.as_object()?.keys().find(|key| !name.is_empty() && folded(key) == name).cloned()
}

/// The field that identifies `record` by `value`, where the path calls that `variable`.
pub(crate) fn key_field(record: &Value, variable: &str, value: &str) -> Option<String> {
    let last_word = words(variable).pop().unwrap_or_default();
    let takes_it = |key: &String| record[key].is_string() || record[key].is_number() && value.parse::<i128>().is_ok();
    let names = [variable, &last_word, "id", "uuid", "sid", "key", "slug", "login", "name"];
    names.iter().filter_map(|name| key_like(record, name)).find(takes_it)
}

/// The keys to the field that an argument names: `customer_id` may be that, `customer.id` or `customer`.
pub(crate) fn named_field(record: &Value, name: &str, value: &str) -> Option<Vec<String>> {
    let owner = || words(name).split_last().filter(|(last, _)| *last == "id").map(|(_, owner)| owner.concat());
    let key = key_like(record, name).or_else(|| key_like(record, &owner()?))?;
    match &record[&key] {
        inner @ Value::Object(_) => Some(vec![key, key_field(inner, name, value)?]),
        _ => Some(vec![key]),
    }
}

/// Writes `value` at `path`, as [`merge`] does.
pub(crate) fn stamp(record: &mut Value, schema: Option<&Schema>, path: &[String], value: Value) {
    let schema = path.iter().fold(schema.cloned(), |schema, key| property(&schema?, key));
    if let Some(field) = path.iter().try_fold(record, |record, key| record.get_mut(key)) {
        merge(field, schema.as_ref(), &value);
    }
}

/// Writes what was `given` over `own`, as far as it has a place there and is of the right type.
pub(crate) fn merge(own: &mut Value, schema: Option<&Schema>, given: &Value) {
    let choices = schema.map(Schema::choices).unwrap_or_default();
    let is_map = || {
        let is_open = |one: &Schema| !one.has_properties() && !matches!(one.extra(), Extra::Refused);
        !choices.is_empty() && choices.iter().all(is_open)
    };
    match (&mut *own, given) {
        (Value::Object(members), Value::Object(given)) if is_map() => {
            members.shift_remove(INVENTED_KEY);
            members.extend(given.clone());
        }
        (Value::Object(members), Value::Object(given)) => {
            for (name, value) in given {
                let property = choices.iter().find_map(|one| one.property(name)).filter(|one| !one.write_only);
                if property.is_some() && !members.contains_key(name) && !value.is_object() && !value.is_array() {
                    members.insert(name.clone(), Value::Null);
                }
                members.get_mut(name).into_iter().for_each(|member| merge(member, property.as_ref(), value));
            }
        }
        (Value::Array(items), Value::Array(given)) => {
            let schema = choices.iter().find_map(Schema::items);
            let merged = given.iter().enumerate().map(|(position, value)| {
                let mut item = items.get(position % items.len().max(1)).cloned().unwrap_or_default();
                merge(&mut item, schema.as_ref(), value);
                item
            });
            *items = merged.filter(|item| !item.is_null()).collect();
        }
        (_, Value::Null) if schema.is_none_or(|schema| schema.nullable) => *own = Value::Null,
        _ => {
            let declared = choices.iter().flat_map(|choice| choice.types.iter().copied());
            let kinds: Vec<_> =
                declared.chain(type_of(own).filter(|_| choices.iter().all(|one| one.types.is_empty()))).collect();
            let fits = |value: &Value| {
                type_of(value).is_some_and(|kind| kinds.is_empty() || kinds.iter().any(|one| is_within(kind, *one)))
                    && (choices.is_empty()
                        || choices.iter().any(|one| one.values.is_empty() || one.values.contains(value)))
            };
            // Paths and forms carry numbers and flags as text.
            let parsed = given.as_str().and_then(|text| serde_json::from_str(text).ok());
            if let Some(value) = [Some(given.clone()), parsed].into_iter().flatten().find(fits) {
                *own = value;
            }
        }
    }
}
