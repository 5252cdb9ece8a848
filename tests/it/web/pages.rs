//! What the served pages say around the operations: how to connect, how to sign in, and what went wrong.

use serde_json::json;

use crate::support::server::Server;
use crate::support::{assert_has, assert_lacks, shop};

const BROWSER: (&str, &str) = ("Accept", "text/html,application/xhtml+xml,*/*;q=0.8");
const ANN: (&str, &str) = ("Authorization", "Bearer token-of-ann");

#[test]
fn the_index_says_how_to_connect_and_holds_no_token() {
    let (sandbox, _upstream) = shop();
    let server = Server::start(&sandbox, &["api.json", "--auth-token", "token-of-ann"]);
    let index = server.get("/", &[ANN]).text();
    assert_has(&index, &["Claude Code", "Claude Desktop", "Cursor", "VS Code", "Codex", "Gemini"]);
    assert_has(&index, &[&server.url("/mcp"), "Authorization: Bearer YOUR_TOKEN", "APILENS_AUTH_TOKEN"]);
    assert_lacks(&index, &["token-of-ann"]);
    let line = format!("apilens call {} getOrder id=…", server.url("/"));
    assert_has(&server.get("/operations/getOrder", &[ANN]).text(), &[&line]);

    let open = Server::start(&sandbox, &["api.json"]).get("/", &[]).text();
    assert_has(&open, &["needs no token"]);
    assert_lacks(&open, &["Bearer", "APILENS_AUTH_TOKEN", "Sign in"]);
}

#[test]
fn operations_without_tags_are_grouped_by_what_follows_their_prefix() {
    let (sandbox, upstream) = shop();
    let paths = ["/api/v1/orders/{id}", "/v2/{shop}/staff", "/2fa/codes", "/v1"];
    sandbox.api(&upstream, paths.map(|path| (path, json!({"get": {}}))).into_iter().collect());
    let index = Server::start(&sandbox, &["api.json"]).get("/llms.txt", &[]).text();
    assert_has(&index, &["## /orders\n", "## /staff\n", "## /2fa\n", "## /v1\n"]);
}

#[test]
fn a_browser_is_refused_with_a_page_that_leads_home_and_a_program_with_a_line() {
    let (sandbox, _upstream) = shop();
    let server = Server::start(&sandbox, &["api.json", "--auth-token", "token-of-ann"]);
    let wrong = ("Authorization", "Bearer another");
    for (method, path, headers, status, help, home) in [
        ("GET", "/operations/getOrder", &[][..], 401, "give the token as the <b>password</b>", "./../"),
        ("GET", "/", &[wrong], 401, "the token is unknown", "./"),
        ("GET", "/sign-in", &[], 401, "Ask whoever runs it", "./"),
        ("GET", "/a/b/c", &[ANN], 404, "name=\"q\"", "./../../"),
        ("GET", "/mcp", &[], 401, "This address is for agents", "./"),
        ("POST", "/", &[ANN], 405, "MCP is at", "./"),
        ("GET", "/", &[("Host", "elsewhere.test")], 403, "--allowed-host", "./"),
    ] {
        let page = server.send(method, path, &[headers, &[BROWSER]].concat(), "");
        assert_eq!((page.status, &*page.header("content-type")), (status, "text/html; charset=utf-8"), "{path}");
        let page = page.text();
        assert_has(&page, &["<html lang=\"en\">", help, &format!("<a href=\"{home}\">Go to the home page")]);
        assert_lacks(&page, &["getOrder"]);
        let line = server.send(method, path, headers, "");
        assert_eq!((line.status, &*line.header("content-type")), (status, "text/plain; charset=utf-8"), "{path}");
    }
    let admitted = server.get("/sign-in", &[ANN]);
    assert_eq!((admitted.status, &*admitted.header("location")), (303, "./"));
}

#[test]
fn pages_name_their_language_and_texts_their_charset() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json"]);
    assert_has(&server.get("/", &[]).text(), &["<html lang=\"en\">"]);
    for path in ["/", "/index.md", "/llms.txt", "/style.css", "/page.js", "/operations/getOrder.md?field=id"] {
        assert_has(&server.get(path, &[]).header("content-type"), &["; charset=utf-8"]);
    }
    sandbox
        .api(&upstream, json!({"/orders": {"get": {"operationId": "listOrders", "summary": "注文の一覧を取得する"}}}));
    server.logs_until("reloaded");
    assert_has(&server.get("/operations/listOrders", &[]).text(), &["<html lang=\"ja\">", "<aside lang=\"en\">"]);
}
