//! Compares what a view shows with the original, and what it lost with what its last line declares.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

/// The members that are missing from what was shown, each with its path through arrays.
#[derive(Debug, Default)]
pub struct Losses(pub Vec<(Vec<String>, Value)>);

/// What stands before and after a mark, and how much the mark stands for.
fn cut(text: &str) -> Option<(&str, usize, &str)> {
    text.match_indices("…[+").find_map(|(at, opening)| {
        let (left, end) = text[at + opening.len()..].split_once(']')?;
        Some((&text[..at], left.parse().ok()?, end))
    })
}

impl Losses {
    /// Whether `shown` is `original` but for losses that are marked and rightly counted.
    pub fn compare(&mut self, shown: &Value, original: &Value, path: &[String]) -> bool {
        match (shown, original) {
            _ if shown == original => true,
            (Value::String(shown), Value::String(original)) => cut(shown).is_some_and(|(start, left, end)| {
                let length = start.chars().count() + left + end.chars().count();
                original.starts_with(start) && original.ends_with(end) && length == original.chars().count()
            }),
            (Value::Array(shown), Value::Array(original)) => {
                let (kept, left) = match shown.last().and_then(Value::as_str).and_then(cut) {
                    Some(("", left, "")) => (&shown[..shown.len() - 1], left),
                    _ => (&shown[..], 0),
                };
                // An array of mixed items is one value, which has no fields to name. Its marks declare what it lost.
                let within_value = &mut Self::default();
                let losses = if original.iter().all(Value::is_object) { self } else { within_value };
                kept.len() + left == original.len()
                    && kept.iter().zip(original).all(|(a, b)| losses.compare(a, b, path))
            }
            (Value::Object(shown), Value::Object(original)) => {
                let mut shown = shown.clone();
                let left = shown.remove("…+").unwrap_or(json!(0));
                left == json!(original.len() - shown.len()) && self.compare_members(&shown, original, path)
            }
            _ => false,
        }
    }

    pub fn compare_members(&mut self, shown: &Map<String, Value>, all: &Map<String, Value>, path: &[String]) -> bool {
        shown.keys().all(|key| all.contains_key(key))
            && all.iter().all(|(key, value)| {
                let path = [path, std::slice::from_ref(key)].concat();
                let Some(shown) = shown.get(key) else {
                    self.0.push((path, value.clone()));
                    return true;
                };
                self.compare(shown, value, &path)
            })
    }
}

/// What the line `_omitted:` admits to.
#[derive(Debug, Default)]
pub struct Declared {
    paths: Vec<String>,
    unnamed: usize,
    links: bool,
    empty_values: bool,
}

impl Declared {
    pub fn by(view: &str) -> Self {
        let line = view.lines().last().and_then(|last| last.strip_prefix("_omitted: ")).unwrap_or_default();
        let mut declared = Self::default();
        for part in line.split(", ") {
            match part.split_once(' ').and_then(|(count, _)| count.parse().ok()) {
                Some(count) => declared.unnamed = count,
                None if part == "links" => declared.links = true,
                None if part == "empty values" => declared.empty_values = true,
                None => declared.paths = paths(part),
            }
        }
        declared
    }

    /// Whether no more fields are lost without a name or a kind than it counts.
    pub fn covers(&self, losses: &Losses) -> bool {
        let undeclared = losses.0.iter().filter(|(path, value)| !self.covers_one(&path.join("."), value));
        undeclared.map(|(path, _)| path).collect::<BTreeSet<_>>().len() <= self.unnamed
    }

    fn covers_one(&self, path: &str, value: &Value) -> bool {
        let is_named = |name: &String| {
            let name = name.strip_suffix(".*").unwrap_or(name);
            name == "*" || format!("{path}.").starts_with(&format!("{name}."))
        };
        match value {
            _ if self.paths.iter().any(is_named) => true,
            Value::Object(members) if !members.is_empty() => {
                members.iter().all(|(key, value)| self.covers_one(&format!("{path}.{key}"), value))
            }
            // Only an array's first items are looked at.
            Value::Array(items) if !items.is_empty() => self.covers_one(path, &items[0]),
            Value::String(text) if text.starts_with("https://") => self.links,
            _ => self.empty_values && [json!(null), json!(""), json!([]), json!({})].contains(value),
        }
    }
}

/// The paths in a list such as `a "b c" d.{e,f}`.
fn paths(names: &str) -> Vec<String> {
    let (mut paths, mut parent, mut name, mut rest) = (Vec::new(), String::new(), String::new(), names);
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            '"' => {
                let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
                name += &strings.next().unwrap().unwrap();
                length = strings.byte_offset();
            }
            '{' => parent = std::mem::take(&mut name),
            ' ' | ',' | '}' => {
                paths.extend((!name.is_empty()).then(|| parent.clone() + &std::mem::take(&mut name)));
                parent.truncate(if next == ',' { parent.len() } else { 0 });
            }
            _ => name.push(next),
        }
        rest = &rest[length..];
    }
    paths.extend((!name.is_empty()).then_some(name));
    paths
}

#[test]
fn a_footer_excuses_only_what_it_names_or_counts() {
    let lost = |paths: &[&str]| {
        Losses(paths.iter().map(|path| (path.split('.').map(String::from).collect(), json!(1))).collect())
    };
    let declared = Declared::by(r#"_omitted: id "a b" user.{name,at}, 1 more field, links"#);
    assert!(declared.covers(&lost(&["id", "a b", "user.at", "total"])));
    assert!(!declared.covers(&lost(&["total", "name"])));
    assert!(!Declared::by("_omitted: links, empty values").covers(&lost(&["id"])));
}
