use apilens_shape::count_tokens;
use serde_json::json;

use super::{orders, query, shop, single};
use crate::support::{Sent, Upstream, assert_lacks, handle, snapshot};

#[test]
fn what_was_left_out_is_read_with_no_second_request() {
    let upstream = Upstream::answering(orders(0..900));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json"]);
    let view = client.tool("orders_list", json!({})).unwrap();
    assert!(count_tokens(&view) <= 2000);
    let result = handle(&view);
    snapshot!(client.tool("read_result", json!({"result": result, "offset": "899", "fields": "title"})).unwrap(), @"
    200 OK · row 900 of 900 fetched · read_result [HANDLE]
    may be partial; pages=all makes sure
    title
    Order number 899
    ");
    assert!(sandbox.run(&["read", &result, "--jq", "map(.id) | add"]).ok().ends_with("\n404550\n"));
    snapshot!(
        client.tool("read_result", json!({"result": "r_0000000000000"})).unwrap_err(),
        @"There is no result [HANDLE]. Results expire after a day; call the operation again."
    );
    assert_eq!(upstream.received().len(), 1);
}

#[test]
fn the_budget_is_a_ceiling_for_errors_and_filters_too() {
    let upstream =
        Upstream::new(|request| Sent::json(orders(0..900)).status(if request.path() == "/orders" { 200 } else { 400 }));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--budget", "150", "--max-budget", "400"]);
    for (tool, arguments, most) in [
        ("orders_list", json!({}), 150),
        ("orders_list", json!({"budget": 9000}), 400),
        ("orders_list", json!({"jq": "tostring"}), 150),
        ("orders_list", json!({"jq": "error(tostring)"}), 150),
        ("orders_list", json!({"x".repeat(5000): 1}), 150),
        ("orders_get", json!({"id": 1}), 150),
    ] {
        let text = client.tool(tool, arguments).unwrap_or_else(|fault| fault);
        assert!((5..=most).contains(&count_tokens(&text)), "{text}");
    }
}

#[test]
fn a_wrong_field_lists_the_real_ones_and_keeps_the_body() {
    let upstream = Upstream::answering(orders(0..3));
    let sandbox = shop(&upstream);
    let fault = sandbox.run(&["call", "api.json", "orders_list", "--fields", "titel"]);
    snapshot!(fault, @r#"
    exit 1
    --- stderr
    error: 200 OK · result [HANDLE] (try again with read_result)
    no field "titel"; the fields are: title id state
    "#);
    snapshot!(sandbox.run(&["read", &handle(&fault.stderr), "--fields", "title"]), @"
    exit 0
    --- stdout
    200 OK · rows 1-3 of 3 fetched
    may be partial; pages=all makes sure
    title
    Order number 0
    Order number 1
    Order number 2
    ");
}

#[test]
fn a_write_that_succeeded_never_looks_failed() {
    let upstream = Upstream::new(|_| Sent::json(json!({"id": 7})).status(201));
    let sandbox = shop(&upstream);
    let create = |flag, value| sandbox.run(&["call", "api.json", "orders_create", "sku=a", flag, value]);
    snapshot!(create("--fields", "nothing"), @r#"
    exit 0
    --- stdout
    201 Created
    the API took the call, so do not repeat it; but no field "nothing"; the fields are: id
    {"id":7}
    "#);
    snapshot!(create("--jq", ".id.x"), @r#"
    exit 0
    --- stdout
    201 Created
    the API took the call, so do not repeat it; but the jq filter failed: cannot index number 7 with string "x"
    {"id":7}
    "#);
    snapshot!(create("--jq", ".id |"), @"
    exit 1
    --- stderr
    error: orders_create was not called: the jq filter does not compile: expected term at the end
    ");
    assert_eq!(upstream.received().len(), 2);
}

#[test]
fn our_fields_argument_gives_way_to_the_apis_own() {
    let upstream = Upstream::answering(orders(0..2));
    let sandbox =
        single(&upstream, "get", json!({"parameters": query(&[("fields", "string"), ("$filter", "string")])}));
    let mut client = sandbox.mcp(&["api.json"]);
    let keys: Vec<_> = client.tools()[0]["inputSchema"]["properties"].as_object().unwrap().keys().cloned().collect();
    assert_eq!(keys, ["fields", "filter", "_fields", "jq", "budget"]);
    assert_lacks(
        &client.tool("it", json!({"fields": "all", "filter": "a", "_fields": ["id"]})).unwrap(),
        &["Order number"],
    );
    assert_eq!(upstream.last().target, "/it?fields=all&%24filter=a");
}

#[test]
fn stray_commas_and_spaces_in_fields_are_harmless() {
    let sandbox = shop(&Upstream::answering(orders(0..2)));
    let expected = sandbox.run(&["call", "api.json", "orders_list", "--fields", "id,state"]).ok();
    assert_eq!(sandbox.run(&["call", "api.json", "orders_list", "--fields", "id, state,"]).ok(), expected);
    let text = sandbox.mcp(&["api.json"]).tool("orders_list", json!({"fields": "id, state,"})).unwrap();
    assert_eq!(text, expected.trim_end());
}
