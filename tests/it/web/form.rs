//! The form on an operation's page, as a browser without a script sends it.

use regex_lite::Regex;
use serde_json::json;

use crate::support::server::{Answer, Headers, Server};
use crate::support::{assert_has, assert_lacks, shop};

const ANN: (&str, &str) = ("Authorization", "Bearer token-of-ann");

fn submit(server: &Server, operation: &str, form: &str, headers: Headers) -> Answer {
    let kind = [("Content-Type", "application/x-www-form-urlencoded")];
    server.send("POST", &format!("/operations/{operation}.html"), &[&kind, headers].concat(), form)
}

/// What the button that confirms a write adds to the form.
fn approval(page: &str) -> String {
    format!("approval={}", &Regex::new(r#"name="approval" value="([\w.]+)""#).unwrap().captures(page).expect(page)[1])
}

#[test]
fn the_form_shows_what_an_agent_gets_with_its_tokens() {
    let (sandbox, _upstream) = shop();
    let server = Server::start(&sandbox, &["api.json"]);
    let agents = server.tool("getOrder", json!({"id": "a b"}), &[]).unwrap();
    let page = submit(&server, "getOrder", "arguments.id=a+b&fields=&jq=", &[]).text();
    let shown = format!(">\n{}</pre>", maud::html! { (agents) }.into_string());
    assert_has(&page, &[&shown, &format!(">{} tokens<", apilens_shape::count_tokens(&agents)), "value=\"a b\""]);

    assert_has(&submit(&server, "listOrders", "jq=length", &[]).text(), &["400</pre>"]);
    assert_has(&submit(&server, "getOrder", "", &[]).text(), &["An agent gets this error"]);
    assert_lacks(&submit(&server, "getOrder", "arguments.id=%22%3E%3Cvideo%3E", &[]).text(), &["<video"]);
}

#[test]
fn the_form_reads_each_value_as_its_arguments_type() {
    let (sandbox, upstream) = shop();
    let fields = json!({
        "count": {"type": "integer"},
        "gift": {"type": "boolean"},
        "note": {"type": "string"},
        "label": {"type": "string"},
        "tags[]": {"type": "array", "items": {"type": "string"}},
        "address": {"anyOf": [{"type": "object"}, {"type": "string"}]},
        "unused": {"type": "string"},
    });
    let body =
        json!({"content": {"application/json": {"schema": {"properties": fields, "additionalProperties": true}}}});
    sandbox.api(&upstream, json!({"/orders": {"post": {"operationId": "createOrder", "requestBody": body}}}));
    let server = Server::start(&sandbox, &["api.json"]);
    let form = "arguments.count=2&arguments.gift=false&arguments.note=%E6%B3%A8%0D%0A7&arguments.label=[1]\
                &arguments.tags=[\"a\"]&arguments.address={\"city\":\"Oslo\"}&arguments.unused=&others={\"extra\":\"\"}";
    let approval = approval(&submit(&server, "createOrder", form, &[]).text());
    submit(&server, "createOrder", &format!("{form}&{approval}"), &[]).text();
    let sent = json!({"count": 2, "gift": false, "note": "注\n7", "label": "[1]", "tags[]": ["a"], "address": {"city": "Oslo"}, "extra": ""});
    assert_eq!(upstream.last().json(), sent);

    for (form, mistake) in [("others=[]", "one JSON object"), ("arguments.count=1&others={\"count\":2}", "given twice")]
    {
        assert_has(&submit(&server, "createOrder", form, &[]).text(), &[mistake, "Nothing was sent"]);
    }
}

#[test]
fn the_form_offers_the_media_types_that_an_agent_may_choose() {
    let (sandbox, upstream) = shop();
    let responses = json!({"200": {"content": {"application/json": {}, "text/csv": {}}}});
    sandbox.api(&upstream, json!({"/report": {"get": {"operationId": "report", "responses": responses}}}));
    let server = Server::start(&sandbox, &["api.json"]);
    assert_has(&submit(&server, "report", "arguments.accept=text/csv", &[]).text(), &["value=\"text/csv\" selected"]);
    assert_has(upstream.last().header("accept").unwrap(), &["text/csv"]);
}

#[test]
fn the_form_sends_a_write_only_as_it_was_shown_and_approved() {
    for flags in [&["api.json"][..], &["api.json", "--confirm"]] {
        let (sandbox, upstream) = shop();
        let server = Server::start(&sandbox, flags);
        let question = submit(&server, "cancelOrder", "arguments.id=a", &[]).text();
        assert_has(&question, &["Send this request?", &format!("DELETE {}/orders/a", upstream.url())]);
        let approval = approval(&question);
        assert_has(&submit(&server, "cancelOrder", &format!("arguments.id=b&{approval}"), &[]).text(), &["Send this"]);
        server.get(&format!("/operations/cancelOrder.html?arguments.id=a&{approval}"), &[]).text();
        assert!(upstream.received().is_empty());

        assert_has(&submit(&server, "cancelOrder", &format!("arguments.id=a&{approval}"), &[]).text(), &["200 OK"]);
        // As when the page is reloaded.
        assert_has(&submit(&server, "cancelOrder", &format!("arguments.id=a&{approval}"), &[]).text(), &["Send this"]);
        assert_eq!(
            upstream.received().iter().map(|sent| (&*sent.method, sent.path())).collect::<Vec<_>>(),
            [("DELETE", "/orders/a")]
        );
    }
}

#[test]
fn the_form_asks_before_a_scripts_writes_and_under_confirm_sends_none() {
    let (sandbox, upstream) = shop();
    let view = "version = 1\nsafe = false\nscript = \"return await call('cancelOrder', {id: 'a'})\"";
    sandbox.write("team.toml", format!("[api.shop]\nsource = 'api.json'\n[api.shop.view.tidy]\n{view}"));
    for (flags, writes) in [(&["team.toml", "--confirm"][..], 0), (&["team.toml"], 1)] {
        let server = Server::start(&sandbox, flags);
        let question = submit(&server, "tidy", "", &[]).text();
        assert_has(&question, &["Run the script of tidy"]);
        submit(&server, "tidy", &approval(&question), &[]).text();
        assert_eq!(upstream.received().len(), writes);
    }
}

#[test]
fn the_form_needs_a_caller_also_where_the_pages_are_public() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json", "--auth-token", "token-of-ann", "--public-docs"]);
    assert_has(&server.get("/operations/getOrder", &[]).text(), &["Try it", "asked for your token"]);
    for headers in [&[][..], &[("Authorization", "Bearer another")]] {
        let refused = submit(&server, "getOrder", "arguments.id=a", headers);
        assert_eq!(refused.status, 401);
        assert_has(&refused.header("www-authenticate"), &["Basic"]);
    }
    assert!(upstream.received().is_empty());
    assert_has(&submit(&server, "getOrder", "arguments.id=a", &[ANN]).text(), &["200 OK", "token-1"]);
}

#[test]
fn another_site_can_neither_send_nor_frame_the_form() {
    let (sandbox, upstream) = shop();
    let flags = ["api.json", "--auth-token", "token-of-ann", "--public-docs", "--allowed-origin", "https://app.test"];
    let server = Server::start(&sandbox, &flags);
    for sign in [
        ("Origin", "https://elsewhere.test"),
        ("Origin", "https://app.test"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
        ("Sec-Fetch-Site", "cross-site"),
        ("Sec-Fetch-Site", "same-site"),
    ] {
        assert_eq!(submit(&server, "getOrder", "arguments.id=a", &[ANN, sign]).status, 403, "{sign:?}");
    }
    assert!(upstream.received().is_empty());

    let own = server.url("");
    let sent =
        submit(&server, "getOrder", "arguments.id=a", &[ANN, ("Origin", &own), ("Sec-Fetch-Site", "same-origin")]);
    for page in [sent, server.get("/operations/getOrder", &[])] {
        assert_eq!((page.status, &*page.header("x-frame-options")), (200, "DENY"));
        assert_has(&page.header("content-security-policy"), &["frame-ancestors 'none'"]);
    }
}

#[test]
fn a_callers_limits_bind_its_pages_and_its_form() {
    let (sandbox, upstream) = shop();
    let callers = "[caller.ann]\ntoken = 'token-of-ann'\nread_only = true\ntag = ['orders']\n[caller.bob]\ntoken = 'token-of-bob'";
    sandbox.write("team.toml", format!("[api.shop]\nsource = 'api.json'\n{callers}"));
    let server = Server::start(&sandbox, &["team.toml", "--public-docs", "--audit", "audit.jsonl"]);
    let bob = ("Authorization", "Bearer token-of-bob");
    for path in [
        "/",
        "/?q=cancel+order",
        "/tags/orders",
        "/llms.txt",
        "/openapi.json",
        "/operations.json",
        "/search/index.json",
    ] {
        assert_has(&server.get(path, &[bob]).text(), &["cancelOrder"]);
        assert_lacks(&server.get(path, &[ANN]).text(), &["cancelOrder", "listStaff"]);
    }
    assert_eq!(server.get("/operations/cancelOrder", &[ANN]).status, 404);

    let approval = approval(&submit(&server, "cancelOrder", "arguments.id=a", &[bob]).text());
    assert_eq!(submit(&server, "cancelOrder", &format!("arguments.id=a&{approval}"), &[ANN]).status, 404);
    assert_eq!(submit(&server, "listStaff", "", &[ANN]).status, 404);
    assert!(upstream.received().is_empty());
    assert_has(&sandbox.read("audit.jsonl"), &["ann", "cancelOrder"]);
    assert_lacks(&sandbox.read("audit.jsonl"), &["bob"]);

    submit(&server, "cancelOrder", &format!("arguments.id=a&{approval}"), &[bob]).text();
    assert_has(&sandbox.read("audit.jsonl"), &["bob", "/orders/a"]);
}
