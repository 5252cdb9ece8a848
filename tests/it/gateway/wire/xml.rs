use std::cell::RefCell;

use apilens_shape::{Body, Format, Media, Request, export};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::{body_in, sent};
use crate::support::{Client, Sandbox, Upstream, assert_has, document, seeded};

const OPENING: &str = r#"application/xml <?xml version="1.0" encoding="UTF-8"?>"#;

fn serve(upstream: &Upstream, version: &str, root: Value, schemas: Value) -> (Sandbox, Client) {
    let (sandbox, mut operation) = (Sandbox::new(), body_in(json!({"application/xml": root})));
    operation["operationId"] = "it".into();
    let mut document = document(&upstream.url(), json!({"/it": {"post": operation}}));
    (document["openapi"], document["components"]) = (version.into(), json!({"schemas": schemas}));
    sandbox.write("api.json", document.to_string());
    let client = sandbox.mcp(&["api.json", "--mode", "meta"]);
    (sandbox, client)
}

/// The document for these arguments, or the refusal. The body is the schema `A`.
fn built(version: &str, schemas: Value, arguments: Value) -> String {
    let upstream = Upstream::answering(json!({}));
    let (_sandbox, mut client) = serve(&upstream, version, to("A"), schemas);
    sent(&mut client, &upstream, &arguments).replace(OPENING, "")
}

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

#[test]
fn attributes_lists_and_namespaces_follow_the_schema() {
    let schemas = json!({
        "Base": {"properties": {"id": {"type": "integer", "xml": {"attribute": true}}, "title": {"type": "string"}}},
        "Print": {"properties": {"year": {}}},
        "Tag": {"type": "string", "xml": {"name": "tag"}},
        "Person": {"properties": {"name": {"type": ["string", "null"]}}},
        "A": {"xml": {"name": "Book", "namespace": "urn:books"}, "allOf": [to("Base"), to("Print"), {"properties": {
            "lang": {"type": "string", "xml": {"attribute": true, "prefix": "l", "namespace": "urn:lang"}},
            "tags": {"type": "array", "items": to("Tag"), "xml": {"wrapped": true}},
            "notes": {"type": "array", "items": {"type": "string"}, "xml": {"name": "ignored"}},
            "pages": {"type": "array", "items": {}, "xml": {"wrapped": true, "name": "page"}},
            "author": to("Person"),
            "price": {"type": "number", "xml": {"name": "cost", "prefix": "m", "namespace": "urn:money"}},
        }}]},
    });
    let book = json!({
        "year": 1950, "price": "1.50", "author": {"name": null, "@born": 1900}, "pages": [1], "notes": ["a", "b"], "tags": ["x"],
        "lang": "\"en\"\n", "title": "Wax & <honey>", "id": 7,
    });
    let expected = [
        r#"<Book xmlns="urn:books" id="7" xmlns:l="urn:lang" l:lang="&quot;en&quot;&#10;">"#,
        "<title>Wax &amp; &lt;honey&gt;</title><year>1950</year><tags><tag>x</tag></tags><notes>a</notes><notes>b</notes>",
        r#"<page><page>1</page></page><author born="1900">"#,
        r#"<name xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:nil="true"></name></author>"#,
        r#"<m:cost xmlns:m="urn:money">1.50</m:cost></Book>"#,
    ];
    assert_eq!(built("3.1.0", schemas.clone(), book), expected.concat());
    assert_eq!(built("3.1.0", schemas, json!({"body": "<Book/>"})), "application/xml <Book/>");
}

