//! Says how two documents differ, in terms of operations.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::routing::METHODS;

/// Places named on one line before the rest are only counted.
const PLACES_SHOWN: usize = 6;

/// One line for each operation that was added, removed or changed, then one for each other part that changed.
///
/// An operation also counts as changed when a schema that it refers to did. The list is empty exactly when the
/// documents are equal; the order of an object's keys does not count.
pub fn changes(old: &Value, new: &Value) -> Vec<String> {
    let (before, after) = (operations(old), operations(new));
    let mut lines = Vec::new();
    for (name, operation) in &after {
        match before.get(name) {
            None => lines.push(format!("added {name}")),
            Some(earlier) => lines.extend(Comparison::new(old, new).line(name, earlier, operation)),
        }
    }
    lines.extend(before.keys().filter(|name| !after.contains_key(*name)).map(|name| format!("removed {name}")));

    let explained = !lines.is_empty();
    for key in keys(old, new) {
        if !(explained && matches!(key, "paths" | "components" | "tags")) {
            lines.extend(Comparison::new(old, new).line(key, &old[key], &new[key]));
        }
    }
    if lines.is_empty() && old != new {
        lines.push("changed the document".to_owned());
    }
    lines
}

fn operations(document: &Value) -> IndexMap<String, &Value> {
    let paths = document["paths"].as_object().into_iter().flatten();
    paths
        .flat_map(|(path, item)| {
            METHODS
                .iter()
                .filter_map(move |method| Some((format!("{} {path}", method.to_uppercase()), item.get(method)?)))
        })
        .collect()
}

fn keys<'v>(old: &'v Value, new: &'v Value) -> IndexSet<&'v str> {
    [new, old].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys().map(String::as_str)).collect()
}

struct Comparison<'v> {
    documents: [&'v Value; 2],
    followed: IndexSet<&'v str>,
    path: Vec<&'v str>,
    places: Vec<String>,
}

impl<'v> Comparison<'v> {
    fn new(old: &'v Value, new: &'v Value) -> Self {
        Self { documents: [old, new], followed: IndexSet::new(), path: Vec::new(), places: Vec::new() }
    }

    fn line(mut self, name: &str, old: &'v Value, new: &'v Value) -> Option<String> {
        self.compare(Some(old), Some(new));
        let hidden = self.places.len().saturating_sub(PLACES_SHOWN);
        self.places.truncate(PLACES_SHOWN);
        if hidden > 0 {
            self.places.push(format!("and {hidden} more"));
        }
        (!self.places.is_empty()).then(|| format!("changed {name}: {}", self.places.join(", ")))
    }

    fn compare(&mut self, old: Option<&'v Value>, new: Option<&'v Value>) {
        match (old, new) {
            (None, None) => {}
            (None, Some(_)) => self.note("added"),
            (Some(_), None) => self.note("removed"),
            (Some(old @ Value::Object(_)), Some(new @ Value::Object(_))) => {
                for key in keys(old, new) {
                    self.within(key, old.get(key), new.get(key));
                }
                if let Some(target) = new["$ref"].as_str().and_then(|target| target.strip_prefix('#'))
                    && old["$ref"] == new["$ref"]
                    && self.followed.insert(target)
                {
                    self.compare(self.documents[0].pointer(target), self.documents[1].pointer(target));
                }
            }
            (Some(Value::Array(old)), Some(Value::Array(new))) if old.iter().chain(new).all(Value::is_object) => {
                self.compare_lists(old, new);
            }
            (Some(old), Some(new)) if old != new => {
                let values = format!("{old} -> {new}");
                self.note(if values.len() <= 60 { &values } else { "differs" });
            }
            _ => {}
        }
    }

    /// Pairs parameters by name, and the branches of a union by position.
    fn compare_lists(&mut self, old: &'v [Value], new: &'v [Value]) {
        let named = |list: &'v [Value]| -> Option<IndexMap<_, _>> {
            list.iter().map(|item| Some(((item["name"].as_str()?, item["in"].as_str()), item))).collect()
        };
        if let (Some(old), Some(new)) = (named(old), named(new)) {
            for key in new.keys().chain(old.keys()).collect::<IndexSet<_>>() {
                self.within(key.0, old.get(key).copied(), new.get(key).copied());
            }
        } else {
            (0..old.len().max(new.len())).for_each(|index| self.compare(old.get(index), new.get(index)));
        }
    }

    fn within(&mut self, key: &'v str, old: Option<&'v Value>, new: Option<&'v Value>) {
        self.path.push(key);
        self.compare(old, new);
        self.path.pop();
    }

    fn note(&mut self, what: &str) {
        let mut names = Vec::new();
        let mut is_field = false;
        for (index, &key) in self.path.iter().enumerate() {
            let is_scaffolding = !is_field && matches!(key, "content" | "application/json" | "schema" | "properties");
            if !is_scaffolding || index + 1 == self.path.len() {
                names.push(key);
            }
            is_field = !is_field && key == "properties";
        }
        self.places.push(format!("{} {what}", names.join(".")).trim_start().to_owned());
    }
}
