//! Rewriting, semantic search and evaluation, against a scripted model endpoint.

mod eval;
mod names;
mod overlay;
mod rewriting;
mod semantic;

use serde_json::{Map, Value, json};

use crate::support::{Finished, Received, Sandbox, Sent, Upstream, document};

fn shop() -> Value {
    let id =
        json!([{"name": "id", "in": "path", "required": true, "description": "The id.", "schema": {"type": "string"}}]);
    json!({
        "/orders": {"get": {"operationId": "ordIdx", "summary": "Order index", "description": "Oldest first."}},
        "/orders/{id}": {
            "get": {"operationId": "ordOne", "summary": "One order", "parameters": id},
            "delete": {"operationId": "ordDel", "summary": "Remove an order", "parameters": id},
        },
    })
}

/// A sandbox whose `api.json` has these paths. No test sends a call to its server.
fn sandbox_with(paths: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("api.json", document("http://127.0.0.1:1", paths).to_string());
    sandbox
}

fn message(message: Value) -> Sent {
    Sent::json(json!({"choices": [{"message": message}], "usage": {"prompt_tokens": 100, "completion_tokens": 7}}))
}

fn saying(text: impl ToString) -> Sent {
    message(json!({"role": "assistant", "content": text.to_string()}))
}

/// Keeps the connection open until the client gives up.
fn silence() -> Sent {
    Sent::raw(|stream| drop(std::io::copy(stream, &mut std::io::sink())))
}

/// The names of the operations in a request for rewrites.
fn asked(request: &Received) -> Vec<String> {
    let question: Value = serde_json::from_str(request.json()["messages"][1]["content"].as_str().unwrap()).unwrap();
    question["operations"].as_object().unwrap().keys().cloned().collect()
}

fn rewrites(request: &Received, rewrite: impl Fn(&str) -> Value) -> Value {
    asked(request).into_iter().map(|name| (name.clone(), rewrite(&name))).collect::<Map<_, _>>().into()
}

fn usual_rewrite(name: &str) -> Value {
    json!({
        "name": format!("new_{name}"),
        "summary": format!("Better {name}"),
        "description": "Use it when asked.",
        "parameters": {"id": "Such as ord_1."},
        "keywords": [if name == "ordOne" { "zebra" } else { "heron" }],
    })
}

fn rewriter(rewrite: impl Fn(&str) -> Value + Send + Sync + 'static) -> Upstream {
    Upstream::new(move |request| saying(rewrites(request, &rewrite)))
}

/// Runs `line`, split at spaces, with the chat model `m` at `model`.
fn run(sandbox: &Sandbox, model: &Upstream, line: &str) -> Finished {
    sandbox.run(&words(&format!("{line} --ai-model m --ai-endpoint {}/v1", model.url())))
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// The `name` of each item.
fn names(listed: impl Into<Value>) -> Vec<String> {
    listed.into().as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap().into()).collect()
}
