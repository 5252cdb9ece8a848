use serde_json::{Value, json};

use super::shop;
use crate::support::{Client, Upstream, assert_has, assert_lacks};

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
        assert_has(message, &[&format!("POST {}/orders", upstream.url()), r#"{"sku":"a"}"#]);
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
    assert_has(outcome["result"]["content"][0]["text"].as_str().unwrap(), &["already been sent", "confirmation"]);
    assert_eq!(upstream.received().len(), 1);
}

#[test]
fn where_nobody_can_be_asked_writes_are_refused_and_reads_go_on() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    for mut client in
        [Client::legacy(sandbox.command(&SERVER), json!({})), Client::modern(sandbox.command(&SERVER), json!({}))]
    {
        assert_has(&client.tool("orders_create", json!({"sku": "a"})).unwrap_err(), &["cannot ask"]);
        client.tool("orders_list", json!({})).unwrap();
    }
    sandbox.run(&["call", "api.json", "orders_create", "sku=a", "--confirm"]).failed(1);
    assert!(upstream.received().iter().all(|request| request.method == "GET"));
}
