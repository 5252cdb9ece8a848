use std::io::Write;

use serde_json::{Value, json};

use crate::gateway::{read_of, single};
use crate::support::{Finished, Sent, Upstream, assert_has};

/// A read whose body breaks off after `start`, in the middle of a chunk.
fn broken_off(media_type: &'static str, start: &'static str, operation: Value, arguments: &[&str]) -> Finished {
    let upstream = Upstream::new(move |_| {
        Sent::raw(move |stream| {
            let head = format!("HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\nTransfer-Encoding: chunked\r\n\r\n");
            let _ = write!(stream, "{head}{:x}\r\n{start}", start.len() + 100);
        })
    });
    single(&upstream, "get", operation).run(&[&["call", "api.json", "it"], arguments].concat())
}

fn watchable() -> Value {
    let content = json!({"application/json": {}, "application/json;stream=watch": {}});
    json!({"parameters": [{"name": "watch", "in": "query", "schema": {"type": "boolean"}}], "responses": {"200": {"content": content}}})
}

#[test]
fn values_that_follow_one_another_are_a_list_under_any_label() {
    for body in ["{\"n\":1}\r\n{\"n\":2}", "{\"n\":1}{\"n\":2}", "{\n  \"n\": 1\n}\n{\n  \"n\": 2\n}\n"] {
        for label in ["application/json", "text/plain", "application/octet-stream", "application/stream+json"] {
            assert_has(&read_of(label, body, &["--jq", "map(.n)"]).ok(), &["[1,2]"]);
        }
    }
}

#[test]
fn a_watch_is_a_list_however_few_events_come() {
    for (body, count) in [("", 0), ("{\"type\":\"ADDED\",\"object\":{}}\n", 1)] {
        let sandbox = single(&Upstream::new(move |_| Sent::bytes("application/json", body)), "get", watchable());
        assert_eq!(
            sandbox.run(&["call", "api.json", "it", "watch=true", "--jq", "length"]).ok(),
            format!("200 OK\n{count}\n")
        );
    }
    let sandbox = single(&Upstream::answering(json!({"kind": "List"})), "get", watchable());
    assert_has(&sandbox.run(&["call", "api.json", "it", "watch=false", "--jq", ".kind"]).ok(), &["List"]);
}

#[test]
fn the_whole_values_of_a_stream_that_does_not_end_are_kept() {
    let numbers = |start, operation, flags: &[&str]| {
        broken_off("application/json", start, operation, &[flags, &["--jq", "map(.n)"]].concat())
    };
    assert_has(&numbers("{\"n\":1}\n{\"n\":2}\n{\"n\":", json!({}), &[]).ok(), &["incomplete", "[1,2]"]);
    assert_has(&numbers("{\"n\":1}\n", json!({}), &[]).ok(), &["incomplete", "[1]"]);
    assert_has(&numbers("{\"n\":", watchable(), &["watch=true"]).ok(), &["incomplete", "[]"]);
    // Half of one document is no stream.
    for start in ["[\n{\"n\":1},\n{\"n\":2}\n", "{\"n\":1}"] {
        assert_has(&numbers(start, json!({}), &[]).failed(1), &["broke off"]);
    }
}

#[test]
fn a_log_that_is_followed_gives_its_whole_lines_at_the_deadline() {
    let upstream = Upstream::new(|_| {
        Sent::raw(|stream| {
            let _ = write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n[info] up\n[warn] slo");
            let _ = std::io::Read::read(stream, &mut [0]);
        })
    });
    let text = single(&upstream, "get", json!({})).run(&["call", "api.json", "it", "--timeout", "2"]).ok();
    assert!(text.contains("incomplete") && text.trim_end().ends_with("[info] up"), "{text}");
}
