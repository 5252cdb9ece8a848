//! Each style of paging leads through the whole list.

use serde_json::{Map, Value, json};

use super::{body, call, returning, with_paths};
use crate::support::{SAMPLE, Sandbox, snapshot};

/// `name:type` pairs.
fn typed(pairs: &str) -> impl Iterator<Item = (&str, Value)> {
    pairs.split_whitespace().map(|pair| pair.split_once(':').unwrap()).map(|(name, kind)| (name, json!({"type": kind})))
}

fn list(parameters: &str, envelope: &str, header: &str) -> Sandbox {
    let records = json!({"type": "array", "items": {"type": "object", "properties": {"id": {"type": "integer"}}}});
    let properties: Map<_, _> =
        typed(envelope).chain([("data", records.clone())]).map(|(name, schema)| (name.into(), schema)).collect();
    let schema = if envelope.is_empty() { records } else { json!({"type": "object", "properties": properties}) };
    let mut operation = returning("list", json!({"schema": schema}));
    operation["parameters"] =
        typed(parameters).map(|(name, schema)| json!({"name": name, "in": "query", "schema": schema})).collect();
    operation["responses"]["200"]["headers"] = header.split_whitespace().map(|name| (name, json!({}))).collect();
    with_paths(json!({"/things": {"get": operation}}))
}

#[test]
fn every_style_reaches_the_end() {
    let styles = [
        ("page:integer per_page:integer", "", ""),
        ("page:integer", "", "Link"),
        ("", "", "Link"),
        ("page:integer", "", "X-Next-Page X-Total"),
        ("page:integer", "page:integer total_pages:integer last_page:boolean", ""),
        ("offset:integer limit:integer", "total:integer offset:integer", ""),
        ("offset:integer", "next_offset:integer", ""),
        ("cursor:string", "next_cursor:string has_more:boolean", ""),
        ("cursor:string", "", ""),
        ("pageToken:string", "nextPageToken:string", ""),
        ("starting_after:integer", "has_more:boolean", ""),
        ("page:integer", "count:integer next:string previous:string", ""),
        ("", "nextLink:string", ""),
    ];
    for style @ (parameters, envelope, header) in styles {
        let arguments = [
            "list",
            "--mock-size",
            "47",
            "--pages",
            "9",
            "--jq",
            "[.. | .id? | numbers] | [length, (unique | length)]",
        ];
        let shown = call(&list(parameters, envelope, header), "api.json", &arguments).ok();
        assert!(shown.contains("3 pages, reached the end") && shown.contains("[47,47]"), "{style:?}: {shown}");
    }
}

#[test]
fn the_envelope_is_true() {
    let sandbox =
        list("page:integer limit:integer", "total:integer count:integer page:integer pages:integer next:string", "");
    let page = |number| body(&sandbox, "api.json", &["list", "--mock-size", "5", "limit=3", number]);
    assert_eq!(page("page=1")["next"], "http://mock.invalid/things?limit=3&page=2");
    assert_eq!(
        page("page=2"),
        json!({"total": 5, "count": 2, "page": 2, "pages": 2, "data": [{"id": 1004}, {"id": 1005}]})
    );
    assert_eq!(page("page=18446744073709551615")["data"], json!([]));
}

#[test]
fn an_empty_list_a_strange_cursor_and_too_large_a_size() {
    let sandbox = Sandbox::new();
    let empty = json!({"total": 0, "has_more": false, "next_cursor": null, "data": []});
    assert_eq!(body(&sandbox, SAMPLE, &["orders_list", "--mock-size", "0"]), empty);
    snapshot!(call(&sandbox, SAMPLE, &["orders_list", "cursor=abc"]), @r#"
    exit 1
    --- stdout
    400 Bad Request
    mocked: nothing was sent
    {"error":"abc is no cursor or id of this list"}
    --- stderr
    error: the API answered 400 Bad Request
    "#);
    snapshot!(call(&sandbox, SAMPLE, &["orders_list", "--mock-size", "100001"]), @"
    exit 2
    --- stderr
    error: --mock-size can be at most 100000
    ");
}
