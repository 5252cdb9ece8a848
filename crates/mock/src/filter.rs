//! The arguments of a list that name a field of its records.

use std::cmp::Ordering;

use apilens_spec::{Argument, Type};
use apilens_words::words;
use serde_json::Value;

use crate::among;
use crate::asked::Asked;
use crate::controls::Controls;
use crate::meaning::index_of;
use crate::records::{Records, named_field, property};
use apilens_spec::scalar;

/// What a request's arguments ask of the records.
#[derive(Default)]
pub(crate) struct Filters {
    tests: Vec<Test>,
    /// Values that no record could have by itself, and that are therefore written into all of them.
    pub stamps: Vec<(Vec<String>, String)>,
}

struct Test {
    path: Vec<String>,
    /// How the field may compare with one of `values`.
    accepted: &'static [Ordering],
    values: Vec<String>,
}

impl Filters {
    pub fn of(asked: &Asked, controls: &Controls, records: &Records) -> Self {
        let (mut filters, first) = (Self::default(), records.get(0, &[]));
        // A bare `id` in the path is the parent's.
        for (name, value) in asked.path.iter().filter(|(name, _)| !among("id name key", name)) {
            let Some(path) = named_field(&first, name, value) else { continue };
            match index_of(value, records.size) {
                Some(_) => filters.tests.push(Test { path, accepted: &[Ordering::Equal], values: vec![value.clone()] }),
                None => filters.stamps.push((path, value.clone())),
            }
        }
        for argument in asked.operation.arguments.iter().filter(|argument| !controls.includes(argument)) {
            let Some(test) = Test::of(argument, asked.values(argument), &first) else { continue };
            let field = records.schema.as_ref().and_then(|schema| property(schema, &test.path[0]));
            let is_unlisted = !argument.schema.values.is_empty() && field.is_none_or(|field| field.values.is_empty());
            match is_unlisted {
                true => filters.stamps.push((test.path, test.values[0].clone())),
                false => filters.tests.push(test),
            }
        }
        filters
    }

    pub fn admit(&self, records: &Records, index: usize) -> bool {
        self.tests.iter().all(|test| test.passes(&records.value_at(index, &test.path)))
    }
}

impl Test {
    fn of(argument: &Argument, mut values: Vec<String>, record: &Value) -> Option<Self> {
        use Ordering::{Equal, Greater, Less};
        if argument.schema.is(Type::Array) {
            values = values.iter().flat_map(|list| list.split(',')).map(Into::into).collect();
        }
        let value = values.first().filter(|value| !among("all any *", value))?;
        let mut words = words(&argument.name);
        words.retain(|word| !among("filter query body", word));
        if let Some(path) = named_field(record, &words.join("_"), value) {
            return Some(Self { path, accepted: &[Equal], values });
        }
        let comparison = |word: &String| match &**word {
            "min" | "gte" | "since" | "from" => Some(&[Greater, Equal][..]),
            "max" | "lte" | "until" | "to" => Some(&[Less, Equal][..]),
            "after" | "gt" => Some(&[Greater][..]),
            "before" | "lt" => Some(&[Less][..]),
            _ => None,
        };
        let accepted = words.iter().find_map(comparison)?;
        words.retain(|word| comparison(word).is_none());
        let name = Some(words.join("_")).filter(|name| !name.is_empty())?;
        let path = named_field(record, &name, value).or_else(|| named_field(record, &format!("{name}_at"), value))?;
        Some(Self { path, accepted, values })
    }

    fn passes(&self, field: &Value) -> bool {
        let compare = |wanted: &String| match (field.as_f64(), wanted.parse::<f64>()) {
            (Some(own), Ok(wanted)) => own.total_cmp(&wanted),
            _ => scalar(field).to_lowercase().cmp(&wanted.to_lowercase()),
        };
        match field {
            Value::Null => false,
            Value::Array(items) => items.iter().any(|item| self.passes(item)),
            Value::Object(members) => members.values().any(|member| self.passes(member)),
            _ => self.values.iter().any(|wanted| self.accepted.contains(&compare(wanted))),
        }
    }
}
