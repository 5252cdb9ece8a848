//! A project as `SOURCE`, and a server that follows its source.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use super::{BROKEN, orders, write_project};
use crate::support::{Client, Sandbox, Upstream, assert_has, document, wait_for};

#[test]
fn a_project_folder_is_a_source_for_every_command() {
    let (sandbox, api) = (Sandbox::new(), Upstream::answering(json!({"order": "placed"})));
    write_project(&sandbox, "私の 店");
    sandbox.write("script.js", "return call('GET /health')");
    for (command, more, expected) in [
        ("search", &["place an order"][..], "post_orders(sku"),
        ("describe", &["POST /orders"], "sku: string"),
        ("call", &["POST /orders", "sku=a", "speed=express"], "placed"),
        ("run", &["script.js"], "placed"),
        ("dump-operations", &[], "/health"),
        ("dump-tools", &[], "post_orders"),
        ("cost", &[], "2 operations"),
        ("install", &["--client", "gemini", "--dry-run"], "私の 店"),
    ] {
        assert_has(&sandbox.run(&[&[command, "私の 店", "--base-url", &api.url()], more].concat()).ok(), &[expected]);
    }
}

#[test]
fn the_comment_on_the_constant_behind_an_enum_reaches_describe_operation() {
    let sandbox = Sandbox::new();
    write_project(&sandbox, "shop");
    let mut client = sandbox.mcp(&["shop", "--mode", "meta"]);
    let signature = client.tool("describe_operation", json!({"operation": "POST /orders"})).unwrap();
    assert_has(&signature, &[r#""standard"|"express""#, "急ぎの場合は express. It costs extra."]);
}

fn serves(client: &mut Client, operation: &str) -> bool {
    client.tool("describe_operation", json!({"operation": operation})).is_ok()
}

/// Changes `file` under a running server: to `first`, to something broken, then to `second`.
fn assert_follows(sandbox: &Sandbox, source: &str, file: &str, with_route: impl Fn(&str) -> String) {
    let mut client = sandbox.mcp(&[source, "--mode", "meta"]);
    // In one step, since a file that is caught empty would be sound source.
    let save = |text: String| std::fs::rename(sandbox.write("draft", text), sandbox.path().join(file)).unwrap();
    save(with_route("first"));
    wait_for("the first route", || serves(&mut client, "GET /orders/first"));

    // Only a server's log tells that it has seen the broken file, so a second server is watched for that.
    let mut command = sandbox.command(&["mcp", source]);
    let mut witness = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}});
    let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    writeln!(witness.stdin.as_mut().unwrap(), "{hello}\n{ready}").unwrap();
    let mut log = BufReader::new(witness.stderr.take().unwrap()).lines().map_while(Result::ok);
    log.find(|line| line.contains("selected")).unwrap();
    for broken in [BROKEN.to_owned(), BROKEN.repeat(2)] {
        save(broken);
        log.find(|line| line.contains("still serving the earlier version")).unwrap();
        assert!(serves(&mut client, "GET /orders/first"));
    }
    witness.wait().unwrap();

    save(with_route("second"));
    wait_for("the second route", || serves(&mut client, "GET /orders/second"));
    assert!(!serves(&mut client, "GET /orders/first"));
}

#[test]
fn a_server_follows_its_source_and_outlasts_a_syntax_error() {
    let sandbox = Sandbox::new();
    write_project(&sandbox, "shop");
    assert_follows(&sandbox, "shop", "shop/src/orders.ts", |route| orders(&[route]));
}

#[test]
fn a_server_follows_its_document_and_outlasts_a_broken_one() {
    let sandbox = Sandbox::new();
    let with_route = |route: &str| document("/", json!({format!("/orders/{route}"): {"get": {}}})).to_string();
    sandbox.write("api.json", with_route("none"));
    assert_follows(&sandbox, "api.json", "api.json", with_route);
}
