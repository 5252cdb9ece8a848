use serde_json::json;

use super::shop;
use crate::support::{Sandbox, Upstream, assert_has, assert_lacks, snapshot, transcript};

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
    snapshot!(
        sandbox.run(&["dump-operations", "api.json", "--deny", "ordres_*"]).stderr,
        @"warning: --deny ordres_* matches no operation"
    );
    snapshot!(
        sandbox.run(&["mcp", "api.json", "--allow", "*e*te*"]).stderr,
        @"Shop: 2 of 5 operations selected, 2 writes among them, in direct mode"
    );
    snapshot!(sandbox.run(&["mcp", "api.json", "--tag", "none"]), @"
    exit 2
    --- stderr
    error: the selection leaves no operation; --tag none matches no operation
    ");
}

#[test]
fn what_is_left_out_cannot_be_reached_by_any_spelling() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--mode", "meta", "--read-only"]);
    let names = ["orders_delete", "orders/delete", "DELETE /orders/{id}", "delete /orders/1", "GET /orders/purge"];
    let refusals = transcript(names, |name| {
        assert!(client.tool("describe_operation", json!({"operation": name})).is_err());
        client.call(name, json!({"id": "1"})).unwrap_err()
    });
    snapshot!(refusals, @"
    > orders_delete
    orders_delete is not available: this server's selection leaves it out.
    > orders/delete
    orders/delete is not available: this server's selection leaves it out.
    > DELETE /orders/{id}
    DELETE /orders/{id} is not available: this server's selection leaves it out.
    > delete /orders/1
    delete /orders/1 is not available: this server's selection leaves it out.
    > GET /orders/purge
    GET /orders/purge is not available: this server's selection leaves it out.
    ");
    snapshot!(
        client.call("orders_get", json!({"id": "PURGE"})).unwrap_err(),
        @"orders_get was not called: these values address GET /orders/purge instead."
    );
    assert_lacks(&client.tool("search_operations", json!({"query": "delete an order"})).unwrap(), &["orders_delete"]);
    assert!(upstream.received().is_empty());
}

#[test]
fn a_file_path_may_keep_its_slashes() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = Sandbox::new();
    let both = json!({"get": {}, "delete": {}});
    sandbox.api(&upstream, json!({"/shelves/{shelf}": both, "/raw/{filepath}": both, "/keys/{key}": both}));
    for route in ["DELETE /raw/docs/en/intro.md", "GET /keys/docs/en/intro.md"] {
        sandbox.run(&["call", "api.json", route]).ok();
        assert!(upstream.last().path().ends_with("/docs%2Fen%2Fintro.md"));
    }
    for guess in ["DELETE /keys/5/acl", "GET /shelves/7/boks"] {
        assert_has(&sandbox.run(&["call", "api.json", guess]).stderr, &["There is no operation"]);
    }
    assert_eq!(upstream.received().len(), 2);
}

#[test]
fn the_read_tool_refuses_writes_also_by_get() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--mode", "meta"]);
    let calls =
        [("orders_delete", json!({"id": "1"})), ("purgeOrders", json!({})), ("orders_get", json!({"id": "purge"}))];
    let calls = calls.map(|(operation, arguments)| json!({"operation": operation, "arguments": arguments}));
    snapshot!(transcript(calls, |call| client.tool("call_read_operation", call.clone()).unwrap_err()), @r#"
    > {"operation":"orders_delete","arguments":{"id":"1"}}
    orders_delete can change data, so it was not called. Use call_operation.
    > {"operation":"purgeOrders","arguments":{}}
    purgeOrders can change data, so it was not called. Use call_operation.
    > {"operation":"orders_get","arguments":{"id":"purge"}}
    orders_get was not called: these values address GET /orders/purge instead.
    "#);
    assert!(upstream.received().is_empty());
}

#[test]
fn a_misspelt_pattern_in_the_file_is_reported() {
    let sandbox = shop(&Upstream::answering(json!({})));
    sandbox.write("apis.toml", "[api.shop]\nsource = 'api.json'\ndeny = ['orders_delte']");
    let warnings = sandbox.run(&["dump-operations", "apis.toml"]).stderr;
    snapshot!(warnings, @"warning: --deny orders_delte matches no operation");
}
