use serde_json::json;

use super::mcp::{approved_call, confirm_by_handshake};
use crate::support::server::{Server, tool_text};
use crate::support::{Redis, Sandbox, Upstream, assert_has, free_port, handle, shop, shop_paths, snapshot};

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
