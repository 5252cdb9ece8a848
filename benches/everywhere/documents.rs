//! One API in each form that describes it.

use serde_json::{Value, json};

use crate::bodies::record;
use crate::support::document;

const ROUTES: [(&str, &str, &str); 5] = [
    ("", "get", "list"),
    ("", "post", "create"),
    ("/{id}", "get", "get"),
    ("/{id}", "patch", "update"),
    ("/{id}", "delete", "delete"),
];

/// An API with five operations for each resource.
pub fn openapi(server: &str, resources: usize) -> Value {
    const NOUNS: [&str; 10] =
        ["widget", "invoice", "parcel", "ticket", "member", "device", "branch", "report", "coupon", "sensor"];
    let mut api = document(server, json!({}));
    for n in 0..resources {
        let noun = format!("{} of kind {}", NOUNS[n % 10], n / 10);
        let fields = (0..12).map(|field| (format!("field_{field}"), json!({"type": "string", "description": format!("Detail {field} of the {noun}, as its owner gave it.")})));
        api["components"]["schemas"][format!("R{n}")] =
            json!({"properties": fields.chain([("title".into(), json!({"type": "string"}))]).collect::<Value>()});
        let content =
            json!({"content": {"application/json": {"schema": {"$ref": format!("#/components/schemas/R{n}")}}}});
        for (path, method, verb) in ROUTES {
            let mut operation = json!({
                "operationId": format!("{verb}{n}"), "summary": format!("{verb} a {noun}"), "tags": [format!("group{}", n / 5)],
                "description": format!("Use this to {verb} a {noun}. It needs the right scope. ").repeat(4), "responses": {"200": content},
            });
            if matches!(method, "post" | "patch") {
                operation["requestBody"] = content.clone();
            }
            api["paths"][format!("/things{n}{path}")][method] = operation;
        }
    }
    api
}

pub fn yaml(value: &Value, indent: usize) -> String {
    let Some(members) = value.as_object().filter(|members| !members.is_empty()) else { return value.to_string() };
    members
        .iter()
        .map(|(key, value)| format!("\n{}{}: {}", " ".repeat(indent), json!(key), yaml(value, indent + 2)))
        .collect()
}

pub fn postman(server: &str, resources: usize) -> Value {
    let folder = |n| {
        let requests = ROUTES.map(|(path, method, verb)| {
            let url = format!("{server}/things{n}{}", path.replace("{id}", ":id"));
            let body = json!({"mode": "raw", "raw": record(n).to_string(), "options": {"raw": {"language": "json"}}});
            json!({
                "name": format!("{verb} thing {n}"), "response": [{"code": 200, "body": record(n).to_string()}],
                "request": {"method": method.to_uppercase(), "url": url, "body": matches!(method, "post" | "patch").then_some(body)},
            })
        });
        json!({"name": format!("Things {n}"), "item": requests})
    };
    let schema = "https://schema.getpostman.com/json/collection/v2.1.0/collection.json";
    json!({"info": {"name": "Things", "schema": schema}, "item": Value::from_iter((0..resources).map(folder))})
}

/// Each operation was used twice.
pub fn har(server: &str, resources: usize) -> Value {
    let entries = |exchange: usize| {
        // A path segment with a digit would be taken for an id.
        let name: String = (exchange / 2).to_string().bytes().map(|digit| char::from(digit - b'0' + b'k')).collect();
        let content = json!({"mimeType": "application/json", "text": record(exchange).to_string()});
        ROUTES.map(|(path, method, _)| {
            let url = format!("{server}/things-{name}{}", path.replace("{id}", &(1000 + exchange).to_string()));
            let mut request = json!({"method": method.to_uppercase(), "url": url, "headers": []});
            if matches!(method, "post" | "patch") {
                request["postData"] = content.clone();
            }
            json!({"request": request, "response": {"status": 200, "headers": [], "content": content}})
        })
    };
    json!({"log": {"version": "1.2", "entries": Value::from_iter((0..2 * resources).flat_map(entries))}})
}
