use serde_json::{Value, json};

use crate::gateway::single;
use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks};

type Headers = &'static [(&'static str, &'static str)];

const LONG_WEAK_TAG: &str = "W/\"5d41402abc4b2a76b9719d911017c592\"";

fn answering(status: u16, headers: Headers) -> Upstream {
    let answer = move || Sent::json(json!({"id": 1})).status(status);
    Upstream::new(move |_| headers.iter().fold(answer(), |sent, (name, value)| sent.header(name, *value)))
}

/// The line of notes when these headers come, of which the document declares some.
fn shown(status: u16, headers: Headers, declared: &[&str]) -> String {
    let declared: Value = declared.iter().map(|name| (*name, json!({}))).collect();
    let sandbox = single(&answering(status, headers), "get", json!({"responses": {"2XX": {"headers": declared}}}));
    let text = sandbox.run(&["call", "api.json", "it", "--bearer-token", "tok-4471-abcdef"]).stdout;
    text.lines().nth(1).filter(|line| !line.starts_with('{')).unwrap_or("").into()
}

#[test]
fn only_the_headers_that_matter_are_shown() {
    let usual: Headers = &[
        ("Job-Id", "j-7"),
        ("X-Node", "n-1"),
        ("X-Request-Id", "q-9"),
        ("Cache-Control", "no-cache"),
        ("Set-Cookie", "session=abc"),
        ("X-RateLimit-Limit", "60"),
        ("X-RateLimit-Remaining", "59"),
        ("WWW-Authenticate", "Bearer error=\"invalid_token\""),
    ];
    assert_eq!(shown(200, usual, &[]), "");
    let declared = [
        "Job-Id",
        "X-Request-Id",
        "Cache-Control",
        "Set-Cookie",
        "X-RateLimit-Limit",
        "X-RateLimit-Remaining",
        "No Such",
    ];
    assert_eq!(shown(200, usual, &declared), "Job-Id: j-7 · X-RateLimit-Remaining: 59");
    assert_eq!(shown(403, usual, &declared), "x-request-id: q-9 · WWW-Authenticate: Bearer error=\"invalid_token\"");
    assert_eq!(shown(200, &[("Echo", "tok-4471-abcdef")], &["Echo"]), "Echo: [apilens:redacted]");
    assert_eq!(shown(200, &[("ETag", "\"7\"")], &["etag"]), "ETag: \"7\"");
}

#[test]
fn warnings_are_plain_words_and_outlive_a_script() {
    let notices: Headers = &[
        ("Warning", r#"299 - "unknown field \"a\"", 299 - "b, too""#),
        ("Deprecation", "@1688169599"),
        ("Sunset", "Sat, 01 Jun 2041 00:00:00 GMT"),
        ("ETag", "\"7\""),
    ];
    let expected = "Warning: unknown field \"a\" · Warning: b, too · Deprecation: 2023-06-30 · Sunset: Sat, 01 Jun 2041 00:00:00 GMT";
    assert_eq!(shown(200, notices, &[]), format!("{expected} · ETag: \"7\""));
    let sandbox = single(&answering(200, notices), "get", json!({}));
    let text = sandbox.mcp(&["api.json"]).tool("run_script", json!({"code": "return (await call('it')).id"})).unwrap();
    assert_eq!(text, format!("OK\n{expected}\n1"));
    assert_has(
        &shown(
            200,
            &[("Warning", "299 - \"1\", 299 - \"2\", 299 - \"3\", 299 - \"4\", 299 - \"5\", 299 - \"6\"")],
            &[],
        ),
        &["and 1 more"],
    );
}

#[test]
fn a_long_weak_tag_is_shown_where_the_document_has_a_use_for_it() {
    let tagged: Headers = &[("ETag", LONG_WEAK_TAG)];
    assert_eq!(shown(200, tagged, &[]), "");
    assert_has(&shown(200, tagged, &["ETag"]), &[LONG_WEAK_TAG]);
    let sandbox = Sandbox::new();
    let guarded = json!({"parameters": [{"name": "If-Match", "in": "header"}]});
    sandbox.api(&answering(200, tagged), json!({"/it": {"get": {}, "put": guarded}}));
    assert_has(&sandbox.run(&["call", "api.json", "GET /it"]).ok(), &[LONG_WEAK_TAG]);
}

#[test]
fn the_tag_of_one_page_is_not_given_for_several() {
    let upstream = Upstream::new(|request| match request.query("page") {
        None => Sent::json(json!([{"id": 1}])).header("ETag", "\"1\"").header("Link", "</it?page=2>; rel=next"),
        Some(_) => Sent::json(json!([{"id": 2}])).header("ETag", "\"2\""),
    });
    assert_lacks(
        &single(&upstream, "get", json!({})).run(&["call", "api.json", "it", "--pages", "all"]).ok(),
        &["ETag"],
    );
}

#[test]
fn json_has_every_header_also_of_an_error_or_of_bytes() {
    for (status, media_type) in [(500, "application/json"), (200, "image/png")] {
        let upstream = Upstream::new(move |_| {
            let answer = Sent::bytes(media_type, "{}").status(status);
            (0..60).fold(answer, |sent, n| sent.header(&format!("X-Hop-{n}"), format!("node {n} of the cluster")))
        });
        let printed: Value =
            single(&upstream, "get", json!({})).run(&["call", "api.json", "it", "--json"]).stdout.parse().unwrap();
        assert_eq!(printed["headers"]["x-hop-59"], "node 59 of the cluster", "{status}");
    }
}
