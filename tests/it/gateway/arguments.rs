use serde_json::{Value, json};

use super::{json_body, shop, single};
use crate::support::{Received, Sandbox, Upstream, assert_has, snapshot, transcript};

/// What reaches the API, or the refusal.
fn send(method: &str, operation: Value, arguments: Value) -> Result<Received, String> {
    let upstream = Upstream::answering(json!({}));
    let outcome = single(&upstream, method, operation).mcp(&["api.json", "--mode", "meta"]).call("it", arguments);
    assert_eq!(upstream.received().len(), usize::from(outcome.is_ok()), "{outcome:?}");
    outcome.map(|_| upstream.last())
}

fn post(schema: Value, arguments: Value) -> Result<Value, String> {
    send("post", json!({"requestBody": json_body(schema)}), arguments).map(|request| request.json())
}

#[test]
fn every_fault_is_reported_at_once_with_what_would_do() {
    let upstream = Upstream::answering(json!({}));
    let arguments = ["call", "api.json", "orders_create", "speed=fast", "quantity=100", "noet=x"];
    snapshot!(shop(&upstream).run(&arguments), @r#"
    exit 1
    --- stderr
    error: orders_create was not called:
    - noet is not an argument. Did you mean note?
    - speed: "fast" is not one of "standard"|"express"  // How it ships. Express costs extra.
    - quantity: 100 must be at most 99
    - sku is required: string
    - Its arguments: sku, quantity, speed, note
    "#);
    assert!(upstream.received().is_empty());
}

#[test]
fn slips_are_mended_and_defaults_are_not_sent() {
    let schema = json!({"properties": {"n": {"type": "integer"}, "on": {"type": "boolean"}, "code": {"type": "string"},
        "ids": {"type": "array", "items": {"type": "integer"}}, "map": {"type": "object"}, "size": {"default": 3}}});
    let sent = post(schema, json!({"n": "5.0", "on": "True", "code": 42, "ids": "1, 2", "map": "{\"a\":1}"}));
    assert_eq!(sent.unwrap(), json!({"n": 5, "on": true, "code": "42", "ids": [1, 2], "map": {"a": 1}}));
}

#[test]
fn numbers_keep_every_digit() {
    let arguments: Value =
        serde_json::from_str(r#"{"id":123456789012345678901234567890,"rate":0.10000000000000000001}"#).unwrap();
    let schema = json!({"properties": {"id": {"type": "integer"}, "rate": {"type": "number"}}});
    assert_eq!(post(schema, arguments.clone()).unwrap().to_string(), arguments.to_string());
}

#[test]
fn query_styles_follow_the_specification() {
    let (list, object) = (json!(["a", "b c"]), json!({"x": 1, "y": "&"}));
    for (style, explode, value, expected) in [
        ("form", true, &list, "p=a&p=b%20c"),
        ("form", false, &list, "p=a,b%20c"),
        ("form", true, &object, "x=1&y=%26"),
        ("form", false, &object, "p=x,1,y,%26"),
        ("spaceDelimited", false, &list, "p=a%20b%20c"),
        ("pipeDelimited", false, &object, "p=x%7C1%7Cy%7C%26"),
        ("deepObject", true, &object, "p%5Bx%5D=1&p%5By%5D=%26"),
    ] {
        let operation = json!({"parameters": [{"name": "p", "in": "query", "style": style, "explode": explode}]});
        assert_eq!(send("get", operation, json!({"p": value})).unwrap().target, format!("/it?{expected}"));
    }
}

#[test]
fn a_path_value_stays_in_its_place() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = Sandbox::new();
    sandbox.api(
        &upstream,
        json!({"/a/{id}/b": {"get": {"operationId": "one"}}, "/files/{+path}": {"get": {"operationId": "many"}}}),
    );
    let mut client = sandbox.mcp(&["api.json", "--mode", "meta"]);
    client.call("one", json!({"id": "x/y?z#é"})).unwrap();
    assert_eq!(upstream.last().target, "/a/x%2Fy%3Fz%23%C3%A9/b");
    client.call("many", json!({"path": "src/main file.rs"})).unwrap();
    assert_eq!(upstream.last().target, "/files/src/main%20file.rs");
    let refusals = transcript(["", ".", "..", "a/../..", "..\\x"].map(|id| json!({"id": id})), |arguments| {
        client.call("one", arguments.clone()).unwrap_err()
    });
    snapshot!(refusals, @r#"
    > {"id":""}
    one was not called:
    - id: an empty value, `.` or `..` would address another resource
    > {"id":"."}
    one was not called:
    - id: an empty value, `.` or `..` would address another resource
    > {"id":".."}
    one was not called:
    - id: an empty value, `.` or `..` would address another resource
    > {"id":"a/../.."}
    one was not called:
    - id: an empty value, `.` or `..` would address another resource
    > {"id":"..\\x"}
    one was not called:
    - id: an empty value, `.` or `..` would address another resource
    "#);
    let refusals = transcript(["%2e%2e/admin", "a/.%2E/b", "a/..;/b"], |path| {
        client.call("many", json!({"path": path})).unwrap_err()
    });
    snapshot!(refusals, @"
    > %2e%2e/admin
    many was not called:
    - path: an empty value, `.` or `..` would address another resource
    > a/.%2E/b
    many was not called:
    - path: an empty value, `.` or `..` would address another resource
    > a/..;/b
    many was not called:
    - path: an empty value, `.` or `..` would address another resource
    ");
    assert_eq!(upstream.received().len(), 2);
}

#[test]
fn clashing_names_are_kept_apart() {
    let operation = json!({"parameters": [{"name": "name", "in": "query"}], "requestBody": json_body(json!({"properties": {"name": {}, "age": {}}}))});
    for arguments in
        [json!({"query.name": "q", "body.name": "b", "age": 1}), json!({"name": "q", "body": {"name": "b", "age": 1}})]
    {
        let sent = send("post", operation.clone(), arguments).unwrap();
        assert_eq!((&*sent.target, sent.json()), ("/it?name=q", json!({"name": "b", "age": 1})));
    }
    snapshot!(send("post", operation, json!({"name": "?"})).unwrap_err(), @"
    it was not called:
    - name is not an argument. Say which is meant: query.name or body.name.
    - Its arguments: query.name, body.name, age
    ");
}

#[test]
fn a_union_is_judged_by_the_member_that_its_tag_names() {
    let member = |tag: &str, field: &str| json!({"required": ["via", field], "properties": {"via": {"const": tag}, field: {"type": "integer"}}});
    let schema = json!({"oneOf": [member("door", "floor"), member("locker", "slot")]});
    assert_eq!(
        post(schema.clone(), json!({"via": "locker", "slot": "7"})).unwrap(),
        json!({"via": "locker", "slot": 7})
    );
    assert_eq!(
        post(schema.clone(), json!({"via": "door", "floor": 2, "slot": null})).unwrap(),
        json!({"via": "door", "floor": 2})
    );
    snapshot!(post(schema.clone(), json!({"via": "locker", "floor": 1})).unwrap_err(), @"
    it was not called:
    - slot is required: integer
    ");
    snapshot!(post(schema, json!({"via": "drone"})).unwrap_err(), @r#"
    it was not called:
    - via: "drone" is not one of "door"|"locker"
    "#);
}

#[test]
fn a_misspelt_filter_does_not_slip_into_an_open_body() {
    let operation = json!({"parameters": [{"name": "dry_run", "in": "query"}], "requestBody": json_body(json!({"type": "object"}))});
    assert_eq!(send("post", operation.clone(), json!({"colour": "red"})).unwrap().json(), json!({"colour": "red"}));
    snapshot!(send("post", operation, json!({"dryRun": true})).unwrap_err(), @"
    it was not called:
    - dryRun is not an argument. Did you mean dry_run?
    - Its arguments: dry_run, body
    ");
}

#[test]
fn null_is_sent_where_it_is_allowed_and_named_where_it_is_not() {
    let upstream = Upstream::answering(json!({}));
    let schema = json!({"properties": {"a": {"type": ["string", "null"]}, "b": {"type": "string"}}});
    let sandbox = single(&upstream, "patch", json!({"requestBody": json_body(schema)}));
    snapshot!(sandbox.run(&["call", "api.json", "it", "a:=null", "b:=null"]), @"
    exit 0
    --- stdout
    200 OK
    not sent, since the document allows no null there: b
    {}
    ");
    assert_eq!(upstream.last().json(), json!({"a": null}));
}

#[test]
fn a_write_that_holds_one_of_our_marks_is_refused() {
    let refusals = transcript(["The first words…[+812]", "key: [apilens:redacted]"], |marked| {
        post(json!({"properties": {"note": {}}}), json!({"note": [marked]})).unwrap_err()
    });
    snapshot!(refusals, @"
    > The first words…[+812]
    it was not called:
    - note has a … mark, so it was copied from a result that left part of it out, and writing it would lose that part. Read, change and write the record in one script (run_script, or `apilens run`), which sees all of it.
    > key: [apilens:redacted]
    it was not called:
    - note holds [apilens:redacted], and writing that would replace the real value. Change only the other fields, with a PATCH if there is one.
    ");
}

#[test]
fn no_validate_sends_what_the_document_refuses() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    sandbox.run(&["call", "api.json", "orders_create", "--no-validate", "speed=fast", "gift=yes"]).ok();
    assert_eq!(upstream.last().json(), json!({"speed": "fast", "gift": "yes"}));
    sandbox.run(&["call", "api.json", "orders_list", "--no-validate", "hidden=1"]).ok();
    assert_eq!(upstream.last().target, "/orders?hidden=1");
}

/// What reaches an API whose one operation is `POST path`, or the refusal.
fn send_to(path: &str, mut operation: Value, schemas: Value, arguments: Value) -> Result<Received, String> {
    let (upstream, sandbox) = (Upstream::answering(json!({})), Sandbox::new());
    operation["operationId"] = "it".into();
    let document = json!({"openapi": "3.1.0", "servers": [{"url": upstream.url()}], "paths": {path: {"post": operation}},
        "components": {"schemas": schemas}});
    sandbox.write("api.json", document.to_string());
    sandbox.mcp(&["api.json", "--mode", "meta"]).call("it", arguments).map(|_| upstream.last())
}

#[test]
fn a_discriminator_picks_the_subtype_that_is_checked() {
    let to = |name: &str| json!({"$ref": format!("#/components/schemas/{name}")});
    let discriminator = json!({"propertyName": "kind", "mapping": {"dog": "#/components/schemas/Dog"}});
    let schemas = json!({
        "Pet": {"properties": {"kind": {"type": "string"}}, "discriminator": discriminator},
        "Cat": {"allOf": [to("Pet"), {"properties": {"lives": {"type": "integer"}}}]},
        "Dog": {"allOf": [to("Pet"), {"required": ["pack"], "properties": {"pack": {"type": "integer"}}}]},
        "Either": {"oneOf": [to("Cat"), to("Dog")], "discriminator": discriminator},
    });
    let post = |name: &str, arguments| {
        send_to("/it", json!({"requestBody": json_body(to(name))}), schemas.clone(), arguments).map(|sent| sent.json())
    };
    for name in ["Pet", "Either"] {
        assert_eq!(post(name, json!({"kind": "dog", "pack": "3"})).unwrap(), json!({"kind": "dog", "pack": 3}));
        assert_eq!(post(name, json!({"kind": "Cat", "lives": "9"})).unwrap(), json!({"kind": "Cat", "lives": 9}));
    }
    let refusals = |body: Value| transcript(["Pet", "Either"], |name| post(name, body.clone()).unwrap_err());
    snapshot!(refusals(json!({"kind": "dog"})), @"
    > Pet
    it was not called:
    - pack is required: integer
    > Either
    it was not called:
    - pack is required: integer
    ");
    snapshot!(refusals(json!({"kind": "Cat", "wings": 2})), @"
    > Pet
    it was not called:
    - wings is not an argument.
    - Its arguments: kind
    > Either
    it was not called:
    - wings is not an argument.
    - Its arguments: kind, lives, pack
    ");
    let unlisted = json!({"kind": "bird", "wings": 2});
    assert_eq!(post("Pet", unlisted.clone()).unwrap(), unlisted);
}

#[test]
fn valid_bodies_are_sent_as_they_are() {
    let with = |name: &str| json!({"required": [name], "properties": {name: {"type": "string"}}});
    let two_unions = json!({"properties": {"n": {}},
        "allOf": [{"oneOf": [with("a"), with("b"), with("e")]}, {"oneOf": [with("c"), with("d")]}]});
    for (schema, body) in [
        (two_unions, json!({"a": "1", "d": "2"})),
        (json!({"properties": {"land": {}}, "if": {}, "then": with("zip")}), json!({"land": "US", "zip": "1"})),
        (json!({"properties": {"key": {"type": "integer", "enum": ["Primary"]}}}), json!({"key": "Primary"})),
        (json!({"properties": {"rate": {"type": "number", "enum": [0.5, 1.0]}}}), json!({"rate": 1})),
        (json!({"properties": {"name": {"pattern": r"^\S+\s\S+$"}}}), json!({"name": "山田\u{3000}太郎"})),
    ] {
        assert_eq!(post(schema, body.clone()), Ok(body));
    }
}

#[test]
fn json_text_for_a_body_without_a_schema_is_not_quoted_again() {
    assert_eq!(post(json!({}), json!({"body": "{\"a\":1}"})).unwrap(), json!({"a": 1}));
}

#[test]
fn a_union_that_holds_itself_is_checked_to_its_depth() {
    let this = json!({"$ref": "#/components/schemas/Term"});
    let form = |op| json!({"properties": {"op": {"const": op}, "of": this, "n": {"type": "integer"}}});
    let schemas = json!({"Term": {"oneOf": [form("a"), form("b"), form("c"), form("d")]}});
    let nested = |n: Value| (0..20).fold(json!({"op": "d", "n": n}), |inner, _| json!({"op": "d", "of": inner}));
    let sent = send_to("/it", json!({"requestBody": json_body(this.clone())}), schemas, nested("5".into()));
    assert_eq!(sent.unwrap().json(), nested(5.into()));
}

#[test]
fn a_query_in_the_template_takes_query_parameters() {
    let list = json!({"name": "ids", "in": "query", "explode": false, "schema": {"type": "array"}});
    let operation = json!({"parameters": [{"name": "word", "in": "query"}, list]});
    let target = |arguments| send_to("/find?q={word}&v=1", operation.clone(), json!({}), arguments).unwrap().target;
    assert_eq!(target(json!({"word": "a b", "ids": [1, 2]})), "/find?q=a%20b&v=1&ids=1,2");
    assert_eq!(target(json!({})), "/find?v=1");
}

#[test]
fn encodings_and_media_types_shape_the_body() {
    let body = |media_type: &str, content: Value, arguments| {
        let sent = send("post", json!({"requestBody": {"content": {media_type: content}}}), arguments);
        String::from_utf8(sent.unwrap().body).unwrap()
    };
    let content = json!({"schema": {"properties": {"tags": {}, "link": {}, "sheet": {"contentMediaType": "text/csv"}}},
        "encoding": {"tags": {"contentType": "text/plain"}, "link": {"style": "deepObject"}}});
    let arguments = json!({"tags": ["a", "b"], "link": {"on": true}, "sheet": "x"});
    assert_eq!(
        body("application/x-www-form-urlencoded", content.clone(), arguments.clone()),
        "tags=a&tags=b&link%5Bon%5D=true&sheet=x"
    );
    assert_has(
        &body("multipart/form-data", content, arguments),
        &["name=\"link[on]\"\r\n\r\ntrue", "Content-Type: text/csv\r\n\r\nx"],
    );
    assert_eq!(body("application/x-ndjson", json!({}), json!({"body": [{"a": 1}, 2]})), "{\"a\":1}\n2\n");
}

#[test]
fn a_colon_marks_a_path_parameter_only_where_one_is_declared() {
    let operation = json!({"parameters": [{"name": "id", "in": "path"}]});
    assert_eq!(send_to("/:id/:batch", operation, json!({}), json!({"id": 7})).unwrap().target, "/7/:batch");
}

#[test]
fn a_name_that_is_required_is_no_slip_even_beside_a_like_one() {
    let stream = json!({"required": ["json_schema"], "properties": {"jsonSchema": {}}});
    let arguments = json!({"stream": {"json_schema": 1}});
    assert_eq!(post(json!({"properties": {"stream": stream}}), arguments.clone()), Ok(arguments));
}
