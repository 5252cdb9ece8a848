use serde_json::{Value, json};

use super::{orders, shop};
use crate::support::{Received, Sandbox, Sent, Upstream, assert_has, assert_lacks, document, handle, snapshot};

fn secured(upstream: &Upstream, security: Value) -> Sandbox {
    let mut api = document(&upstream.url(), json!({"/it": {"get": {"operationId": "it", "security": security}}}));
    api["components"] = json!({"securitySchemes": {
        "token": {"type": "http", "scheme": "bearer"},
        "login": {"type": "http", "scheme": "basic"},
        "app": {"type": "apiKey", "in": "header", "name": "X-App"},
        "key": {"type": "apiKey", "in": "query", "name": "k"},
    }});
    let sandbox = Sandbox::new();
    sandbox.write("api.json", api.to_string());
    sandbox
}

fn sent(security: Value, flags: &[&str]) -> [Option<String>; 3] {
    let upstream = Upstream::answering(json!({}));
    secured(&upstream, security).run(&[&["call", "api.json", "it"], flags].concat()).ok();
    let request = upstream.last();
    [request.header("authorization").map(Into::into), request.header("x-app").map(Into::into), request.query("k")]
}

#[test]
fn requirements_are_honoured_per_operation() {
    let all = ["--bearer-token", "t", "--basic-auth", "u:p", "--credential", "app=a", "--credential", "key=k"];
    let some = |text: &str| Some(text.to_owned());
    assert_eq!(sent(json!([]), &all), [None, None, None]);
    assert_eq!(sent(json!([{"login": []}, {"token": []}]), &all), [some("Basic dTpw"), None, None]);
    assert_eq!(sent(json!([{"app": [], "key": []}]), &all), [None, some("a"), some("k")]);
    assert_eq!(sent(json!([{"token": []}, {"key": []}]), &["--api-key", "k"]), [None, None, some("k")]);
    // The document is wrong, or silent.
    assert_eq!(sent(json!([{"key": []}]), &["--bearer-token", "t"]), [some("Bearer t"), None, None]);
}

