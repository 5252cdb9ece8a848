use std::process::Command;

use serde_json::{Value, json};

use super::{json_body, many_reads, offline, query};
use crate::support::{Finished, Sandbox, Upstream, assert_has, snapshot};

fn paths() -> Value {
    let order = json!({
        "sku": {"type": "string", "minLength": 3, "description": "What to ship."},
        "quantity": {"type": "integer", "minimum": 1, "maximum": 99, "default": 1},
        "speed": {"type": "string", "enum": ["standard", "express"]},
        "metadata": {"type": "object", "additionalProperties": {"type": "string"}},
        "address": {"type": "object", "properties": {"city": {"type": "string"}, "site": {"type": "string", "format": "uri"}}},
        "gifts": {"type": "array", "items": {"type": "object"}},
    });
    let note = json!({"note": {"type": "string"}});
    let patch =
        json!({"content": {"application/merge-patch+json": {"schema": {"type": "object", "properties": note}}}});
    let ways = ["card", "iban"].map(|way| json!({"type": "object", "properties": {way: {"type": "string"}}}));
    let write = |id, properties| json!({"post": {"operationId": id, "requestBody": json_body(properties, &[])}});
    json!({
        "/orders": {
            "get": {"operationId": "list_orders", "parameters": [query("page[size]", "", json!({"type": ["integer", "null"]}))]},
            "post": {"operationId": "place_order", "requestBody": json_body(order, &["sku"])},
            "patch": {"operationId": "merge", "requestBody": patch},
        },
        "/assign": write("assign", json!({"owner": {"type": ["string", "null"]}})),
        "/pay": {"post": {"operationId": "pay", "requestBody": {"content": {"application/json": {"schema": {"oneOf": ways}}}}}},
        "/store": write("store", json!({"anything": {}})),
        "/send": write("send", json!({"payload": {"type": ["string", "object"]}})),
    })
}

fn export(sandbox: &Sandbox, format: &str, more: &[&str]) -> Finished {
    sandbox.run(&[&["dump-tools", "api.json", "--format", format], more].concat())
}

fn named<'a>(tools: &'a Value, name: &str) -> &'a Value {
    tools.as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap()
}

#[test]
fn each_vendor_gets_the_listed_tools_in_its_own_layout() {
    let sandbox = offline(paths());
    let listed = sandbox.mcp(&["api.json"]).tools();
    assert_eq!(export(&sandbox, "mcp", &[]).json(), json!({"tools": listed}));
    let (name, description, schema) = (&listed[1]["name"], &listed[1]["description"], &listed[1]["inputSchema"]);
    let mut function = json!({"name": name, "description": description, "parameters": schema, "strict": false});
    assert_eq!(export(&sandbox, "openai", &[]).json()[1], json!({"type": "function", "function": function}));
    function["type"] = "function".into();
    assert_eq!(export(&sandbox, "openai-responses", &[]).json()[1], function);
    assert_eq!(
        export(&sandbox, "anthropic", &[]).json()[1],
        json!({"name": name, "description": description, "input_schema": schema})
    );
    assert_eq!(
        export(&sandbox, "gemini", &[]).json()[0]["functionDeclarations"][1],
        json!({"name": name, "description": description, "parametersJsonSchema": schema})
    );
}

#[test]
fn what_a_strict_mode_does_not_know_is_said_in_words() {
    let sandbox = offline(paths());
    let openai = export(&sandbox, "openai-responses", &["--strict"]).json();
    let properties = &named(&openai, "place_order")["parameters"]["properties"];
    assert_eq!(properties["sku"], json!({"type": "string", "description": "What to ship. (minLength 3)"}));
    assert_eq!(
        properties["quantity"],
        json!({"type": ["integer", "null"], "minimum": 1, "maximum": 99, "description": "(default 1)"})
    );
    assert_eq!(
        properties["speed"],
        json!({"anyOf": [{"type": "string", "enum": ["standard", "express"]}, {"type": "null"}]})
    );

    let anthropic = export(&sandbox, "anthropic", &["--strict"]).json();
    let schema = &named(&anthropic, "place_order")["input_schema"];
    assert_eq!(schema["required"], json!(["sku"]));
    assert_eq!(
        schema["properties"]["quantity"],
        json!({"type": "integer", "description": "(minimum 1, maximum 99, default 1)"})
    );
    assert_eq!(schema["properties"]["address"]["additionalProperties"], false);
}

