use apilens_spec::{Bundle, MediaKind, Security, Style};
use serde_json::{Value, json};

use crate::{catalog, describe, first_operation};

#[test]
fn swagger_and_openapi_lower_to_the_same_signature() {
    let swagger = json!({"swagger": "2.0", "definitions": {"Pet": {"required": ["name"], "properties": {"name": {"type": "string", "x-nullable": true}}}},
        "paths": {"/pets/{id}": {"parameters": [{"name": "id", "in": "path", "type": "integer", "minimum": 0, "exclusiveMinimum": true}],
            "put": {"parameters": [{"name": "pet", "in": "body", "schema": {"$ref": "#/definitions/Pet"}}], "responses": {"200": {"schema": {"$ref": "#/definitions/Pet"}}}}}}});
    let content = json!({"content": {"application/xml": {}, "application/json": {"schema": {"required": ["name"], "properties": {"name": {"type": ["string", "null"]}}}}}});
    let openapi = json!({"openapi": "3.1.0", "paths": {"/pets/{id}": {"put": {"requestBody": content, "responses": {"200": content},
        "parameters": [{"name": "id", "in": "path", "schema": {"type": "integer", "exclusiveMinimum": 0}}]}}}});
    assert_eq!(
        describe(&swagger, None),
        "put_pets_id  PUT /pets/{id}\nid: integer >0\nname: string|null\nreturns 200 {name}"
    );
    let choices = "content_type?: json|xml\naccept?: json|xml\n";
    assert_eq!(describe(&openapi, None), describe(&swagger, None).replace("returns", &format!("{choices}returns")));
}

#[test]
fn servers_are_references_with_their_variables_filled_in() {
    let server = |mut root: Value| {
        root["paths"] = json!({"/": {"get": {}}});
        catalog(&root).outline().server.clone().unwrap_or_default()
    };
    assert_eq!(
        server(
            json!({"servers": [{"url": "https://{region}.example.com/{v}", "variables": {"region": {"default": "eu"}, "v": {"default": 2}}}]})
        ),
        "https://eu.example.com/2"
    );
    assert_eq!(server(json!({"servers": [{"url": "api.example.com/v1"}]})), "//api.example.com/v1");
    assert_eq!(server(json!({"servers": [{"url": "v1.2/api"}]})), "v1.2/api");
    assert_eq!(
        server(json!({"host": "example.com", "basePath": "v1", "schemes": ["http", "https"]})),
        "https://example.com/v1"
    );
    assert_eq!(server(json!({"basePath": "/v1", "schemes": ["https"]})), "/v1");
}

#[test]
fn swagger_forms_and_collection_formats() {
    let parameters = json!([{"name": "ids", "in": "query", "type": "array", "collectionFormat": "tsv"}, {"name": "photo", "in": "formData", "type": "file"}]);
    let operation = first_operation(
        &json!({"swagger": "2.0", "security": [], "paths": {"/": {"post": {"parameters": parameters}}}}),
    );
    assert_eq!(operation.parameters[0].serialization.style, Style::Delimited('\t'));
    assert_eq!(operation.body.unwrap().kind, MediaKind::Multipart);
    assert!(matches!(operation.security, Security::AnyOf(_)), "only an operation can say that it takes no credentials");
}

#[test]
fn openapi_32_methods_are_operations() {
    let catalog = catalog(
        &json!({"openapi": "3.2.0", "paths": {"/a": {"query": {}, "additionalOperations": {"COPY": {}}, "put": 7}}}),
    );
    let heads: Vec<_> = catalog.outline().heads.iter().map(|head| (head.route(), head.is_read)).collect();
    assert_eq!(heads, [("QUERY /a".into(), true), ("COPY /a".into(), false)]);
    assert_eq!(catalog.outline().findings[0].place, "PUT /a");
}

#[test]
fn references_across_files_may_chain_and_return() {
    let schema = json!({"$ref": "parts/tree.json#/Tree"});
    let root = json!({"openapi": "3.1.0", "components": {"schemas": {"Leaf": {"$anchor": "leaf", "type": "integer"}}},
        "paths": {"/": {"post": {"requestBody": {"content": {"application/json": {"schema": schema, "example": {"$ref": "never.json"}}}}}}}});
    let mut bundle = Bundle::new(root, "file:///api/root.json".parse().unwrap());
    while let Some(file) = bundle.wanted() {
        let content = match file.path() {
            "/api/parts/tree.json" => {
                json!({"Tree": {"properties": {"kids": {"items": {"$ref": "#/Tree"}}, "example": {"$ref": "alias.json"}}}})
            }
            "/api/parts/alias.json" => json!({"$ref": "../root.json#leaf"}),
            other => panic!("{other} is not needed"),
        };
        bundle.supply(file, Ok(content));
    }
    assert_eq!(describe(&bundle.finish().0, None).lines().nth(2), Some("example?: integer"));
}
