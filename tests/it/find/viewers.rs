//! The ways in which documentation pages name their documents.

use super::{described, names, site, swagger_ui};
use crate::support::{Sandbox, assert_has};

/// What `/ui/page` leads to, on a site that also has a document at a usual path.
#[track_caller]
fn shown(page: &str, script: &str, query: &str) -> Vec<String> {
    let settings = r#"{"configUrl": "/settings", "urls": [{"url": "/a.json"}, {"url": "/b.json"}]}"#;
    let app = site(&[
        ("/ui/page", &page),
        ("/ui/init.js", &script),
        ("/settings", &settings),
        ("/a.json", &described("a")),
        ("/b.json", &described("b")),
        ("/ui/v1/c.json", &described("c")),
        ("/ui/page/json", &described("d")),
        ("/openapi.json", &described("usual")),
    ]);
    names(&Sandbox::new(), &format!("{}/ui/page{query}", app.url()), &[])
}

#[test]
fn a_page_leads_to_the_document_that_it_names() {
    let (inline, yaml) = (described("inline"), "openapi: 3.0.0\npaths: {/inline: {get: {operationId: inline}}}");
    let scalar = |settings: &str| format!("<script>Scalar.createApiReference('#app', {settings})</script>");
    let cases = [
        (swagger_ui("url: '/a.json', validatorUrl: '/b.json'"), "a"),
        (swagger_ui("// url: '/b.json',\n /* url: '/b.json' */ url: \"\\/a\\u002Ejson\""), "a"),
        (swagger_ui("url: window.location.origin + '/a.json'"), "a"),
        (swagger_ui("url: `${location.origin}/a.json`"), "a"),
        (swagger_ui("url: 'v1/c.json'"), "c"),
        (swagger_ui("url: resolveUrl('./json')"), "d"),
        (swagger_ui(&format!("spec: {inline}")), "inline"),
        (format!("<base href='/ui/v1/'>{}", swagger_ui("url: 'c.json'")), "c"),
        ("<script>const url = '/a.json'; SwaggerUIBundle({url, deepLinking: true})</script>".into(), "a"),
        (format!("<!-- <redoc spec-url='/b.json'> -->{}", "<redoc spec-url=/a.json?x=1&amp;y=2></redoc>"), "a"),
        ("<script>Redoc.init(\n'/a.json', {}, element)</script>".into(), "a"),
        (format!(r#"<script>const __redoc_state = {{"menu": {{}}, "spec": {{"data": {inline}}}}}</script>"#), "inline"),
        ("<div id='swagger-ui' data-source='/a.json'></div>".into(), "a"),
        ("<script id='api-reference' data-url='/a.json'></script>".into(), "a"),
        ("<script id='api-reference' data-configuration='{&quot;url&quot;:&quot;/a.json&quot;}'></script>".into(), "a"),
        (format!("<script id='api-reference' type='application/yaml'>{yaml}</script>"), "inline"),
        (scalar(r#"{"url": "/a.json"}"#), "a"),
        (scalar(&serde_json::json!({"content": yaml}).to_string()), "inline"),
        (scalar(&format!("{{sources: [{{url: '/a.json'}}, {{content: {inline}}}]}}")), "a inline"),
        (scalar("[{url: '/a.json'}, {url: '/b.json'}]"), "a b"),
        ("<a href='/api/swagger'>Swagger</a><script>ajax({url: '/a.json'})</script>".into(), "usual"),
    ];
    cases.iter().for_each(|(page, expected)| assert_eq!(shown(page, "", "").join(" "), *expected, "{page}"));
}

#[test]
fn the_settings_may_be_in_a_script_of_their_own() {
    let page = "<script src='swagger-ui-bundle.js'></script><script src='./init.js'></script>";
    let with_servers = r#"{"openapi": "3.0.0", "servers": [{"url": "/a.json"}], "paths": {"/x": {"get": {}}}}"#;
    for (script, expected) in [
        ("SwaggerUIBundle({url: 'http://127.0.0.1:1/stock.json', \"configUrl\" : \"/settings\"})".to_owned(), "a b"),
        (r#"var settings = JSON.parse('{"urls":[{"url":"v1/c.json","name":"It\u0027s"}]}');"#.into(), "c"),
        (format!("var url = search.match(/url=([^&']+)/);\nvar options = {{\"swaggerDoc\": {with_servers}}}"), "get_x"),
    ] {
        assert_eq!(shown(page, &script, "").join(" "), expected, "{script}");
    }
}

#[test]
fn the_document_in_a_pages_address_wins() {
    assert_eq!(shown(&swagger_ui("url: '/a.json'"), "", "?url=%2Fb.json"), ["b"]);
}

#[test]
fn a_named_document_that_is_broken_is_not_replaced_by_another() {
    let empty = r#"{"openapi": "3.0.0", "paths": {}}"#;
    let app = site(&[("/docs", &swagger_ui("url: '/a'")), ("/a", &empty), ("/openapi.json", &described("usual"))]);
    assert_has(
        &Sandbox::new().run(&["dump-operations", &(app.url() + "/docs")]).failed(1),
        &["describes no operation"],
    );
}
