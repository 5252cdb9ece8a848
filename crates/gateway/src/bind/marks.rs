//! Finds the marks of a result in a write, since writing back a shortened or redacted value would destroy the real one.

use apilens_http::REDACTED;
use apilens_shape::has_cut_mark;
use serde_json::{Map, Value};

use super::Problem;

/// A problem for each argument that holds a mark.
pub(crate) fn marked(arguments: &Map<String, Value>) -> Vec<Problem> {
    let problem = |(name, value): (&String, &Value)| match () {
        () if has_cut_mark(name) => Some(Problem::Shortened("the record".into())),
        () if any_text(value, &has_cut_mark) => Some(Problem::Shortened(name.clone())),
        () => any_text(value, &|text| text.contains(REDACTED)).then(|| Problem::Redacted(name.clone())),
    };
    arguments.iter().filter_map(problem).collect()
}

/// Whether any text or key within `value` is marked.
fn any_text(value: &Value, is_marked: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => is_marked(text),
        Value::Array(items) => items.iter().any(|item| any_text(item, is_marked)),
        Value::Object(members) => members.iter().any(|(key, value)| is_marked(key) || any_text(value, is_marked)),
        _ => false,
    }
}
