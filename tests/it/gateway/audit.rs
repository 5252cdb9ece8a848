//! `--audit`, and `stats --audit`.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::server::Server;
use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks, shop, shop_paths, snapshot, wait_for};

const AUDIT: [&str; 2] = ["--audit", "audit.jsonl"];

fn lines(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.read("audit.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The `body` that is recorded for a POST to `path`.
fn recorded(path: &str, media_type: &str, body: Value, options: &[&str]) -> Value {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::answering(json!({})));
    let kind = if body.is_string() {
        "string"
    } else if body.is_array() {
        "array"
    } else {
        "object"
    };
    sandbox.api(&upstream, json!({path: {"post": {"operationId": "send", "requestBody": {"content": {media_type: {"schema": {"type": kind}}}}}}}));
    let arguments = json!({"body": body}).to_string();
    sandbox.run(&[&["call", "api.json", "send", &arguments], options, &AUDIT].concat()).ok();
    lines(&sandbox)[0]["body"].clone()
}

#[test]
fn a_write_is_recorded_before_it_is_sent_and_its_status_after() {
    let (sandbox, seen) = (Sandbox::new(), Arc::new(Mutex::new(vec![])));
    let (file, counts) = (sandbox.path().join("audit.jsonl"), Arc::clone(&seen));
    let upstream = Upstream::new(move |request| {
        counts.lock().unwrap().push(std::fs::read_to_string(&file).unwrap().lines().count());
        Sent::json(json!({"id": 7})).status(if request.path() == "/orders/gone" { 404 } else { 200 })
    });
    sandbox.api(&upstream, shop_paths());
    let mut agent = sandbox.mcp(&[&["api.json"], &AUDIT[..]].concat());
    let code =
        "await call('listStaff'); await call('cancelOrder', {id: '7'}); await request('cancelOrder', {id: 'gone'})";
    agent.tool("run_script", json!({"code": code})).unwrap();
    assert_eq!(*seen.lock().unwrap(), [0, 1, 3]);

    let [write, result, _, second] = &lines(&sandbox)[..] else { panic!("{}", sandbox.read("audit.jsonl")) };
    let facts = ["version", "event", "caller", "api", "operation", "method", "url"].map(|key| &write[key]);
    assert_eq!(
        json!(facts),
        json!([1, "write", "local", "shop", "cancelOrder", "DELETE", format!("{}/orders/7", upstream.url())])
    );
    assert_eq!([&result["id"], &result["status"], &second["status"]], [&write["id"], &json!(200), &json!(404)]);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&sandbox.path().join("audit.jsonl").metadata().unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn a_write_that_cannot_be_recorded_is_not_sent() {
    let (sandbox, upstream) = shop();
    let mut agent = sandbox.mcp(&["api.json", "--audit", "logs/audit.jsonl"]);
    std::fs::remove_dir_all(sandbox.path().join("logs")).unwrap();
    let obstacle = sandbox.write("logs", "");
    snapshot!(agent.tool("cancelOrder", json!({"id": "7"})).unwrap_err(), @"cancelOrder was not sent, since the audit file cannot record it. Tell the server's operator.");
    assert!(upstream.received().is_empty());
    agent.tool("listStaff", json!({})).unwrap();

    // As after a rotation.
    std::fs::remove_file(obstacle).unwrap();
    agent.tool("cancelOrder", json!({"id": "7"})).unwrap();
    assert_eq!(sandbox.read("logs/audit.jsonl").lines().count(), 2);
}

#[test]
fn a_file_of_another_kind_is_never_appended_to() {
    let (sandbox, upstream) = shop();
    sandbox.write("profile", "export EDITOR=vi\n");
    for name in ["profile", "api.json"] {
        let before = sandbox.read(name);
        assert_has(&sandbox.run(&["mcp", "api.json", "--audit", name]).failed(1), &[name, "is not an audit file"]);
        sandbox.run(&["call", "api.json", "cancelOrder", "id=7", "--audit", name]).failed(1);
        assert_eq!(sandbox.read(name), before);
    }
    assert!(upstream.received().is_empty());
}

#[test]
fn a_write_that_is_cut_off_has_an_unknown_outcome() {
    let upstream = Upstream::new(|_| Sent::raw(|stream| drop(std::io::Read::read(stream, &mut [0]))));
    let sandbox = Sandbox::new();
    sandbox.api(&upstream, shop_paths());
    let mut agent = sandbox.mcp(&[&["api.json"], &AUDIT[..]].concat());
    let id = agent.start("tools/call", json!({"name": "cancelOrder", "arguments": {"id": "7"}}));
    wait_for("the write", || !upstream.received().is_empty());
    agent.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    wait_for("its result", || sandbox.read("audit.jsonl").contains(r#""outcome":"unknown""#));
}

#[test]
fn no_secret_is_recorded_in_a_body_of_any_kind() {
    const HIDDEN: &str = "[apilens:redacted]";
    let json = "application/json";
    let order = json!({"item": "Kettle", "note": "operators-own-8841", "user": {"Password": "p1", "has_token": true}, "card": "4111",
        "env": [{"name": "DB_PASSWORD", "value": "p2"}, {"key": "COLOUR", "value": "red"}], "config": "port=1 api_key=p3"});
    assert_eq!(
        recorded("/orders", json, order, &["--bearer-token", "operators-own-8841", "--hide", "card"]),
        json!({"item": "Kettle", "note": HIDDEN, "user": {"Password": HIDDEN, "has_token": true}, "card": HIDDEN,
            "env": [{"name": "DB_PASSWORD", "value": HIDDEN}, {"key": "COLOUR", "value": "red"}], "config": format!("port=1 api_key={HIDDEN}")}),
    );
    let patch = json!([{"op": "replace", "path": "/password", "value": "p4"}]);
    assert_eq!(recorded("/users", json, patch, &[])[0]["value"], HIDDEN);
    assert_eq!(
        recorded("/secrets", json, json!({"name": "db", "data": "p5"}), &[]),
        json!({"name": "db", "data": HIDDEN})
    );
    let names = ["new_password2", "passwords", "api_keys", "passcode", "pin"];
    assert_lacks(&recorded("/users", json, names.iter().map(|name| (*name, "p7")).collect(), &[]).to_string(), &["p7"]);
    let patch = json!([{"op": "add", "path": "/data/phrase", "value": "p8"}]);
    assert_eq!(recorded("/users", json, patch, &["--hide", "data.*"])[0]["value"], HIDDEN);
    let login = json!({"user": "ann", "password": "p6"});
    assert_eq!(
        recorded("/users", "application/x-www-form-urlencoded", login.clone(), &[]),
        json!({"user": "ann", "password": HIDDEN})
    );
    for (media_type, body) in [
        ("multipart/form-data", login),
        ("application/xml", json!("<user>ann<password>p6</password></user>")),
        ("text/plain", json!("user: ann\npassword: |\n  p6")),
    ] {
        let text = recorded("/users", media_type, body, &[]).to_string();
        assert_has(&text, &["ann", HIDDEN]);
        assert_lacks(&text, &["p6"]);
    }
    let long = recorded("/orders", json, json!({"lines": vec!["a line of the order"; 1000]}), &[]);
    assert!(long.as_str().is_some_and(|start| start.len() < 4200 && start.ends_with('…')), "{long}");
}

#[test]
fn no_secret_is_recorded_in_an_address() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::answering(json!({})));
    let query = ["ssn", "api_key", "note"].map(|name| json!({"name": name, "in": "query"}));
    sandbox.api(&upstream, json!({"/files/{key}/reset/{token}": {"post": {"parameters": query}}}));
    let route = "POST /files/k1/reset/p1?ssn=p2&api_key=p3&note=hi";
    sandbox.run(&[&["call", "api.json", route, "--hide", "ssn"], &AUDIT[..]].concat()).ok();
    let url = lines(&sandbox)[0]["url"].as_str().unwrap().replace("[apilens:redacted]", "#");
    assert_eq!(url, format!("{}/files/k1/reset/#?ssn=#&api_key=#&note=hi", upstream.url()));
}

#[test]
fn a_write_that_is_done_stays_done_when_the_address_that_it_leads_to_fails() {
    let upstream = Upstream::new(|request| match &*request.method {
        "GET" => Sent::json(json!({"error": "forbidden"})).status(403),
        _ => Sent::json(json!({})).status(303).header("Location", "/orders"),
    });
    let sandbox = Sandbox::new();
    sandbox.api(&upstream, shop_paths());
    let shown = sandbox.run(&[&["call", "api.json", "cancelOrder", "id=7"], &AUDIT[..]].concat()).ok();
    assert_has(&shown, &["303 See Other", "Location: /orders", "reading that address gave 403"]);
    assert_eq!(lines(&sandbox)[1]["status"], 303);
}

#[test]
fn stats_answers_who_wrote_what_and_what_was_refused() {
    let (sandbox, upstream) = shop();
    let callers = "[caller.support]\ntoken = 'token-1'\nread_only = true\n[caller.admin]\ntoken = 'token-2'";
    sandbox.write("team.toml", format!("audit = 'audit.jsonl'\n[api.shop]\nsource = 'api.json'\n{callers}"));
    let old = json!({"version": 1, "id": "a", "time": "2020-01-02T03:04:05.678Z", "event": "write", "caller": "admin", "api": "shop",
        "operation": "cancelOrder", "method": "DELETE", "url": "https://shop.example/orders/1"});
    sandbox.write("audit.jsonl", format!("{old}\r\n{{\"version\":1,\"id\":\"torn"));
    let server = Server::start(&sandbox, &["team.toml", "--scripts"]);
    let (support, admin) = ([("Authorization", "Bearer token-1")], [("Authorization", "Bearer token-2")]);
    server.tool("cancelOrder", json!({"id": "2"}), &admin).unwrap();
    server.tool("cancelOrder", json!({"id": "3"}), &support).unwrap_err();
    let caught = json!({"code": "try { await call('DELETE /orders/4') } catch { return 'caught' }"});
    server.tool("run_read_script", caught, &support).unwrap();
    assert_lacks(&sandbox.read("audit.jsonl"), &["token-1", "token-2"]);

    let stats = |filters: &[&str]| sandbox.run(&[&["stats"], filters, &AUDIT].concat());
    let rows = |filters: &[&str]| {
        let row = |line: &Value| format!("{} {} {} {}", line["caller"], line["url"], line["outcome"], line["status"]);
        let rows =
            stats(&[filters, &["--json"]].concat()).json().as_array().unwrap().iter().map(row).collect::<Vec<_>>();
        rows.join("\n").replace(&upstream.url(), "").replace('"', "")
    };
    assert_eq!(
        rows(&["--caller", "admin"]),
        "admin https://shop.example/orders/1 unknown null\nadmin /orders/2 answered 200"
    );
    assert_eq!(rows(&["--since", "1d", "--run", "latest"]), "support /orders/3 null null\nsupport /orders/4 null null");
    assert_eq!(rows(&["--api", "other"]), "");
    let listed = stats(&["--api", "shop"]);
    assert_has(&listed.stderr, &["1 line of audit.jsonl"]);
    assert_has(
        &listed.ok(),
        &["2 writes and 2 refusals, with --api shop", "2020-01-02 03:04:05", "refused", "is not available"],
    );
}