#[test]
fn among_several_key_schemes_the_user_must_choose() {
    let (upstream, either) = (Upstream::answering(json!({})), json!([{"app": []}, {"key": []}]));
    let fault = secured(&upstream, either.clone()).run(&["call", "api.json", "it", "--api-key", "k"]);
    snapshot!(fault, @"
    exit 1
    --- stderr
    error: Not called: the API key could go in X-App (header) or k (query); the user must choose one with --api-key-header NAME
    ");
    assert_eq!(sent(either, &["--api-key", "v", "--api-key-header", "key"]), [None, None, Some("v".into())]);
}

const SECRETS: [&str; 6] = [
    "--bearer-token",
    "tok/en+se=cret",
    "--credential",
    "key=query-secret",
    "--header",
    "X-Session-Token: header-secret",
];

fn assert_anonymous(request: &Received) {
    assert_lacks(&format!("{request:?}"), &["secret", "se=cret", "redacted"]);
}

#[test]
fn another_origin_gets_no_credential_by_redirect_or_next_link() {
    let elsewhere = Upstream::answering(orders(3..4));
    let there = elsewhere.url();
    let redirecting = Upstream::new({
        let there = there.clone();
        move |request| Sent::json(json!({})).status(307).header("Location", format!("{there}{}", request.target))
    });
    let linking = Upstream::new(move |request| match request.query("p") {
        None => Sent::json(orders(0..3)).header("Link", format!("<{there}{}&p=2>; rel=\"next\"", request.target)),
        Some(_) => Sent::json(orders(3..4)),
    });
    for upstream in [redirecting, linking] {
        let sandbox = secured(&upstream, json!([{"token": [], "key": []}]));
        assert_has(
            &sandbox.run(&[&["call", "api.json", "it", "--pages", "2"], &SECRETS[..]].concat()).ok(),
            &["Order number 3"],
        );
        assert_eq!(upstream.last().query("k").as_deref(), Some("query-secret"));
    }
    let [redirected] = &elsewhere.received()[..] else { panic!("a next link is followed at the API's own origin") };
    assert_anonymous(redirected);
}

#[test]
fn a_next_link_on_the_same_origin_gets_its_key_once() {
    let upstream = Upstream::new(|request| match request.query("p") {
        None => Sent::json(json!({"items": orders(0..3), "next": format!("{}&p=2", request.target)})),
        Some(_) => Sent::json(json!({"items": orders(3..4), "next": null})),
    });
    secured(&upstream, json!([{"key": []}]))
        .run(&["call", "api.json", "it", "--pages", "5", "--api-key", "query-secret"])
        .ok();
    assert_eq!(upstream.last().target, "/it?p=2&k=query-secret");
}

#[test]
fn echoed_secrets_are_hidden_however_they_are_escaped() {
    let echo =
        r#"["tok/en+se=cret", "tok\/en\u002Bse\u003dcret", "tok%2Fen%2bse%3Dcret", "query-secret", "header-secret""#;
    let upstream = Upstream::new(move |_| {
        Sent::bytes("application/json", format!("{echo}{}]", ", 1234567".repeat(3000)))
            .header("Location", "/?k=query-secret")
    });
    let sandbox = secured(&upstream, json!([{"token": [], "key": []}]));
    let call = |flag: &str| sandbox.run(&[&["call", "api.json", "it", flag], &SECRETS[..]].concat());
    let view = call("--no-history").ok();
    let raw = call("--raw");
    for text in [
        &view,
        &raw.stdout,
        &raw.stderr,
        &call("--dry-run").ok(),
        &sandbox.run(&["read", &handle(&view), "--raw"]).ok(),
    ] {
        assert_has(text, &["[apilens:redacted]"]);
        assert_lacks(text, &["cret"]);
    }
}

#[test]
fn the_document_is_fetched_with_credentials_only_where_the_user_said() {
    let host = Upstream::answering(document("/v1", json!({"/it": {"get": {}}})));
    let (sandbox, url) = (Sandbox::new(), host.url() + "/openapi.json");
    for (flags, is_sent) in [
        (vec![], false),
        (vec!["--base-url", "http://127.0.0.1:1"], false),
        (vec!["--base-url", &host.url()], true),
        (vec!["--document-credentials"], true),
    ] {
        sandbox.run(&[&["dump-operations", &url, "--bearer-token", "secret"], &flags[..]].concat()).ok();
        assert_eq!(host.last().header("authorization").is_some(), is_sent, "{flags:?}");
    }
}

#[test]
fn a_parameter_that_the_user_fixed_is_not_the_models_to_set() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    sandbox.api(&upstream, json!({"/it": {"get": {"operationId": "it", "parameters": [{"name": "X-Tenant", "in": "header", "required": true}]}}}));
    let mut client = sandbox.mcp(&["api.json", "--header", "x-tenant: ours"]);
    client.tool("it", json!({})).unwrap();
    assert_eq!(upstream.last().header("x-tenant"), Some("ours"));
    assert!(client.tool("it", json!({"X-Tenant": "theirs"})).is_err());
}

#[test]
fn headers_from_flags_and_from_the_variable_add_up() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut command = sandbox.command(&["call", "api.json", "orders_list", "--header", "X-Tenant: flag"]);
    assert!(command.env("APILENS_HEADER", "X-Token: hidden\nX-Tenant: variable").output().unwrap().status.success());
    let sent: Vec<_> = upstream
        .last()
        .headers
        .into_iter()
        .filter(|(name, _)| name.starts_with("x-"))
        .map(|(_, value)| value)
        .collect();
    assert_eq!(sent, ["hidden", "flag"]);
}

/// All that a call prints when the API answers `answer`.
fn printed(flags: &[&str], answer: impl Fn() -> Sent + Send + Sync + 'static) -> String {
    let finished = shop(&Upstream::new(move |_| answer())).run(&[&["call", "api.json", "orders_list"], flags].concat());
    (finished.stdout + &finished.stderr).replace('\0', "")
}