/// What a model sends under a strict schema: these arguments, and null for all others.
fn strict_call(tool: &Value, given: Value) -> Value {
    assert_eq!(tool["strict"], true);
    let keys = tool["parameters"]["required"].as_array().unwrap().iter().map(|key| key.as_str().unwrap());
    let arguments = Value::Object(keys.map(|key| (key.to_owned(), given[key].clone())).collect());
    assert!(given.as_object().unwrap().keys().all(|key| arguments.get(key).is_some()));
    arguments
}

#[test]
fn a_strict_call_reaches_the_api_as_it_was_meant() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::answering(json!({})));
    sandbox.api(&upstream, paths());
    let tools = export(&sandbox, "openai-responses", &["--strict"]).json();
    let mut client = sandbox.mcp(&["api.json"]);
    let order = json!({"sku": "abc", "metadata": r#"{"a": "b"}"#, "address": {"city": "Oslo", "site": null}, "gifts": [r#"{"n": 1}"#]});
    client.tool("place_order", strict_call(named(&tools, "place_order"), order)).unwrap();
    assert_eq!(
        upstream.last().json(),
        json!({"sku": "abc", "metadata": {"a": "b"}, "address": {"city": "Oslo"}, "gifts": [{"n": 1}]})
    );
    client.tool("list_orders", strict_call(named(&tools, "list_orders"), json!({"page_size": 5}))).unwrap();
    assert_eq!(upstream.last().query("page[size]").unwrap(), "5");

    let tools = export(&sandbox, "openai-responses", &["--strict", "--mode", "meta"]).json();
    let call = json!({"operation": "assign", "arguments": r#"{"owner": null}"#});
    let call = strict_call(named(&tools, "call_operation"), call);
    sandbox.mcp(&["api.json", "--mode", "meta"]).tool("call_operation", call).unwrap();
    assert_eq!(upstream.last().json(), json!({"owner": null}));
}

#[test]
fn a_tool_that_strict_mode_would_change_is_left_alone_with_the_reason() {
    let sandbox = offline(paths());
    let run = export(&sandbox, "openai-responses", &["--strict"]);
    assert_has(&run.stderr, &["could clear a field: merge, assign", "any type: store", "free-form object: send"]);
    let (strict, plain) = (run.json(), export(&sandbox, "openai-responses", &[]).json());
    for name in ["merge", "assign", "store", "send"] {
        assert_eq!(named(&strict, name), named(&plain, name));
    }
}

#[test]
fn anthropic_gets_no_more_strict_tools_than_one_request_holds() {
    let sandbox = offline(many_reads(20));
    let strict = |tools: Value| tools.as_array().unwrap().iter().filter(|tool| tool["strict"] == true).count();
    let run = export(&sandbox, "anthropic", &["--strict"]);
    assert_has(&run.stderr, &["15 tools left not strict", "24 optional"]);
    assert_eq!(strict(run.json()), 8, "each read has four optional arguments, and the two script tools have none");
    assert_eq!(strict(export(&sandbox, "anthropic", &["--strict", "--mode", "meta"]).json()), 7);
}

#[test]
fn what_a_vendor_would_refuse_is_said() {
    let sandbox = offline(json!({"/2fa": {"get": {"operationId": "2fa"}}}));
    assert_eq!(export(&sandbox, "gemini", &[]).json()[0]["functionDeclarations"][0]["name"], "_2fa");
    snapshot!(export(&sandbox, "gemini", &["--strict"]), @"
    exit 2
    --- stderr
    error: Gemini has no strict mode; leave --strict out
    ");
    let many = export(&offline(many_reads(130)), "openai", &["--mode", "direct"]);
    assert_has(&many.stderr, &["OpenAI takes 128 tools"]);
}

#[test]
#[ignore = "needs the vendors' Python SDKs in APILENS_SDK_PYTHON: see .ci/install"]
fn exports_fit_the_types_of_the_vendors_sdks() {
    let sandbox = offline(paths());
    let python = std::env::var_os("APILENS_SDK_PYTHON").expect("APILENS_SDK_PYTHON is not set");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/reports/sdk_check.py");
    let mut command = Command::new(python);
    command.args([script, env!("CARGO_BIN_EXE_apilens"), "api.json"]).current_dir(sandbox.path());
    let counts = Finished::from(command.env("APILENS_HOME", sandbox.path()).output().unwrap()).json();
    assert_eq!([&counts["gemini plain"], &counts["openai strict"], &counts["openai left not strict"]], [17, 13, 4]);
}
