//! Output for scripts.

use apilens_shape::{Body, Format, Media, Request, View, count_tokens, export};
use serde_json::{Value, json};

use crate::{HANDLE, order, orders, prose, request, strings};

fn run(body: &Value, request: &Request, format: Format) -> View {
    let view = export(&Body::parse(&body.to_string(), Media::Json), request, format).unwrap();
    assert!(request.budget.is_none_or(|budget| count_tokens(&view.text) <= budget));
    view
}

fn as_json(body: &Value, request: &Request) -> Value {
    serde_json::from_str(&run(body, request, Format::Json).text).unwrap()
}

#[test]
fn json_without_a_budget_holds_everything() {
    let body = json!({"total": 900, "orders": orders(200)});
    assert_eq!(
        as_json(&body, &Request { notes: &strings(&["more: page=2"]), ..request() }),
        json!({
            "status": "200 OK", "data": body, "truncated": false, "total": 900,
            "_omitted": [], "result": null, "notes": ["more: page=2"],
        })
    );
}

#[test]
fn json_with_fields_is_flat() {
    let body = json!({"orders": orders(1), "next": "c"});
    let result = as_json(&body, &Request { fields: &strings(&["id", "customer.name", "next"]), ..request() });
    assert_eq!(result["data"], json!([{"id": "ord_0", "customer.name": "Customer 0"}]));
    assert_eq!(result["envelope"], json!({"next": "c"}));
}

#[test]
fn json_with_a_budget_drops_whole_rows() {
    let result = as_json(&json!({"orders": orders(50)}), &Request { budget: Some(800), offset: 1, ..request() });
    assert_eq!(result["data"], json!({"orders": [order(1), order(2)]}));
    assert_eq!(result["_omitted"], json!(["rows 1-1", "rows 4-50"]));
    assert_eq!((&result["truncated"], &result["result"]), (&json!(true), &json!(HANDLE)));
}

#[test]
fn json_with_a_budget_drops_whole_values() {
    let budgeted = Request { budget: Some(200), ..request() };
    let result = as_json(&json!({"id": 1, "body": prose(500)}), &budgeted);
    assert_eq!((&result["data"], &result["_omitted"]), (&json!({"id": 1}), &json!(["body"])));
    let result = as_json(&json!(prose(500)), &budgeted);
    assert_eq!((&result["data"], &result["truncated"]), (&Value::Null, &json!(true)));
}

#[test]
fn csv_has_every_field_and_no_formulas() {
    let body = json!([{"a": "=1+1", "b": {"c": -5, "@d": "x,\"y\"\n"}}, {"a": " @x", "e": [1, 2], "b": {"c": "-5"}}]);
    let view = run(&body, &request(), Format::Csv);
    assert_eq!(view.text, "a,b.c,b.@d,e\n'=1+1,-5,\"x,\"\"y\"\"\n\",\n' @x,-5,,\"[1,2]\"\n");
    assert!(view.remarks.is_empty());
    assert_eq!(run(&json!({"=a": null}), &request(), Format::Csv).text, "'=a\n\"\"\n");
}

#[test]
fn csv_says_what_it_left_out() {
    let request = Request { budget: Some(100), fields: &strings(&["id"]), ..request() };
    let view = run(&json!({"total": 900, "orders": orders(50)}), &request, Format::Csv);
    let rows = view.text.lines().count() - 1;
    assert!(view.truncated && view.text.starts_with("id\nord_0\n"));
    assert_eq!(view.remarks, [format!("truncated: rows 1-{rows} of 50 fetched, 900 in all · result {HANDLE}")]);
}
