use apilens_spec::{Catalog, Error, Limits, to_json};
use serde_json::json;

use crate::{first_operation, with_schemas};

fn read(text: &str) -> Result<Catalog, Error> {
    Catalog::new(to_json(text.into(), Limits::default())?, vec![], Limits::default())
}

fn findings(text: &str) -> Vec<String> {
    read(text).unwrap().outline().findings.iter().map(ToString::to_string).collect()
}

#[test]
fn comments_and_trailing_commas_in_json_remove_nothing() {
    for comment in ["// careful\n", "// note: it's \"späť\"\r\n", "/* a, b */", "/** 注意\n * x **/", "# so\n"] {
        let text = r#"{~"paths": {"/a": {"get": {"summary": "http://a/*b*/ // c", "tags": [~"t",~]},~"put": {},},}~}~"#;
        let leading = if comment.starts_with('/') { comment } else { "" };
        let catalog = read(&format!("{leading}{}", text.replace('~', comment))).unwrap();
        let heads = &catalog.outline().heads;
        assert_eq!(Vec::from_iter(heads.iter().map(|head| head.route())), ["GET /a", "PUT /a"], "{comment}");
        assert_eq!((&*heads[0].summary, &*heads[0].tags[0]), ("http://a/*b*/ // c", "t"));
    }
}

#[test]
fn flow_style_yaml_is_read_unless_a_comment_would_become_a_key() {
    assert_eq!(read("{paths: {/a: {get: {summary: http://a}}}}").unwrap().outline().heads[0].summary, "http://a");
    assert!(matches!(read("{paths: {/a: {get: {}, // careful\n put: {}}}}"), Err(Error::Json(_))));
}

#[test]
fn each_part_that_is_left_out_is_named() {
    let text = "
paths:
  /a:
    gett: {}
    put: {}
    put: {parameters: {name: q}, requestbody: {}}
    post:
      requestBody: {schema: {}}
      parameters: [{name: q, in: querry}, {in: query}, {name: r}, {name: id, in: path}, s, {$ref: '#/nowhere'}]
  /b: [get]
";
    assert_eq!(
        findings(text),
        [
            "#/paths/~1a/put: the key is written twice, and the later one may hide the earlier",
            "/a: `gett` is left out: it is not a method of OpenAPI",
            "PUT /a: `requestbody` is left out: OpenAPI's key is `requestBody`",
            "PUT /a: `parameters` is left out: it is not a list",
            "POST /a: a parameter is left out: it is not an object",
            "POST /a: the parameter `q` is left out: `in: querry` is not path, query, header or cookie",
            "POST /a: a parameter is left out: it has no `name`",
            "POST /a: the parameter `r` is left out: it has no `in`",
            "POST /a: the parameter `id` is left out: the path has no such variable",
            "POST /a: `requestBody` is left out: it has no `content`",
            "/b: left out: it is not an object",
            "POST /a: the reference `#/nowhere` leads nowhere",
        ]
    );
    assert!(read("paths: {/a: {gett: {}}}").err().unwrap().to_string().contains("`gett`"));
}

#[test]
fn a_property_without_a_schema_is_still_an_argument() {
    let properties = json!({"a": null, "b": "string", "required": ["a"], "type": "object"});
    let operation = first_operation(&with_schemas(json!({"A": {"properties": properties}})));
    assert_eq!(Vec::from_iter(operation.arguments.iter().map(|one| &*one.name)), ["a", "b"]);
}
