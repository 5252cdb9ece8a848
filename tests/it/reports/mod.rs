mod cost;
mod export;
mod lint;
mod stats;

use serde_json::{Value, json};

use crate::support::{Sandbox, document};

/// A sandbox with `api.json`, whose server is never called.
fn offline(paths: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("api.json", document("http://127.0.0.1:9", paths).to_string());
    sandbox
}

fn query(name: &str, description: &str, schema: Value) -> Value {
    json!({"name": name, "in": "query", "description": description, "schema": schema})
}

fn json_body(properties: Value, required: &[&str]) -> Value {
    let schema = json!({"type": "object", "properties": properties, "required": required});
    json!({"required": true, "content": {"application/json": {"schema": schema}}})
}

/// `count` reads that share one argument, and differ in nothing but a number.
fn many_reads(count: usize) -> Value {
    let shared =
        query("region", "The region whose records are wanted, by its two-letter code.", json!({"type": "string"}));
    let read = |number| {
        let summary = format!("Get the report with number {number}");
        let operation = json!({"operationId": format!("report_{number}"), "summary": summary, "parameters": [shared]});
        (format!("/reports/{number}"), json!({"get": operation}))
    };
    Value::Object((0..count).map(read).collect())
}