#[test]
fn node_types_are_those_of_openapi_3_2() {
    let node = |kind| json!({"xml": {"nodeType": kind}});
    let schemas = json!({
        "Person": {"properties": {"role": node("attribute"), "name": node("text")}},
        "A": {"properties": {
            "owner": to("Person"),
            "buyer": {"$ref": "#/components/schemas/Person", "xml": {"nodeType": "element"}},
            "extra": {"xml": {"nodeType": "none"}, "properties": {"script": node("cdata")}},
            "line": {"type": "array", "xml": {"nodeType": "element"}, "prefixItems": [node("text"), {"xml": {"name": "b"}}]},
        }},
    });
    let value = json!({"owner": {"role": "a", "name": "Ada"}, "buyer": {"name": "Aoi"}, "extra": {"script": "a]]>b"}, "line": ["up ", 2]});
    assert_eq!(
        built("3.2.0", schemas, value),
        r#"<A><Person role="a">Ada</Person><buyer><Person>Aoi</Person></buyer><![CDATA[a]]]]><![CDATA[>b]]><line>up <b>2</b></line></A>"#
    );
}

#[test]
fn a_list_or_a_member_of_a_union_can_be_the_document() {
    let schemas = |root| json!({"A": root, "Cat": {"properties": {"purrs": {}}}, "Dog": {"properties": {"barks": {}}, "xml": {"name": "dog"}}});
    let pets = json!({"type": "array", "items": {"oneOf": [to("Cat"), to("Dog")]}});
    assert_eq!(
        built("3.0.3", schemas(pets), json!({"body": [{"barks": true}, {"purrs": 1}]})),
        "<A><dog><barks>true</barks></dog><Cat><purrs>1</purrs></Cat></A>"
    );
}

#[test]
fn a_schema_with_no_name_is_an_envelope_or_a_payload() {
    let upstream = Upstream::answering(json!({}));
    let unnamed = |root, arguments| {
        sent(&mut serve(&upstream, "3.0.3", root, json!({})).1, &upstream, &arguments).replace(OPENING, "")
    };
    let lists = json!({"properties": {
        "TagSet": {"type": "array", "items": {"xml": {"name": "Tag"}}},
        "Rules": {"type": "array", "items": {}, "xml": {"wrapped": false, "name": "Rule"}},
    }});
    assert_eq!(
        unnamed(json!({"properties": {"Setup": lists}}), json!({"Setup": {"TagSet": [1], "Rules": [2]}})),
        "<Setup><TagSet><Tag>1</Tag></TagSet><Rule>2</Rule></Setup>"
    );
    let payload = json!({"properties": {"Body": {"type": "string"}, "meta": {}}});
    assert_has(&unnamed(payload.clone(), json!({"Body": "hello"})), &["Body is not an argument"]);
    assert_eq!(unnamed(payload, json!({"body": "hello"})), "application/xml hello");
}

#[test]
fn what_xml_cannot_hold_is_refused() {
    let schemas = json!({"A": {"properties": {"a": {}}, "additionalProperties": true}});
    assert_has(&built("3.1.0", schemas.clone(), json!({"a": "\u{1}"})), &["XML cannot hold the character '\\u{1}'"]);
    assert_has(&built("3.1.0", schemas, json!({"b><c": 1})), &["\"b><c\" cannot be the name"]);
}

#[test]
fn any_text_is_read_back_as_it_was_given() {
    let upstream = Upstream::answering(json!({}));
    let root = json!({"xml": {"name": "r"}, "properties": {"a": {"xml": {"attribute": true}}, "e": {}}});
    let (_sandbox, client) = serve(&upstream, "3.1.0", root, json!({}));
    let (client, fields) = (RefCell::new(client), ["r.@a".to_owned(), "r.e".to_owned()]);
    let outcome = TestRunner::new(seeded(48)).run(&r#"x[]<>&'"é;#a \t\r\n-]{0,12}"#, |text| {
        client.borrow_mut().call("it", json!({"a": text, "e": text})).unwrap();
        let (xml, request) = (upstream.last().text(), Request { fields: &fields, ..Request::default() });
        let read: Value = export(&Body::parse(&xml, Media::Xml), &request, Format::Json).unwrap().text.parse().unwrap();
        assert_eq!(read["data"], json!({"r.@a": text, "r.e": text}));
        Ok(())
    });
    outcome.unwrap();
}
