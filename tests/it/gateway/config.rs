use serde_json::json;

use super::{orders, shop};
use crate::support::{Client, Sandbox, Sent, Upstream, assert_has, assert_lacks, document, snapshot, transcript};

fn two_apis(first: &Upstream, second: &Upstream) -> Sandbox {
    let sandbox = shop(first);
    let paths = json!({"/tides": {"get": {"operationId": "tides", "summary": "Forecast tides"}}, "/orders": {"get": {"operationId": "orders/list"}}});
    sandbox.write("sea.json", document(&second.url(), paths).to_string());
    sandbox.write(
        "conf/apis.toml",
        "[api.shop]\nsource = '../api.json'\nbearer_token = '${SHOP_TOKEN}'\n\n[api.sea]\nsource = '../sea.json'\n",
    );
    sandbox
}

#[test]
fn several_apis_share_the_tools_but_not_their_credentials() {
    let (shop, sea) = (Upstream::answering(json!({})), Upstream::answering(json!({})));
    let sandbox = two_apis(&shop, &sea);
    let mut command = sandbox.command(&["mcp", "conf/apis.toml", "--mode", "meta"]);
    command.env("SHOP_TOKEN", "shop-secret").env("APILENS_BEARER_TOKEN", "stray-secret");
    let mut client = Client::legacy(command, json!({}));
    assert!(client.tool("search_operations", json!({"query": "tide forecast"})).unwrap().starts_with("sea_tides"));
    assert_lacks(&client.tool("search_operations", json!({"query": "orders", "tag": "sea"})).unwrap(), &["shop_"]);
    snapshot!(
        client.call("orders_list", json!({})).unwrap_err(),
        @"orders_list could be shop_orders_list or sea_orders_list. Use one of these names."
    );
    client.call("shop_orders_list", json!({})).unwrap();
    client.call("tides", json!({})).unwrap();
    assert_eq!(
        (shop.last().header("authorization"), sea.last().header("authorization")),
        (Some("Bearer shop-secret"), None)
    );
}

#[test]
fn an_api_that_fails_leaves_the_others_serving_under_the_same_names() {
    let upstream = Upstream::answering(json!({}));
    let listed = two_apis(&upstream, &upstream).run(&["dump-operations", "conf/apis.toml"]);
    assert_has(&listed.stderr, &["API shop is not served", "line 3", "SHOP_TOKEN is not set"]);
    assert!(listed.ok().starts_with("sea_tides"));
}

#[test]
fn ten_apis_stay_within_1100_tokens() {
    let sandbox = Sandbox::new();
    let paths = (0..60).map(|n| (format!("/r{n}"), json!({"get": {"tags": [format!("a long tag number {n}")]}})));
    sandbox.write("api.json", document("http://127.0.0.1:1", paths.collect()).to_string());
    sandbox.write("apis.toml", (0..10).map(|n| format!("[api.service{n}]\nsource = 'api.json'\n")).collect::<String>());
    let summary = sandbox.run(&["dump-tools", "apis.toml", "--json", "--schema"]).json();
    assert!(summary["tokens"].as_u64().unwrap() <= 1100, "{summary}");
    assert_has(&summary["tools"].to_string(), &["service9"]);
}

