use serde_json::{Value, json};

use super::shop;
use crate::support::{Client, Sandbox, Upstream, assert_has, document, snapshot};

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

/// What a host is given: the instructions, and then each tool.
fn listing(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let mut client = sandbox.mcp(arguments);
    let instructions = client.greeting["instructions"].as_str().unwrap_or("(none)").to_owned();
    let tools: String = client.tools().into_iter().map(readable).collect();
    format!("# Instructions\n{instructions}\n{tools}")
}

/// All of a tool, with a line for each argument.
fn readable(mut tool: Value) -> String {
    let take = |object: &mut Value, key| object.as_object_mut().unwrap().shift_remove(key).unwrap();
    let (name, description) = (take(&mut tool, "name"), take(&mut tool, "description"));
    let arguments = take(&mut tool["inputSchema"], "properties");
    let arguments: String =
        arguments.as_object().unwrap().iter().map(|(name, schema)| format!("- {name}: {schema}\n")).collect();
    format!("\n# {}\n{}\n{arguments}{tool}\n", name.as_str().unwrap(), description.as_str().unwrap())
}

#[test]
fn each_mode_lists_its_tools() {
    let sandbox = shop(&Upstream::answering(json!({})));
    for mode in ["direct", "meta", "catalog"] {
        snapshot!(format!("tools_{mode}"), listing(&sandbox, &["api.json", "--mode", mode]));
    }
}

#[test]
fn options_add_and_remove_tools() {
    let sandbox = shop(&Upstream::answering(json!({})));
    let flags = ["api.json", "--mode", "meta", "--read-only", "--files", ".", "--pin", "orders_get"];
    snapshot!("tools_with_options", listing(&sandbox, &flags));
}

#[test]
fn a_large_api_is_summed_up() {
    let tools = large_api().mcp(&["api.json"]).tools();
    snapshot!(
        tools[0]["description"].as_str().unwrap(),
        @"Use for an operation you do not know. Returns it ready to call. Give a query for each need, or a tag. Tags: group-0, group-1, group-2, group-3, group-4, group-5, group-6, group-7, group-8, group-9, group-10, group-11, group-12, group-13, group-14, group-15, group-16, group-17, …"
    );
}

#[test]
fn auto_lists_a_small_api_directly_and_tells_reads_from_writes() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let tools = sandbox.mcp(&["api.json"]).tools();
    assert_eq!(
        names(&tools),
        [
            "orders_list",
            "orders_create",
            "orders_get",
            "orders_delete",
            "purgeOrders",
            "read_result",
            "run_read_script",
            "run_script"
        ]
    );
    let reads: Vec<_> = tools.iter().map(|tool| tool["annotations"]["readOnlyHint"] == true).collect();
    assert_eq!(reads, [true, false, true, false, false, true, true, false]);
    assert_eq!(
        names(&sandbox.mcp(&["api.json", "--threshold", "4", "--pin", "orders/get"]).tools()),
        [&FIVE[..], &["orders_get", "run_read_script", "run_script"]].concat()
    );
}

#[test]
fn each_mode_keeps_to_its_cost() {
    let sandbox = large_api();
    let tokens = |flags: &[&str]| {
        sandbox.run(&[&["dump-tools", "api.json", "--json"], flags].concat()).json()["tokens"].as_u64().unwrap()
    };
    assert!(tokens(&[]) <= 850);
    assert!(tokens(&["--files", "."]) <= 850);
    assert!(tokens(&["--mode", "catalog"]) * 4 <= tokens(&["--mode", "direct"]));
    snapshot!(sandbox.run(&["mcp", "api.json", "--mode", "catalog"]).stderr, @"
    Shop: 400 of 400 operations selected, 0 writes among them, in catalog mode
    warning: the catalog has 8303 characters, and some hosts cut a description at 2048; narrow it with --tag, or use --mode meta
    ");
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
    snapshot!(shop(&upstream).run(&["describe", "api.json", "orders_create"]), @r#"
    exit 0
    --- stdout
    orders_create  POST /orders
    Place an order
    sku: string
    quantity?: integer 1..99 = 1
    speed?: "standard"|"express"  // How it ships. Express costs extra.
    note?: string
    "#);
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
    snapshot!(
        client.tool("call_operation", json!({"operation": "orders_get", "id": 1})).unwrap_err(),
        @"id is not an argument of this tool, which takes operation, arguments, fields, jq, pages, budget. The operation's own arguments go inside `arguments`."
    );
    snapshot!(
        client.tool("search_operations", json!({"query": "x", "tag": "order"})).unwrap_err(),
        @"There is no tag order. Did you mean orders? Tags: orders, admin"
    );
    snapshot!(client.tool("search_operations", json!({"query": "place order"})).unwrap(), @"orders_create(sku, quantity?: int, speed?: standard|express, note?)  Place an order");
}
