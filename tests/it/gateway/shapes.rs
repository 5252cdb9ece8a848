//! How each kind of body is shown, whole and cut.

use serde_json::{Value, json};

use super::{orders, paged_orders, shop};
use crate::support::{Sent, Upstream, snapshot, transcript};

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
    sandbox.run(&[&["call", "api.json", "orders_list", "--budget", "150"], flags].concat()).to_string()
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
    may be partial; pages=all makes sure
    {"id":7,"state":"paid","note":null,"customer":{"id":3,"name":"Ann"},"tags":["gift","rush"]}
    > call api.json orders_list --fields id,customer.name
    200 OK
    may be partial; pages=all makes sure
    {"id":7,"customer.name":"Ann"}
    > call api.json orders_list --jq .tags
    200 OK
    may be partial; pages=all makes sure
    ["gift","rush"]
    > call api.json orders_list --json
    {"status":"200 OK","data":{"id":7,"state":"paid","note":null,"customer":{"id":3,"name":"Ann"},"tags":["gift","rush"]},"truncated":false,"total":null,"complete":null,"_omitted":[],"result":null,"notes":["may be partial; pages=all makes sure"],"headers":{"content-type":"application/json","content-length":"91","connection":"close"}}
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
    may be partial; pages=all makes sure
    [{"id":0,"state":"open","title":"Order number 0"},{"id":1,"state":"paid","title":"Order number 1"},{"id":2,"state":"paid","title":"Order number 2"}]
    > call api.json orders_list --fields id,state
    200 OK · rows 1-3 of 3 fetched
    may be partial; pages=all makes sure
    id	state
    0	open
    1	paid
    2	paid
    > call api.json orders_list --jq map(.id)
    200 OK
    may be partial: from 3 rows; pages=all makes sure
    [0,1,2]
    > call api.json orders_list --json --fields id
    {"status":"200 OK","data":[{"id":0},{"id":1},{"id":2}],"truncated":false,"total":null,"complete":null,"_omitted":[],"result":null,"notes":["may be partial; pages=all makes sure"],"headers":{"content-type":"application/json","content-length":"148","connection":"close"}}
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
    may be partial; pages=all makes sure
    {"shop":"north","items":[{"id":0,"state":"open","title":"Order number 0"},{"id":1,"state":"paid","title":"Order number 1"},{"id":2,"state":"paid","title":"Order number 2"}]}
    > call api.json orders_list --fields title
    200 OK · rows 1-3 of 3 fetched
    may be partial; pages=all makes sure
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
    partial: from 10 of 25 rows; next page=2, or pages=all
    10
    > call api.json orders_list --jq length --pages 2
    200 OK
    2 pages, partial: from 20 of 25 rows; next page=3
    20
    > call api.json orders_list --jq length --pages 9
    200 OK
    3 pages, reached the end
    25
    > call api.json orders_list --jq length --json
    {"status":"200 OK","data":10,"truncated":false,"total":null,"complete":false,"_omitted":[],"result":null,"notes":["partial: from 10 of 25 rows; next page=2, or pages=all"],"headers":{"content-type":"application/json","x-total-count":"25","content-length":"491","connection":"close"}}
    > call api.json orders_list page=3
    200 OK · rows 1-5 of 5 fetched, 25 in all
    partial; next, if any, page=4
    id	title	state
    20	Order number 20	paid
    21	Order number 21	open
    22	Order number 22	paid
    23	Order number 23	paid
    24	Order number 24	open
    "#);
}

#[test]
fn a_long_list_loses_rows() {
    let upstream = Upstream::answering(orders(0..400));
    snapshot!(cut(&upstream, &[]), @"
    exit 0
    --- stdout
    200 OK · rows 1-11 of 400 fetched · read_result [HANDLE] offset=11
    may be partial; pages=all makes sure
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
    9	Order number 9	open
    10	Order number 10	paid
    ");
    snapshot!(cut(&upstream, &["--json"]), @r#"
    exit 0
    --- stdout
    {"status":"200 OK","data":[{"id":0,"state":"open","title":"Order number 0"},{"id":1,"state":"paid","title":"Order number 1"},{"id":2,"state":"paid","title":"Order number 2"},{"id":3,"state":"open","title":"Order number 3"},"…[+396]"],"truncated":true,"total":null,"complete":null,"_omitted":["rows 5-400"],"result":"[HANDLE]","notes":["may be partial; pages=all makes sure"],"headers":{"content-type":"application/json","content-length":"20981","connection":"close"}}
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
    truncated: rows 1-16 of 400 fetched · result [HANDLE]
    may be partial; pages=all makes sure
    ");
    snapshot!(cut(&upstream, &["--jq", "map(.title)"]), @"
    exit 0
    --- stdout
    200 OK · rows 1-19 of 400 fetched · read_result [HANDLE] offset=19
    may be partial: from 400 rows; pages=all makes sure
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
    Order number 14
    Order number 15
    Order number 16
    Order number 17
    Order number 18
    ");
}

#[test]
fn a_wide_list_loses_fields() {
    let row = |id| {
        json!({"id": id, "name": format!("Lamp {id}"), "currency": "EUR", "url": format!("https://shop.test/lamps/{id}"),
            "description": format!("Lamp {id} gives a warm light. ").repeat(20)})
    };
    snapshot!(cut(&Upstream::answering((0..5).map(row).collect()), &[]), @"
    exit 0
    --- stdout
    200 OK · rows 1-3 of 5 fetched · read_result [HANDLE] offset=3
    may be partial; pages=all makes sure
    in all 3 rows: currency=EUR
    id	name	description
    0	Lamp 0	Lamp 0 gives a warm light. Lamp 0 gives a warm…[+494]
    1	Lamp 1	Lamp 1 gives a warm light. Lamp 1 gives a warm…[+494]
    2	Lamp 2	Lamp 2 gives a warm light. Lamp 2 gives a warm…[+494]
    _omitted: links
    ");
}

#[test]
fn a_large_record_loses_the_ends_of_its_texts_and_lists() {
    let mut record = record();
    record["note"] = "Leave it at the back door. ".repeat(100).into();
    record["related"] = orders(0..50);
    snapshot!(cut(&Upstream::answering(record), &[]), @r#"
    exit 0
    --- stdout
    200 OK · read_result [HANDLE]
    may be partial; pages=all makes sure
    {"id":7,"state":"paid","note":"Leave it at the back door. Leave it at the back door. Leave it at the…[+2603] Leave it at the back door. ","customer":{"id":3,"name":"Ann"},"tags":["gift","rush"],"…+":1}
    _omitted: related
    "#);
}

#[test]
fn a_long_text_loses_its_middle() {
    let log: String = (0..400).map(|n| format!("Step {n} of the build has passed with no warning.\n")).collect();
    snapshot!(cut(&Upstream::new(move |_| Sent::bytes("text/plain", log.clone())), &[]), @"
    exit 0
    --- stdout
    200 OK · start and end of 19890 characters · read_result [HANDLE] offset=288

    Step 0 of the build has passed with no warning.
    Step 1 of the build has passed with no warning.
    Step 2 of the build has passed with no warning.
    Step 3 of the build has passed with no warning.
    Step 4 of the build has passed with no warning.
    Step 5 of the build has passed with no warning.
    …[+19451]
    Step 397 of the build has passed with no warning.
    Step 398 of the build has passed with no warning.
    Step 399 of the build has passed with no warning.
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
