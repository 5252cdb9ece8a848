//! What the answers hold.

use serde_json::{Value, json};

use super::{body, call, returning, with_paths};
use crate::support::{SAMPLE, Sandbox, snapshot};

fn shop(arguments: &[&str]) -> Value {
    body(&Sandbox::new(), SAMPLE, arguments)
}

fn rows(arguments: &[&str]) -> Vec<Value> {
    shop(&[arguments, &["limit=100"]].concat())["data"].as_array().unwrap().clone()
}

#[test]
fn the_sample_keeps_its_data() {
    let customer = shop(&["customers_get", "customer_id=cus_1002"]);
    let shown = ["name", "email", "tier", "created_at"].map(|field| customer[field].as_str().unwrap());
    assert_eq!(shown, ["Ben Sample", "ben.sample@example.com", "plus", "2025-01-01T22:04:54Z"]);
}

#[test]
fn a_record_is_the_same_in_a_list_by_id_and_within_another() {
    let order = &rows(&["orders_list"])[37];
    assert_eq!(&shop(&["orders_get", &format!("order_id={}", order["id"].as_str().unwrap())]), order);
    let customer = shop(&["customers_get", &format!("customer_id={}", order["customer"]["id"].as_str().unwrap())]);
    for (field, value) in order["customer"].as_object().unwrap() {
        assert_eq!(&customer[field], value, "{field}");
    }
}

#[test]
fn filters_pick_from_the_whole_list() {
    type Test = fn(&Value) -> bool;
    let cases: [(&[&str], Test); 5] = [
        (&["orders_list", "status=paid"], |order| order["status"] == "paid"),
        (&["orders_list", "customer_id=cus_1005"], |order| order["customer"]["id"] == "cus_1005"),
        (&["customers_list_orders", "customer_id=cus_1005"], |order| order["customer"]["id"] == "cus_1005"),
        (&["orders_list", "min_total=30000"], |order| order["total"].as_u64() >= Some(30_000)),
        (&["orders_list", "created_before=2025-01-10T00:00:00Z"], |order| {
            order["created_at"].as_str() < Some("2025-01-10")
        }),
    ];
    let all = rows(&["orders_list"]);
    for (arguments, test) in cases {
        let expected: Vec<_> = all.iter().filter(|order| test(order)).cloned().collect();
        assert!((1..all.len()).contains(&expected.len()), "{arguments:?}");
        assert_eq!(rows(arguments), expected, "{arguments:?}");
        assert_eq!(shop(arguments)["total"], expected.len());
    }
    assert!(rows(&["customers_list", "email=nobody@example.com"]).is_empty());
}

#[test]
fn path_values_and_a_write_are_echoed() {
    assert_eq!(shop(&["orders_get", "order_id=注文 1"])["id"], "注文 1");
    assert!(rows(&["customers_list_orders", "customer_id=me"]).iter().all(|order| order["customer"]["id"] == "me"));

    let items = r#"items=[{"product_id":"pro_1002","quantity":7},{"product_id":"pro_1001"}]"#;
    let order = shop(&["orders_create", "customer_id=cus_1002", items]);
    assert_eq!((&order["id"], &order["customer"]["name"]), (&json!("ord_1051"), &json!("Ben Sample")));
    assert_eq!(
        (&order["items"][0]["quantity"], &order["items"][1]["product_name"]),
        (&json!(7), &json!("Walnut lamp"))
    );

    let mut expected = shop(&["tickets_get", "ticket_id=tic_1003"]);
    expected["priority"] = "urgent".into();
    assert_eq!(shop(&["tickets_update", "ticket_id=tic_1003", "priority=urgent"]), expected);
}

#[test]
fn a_form_is_echoed_in_its_types_and_without_its_secrets() {
    let fields = json!({"type": "object", "properties": {"age": {"type": "integer"}, "password": {"type": "string", "writeOnly": true}}});
    let mut create = returning("create", json!({"schema": {"type": "object", "properties": {"data": fields}}}));
    create["requestBody"] = json!({"content": {"application/x-www-form-urlencoded": {"schema": fields}}});
    let sandbox = with_paths(json!({"/users": {"post": create}}));
    assert_eq!(body(&sandbox, "api.json", &["create", "age=7", "password=x"]), json!({"data": {"age": 7}}));
}

#[test]
fn examples_come_first_and_are_varied_to_fill_a_list() {
    let listed = json!([{"id": 7, "title": "Seven", "kind": "bug"}]);
    let sandbox = with_paths(json!({
        "/issues": {"get": returning("list", json!({"example": listed}))},
        "/issues/{id}": {"get": returning("get", json!({"example": {"id": 1, "title": "One", "kind": "bug", "locked": true}}))},
    }));
    assert_eq!(body(&sandbox, "api.json", &["list"]), listed);
    let three = body(&sandbox, "api.json", &["list", "--mock-size", "3"]);
    assert_eq!([0, 1, 2].map(|row| three[row]["id"].as_u64().unwrap()), [7, 8, 9]);
    let expected = json!({"id": 9, "title": three[2]["title"], "kind": "bug", "locked": true});
    assert_eq!(body(&sandbox, "api.json", &["get", "id=9"]), expected);
}

#[test]
fn an_example_of_a_free_form_schema_keeps_its_fields() {
    let content = json!({"schema": {"type": "object"}, "example": {"path": "a", "size": 3}});
    let sandbox = with_paths(json!({"/files/{path}": {"get": returning("get", content)}}));
    assert_eq!(body(&sandbox, "api.json", &["get", "path=b"]), json!({"path": "b", "size": 3}));
}

#[test]
fn the_status_and_media_type_are_the_documents() {
    let record = json!({"type": "object", "properties": {"note": {"const": "a<b"}}});
    let answering = |name: &str, status: &str, media: &str, schema: &Value| json!({"get": {"operationId": name, "responses": {status: {"description": "", "content": {media: {"schema": schema}}}}}});
    let sandbox = with_paths(json!({
        "/notes/a": answering("range", "2XX", "application/json", &record),
        "/notes": answering("xml", "202", "application/xml", &record),
        "/c": answering("csv", "200", "text/csv", &json!({"type": "array", "items": record, "maxItems": 2})),
        "/d": answering("file", "200", "application/pdf", &json!({"type": "string", "format": "binary"})),
        "/e": answering("none", "204", "application/json", &record),
    }));
    let shown = |name| call(&sandbox, "api.json", &[name]).ok();
    snapshot!(shown("range"), @r#"
    200 OK
    mocked: nothing was sent
    {"note":"a<b"}
    "#);
    snapshot!(shown("xml"), @"
    202 Accepted
    mocked: nothing was sent

    <note><note>a&lt;b</note></note>
    ");
    assert_eq!(call(&sandbox, "api.json", &["csv", "--raw"]).ok().lines().collect::<Vec<_>>(), ["note", "a<b", "a<b"]);
    snapshot!(shown("file"), @"
    200 OK · application/pdf, 6 bytes, not text · result [HANDLE]
    mocked: nothing was sent
    ");
    snapshot!(shown("none"), @"
    204 No Content
    mocked: nothing was sent
    ");
}
