use serde_json::json;

use super::{body_in, sent};
use crate::gateway::single;
use crate::support::{Sent, Upstream, assert_has, assert_lacks, snapshot, transcript};

const META: [&str; 3] = ["api.json", "--mode", "meta"];

#[test]
fn the_shape_of_a_patch_chooses_its_kind() {
    let upstream = Upstream::answering(json!({}));
    let any = json!({"type": "object"});
    let offers = json!({
        "application/apply-patch+yaml": any, "application/json-patch+json": any,
        "application/strategic-merge-patch+json": any, "application/merge-patch+json": any,
    });
    let sandbox = single(&upstream, "patch", body_in(offers));
    let mut client = sandbox.mcp(&META);
    let calls = [
        json!({"body": {"size": null}}),
        json!({"size": 2}),
        json!({"body": [{"op": "remove", "path": "/size"}]}),
        json!({"body": r#"[{"op": "remove", "path": "/size"}]"#}),
        json!({"body": "size: 2"}),
        json!({"size": 2, "content_type": "strategic-merge-patch"}),
        json!({"body": {"size": 2}, "content_type": "application/apply-patch+yaml"}),
        json!({"body": {"content_type": "a field"}}),
        json!({"size": 2, "content_type": "text/csv"}),
        json!({"size": 2, "content_type": "json\r\nX-Other: 1"}),
    ];
    snapshot!("kinds_of_patch", transcript(calls, |call| sent(&mut client, &upstream, call)));
    snapshot!("kinds_of_patch_described", sandbox.run(&["describe", "api.json", "it"]).ok());
    assert_has(&sandbox.run(&["search", "api.json", "it"]).ok(), &["content_type?: merge-patch+json|"]);
    let schema = sandbox.mcp(&["api.json"]).tools().remove(0)["inputSchema"]["properties"].take();
    let shapes: Vec<_> = schema["body"]["anyOf"].as_array().unwrap().iter().map(|shape| &shape["type"]).collect();
    assert_eq!(shapes, ["object", "array", "string"]);
    assert_eq!(schema["content_type"]["enum"][0], "application/merge-patch+json");
}

#[test]
fn text_and_files_go_as_what_is_offered_for_them() {
    let upstream = Upstream::answering(json!({}));
    let note = json!({"xml": {"name": "Note"}, "properties": {"title": {"type": "string"}, "content_type": {"type": "string"}}});
    let offers = json!({
        "text/plain": {"type": "string"}, "image/png": {}, "image/gif": {}, "application/xml": note, "application/json": note,
        "application/x-www-form-urlencoded": note,
    });
    let sandbox = single(&upstream, "post", body_in(offers));
    let mut client = sandbox.mcp(&META);
    let calls = [
        json!({"title": "a", "content_type": "the API's own"}),
        json!({"title": "a", "_content_type": "xml"}),
        json!({"title": "a b", "_content_type": "application/x-www-form-urlencoded"}),
        json!({"body": "plain words"}),
        json!({"body": "<Note/>"}),
        json!({"body": {"text": "GIF89a", "name": "a.gif"}}),
        json!({"body": "é", "_content_type": "text/plain; charset=utf-8"}),
    ];
    snapshot!("text_and_files", transcript(calls, |call| sent(&mut client, &upstream, call)));
}

#[test]
fn labels_of_one_format_are_no_choice() {
    let upstream = Upstream::answering(json!({}));
    let list = json!({"type": "array", "items": {"type": "integer"}});
    let mut operation = body_in(json!({
        "application/json-patch+json": list, "application/json": list, "text/json": list, "application/*+json": list,
    }));
    operation["responses"] = json!({"200": {"content": {"text/plain": {}, "application/json": {}, "text/json": {}}}});
    let sandbox = single(&upstream, "post", operation);
    assert_lacks(&sandbox.run(&["describe", "api.json", "it"]).ok(), &["content_type", "accept", "may also"]);
    assert_eq!(sent(&mut sandbox.mcp(&META), &upstream, &json!({"body": []})), "application/json []");
}

#[test]
fn an_open_body_keeps_a_field_that_is_named_like_a_choice() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = single(&upstream, "post", body_in(json!({"*/*": {"type": "object"}})));
    let mut client = sandbox.mcp(&META);
    let fields = json!({"content_type": "image/png", "accept": "a/b"});
    assert_eq!(sent(&mut client, &upstream, &fields), format!("application/json {fields}"));
    let yaml = json!({"body": "a: 1", "_content_type": "application/yaml", "_accept": "a/b"});
    assert_eq!(sent(&mut client, &upstream, &yaml), "application/yaml a: 1");
    assert_eq!(upstream.last().header("accept"), Some("a/b"));
}

#[test]
fn accept_is_the_callers_choice_or_else_what_the_document_requires() {
    let upstream = Upstream::new(|_| Sent::bytes("text/csv", "a\n1\n"));
    let asked = |operation, arguments: &[&str]| {
        let called = single(&upstream, "get", operation).run(&[&["call", "api.json", "it"], arguments].concat());
        if called.code == Some(0) { upstream.last().header("accept").unwrap().to_owned() } else { called.stderr }
    };
    let both = json!({"summary": "Get the report", "responses": {"200": {"content": {"text/csv": {}, "application/json": {}}}}});
    assert_eq!(asked(both.clone(), &[]), "application/json, */*;q=0.5");
    assert_eq!(asked(both.clone(), &["accept=csv"]), "text/csv");
    assert_eq!(asked(both.clone(), &["accept=application/json;as=Table"]), "application/json;as=Table");
    assert_has(&asked(both.clone(), &["accept=text/html"]), &["is not one of application/json|text/csv"]);
    assert_eq!(asked(json!({}), &["accept=application/vnd.shop.diff"]), "application/vnd.shop.diff");

    let (first, second) = ("application/vnd.shop+json;version=1", "application/vnd.shop+json;version=2");
    let header = |required, schema| json!({"parameters": [{"name": "Accept", "in": "header", "required": required, "schema": schema}]});
    let versions = header(true, json!({"enum": [first, second], "default": second}));
    assert_eq!(asked(versions.clone(), &[]), second);
    assert_eq!(asked(versions.clone(), &["accept=vnd.shop+json;version=1"]), first);
    assert_eq!(asked(versions, &[&format!("Accept={first}")]), first);
    assert_eq!(asked(header(true, json!({"enum": [first]})), &[]), first);
    assert_eq!(asked(header(false, json!({"default": first})), &[]), "application/json, */*;q=0.5");

    let sandbox = single(&upstream, "get", both);
    assert_has(&sandbox.run(&["search", "api.json", "report as csv"]).ok(), &["it(accept?: json|text/csv)"]);
    assert_lacks(&sandbox.run(&["search", "api.json", "report"]).ok(), &["accept"]);
}

#[test]
fn the_mock_answers_in_the_type_that_was_asked_for() {
    let rows = json!({"schema": {"type": "array", "items": {"properties": {"id": {"type": "integer"}}}}});
    let operation = json!({"responses": {"200": {"content": {"application/json": rows, "text/csv": rows}}}});
    let sandbox = single(&Upstream::answering(json!({})), "get", operation);
    assert!(sandbox.run(&["call", "api.json", "it", "accept=csv", "--mock", "--raw"]).ok().starts_with("id"));
}
