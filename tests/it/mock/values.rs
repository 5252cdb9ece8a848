//! Made-up values fit their schemas.

use regex_lite::Regex;
use serde_json::{Map, Value, json};

use super::{body, returning, with_paths};

/// Many records with a field for each schema, as a column for each.
fn columns(schemas: impl IntoIterator<Item = (String, Value)>) -> Vec<Vec<Value>> {
    let properties: Map<_, _> = schemas.into_iter().collect();
    let schema = json!({"type": "array", "items": {"type": "object", "properties": properties}});
    let sandbox = with_paths(json!({"/things": {"get": returning("list", json!({"schema": schema}))}}));
    let records = body(&sandbox, "api.json", &["list", "--mock-size", "150"]);
    let column = |name| records.as_array().unwrap().iter().map(|record| record[name].clone()).collect();
    properties.keys().map(column).collect()
}

#[track_caller]
fn assert_all_match(column: &[Value], pattern: &str) {
    let regex = Regex::new(pattern).unwrap();
    column.iter().for_each(|value| assert!(regex.is_match(value.as_str().unwrap()), "{value} is not {pattern}"));
}

#[test]
fn formats_and_names_get_their_forms() {
    let cases = [
        ("id", "uuid", "^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9]{12}$"),
        ("a", "date", r"^2025-0[1-5]-[0-3]\d$"),
        ("b", "ipv4", r"^192\.0\.2\.\d+$"),
        ("createdAt", "", r"^2025-\d\d-\d\dT\d\d:\d\d:\d\dZ$"),
        ("email", "", r"^[a-z]+\.[a-z]+\d*@example\.com$"),
        ("avatar_url", "", r"^https://example\.com/thing/\d+/avatar$"),
    ];
    let made = columns(cases.map(|(name, format, _)| (name.into(), json!({"type": "string", "format": format}))));
    made.iter().zip(cases).for_each(|(column, (.., pattern))| assert_all_match(column, pattern));
}

#[test]
fn patterns_and_lengths_are_kept() {
    let cases = [
        (r"^[A-Z]{3}-\d{4}$", 0, 99),
        (r"^(?:v\d+\.)+(alpha|beta)?$", 0, 99),
        (r"^[^/\]]+\u002F[\w-]*$", 30, 64),
        (r"^(?<kind>[äö]|日本)_.{2,}?$", 0, 6),
        (r"^\+[1-9][0-9]+$", 12, 12),
        ("", 40, 41),
        ("", 1, 2),
    ];
    let schema =
        |(pattern, least, most)| json!({"type": "string", "pattern": pattern, "minLength": least, "maxLength": most});
    let made = columns((0..).zip(cases).map(|(number, case)| (format!("n{number}_name"), schema(case))));
    for (column, (pattern, least, most)) in made.iter().zip(cases) {
        assert_all_match(column, pattern);
        assert_all_match(column, &format!("^.{{{least},{most}}}$"));
    }
}

#[test]
fn bounds_are_kept() {
    let ends = [-1e15, -7.0, 0.0, 0.001, 0.004, 1.0, 3.0, 2000.0, 1e15];
    let mut cases = vec![];
    for (low, high) in ends.into_iter().flat_map(|low| ends.map(|high| (low, high))).filter(|(low, high)| low < high) {
        let kinds = if high - low >= 2.0 { &["number", "integer"][..] } else { &["number"] };
        cases.extend(kinds.iter().flat_map(|kind| ["id", "price", "x"].map(|name| (*kind, name, low, high))));
    }
    let made = columns((0..).zip(&cases).map(|(number, (kind, name, low, high))| {
        (format!("n{number}_{name}"), json!({"type": kind, "exclusiveMinimum": low, "exclusiveMaximum": high}))
    }));
    for (column, case @ (kind, _, low, high)) in made.iter().zip(cases) {
        let fits = |value: &Value| {
            value.as_f64().is_some_and(|own| low < own && own < high) && (kind == "number" || value.is_i64())
        };
        column.iter().for_each(|value| assert!(fits(value), "{value} for {case:?}"));
    }
}

#[test]
fn endless_and_huge_schemas_give_bounded_answers() {
    let own = json!({"$ref": "#/paths/~1node/get/responses/200/content/application~1json/schema"});
    let properties = json!({
        "id": {"type": "integer"}, "left": own, "right": own, "children": {"type": "array", "items": own},
        "nested": {"type": "string", "pattern": "((((a{9999}){9999}){9999}"},
    });
    for required in [json!([]), json!(["left", "right"])] {
        let schema = json!({"type": "object", "properties": properties, "required": required});
        let sandbox = with_paths(json!({"/node": {"get": returning("get", json!({"schema": schema}))}}));
        let node = body(&sandbox, "api.json", &["get"]);
        assert!(node["left"]["right"]["id"].is_u64() && node.to_string().len() < 5_000_000);
    }
}
