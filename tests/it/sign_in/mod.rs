//! The ways of signing in, the causes of a refusal, and `-v`.

mod challenges;
mod oauth;
mod operation;
mod parameters;
mod real;
mod refusals;
mod tls;
mod tokens;
mod verbose;

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::support::{Finished, Received, Sandbox, Sent, Upstream, document};

const SECRET: &str = "made-up-5521-abcdef";

/// Writes `api.json`, where `scheme` guards `GET /hive` (`look`) and `POST /hive` (`feed`).
fn hive(sandbox: &Sandbox, server: &str, scheme: Value) {
    let paths = json!({"/hive": {"get": {"operationId": "look"}, "post": {"operationId": "feed"}}});
    sandbox.write("api.json", secured(server, paths, scheme).to_string());
}

fn secured(server: &str, paths: Value, scheme: Value) -> Value {
    let mut api = document(server, paths);
    if !scheme.is_null() {
        (api["components"], api["security"]) = (json!({"securitySchemes": {"main": scheme}}), json!([{"main": []}]));
    }
    api
}

fn bearer() -> Value {
    json!({"type": "http", "scheme": "bearer"})
}

fn look(sandbox: &Sandbox, options: &[&str]) -> Finished {
    sandbox.run(&[&["call", "api.json", "look"], options].concat())
}

fn refused() -> Sent {
    Sent::json(json!({"detail": "Who is this?"})).status(401)
}

/// Admits this `Authorization`, and echoes it as some APIs do.
fn admitting(request: &Received, authorization: &str) -> Sent {
    match request.header("authorization") == Some(authorization) {
        true => Sent::json(json!({"hive": "buzzing", "seen": authorization})),
        false => refused(),
    }
}

fn form(request: &Received) -> HashMap<String, String> {
    url::form_urlencoded::parse(&request.body).into_owned().collect()
}

fn requests_for(server: &Upstream, method: &str, path: &str) -> usize {
    server.received().iter().filter(|request| request.method == method && request.path() == path).count()
}
