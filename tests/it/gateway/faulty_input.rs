//! A body or a document that is not what it claims to be is read rightly or named as faulty, never misread in silence.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::{read_of, single};
use crate::support::{Sandbox, Sent, Upstream, snapshot};

const JSON: &str = "application/json";

#[test]
fn a_filter_gets_the_rows_of_a_faulty_body_or_the_cause() {
    let bodies = [
        (JSON, r#"[{"loss": -Infinity}, {"loss": NaN}, {"note": "NaN"}]"#),
        (JSON, "{\"n\": 1}\r\n{\"n\": 2}\r\n"),
        (JSON, r#"{"rows": [1, 2], "next": "ab"#),
        (JSON, "<br /><b>Notice</b>: Undefined index[1, 2]"),
        ("application/x-ndjson", "{\"n\": 1}\n{\"n\": \n{\"n\": 3}\n"),
        ("text/csv", "sku,note\na,\"two\nlines\"\nb\nc,x,y\n"),
    ];
    let cases = bodies.map(|(media_type, body)| {
        format!("> {media_type} {body:?}\n{}", read_of(media_type, body, &["--jq", "length"]))
    });
    snapshot!("faulty_bodies", cases.concat());
}

#[test]
fn a_script_gets_no_cut_body_as_text() {
    let upstream = Upstream::new(|_| Sent::bytes(JSON, r#"[{"id": 1}, {"id""#));
    let mut client = single(&upstream, "get", json!({})).mcp(&["api.json"]);
    snapshot!(client.tool("run_read_script", json!({"code": "return (await call('it')).length"})).unwrap_err(), @"the script failed at line 1: it gave nothing that a script can read: the body cannot be read as JSON: it is cut off at line 1, column 17");
}

#[test]
fn gzip_is_read_through_all_its_members_or_fails() {
    let member = |text: &str| {
        let mut encoder = GzEncoder::new(vec![], Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let whole = ["day,visits\n", "mon,3\n", "tue,4\n"].map(member).concat();
    let count = |body: Vec<u8>| {
        let upstream = Upstream::new(move |_| Sent::bytes("text/csv", body.clone()).header("Content-Encoding", "gzip"));
        single(&upstream, "get", json!({})).run(&["call", "api.json", "it", "--jq", "length"])
    };
    assert_eq!(count(whole.clone()).ok(), "200 OK\n2\n");
    snapshot!(count(whole[..whole.len() - 12].into()).failed(1), @"error: it failed: the server answered 200 OK, but its body broke off: unexpected end of file");
}

#[test]
fn bytes_that_are_not_utf8_are_named_and_not_guessed_at() {
    snapshot!(read_of(JSON, b"{\"city\": \"M\xfcnchen\"}", &["--jq", ".city"]).ok(), @"
    200 OK
    bytes that are not UTF-8 show as �

    M�nchen
    ");
    assert_eq!(read_of(JSON, "{\"typed\": \"\u{fffd}\"}", &["--jq", ".typed | length"]).ok(), "200 OK\n1\n");

    let sandbox = Sandbox::new();
    sandbox.write("api.yaml", b"openapi: 3.0.3\npaths:\n  /sizes:\n    get: {summary: Gr\xf6\xdfen}\n");
    snapshot!(sandbox.run(&["dump-operations", "api.yaml"]), @"
    exit 0
    --- stdout
    get_sizes  GET /sizes  Gr��en
    --- stderr
    warning: api.yaml has bytes that are not UTF-8, first in line 4; they show as �
    ");
}

#[test]
fn a_document_loses_no_part_in_silence() {
    let sandbox = Sandbox::new();
    let document = r#"{"openapi": "3.0.3", "paths": {
        // Stock
        "/bins": {"get": {"summary": "See https://shop.test/bins", "parameters": [{"name": "aisle", "in": "url"}]}},
        /* Staff */ "/shifts": {"get": {}}
    }}"#;
    sandbox.write("api.json", document);
    snapshot!(sandbox.run(&["dump-operations", "api.json"]), @"
    exit 0
    --- stdout
    get_bins  GET /bins  See https://shop.test/bins
    get_shifts  GET /shifts
    --- stderr
    warning: GET /bins: the parameter `aisle` is left out: `in: url` is not path, query, header or cookie
    ");
}

#[test]
fn filters_give_what_jq_gives_for_text_from_apis() {
    let body =
        json!({"log": "step 1\nok\n", "file": "b25lIHR3byB0\r\naHJlZQ==\r\n", "at": "2025-06-30 23:59:00 -03:30"});
    for (filter, expected) in [
        (r#".log | test("ok$")"#, "true"),
        ("[reduce (3, 4) as $n (1; select($n > 9))]", "[null]"),
        ("[reduce (3, 4) as $n (1; . * $n, . - $n)]", "[-6]"),
        (".file | @base64d", "one two three"),
        (r#".at | strptime("%Y-%m-%d %H:%M:%S %z") | .[0:5]"#, "[2025,5,30,23,59]"),
    ] {
        assert_eq!(read_of(JSON, body.to_string(), &["--raw", "--jq", filter]).ok().trim(), expected, "{filter}");
    }
}
