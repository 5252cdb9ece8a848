mod answers;
mod demo;
mod marked;
mod pages;
mod server;
mod values;

use serde_json::{Value, json};

use crate::support::{Finished, Sandbox};

/// A document with no server, as `api.json`.
fn with_paths(paths: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    let document = json!({"openapi": "3.1.0", "info": {"title": "Things", "version": "1"}, "paths": paths});
    sandbox.write("api.json", document.to_string());
    sandbox
}

/// An operation that answers 200 with this JSON content.
fn returning(name: &str, content: Value) -> Value {
    json!({"operationId": name, "responses": {"200": {"description": "", "content": {"application/json": content}}}})
}

fn call(sandbox: &Sandbox, source: &str, arguments: &[&str]) -> Finished {
    sandbox.run(&[&["call", source, "--mock"], arguments].concat())
}

/// The body as the mock sent it.
#[track_caller]
fn body(sandbox: &Sandbox, source: &str, arguments: &[&str]) -> Value {
    call(sandbox, source, &[arguments, &["--raw"]].concat()).json()
}
