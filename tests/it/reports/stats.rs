use std::time::{Duration, SystemTime, UNIX_EPOCH};

use apilens_shape::count_tokens;
use apilens_store::{Call, Home, Outcome, Store};
use serde_json::{Value, json};

use super::query;
use crate::support::{
    Client, Finished, Redis, Sandbox, Upstream, assert_has, assert_lacks, free_port, handle, snapshot,
};

fn shop() -> (Sandbox, Upstream) {
    let order = |id| json!({"id": id, "status": "paid", "note": format!("Leave order {id} at the back door")});
    let (sandbox, upstream) = (Sandbox::new(), Upstream::answering((0..400).map(order).collect()));
    let limit = query("limit", "", json!({"type": "integer"}));
    let paths = json!({
        "/orders": {"get": {"operationId": "orders/list", "parameters": [limit]}},
        "/toys": {"get": {"operationId": "toys"}},
    });
    sandbox.api(&upstream, paths);
    (sandbox, upstream)
}

fn in_run(sandbox: &Sandbox, run: &str, arguments: &[&str]) -> Finished {
    sandbox.command(arguments).env("APILENS_RUN", run).output().unwrap().into()
}

#[test]
fn calls_are_summed_by_operation_and_listed_by_run() {
    let (sandbox, _upstream) = shop();
    assert_has(&sandbox.run(&["stats"]).ok(), &["No call has been recorded"]);
    in_run(&sandbox, "first", &["search", "api.json", "orders"]).ok();
    let shown = in_run(&sandbox, "second", &["call", "api.json", "orders_list"]).ok();
    in_run(&sandbox, "second", &["call", "api.json", "toys", "colour=red"]).failed(1);

    let report = sandbox.run(&["stats", "--json"]).json();
    let dearest = &report["operations"][0];
    assert_eq!([&dearest["api"], &dearest["operation"]], ["shop", "orders_list"]);
    assert_eq!(dearest["usage"]["shown_tokens"], count_tokens(shown.trim_end()));
    let text = sandbox.run(&["stats"]).ok();
    let parts: Vec<_> = text.split("\n\n").collect();
    assert_has(parts[0], &["3 calls showed", "1 over budget, 1 with wrong arguments"]);
    assert_has(parts[2], &["over budget", "100%  orders_list"]);
    assert_has(parts[3], &["argument errors", "100%  toys"]);
    assert_has(parts[4], &["second", "first"]);

    let calls = sandbox.run(&["stats", "--run", "latest"]).ok();
    assert_has(&calls, &["Run second: 2 calls", "ok, 200, over budget", &handle(&shown), "bad arguments"]);
    assert_eq!(
        sandbox.run(&["stats", "--run", "first", "--json"]).json()["calls"][0]["operation"],
        "search_operations"
    );
    snapshot!(sandbox.run(&["stats", "--run", "third"]), @"
    exit 1
    --- stderr
    error: the history has no run third; `apilens stats` lists the latest ones
    ");
}

#[test]
fn the_tokens_of_a_long_export_are_estimated_closely() {
    let order = |id: usize| json!({"id": id * 7919, "note": "Leave it at the back door. ".repeat(id % 5)});
    let (sandbox, upstream) = (Sandbox::new(), Upstream::answering((0..4000).map(order).collect()));
    sandbox.api(&upstream, json!({"/orders": {"get": {"operationId": "orders"}}}));
    let export = sandbox.run(&["call", "api.json", "orders", "--format", "csv"]).ok();
    assert!(export.len() > 200_000);
    let recorded = sandbox.run(&["stats", "--json"]).json()["operations"][0]["usage"]["shown_tokens"].as_f64().unwrap();
    assert!((recorded / count_tokens(&export) as f64 - 1.0).abs() < 0.03, "{recorded}");
}

fn call(at: SystemTime, api: &str, operation: &str) -> Call {
    Call {
        at,
        run: "run".into(),
        api: api.into(),
        operation: operation.into(),
        outcome: Outcome::Ok,
        status: Some(200),
        duration: Duration::from_millis(5),
        raw_bytes: 1000,
        shown_tokens: 100,
        over_budget: false,
        result: None,
        fields: vec![],
    }
}

async fn recorded(calls: impl IntoIterator<Item = Call>) -> Sandbox {
    let sandbox = Sandbox::new();
    let store = Store::local(Home::at(&sandbox.path().join("state")));
    calls.into_iter().for_each(|call| store.record(call));
    store.flush().await;
    sandbox
}

#[tokio::test]
async fn times_are_in_utc_and_filters_narrow_the_report() {
    let moments = [
        (0, "1970-01-01T00:00:00Z"),
        (951_868_799, "2000-02-29T23:59:59Z"),
        (951_868_800, "2000-03-01T00:00:00Z"),
        (1_704_067_199, "2023-12-31T23:59:59Z"),
        (1_704_067_200, "2024-01-01T00:00:00Z"),
    ];
    let old = moments.map(|(seconds, _)| call(UNIX_EPOCH + Duration::from_secs(seconds), "shop", "old"));
    let sandbox = recorded(old.into_iter().chain([call(SystemTime::now(), "mail", "new")])).await;
    let listed = sandbox.run(&["stats", "--run", "run", "--json"]).json();
    moments.iter().enumerate().for_each(|(index, (_, text))| assert_eq!(listed["calls"][index]["at"], *text));

    let total = |more: &[&str]| sandbox.run(&[&["stats", "--json"], more].concat()).json()["total"]["calls"].clone();
    assert_eq!(
        [total(&["--since", "2h"]), total(&["--api", "shop"]), total(&["--since", "99999999999999w"])],
        [1, 5, 6]
    );
    assert_has(&sandbox.run(&["stats"]).ok(), &["old (shop)", "new (mail)"]);
    snapshot!(sandbox.run(&["stats", "--since", "soon"]), @"
    exit 2
    --- stderr
    error: invalid value 'soon' for '--since <AGE>': write a whole number and s, m, h, d or w

    For more information, try '--help'.
    ");
}

#[tokio::test]
async fn the_page_stands_alone_and_names_stay_text() {
    let named = Call { run: "<script>\u{1b}[2J".into(), ..call(SystemTime::now(), "shop", "<img src=x>") };
    let sandbox = recorded([call(UNIX_EPOCH, "shop", "orders"), named]).await;
    sandbox.run(&["stats", "--html", "report.html"]).ok();
    let page = sandbox.read("report.html");
    assert_has(&page, &["&lt;img src=x&gt;", "&lt;script&gt;", "height:100.0%", "width:100.0%"]);
    assert_lacks(&page, &["<script", "<img", "<link", "://"]);
    assert!(page.matches("<div title=").count() <= 61);
    assert_lacks(&sandbox.run(&["stats"]).ok(), &["\u{1b}"]);
    sandbox.write("api.json", "{}");
    assert_has(&sandbox.run(&["stats", "--html", "api.json/usage.html"]).failed(1), &["usage.html"]);
    snapshot!(sandbox.run(&["stats", "--html", "api.json"]), @"
    exit 2
    --- stderr
    error: --html would replace api.json; name a file such as usage.html
    ");
    assert_eq!(sandbox.read("api.json"), "{}");
}

/// Checks that `client` is served with the suggestions for five calls of `orders_list` that name fields.
#[track_caller]
fn assert_suggestions_hold(mut client: Client) {
    let pinned: Vec<Value> = client.tools().into_iter().skip(5).map(|tool| tool["name"].clone()).collect();
    assert_eq!(pinned, ["orders_list", "run_read_script", "run_script"]);
    let shown = client.tool("orders_list", json!({})).unwrap();
    assert_has(&shown, &["id", "paid"]);
    assert_lacks(&shown, &["back door"]);
}

#[test]
fn suggestions_are_a_source_that_is_served() {
    let (sandbox, _upstream) = shop();
    sandbox.run(&["call", "api.json", "toys", "--fields", "id"]).ok();
    assert_eq!(sandbox.run(&["stats", "--suggest"]).ok(), "");
    for fields in ["id,status", "id,status", "status,id", "id,status,note", "id"] {
        sandbox.run(&["call", "api.json", "orders_list", "--fields", fields]).ok();
    }
    sandbox.write("elsewhere/tuned.toml", sandbox.run(&["stats", "--suggest", "api.json"]).ok());
    assert_eq!(sandbox.run(&["dump-operations", "elsewhere/tuned.toml"]).stderr, "");
    assert_suggestions_hold(sandbox.mcp(&["elsewhere/tuned.toml", "--mode", "meta"]));

    sandbox.write("other.json", sandbox.read("api.json").replace("Shop", "Mail"));
    snapshot!(sandbox.run(&["stats", "--suggest", "other.json"]), @"
    exit 1
    --- stderr
    error: the history has calls of shop, and none of SOURCE; name the source that was served, or none
    ");

    sandbox.write("open.toml", sandbox.run(&["stats", "--suggest"]).ok());
    let mut command = sandbox.command(&["mcp", "open.toml", "--mode", "meta"]);
    command.env("SHOP_SOURCE", "api.json");
    assert_suggestions_hold(Client::legacy(command, json!({})));
}

#[tokio::test]
async fn suggestions_drop_the_prefix_of_several_apis_and_expand_nothing() {
    let asking = Call { fields: vec!["a\"${HOME}".into()], ..call(SystemTime::now(), "shop", "shop_orders") };
    let sandbox =
        recorded(vec![asking; 5].into_iter().chain(vec![call(SystemTime::now(), "", "read_result"); 9])).await;
    let paths = json!({"/orders": {"get": {"operationId": "orders"}}});
    sandbox.write("api.json", crate::support::document("http://127.0.0.1:9", paths).to_string());
    let suggested = sandbox.run(&["stats", "--suggest"]).ok();
    assert_lacks(&suggested, &["read_result"]);
    sandbox.write("tuned.toml", suggested.replace("${SHOP_SOURCE}", "api.json"));
    assert_has(&sandbox.run(&["describe", "tuned.toml", "orders"]).ok(), &["Shows a\"${HOME} unless"]);
}

#[test]
fn a_suggestion_holds_no_secret_of_the_source() {
    let paths = json!({"/orders": {"get": {"operationId": "orders"}}});
    let (sandbox, host) = (Sandbox::new(), Upstream::answering(crate::support::document("http://127.0.0.1:9", paths)));
    let source = format!("{}/api.json", host.url());
    for _ in 0..5 {
        sandbox.run(&["call", &source, "orders", "--base-url", &host.url()]).ok();
    }
    assert_has(&sandbox.run(&["stats", "--suggest", &source]).ok(), &[&source]);
    let suggested = sandbox.run(&["stats", "--suggest", &format!("{source}?token=hunter2")]).ok();
    assert_has(&suggested, &["${SHOP_SOURCE}"]);
    assert_lacks(&suggested, &["hunter2"]);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_team_history_is_read_from_redis() {
    let (sandbox, port) = (Sandbox::new(), free_port());
    let _redis = Redis::start(port);
    let url = format!("redis://127.0.0.1:{port}");
    let store = Store::redis(&url).await.unwrap();
    store.record(call(SystemTime::now(), "shop", "orders"));
    store.flush().await;
    assert_has(&sandbox.run(&["stats", "--redis", &url]).ok(), &["1 call showed 100 tokens", "orders"]);
    assert_has(&sandbox.run(&["stats", "--redis", &url, "--run", "run"]).ok(), &["orders"]);
}
