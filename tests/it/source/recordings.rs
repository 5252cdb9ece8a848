//! Postman collections and HAR files as `SOURCE` and for `extract`.

use serde_json::{Value, json};

use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks, everything_in, snapshot};

const PRIVATE: [&str; 6] = ["zelda", "hunter2", "eyJhbGciOi", "c00k1e", "Hyrule", "tracker.example.net"];

fn har(origin: &str) -> String {
    let entry = |method: &str, url: &str, body: Value, answer: Value| {
        json!({
            "request": {
                "method": method,
                "url": if url.starts_with('/') { format!("{origin}{url}") } else { url.into() },
                "headers": [
                    {"name": "Authorization", "value": "Bearer eyJhbGciOi.e30.hunter2"},
                    {"name": "X-Api-Version", "value": "2"},
                    {"name": "Cookie", "value": "sid=c00k1e"},
                    {"name": "Referer", "value": format!("{origin}/zelda")},
                ],
                "postData": {"mimeType": "application/json", "text": (!body.is_null()).then(|| body.to_string())},
            },
            "response": {"status": 200, "content": {"mimeType": "application/json", "text": answer.to_string()}},
        })
    };
    let entries = [
        entry("GET", "/api/users/zelda", Value::Null, json!({"login": "zelda", "city": "Hyrule"})),
        entry("GET", "/api/orders?status=open&q=Hyrule", Value::Null, json!([{"id": 7, "total": 3}])),
        entry("PATCH", "/api/orders/7", json!({"total": 4, "note": "for zelda"}), json!({"id": 7})),
        entry("POST", "https://tracker.example.net/hit", json!({"who": "zelda"}), json!({})),
    ];
    json!({"log": {"version": "1.2", "entries": entries}}).to_string()
}

#[test]
fn calls_go_through_a_har_and_are_not_refused_for_what_it_lacks() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::answering(json!({"id": 8})));
    sandbox.write("shop.har", har(&upstream.url()));
    snapshot!(sandbox.run(&["describe", "shop.har", "PATCH /api/orders/{order_id}"]).ok(), @r#"
    patch_api_orders_order_id  PATCH /api/orders/{order_id}
    order_id: integer
    X-Api-Version?: "2"
    total?: number
    note?: string
    inferred: it may take or need more, and arguments are sent as given
    returns 200 {id}
    auth: bearer
    "#);

    let arguments = ["order_id=A-8", "total=4.5", "note:=null", "gift:=true", "--bearer-token", "mine-own-token"];
    sandbox.run(&[&["call", "shop.har", "patch_api_orders_order_id"], &arguments[..]].concat()).ok();
    let sent = upstream.last();
    assert_eq!((sent.path(), sent.json()), ("/api/orders/A-8", json!({"total": 4.5, "note": null, "gift": true})));
    assert_eq!((sent.header("authorization"), sent.header("cookie")), (Some("Bearer mine-own-token"), None));
    assert_eq!(sent.header("x-api-version"), Some("2"));

    let answer = sandbox.run(&["call", "shop.har", "get_api_orders", "status=paid", "limit=5"]).ok();
    assert_has(&answer, &["the API may ignore it: limit"]);
    assert_eq!(
        (upstream.last().query("status"), upstream.last().query("limit")),
        (Some("paid".into()), Some("5".into()))
    );
}

#[test]
fn no_recorded_value_is_shown_or_kept() {
    let recording = har("http://127.0.0.1:9");
    let cut = recording[..recording.len() - 40].to_owned();
    let host = Upstream::new(move |request| {
        let text = if request.path() == "/cut.har" { &cut } else { &recording };
        Sent::bytes("application/json", text.clone()).header("etag", "\"1\"")
    });
    let sandbox = Sandbox::new();
    let mut shown = String::new();
    for (name, works) in [("shop.har", true), ("cut.har", false)] {
        let url = format!("{}/{name}", host.url());
        for command in [&["extract"][..], &["dump-operations", "--detail"], &["lint"], &["skill"]] {
            let finished = sandbox.run(&[command, &[&url]].concat());
            assert_eq!(finished.stderr.contains("it ends too early"), !works, "{command:?}: {}", finished.stderr);
            shown.extend([finished.stdout, finished.stderr]);
        }
    }
    assert_has(&shown, &["/api/users/{user_id}", "1 call to other sites"]);
    assert_lacks(&(shown + &everything_in(sandbox.path())), &PRIVATE);
}

#[test]
fn a_collection_is_called_with_the_users_own_key() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::answering(json!({"ok": true})));
    let form = json!({"mode": "urlencoded", "urlencoded": [{"key": "reason", "value": "late"}]});
    let collection = json!({
        "info": {"name": "Shop"},
        "auth": {"type": "apikey", "apikey": [{"key": "key", "value": "X-Shop"}, {"key": "value", "value": "hunter2"}]},
        "item": [{"name": "Cancel order", "request": {"method": "POST", "url": "{{base}}/orders/:id/cancel", "body": form}}],
    });
    sandbox.write("shop.json", format!("\u{feff}{collection:#}").replace('\n', "\r\n"));
    let call = ["call", "shop.json", "cancel_order", "id=7", "reason=lost", "--api-key", "mine-own-key"];
    assert_has(&sandbox.run(&call).stderr, &["--base-url"]);
    sandbox.run(&[&call[..], &["--base-url", &format!("{}/v1", upstream.url())]].concat()).ok();
    let sent = upstream.last();
    assert_eq!((sent.path(), &*sent.text()), ("/v1/orders/7/cancel", "reason=lost"));
    assert_eq!(sent.header("x-shop"), Some("mine-own-key"));
}

#[test]
fn extract_writes_and_checks_a_document_but_never_replaces_a_recording() {
    let (sandbox, recording) = (Sandbox::new(), har("https://shop.example.com"));
    sandbox.write("shop.json", &recording);
    snapshot!(sandbox.run(&["extract", "shop.json", "-o", "api.json"]), @"
    exit 0
    --- stderr
    warning: left out: 1 call to other sites than example.com
    3 operations inferred from 3 requests; 1 gap
    Wrote api.json.
    ");
    let report = sandbox.run(&["extract", "shop.json", "-o", "api.json", "--check", "--json"]).json();
    assert_eq!(report["coverage"], json!({"routes": 3, "requests": 3, "gaps": 1}));

    sandbox.run(&["extract", "shop.json", "-o", "shop.json"]).failed(2);
    assert_eq!(sandbox.read("shop.json"), recording);
    assert_has(&sandbox.run(&["extract", "api.json"]).failed(1), &["a Postman collection or a HAR file"]);
}
