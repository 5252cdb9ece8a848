//! Several documents as one API.

use serde_json::{Value, json};

use super::{answer, described, files, names};
use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks};

/// Lists the documents at `/openapi/v3` as Kubernetes does, and answers every call.
fn indexed(documents: &[Value]) -> Upstream {
    let entry = |number| (format!("g{number}"), json!({"serverRelativeURL": format!("/openapi/v3/g{number}?hash=1")}));
    let index = json!({"paths": (0..documents.len()).map(entry).collect::<serde_json::Map<_, _>>()});
    let mut served = files(&[("/openapi/v3", &index), ("/", &r#"{"paths": ["/api", "/openapi/v3"]}"#)]);
    let present = documents.iter().enumerate().filter(|(_, document)| !document.is_null());
    served.extend(present.map(|(number, document)| (format!("/openapi/v3/g{number}"), document.to_string())));
    Upstream::new(move |request| match request.path() {
        path if path == "/" || path.starts_with("/openapi") || path.starts_with("/.") => {
            answer(&served, request).header("Cache-Control", "public, immutable")
        }
        _ => Sent::json(json!({})),
    })
}

/// A document whose one operation takes an `Order`, which holds an `Item` that must have `field`.
fn shop(path: &str, field: &str) -> Value {
    let body = json!({"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Order"}}}});
    json!({
        "openapi": "3.0.3",
        "security": [{"key": []}],
        "paths": {path: {"post": {"operationId": "create", "requestBody": body}}},
        "components": {
            "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": format!("X-{field}")}},
            "schemas": {
                "Order": {"type": "object", "properties": {"item": {"$ref": "#/components/schemas/Item"}}},
                "Item": {"type": "object", "required": [field], "properties": {field: {"type": "string"}}},
            },
        },
    })
}

#[test]
fn parts_schemes_and_ids_that_clash_keep_their_own_meanings() {
    let (sandbox, app) = (Sandbox::new(), indexed(&[shop("/a", "sku"), shop("/b", "isbn")]));
    assert_eq!(names(&sandbox, &app.url(), &[]), ["create", "create_post_b"]);
    for (route, own, other) in [("POST /a", "sku", "isbn"), ("POST /b", "isbn", "sku")] {
        let item = |field: &str| json!({"item": {field: "1"}}).to_string();
        let call = |field| sandbox.run(&["call", &app.url(), route, &item(field), "--api-key", "made-up-key"]);
        assert_has(&call(other).failed(1), &[own]);
        call(own).ok();
        assert_eq!(app.last().header(&format!("x-{own}")), Some("made-up-key"));
        assert_eq!(app.last().header(&format!("x-{other}")), None);
    }
}

