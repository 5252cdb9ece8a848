//! How each kind of body is shown, whole and cut.

use serde_json::{Value, json};

use super::{orders, paged_orders, shop};
use crate::support::{Sent, Upstream, snapshot, steady_cut, transcript};

/// A call of `orders_list`, for each line of flags.
fn calls(upstream: &Upstream, lines: &[&str]) -> String {
    let sandbox = shop(upstream);
    transcript(lines.iter().map(|flags| format!("call api.json orders_list {flags}").trim_end().to_owned()), |line| {
        sandbox.run(&line.split(' ').collect::<Vec<_>>()).ok()
    })
}

/// A call of `orders_list` whose answer is too large for 150 tokens.
fn cut(upstream: &Upstream, flags: &[&str]) -> String {
    let sandbox = shop(upstream);
    steady_cut(|| sandbox.run(&[&["call", "api.json", "orders_list", "--budget", "150"], flags].concat()))
}

fn record() -> Value {
    json!({"id": 7, "state": "paid", "note": null, "customer": {"id": 3, "name": "Ann"}, "tags": ["gift", "rush"]})
}

#[test]
fn a_record() {
    let lines = ["", "--fields id,customer.name", "--jq .tags", "--json", "--format csv"];
    snapshot!(calls(&Upstream::answering(record()), &lines), @r#"
    > call api.json orders_list
    200 OK
    {"id":7,"state":"paid","note":null,"customer":{"id":3,"name":"Ann"},"tags":["gift","rush"]}
    > call api.json orders_list --fields id,customer.name
    200 OK
    {"id":7,"customer.name":"Ann"}
    > call api.json orders_list --jq .tags
    200 OK
    ["gift","rush"]
    > call api.json orders_list --json
    {"status":"200 OK","data":{"id":7,"state":"paid","note":null,"customer":{"id":3,"name":"Ann"},"tags":["gift","rush"]},"truncated":false,"total":null,"_omitted":[],"result":null,"notes":[]}
    > call api.json orders_list --format csv
    id,state,note,customer.id,customer.name,tags
    7,paid,,3,Ann,"[""gift"",""rush""]"
    "#);
}

#[test]
fn a_list() {
    let lines = ["", "--fields id,state", "--jq map(.id)", "--json --fields id", "--format csv"];
    snapshot!(calls(&Upstream::answering(orders(0..3)), &lines), @r#"
    > call api.json orders_list
    200 OK
    after row 3, if any: call again with page=2
    [{"id":0,"state":"open","title":"Order number 0"},{"id":1,"state":"paid","title":"Order number 1"},{"id":2,"state":"paid","title":"Order number 2"}]
    > call api.json orders_list --fields id,state
    200 OK · rows 1-3 of 3
    after row 3, if any: call again with page=2
    id	state
    0	open
    1	paid
    2	paid
    > call api.json orders_list --jq map(.id)
    200 OK
    may be partial: covers the 3 rows fetched · after row 3, if any: call again with page=2
    [0,1,2]
    > call api.json orders_list --json --fields id
    {"status":"200 OK","data":[{"id":0},{"id":1},{"id":2}],"truncated":false,"total":null,"_omitted":[],"result":null,"notes":["after row 3, if any: call again with page=2"]}
    > call api.json orders_list --format csv
    id,state,title
    0,open,Order number 0
    1,paid,Order number 1
    2,paid,Order number 2
    "#);
}

#[test]
fn a_list_in_an_envelope_and_an_empty_one() {
    let wrapped = Upstream::answering(json!({"shop": "north", "items": orders(0..3)}));
    snapshot!(calls(&wrapped, &["", "--fields title"]), @r#"
    > call api.json orders_list
    200 OK
    after row 3, if any: call again with page=2
    {"shop":"north","items":[{"id":0,"state":"open","title":"Order number 0"},{"id":1,"state":"paid","title":"Order number 1"},{"id":2,"state":"paid","title":"Order number 2"}]}
    > call api.json orders_list --fields title
    200 OK · rows 1-3 of 3
    after row 3, if any: call again with page=2
    rows at: items
    title
    Order number 0
    Order number 1
    Order number 2
    "#);
    snapshot!(calls(&Upstream::answering(json!([])), &[""]), @"
    > call api.json orders_list
    200 OK
    []
    ");
}

#[test]
fn a_list_with_more_pages() {
    let lines = ["--jq length", "--jq length --pages 2", "--jq length --pages 9", "--jq length --json", "page=3"];
    snapshot!(calls(&paged_orders(25), &lines), @r#"
    > call api.json orders_list --jq length
    200 OK
    partial: covers only the 10 rows fetched, of 25 in all · after row 10: call again with page=2
    10
    > call api.json orders_list --jq length --pages 2
    200 OK
    partial: covers only the 20 rows fetched, of 25 in all · 2 pages, not the end · after row 20: call again with page=3
    20
    > call api.json orders_list --jq length --pages 9
    200 OK
    3 pages, reached the end
    25
    > call api.json orders_list --jq length --json
    {"status":"200 OK","data":10,"truncated":false,"total":null,"_omitted":[],"result":null,"notes":["partial: covers only the 10 rows fetched, of 25 in all","after row 10: call again with page=2"]}
    > call api.json orders_list page=3
    200 OK · rows 1-5 of 5 fetched, 25 in all
    after row 5, if any: call again with page=4
    [{"id":20,"state":"paid","title":"Order number 20"},{"id":21,"state":"open","title":"Order number 21"},{"id":22,"state":"paid","title":"Order number 22"},{"id":23,"state":"paid","title":"Order number 23"},{"id":24,"state":"open","title":"Order number 24"}]
    "#);
}

#[test]
fn a_long_list_loses_rows() {
    let upstream = Upstream::answering(orders(0..400));
    snapshot!(cut(&upstream, &[]), @"
    exit 0
    --- stdout
    200 OK · truncated: rows 1-9 of 400 · result [HANDLE]
    rows 10-400: read_result offset=9 · after row 400, if any: call again with page=2
    id	title	state
    0	Order number 0	open
    1	Order number 1	paid
    2	Order number 2	paid
    3	Order number 3	open
    4	Order number 4	paid
    5	Order number 5	paid
    6	Order number 6	open
    7	Order number 7	paid
    8	Order number 8	paid
    ");
    snapshot!(cut(&upstream, &["--json"]), @r#"
    exit 0
    --- stdout
    {"status":"200 OK","data":[{"id":0,"state":"open","title":"Order number 0"},{"id":1,"state":"paid","title":"Order number 1"},{"id":2,"state":"paid","title":"Order number 2"},{"id":3,"state":"open","title":"Order number 3"},{"id":4,"state":"paid","title":"Order number 4"}],"truncated":true,"total":null,"_omitted":["rows 6-400"],"result":"[HANDLE]","notes":["after row 400, if any: call again with page=2"]}
    "#);
    snapshot!(cut(&upstream, &["--format", "csv"]), @"
    exit 0
    --- stdout
    id,state,title
    0,open,Order number 0
    1,paid,Order number 1
    2,paid,Order number 2
    3,open,Order number 3
    4,paid,Order number 4
    5,paid,Order number 5
    6,open,Order number 6
    7,paid,Order number 7
    8,paid,Order number 8
    9,open,Order number 9
    10,paid,Order number 10
    11,paid,Order number 11
    12,open,Order number 12
    13,paid,Order number 13
    14,paid,Order number 14
    15,open,Order number 15
    --- stderr
    truncated: rows 1-16 of 400 · result [HANDLE]
    after row 400, if any: call again with page=2
    ");
    snapshot!(cut(&upstream, &["--jq", "map(.title)"]), @"
    exit 0
    --- stdout
    200 OK · truncated: rows 1-14 of 400 · result [HANDLE]
    rows 15-400: read_result offset=14 · may be partial: covers the 400 rows fetched · after row 400, if any: call again with page=2
    _value
    Order number 0
    Order number 1
    Order number 2
    Order number 3
    Order number 4
    Order number 5
    Order number 6
    Order number 7
    Order number 8
    Order number 9
    Order number 10
    Order number 11
    Order number 12
    Order number 13
    ");
}

#[test]
fn a_wide_list_loses_fields() {
    let row = |id| {
        json!({"id": id, "name": format!("Lamp {id}"), "currency": "EUR", "url": format!("https://shop.test/lamps/{id}"),
            "description": format!("Lamp {id} gives a warm light. ").repeat(20)})
    };
    snapshot!(cut(&Upstream::answering((0..5).map(row).collect()), &[]), @r#"
    exit 0
    --- stdout
    200 OK · truncated: rows 1-2 of 5 · result [HANDLE]
    rows 3-5: read_result offset=2 · cut or omitted values: read_result fields=["description"] · after row 5, if any: call again with page=2
    in all 2 rows: currency=EUR
    id	name	url	description
    0	Lamp 0	https://shop.test/lamps/0	Lamp 0 gives a warm light. Lamp 0 gives a warm…[+494]
    1	Lamp 1	https://shop.test/lamps/1	Lamp 1 gives a warm light. Lamp 1 gives a warm…[+494]
    "#);
}

#[test]
fn a_large_record_loses_the_ends_of_its_texts_and_lists() {
    let mut record = record();
    record["note"] = "Leave it at the back door. ".repeat(100).into();
    record["related"] = orders(0..50);
    snapshot!(cut(&Upstream::answering(record), &[]), @r#"
    exit 0
    --- stdout
    200 OK · truncated · result [HANDLE]
    cut or omitted values: read_result fields=["note"]
    {"id":7,"state":"paid","note":"Leave it at the back door. Leave it at the back door. Leave it at the back door. Leave it at the back…[+2599]","customer":{"id":3,"name":"Ann"},"tags":["gift","rush"],"related":[{"title":"Order number 0"},{"title":"Order number 1"},{"title":"Order number 2"},{"title":"Order number 3"},{"title":"Order number 4"},"…[+45]"]}
    _omitted: related.{id,state}
    "#);
}

#[test]
fn a_long_text_loses_its_end() {
    let log: String = (0..400).map(|n| format!("Step {n} of the build has passed with no warning.\n")).collect();
    snapshot!(cut(&Upstream::new(move |_| Sent::bytes("text/plain", log.clone())), &[]), @"
    exit 0
    --- stdout
    200 OK · truncated: characters 1-432 of 19890 · result [HANDLE]
    the rest: read_result offset=432

    Step 0 of the build has passed with no warning.
    Step 1 of the build has passed with no warning.
    Step 2 of the build has passed with no warning.
    Step 3 of the build has passed with no warning.
    Step 4 of the build has passed with no warning.
    Step 5 of the build has passed with no warning.
    Step 6 of the build has passed with no warning.
    Step 7 of the build has passed with no warning.
    Step 8 of the build has passed with no warning.
    …[+19458]
    ");
}

#[test]
fn a_dry_run_shows_the_request() {
    let sandbox = shop(&Upstream::answering(json!({})));
    let shown = sandbox.run(&["call", "api.json", "orders_create", "sku=a", "--dry-run"]).ok();
    snapshot!(shown.replace(env!("CARGO_PKG_VERSION"), "[VERSION]"), @r#"
    POST http://127.0.0.1:[PORT]/orders
    accept: application/json, */*;q=0.5
    content-type: application/json

    {"sku":"a"}
    "#);
}
