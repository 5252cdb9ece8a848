use serde_json::{Map, Value, json};

use crate::support::server::Server;
use crate::support::{assert_has, assert_lacks, document, shop, shop_paths, snapshot};

#[test]
fn the_catalog_leads_to_the_api_and_to_the_card() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json"]);
    let head = server.send("HEAD", "/.well-known/api-catalog", &[], "");
    assert_has(&head.header("link"), &["rel=\"api-catalog\""]);
    assert_has(&head.header("content-type"), &["application/linkset+json", "rfc9727"]);

    let report = sandbox.run(&["discover", &server.url(""), "--json"]).json();
    assert_eq!((&report["errors"], &report["warnings"]), (&json!([]), &json!([])));
    let [api, mcp] = &report["apis"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert_eq!((&api["url"], &api["operations"]), (&json!(upstream.url() + "/"), &json!(4)));
    assert_eq!(mcp["url"], server.url("/mcp"));
    assert!(upstream.received().is_empty());

    let entry = server.get("/.well-known/ai-catalog.json", &[]).json()["entries"][0].take();
    assert_eq!(
        (&entry["identifier"], &entry["url"]),
        (&json!("urn:air:localhost:mcp:shop"), &json!(server.url("/mcp/server-card")))
    );
}

#[test]
fn the_card_keeps_to_its_schema_whatever_the_title() {
    let (sandbox, _upstream) = shop();
    let mut api = document("https://api.test", shop_paths());
    api["info"]["title"] = "注文と在庫".repeat(40).into();
    sandbox.write("api.json", api.to_string());
    let server = Server::start(&sandbox, &["api.json", "--mock", "--public-url", "https://my_tools.example.com"]);
    let answer = server.get("/mcp/server-card", &[("Origin", "https://anywhere.test")]);
    assert_eq!(answer.header("content-type"), "application/mcp-server-card+json");
    assert_eq!(answer.header("access-control-allow-origin"), "*");
    assert_eq!(server.get("/mcp/server-card", &[("If-None-Match", &answer.header("etag"))]).status, 304);
    let card = answer.json();
    assert_eq!(card["name"], "com.example.my-tools/api");
    assert!(
        ["title", "description"].iter().all(|key| (1..=100).contains(&card[key].as_str().unwrap().chars().count()))
    );
    let discovered = server.request("server/discover", json!({}), &[]).json();
    assert_eq!(card["remotes"][0]["supportedProtocolVersions"], discovered["result"]["supportedVersions"]);
}

#[test]
fn a_page_is_markdown_for_those_who_prefer_it() {
    let (sandbox, _upstream) = shop();
    let server = Server::start(&sandbox, &["api.json"]);
    for (accept, kind) in [
        ("text/markdown", "markdown"),
        ("text/markdown, text/html, */*", "markdown"),
        ("text/html;q=0.5, TEXT/markdown; charset=utf-8; q=0.9", "markdown"),
        ("text/html;q=0, */*", "markdown"),
        ("text/html, text/markdown;q=0.9", "html"),
        ("text/markdown;q=0", "html"),
        ("*/*", "html"),
    ] {
        let page = server.get("/operations/getOrder", &[("Accept", accept)]);
        assert_eq!(page.header("content-type"), format!("text/{kind}; charset=utf-8"), "{accept}");
        assert_eq!(page.header("vary"), "Accept");
    }
    let (html, markdown) = (server.get("/operations/getOrder.html", &[]), server.get("/operations/getOrder.md", &[]));
    assert_ne!(html.header("etag"), markdown.header("etag"));
    assert_has(&markdown.text(), &["# getOrder", "GET /orders/{id}", "id: string"]);
    let html = html.text();
    assert_has(&html, &["&lt;script&gt;window.hit"]);
    assert_lacks(&html, &["<script>", "<video"]);

    let hits = server.get("/?q=remove+order", &[("Accept", "text/markdown")]).text();
    assert_has(hits.lines().nth(2).unwrap(), &["[cancelOrder]"]);
    assert_lacks(&server.get("/?q=%22%3E%3Cvideo%3E", &[]).text(), &["<video"]);
}

