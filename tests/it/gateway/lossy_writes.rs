//! Writes that would do something else than was meant.

use serde_json::{Value, json};

use super::{json_body, orders, outcome, shop, single};
use crate::support::{Client, Sandbox, Sent, Upstream, assert_has, snapshot, transcript};

/// What reaches the API for each set of arguments to `it`, or else why nothing does.
fn sent(client: &mut Client, upstream: &Upstream, calls: impl IntoIterator<Item = Value>) -> String {
    transcript(calls, |arguments| {
        let before = upstream.received().len();
        let result = client.tool("it", arguments.clone());
        match &upstream.received()[before..] {
            [request] => format!("{} {} {}", request.method, request.target, request.text()),
            _ => result.unwrap_err(),
        }
    })
}

fn filters() -> Value {
    let list = json!({"type": "array", "items": {"type": "string"}});
    json!({"parameters": [
        {"name": "tags", "in": "query", "explode": false, "schema": list},
        {"name": "where", "in": "query", "style": "deepObject", "schema": {"type": "object"}},
        {"name": "match", "in": "query", "schema": {"type": "object"}},
        {"name": "X-Only", "in": "header", "schema": list},
        {"name": "query", "in": "query", "content": {"application/json": {"schema": {"type": "array"}}}},
    ]})
}

#[test]
fn a_write_is_not_sent_without_a_filter_that_was_given_empty() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = single(&upstream, "delete", filters());
    let calls = [
        json!({"tags": []}),
        json!({"tags": ""}),
        json!({"where": {}}),
        json!({"where": {"state": "done", "id": {"in": []}}}),
        json!({"match": {"state": "done", "ids": []}}),
        json!({"X-Only": []}),
        json!({"query": []}),
        json!({"tags": ["old"]}),
    ];
    snapshot!("empty_filters", sent(&mut sandbox.mcp(&["api.json"]), &upstream, calls));
    sandbox.run(&["call", "api.json", "it", "tags:=[]", "--no-validate"]).failed(1);
}

