use serde_json::json;

use super::{orders, shop};
use crate::support::{Sent, Upstream, assert_has};

#[test]
fn a_tool_and_its_command_give_the_same_text() {
    let upstream = Upstream::answering(orders(0..2));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--mode", "meta"]);
    for (tool, arguments, command) in [
        ("search_operations", json!({"query": "place order"}), ["search", "api.json", "place order"]),
        ("describe_operation", json!({"operation": "orders_create"}), ["describe", "api.json", "orders/create"]),
        ("call_operation", json!({"operation": "orders_list"}), ["call", "api.json", "GET /orders"]),
    ] {
        assert_eq!(client.tool(tool, arguments).unwrap() + "\n", sandbox.run(&command).ok());
    }
}

#[test]
fn exit_codes_tell_failed_work_from_wrong_usage() {
    let upstream = Upstream::new(|_| Sent::json(json!({"message": "gone"})).status(404));
    let sandbox = shop(&upstream);
    let missing = sandbox.run(&["call", "api.json", "orders_get", "id=1"]);
    assert_has(&missing.stdout, &["404 Not Found", "gone"]);
    assert_has(&missing.failed(1), &["404"]);
    assert_has(&sandbox.run(&["describe", "api.json", "orders_lst"]).failed(1), &["Did you mean orders_list"]);
    assert_has(&sandbox.run(&["search", "nowhere.json", "x"]).failed(1), &["nowhere.json"]);
    assert_has(&sandbox.run(&["call", "api.json", "orders_get", "1"]).failed(2), &["name=value"]);
    assert_has(&sandbox.run(&["call", "api.json", "orders_list", "--budget", "5"]).failed(2), &["at least"]);
}

#[test]
fn a_filled_in_route_gives_its_values() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    sandbox.run(&["call", "api.json", "delete /orders/a%20b"]).ok();
    assert_eq!((&*upstream.last().method, &*upstream.last().target), ("DELETE", "/orders/a%20b"));
    sandbox.run(&["call", "api.json", "GET /orders?state=open", "page=2"]).ok();
    assert_eq!(upstream.last().target, "/orders?state=open&page=2");
    assert_has(&sandbox.run(&["call", "api.json", "DELETE /orders/1", "id=2"]).failed(1), &["Give it once"]);
}

#[test]
fn formats_for_scripts_cut_nothing() {
    let upstream = Upstream::answering(orders(0..500));
    let sandbox = shop(&upstream);
    let call = |flags: &[&str]| sandbox.run(&[&["call", "api.json", "orders_list"], flags].concat());
    let exported = call(&["--json"]).json();
    assert_eq!((&exported["data"], &exported["truncated"]), (&orders(0..500), &json!(false)));
    assert_eq!(call(&["--json", "--budget", "300"]).json()["truncated"], true);
    assert_eq!(call(&["--format", "csv", "--fields", "id,state"]).ok().lines().nth(500), Some("499,paid"));
    assert_eq!(call(&["--raw"]).ok(), orders(0..500).to_string());
    assert_eq!(call(&["--raw", "--jq", ".[:2][].state"]).ok(), "open\npaid\n");
}

#[test]
fn dumps_show_what_is_served() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let operations = sandbox.run(&["dump-operations", "api.json", "--json", "--detail"]).json();
    assert_eq!(
        (&operations[1]["name"], &operations[1]["input_schema"]["required"]),
        (&json!("orders_create"), &json!(["sku"]))
    );
    assert_has(
        &sandbox.run(&["dump-tools", "api.json"]).ok(),
        &["5 of 5 operations", "3 writes", "direct mode", "4  orders"],
    );
    assert_has(&sandbox.run(&["dump-tools", "api.json", "--tool", "orders/create"]).ok(), &["Express costs extra"]);
    assert_eq!(
        sandbox.run(&["dump-tools", "api.json", "--format", "mcp"]).json()["tools"],
        json!(sandbox.mcp(&["api.json"]).tools())
    );
    assert_has(&sandbox.run(&["completions", "bash"]).ok(), &["dump-operations"]);
}
