//! What model vendors and hosts refuse or cut.

use std::collections::HashSet;

use apilens_gateway::Entry;
use serde_json::Value;

use super::rule::{Finding, Rule, Severity};
use super::saved::{Definition, properties};
use crate::app::units::count;
use crate::reports::export::OPENAI_TOOLS;

const NAME_CHARACTERS: usize = 64;
const DESCRIPTION_CHARACTERS: usize = 2048;
const SCHEMA_BYTES: usize = 5000;

pub fn of_list(list: &[Definition]) -> Vec<Finding> {
    let mut findings = vec![];
    if list.len() > OPENAI_TOOLS {
        let message = format!("{} tools are listed, and OpenAI and VS Code take {OPENAI_TOOLS}", count(list.len()));
        findings.push(Rule::VendorLimit.at("the tool list", message));
    }
    let mut names = HashSet::new();
    for tool in list {
        let found = |message: String| Rule::VendorLimit.at(&tool.name, message);
        findings.extend((!names.insert(&tool.name)).then(|| found("another tool has the same name".into())));
        findings.extend(refusals(tool).into_iter().map(found));
        findings.extend(cuts(tool).map(|message| found(message).rated(Severity::Warning)));
    }
    findings
}

/// An id that apilens has to shorten, as any other gateway would.
pub fn of_operation_id(entry: &Entry) -> Option<Finding> {
    let head = entry.head();
    head.id.as_ref().filter(|id| id.chars().count() > NAME_CHARACTERS)?;
    let message = format!("its operationId has more than {NAME_CHARACTERS} characters, so its name is cut");
    Some(Rule::VendorLimit.at(format!("{} ({})", entry.name, head.route()), message).rated(Severity::Warning))
}

fn refusals(tool: &Definition) -> Vec<String> {
    let is_made_of = |name: &str, marks: &str| {
        (1..=NAME_CHARACTERS).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    let (schema, mut refusals) = (&tool.input_schema, vec![]);
    if !is_made_of(&tool.name, "_-") {
        refusals.push(format!("Anthropic and OpenAI take a name of 1 to {NAME_CHARACTERS} of A-Z, a-z, 0-9, _ and -"));
    } else if !tool.name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
        refusals.push("Gemini takes a name that starts with a letter or _".into());
    }
    if schema["type"] != "object" {
        refusals.push("MCP and every vendor want an input schema of type object".into());
    }
    for keyword in ["oneOf", "anyOf", "allOf", "enum", "not"].into_iter().filter(|key| schema.get(key).is_some()) {
        refusals.push(format!("vendors refuse {keyword} at the root of an input schema"));
    }
    for (key, property) in tool.properties() {
        if !is_made_of(key, "_-.") {
            refusals
                .push(format!("`{key}`: Anthropic takes a key of 1 to {NAME_CHARACTERS} of A-Z, a-z, 0-9, _, - and ."));
        }
        if has_array_without_items(property) {
            refusals.push(format!("`{key}`: OpenAI refuses an array with no `items`"));
        }
    }
    refusals
}

fn cuts(tool: &Definition) -> impl Iterator<Item = String> {
    let characters = tool.description.as_ref().map_or(0, |text| text.chars().count());
    let description = (characters > DESCRIPTION_CHARACTERS)
        .then(|| format!("some hosts cut a description after {} characters", count(DESCRIPTION_CHARACTERS)));
    let schema = (tool.input_schema.to_string().len() > SCHEMA_BYTES)
        .then(|| format!("Codex strips the descriptions from a schema of more than {} bytes", count(SCHEMA_BYTES)));
    description.into_iter().chain(schema)
}

fn has_array_without_items(schema: &Value) -> bool {
    let choices = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    let mut within = choices.chain(schema.get("items")).chain(properties(schema).map(|(_, property)| property));
    schema["type"] == "array" && schema.get("items").is_none() || within.any(has_array_without_items)
}