#[test]
fn faults_in_the_file_name_their_line_and_quote_no_secret() {
    let sandbox = Sandbox::new();
    let lines = [
        "bearer_tokn = 'hunter2-secret'",
        "bearer_token = hunter2-secret",
        "operation.x.buget = 500",
        "timeout = 'soon'",
    ];
    let faults = transcript(lines, |line| {
        sandbox.write("apis.TOML", format!("\u{feff}[api.a]\r\nsource = 'a.json'\r\n{line}\r\n"));
        let fault = sandbox.run(&["dump-tools", "apis.TOML"]).failed(2);
        assert_lacks(&fault, &["hunter2"]);
        fault
    });
    snapshot!(faults, @"
    > bearer_tokn = 'hunter2-secret'
    error: apis.TOML line 3: unknown key `bearer_tokn`. Did you mean bearer_token or bearer_token_file or bearer_token_command?
    > bearer_token = hunter2-secret
    error: apis.TOML line 3: string values must be quoted, expected literal string
    > operation.x.buget = 500
    error: apis.TOML line 3: unknown key `buget`. Did you mean budget?
    > timeout = 'soon'
    error: apis.TOML line 3: the value must be a number
    ");
}

fn tuned(upstream: &Upstream, settings: &str) -> (Sandbox, Client) {
    let sandbox = shop(upstream);
    sandbox.write("apis.toml", format!("version = 1\n[api.shop]\nsource = 'api.json'\nmode = 'meta'\n{settings}"));
    let client = sandbox.mcp(&["apis.toml"]);
    (sandbox, client)
}

#[test]
fn an_operation_takes_its_own_budget_fields_cap_and_description() {
    let upstream = Upstream::answering(orders(0..300));
    let settings = "[api.shop.operation.orders_list]\nbudget = 200\nfields = ['id']\nmax_page_size = 20\ndescription = 'Browse purchases.'";
    let (_sandbox, mut client) = tuned(&upstream, settings);
    let text = client.call("orders_list", json!({"limit": 100})).unwrap();
    assert!(apilens_shape::count_tokens(&text) <= 200);
    assert_has(&text, &["limit was capped at 20"]);
    assert_lacks(&text, &["Order number"]);
    assert_eq!(upstream.last().target, "/orders?limit=20");
    assert!(client.tool("search_operations", json!({"query": "browse purchases"})).unwrap().starts_with("orders_list"));
}

#[test]
fn required_fields_are_named_in_the_description_and_in_the_refusal() {
    let upstream = Upstream::answering(orders(0..3));
    let (_sandbox, mut client) = tuned(&upstream, "[api.shop.operation.orders_list]\nrequire_fields = true");
    snapshot!(client.tool("describe_operation", json!({"operation": "orders_list"})).unwrap(), @"
    orders_list  GET /orders
    List orders
    state?: string
    page?: integer
    limit?: integer
    returns 200 {id state}[]
    `fields` is required. Choose from: id, state
    ");
    snapshot!(
        client.call("orders_list", json!({})).unwrap_err(),
        @"orders_list needs `fields`. Choose from: id, state"
    );
    assert!(upstream.received().is_empty());
}

#[test]
fn safe_overrides_the_method() {
    let upstream = Upstream::answering(json!({}));
    let (_sandbox, mut client) =
        tuned(&upstream, "operation.orders_create.safe = true\noperation.orders_list.safe = false");
    assert!(
        client.tool("call_read_operation", json!({"operation": "orders_create", "arguments": {"sku": "a"}})).is_ok()
    );
    assert!(client.tool("call_read_operation", json!({"operation": "orders_list"})).is_err());
}

#[test]
fn a_paging_rule_covers_names_that_say_nothing() {
    let upstream = Upstream::new(|request| match request.query("state").as_deref() {
        None => Sent::json(json!({"items": orders(0..3), "meta": {"ptr": "b"}})),
        _ => Sent::json(json!({"items": orders(3..5), "meta": {"ptr": null}})),
    });
    let (_sandbox, mut client) =
        tuned(&upstream, "operation.orders_list.paging = { style = 'cursor', argument = 'state', from = 'meta.ptr' }");
    let text = client
        .tool("call_operation", json!({"operation": "orders_list", "pages": 9, "jq": ".items | length"}))
        .unwrap();
    snapshot!(text, @"
    200 OK
    2 pages, reached the end
    5
    ");
}

#[test]
fn a_faulty_value_is_not_quoted() {
    let sandbox = Sandbox::new();
    for line in ["api_key = 48151623", "base_url = 'me:48151623@ ://'", "base_url = '//me:48151623@host'"] {
        sandbox.write("apis.toml", format!("[api.a]\nsource = 'api.json'\n{line}"));
        let fault = sandbox.run(&["dump-operations", "apis.toml"]).failed(2);
        assert!(!fault.contains("48151623"), "{fault}");
    }
}

#[test]
fn a_source_that_is_no_url_leaves_the_others_serving() {
    let sandbox = shop(&Upstream::answering(json!({})));
    sandbox.write("apis.toml", "[api.a]\nsource = 'api.json'\n[api.b]\nsource = 'http://[bad'");
    let finished = sandbox.run(&["dump-operations", "apis.toml"]);
    snapshot!(finished, @"
    exit 0
    --- stdout
    a_orders_list  GET /orders  List orders
    a_orders_create  POST /orders  Place an order
    a_orders_get  GET /orders/{id}  Get an order
    a_orders_delete  DELETE /orders/{id}  Delete an order
    a_purgeOrders  GET /orders/purge  Remove old orders
    --- stderr
    warning: API b is not served: the source is not a valid URL: invalid IPv6 address
    ");
}
