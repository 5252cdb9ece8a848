//! How much of a tool list says the same thing again.

use std::cmp::Reverse;

use apilens_gateway::Tool;
use apilens_shape::count_tokens;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub struct Repeats {
    /// All copies after the first of each.
    pub tokens: usize,
    /// The costliest first.
    pub arguments: Vec<Repeat>,
}

/// An argument, or a field of one, that is defined more than once in the same words.
#[derive(Serialize)]
pub struct Repeat {
    pub name: String,
    pub copies: usize,
    /// The copies after the first.
    pub tokens: usize,
}

/// Copies by name and schema as JSON.
type Seen<'a> = IndexMap<(&'a str, String), usize>;

impl Repeats {
    pub fn of(tools: &[Tool], most_named: usize) -> Self {
        let mut seen = Seen::new();
        tools
            .iter()
            .filter_map(|tool| tool.input_schema.get("properties"))
            .for_each(|each| properties(each, &mut seen));
        let repeated = seen.into_iter().filter(|&(_, copies)| copies > 1).map(|((name, schema), copies)| Repeat {
            tokens: (copies - 1) * count_tokens(&format!("{name}\":{schema}")),
            name: name.into(),
            copies,
        });
        let mut arguments: Vec<_> = repeated.collect();
        arguments.sort_by_key(|repeat| Reverse(repeat.tokens));
        let tokens = arguments.iter().map(|repeat| repeat.tokens).sum();
        arguments.truncate(most_named);
        Self { tokens, arguments }
    }
}

/// Only the first copy is looked into, so that nothing counts twice.
fn properties<'a>(table: &'a Value, seen: &mut Seen<'a>) {
    for (name, schema) in table.as_object().into_iter().flatten() {
        let copies = seen.entry((name, schema.to_string())).or_default();
        *copies += 1;
        if *copies == 1 {
            within(schema, seen);
        }
    }
}

fn within<'a>(schema: &'a Value, seen: &mut Seen<'a>) {
    properties(&schema["properties"], seen);
    let choices = schema["anyOf"].as_array().into_iter().flatten();
    choices.chain(schema.get("items")).chain(schema.get("additionalProperties")).for_each(|inner| within(inner, seen));
}
