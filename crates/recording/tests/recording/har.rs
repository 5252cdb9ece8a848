use serde_json::{Value, json};

use super::{entry, har, operation, routes, with};

fn routes_of(recorded: &[&str]) -> Vec<String> {
    routes(&har(recorded.iter().map(|route| entry(route, json!({"ok": true})))))
}

#[test]
fn values_in_paths_become_variables_and_names_stay() {
    for (recorded, template) in [
        ("/api/v2/orders/42", "/api/v2/orders/{order_id}"),
        ("/api/orders/42/line-items/7.json", "/api/orders/{order_id}/line-items/{line_item_id}.json"),
        ("/api/categories/3f2b8c1e-9a4d-4e6f-8b2a-1c5d7e9f0a3b", "/api/categories/{category_id}"),
        ("/rest/api/3/issue/SHOP-12", "/rest/api/3/issue/{issue_id}"),
        ("/v1/jobs/a1b2c3:cancel", "/v1/jobs/{job_id}:cancel"),
        ("/odata/Orders(42)/Items", "/odata/Orders({order_id})/Items"),
        ("/api/users/by-email/ada%40example.org", "/api/users/by-email/{email}"),
        ("/api/tiles/3/4/5/", "/api/tiles/{tile_id}/{id}/{id2}/"),
        ("/api/orders/search", "/api/orders/search"),
        ("/api/users/me/vouchers", "/api/users/me/vouchers"),
        ("/api/accounts/verify_credentials", "/api/accounts/verify_credentials"),
        ("/oauth2/token;jsessionid=ABC", "/oauth2/token"),
    ] {
        assert_eq!(routes_of(&[&format!("GET {recorded}")]), [format!("GET {template}")]);
    }
}

#[test]
fn words_with_like_answers_are_one_route_but_resources_are_not() {
    let weather = || json!({"degrees": 3, "wind": 9});
    let page = || json!({"data": [], "total": 0});
    let conversion = har([
        entry("GET /api/weather/oslo", weather()),
        entry("GET /api/weather/lima", weather()),
        entry("GET /api/gizmos", page()),
        entry("GET /api/gadgets", page()),
    ]);
    assert_eq!(routes(&conversion), ["GET /api/weather/{weather_id}", "GET /api/gizmos", "GET /api/gadgets"]);
    assert!(conversion.gaps[0].starts_with("GET /api/weather/{weather_id}: a word"), "{:?}", conversion.gaps);
}

#[test]
fn assets_and_other_sites_are_left_out() {
    let typed = |route, media_type: &str| with(entry(route, json!("")), "response.content.mimeType", json!(media_type));
    let conversion = har([
        typed("GET /", "text/html"),
        typed("GET /bundle", "application/javascript"),
        typed("GET /avatars/7", "image/png"),
        typed("GET /font.woff2", "application/octet-stream"),
        entry("GET /locales/en.json", json!({"hello": "Hello"})),
        entry("OPTIONS /api/cart", json!({})),
        entry("GET wss://shop.example.com/live", json!({})),
        with(entry("GET /api/gone", json!({})), "response.status", json!(404)),
        entry("GET https://api.example.com/cart", json!({})),
        entry("GET https://api.example.com/orders", json!([])),
        typed("GET /api/report", "text/csv"),
        entry("POST https://example.net/a", json!({})),
        entry("POST https://example.net/b", json!({})),
        entry("POST https://example.net/c", json!({})),
    ]);
    assert_eq!(routes(&conversion), ["GET /cart", "GET /orders", "GET /api/report"]);
    assert_eq!(conversion.gaps.len(), 4, "{:?}", conversion.gaps);
    let server_of = |path: &str| {
        let own = conversion.document["paths"][path]["get"].get("servers");
        own.unwrap_or(&conversion.document["servers"])[0]["url"].clone()
    };
    assert_eq!([server_of("/cart"), server_of("/api/report")], ["https://api.example.com", "https://shop.example.com"]);
}

#[test]
fn a_page_with_no_api_of_its_own_gets_that_which_it_calls_most() {
    let recorded =
        ["GET /config.json", "GET https://a.vercel.app/x", "GET https://b.vercel.app/y", "PUT https://b.vercel.app/z"];
    assert_eq!(routes_of(&recorded), ["GET /y", "PUT /z"]);
}

