//! The published `openapi.json`.

use serde_json::{Value, json};

use super::publish;
use crate::support::{Sandbox, assert_lacks};

fn subset(api: &Value, options: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("api.json", format!("{api:#}"));
    publish(&sandbox, &[&["api.json"], options].concat()).ok();
    let reread = sandbox.run(&["dump-operations", "site/openapi.json"]);
    assert_lacks(&format!("{reread:?}"), &["leads nowhere"]);
    serde_json::from_str(&sandbox.read("site/openapi.json")).unwrap()
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn returning(id: &str, schema: Value) -> Value {
    json!({"operationId": id, "tags": [id], "responses": {"200": {"description": "", "content": {"application/json": {"schema": schema}}}}})
}

#[test]
fn it_holds_the_selected_operations_and_what_they_reach() {
    let mut hidden = returning("hidden", to("HiddenRecord"));
    hidden["parameters"] = json!([{"name": "lent", "in": "query", "schema": to("Lent")}]);
    hidden["security"] = json!([{"hiddenKey": []}]);
    let mut pets = returning("pets", json!({"oneOf": [to("Pet"), to("Shape"), to("A~1b%20c/properties/x")]}));
    pets["parameters"] = json!([{"$ref": "#/paths/~1hidden/get/parameters/0"}]);
    let api = json!({
        "openapi": "3.2.0",
        "info": {"title": "Zoo", "version": "1"},
        "security": [{"key": []}],
        "tags": [{"name": "hidden"}, {"name": "animals"}, {"name": "pets", "parent": "animals"}],
        "x-tagGroups": [{"name": "All", "tags": ["hidden"]}],
        "webhooks": {"hiddenEvent": {"post": {}}},
        "paths": {"/hidden": {"get": hidden}, "/pets": {"$ref": "#/components/pathItems/Pets"}},
        "components": {
            "pathItems": {"Pets": {"get": pets, "delete": returning("hidden2", to("HiddenRecord")), "additionalOperations": {"COPY": returning("petsCopy", to("Pet"))}}},
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}, "hiddenKey": {"type": "http", "scheme": "basic"}},
            "schemas": {
                "HiddenRecord": {"properties": {"pet": to("Pet")}},
                "Pet": {"properties": {"mother": to("Pet")}, "discriminator": {"propertyName": "kind", "mapping": {"c": "Cat", "d": "#/components/schemas/Dog"}}},
                "Cat": {"maximum": serde_json::from_str::<Value>("12345678901234567890.1234567890").unwrap()},
                "Dog": {"description": "Says \"a  b\" \\"},
                "Shape": {"discriminator": {"propertyName": "kind"}},
                "Circle": {"allOf": [to("Shape")]},
                "A/b c": {"properties": {"x": {"type": "string"}}},
                "Lent": {"type": "string"},
            },
        },
    });
    let kept = subset(&api, &["--allow", "pets*"]);
    assert_lacks(&kept.to_string().to_lowercase(), &["hidden"]);
    assert_eq!(keys(&kept["paths"]["/pets"]), ["get", "additionalOperations"]);
    assert_eq!(keys(&kept["components"]["schemas"]), ["Pet", "Cat", "Dog", "Shape", "Circle", "A/b c", "Lent"]);
    assert_eq!(keys(&kept["components"]["securitySchemes"]), ["key"]);
    assert_eq!(kept["tags"], json!([{"name": "animals"}, {"name": "pets", "parent": "animals"}]));
    for name in ["Cat", "Dog"] {
        assert_eq!(kept["components"]["schemas"][name], api["components"]["schemas"][name]);
    }
    let lent = kept["paths"]["/pets"]["get"]["parameters"][0]["$ref"].as_str().unwrap();
    assert_eq!(kept.pointer(&lent[1..]).unwrap()["name"], "lent");
}

#[test]
fn it_names_the_servers_that_the_gateway_calls() {
    let api = json!({
        "openapi": "3.0.3",
        "servers": [{"url": "https://{region}.api.test/v1", "variables": {"region": {"default": "eu"}}}],
        "paths": {"/a": {"get": {}}, "/b": {"servers": [{"url": "https://uploads.test"}], "put": {}}},
    });
    let own = subset(&api, &[]);
    assert_eq!(own["servers"], json!([{"url": "https://eu.api.test/v1"}]));
    assert_eq!(own["paths"]["/b"]["put"]["servers"], json!([{"url": "https://uploads.test"}]));
    assert_lacks(&subset(&api, &["--base-url", "http://127.0.0.1:9"]).to_string(), &[".test"]);
}

#[test]
fn swagger_stays_swagger() {
    let get = |id: &str| json!({"get": {"operationId": id, "responses": {"200": {"schema": {"$ref": format!("#/definitions/{id}")}}}}});
    let api = json!({"swagger": "2.0", "host": "api.test", "paths": {"/a": get("a"), "/b": get("b")}, "definitions": {"a": {}, "b": {}}});
    assert_eq!(
        subset(&api, &["--deny", "b", "--base-url", "http://127.0.0.1:9/v2"]),
        json!({"swagger": "2.0", "host": "127.0.0.1:9", "basePath": "/v2", "schemes": ["http"], "paths": {"/a": get("a")}, "definitions": {"a": {}}})
    );
}
