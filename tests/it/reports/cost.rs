use apilens_shape::count_tokens;
use serde_json::{Value, json};

use super::{many_reads, offline};
use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks, snapshot, transcript};

#[test]
fn each_mode_costs_what_the_server_really_lists() {
    let sandbox = offline(many_reads(200));
    let cost = sandbox.run(&["cost", "api.json", "--json", "--window", "50000"]).json();
    for mode in ["direct", "catalog", "meta"] {
        let mut client = sandbox.mcp(&["api.json", "--mode", mode]);
        let tools = client.tools();
        let listed = count_tokens(&(json!(tools).to_string() + client.greeting["instructions"].as_str().unwrap()));
        assert_eq!(cost[mode], json!({"tokens": listed, "share": listed as f64 / 50000.0, "tools": tools.len()}));
    }
    assert_eq!(cost["document"]["tokens"], count_tokens(&sandbox.read("api.json")));
}

#[test]
fn the_layout_of_a_document_costs_nothing() {
    let sandbox = offline(many_reads(3));
    let pretty = format!("{:#}", sandbox.read("api.json").parse::<Value>().unwrap());
    sandbox.write("wide.json", format!("\u{feff}{}", pretty.replace('\n', "\r\n")));
    assert_eq!(sandbox.run(&["cost", "wide.json"]).ok(), sandbox.run(&["cost", "api.json"]).ok());
}

#[test]
fn the_recommendation_follows_the_size_and_the_window() {
    for (operations, window, mode) in
        [(10, "200000", "direct"), (35, "200000", "catalog"), (200, "200000", "meta"), (25, "4000", "meta")]
    {
        let text = offline(many_reads(operations)).run(&["cost", "api.json", "--window", window]).ok();
        assert_has(&text, &[&format!("Recommended: --mode {mode}.")]);
    }
}

#[test]
fn the_dearest_tool_and_the_most_repeated_argument_come_first() {
    let mut paths = many_reads(10);
    paths["/reports/7"]["get"]["description"] = "It has a long story to tell. ".repeat(20).into();
    let cost = offline(paths).run(&["cost", "api.json", "--json"]).json();
    assert_eq!(cost["tools"][0]["name"], "report_7");
    let copy =
        r#"region":{"type":"string","description":"The region whose records are wanted, by its two-letter code."}"#;
    assert_eq!(
        cost["repeated"]["arguments"][0],
        json!({"name": "region", "copies": 10, "tokens": 9 * count_tokens(copy)})
    );
}

fn orders(count: usize) -> Value {
    (0..count).map(|id| json!({"id": id, "note": format!("Order {id} is to be left at the back door")})).collect()
}

fn shop() -> (Sandbox, Upstream) {
    let upstream = Upstream::new(|request| match request.path() {
        "/orders" => Sent::json(orders(request.query("limit").map_or(1, |limit| limit.parse().unwrap()))),
        _ => Sent::json(json!({"message": "gone"})).status(404),
    });
    let example = |value| json!({"200": {"description": "", "content": {"application/json": {"example": value}}}});
    let limit = json!([{"name": "limit", "in": "query", "schema": {"type": "integer"}}]);
    let sandbox = Sandbox::new();
    let paths = json!({
        "/me": {"get": {"operationId": "me", "responses": example(json!({"id": 1}))}},
        "/bare": {"get": {"operationId": "bare"}},
        "/orders": {
            "get": {"operationId": "list_orders", "parameters": limit, "responses": example(orders(3))},
            "post": {"operationId": "place_order", "responses": example(orders(9))},
        },
    });
    sandbox.api(&upstream, paths);
    (sandbox, upstream)
}

#[test]
fn examples_are_ranked_with_no_request() {
    let (sandbox, upstream) = shop();
    let ranking = sandbox.run(&["cost", "api.json", "--responses", "--json"]).json();
    let (responses, body) = (ranking["responses"].as_array().unwrap(), orders(3).to_string());
    assert_eq!(responses.iter().map(|it| &it["operation"]).collect::<Vec<_>>(), ["list_orders", "me"]);
    assert_eq!([&responses[0]["bytes"], &responses[0]["tokens"]], [body.len(), count_tokens(&body)]);
    assert_has(&sandbox.run(&["cost", "api.json", "--responses"]).ok(), &["an example for 2 of 3 reads"]);
    assert!(upstream.received().is_empty());
}

#[test]
fn listed_reads_are_sent_once_and_kept_out_of_the_history() {
    let (sandbox, upstream) = shop();
    sandbox.write("calls.txt", "\u{feff}# large ones\r\nGET /orders?limit=900\r\n\r\nlist_orders {\"limit\": 30}\r\n");
    let arguments =
        ["cost", "api.json", "--responses", "--json", "--call", "list_orders limit=2", "--calls", "calls.txt"];
    let ranking = sandbox.run(&arguments).json();
    let bytes: Vec<_> = ranking["responses"].as_array().unwrap().iter().map(|it| it["bytes"].clone()).collect();
    assert_eq!(bytes, [900, 30, 2].map(|count| orders(count).to_string().len()));
    assert!(ranking["responses"][0]["shown_tokens"].as_u64().unwrap() <= 2000);
    assert_eq!(upstream.received().len(), 3);
    assert_eq!(sandbox.run(&["stats", "--json"]).json()["total"]["calls"], 0);
}

#[test]
fn one_write_or_slip_in_the_list_stops_every_call() {
    let (sandbox, upstream) = shop();
    let calls = ["place_order", "POST /orders", "list_order", "list_orders {limit}", "list_orders 5"];
    let faults = transcript(calls, |call| {
        sandbox.run(&["cost", "api.json", "--responses", "--call", "list_orders", "--call", call]).failed(2)
    });
    snapshot!(faults, @"
    > place_order
    error: place_order can change data, and only reads are measured; nothing was sent
    > POST /orders
    error: place_order can change data, and only reads are measured; nothing was sent
    > list_order
    error: There is no operation list_order. Did you mean list_orders or place_order? Find one with search_operations.
    > list_orders {limit}
    error: the arguments of list_orders are not valid JSON: key must be a string at line 1 column 3
    > list_orders 5
    error: `5` is not an argument; write name=value, or all arguments as one JSON object
    ");
    assert!(upstream.received().is_empty());
}

#[test]
fn an_error_is_not_measured_as_a_response() {
    let (sandbox, _upstream) = shop();
    let run = sandbox.run(&["cost", "api.json", "--responses", "--call", "me", "--call", "list_orders"]);
    let (measured, failed) = run.stdout.split_once("Not measured").unwrap();
    assert_has(measured, &["list_orders"]);
    assert_lacks(measured, &[" me"]);
    assert_has(failed, &["me", "404 Not Found"]);
    assert_has(&run.failed(1), &["1 call failed"]);
}
