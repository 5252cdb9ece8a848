mod arguments;
mod audit;
mod bad_days;
mod clients;
mod commands;
mod config;
mod confirm;
mod credentials;
mod documents;
mod error_bodies;
mod faulty_input;
mod finding;
mod help;
mod hide;
mod leaks;
mod lossy_writes;
mod media;
mod ordinary_passwords;
mod pages;
mod results;
mod script_writes;
mod scripts;
mod selection;
mod settings;
mod shapes;
mod tools;
mod views;
mod wire;
mod write_back;

use serde_json::{Value, json};

use crate::support::{Finished, Sandbox, Sent, Upstream};

/// A sandbox whose `api.json` has a small shop on `upstream`.
fn shop(upstream: &Upstream) -> Sandbox {
    let sandbox = Sandbox::new();
    let order = json!({"type": "object", "required": ["sku"], "properties": {
        "sku": {"type": "string"},
        "quantity": {"type": "integer", "minimum": 1, "maximum": 99, "default": 1},
        "speed": {"enum": ["standard", "express"], "description": "How it ships. Express costs extra."},
        "note": {"type": "string"},
    }});
    let listed = json!({"200": {"content": {"application/json": {"schema": {"type": "array", "items": {"properties": {"id": {}, "state": {}}}}}}}});
    let paths = json!({
        "/orders": {
            "get": {"operationId": "orders/list", "summary": "List orders", "tags": ["orders"], "responses": listed,
                    "parameters": query(&[("state", "string"), ("page", "integer"), ("limit", "integer")])},
            "post": {"operationId": "orders/create", "summary": "Place an order", "tags": ["orders"], "requestBody": json_body(order)},
        },
        "/orders/{id}": {
            "get": {"operationId": "orders/get", "summary": "Get an order", "tags": ["orders"]},
            "delete": {"operationId": "orders/delete", "summary": "Delete an order", "tags": ["orders"]},
        },
        "/orders/purge": {"get": {"operationId": "purgeOrders", "summary": "Remove old orders", "tags": ["admin"]}},
    });
    sandbox.api(upstream, paths);
    sandbox
}

/// A sandbox whose `api.json` has the one operation `it`.
fn single(upstream: &Upstream, method: &str, mut operation: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    operation["operationId"] = "it".into();
    sandbox.api(upstream, json!({"/it": {method: operation}}));
    sandbox
}

/// All that `apilens call` prints when `it`, a plain read, is answered with this body.
fn read_of(media_type: &'static str, body: impl Into<Vec<u8>>, flags: &[&str]) -> Finished {
    let body = body.into();
    let upstream = Upstream::new(move |_| Sent::bytes(media_type, body.clone()));
    single(&upstream, "get", json!({})).run(&[&["call", "api.json", "it"], flags].concat())
}

/// A tool's text, with an error marked as one.
fn outcome(result: Result<String, String>) -> String {
    result.unwrap_or_else(|error| format!("error: {error}"))
}

fn query(parameters: &[(&str, &str)]) -> Value {
    parameters.iter().map(|(name, kind)| json!({"name": name, "in": "query", "schema": {"type": kind}})).collect()
}

fn json_body(schema: Value) -> Value {
    json!({"required": true, "content": {"application/json": {"schema": schema}}})
}

fn orders(ids: std::ops::Range<u64>) -> Value {
    ids.map(|id| json!({"id": id, "state": if id % 3 == 0 { "open" } else { "paid" }, "title": format!("Order number {id}")})).collect()
}

/// Lists `count` orders by `page`, ten at a time.
fn paged_orders(count: u64) -> Upstream {
    Upstream::new(move |request| {
        let start = 10 * (request.query("page").map_or(1, |page| page.parse().unwrap()) - 1);
        Sent::json(orders(start..count.min(start + 10))).header("X-Total-Count", count.to_string())
    })
}
