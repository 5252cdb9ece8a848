//! Credentials that a document also declares as arguments.

use serde_json::{Value, json};

use super::{SECRET, bearer, secured};
use crate::support::{Sandbox, Upstream, assert_has, assert_lacks};

const MEANING: &str = "Authentication token. Requires scope: `rooms:read`";

fn parameter(name: &str, location: &str, description: &str) -> Value {
    json!({"parameters": [{"name": name, "in": location, "required": true, "description": description}]})
}

fn field(media_type: &str, description: &str) -> Value {
    let properties = json!({"token": {"type": "string", "description": description}, "room": {"type": "string"}});
    let schema = json!({"type": "object", "required": ["token"], "properties": properties});
    json!({"requestBody": {"content": {media_type: {"schema": schema}}}})
}

fn write(sandbox: &Sandbox, api: &Upstream, path: &str, mut operation: Value, scheme: Value) {
    operation["operationId"] = "act".into();
    sandbox.write("api.json", secured(&api.url(), json!({path: {"post": operation}}), scheme).to_string());
}

#[test]
fn a_token_that_is_also_an_argument_is_filled_in_and_not_asked_for() {
    let (sandbox, api) = (Sandbox::new(), Upstream::answering(json!({})));
    let cases = [
        (parameter("token", "header", MEANING), format!("token: {SECRET}")),
        (parameter("token", "query", MEANING), format!("/rooms?token={SECRET}")),
        (parameter("access_token", "query", ""), format!("/rooms?access_token={SECRET}")),
        (field("application/x-www-form-urlencoded", MEANING), format!("\ntoken={SECRET}")),
        (field("application/json", MEANING), format!("{{\"token\":\"{SECRET}\"}}")),
        (field("multipart/form-data", MEANING), format!("name=\"token\"\r\n\r\n{SECRET}\r\n--")),
    ];
    for (operation, expected) in cases {
        write(&sandbox, &api, "/rooms", operation, bearer());
        let run = |words: &[&str]| sandbox.run(&[words, &["api.json", "act", "--bearer-token", SECRET]].concat());
        assert_lacks(&run(&["describe"]).ok(), &["token"]);
        assert_lacks(&run(&["call", "--dry-run"]).ok(), &[SECRET]);
        run(&["call"]).ok();
        let sent = api.last();
        let headers: String = sent.headers.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        let whole = format!("{}\n{headers}{}", sent.target, sent.text());
        assert_has(&whole, &[&expected, &format!("authorization: Bearer {SECRET}")]);
        assert_has(&sandbox.run(&["describe", "api.json", "act"]).ok(), &["token"]);
    }
}

#[test]
fn a_token_that_is_an_operations_subject_is_left_to_the_caller() {
    let (sandbox, api) = (Sandbox::new(), Upstream::answering(json!({})));
    let cases = [
        ("/email", parameter("token", "query", "The token from the email")),
        ("/email", parameter("token", "query", "")),
        ("/social", parameter("access_token", "query", "An access token of the other provider")),
        ("/tokens/remove", parameter("token", "query", "The access token")),
        ("/revoke", field("application/x-www-form-urlencoded", "The access token")),
        ("/devices", field("application/json", "")),
    ];
    for (path, operation) in cases {
        write(&sandbox, &api, path, operation, bearer());
        let given = if path == "/social" { "access_token=theirs" } else { "token=theirs" };
        sandbox.run(&["call", "api.json", "act", given, "--bearer-token", SECRET]).ok();
        let sent = api.last().target + &api.last().text();
        assert_has(&sent, &["theirs"]);
        assert_lacks(&sent, &[SECRET]);
    }
}

#[test]
fn a_token_that_most_operations_take_is_the_callers_even_where_it_is_revoked() {
    let (sandbox, api) = (Sandbox::new(), Upstream::answering(json!({})));
    let others = (0..9).map(|number| (format!("/rooms{number}"), json!({"post": field("application/json", MEANING)})));
    let mut paths: Value = others.collect();
    paths["/revoke"] = json!({"post": parameter("token", "query", MEANING)});
    sandbox.write("api.json", secured(&api.url(), paths, bearer()).to_string());
    sandbox.run(&["call", "api.json", "POST /revoke", "--bearer-token", SECRET]).ok();
    assert_eq!(api.last().query("token").as_deref(), Some(SECRET));
}

#[test]
fn a_key_that_only_a_parameter_declares_goes_there() {
    let (sandbox, api) = (Sandbox::new(), Upstream::answering(json!({})));
    write(&sandbox, &api, "/rooms", parameter("api_key", "query", "Your API key"), Value::Null);
    sandbox.run(&["call", "api.json", "act", "--api-key", SECRET]).ok();
    assert_eq!(api.last().query("api_key").as_deref(), Some(SECRET));
}