#[test]
fn a_page_tells_a_caller_with_only_http_how_to_call() {
    let (sandbox, upstream) = shop();
    let item =
        json!({"type": "object", "properties": {"sku": {"type": "string", "description": "From the price list"}}});
    let create = json!({
        "operationId": "createOrder",
        "security": [{"key": []}, {}],
        "parameters": [{"name": "dry", "in": "query"}, {"name": "X-Shop", "in": "header"}],
        "requestBody": {"content": {"application/json": {"schema": {"properties": {"item": item}}}}},
    });
    let mut api = document(&upstream.url(), json!({"/orders": {"post": create}}));
    api["components"] = json!({"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}}});
    sandbox.write("api.json", api.to_string());
    let server = Server::start(&sandbox, &["api.json"]);
    let facts = format!(
        "- Server: {}\n- Authentication: a key in the header `X-Key`, or none\n- Query: dry\n- Headers: X-Shop\n- Body: application/json\n",
        upstream.url()
    );
    assert_has(&server.get("/operations/createOrder.md", &[]).text(), &[&facts]);
    assert_has(&server.get("/operations/createOrder.md?field=item", &[]).text(), &["From the price list"]);
    assert_eq!(server.get("/operations/createOrder.md?field=other", &[]).status, 404);
}

#[test]
fn pages_and_documents_follow_the_source() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json"]);
    assert_has(&server.get("/openapi.json", &[]).text(), &["listStaff"]);
    sandbox.api(&upstream, json!({"/stock": {"get": {"operationId": "listStock"}}}));
    server.logs_until("reloaded");
    for path in ["/", "/llms.txt", "/openapi.json"] {
        let text = server.get(path, &[]).text();
        assert_has(&text, &["listStock"]);
        assert_lacks(&text, &["listStaff"]);
    }
    assert_eq!(server.get("/operations/listStaff", &[]).status, 404);
    server.tool("listStock", json!({}), &[]).unwrap();
}

#[test]
fn a_large_api_has_a_short_index_that_reaches_everything() {
    let (sandbox, upstream) = shop();
    let operation = |n: usize| {
        (format!("/r{}/{n}", n % 2), json!({"get": {"operationId": format!("op{n}"), "tags": [format!("t{n}")]}}))
    };
    sandbox.api(&upstream, Value::Object((0..1100).map(operation).collect::<Map<_, _>>()));
    let server = Server::start(&sandbox, &["api.json"]);
    let index = server.get("/llms.txt", &[]).text();
    assert!(index.len() < 2000, "{index}");
    let links = regex_lite::Regex::new(r"/tags/[^)]+").unwrap();
    let listed =
        links.find_iter(&index).map(|link| server.get(link.as_str(), &[]).text().matches("/operations/").count());
    assert_eq!(listed.collect::<Vec<_>>(), [500, 50, 500, 50]);
}

#[test]
fn a_site_is_a_source_and_gets_no_credentials_for_a_server_that_it_names() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json", "--tag", "orders"]);
    assert_lacks(&sandbox.run(&["dump-operations", &server.url("")]).ok(), &["listStaff"]);
    let site = server.url("/.well-known/api-catalog");
    let call = ["call", &site, "getOrder", "id=a", "--bearer-token", "my-own-secret"];
    let called = sandbox.run(&call);
    assert_has(&called.stderr, &["no credentials go to", "--base-url"]);
    assert_has(&called.ok(), &["200 OK"]);
    assert_eq!(upstream.last().header("authorization"), None);
    sandbox.run(&[&call[..], &["--base-url", &upstream.url()]].concat()).ok();
    assert_eq!(upstream.last().header("authorization"), Some("Bearer my-own-secret"));

    let private = Server::start(&sandbox, &["api.json", "--auth-token", "token-of-the-site"]);
    sandbox.run(&["dump-operations", &private.url(""), "--bearer-token", "token-of-the-site"]).ok();
    let document = private.url("/openapi.json").replace("//", "//me:token-of-the-site@");
    sandbox.run(&["call", &document, "getOrder", "id=a", "--bearer-token", "my-own-secret"]).ok();
    assert_eq!(upstream.last().header("authorization"), Some("Bearer my-own-secret"));
    let call =
        ["call", &private.url("/.well-known/api-catalog"), "getOrder", "id=b", "--bearer-token", "token-of-the-site"];
    snapshot!(sandbox.run(&call), @"
    exit 1
    --- stderr
    error: cannot use http://127.0.0.1:[PORT]/openapi.json: the server answered 401 Unauthorized. Credentials go with this request only if SOURCE is the app's own address, on the origin of --base-url or of a login, or with --document-credentials
    ");
    sandbox.run(&[&call[..], &["--document-credentials"]].concat()).ok();
    assert_eq!((upstream.last().path(), upstream.last().header("authorization")), ("/orders/b", None));
}