#[test]
fn a_secret_is_hidden_when_escaped_twice_recoded_or_in_a_header() {
    let twice = || Sent::bytes("text/plain", r"a%252Fb%252Bsecret a\\/b\\u002bsecret a&#x2F;b&#043;secret");
    let wide = || {
        Sent::bytes("text/plain; charset=utf-16le", "a/b+secret".bytes().flat_map(|byte| [byte, 0]).collect::<Vec<_>>())
    };
    for text in [
        printed(&["--bearer-token", "a/b+secret"], twice),
        printed(&["--bearer-token", "a/b+secret", "--raw"], wide),
        printed(&["--bearer-token", "a%25b&amp;secret"], || Sent::bytes("text/plain", "a%25b&amp;secret")),
    ] {
        assert_has(&text, &["[apilens:redacted]"]);
        assert_lacks(&text, &["secret"]);
    }
    assert_lacks(&printed(&["--api-key", "t0p-secret"], || Sent::bytes("application/t0p-secret", [0xff])), &["secret"]);
}

#[test]
fn every_part_of_a_secret_header_or_address_is_hidden() {
    let echo = || Sent::bytes("text/plain", "secret-one");
    for header in [
        r#"Authorization: OAuth key="secret-one", nonce="1""#,
        "Authorization: Basic dTpzZWNyZXQtb25l",
        "X-Passphrase: secret-one",
    ] {
        assert_lacks(&printed(&["--header", header], echo), &["secret-one"]);
    }
    assert_lacks(&printed(&["--header", "X-Secret: correct horse battery", "--dry-run"], echo), &["horse"]);
    assert_lacks(&printed(&["--base-url", "http://secret-one@127.0.0.1:1", "--dry-run"], echo), &["secret-one"]);
}

#[test]
fn each_credential_has_a_variable() {
    let upstream = Upstream::answering(json!({}));
    for (scheme, variable, (header, expected)) in [
        ("token", ("APILENS_BEARER_TOKEN", "t"), ("authorization", "Bearer t")),
        ("login", ("APILENS_BASIC_AUTH", "u:p"), ("authorization", "Basic dTpw")),
        ("app", ("APILENS_API_KEY", "k"), ("x-app", "k")),
        ("app", ("APILENS_CREDENTIAL", "app=c"), ("x-app", "c")),
    ] {
        secured(&upstream, json!([{scheme: []}])).run_with(&[variable], &["call", "api.json", "it"]).ok();
        assert_eq!(upstream.last().header(header), Some(expected));
    }
}

#[test]
fn the_documents_server_gets_the_credentials_unless_another_is_named() {
    let (in_document, pinned) = (Upstream::answering(json!({})), Upstream::answering(json!({})));
    let sandbox = shop(&in_document);
    let call = ["call", "api.json", "orders_list", "--bearer-token", "t"];
    sandbox.run(&call).ok();
    sandbox.run(&[&call[..], &["--base-url", &pinned.url()]].concat()).ok();
    for server in [in_document, pinned] {
        assert_eq!((server.received().len(), server.last().header("authorization")), (1, Some("Bearer t")));
    }
}

#[test]
fn a_server_elsewhere_cannot_redirect_to_this_machine() {
    let (sandbox, inside) = (Sandbox::new(), Upstream::answering(json!({"private": true})));
    for target in [inside.url(), inside.url().replace("127.0.0.1", "localhost")] {
        // The proxy answers in the API's place, so nothing goes to that address.
        let proxy = Upstream::new(move |_| Sent::json(json!({})).status(302).header("Location", &target));
        sandbox.api(&proxy, json!({"/items": {"get": {"operationId": "list"}}}));
        let variables = [("HTTP_PROXY", &*proxy.url()), ("NO_PROXY", "127.0.0.1,localhost")];
        let refused = sandbox.run_with(&variables, &["call", "api.json", "list", "--base-url", "http://192.0.2.1"]);
        assert_has(&refused.failed(1), &["it redirects to an address on this machine"]);
    }
    assert!(inside.received().is_empty());
}
