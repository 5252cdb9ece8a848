use serde_json::{Value, json};

use crate::gateway::single;
use crate::support::{Sandbox, Upstream, assert_has, assert_lacks};

#[test]
fn a_required_parameter_with_one_value_is_filled_in() {
    let upstream = Upstream::answering(json!({}));
    let parameters = json!([
        {"name": "version", "in": "query", "required": true, "schema": {"enum": ["7.1"]}},
        {"name": "X-Target", "in": "header", "required": true, "schema": {"const": "Shop.List"}},
        {"name": "trace", "in": "query", "schema": {"enum": [true]}},
    ]);
    let sandbox = single(&upstream, "get", json!({"parameters": parameters}));
    for arguments in [&[][..], &["version=7.1"]] {
        sandbox.run(&[&["call", "api.json", "it"], arguments].concat()).ok();
        assert_eq!(
            (&*upstream.last().target, upstream.last().header("x-target")),
            ("/it?version=7.1", Some("Shop.List"))
        );
    }
    assert_has(&sandbox.run(&["call", "api.json", "it", "version=8"]).failed(1), &["is not one of \"7.1\""]);
    assert_lacks(&sandbox.mcp(&["api.json"]).tools()[0].to_string(), &["version", "X-Target"]);
    assert_lacks(&sandbox.run(&["search", "api.json", "it"]).ok(), &["version", "more"]);
}

#[test]
fn a_variable_that_is_twice_in_a_path_takes_two_values() {
    let (upstream, sandbox) = (Upstream::answering(json!({})), Sandbox::new());
    let id = |kind| json!({"name": "id", "in": "path", "schema": {"type": kind}});
    let operation = json!({"operationId": "it", "parameters": [id("integer"), id("string")]});
    sandbox.api(&upstream, json!({"/hives/{id}/frames/{id}": {"get": operation}}));
    assert_has(&sandbox.run(&["describe", "api.json", "it"]).ok(), &["\nid: integer\nframes_id: string"]);
    for call in [&["it", "id=1", "frames_id=b"][..], &["GET /hives/1/frames/b"]] {
        sandbox.run(&[&["call", "api.json"], call].concat()).ok();
        assert_eq!(upstream.last().target, "/hives/1/frames/b");
    }
    assert_has(&sandbox.run(&["call", "api.json", "it", "id=1"]).failed(1), &["frames_id is required"]);
}

#[test]
fn an_alias_says_what_it_stands_for() {
    let upstream = Upstream::answering(json!({}));
    let names = ["Start", "Start<", "Start>=", "filter", "$filter", "page[size]"];
    let parameters: Value = names.iter().map(|name| json!({"name": name, "in": "query"})).collect();
    let sandbox = single(&upstream, "get", json!({"parameters": parameters}));
    let mut client = sandbox.mcp(&["api.json"]);
    let properties = client.tools().remove(0)["inputSchema"]["properties"].take();
    let aliases: Vec<_> = properties.as_object().unwrap().keys().take(names.len()).collect();
    assert_eq!([aliases[1], aliases[2], aliases[5]], ["Start_lt", "Start_gte", "page_size"]);
    assert_eq!(properties[aliases[4]]["description"], "Sent as $filter.");
    assert_eq!(properties["Start_lt"], json!({}));
    client.tool("it", aliases.iter().zip(names).map(|(alias, name)| (*alias, name)).collect()).unwrap();
    names.iter().for_each(|name| assert_eq!(upstream.last().query(name).as_deref(), Some(*name)));
}
