//! The pages' flows in Chromium.

use std::path::PathBuf;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::outside::{client, node};
use crate::support::server::Server;
use crate::support::{Sandbox, Sent, Upstream, assert_has, document, shop, shop_paths};

const TOKEN: &str = "token-of-ann";

fn browse(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    node(sandbox, PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/it/web/browser.cjs"), arguments).json()
}

/// Publishes `api.json` on a host of files, and gives that host and the site's address.
pub fn published(sandbox: &Sandbox) -> (Upstream, String) {
    let folder = sandbox.path().join("files");
    let host = Upstream::new(move |request| {
        let kinds = [(".html", "text/html"), (".js", "text/javascript"), (".css", "text/css"), ("", "text/plain")];
        let (_, kind) = kinds.into_iter().find(|(ending, _)| request.path().ends_with(ending)).unwrap();
        Sent::bytes(kind, std::fs::read(folder.join(&request.path()[1..])).unwrap())
    });
    let site = format!("{}/docs/", host.url());
    sandbox.run(&["publish", "api.json", "-o", "files/docs", "--public-url", &site]).ok();
    (host, site)
}

#[test]
#[ignore = "needs Node and Chromium"]
fn files_and_a_server_search_alike_open_the_tree_and_fit_a_phone() {
    let sandbox = Sandbox::new();
    let order = json!({"$ref": "#/components/schemas/Order"});
    let long = "x".repeat(120);
    let mut api = document("https://api.test", shop_paths());
    api["info"]["description"] =
        format!("{long}\n\n| a | b | c | d |\n|-|-|-|-|\n| {long} | 2 | 3 | 4 |\n\n```\n{long}\n```").into();
    api["components"] = json!({"schemas": {"Order": {"properties": {"parent": order, &long: {"enum": [long]}}}}});
    let paths = &mut api["paths"];
    paths["/orders/{id}"]["get"]["responses"] = json!({"200": {"content": {"application/json": {"schema": order}}}});
    paths["/staff"]["get"]["parameters"] = json!([{"name": "email", "in": "query"}]);
    paths["/invoices"] = json!({"get": {"operationId": "listInvoices", "summary": "請求書一覧の取得"}});
    sandbox.write("api.json", api.to_string());
    let (server, (_host, files)) = (Server::start(&sandbox, &["api.json"]), published(&sandbox));

    let queries = ["email", "請求書を見たい", "I want a pizza", "remove an order", "GET /orders/7"];
    let [served, from_files] =
        [server.url("/"), files].map(|site| browse(&sandbox, &[&["read", &site], &queries[..]].concat()));
    assert_eq!(served, from_files);
    let best: Vec<_> = served["hits"].as_array().unwrap().iter().map(|hits| hits[0].as_str()).collect();
    assert_eq!(best, [Some("listStaff"), Some("listInvoices"), None, Some("cancelOrder"), Some("getOrder")]);
    assert_eq!(served["deepest"], json!(["parent", long]));
    assert_eq!([&served["wide"], &served["faults"], &served["hit"]], [&json!([]), &json!([]), &json!(false)]);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn a_visitor_signs_in_tries_a_read_and_confirms_a_write() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json", "--auth-token", TOKEN]);
    let seen = browse(&sandbox, &["signInAndCall", &server.url("/"), TOKEN]);
    let sent: Vec<_> =
        upstream.received().iter().map(|request| format!("{} {}", request.method, request.path())).collect();
    assert_eq!(sent, ["GET /orders/a", "DELETE /orders/approved"]);

    let agents = server.tool("getOrder", json!({"id": "a"}), &[("Authorization", &format!("Bearer {TOKEN}"))]).unwrap();
    assert_eq!(seen["shown"], agents);
    for (step, words) in [
        ("refusal", "the token is unknown"),
        ("visitor", "Signed in as token-1"),
        ("answer", &format!("{} tokens", apilens_shape::count_tokens(&agents))),
        ("question", "/orders/approved"),
        ("done", "200 OK"),
    ] {
        assert_has(seen[step].as_str().unwrap(), &[words]);
    }
    assert_eq!([&seen["wide"], &seen["faults"]], [&json!([]); 2]);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn a_signed_in_browser_lets_no_other_site_send_or_frame_the_form() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json", "--auth-token", TOKEN, "--public-docs"]);
    let page = server.url("/operations/getOrder.html");
    let html =
        format!("<iframe src='{page}'></iframe><form method=post action='{page}'><button name=arguments.id value=a>Go");
    let other = Upstream::new(move |_| Sent::bytes("text/html", html.clone()));
    let seen = browse(&sandbox, &["fromAnotherSite", &server.url("/"), TOKEN, &other.url()]);
    assert_eq!((&seen["framed"], &seen["status"]), (&json!([false]), &json!(403)));
    assert!(upstream.received().is_empty());
}

#[test]
#[ignore = "needs Node, Chromium and the MCP client"]
fn the_official_client_connects_with_the_copied_lines() {
    let (sandbox, _upstream) = shop();
    let server = Server::start(&sandbox, &["api.json", "--auth-token", TOKEN]);
    let copied = browse(&sandbox, &["copyLines", &server.url("/"), TOKEN]);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut ways = vec![(text(&copied["address"]), text(&copied["header"]).replace("YOUR_TOKEN", TOKEN))];

    let variable = Regex::new(r"\$\{(env:)?APILENS_AUTH_TOKEN\}").unwrap();
    for host in ["Claude Code", "Cursor", "VS Code", "Gemini CLI"] {
        let settings: Value = serde_json::from_str(&variable.replace(&text(&copied["hosts"][host]), TOKEN)).unwrap();
        let servers = settings.get("mcpServers").unwrap_or(&settings["servers"]);
        let entry = servers.as_object().unwrap().values().next().unwrap();
        let (name, value) = entry["headers"].as_object().unwrap().iter().next().unwrap();
        ways.push((text(entry.get("url").unwrap_or(&entry["httpUrl"])), format!("{name}: {}", text(value))));
    }
    let codex: Value = toml::from_str(&text(&copied["hosts"]["Codex"])).unwrap();
    let entry = codex["mcp_servers"].as_object().unwrap().values().next().unwrap();
    assert_eq!(entry["bearer_token_env_var"], "APILENS_AUTH_TOKEN");
    ways.push((text(&entry["url"]), format!("Authorization: Bearer {TOKEN}")));

    ways.dedup();
    for (address, header) in ways {
        assert_has(client(&sandbox, &["connect", &address, &header])["text"].as_str().unwrap(), &["200 OK"]);
    }
}
