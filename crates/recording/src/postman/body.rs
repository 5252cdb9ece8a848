//! A request's body, in each of Postman's modes.

use serde_json::{Value, json};

use super::variables::Variables;
use crate::call::{self, Body, Content, text};

/// `stated` is the request's own `Content-Type`, which wins over that of the mode.
pub(super) fn body(body: &Value, stated: &str, variables: &Variables) -> Option<Body> {
    let mode = body["mode"].as_str().filter(|_| body["disabled"] != true)?;
    let (content, stated) = (&body[mode], call::essence(stated));
    let or = |usual: &str| if stated.is_empty() { usual.to_owned() } else { stated.clone() };
    let form = |media_type: &str| {
        let fields = match content.as_str() {
            Some(pairs) => call::Field::of_pairs(&variables.fill(pairs)),
            None => super::fields(content, variables),
        };
        (!fields.is_empty()).then(|| Body { media_type: media_type.into(), content: Content::Form(fields) })
    };
    match mode {
        "raw" => {
            let content = content.as_str().filter(|content| !content.trim().is_empty())?;
            Some(raw(&or(media_type_of(&body["options"]["raw"]["language"])), content, variables))
        }
        "urlencoded" => form(call::FORM),
        "formdata" => form(call::MULTIPART),
        "file" => Some(Body { media_type: or(call::BYTES), content: Content::Unread }),
        "graphql" => {
            let given = &content["variables"];
            let given = given.as_str().map_or_else(|| Some(given.clone()), |written| lenient_json(written, variables));
            let given = given.filter(Value::is_object).unwrap_or_else(|| json!({}));
            let content = Content::Json(json!({"query": text(&content["query"]), "variables": given}));
            Some(Body { media_type: call::JSON.into(), content })
        }
        _ => None,
    }
}

pub(super) fn raw(media_type: &str, content: &str, variables: &Variables) -> Body {
    let json = lenient_json(content, variables).filter(|json| json.is_object() || json.is_array());
    Body::new(media_type, &json.map_or_else(|| variables.fill(content), |json| json.to_string()))
}

pub(super) fn media_type_of(language: &Value) -> &'static str {
    match language.as_str() {
        Some("json") => call::JSON,
        Some("xml") => "application/xml",
        Some("html") => "text/html",
        _ => "text/plain",
    }
}

/// JSON as people write it in Postman: with comments, and with variables inside and outside of strings.
fn lenient_json(written: &str, variables: &Variables) -> Option<Value> {
    let mut json = with_values_for_bare_variables(written, variables);
    json_strip_comments::strip(&mut json).ok()?;
    let mut value = serde_json::from_str(&json).ok()?;
    fill_strings(&mut value, variables);
    Some(value)
}

/// A variable outside a string becomes its value, or else `null`, which states no type.
fn with_values_for_bare_variables(written: &str, variables: &Variables) -> String {
    let (mut json, mut rest) = (String::with_capacity(written.len()), written);
    while let Some(first) = rest.chars().next() {
        let up_to = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let length = match first {
            '"' => string_length(rest),
            '/' if rest.starts_with("//") => up_to("\n"),
            '/' if rest.starts_with("/*") => up_to("*/"),
            '{' if rest.starts_with("{{") => up_to("}}"),
            _ => first.len_utf8(),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        match piece.starts_with("{{").then(|| variables.fill(piece)) {
            Some(value) if serde_json::from_str::<Value>(&value).is_ok() => json.push_str(&value),
            Some(_) => json.push_str("null"),
            None => json.push_str(piece),
        }
    }
    json
}

fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    let closing = text.bytes().skip(1).position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    closing.map_or(text.len(), |at| at + 2)
}

fn fill_strings(value: &mut Value, variables: &Variables) {
    match value {
        Value::String(text) if text.contains("{{") => *text = variables.fill(text),
        Value::Array(items) => items.iter_mut().for_each(|item| fill_strings(item, variables)),
        Value::Object(members) => members.values_mut().for_each(|member| fill_strings(member, variables)),
        _ => {}
    }
}
