use serde_json::json;

use super::{orders, paged_orders, shop};
use crate::support::{Sandbox, Sent, Upstream, assert_lacks, snapshot, transcript};

const VIEWS: &str = r#"
[api.shop.view.count_orders]
version = 2
description = "How many orders are in a state"
operation = "orders_list"
arguments = { limit = 10 }
parameters.wanted = { type = "string", enum = ["open", "paid"], default = "open" }
jq = "map(select(.state == $wanted)) | length"

[api.shop.view.order_state]
version = 1
operation = "orders_get"
fields = ["state"]

[api.shop.view.first_titles]
version = 1
partial = true
parameters.count = { type = "integer" }
script = "return (await call('orders_list')).slice(0, args.count).map(order => `${order.title}`)"
"#;

fn with_views(upstream: &Upstream, settings: &str, views: &str) -> Sandbox {
    let sandbox = shop(upstream);
    sandbox.write("apis.toml", format!("[api.shop]\nsource = 'api.json'\n{settings}\n{views}"));
    sandbox
}

#[test]
fn a_view_answers_from_every_page_and_is_an_operation_like_any() {
    let upstream = paged_orders(25);
    let sandbox = with_views(&upstream, "mode = 'meta'\npin = ['count_orders']", VIEWS);
    let mut client = sandbox.mcp(&["apis.toml"]);
    assert_eq!(client.tool("count_orders", json!({})).unwrap(), "200 OK\n9");
    assert_eq!(client.call("count_orders", json!({"wanted": "paid"})).unwrap(), "200 OK\n16");
    snapshot!(client.call("count_orders", json!({"wanted": "lost"})).unwrap_err(), @r#"
    count_orders was not called:
    - wanted: "lost" is not one of "open"|"paid"
    "#);
    assert!(client.call("count_orders", json!({"limit": 1})).is_err());
    assert!(client.tool("search_operations", json!({"query": "how many orders"})).unwrap().contains("count_orders"));
    snapshot!(client.tool("describe_operation", json!({"operation": "count_orders"})).unwrap(), @r#"
    count_orders  VIEW /count_orders
    How many orders are in a state
    wanted?: "open"|"paid" = "open"
    View, version 2.
    "#);
    snapshot!(client.call("first_titles", json!({"count": "1"})).unwrap(), @r#"
    OK
    partial
    ["Order number 0"]
    "#);
}

#[test]
fn a_view_never_gives_a_partial_count() {
    let failing = Upstream::new(|request| match request.query("page") {
        None => Sent::json(orders(0..10)),
        Some(_) => Sent::json(json!({})).status(500),
    });
    let limited = VIEWS.replace("version = 2", "version = 2\npages = 2");
    let count = |upstream, views| with_views(upstream, "", views).run(&["call", "apis.toml", "count_orders"]);
    let paged = paged_orders(25);
    snapshot!(count(&failing, VIEWS), @"
    exit 1
    --- stderr
    error: count_orders has no answer, because it could not see every page (1 page, may be partial: from 10 rows (page 2 failed: 500 Internal Server Error)).
    ");
    snapshot!(count(&paged, &limited), @"
    exit 1
    --- stderr
    error: count_orders has no answer, because it could not see every page (2 pages, partial: from 20 of 25 rows).
    ");
}

#[test]
fn views_can_be_served_without_the_operations_behind_them() {
    let upstream = Upstream::answering(json!({"state": "paid", "card": "4242"}));
    for hiding in ["views_only = true", "deny = ['*']", "allow = ['order_state']"] {
        let sandbox = with_views(&upstream, &format!("mode = 'meta'\nscripts = true\n{hiding}"), VIEWS);
        let mut client = sandbox.mcp(&["apis.toml"]);
        let peek = json!({"operation": "order_state", "arguments": {"id": "7"}, "jq": "."});
        assert_eq!(client.tool("call_read_operation", peek).unwrap(), "200 OK\n{\"state\":\"paid\"}");
        assert!(client.call("orders_get", json!({"id": "7"})).is_err());
        assert!(client.tool("run_script", json!({"code": "return await call('orders_get', {id: 7})"})).is_err());
    }
    assert_eq!(upstream.last().target, "/orders/7");
    let denied =
        with_views(&upstream, "", VIEWS).run(&["call", "apis.toml", "order_state", "id=7", "--deny", "orders_get"]);
    snapshot!(denied, @"
    exit 1
    --- stderr
    error: order_state is not available: this server's selection leaves it out.
    ");
}

#[test]
fn a_views_script_writes_only_when_it_says_so() {
    let upstream = Upstream::answering(json!({}));
    let view = "[api.shop.view.reorder]\nversion = 1\nscript = \"return await call('orders_create', {sku: 'a'})\"\n";
    snapshot!(with_views(&upstream, "", view).run(&["call", "apis.toml", "reorder"]), @"
    exit 1
    --- stderr
    error: the script failed at line 1: orders_create can change data, and this view's script may only read; see `safe = false`
    ");
    let writing = with_views(&upstream, "", &format!("{view}safe = false"));
    writing.run(&["call", "apis.toml", "reorder", "--read-only"]).failed(1);
    writing.run(&["call", "apis.toml", "reorder"]).ok();
    assert_eq!(upstream.received().len(), 1);
}

#[test]
fn a_faulty_definition_is_reported_at_start() {
    let upstream = Upstream::answering(json!({}));
    let definitions = [
        "operation = 'orders_list'",
        "version = 1, operation = 'orders_lst'",
        "version = 1, operation = 'orders_list', arguments = { stat = 'open' }",
        "version = 1, operation = 'orders_create', arguments = { speed = 'warp' }",
        "version = 1, operation = 'orders_list', jq = 'map('",
        "version = 1, script = 'return ('",
        "version = 1, script = 'return 1', parameters.n = { type = 'int' }",
    ];
    let warnings = transcript(definitions, |definition| {
        let listed = with_views(&upstream, "", &format!("view.broken = {{ {definition} }}"))
            .run(&["dump-operations", "apis.toml"]);
        let warning = listed.stderr.clone();
        assert_lacks(&listed.ok(), &["broken"]);
        warning
    });
    snapshot!(warnings, @r#"
    > operation = 'orders_list'
    warning: view broken is not served: it needs a `version`
    > version = 1, operation = 'orders_lst'
    warning: view broken is not served: There is no operation orders_lst. Did you mean orders_list or orders_get or orders_delete? Find one with search_operations.
    > version = 1, operation = 'orders_list', arguments = { stat = 'open' }
    warning: view broken is not served: orders_list has no argument stat. Did you mean state?
    > version = 1, operation = 'orders_create', arguments = { speed = 'warp' }
    warning: view broken is not served: speed: "warp" is not one of "standard"|"express"  // How it ships. Express costs extra.
    > version = 1, operation = 'orders_list', jq = 'map('
    warning: view broken is not served: the jq filter does not compile: expected closing parenthesis at the end
    > version = 1, script = 'return ('
    warning: view broken is not served: the script failed at line 1: SyntaxError: unexpected token in expression: '}'
    > version = 1, script = 'return 1', parameters.n = { type = 'int' }
    warning: view broken is not served: parameter n needs a `type`: string, integer, number, boolean, array, object
    "#);
}

#[test]
fn a_script_view_gives_no_count_of_a_partial_view() {
    let sandbox = shop(&paged_orders(25));
    let views = r#"
        [api.shop]
        source = "api.json"
        view.ids = { version = 1, operation = "orders_list", fields = ["id"] }
        view.count = { version = 1, script = "return (await call('ids')).length" }
    "#;
    sandbox.write("views.toml", views);
    snapshot!(sandbox.run(&["call", "views.toml", "count"]), @"
    exit 1
    --- stderr
    error: count has no answer, because it could not see every page (partial: ids).
    ");
}
