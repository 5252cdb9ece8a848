//! `/metrics`, and traces.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::server::{Headers, Server};
use crate::support::{assert_has, shop};

const ANN: Headers = &[("Authorization", "Bearer token-of-ann")];
const PARENT: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

/// What a server reports after some calls, the tokens of a list's body, and those that were shown of it.
fn scrape() -> (String, usize, usize) {
    let (sandbox, _upstream) = shop();
    let server =
        Server::start(&sandbox, &["api.json", "--auth-token", "token-of-ann", "--public-docs", "--no-history"]);
    let shown = server.tool("listOrders", json!({}), ANN).unwrap();
    server.tool("getOrder", json!({}), ANN).unwrap_err();
    assert_eq!(server.get("/metrics", &[]).status, 401);
    let raw = sandbox.run(&["call", "api.json", "listOrders", "--raw"]).ok();
    (server.get("/metrics", ANN).text(), apilens_shape::count_tokens(&raw), apilens_shape::count_tokens(&shown))
}

#[test]
fn metrics_count_calls_outcomes_time_and_tokens() {
    let (metrics, raw, shown) = scrape();
    assert_has(
        &metrics,
        &[
            r#"apilens_calls_total{api="shop",operation="listOrders",outcome="ok"} 1"#,
            r#"apilens_calls_total{api="shop",operation="getOrder",outcome="bad_arguments"} 1"#,
            r#"apilens_call_duration_seconds_count{api="shop",operation="listOrders"} 1"#,
            &format!(r#"apilens_shown_tokens_total{{api="shop",operation="listOrders"}} {shown}"#),
        ],
    );
    let estimate = metrics
        .lines()
        .find_map(|line| line.strip_prefix(r#"apilens_raw_tokens_total{api="shop",operation="listOrders"} "#));
    let estimate: usize = estimate.unwrap().parse().unwrap();
    assert!(estimate.abs_diff(raw) < raw / 20, "{estimate} for {raw}");
}

#[test]
#[ignore = "needs promtool"]
fn promtool_accepts_the_metrics() {
    let mut promtool = Command::new(std::env::var_os("APILENS_PROMTOOL").unwrap_or("promtool".into()));
    let mut promtool =
        promtool.args(["check", "metrics"]).stdin(Stdio::piped()).spawn().expect("promtool must be installed");
    promtool.stdin.take().unwrap().write_all(scrape().0.as_bytes()).unwrap();
    assert!(promtool.wait().unwrap().success());
}

#[test]
fn a_valid_traceparent_reaches_the_api() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json", "--scripts"]);
    let script = json!({"code": "return await call('listStaff')"});
    server.tool("run_read_script", script, &[("traceparent", PARENT), ("tracestate", "shop=1")]).unwrap();
    assert_eq!(
        [upstream.last().header("traceparent"), upstream.last().header("tracestate")],
        [Some(PARENT), Some("shop=1")]
    );
    for malformed in [
        &PARENT[1..],
        &PARENT.to_uppercase(),
        &format!("{PARENT}-more"),
        &PARENT.replace("b7ad6b7169203331", &"0".repeat(16)),
    ] {
        server.tool("listStaff", json!({}), &[("traceparent", malformed), ("tracestate", "shop=1")]).unwrap();
        assert_eq!([upstream.last().header("traceparent"), upstream.last().header("tracestate")], [None, None]);
    }

    sandbox.mcp(&["api.json"]).request("tools/call", json!({"name": "listStaff", "_meta": {"traceparent": PARENT}}));
    assert_eq!(upstream.last().header("traceparent"), Some(PARENT));
}