#[test]
fn a_renamed_subtype_is_still_found_by_its_discriminator() {
    let pets = |path: &str, field: &str| {
        let mut document = shop(path, field);
        let schemas = &mut document["components"]["schemas"];
        schemas["Order"] =
            json!({"properties": {"kind": {"type": "string"}}, "discriminator": {"propertyName": "kind"}});
        schemas["Item"]["allOf"] = json!([{"$ref": "#/components/schemas/Order"}]);
        document
    };
    let (sandbox, app) = (Sandbox::new(), indexed(&[pets("/a", "sku"), pets("/b", "isbn")]));
    sandbox.run(&["call", &app.url(), "POST /b", r#"{"body": {"kind": "Item", "isbn": "1"}}"#]).ok();
    assert_has(&sandbox.run(&["call", &app.url(), "POST /b", r#"{"body": {"kind": "Item"}}"#]).failed(1), &["isbn"]);
}

#[test]
fn one_route_under_two_servers_is_two_operations() {
    let version = |number: u8| {
        let paths = json!({"/pets": {"get": {"operationId": format!("pets{number}")}}});
        match number {
            1 => json!({"swagger": "2.0", "basePath": "/api/v1", "paths": paths}),
            _ => json!({"openapi": "3.1.0", "servers": [{"url": "/api/v2"}], "paths": paths}),
        }
    };
    let (sandbox, app) = (Sandbox::new(), indexed(&[version(1), version(2), version(2)]));
    let (index, copy) = (app.url() + "/openapi/v3", app.url() + "/copy");
    assert_eq!(names(&sandbox, &index, &[]), ["pets1", "pets2"]);
    for (name, options, path) in [
        ("pets1", &[][..], "/api/v1/pets"),
        ("pets2", &[], "/api/v2/pets"),
        ("pets2", &["--base-url", &copy], "/copy/v2/pets"),
    ] {
        sandbox.run(&[&["call", &index, name], options].concat()).ok();
        assert_eq!(app.last().path(), path);
    }
}

#[test]
fn what_a_path_or_a_document_says_holds_only_for_its_own_operations() {
    let tenant = json!({"name": "tenant", "in": "query", "required": true, "schema": {"type": "string"}});
    let reading = json!({"openapi": "3.0.0", "security": [], "servers": [{"url": "/"}], "paths": {
        "/pets": {"parameters": [tenant], "get": {"operationId": "list"}},
        "/toys": {"get": {"operationId": "toys", "parameters": [{"$ref": "#/paths/~1pets/parameters/0"}]}},
    }});
    let writing = json!({"openapi": "3.0.0", "paths": {"/pets": {"delete": {"operationId": "clear"}}}});
    let apart = json!({"openapi": "3.0.0", "servers": [{"url": "/jobs"}], "paths": {"/all": {"get": {}}}});
    let (sandbox, app) = (Sandbox::new(), indexed(&[reading, writing, apart]));
    let call = |words: &[&str]| sandbox.run(&[&["call", &app.url(), "--bearer-token", "made-up"], words].concat());
    ["list", "toys"].iter().for_each(|name| assert_has(&call(&[name]).failed(1), &["tenant"]));
    for (words, target) in
        [(&["toys", "tenant=a"][..], "/toys?tenant=a"), (&["clear"], "/pets"), (&["GET /all"], "/jobs/all")]
    {
        call(words).ok();
        assert_eq!((&*app.last().target, app.last().header("authorization")), (target, Some("Bearer made-up")));
    }
}

#[test]
fn a_missing_document_is_named_and_an_unchanged_one_is_not_fetched_again() {
    let empty = json!({"openapi": "3.0.0", "paths": {}});
    let (sandbox, app) = (Sandbox::new(), indexed(&[described("hive"), Value::Null, empty, described("jars")]));
    for _ in 0..2 {
        let run = sandbox.run(&["dump-operations", &app.url()]);
        assert_has(&run.stderr, &["documents that", "/openapi/v3/g1", "404"]);
        assert_lacks(&run.stderr, &["/g2"]);
        assert_has(&run.ok(), &["hive", "jars"]);
    }
    assert_eq!(app.received().iter().filter(|request| request.path() == "/openapi/v3/g0").count(), 1);
}

#[test]
fn an_overlay_applies_to_the_documents_together() {
    let (sandbox, app) = (Sandbox::new(), indexed(&[described("hive"), described("jars")]));
    let action = json!({"target": "$.paths['/jars'].get", "update": {"operationId": "pots"}});
    sandbox.write("mend.json", json!({"overlay": "1.0.0", "actions": [action]}).to_string());
    assert_eq!(names(&sandbox, &app.url(), &["--overlay", "mend.json"]), ["hive", "pots"]);
}

#[test]
fn an_operation_is_shown_with_the_version_of_its_own_document() {
    let versioned = |name: &str, version: &str| {
        let mut document = described(name);
        document["info"]["version"] = version.into();
        let parameter = json!({"name": "api-version", "in": "query", "required": true, "schema": {"type": "string"}});
        document["paths"][format!("/{name}")]["get"]["parameters"] = json!([parameter]);
        document
    };
    let (sandbox, app) = (Sandbox::new(), indexed(&[versioned("hive", "2016-03-01"), versioned("jars", "2019-11-01")]));
    assert_has(&sandbox.run(&["describe", &app.url(), "hive"]).ok(), &["2016-03-01"]);
    assert_has(&sandbox.run(&["describe", &app.url(), "jars"]).ok(), &["2019-11-01"]);
}
