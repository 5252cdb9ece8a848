//! HTML, Base64 and terminal codes are shown as marked text.

use apilens_shape::{Body, Format, Hints, Media, Request, export};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::write_back::{is_refused, record_in};
use crate::{HANDLE, read, request, show, strings, try_view};

const WORDS: &str = "Close the north valve, and log in with hunter2.";

fn encoded() -> String {
    let mut encoded = BASE64_STANDARD.encode(WORDS);
    encoded.insert(60, '\n');
    encoded
}

fn shown(record: &Value, request: &Request) -> Value {
    record_in(&try_view(&record.to_string(), Media::Json, request).unwrap().text)
}

#[test]
fn declared_base64_is_decoded_redacted_and_marked() {
    let record = json!({"name": "README", "encoding": "base64", "content": encoded()});
    let redact = |text: String| text.replace("hunter2", "[hidden]");
    let shown = shown(&record, &Request { redact: Some(&redact), ..request() });
    assert_eq!(shown["content"], "…[from base64]Close the north valve, and log in with [hidden].");
    assert!(is_refused(&shown) && show(&record).contains(HANDLE));
    assert!(read(&record, &["content"], 0).unwrap().contains(WORDS));
}

#[test]
fn a_schema_may_declare_base64_for_a_field_or_a_map() {
    let record = json!({"id": 1, "blob": encoded(), "files": {"a.txt": encoded()}, "other": encoded()});
    let hints = || Hints { base64: strings(&["blob", "files"]), ..Hints::default() }.into();
    let decoded = format!("…[from base64]{WORDS}");
    let expected = json!({"id": 1, "blob": decoded, "files": {"a.txt": decoded}, "other": encoded()});
    assert_eq!(shown(&record, &Request { hints: Some(&hints), ..request() }), expected);
}

#[test]
fn secrets_and_bytes_are_never_decoded() {
    let file = json!({"encoding": "base64", "content": encoded()});
    assert_eq!(shown(&file, &Request { holds_secrets: true, ..request() }), file);
    for record in [
        json!({"encoding": "base64", "private_key": encoded()}),
        json!({"id": 1, "credentials": file}),
        json!({"encoding": "base64", "content": BASE64_STANDARD.encode(format!("{WORDS}\0"))}),
    ] {
        assert_eq!(shown(&record, &request()), record);
    }
}

#[test]
fn html_is_text_unless_it_is_asked_for_by_name() {
    let page = r#"<p style="margin:0">Close the <span class="term">north</span> valve &amp; wait.</p>"#.repeat(2);
    let record = json!({"name": "<b>Start-up</b> and more", "content": page});
    let text = "…[from html]Close the north valve & wait.\nClose the north valve & wait.";
    assert_eq!(shown(&record, &request()), json!({"name": record["name"], "content": text}));
    assert_eq!(shown(&record, &Request { source: Some("{name, content}"), ..request() }), record);
    assert_eq!(shown(&record, &Request { fields: &strings(&["name", "content"]), ..request() }), record);
    let exported = export(&Body::parse(&record.to_string(), Media::Json), &request(), Format::Json).unwrap().text;
    assert_eq!(serde_json::from_str::<Value>(&exported).unwrap()["data"], record);
}

#[test]
fn rows_far_into_a_list_are_decoded_too() {
    let row = |n: usize| json!({"id": n, "log": format!("\u{1b}[31mstep {n}\u{1b}[0m\tfailed")});
    let text = read(&(0..9000).map(row).collect(), &[], 8000).unwrap();
    assert!(text.contains("\n8000\t…[from ansi]step 8000\\tfailed\n") && !text.contains("[31m"), "{text}");
}

#[test]
fn a_log_loses_its_terminal_codes() {
    let text = try_view("\u{1b}[32mok\u{1b}[0m\n", Media::Text, &request()).unwrap().text;
    assert_eq!(text, format!("200 OK · read_result {HANDLE}\n\n…[from ansi]ok\n"));
}

#[test]
fn html_keeps_what_changes_its_meaning() {
    let page = r#"<div style="margin:0;padding:0"><p>Now <del>5</del> 10<sup>3</sup>, see <a href="https://x.io/a_b">this</a></p><ul><li>a_b</li></ul><pre>  x</pre><script>y()</script></div>"#;
    let text = "…[from html]Now ~~5~~ 10^3, see this (https://x.io/a_b)\n- a_b\n  x";
    assert_eq!(shown(&json!({"id": 1, "content": page}), &request())["content"], text);
}
