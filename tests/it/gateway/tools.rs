use serde_json::{Value, json};

use super::shop;
use crate::support::{Client, Sandbox, Upstream, assert_has, document};

const FIVE: [&str; 5] =
    ["search_operations", "describe_operation", "call_operation", "call_read_operation", "read_result"];

fn names(tools: &[Value]) -> Vec<&str> {
    tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

fn large_api() -> Sandbox {
    let sandbox = Sandbox::new();
    let operation = |n| json!({"get": {"operationId": format!("get{n}"), "summary": format!("Get thing {n}"), "tags": [format!("group-{n}")]}});
    sandbox.write(
        "api.json",
        document("/", (0..400).map(|n| (format!("/things/{n}/{{id}}"), operation(n))).collect()).to_string(),
    );
    sandbox
}

#[test]
fn auto_lists_a_small_api_directly_and_tells_reads_from_writes() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let tools = sandbox.mcp(&["api.json"]).tools();
    assert_eq!(
        names(&tools),
        ["orders_list", "orders_create", "orders_get", "orders_delete", "purgeOrders", "read_result"]
    );
    let reads: Vec<_> = tools.iter().map(|tool| tool["annotations"]["readOnlyHint"] == true).collect();
    assert_eq!(reads, [true, false, true, false, false, true]);
    assert_eq!(
        names(&sandbox.mcp(&["api.json", "--threshold", "4", "--pin", "orders/get"]).tools()),
        [&FIVE[..], &["orders_get"]].concat()
    );
}

#[test]
fn each_mode_keeps_to_its_cost() {
    let sandbox = large_api();
    let tokens = |flags: &[&str]| {
        sandbox.run(&[&["dump-tools", "api.json", "--json"], flags].concat()).json()["tokens"].as_u64().unwrap()
    };
    assert!(tokens(&[]) <= 650);
    assert!(tokens(&["--scripts", "--files", "."]) <= 800);
    assert!(tokens(&["--mode", "catalog"]) * 4 <= tokens(&["--mode", "direct"]));
    assert_has(&sandbox.run(&["mcp", "api.json", "--mode", "catalog"]).stderr, &["some hosts cut"]);
}

#[test]
fn both_generations_of_the_protocol_get_the_same_tools() {
    let upstream = Upstream::answering(json!({"id": 1}));
    let sandbox = shop(&upstream);
    let mut modern = Client::modern(sandbox.command(&["mcp", "api.json"]), json!({}));
    assert_has(&modern.greeting["supportedVersions"].to_string(), &["2026-07-28"]);
    assert_eq!(modern.tools(), sandbox.mcp(&["api.json"]).tools());
    assert_eq!(modern.tool("orders_get", json!({"id": 1})).unwrap(), "200 OK\n{\"id\":1}");
    assert_eq!(modern.request("tools/call", json!({"name": "call_operation"}))["error"]["code"], -32602);
}

#[test]
fn describe_is_a_signature() {
    let upstream = Upstream::answering(json!({}));
    let expected = "orders_create  POST /orders\nPlace an order\nsku: string\nquantity?: integer 1..99 = 1\n\
        speed?: \"standard\"|\"express\"  // How it ships. Express costs extra.\nnote?: string\n";
    assert_eq!(shop(&upstream).run(&["describe", "api.json", "orders_create"]).ok(), expected);
}

#[test]
fn slips_in_our_own_arguments_are_mended_or_explained() {
    let upstream = Upstream::answering(json!({"id": 1}));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--mode", "meta"]);
    client
        .tool(
            "call_operation",
            json!({"operation": "orders_get", "arguments": "{\"id\": 1}", "jq": null, "budget": "500"}),
        )
        .unwrap();
    assert_has(
        &client.tool("call_operation", json!({"operation": "orders_get", "id": 1})).unwrap_err(),
        &["inside `arguments`"],
    );
    assert_has(
        &client.tool("search_operations", json!({"query": "x", "tag": "order"})).unwrap_err(),
        &["Did you mean orders"],
    );
    assert_has(
        &client.tool("search_operations", json!({"query": "place order"})).unwrap(),
        &["Place an order  (required: sku)"],
    );
}