#[test]
fn a_read_says_which_filter_was_empty_and_a_body_may_hold_an_empty_list() {
    let upstream = Upstream::answering(json!({"count": 90}));
    let sandbox = single(&upstream, "get", filters());
    let mut client = sandbox.mcp(&["api.json"]);
    snapshot!(client.tool("it", json!({"tags": [], "where": {}, "match": {"state": "done", "ids": []}})).unwrap(), @r#"
    200 OK
    not sent, since it is empty: tags, where, match.ids
    {"count":90}
    "#);
    assert_eq!(upstream.last().target, "/it?state=done");
    let code = "return (await call('it', {tags: []})).count";
    snapshot!(client.tool("run_read_script", json!({"code": code})).unwrap(), @"
    OK
    not sent, since it is empty: tags
    90
    ");

    let labels = json!({"requestBody": json_body(json!({"properties": {"labels": {"type": "array"}}}))});
    single(&upstream, "put", labels).run(&["call", "api.json", "it", "labels:=[]"]).ok();
    assert_eq!(upstream.last().json(), json!({"labels": []}));
}

fn rollout() -> Value {
    json!({"requestBody": json_body(json!({"properties": {
        "maxSurge": {"type": "string", "format": "int-or-string"},
        "since": {"type": "string", "format": "date-time"},
        "limit": {"oneOf": [{"type": "string"}, {"type": "integer"}]},
        "replicas": {"type": "integer"},
        "paused": {"type": "boolean"},
    }}))})
}

#[test]
fn a_value_is_mended_only_where_it_keeps_its_meaning() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = single(&upstream, "patch", rollout());
    let calls = [
        json!({"maxSurge": 25, "limit": 5}),
        json!({"maxSurge": "25", "limit": "5"}),
        json!({"since": 1_700_000_000}),
        json!({"replicas": 2.5}),
        json!({"replicas": "3", "paused": "false"}),
    ];
    snapshot!(sent(&mut sandbox.mcp(&["api.json"]), &upstream, calls.clone()), @r#"
    > {"maxSurge":25,"limit":5}
    PATCH /it {"maxSurge":25,"limit":5}
    > {"maxSurge":"25","limit":"5"}
    PATCH /it {"maxSurge":"25","limit":"5"}
    > {"since":1700000000}
    it was not called:
    - since: 1700000000 is not string(date-time)
    > {"replicas":2.5}
    it was not called:
    - replicas: 2.5 is not integer
    > {"replicas":"3","paused":"false"}
    PATCH /it {"replicas":3,"paused":false}
    "#);
    let mut unchecked = sandbox.mcp(&["api.json", "--no-validate"]);
    for arguments in calls {
        unchecked.tool("it", arguments.clone()).unwrap();
        assert_eq!(upstream.last().json(), arguments);
    }
}

#[test]
fn a_mended_call_that_fails_says_what_was_sent() {
    let upstream = Upstream::new(|_| Sent::json(json!({"message": "no"})).status(400));
    let sandbox = single(&upstream, "patch", rollout());
    snapshot!(sandbox.mcp(&["api.json"]).tool("it", json!({"paused": "true", "replicas": 3})).unwrap_err(), @r#"
    400 Bad Request
    sent paused "true" as true
    {"message":"no"}
    "#);
}

#[test]
fn a_script_writes_the_digits_that_it_read_or_nothing() {
    let record = r#"{"id":1152921504606846977,"rate":0.10000000000000000555,"price":19.90}"#;
    let upstream = Upstream::new(move |_| Sent::bytes("application/json", record));
    let sandbox = Sandbox::new();
    let put = json!({"operationId": "put", "requestBody": json_body(json!({"type": "object"}))});
    sandbox.api(&upstream, json!({"/rates/{id}": {"get": {"operationId": "get"}, "put": put}}));
    let mut client = sandbox.mcp(&["api.json"]);
    let mut run = |code: &str| client.tool("run_script", json!({"code": code}));
    run("const rate = await call('get', {id: 1152921504606846977}); await call('put', {id: rate.id, body: {...rate}})")
        .unwrap();
    snapshot!(run("await call('put', {id: 2 ** 60 + 1, body: {}})").unwrap_err(), @r#"the script failed at line 1: RangeError: nothing was sent: 1152921504606847000 in "id" is past 2^53 and may be rounded; use a BigInt or a string"#);
    let requests: Vec<_> = upstream.received().iter().map(|request| request.target.clone() + &request.text()).collect();
    assert_eq!(requests, ["/rates/1152921504606846977".into(), format!("/rates/1152921504606846977{record}")]);
}

#[test]
fn a_write_goes_to_no_api_that_was_not_named() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    for live in ["read_only = true", "deny = ['*delete']", "views_only = true", "bearer_token = '${UNSET}'"] {
        sandbox.write("apis.toml", format!("[api.live]\nsource = 'api.json'\n{live}\n[api.test]\nsource = 'api.json'"));
        for name in ["orders_delete", "orders/delete", "DELETE /orders/7"] {
            let refusal = sandbox.run(&["call", "apis.toml", name, "id=7"]).failed(1);
            assert_has(&refusal, &["does not say which API is meant", "test_orders_delete"]);
        }
    }
    assert!(upstream.received().is_empty());
    snapshot!(sandbox.run(&["call", "apis.toml", "test_orders_delete", "id=7"]).ok(), @"
    200 OK
    API: test
    {}
    ");
}

#[test]
fn what_query_and_body_both_declare_is_one_argument() {
    let upstream = Upstream::answering(json!({}));
    let checks = "Only checks the request.";
    let body = json!({"properties": {
        "validateOnly": {"type": "array", "items": {"type": "string"}, "description": checks},
        "name": {"type": "string", "description": "The new name."},
    }});
    let operation = json!({"requestBody": {"content": {"application/json": {"schema": body}}}, "parameters": [
        {"name": "validateOnly", "in": "query", "description": checks, "schema": {"type": "string"}},
        {"name": "name", "in": "query", "description": "The present name.", "schema": {"type": "string"}},
    ]});
    let sandbox = single(&upstream, "post", operation);
    let calls = [
        json!({"validateOnly": "yes"}),
        json!({"query.validateOnly": "yes", "query.name": "a", "body.name": "b"}),
        json!({"body.validateOnly": ["yes"], "body.name": "b"}),
        json!({"body": {"validateOnly": ["yes"], "name": "b"}}),
        json!({"validateOnly": "yes", "body": {"validateOnly": ["no"]}}),
    ];
    snapshot!(sent(&mut sandbox.mcp(&["api.json"]), &upstream, calls), @r#"
    > {"validateOnly":"yes"}
    POST /it?validateOnly=yes
    > {"query.validateOnly":"yes","query.name":"a","body.name":"b"}
    POST /it?validateOnly=yes&name=a {"name":"b","validateOnly":["yes"]}
    > {"body.validateOnly":["yes"],"body.name":"b"}
    POST /it?validateOnly=yes {"name":"b","validateOnly":["yes"]}
    > {"body":{"validateOnly":["yes"],"name":"b"}}
    POST /it?validateOnly=yes {"name":"b","validateOnly":["yes"]}
    > {"validateOnly":"yes","body":{"validateOnly":["no"]}}
    it was not called:
    - validateOnly is given twice, with different values
    "#);
}

#[test]
fn a_get_is_a_write_when_its_name_path_or_summary_says_so() {
    let upstream = Upstream::answering(json!({}));
    let operations = [
        ("/purge_cache", "purge_cache_purge_cache_get", "Purge Cache", false),
        ("/queue/item/doCancel", "doCancel", "Cancel the item", false),
        ("/tables/{name}/drop", "dropTable", "", false),
        ("/spam", "clearSpam", "Permanently remove all spam", false),
        ("/api/users.kick", "users_kick", "Removes a user from a room", false),
        ("/deleted_items", "deleted_items_deleted_items_get", "Deleted Items", true),
        ("/delete-requests", "listDeleteRequests", "List the requests to delete an account", true),
        ("/trash", "getTrash", "Show what will be permanently deleted", true),
        ("/updates", "getUpdates", "Receive incoming updates", true),
    ];
    let sandbox = Sandbox::new();
    let paths =
        operations.map(|(path, id, summary, _)| (path, json!({"get": {"operationId": id, "summary": summary}})));
    sandbox.api(&upstream, paths.into_iter().collect());
    let mut client = sandbox.mcp(&["api.json", "--read-only", "--mode", "meta"]);
    for (path, _, _, is_read) in operations {
        let result = client.call(&format!("GET {}", path.replace("{name}", "users")), json!({}));
        assert_eq!(result.is_ok(), is_read, "{path}: {result:?}");
    }
    assert_eq!(upstream.received().len(), 4);
}

#[test]
fn the_name_of_a_file_is_not_uploaded_as_its_content() {
    let upstream = Upstream::answering(json!({}));
    let bytes = json!({"schema": {"type": "string", "format": "binary"}});
    let sandbox = single(&upstream, "put", json!({"requestBody": {"content": {"application/octet-stream": bytes}}}));
    sandbox.write("shared/scans/Tax 2025.pdf", "%PDF of the return");
    sandbox.write("shared/Makefile", "all: build");
    let texts = [
        "@scans/Tax 2025.pdf",
        "scans/Tax 2025.pdf",
        "./Makefile",
        "Makefile",
        "Tax 2024.pdf",
        "@missing",
        "Dear Ann",
        "The figures are in totals.csv",
        "@ann please have a look",
        "name,file\nlogo,logo.png",
    ];
    let calls = texts.map(|text| json!({"body": text}));
    snapshot!("file_names", sent(&mut sandbox.mcp(&["api.json", "--files", "shared"]), &upstream, calls));
    snapshot!(outcome(sandbox.mcp(&["api.json"]).tool("it", json!({"body": "scans/Tax 2025.pdf"}))), @"
    error: it was not called:
    - body: files are off; give {name, text|base64}, or have the user add --files DIR
    ");
}

#[test]
fn a_post_is_sent_again_only_for_pages_that_were_asked_for() {
    let requests = |status: u16, flags: &[&str]| {
        let upstream = Upstream::new(move |request| {
            let (ids, next) = if request.text().contains("c2") { (3..5, None) } else { (0..3, Some("c2")) };
            Sent::json(json!({"results": orders(ids), "next_cursor": next})).status(status)
        });
        let operation = json!({"requestBody": json_body(json!({"properties": {"cursor": {"type": "string"}}}))});
        single(&upstream, "post", operation).run(&[&["call", "api.json", "it"], flags].concat()).ok();
        upstream.received().len()
    };
    assert_eq!([requests(200, &[]), requests(201, &["--pages=all"]), requests(200, &["--pages=all"])], [1, 1, 2]);
}
