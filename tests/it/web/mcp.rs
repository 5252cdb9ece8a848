use serde_json::{Value, json};

use crate::support::server::{Headers, Server, tool_text};
use crate::support::{assert_has, assert_lacks, shop, snapshot};

#[test]
fn both_generations_call_with_no_session() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json"]);
    assert_has(&server.tool("getOrder", json!({"id": "a"}), &[]).unwrap(), &["200 OK", "7"]);

    let hello = server.initialize(json!({"elicitation": {}}), &[]);
    assert_eq!(hello.header("mcp-session-id"), "");
    assert_eq!(hello.json()["result"]["protocolVersion"], "2025-11-25");
    let call = json!({"id": 1, "method": "tools/call", "params": {"name": "getOrder", "arguments": {"id": "b"}}});
    tool_text(&server.post(call, &[("MCP-Protocol-Version", "2025-11-25")]).json()).unwrap();
    assert_eq!(upstream.last().target, "/orders/b");
}

#[test]
fn strange_hosts_and_origins_are_refused() {
    let (sandbox, _upstream) = shop();
    let options =
        ["--public-url", "https://tools.test/shop", "--allowed-host", "inner", "--allowed-origin", "https://app.test"];
    let server = Server::start(&sandbox, &[&["api.json"], &options[..]].concat());
    for (header, status) in [
        (("Host", "other.test"), 403),
        (("Host", "localhost.other.test"), 403),
        (("Host", "other.test@localhost"), 403),
        (("Origin", "https://other.test"), 403),
        (("Origin", "http://localhost:1"), 403),
        (("Origin", "null"), 403),
        (("Host", "localhost:1"), 200),
        (("Host", "TOOLS.test"), 200),
        (("Host", "inner:8080"), 200),
        (("Origin", &server.url("")), 200),
        (("Origin", "https://tools.test"), 200),
        (("Origin", "https://app.test"), 200),
    ] {
        assert_eq!(server.request("tools/list", json!({}), &[header]).status, status, "{header:?}");
        assert_eq!(server.get("/openapi.json", &[header]).status, status, "{header:?}");
    }
    let asked = [("Origin", "https://app.test"), ("Access-Control-Request-Headers", "mcp-method")];
    let preflight = server.send("OPTIONS", "/mcp", &asked, "");
    assert_eq!(preflight.header("access-control-allow-origin"), "https://app.test");
    assert_eq!(preflight.header("access-control-allow-headers"), "mcp-method");
    assert_eq!(server.get("/healthz", &[("Host", "probe")]).json(), json!({"status": "ok"}));
    assert_has(&server.get("/llms.txt", &[]).text(), &["(https://tools.test/shop/operations/getOrder.md)"]);
}

/// A client of 2025-11-25 shakes hands with one server, calls the second, and answers to the third.
pub fn confirm_by_handshake(
    [first, second, third]: [&Server; 3],
    action: &str,
    token: Headers,
) -> Result<String, String> {
    let session = first.initialize(json!({"elicitation": {}}), token).header("mcp-session-id");
    let headers = [&[("MCP-Protocol-Version", "2025-11-25"), ("Mcp-Session-Id", &session)], token].concat();
    let call = json!({"id": 5, "method": "tools/call", "params": {"name": "cancelOrder", "arguments": {"id": "a"}}});
    let mut stream = second.post(call, &headers);
    let question = stream.event();
    assert_has(question["params"]["message"].as_str().unwrap(), &["DELETE", "/orders/a"]);
    assert_eq!(third.post(json!({"id": question["id"], "result": {"action": action}}), &headers).status, 202);
    let result = stream.event();
    assert_eq!(result["id"], 5);
    tool_text(&result)
}

/// The parameters with which a client of 2026-07-28 makes a write again, approved.
pub fn approved_call(server: &Server) -> Value {
    let mut call = json!({"name": "cancelOrder", "arguments": {"id": "a"}});
    call["requestState"] = server.request("tools/call", call.clone(), &[]).json()["result"]["requestState"].take();
    call["inputResponses"] = json!({"confirm": {"action": "accept"}});
    call
}

#[test]
fn a_write_waits_for_the_person_in_both_generations() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json", "--confirm"]);
    snapshot!(
        confirm_by_handshake([&server; 3], "decline", &[]).unwrap_err(),
        @"cancelOrder was not called: the user declined it. Do not try again unless they ask."
    );
    assert_eq!(server.initialize(json!({}), &[]).header("mcp-session-id"), "");
    let call = json!({"id": 1, "method": "tools/call", "params": {"name": "cancelOrder", "arguments": {"id": "a"}}});
    snapshot!(
        tool_text(&server.post(call, &[]).json()).unwrap_err(),
        @"cancelOrder was not called: writes need the user's confirmation (--confirm), and this client cannot ask for it."
    );
    let approved = approved_call(&server);
    assert!(upstream.received().is_empty());

    confirm_by_handshake([&server; 3], "accept", &[]).unwrap();
    tool_text(&server.request("tools/call", approved, &[]).json()).unwrap();
    assert_eq!(upstream.received().len(), 2);
}

#[test]
fn logs_are_json_with_no_secret_or_argument() {
    let (sandbox, _upstream) = shop();
    let server =
        Server::start(&sandbox, &["api.json", "--auth-token", "inbound-secret", "--bearer-token", "outbound-secret"]);
    let token = ("Authorization", "Bearer inbound-secret");
    server
        .tool("getOrder", json!({"id": "private-value"}), &[token, ("X-Upstream-Authorization", "own-secret")])
        .unwrap();
    server.get("/?q=private-value", &[token]);
    server.get("/private-value", &[("Authorization", "Bearer wrong-secret")]);
    let lines = server.logs_until("\"status\":401");
    assert_lacks(&lines.join("\n"), &["secret", "private-value"]);
    let first: Value = serde_json::from_str(&lines[0]).unwrap();
    assert_eq!((&first["path"], &first["status"], &first["caller"]), (&json!("/mcp"), &json!(200), &json!("token-1")));
}

#[cfg(unix)]
#[test]
fn a_call_in_progress_outlives_the_signal_to_stop() {
    use crate::support::{Sandbox, Sent, Upstream, shop_paths};

    let gate = std::sync::Arc::new(std::sync::Barrier::new(2));
    let held = gate.clone();
    let upstream = Upstream::new(move |_| {
        held.wait();
        held.wait();
        Sent::json(json!({"id": 7}))
    });
    let sandbox = Sandbox::new();
    sandbox.api(&upstream, shop_paths());
    let mut server = Server::start(&sandbox, &["api.json"]);
    let pid = server.child.id().to_string();
    let address = server.address.clone();
    std::thread::spawn(move || {
        gate.wait();
        std::process::Command::new("sh").args(["-c", "kill $0", &pid]).status().unwrap();
        crate::support::wait_for("the port to close", || std::net::TcpStream::connect(&address).is_err());
        gate.wait();
    });
    server.tool("getOrder", json!({"id": "a"}), &[]).unwrap();
    assert!(server.child.wait().unwrap().success());
}
