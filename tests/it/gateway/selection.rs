use serde_json::json;

use super::shop;
use crate::support::{Upstream, assert_has, assert_lacks};

#[test]
fn options_select_by_tag_name_and_effect() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let names = |flags: &[&str]| {
        let listed = sandbox.run(&[&["dump-operations", "api.json"], flags].concat()).ok();
        listed.lines().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names(&["--tag", "Admin"]), "purgeOrders");
    assert_eq!(names(&["--read-only"]), "orders_list orders_get");
    assert_eq!(names(&["--allow", "orders/*", "--deny", "*DELETE*,orders_create"]), "orders_list orders_get");
    assert_has(
        &sandbox.run(&["dump-operations", "api.json", "--deny", "ordres_*"]).stderr,
        &["--deny ordres_* matches no operation"],
    );
    assert_has(
        &sandbox.run(&["mcp", "api.json", "--allow", "*e*te*"]).stderr,
        &["2 of 5 operations selected, 2 writes"],
    );
    assert_has(&sandbox.run(&["mcp", "api.json", "--tag", "none"]).failed(2), &["no operation"]);
}

#[test]
fn what_is_left_out_cannot_be_reached_by_any_spelling() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--mode", "meta", "--read-only"]);
    for name in ["orders_delete", "orders/delete", "DELETE /orders/{id}", "delete /orders/1", "GET /orders/purge"] {
        assert_has(&client.call(name, json!({"id": "1"})).unwrap_err(), &["not available"]);
        assert!(client.tool("describe_operation", json!({"operation": name})).is_err());
    }
    assert_has(&client.call("orders_get", json!({"id": "PURGE"})).unwrap_err(), &["address GET /orders/purge"]);
    assert_lacks(&client.tool("search_operations", json!({"query": "delete an order"})).unwrap(), &["orders_delete"]);
    assert!(upstream.received().is_empty());
}

#[test]
fn the_read_tool_refuses_writes_also_by_get() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--mode", "meta"]);
    for (operation, arguments) in
        [("orders_delete", json!({"id": "1"})), ("purgeOrders", json!({})), ("orders_get", json!({"id": "purge"}))]
    {
        assert!(client.tool("call_read_operation", json!({"operation": operation, "arguments": arguments})).is_err());
    }
    assert!(upstream.received().is_empty());
}

#[test]
fn a_misspelt_pattern_in_the_file_is_reported() {
    let sandbox = shop(&Upstream::answering(json!({})));
    sandbox.write("apis.toml", "[api.shop]\nsource = 'api.json'\ndeny = ['orders_delte']");
    let warnings = sandbox.run(&["dump-operations", "apis.toml"]).stderr;
    assert_has(&warnings, &["orders_delte matches no operation"]);
}
