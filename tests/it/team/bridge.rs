//! `mcp` with the server as its source.

use std::process::Command;

use serde_json::json;

use super::{Team, WITH_TOKEN};
use crate::support::server::tool_text;
use crate::support::{Client, Finished, assert_has, handle};

fn bridge(team: &Team) -> Command {
    let mut command = team.teammate.command(&["mcp", &team.server.url("")]);
    command.envs(WITH_TOKEN);
    command
}

#[test]
fn clients_of_both_generations_get_the_servers_tools_and_results() {
    let team = Team::start(&["--mode", "meta", "--bearer-token", "the-operators"]);
    for mut client in [Client::legacy(bridge(&team), json!({})), Client::modern(bridge(&team), json!({}))] {
        assert!(client.tools().iter().any(|tool| tool["name"] == "call_operation"));
        let result = handle(&client.call("listOrders", json!({})).unwrap());
        assert_eq!(team.api.last().header("authorization"), Some("Bearer the-operators"));
        assert_has(&client.tool("read_result", json!({"result": result, "offset": 399})).unwrap(), &["number 399"]);
        assert_eq!(client.request("tools/call", json!({"name": "ない"}))["error"]["code"], -32602);
    }
}

#[test]
fn confirmations_pass_the_bridge_in_both_generations() {
    let team = Team::start(&["--confirm"]);
    let mut call = json!({"name": "cancelOrder", "arguments": {"id": "7"}});
    let mut client = Client::legacy(bridge(&team), json!({"elicitation": {}}));
    for (action, sent) in [("decline", 0), ("accept", 1)] {
        client.start("tools/call", call.clone());
        let question = client.receive();
        assert_has(question["params"]["message"].as_str().unwrap(), &["DELETE"]);
        client.send(json!({"id": question["id"], "result": {"action": action, "content": {}}}));
        assert_eq!((tool_text(&client.receive()).is_ok(), team.api.received().len()), (sent == 1, sent));
    }

    let mut client = Client::modern(bridge(&team), json!({"elicitation": {"form": {}}}));
    call["requestState"] = client.request("tools/call", call.clone())["result"]["requestState"].take();
    assert_eq!(team.api.received().len(), 1);
    call["inputResponses"] = json!({"confirm": {"action": "accept", "content": {}}});
    tool_text(&client.request("tools/call", call)).unwrap();
    assert_eq!(team.api.received().len(), 2);
}

#[test]
fn piped_requests_are_all_answered_and_a_question_does_not_keep_them_waiting() {
    let team = Team::start(&["--confirm"]);
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}, "clientInfo": {"name": "a", "version": "1"}});
    let request =
        |id: u8, method: &str, params| json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
    let cancel = request(2, "tools/call", json!({"name": "cancelOrder", "arguments": {"id": "7"}}));
    let input = team.teammate.write("input", format!("{}\nnonsense\n{cancel}", request(1, "initialize", hello)));
    let output = Finished::from(bridge(&team).stdin(std::fs::File::open(input).unwrap()).output().unwrap()).ok();
    assert_has(&output, &["-32700", "elicitation/create", "\"isError\":true"]);
    assert!(team.api.received().is_empty());
}

#[test]
fn a_server_that_has_gone_is_an_error_for_each_call() {
    let team = Team::start(&[]);
    let mut client = Client::legacy(bridge(&team), json!({}));
    drop(team.server);
    assert_has(&client.request("tools/list", json!({}))["error"].to_string(), &["http://127.0.0.1"]);
}
