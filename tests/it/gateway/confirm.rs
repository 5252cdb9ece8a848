use serde_json::{Value, json};

use super::shop;
use crate::support::{Client, Upstream, assert_lacks, snapshot};

const SERVER: [&str; 6] = ["mcp", "api.json", "--confirm", "--scripts", "--bearer-token", "top-secret-token"];

fn order(sku: &str) -> Value {
    json!({"name": "orders_create", "arguments": {"sku": sku}})
}

/// The call again, with an answer to the question that `asked` holds.
fn answering(mut call: Value, asked: &Value, action: &str) -> Value {
    call["requestState"] = asked["result"]["requestState"].clone();
    call["inputResponses"] = json!({"confirm": {"action": action, "content": {}}});
    call
}

#[test]
fn an_earlier_client_is_asked_during_the_call() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut client = Client::legacy(sandbox.command(&SERVER), json!({"elicitation": {}}));
    for (action, sent) in [("decline", 0), ("cancel", 0), ("accept", 1)] {
        client.start("tools/call", order("a"));
        let question = client.receive();
        let message = question["params"]["message"].as_str().unwrap();
        snapshot!(message, @r#"
        Send this request?

        POST http://127.0.0.1:[PORT]/orders
        accept: application/json, */*;q=0.5
        content-type: application/json
        authorization: Bearer [apilens:redacted]

        {"sku":"a"}
        "#);
        assert_lacks(message, &["top-secret-token"]);
        client.send(json!({"id": question["id"], "result": {"action": action, "content": {}}}));
        assert_eq!((client.receive()["result"]["isError"] == true, upstream.received().len()), (sent == 0, sent));
    }
}

#[test]
fn a_modern_clients_answer_counts_once_and_for_that_request_only() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut client = Client::modern(sandbox.command(&SERVER), json!({"elicitation": {"form": {}}}));
    let asked = client.request("tools/call", order("a"));
    assert_eq!(asked["result"]["resultType"], "input_required");
    for (sku, is_sent, total) in [("other", false, 0), ("a", true, 1), ("a", false, 1)] {
        let outcome = client.request("tools/call", answering(order(sku), &asked, "accept"));
        assert_eq!((outcome["result"]["isError"] != true, upstream.received().len()), (is_sent, total), "{outcome}");
    }
}

#[test]
fn a_script_is_never_run_again_after_it_has_written() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut client = Client::modern(sandbox.command(&SERVER), json!({"elicitation": {}}));
    let script = json!({"name": "run_script", "arguments": {"code": "for (const sku of ['a', 'b']) await call('orders_create', {sku})"}});
    let asked = client.request("tools/call", script.clone());
    let outcome = client.request("tools/call", answering(script, &asked, "accept"));
    snapshot!(outcome["result"]["content"][0]["text"].as_str().unwrap(), @"
    These writes had already been sent:
    - orders_create (POST /orders): 200 OK
    the script failed at line 1: orders_create was not called: the user's confirmation could not be had.
    ");
    assert_eq!(upstream.received().len(), 1);
}

#[test]
fn where_nobody_can_be_asked_writes_are_refused_and_reads_go_on() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    for mut client in
        [Client::legacy(sandbox.command(&SERVER), json!({})), Client::modern(sandbox.command(&SERVER), json!({}))]
    {
        snapshot!(
            client.tool("orders_create", json!({"sku": "a"})).unwrap_err(),
            @"orders_create was not called: writes need the user's confirmation (--confirm), and this client cannot ask for it."
        );
        client.tool("orders_list", json!({})).unwrap();
    }
    sandbox.run(&["call", "api.json", "orders_create", "sku=a", "--confirm"]).failed(1);
    assert!(upstream.received().iter().all(|request| request.method == "GET"));
}
