//! The usual paths.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{answer, described, files, names, site, swagger_ui};
use crate::support::{Sandbox, Sent, Upstream, assert_has, snapshot};

#[test]
fn an_apps_address_leads_to_a_usual_path_and_the_user_is_told_which() {
    let app = site(&[("/v3/api-docs", &described("hive")), ("/hive", &"{\"bees\": 9}")]);
    snapshot!(Sandbox::new().run(&["call", &app.url(), "hive"]), @r#"
    exit 0
    --- stdout
    200 OK
    {"bees":9}
    --- stderr
    Found the document at http://127.0.0.1:[PORT]/v3/api-docs.
    "#);
}

#[test]
fn an_app_under_a_path_has_its_own_document() {
    let app = site(&[("/openapi.json", &described("root")), ("/shop/openapi.json", &described("shop"))]);
    for (path, expected) in [("/shop", "shop"), ("/shop/", "shop"), ("/shop/index.html", "shop"), ("/else", "root")] {
        assert_eq!(names(&Sandbox::new(), &(app.url() + path), &[]), [expected], "{path}");
    }
}

#[test]
fn an_app_that_gives_its_page_at_every_path_is_searched_all_the_same() {
    let served = files(&[("/docs", &swagger_ui("url: '/own'")), ("/own", &described("hive"))]);
    let app = Upstream::new(move |request| match request.path() {
        "/docs" | "/own" => answer(&served, request),
        "/openapi.json" => Sent::json(serde_json::json!({"swagger": "/docs", "paths": ["/a"]})),
        _ => Sent::bytes("text/html", "<div id=app></div>"),
    });
    assert_eq!(names(&Sandbox::new(), &app.url(), &[]), ["hive"]);
}

#[test]
fn no_other_document_is_taken_for_one_that_was_named() {
    let app = site(&[("/openapi.json", &described("hive"))]);
    assert_has(&Sandbox::new().run(&["dump-operations", &(app.url() + "/v2.json")]).failed(1), &["404"]);
}

#[test]
fn an_app_with_no_document_is_an_error_that_says_what_was_tried() {
    snapshot!(Sandbox::new().run(&["dump-operations", &site(&[("/", &"<p>Hello</p>")]).url()]), @"
    exit 1
    --- stderr
    error: cannot use http://127.0.0.1:[PORT]/: it is an HTML page that names no OpenAPI document; nor is there a document at the usual paths, such as /openapi.json. Name the document itself
    ");
}

#[test]
fn a_second_start_does_not_search_again_and_outlasts_an_outage() {
    let (served, is_down) = (files(&[("/swagger.yaml", &described("hive"))]), Arc::new(AtomicBool::new(false)));
    let outage = Arc::clone(&is_down);
    let app = Upstream::new(move |request| match outage.load(Ordering::SeqCst) {
        true => Sent::bytes("text/plain", "").status(503),
        false => answer(&served, request),
    });
    let sandbox = Sandbox::new();
    names(&sandbox, &app.url(), &[]);
    assert_eq!(names(&sandbox, &app.url(), &[]), ["hive"]);
    let received = app.received();
    let second = received.iter().rposition(|request| request.path() == "/").unwrap();
    assert_eq!(received[second..].iter().filter(|request| request.path() == "/openapi.json").count(), 0);

    is_down.store(true, Ordering::SeqCst);
    let run = sandbox.run(&["search", &app.url(), "hive"]);
    assert_has(&run.stderr, &["kept earlier"]);
    assert_has(&run.ok(), &["hive"]);
}
