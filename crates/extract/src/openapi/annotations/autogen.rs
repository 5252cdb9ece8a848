//! Assignments in a handler's comments, such as `#swagger.responses[404] = { description: "No such order" }`.

use oxc_ast::ast::{Expression, ObjectPropertyKind, UnaryOperator};
use oxc_parser::Parser;
use oxc_span::SourceType;
use serde_json::{Value as Json, json};

use crate::eval::{Evaluator, Site};

pub(super) const MARK: &str = "#swagger.";
const MAX_DEPTH: usize = 32;
const MAX_VALUE_BYTES: usize = 64 << 10;

/// The operation that they add up to, in whichever version of OpenAPI they were written.
pub(super) fn read<'a>(ev: &Evaluator<'a>, function: Site<'a>, path: &str) -> Json {
    let (mut operation, mut parameters) = (json!({}), Vec::new());
    for (target, text) in function.source().split(MARK).skip(1).filter_map(|rest| rest.split_once('=')) {
        let (field, key) = target.split_once('[').unwrap_or((target, ""));
        let (field, key) = (field.trim(), key.trim().trim_matches([']', '\'', '"', '`']));
        // A mark such as `#swagger.start` has no value.
        if !field.chars().all(char::is_alphanumeric) {
            continue;
        }
        let Some(mut value) = literal(text.trim_start()) else {
            ev.gap(function, format!("`{MARK}{field}` is left out: its value is no literal"));
            continue;
        };
        if let Some(schema) = value.get_mut("schema") {
            *schema = schema_like(schema);
        }
        // With `@`, a key is taken as it is written.
        for key in ["schema", "content"] {
            if let Some(exact) = value.as_object_mut().and_then(|members| members.shift_remove(&format!("@{key}"))) {
                value[key] = exact;
            }
        }
        match field {
            "parameters" if key == "$ref" => {
                parameters.extend(value.as_array().into_iter().flatten().map(|it| json!({ "$ref": it })));
            }
            "parameters" if value.is_object() => {
                let place = if path.contains(&format!("{{{key}}}")) { "path" } else { "query" };
                super::fill(&mut value, json!({ "name": key, "in": place }));
                parameters.push(value);
            }
            "responses" if !key.is_empty() => operation["responses"][key] = value,
            "requestBody" if value["content"].is_null() && value["schema"].is_object() => {
                value["content"]["application/json"]["schema"] = value["schema"].take();
                operation[field] = value;
            }
            "responses" => {}
            _ => operation[field] = value,
        }
    }
    operation["parameters"] = parameters.into();
    operation
}

/// A schema may be given as an example, in which `$` marks what is required.
fn schema_like(example: &Json) -> Json {
    match example {
        Json::Object(members)
            if ["$ref", "allOf", "anyOf", "oneOf"].iter().any(|key| members.contains_key(*key))
                || is_type(&example["type"]) =>
        {
            example.clone()
        }
        Json::Object(members) => {
            let fields = members.iter().map(|(key, it)| (key.trim_start_matches('$'), schema_like(it)));
            let required: Vec<_> = members.keys().filter_map(|key| key.strip_prefix('$')).collect();
            json!({ "type": "object", "properties": Json::from_iter(fields), "required": required })
        }
        Json::Array(items) => json!({ "type": "array", "items": items.first().map_or(json!({}), schema_like) }),
        Json::String(_) => json!({ "type": "string" }),
        Json::Number(_) => json!({ "type": "number" }),
        Json::Bool(_) => json!({ "type": "boolean" }),
        Json::Null => json!({}),
    }
}

fn is_type(name: &Json) -> bool {
    matches!(name.as_str(), Some("object" | "array" | "string" | "number" | "integer" | "boolean"))
}

/// The JavaScript literal that `text` begins with.
fn literal(text: &str) -> Option<Json> {
    let allocator = oxc_allocator::Allocator::default();
    let code = &text[..extent(&text[..text.floor_char_boundary(MAX_VALUE_BYTES)])?];
    json_of(&Parser::new(&allocator, code, SourceType::mjs()).parse_expression().ok()?)
}

/// Where the first string, word or pair of brackets ends.
fn extent(text: &str) -> Option<usize> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    for (at, c) in text.char_indices() {
        match (quote, c) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = Some(open).filter(|open| *open != c),
            (None, '\'' | '"' | '`') => quote = Some(c),
            (None, '{' | '[' | '(') if depth < MAX_DEPTH => depth += 1,
            (None, '{' | '[' | '(') => return None,
            (None, '}' | ']' | ')') if depth > 0 => depth -= 1,
            (None, _) if depth == 0 && !c.is_alphanumeric() => return Some(at),
            _ => continue,
        }
        if depth == 0 && quote.is_none() {
            return Some(at + c.len_utf8());
        }
    }
    None
}

fn json_of(node: &Expression<'_>) -> Option<Json> {
    let number = |value: f64| if value.fract() == 0.0 { json!(value as i64) } else { json!(value) };
    Some(match node {
        Expression::StringLiteral(text) => text.value.as_str().into(),
        Expression::TemplateLiteral(template) => template.single_quasi()?.as_str().into(),
        Expression::NumericLiteral(literal) => number(literal.value),
        Expression::UnaryExpression(negative) if negative.operator == UnaryOperator::UnaryNegation => {
            number(-json_of(&negative.argument)?.as_f64()?)
        }
        Expression::BooleanLiteral(flag) => flag.value.into(),
        Expression::NullLiteral(_) => Json::Null,
        Expression::ArrayExpression(list) => {
            list.elements.iter().filter_map(|it| json_of(it.as_expression()?)).collect()
        }
        Expression::ObjectExpression(object) => {
            let member = |member: &ObjectPropertyKind<'_>| {
                let ObjectPropertyKind::ObjectProperty(property) = member else { return None };
                Some((property.key.static_name()?.into_owned(), json_of(&property.value)?))
            };
            object.properties.iter().filter_map(member).collect()
        }
        _ => return None,
    })
}
