use serde_json::{Value, json};

use super::{WITH_VIEW, publish};
use crate::support::server::Server;
use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks, document, shop, shop_paths, snapshot};

fn everything(sandbox: &Sandbox, names: &Value) -> String {
    names.as_array().unwrap().iter().map(|name| sandbox.read(&format!("site/{}", name.as_str().unwrap()))).collect()
}

#[test]
fn the_files_are_the_documents_that_a_server_has() {
    let (sandbox, _upstream) = shop();
    publish(&sandbox, &["api.json"]).ok();
    assert_lacks(&sandbox.read("site/.well-known/api-catalog"), &["mcp"]);
    assert_has(
        &sandbox.read("site/_headers"),
        &[
            "/v1/.well-known/api-catalog\n  Content-Type: application/linkset+json",
            "/v1/*.md\n  Content-Type: text/markdown; charset=utf-8",
        ],
    );

    publish(&sandbox, &["api.json", "--mcp-url", "https://docs.test/v1/mcp"]).ok();
    sandbox.run(&["discover", "site/.well-known/api-catalog", "--no-links"]).ok();
    let server = Server::start(&sandbox, &["api.json", "--public-url", "https://docs.test/v1/"]);
    for path in
        ["openapi.json", "mcp/server-card", ".well-known/ai-catalog.json", "operations/getOrder.md", "tags/admin.md"]
    {
        assert_eq!(sandbox.read(&format!("site/{path}")), server.get(&format!("/{path}"), &[]).text());
    }
}

#[test]
fn publishing_again_removes_old_pages_and_touches_nothing_else() {
    let (sandbox, _upstream) = shop();
    sandbox.write("site/index.html", "mine");
    sandbox.write("site/operations/notes.md", "mine too");
    snapshot!(publish(&sandbox, &["api.json"]), @r#"
    exit 1
    --- stderr
    error: site has files that apilens did not write: ["index.html"]. Choose another folder, or replace them with --force
    "#);
    assert_eq!(sandbox.read("site/index.html"), "mine");

    publish(&sandbox, &["api.json", "--force"]).ok();
    let names = publish(&sandbox, &["api.json", "--tag", "orders", "--json"]).json();
    assert_lacks(&everything(&sandbox, &names), &["taff", "admin"]);
    assert!(!sandbox.path().join("site/operations/listStaff.html").exists());
    assert_eq!(sandbox.read("site/operations/notes.md"), "mine too");
}

#[test]
fn a_published_site_is_a_source_and_only_its_own_origin_gets_credentials() {
    let (sandbox, elsewhere) = shop();
    let folder = sandbox.path().to_owned();
    let host = Upstream::new(move |request| match std::fs::read(folder.join(&request.path()[1..])) {
        Ok(file) => Sent::bytes("application/octet-stream", file),
        Err(_) => Sent::json(json!({})).status(if request.path() == "/staff" { 200 } else { 404 }),
    });
    let (own, site) = (host.url(), format!("{}/site", host.url()));
    sandbox.write(
        "two.toml",
        format!("[api.near]\nsource = 'api.json'\nbase_url = '{own}'\n[api.far]\nsource = 'api.json'"),
    );
    sandbox.run(&["publish", "two.toml", "-o", "site", "--public-url", &site]).ok();

    for (operation, server, sent) in
        [("near_listStaff", &host, Some("Bearer my-own-secret")), ("far_listStaff", &elsewhere, None)]
    {
        sandbox.run(&["call", &site, operation, "--bearer-token", "my-own-secret"]).ok();
        assert_eq!((server.last().path(), server.last().header("authorization")), ("/staff", sent));
    }
}

#[test]
fn no_file_holds_a_secret() {
    let sandbox = Sandbox::new();
    let mut api = document("https://api.test", shop_paths());
    api["info"]["description"] = "Try it with the key sk_live_abcdef.".into();
    api["paths"]["/staff"]["get"]["summary"] = "Needs sk_live_abcdef".into();
    api["paths"]["/staff"]["get"]["parameters"] =
        json!([{"name": "pin", "in": "query", "schema": {"type": "integer", "default": 8675309123_u64}}]);
    sandbox.write("api.json", api.to_string());
    let base = "http://ann:hunter2pass@127.0.0.1:9/v2?api_key=query-secret";
    let names = publish(
        &sandbox,
        &["api.json", "--base-url", base, "--bearer-token", "sk_live_abcdef", "--api-key", "8675309123", "--json"],
    )
    .json();
    assert_lacks(
        &everything(&sandbox, &names),
        &["sk_live", "abcdef", "hunter2", "query-secret", "8675309", "api.test"],
    );
    let published: Value = serde_json::from_str(&sandbox.read("site/openapi.json")).unwrap();
    assert_eq!(published["servers"], json!([{"url": "http://127.0.0.1:9/v2"}]));
}

#[test]
fn views_have_pages_and_each_api_its_own_document() {
    let (sandbox, _upstream) = shop();
    sandbox.write("apis.toml", WITH_VIEW);
    let names = publish(&sandbox, &["apis.toml", "--json"]).json();
    assert_has(&sandbox.read("site/llms.txt"), &["[east_order_count]", "How many orders", "[west_listStaff]"]);
    assert_has(&sandbox.read("site/operations/east_order_count.html"), &["How many orders there are"]);
    assert_has(&sandbox.read("site/apis/west/openapi.json"), &["listStaff"]);
    assert_lacks(&everything(&sandbox, &names), &["listOrders", "apis/east"]);
}

#[test]
fn names_and_words_from_a_document_stay_harmless() {
    let sandbox = Sandbox::new();
    let description = "First.\n\n<video src=x> ![pixel](//x) \\\n\n```\n````\n# not a heading\n```";
    let paths = json!({
        "/a": {"get": {"operationId": "item", "tags": ["../../up", "注文"]}, "put": {"operationId": "Item", "tags": ["在庫"]}},
        "/b": {"get": {"operationId": "NUL", "summary": "x](javascript:y) <video>", "description": description}},
    });
    sandbox.write("api.json", document("https://api.test", paths).to_string());
    let names = publish(&sandbox, &["api.json", "--json"]).json().to_string().to_lowercase();
    let names: Vec<String> = serde_json::from_str(&names).unwrap();
    let pages: std::collections::HashSet<_> = names.iter().filter(|name| name.ends_with(".html")).collect();
    assert_eq!(pages.len(), 2 + 3 + 4, "{pages:?}");
    assert_lacks(&names.join(" "), &["..", "/nul."]);
    assert_has(&sandbox.read("site/llms.txt"), &[r"x\](javascript:y) \<video>"]);
}