#[test]
fn samples_are_joined_and_nothing_is_required() {
    let post = |query: &str, body: Value, status: u16| {
        let data = json!({"mimeType": "application/json; charset=utf-8", "text": body.to_string()});
        let entry = with(entry(&format!("POST /orders?{query}"), json!({"id": 1})), "request.postData", data);
        with(entry, "response.status", json!(status))
    };
    let conversion = har([
        post("dry=true&tag=a&tag=b&sort=-created", json!({"total": 1, "note": null, "due": "2030-01-02"}), 201),
        post("zip=01234", json!({"total": 1.5, "note": "x", "items": [{"sku": "a"}, {"count": 2}]}), 201),
        post("wrong=1", json!({"totl": 1}), 422),
    ]);
    let expected = json!([
        {"name": "dry", "in": "query", "schema": {"type": "boolean"}},
        {"name": "tag", "in": "query", "schema": {"type": "array", "items": {"type": "string"}}},
        {"name": "sort", "in": "query", "description": "Recorded as `-created`.", "schema": {"type": "string"}},
        {"name": "zip", "in": "query", "schema": {"type": "string"}},
    ]);
    let operation = operation(&conversion);
    assert_eq!(operation["parameters"], expected);
    let item = json!({"type": "object", "properties": {"sku": {"type": "string"}, "count": {"type": "number"}}});
    let fields = json!({
        "total": {"type": "number"},
        "note": {"type": ["string", "null"]},
        "due": {"type": "string", "format": "date"},
        "items": {"type": "array", "items": item},
    });
    let schema = &operation["requestBody"]["content"]["application/json"]["schema"];
    assert_eq!(*schema, json!({"type": "object", "properties": fields}));
    assert_eq!(Vec::from_iter(operation["responses"].as_object().unwrap().keys()), ["201", "422"]);
    assert_eq!(operation["x-inferred"], true);
}

#[test]
fn forms_and_encoded_answers_are_read() {
    let text = "--b\r\nContent-Disposition: form-data; name=\"title\"\r\n\r\nx\r\n\
                --b\r\nContent-Disposition: form-data; name=\"scan\"; filename=\"a.png\"\r\n\r\n\r\n--b--\r\n";
    let data = json!({"mimeType": "multipart/form-data; boundary=b", "text": text});
    let content = json!({"mimeType": "application/json", "encoding": "base64", "text": "eyJpZCI6MX0="});
    let conversion =
        har([with(with(entry("POST /files", json!({})), "request.postData", data), "response.content", content)]);
    let operation = operation(&conversion);
    let fields = json!({"title": {"type": "string"}, "scan": {"type": "string", "format": "binary"}});
    assert_eq!(operation["requestBody"]["content"]["multipart/form-data"]["schema"]["properties"], fields);
    let answer = &operation["responses"]["200"]["content"]["application/json"]["schema"];
    assert_eq!(answer["properties"], json!({"id": {"type": "integer"}}));
}

#[test]
fn a_body_that_was_sent_but_not_recorded_takes_anything() {
    let headers = json!([{"name": "Content-Length", "value": "104"}]);
    let conversion = har([with(entry("PUT /notes", json!({})), "request.headers", headers)]);
    assert_eq!(operation(&conversion)["requestBody"]["content"], json!({"application/json": {"schema": {}}}));
    assert_eq!(conversion.gaps[0], "PUT /notes: its body was not recorded, or is not valid JSON");
}

#[test]
fn a_call_that_names_its_action_is_an_operation_of_its_own() {
    let graphql = |query: &str| {
        let data = json!({"mimeType": "application/json", "text": json!({"query": query}).to_string()});
        with(entry("POST /graphql", json!({})), "request.postData", data)
    };
    let conversion = har([
        entry("GET /api.php?action=list", json!([])),
        entry("GET /api.php?action=delete&id=3", json!({})),
        graphql("query Cart { cart { id } }"),
        graphql("mutation Pay { pay }"),
    ]);
    let expected =
        ["GET /api.php?action=list", "GET /api.php?action=delete", "POST /graphql#Cart", "POST /graphql#Pay"];
    assert_eq!(routes(&conversion), expected);
}

#[test]
fn credentials_become_schemes() {
    for (name, value, scheme) in [
        ("authorization", "Basic YTpi", json!({"type": "http", "scheme": "basic"})),
        ("X-Shop-Key", "k", json!({"type": "apiKey", "in": "header", "name": "X-Shop-Key"})),
        ("Cookie", "csrftoken=a; connect.sid=b", json!({"type": "apiKey", "in": "cookie", "name": "connect.sid"})),
    ] {
        let headers = json!([{"name": name, "value": value}, {"name": "X-CSRF-Token", "value": "c"}]);
        let conversion = har([with(entry("GET /orders?page_token=t", json!([])), "request.headers", headers)]);
        let schemes = conversion.document["components"]["securitySchemes"].as_object().unwrap();
        assert_eq!(Vec::from_iter(schemes.values()), [&scheme]);
        let names = operation(&conversion)["parameters"].as_array().unwrap().iter().map(|one| &one["name"]);
        assert_eq!(Vec::from_iter(names), ["page_token", "X-CSRF-Token"]);
    }
}
