//! Output for scripts.

use apilens_shape::{Body, Completeness, Format, Media, Request, View, count_tokens, export};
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
            "status": "200 OK", "data": body, "truncated": false, "total": 900, "complete": false, "headers": {},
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
    assert_eq!(result["data"], json!({"orders": [order(1), order(2), "…[+47]"]}));
    assert_eq!(result["_omitted"], json!(["rows 1-1", "rows 4-50"]));
    assert_eq!((&result["truncated"], &result["result"]), (&json!(true), &json!(HANDLE)));
}

#[test]
fn json_with_a_budget_drops_whole_values() {
    let budgeted = Request { budget: Some(200), ..request() };
    let result = as_json(&json!({"id": 1, "body": prose(500)}), &budgeted);
    assert_eq!((&result["data"], &result["_omitted"]), (&json!({"id": 1, "…+": 1}), &json!(["body"])));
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

#[test]
fn completeness_reaches_json_and_the_heading() {
    for (completeness, complete, heading) in [
        (None, json!(null), "rows 1-2 of 2\n"),
        (Some(Completeness::Complete), json!(true), "rows 1-2 of 2\n"),
        (Some(Completeness::Partial), json!(false), "rows 1-2 of 2 fetched\n"),
        (Some(Completeness::Unknown), json!(null), "rows 1-2 of 2 fetched\n"),
    ] {
        let (body, fields) = (json!([{"id": 1}, {"id": 2}]), strings(&["id"]));
        let request = Request { completeness, fields: &fields, ..request() };
        assert_eq!(as_json(&body, &request)["complete"], complete);
        let text = crate::try_view(&body.to_string(), Media::Json, &request).unwrap().text;
        assert!(text.contains(heading), "{text}");
    }
}

#[test]
fn json_has_the_headers() {
    let headers = [("vary", "a"), ("etag", "1"), ("vary", "b")].map(|(name, value)| (name.into(), value.into()));
    let result = as_json(&json!(1), &Request { headers: &headers, ..request() });
    assert_eq!(result["headers"], json!({"vary": "a, b", "etag": "1"}));
}
