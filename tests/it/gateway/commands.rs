use serde_json::json;

use super::{orders, shop};
use crate::support::{Sent, Upstream, assert_has, snapshot};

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
    snapshot!(sandbox.run(&["call", "api.json", "orders_get", "id=1"]), @r#"
    exit 1
    --- stdout
    404 Not Found
    {"message":"gone"}
    --- stderr
    error: the API answered 404 Not Found
    "#);
    snapshot!(sandbox.run(&["describe", "api.json", "orders_lst"]), @"
    exit 1
    --- stderr
    error: There is no operation orders_lst. Did you mean orders_list or orders_get or orders_delete? Find one with search_operations.
    ");
    assert_has(&sandbox.run(&["search", "nowhere.json", "x"]).failed(1), &["nowhere.json"]);
    snapshot!(sandbox.run(&["call", "api.json", "orders_get", "1"]), @"
    exit 2
    --- stderr
    error: `1` is not an argument; write name=value
    ");
    snapshot!(sandbox.run(&["call", "api.json", "orders_list", "--budget", "5"]), @"
    exit 2
    --- stderr
    error: a budget must be at least 100 tokens
    ");
}

#[test]
fn a_filled_in_route_gives_its_values() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    sandbox.run(&["call", "api.json", "delete /orders/a%20b"]).ok();
    assert_eq!((&*upstream.last().method, &*upstream.last().target), ("DELETE", "/orders/a%20b"));
    sandbox.run(&["call", "api.json", "GET /orders?state=open", "page=2"]).ok();
    assert_eq!(upstream.last().target, "/orders?state=open&page=2");
    snapshot!(sandbox.run(&["call", "api.json", "DELETE /orders/1", "id=2"]), @r#"
    exit 1
    --- stderr
    error: id is "1" in the path and "2" in the arguments. Give it once.
    "#);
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
    snapshot!(sandbox.run(&["dump-tools", "api.json"]), @"
    exit 0
    --- stdout
    Shop: 5 of 5 operations selected, 3 writes among them, in direct mode
    8 tools, 755 tokens
      orders_list
      orders_create  (writes)
      orders_get
      orders_delete  (writes)
      purgeOrders  (writes)
      read_result
      run_read_script
      run_script  (writes)
    2 groups
          4  orders
          1  admin
    ");
    snapshot!(sandbox.run(&["dump-tools", "api.json", "--tool", "orders/create"]), @r#"
    exit 0
    --- stdout
    orders_create
    Place an order
    POST /orders
    {
      "type": "object",
      "properties": {
        "sku": {
          "type": "string"
        },
        "quantity": {
          "type": "integer",
          "minimum": 1,
          "maximum": 99,
          "default": 1
        },
        "speed": {
          "enum": [
            "standard",
            "express"
          ],
          "description": "How it ships. Express costs extra."
        },
        "note": {
          "type": "string"
        },
        "fields": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "jq": {
          "type": "string"
        },
        "budget": {
          "type": "integer"
        }
      },
      "required": [
        "sku"
      ]
    }
    "#);
    assert_eq!(
        sandbox.run(&["dump-tools", "api.json", "--format", "mcp"]).json()["tools"],
        json!(sandbox.mcp(&["api.json"]).tools())
    );
    assert_has(&sandbox.run(&["completions", "bash"]).ok(), &["dump-operations"]);
}
