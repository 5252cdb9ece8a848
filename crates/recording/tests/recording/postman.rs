use apilens_recording::{Conversion, Format};
use serde_json::{Value, json};

use super::{convert, operation, routes};

fn of_request(request: Value) -> Conversion {
    let variables = json!([
        {"key": "base", "value": "https://{{host}}/v1/"},
        {"key": "host", "value": "api.example.com"},
        {"key": "version", "value": "v3"},
        {"key": "userId", "value": "77"},
        {"key": "count", "value": 3},
        {"key": "loop", "value": "{{loop}}{{loop}}"},
        {"key": "off", "value": "https://off.example.com", "disabled": true},
    ]);
    convert(&json!({"info": {"name": "Shop"}, "variable": variables, "item": [{"request": request}]}))
}

#[test]
fn urls_are_read_in_each_form() {
    let parts =
        json!({"protocol": "https", "host": ["a", "example"], "port": "81", "path": ["x", ":id"], "raw": "old"});
    for (url, server, path) in [
        (json!("{{base}}/users/{{userId}}?x=1#top"), "https://api.example.com/v1", "/users/{userId}"),
        (json!("{{base}}users/:id.json"), "https://api.example.com/v1", "/users/{id}.json"),
        (json!("https://{{host}}/{{version}}/users/42"), "https://api.example.com", "/v3/users/{user_id}"),
        (json!("localhost:3000/users/<name>/"), "http://localhost:3000", "/users/{name}/"),
        (json!("https://ada:pw@a.example"), "https://a.example", "/"),
        (json!("{{off}}/orders/{{loop}}"), "{off}", "/orders/{loop}"),
        (json!({"raw": "{{base}}/a", "host": ["{{base}}"], "path": ["a"]}), "https://api.example.com/v1", "/a"),
        (parts, "https://a.example:81", "/x/{id}"),
    ] {
        for request in [json!({"url": url})].into_iter().chain(url.is_string().then(|| url.clone())) {
            let conversion = of_request(request);
            assert_eq!(routes(&conversion), [format!("GET {path}")], "{url}");
            assert_eq!(conversion.document["servers"][0]["url"], server, "{url}");
            assert_eq!(conversion.gaps.len(), usize::from(server == "{off}"));
        }
    }
}

#[test]
fn each_body_mode_has_its_media_type_and_schema() {
    let object = |fields: Value| json!({"type": "object", "properties": fields});
    let (text, file) = (json!({"type": "string"}), json!({"type": "string", "format": "binary"}));
    let described = |description: &str| json!({"type": "string", "description": description});
    let raw = "{ // the user's \"count\"\n \"count\": {{count}}, \"id\": {{unset}}, \"url\": \"{{base}}\",}";
    let graphql = json!({"query": "query Q($id: ID) {\n  user(id: $id) { name } }", "variables": "{\"id\": \"7\"}"});
    for (body, media_type, schema) in [
        (
            json!({"mode": "raw", "raw": raw}),
            "application/json",
            object(json!({"count": {"type": "number"}, "id": {}, "url": {"type": "string", "format": "uri"}})),
        ),
        (json!({"mode": "raw", "raw": "hello"}), "text/plain", text.clone()),
        (
            json!({"mode": "raw", "raw": "<a b='c'>\n<d>e &amp; f</d></a>", "options": {"raw": {"language": "xml"}}}),
            "application/xml",
            described("Recorded as `<a b=\"…\"><d>…</d></a>`"),
        ),
        (
            json!({"mode": "urlencoded", "urlencoded": [{"key": "a", "value": "b", "disabled": true, "description": "A"}]}),
            "application/x-www-form-urlencoded",
            object(json!({"a": described("A")})),
        ),
        (
            json!({"mode": "formdata", "formdata": [{"key": "scan", "type": "file", "src": "/home/ada/a.png"}]}),
            "multipart/form-data",
            object(json!({"scan": file})),
        ),
        (json!({"mode": "file", "file": {"src": "a.bin"}}), "application/octet-stream", file.clone()),
        (
            json!({"mode": "graphql", "graphql": graphql}),
            "application/json",
            object(json!({
                "query": described("Recorded as `query Q($id: ID) { user(id: $id) { name } }`"),
                "variables": object(json!({"id": text})),
            })),
        ),
    ] {
        let conversion = of_request(json!({"method": "POST", "url": "{{base}}/x", "body": body}));
        assert_eq!(operation(&conversion)["requestBody"]["content"], json!({media_type: {"schema": schema}}));
    }
    for (method, is_disabled) in [("POST", true), ("GET", false)] {
        let body = json!({"mode": "raw", "raw": "{}", "disabled": is_disabled});
        let conversion = of_request(json!({"method": method, "url": "{{base}}/x", "body": body}));
        assert_eq!(operation(&conversion).get("requestBody"), None);
    }
}

