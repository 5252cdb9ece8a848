//! OpenAPI Overlay 1.0 and 1.1.

use serde_json::Value;
use serde_json_path::JsonPath;

use crate::json::unescape_step;
use crate::{Error, Finding};

/// The JSONPath library's work multiplies with each level of brackets, and with each `..`.
const MAX_BRACKET_LEVELS: usize = 8;
const MAX_DESCENTS: usize = 4;

/// Applies an overlay's actions in order. An action that matches nothing is a finding.
pub fn apply_overlay(document: &mut Value, overlay: &Value) -> Result<Vec<Finding>, Error> {
    let version = overlay.get("overlay").ok_or_else(|| Error::Overlay("it has no `overlay` version".into()))?;
    if !version.to_string().trim_matches('"').starts_with("1.") {
        return Err(Error::Overlay(format!("version {version} is not 1.0 or 1.1")));
    }
    let actions = overlay["actions"].as_array().ok_or_else(|| Error::Overlay("it has no `actions` list".into()))?;
    let mut findings = vec![];
    for (number, action) in (1..).zip(actions) {
        let matches = apply(document, action).map_err(|fault| Error::Overlay(format!("action {number}: {fault}")))?;
        if matches == 0 {
            findings.push(Finding::new(
                format!("overlay action {number}"),
                format!("{} matches nothing", action["target"]),
            ));
        }
    }
    Ok(findings)
}

fn apply(document: &mut Value, action: &Value) -> Result<usize, String> {
    let mut targets = select(document, action, "target")?;
    if action["remove"] == true {
        // Deeper nodes and later items go first, so that the other pointers stay true.
        targets.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        for pointer in &targets {
            remove(document, pointer)?;
        }
        return Ok(targets.len());
    }
    let update = match (action.get("update"), action.get("copy")) {
        (Some(update), _) => update.clone(),
        (None, Some(_)) => match select(document, action, "copy")?.as_slice() {
            [source] => document.pointer(source).cloned().unwrap_or_default(),
            sources => return Err(format!("`copy` must match one node, and matches {}", sources.len())),
        },
        (None, None) => Value::Null,
    };
    for pointer in targets.iter().filter(|_| action.get("update").or(action.get("copy")).is_some()) {
        match (document.pointer_mut(pointer), &update) {
            (Some(Value::Array(items)), item) if !item.is_array() => items.push(item.clone()),
            (Some(Value::Object(_)), other) if !other.is_object() => {
                return Err(format!("`{pointer}` is an object, so its update must be one too"));
            }
            (Some(target), _) => merge(target, &update),
            (None, _) => {}
        }
    }
    Ok(targets.len())
}

/// The JSON pointers of the nodes that one of an action's JSONPath expressions selects.
fn select(document: &Value, action: &Value, key: &str) -> Result<Vec<String>, String> {
    let expression = action[key].as_str().ok_or_else(|| format!("`{key}` must be a JSONPath expression"))?;
    if is_too_involved(expression) {
        return Err(format!(
            "`{key}` may have at most {MAX_BRACKET_LEVELS} levels of brackets and {MAX_DESCENTS} `..`"
        ));
    }
    let path = JsonPath::parse(expression)
        .map_err(|error| format!("`{expression}` is not RFC 9535 JSONPath ({error}); write unusual keys as ['a-b']"))?;
    let pointers: indexmap::IndexSet<_> =
        path.query_located(document).locations().map(|at| at.to_json_pointer()).collect();
    Ok(pointers.into_iter().collect())
}

fn is_too_involved(expression: &str) -> bool {
    let (mut levels, mut descents, mut quote) = (0_usize, 0, None);
    let mut characters = expression.chars().peekable();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => drop(characters.next()),
            (Some(open), _) => quote = (open != character).then_some(open),
            (None, '\'' | '"') => quote = Some(character),
            (None, '(' | '[') => levels += 1,
            (None, ')' | ']') => levels = levels.saturating_sub(1),
            (None, '.') => descents += usize::from(characters.peek() == Some(&'.')),
            (None, _) => {}
        }
        if levels > MAX_BRACKET_LEVELS || descents > MAX_DESCENTS {
            return true;
        }
    }
    false
}

fn remove(document: &mut Value, pointer: &str) -> Result<(), String> {
    let (parent, step) = pointer.rsplit_once('/').ok_or("the root cannot be removed")?;
    match (document.pointer_mut(parent), step.parse::<usize>()) {
        (Some(Value::Object(members)), _) => drop(members.shift_remove(&unescape_step(step))),
        (Some(Value::Array(items)), Ok(index)) if index < items.len() => drop(items.remove(index)),
        _ => {}
    }
    Ok(())
}

fn merge(target: &mut Value, update: &Value) {
    match (target, update) {
        (Value::Object(members), Value::Object(updates)) => {
            for (key, update) in updates {
                merge(members.entry(key).or_insert(Value::Null), update);
            }
        }
        (Value::Array(items), Value::Array(more)) => items.extend(more.iter().cloned()),
        (target, update) => *target = update.clone(),
    }
}
