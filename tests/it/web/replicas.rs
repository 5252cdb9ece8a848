use serde_json::json;

use super::mcp::{approved_call, confirm_by_handshake};
use crate::support::server::{Server, tool_text};
use crate::support::{
    Redis, Sandbox, Upstream, assert_has, assert_lacks, free_port, handle, shop, shop_paths, snapshot,
};

/// Each has a home of its own, so that only Redis joins them.
fn replicas(upstream: &Upstream, port: u16, options: &[&str]) -> [(Server, Sandbox); 2] {
    [Sandbox::new(), Sandbox::new()].map(|sandbox| {
        sandbox.api(upstream, shop_paths());
        let redis = format!("redis://127.0.0.1:{port}");
        (Server::start(&sandbox, &[&["api.json", "--redis", &redis], options].concat()), sandbox)
    })
}

#[test]
#[ignore = "needs redis-server"]
fn replicas_share_results_confirmations_and_rate_limits() {
    let ((_, upstream), port) = (shop(), free_port());
    let _redis = Redis::start(port);
    let [(one, _), (two, _)] = &replicas(&upstream, port, &["--confirm", "--rate-limit", "3", "--timeout", "5"]);
    let result = json!({"result": handle(&one.tool("listOrders", json!({}), &[]).unwrap()), "offset": 399});
    assert_has(&two.tool("read_result", result, &[]).unwrap(), &["order number 399"]);

    confirm_by_handshake([two, one, two], "accept", &[]).unwrap();
    let approved = approved_call(one);
    tool_text(&two.request("tools/call", approved.clone(), &[]).json()).unwrap();
    snapshot!(tool_text(&one.request("tools/call", approved, &[]).json()).unwrap_err(), @"cancelOrder was not called: the user's confirmation could not be had.");

    assert_has(&two.tool("listStaff", json!({}), &[]).unwrap_err(), &["--rate-limit"]);
    assert_eq!(upstream.received().len(), 3);
}

#[test]
#[ignore = "needs redis-server"]
fn losing_redis_gives_clear_errors_until_it_is_back() {
    let ((sandbox, upstream), port) = (shop(), free_port());
    let address = format!("127.0.0.1:{port}");
    let refused = sandbox.run(&["serve", "api.json", "--redis", &format!("redis://{address}")]).failed(1);
    assert_has(&refused, &["Redis", &address]);

    let redis = Redis::start(port);
    let [(one, _), (two, _)] = &replicas(&upstream, port, &[]);
    let result = json!({"result": handle(&one.tool("listOrders", json!({}), &[]).unwrap())});
    drop(redis);
    assert_has(&two.tool("read_result", result, &[]).unwrap_err(), &["Redis", &address]);
    assert_has(&one.tool("listOrders", json!({}), &[]).unwrap_err(), &["Not sent", "Redis"]);
    assert_eq!(one.get("/healthz", &[]).json()["status"], "degraded");
    assert_eq!(one.get("/llms.txt", &[]).status, 200);

    let _redis = Redis::start(port);
    let result = json!({"result": handle(&one.tool("listOrders", json!({}), &[]).unwrap())});
    two.tool("read_result", result, &[]).unwrap();
    assert_eq!(two.get("/healthz", &[]).json()["status"], "ok");
}

#[test]
#[ignore = "needs redis-server"]
fn a_redis_cluster_is_refused_at_start() {
    let ((sandbox, _upstream), port) = (shop(), free_port());
    let (folder, bus) = (sandbox.path().to_str().unwrap(), free_port().to_string());
    let _redis = Redis::start_with(port, &["--cluster-enabled", "yes", "--cluster-port", &bus, "--dir", folder]);
    let serve = || sandbox.run(&["serve", "api.json", "--redis", &format!("redis://127.0.0.1:{port}")]).failed(1);
    assert_has(&serve(), &["Redis Cluster", "cluster mode off"]);
    redis_cli(port, &["cluster", "addslotsrange", "0", "16383"]);
    assert_has(&serve(), &["Redis Cluster", "cluster mode off"]);
}

#[test]
#[ignore = "needs redis-server"]
fn a_result_that_redis_did_not_take_is_never_named() {
    let ((_, upstream), port) = (shop(), free_port());
    let _redis = Redis::start(port);
    let [(server, _), _] = &replicas(&upstream, port, &["--rate-limit", "0"]);
    redis_cli(port, &["config", "set", "min-replicas-to-write", "1"]);
    for fields in [json!([]), json!(["id", "note", "colour"])] {
        let shown = server.tool("listOrders", json!({"fields": fields}), &[]).unwrap_or_else(|error| error);
        assert_has(&shown, &["order number 1"]);
        assert_lacks(&shown, &["result r_", "result=r_", " r_"]);
    }
    assert_eq!(server.get("/healthz", &[]).json()["status"], "degraded");
}

#[test]
#[ignore = "needs redis-server"]
fn redis_is_reached_over_tls_when_its_certificate_is_trusted() {
    let ((sandbox, _upstream), port) = (shop(), free_port());
    let pem = |name: &str| format!("{}/tests/it/setup/tls/{name}.pem", env!("CARGO_MANIFEST_DIR"));
    let (tls_port, certificate, key) = (port.to_string(), pem("server"), pem("server-key"));
    let files = ["--tls-cert-file", &certificate, "--tls-key-file", &key];
    let _redis = Redis::start_with(
        port,
        &[&["--port", "0", "--tls-port", &tls_port, "--tls-auth-clients", "no"], &files[..]].concat(),
    );
    let url = format!("rediss://127.0.0.1:{port}");
    assert_has(&sandbox.run(&["serve", "api.json", "--redis", &url]).failed(1), &["Redis", "certificate"]);

    let server = Server::start_with(&sandbox, &[("SSL_CERT_FILE", &pem("authority"))], &["api.json", "--redis", &url]);
    let result = json!({"result": handle(&server.tool("listOrders", json!({}), &[]).unwrap()), "offset": 399});
    assert_has(&server.tool("read_result", result, &[]).unwrap(), &["order number 399"]);
}

fn redis_cli(port: u16, words: &[&str]) {
    let done = std::process::Command::new("redis-cli").args(["-p", &port.to_string()]).args(words).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&done.stdout).trim(), "OK");
}
