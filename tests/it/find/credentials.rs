//! Where credentials may go while a document is looked for.

use serde_json::json;

use super::{Files, answer, described, files, names, site, swagger_ui};
use crate::support::{Received, Sandbox, Sent, Upstream, assert_has, assert_lacks};

const TOKEN: [&str; 2] = ["--bearer-token", "made-up-token"];

fn is_signed(request: &Received) -> bool {
    request.header("authorization").is_some()
}

fn got_credentials(server: &Upstream) -> bool {
    server.received().iter().any(is_signed)
}

fn closed(served: Files) -> Upstream {
    Upstream::new(move |request| match request.header("authorization") {
        Some("Bearer made-up-token") => answer(&served, request),
        _ => Sent::json(json!({})).status(401),
    })
}

#[test]
fn an_app_gets_credentials_only_after_it_has_refused() {
    let open = site(&[("/swagger.json", &described("hive"))]);
    names(&Sandbox::new(), &open.url(), &TOKEN);
    names(&Sandbox::new(), &open.url().replace("//", "//me:made-up@"), &[]);
    assert!(open.received().iter().filter(|request| request.path() == "/swagger.json").all(|it| !is_signed(it)));
    assert_eq!(
        open.received().iter().filter(|it| it.header("authorization") == Some("Bearer made-up-token")).count(),
        0
    );

    for path in ["", "/docs", "/api/v1/"] {
        let app =
            closed(files(&[("/swagger.json", &described("hive")), ("/docs", &swagger_ui("url: 'swagger.json'"))]));
        assert_eq!(names(&Sandbox::new(), &(app.url() + path), &TOKEN), ["hive"]);
        assert!(!is_signed(&app.received()[0]));
        assert_has(
            &Sandbox::new().run(&["dump-operations", &(app.url() + path)]).failed(1),
            &["401", "--bearer-token"],
        );
    }
}

#[test]
fn a_host_that_only_keeps_the_document_gets_no_credentials_by_refusing() {
    let elsewhere = ["--base-url", "http://127.0.0.1:1"];
    for (path, options) in
        [("/openapi.json", &[][..]), ("/apis/acme/shop/1.0", &[]), ("/get?id=7", &[]), ("/docs", &elsewhere)]
    {
        let host = closed(files(&[(path, &described("hive"))]));
        let run = Sandbox::new().run(&[&["dump-operations", &(host.url() + path)], &TOKEN[..], options].concat());
        assert_has(&run.failed(1), &["--document-credentials"]);
        assert!(!got_credentials(&host), "{path}");
    }
}

#[test]
fn a_document_on_another_origin_is_fetched_without_credentials() {
    let other = closed(files(&[("/a.json", &described("hive"))]));
    let (page, target) = (swagger_ui(&format!("url: '{}/a.json'", other.url())), other.url() + "/a.json");
    let app = site(&[("/docs", &page)]);
    let moving = Upstream::new(move |_| Sent::json(json!({})).status(302).header("Location", &target));
    for address in [app.url() + "/docs", moving.url()] {
        assert_has(&Sandbox::new().run(&[&["dump-operations", &address], &TOKEN[..]].concat()).failed(1), &["401"]);
    }
    assert!(![other, app, moving].iter().any(got_credentials));
}

#[test]
fn a_server_that_only_a_found_document_names_gets_no_credentials() {
    let petstore = site(&[("/stock.json", &described("pets")), ("/pets", &"[]")]);
    let mut naming_it = described("pets");
    naming_it["servers"] = json!([{"url": petstore.url()}]);
    let list = format!("urls: [{{url: '/own'}}, {{url: '{}/stock.json'}}]", petstore.url());
    for app in [
        site(&[("/", &swagger_ui(&format!("url: '{}/stock.json'", petstore.url())))]),
        site(&[("/openapi.json", &naming_it)]),
        site(&[("/", &swagger_ui(&list)), ("/own", &described("hive"))]),
    ] {
        Sandbox::new().run(&[&["call", &app.url(), "pets"], &TOKEN[..]].concat()).ok();
        assert_eq!(petstore.last().path(), "/pets");
        assert!(!got_credentials(&petstore));
    }
    let app = site(&[("/openapi.json", &naming_it)]);
    let call = |options: &[&str]| Sandbox::new().run(&[&["call", &app.url(), "pets"], &TOKEN[..], options].concat());
    assert_has(&call(&[]).stderr, &["no credentials go to", "--base-url"]);
    assert_lacks(&call(&["--base-url", &petstore.url()]).stderr, &["no credentials"]);
    assert!(is_signed(&petstore.last()));
}

#[test]
fn a_redirect_to_a_sign_in_page_draws_no_credentials_until_the_app_refuses() {
    for refuses_in_its_api in [false, true] {
        let app = Upstream::new(move |request| match request.path() {
            "/api/spec.yaml" if is_signed(request) => Sent::json(described("hive")),
            "/api/spec.yaml" => Sent::json(json!({})).status(302).header("Location", "/login"),
            "/api/status" if refuses_in_its_api => Sent::json(json!({})).status(403),
            _ => Sent::bytes("text/html", "<p>Sign in</p>"),
        });
        let run = Sandbox::new().run(&[&["dump-operations", &app.url()], &TOKEN[..]].concat());
        assert_eq!((run.code == Some(0), got_credentials(&app)), (refuses_in_its_api, refuses_in_its_api));
    }
}

#[test]
fn a_wrong_password_is_tried_at_most_three_times() {
    let app = closed(vec![]);
    Sandbox::new().run(&["dump-operations", &(app.url() + "/shop"), "--basic-auth", "me:wrong"]).failed(1);
    assert_eq!(app.received().iter().filter(|request| is_signed(request)).count(), 3);
}