#[test]
fn folders_hand_down_their_auth_and_variables() {
    let get = |name: &str, auth: Value| json!({"name": name, "request": {"url": format!("{{{{base}}}}/{name}"), "auth": auth}});
    let key = json!({"type": "apikey", "apikey": {"key": "api_key", "in": "query", "value": "k"}});
    let inner = json!({"name": "Deep", "item": [get("orders", json!({"type": "inherit"}))]});
    let collection = json!({"collection": {
        "auth": {"type": "bearer", "bearer": [{"key": "token", "value": "t"}]},
        "variable": [{"id": "base", "value": "https://a.example"}],
        "item": [
            get("users", Value::Null),
            get("health", json!({"type": "noauth"})),
            get("files", json!({"type": "awsv4"})),
            {"name": "Off", "disabled": true, "item": [get("old", Value::Null)]},
            {"name": "Shop", "auth": key, "variable": [{"key": "base", "value": "https://b.example"}], "item": [inner]},
        ],
    }});
    let conversion = convert(&collection);
    assert_eq!(routes(&conversion), ["GET /users", "GET /health", "GET /files", "GET /orders"]);
    let get = |path: &str, key: &str| conversion.document["paths"][path]["get"][key].clone();
    let security = ["/users", "/health", "/files", "/orders"].map(|path| get(path, "security"));
    assert_eq!(security, [json!([{"bearer": []}]), json!([]), Value::Null, json!([{"api_key": []}])]);
    assert_eq!(get("/orders", "servers"), json!([{"url": "https://b.example"}]));
    assert_eq!(get("/orders", "tags"), json!(["Shop / Deep"]));
    assert_eq!(conversion.gaps, ["left out: AWS Signature authentication, which OpenAPI cannot describe"]);
}

#[test]
fn examples_give_responses_and_more_inputs() {
    let url = json!({
        "raw": "https://a.example/orders/:id",
        "query": [{"key": "expand", "value": "items", "disabled": true, "description": {"content": "What to add."}}],
        "variable": [{"key": "id", "value": "7", "description": "The order."}],
    });
    let examples = json!([
        {"name": "Found", "code": 200, "body": "{\"id\": 7}", "originalRequest": {"url": "https://a.example/x?full=true"}},
        {"name": "Refused", "code": 400, "body": "no", "originalRequest": {"url": "https://a.example/x?wrong=1"}},
    ]);
    let request = json!({"url": url, "header": "X-Api-Version: 2030-01-02\nAccept: */*", "description": "One order."});
    let again = json!({"name": "Get another", "request": "https://a.example/orders/{{orderId}}"});
    let conversion =
        convert(&json!({"item": [{"name": "Get order", "request": request, "response": examples}, again]}));
    let content =
        json!({"application/json": {"schema": {"type": "object", "properties": {"id": {"type": "integer"}}}}});
    let text = json!({"type": "string"});
    let expected = json!({
        "operationId": "get_order",
        "summary": "Get order",
        "description": "One order.\n\nAlso: Get another",
        "parameters": [
            {"name": "id", "in": "path", "required": true, "description": "The order.", "schema": {"type": "integer"}},
            {"name": "expand", "in": "query", "description": "What to add. Recorded as `items`.", "schema": text},
            {"name": "full", "in": "query", "schema": {"type": "boolean"}},
            {"name": "X-Api-Version", "in": "header", "required": true, "schema": {"type": "string", "enum": ["2030-01-02"]}},
        ],
        "responses": {
            "200": {"description": "Found", "content": content},
            "400": {"description": "Refused", "content": {"text/plain": {"schema": text}}},
        },
        "x-inferred": true,
    });
    assert_eq!(conversion.document["paths"], json!({"/orders/{id}": {"get": expected}}));
}

#[test]
fn other_files_are_told_apart() {
    for (text, format) in [
        (r#"{"info": {"_postman_id": "1"}, "openapi": "3.1.0", "item": []}"#, None),
        (r#"{"values": [], "requests": 3}"#, None),
        ("openapi: 3.1.0", None),
        (r#"{"id": "1", "order": [], "requests": []}"#, Some(Format::OldPostman)),
        (r#"{"values": [], "_postman_variable_scope": "environment"}"#, Some(Format::PostmanEnvironment)),
        ("\u{feff}{\r\n\"log\": {\"entr", Some(Format::Har)),
    ] {
        assert_eq!(Format::of(text), format, "{text}");
        assert!(format.is_none_or(|format| apilens_recording::convert(text, format).is_err()));
    }
}
