//! `{{variables}}`, which a collection, a folder or a request may set.

use std::collections::HashMap;

use serde_json::Value;

use crate::call::{items, text};
use crate::privacy::RecordedValues;

/// Variables may refer to each other, even in a circle.
const MAX_DEPTH: usize = 8;
/// How many variables one text may expand to, and how many bytes they may add to it.
const MAX_EXPANSIONS: usize = 1000;
const MAX_ADDED_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Variables<'a> {
    own: HashMap<String, Variable>,
    outer: Option<&'a Variables<'a>>,
}

struct Variable {
    value: String,
    is_secret: bool,
}

impl<'a> Variables<'a> {
    /// Adds a list of variables to the outer ones, and tells `values` what they hold.
    pub fn within(outer: &'a Self, list: &Value, values: &mut RecordedValues) -> Self {
        let mut own = HashMap::new();
        for variable in items(list) {
            let (name, value) = (text(variable.get("key").unwrap_or(&variable["id"])), text(&variable["value"]));
            let is_secret = variable["type"] == "secret" || variable["secret"] == true;
            if is_secret {
                values.learn_private(&value)
            } else {
                values.learn_variable(&name, &value)
            }
            if !value.is_empty() && !super::is_disabled(variable) {
                own.insert(name, Variable { value, is_secret });
            }
        }
        Self { own, outer: Some(outer) }
    }

    fn get(&self, name: &str) -> Option<&Variable> {
        self.own.get(name).or_else(|| self.outer?.get(name))
    }

    /// The text with each variable that has a value replaced by it.
    pub fn fill(&self, text: &str) -> String {
        self.fill_where(text, &|_| true)
    }

    /// The same, for text that the document may hold.
    pub fn fill_openly(&self, text: &str) -> String {
        self.fill_where(text, &|variable| !variable.is_secret)
    }

    /// The value of one variable, with those that it refers to left as they are.
    pub fn open_value(&self, name: &str) -> Option<&str> {
        self.get(name).filter(|variable| !variable.is_secret).map(|variable| variable.value.as_str())
    }

    fn fill_where(&self, text: &str, admits: &dyn Fn(&Variable) -> bool) -> String {
        let (mut text, mut expansions, mut added) = (text.to_owned(), 0, 0);
        for _ in 0..MAX_DEPTH {
            let before = expansions;
            text = replace(&text, |name| {
                let variable = self.get(name).filter(|variable| admits(variable))?;
                added += variable.value.len();
                (expansions < MAX_EXPANSIONS && added <= MAX_ADDED_BYTES).then(|| {
                    expansions += 1;
                    variable.value.clone()
                })
            });
            if expansions == before {
                break;
            }
        }
        text
    }
}

/// Replaces each `{{name}}` for which `value` has one.
pub(super) fn replace(text: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let mut replaced = String::with_capacity(text.len());
    for piece in text.split_inclusive("}}") {
        let marked = piece.strip_suffix("}}").and_then(|piece| piece.rsplit_once("{{"));
        let marked = marked.filter(|(_, name)| !name.contains(['{', '}']));
        match marked.and_then(|(before, name)| Some((before, value(name)?))) {
            Some((before, value)) => replaced.extend([before, &value]),
            None => replaced.push_str(piece),
        }
    }
    replaced
}
