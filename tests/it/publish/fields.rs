//! The tree of fields, in files and from a server.

use regex_lite::Regex;
use serde_json::{Map, Value, json};

use super::publish;
use crate::support::server::Server;
use crate::support::{Sandbox, assert_has, assert_lacks, document, everything_in};

fn to(name: impl std::fmt::Display) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

/// An API whose one operation, `put`, takes and answers with the schema `Root`.
fn api(schemas: Value, parameters: Value) -> Sandbox {
    let content = json!({"content": {"application/json": {"schema": to("Root")}}});
    let put =
        json!({"operationId": "put", "parameters": parameters, "requestBody": content, "responses": {"200": content}});
    let mut api = document("https://api.test", json!({"/root": {"put": put}}));
    api["components"] = json!({"schemas": schemas});
    let sandbox = Sandbox::new();
    sandbox.write("api.json", api.to_string());
    sandbox
}

fn words(html: &str) -> String {
    let text = Regex::new("<[^>]*>").unwrap().replace_all(html, " ").replace("&quot;", "\"");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The address that opens the first field of this name that is not opened in place.
fn onward(html: &str, field: &str) -> String {
    let link = Regex::new(&format!(r#"<b>{field}</b>.*?class="onward" href="\.\./([^"]*)""#)).unwrap();
    link.captures(html).unwrap_or_else(|| panic!("no link for {field} in {html}"))[1].replace("&amp;", "&")
}

#[test]
fn a_field_shows_its_type_values_default_deprecation_and_alternatives() {
    let kind = |name| json!({"required": ["kind"], "properties": {"kind": {"const": name}}});
    let properties = json!({
        "state": {"type": "string", "enum": ["open", "paid"], "default": "open", "description": "How **far** it is"},
        "old": {"type": "integer", "deprecated": true, "minimum": 1},
        "days": {"type": ["array", "null"], "items": {"type": "string", "format": "date"}},
        "zone": {"type": "string", "enum": (0..40).map(|n| format!("z{n}")).collect::<Value>()},
        "payer": {"oneOf": [kind("card"), kind("bank")]},
        "prices": {"additionalProperties": {"properties": {"cents": {"type": "integer"}}}},
        "password": {"type": "string", "writeOnly": true},
    });
    let root = json!({"properties": properties, "oneOf": [{"required": ["state"]}, {"required": ["old"]}]});
    let sandbox = api(
        json!({"Root": root}),
        json!([{"name": "v", "in": "query", "deprecated": true, "schema": {"type": "string"}}]),
    );
    publish(&sandbox, &["api.json"]).ok();
    let page = sandbox.read("site/operations/put.html");
    let (arguments, response) = page.split_once("</article>").unwrap().0.split_once(">Responses<").unwrap();
    assert_has(
        &words(arguments),
        &[
            "v string query deprecated",
            r#"state string body How far it is Allowed values "open" "paid" Default "open""#,
            "old integer body deprecated Minimum 1",
            "days array of string (date) or null",
            r#"zone string body Values Allowed values "z0""#,
            r#""z39""#,
            r#"payer object body Alternatives One of kind = "card" object Fields kind"#,
            "prices object body Fields Any key object Fields cents integer",
            "Forms of the body either-or",
            "One of With state",
            "password",
        ],
    );
    assert_has(&words(response), &["One of With state", "With old"]);
    assert_lacks(response, &["password", "…"]);
}

#[test]
fn every_field_of_a_large_recursive_schema_can_be_reached_and_is_written_about_once() {
    const SCHEMAS: usize = 300;
    let schema = |number: usize| {
        let mut properties: Map<_, _> =
            (1..8).map(|step| (format!("to{step}"), to((number * 7 + step) % SCHEMAS))).collect();
        properties.extend([("next".into(), to((number + 1) % SCHEMAS)), (format!("own{number}"), json!({}))]);
        (number.to_string(), json!({"properties": properties}))
    };
    let sandbox =
        api((0..SCHEMAS).map(schema).chain([("Root".into(), to(0))]).collect::<Map<_, _>>().into(), json!([]));
    publish(&sandbox, &["api.json"]).ok();
    let page = sandbox.read("site/operations/put.html");
    assert!(page.matches("<li>").count() < 150);
    let shared = everything_in(&sandbox.path().join("site/fields"));
    // Once for requests, and once for responses.
    assert!((0..SCHEMAS).all(|number| shared.matches(&format!("<b>own{number}</b>")).count() == 2));

    let server = Server::start(&sandbox, &["api.json"]);
    let from_files = |address: &str| {
        let (path, anchor) = address.split_once('#').unwrap();
        let page = sandbox.read(&format!("site/{path}"));
        page.split_once(&format!("id=\"{anchor}\"")).unwrap().1.split("</section>").next().unwrap().to_owned()
    };
    let own = |html: &str| Regex::new(r"<b>own(\d+)</b>").unwrap().captures(html).unwrap()[1].parse::<usize>().unwrap();
    let mut opened = from_files(&onward(&page, "next"));
    for _ in 0..20 {
        let next = from_files(&onward(&opened, "next"));
        assert_eq!(own(&next), (own(&opened) + 1) % SCHEMAS);
        opened = next;
    }
    let deep = server.get(&format!("/operations/put.html?in=Response+200{}", "&in=next".repeat(40)), &[]).text();
    assert_has(&deep, &["<b>own40</b>"]);
    assert_eq!(server.get(&format!("/{}", onward(&deep, "next").replace("#fields", "")), &[]).status, 200);
    assert_eq!(server.get("/operations/put.html?in=unknown", &[]).status, 404);

    sandbox.write("api.json", api(json!({"Root": {}}), json!([])).read("api.json"));
    publish(&sandbox, &["api.json"]).ok();
    assert_eq!(everything_in(&sandbox.path().join("site/fields")), "");
}

#[test]
fn schemas_that_hold_themselves_in_any_way_give_a_small_site() {
    let both = |key: &str| json!({key: [to("A"), to("B")]});
    let schemas = json!({
        "Root": {"properties": {"all": both("allOf"), "one": both("oneOf"), "list": to("List"), "json": to("Json"), "mixed": to("Mixed")}},
        "A": {"properties": {"a": to("A"), "b": both("allOf")}},
        "B": {"properties": {"a": to("B"), "b": both("anyOf")}},
        "List": {"type": "array", "items": to("List")},
        "Json": {"anyOf": [{"type": "string"}, {"type": "array", "items": to("Json")}, {"additionalProperties": to("Json")}]},
        "Mixed": {"allOf": [both("oneOf"), both("anyOf")], "properties": {"a": to("Mixed")}},
    });
    let sandbox = api(schemas, json!([]));
    publish(&sandbox, &["api.json"]).ok();
    let size = everything_in(&sandbox.path().join("site")).len();
    assert!(size < 2 << 20, "{size}");
}
