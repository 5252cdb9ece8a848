//! Telling lists from records, their totals, and joining pages.

use apilens_shape::{Body, List, Media, join};
use serde_json::{Value, json};

use crate::{order, orders};

fn list(body: &Value) -> Option<List> {
    Body::parse(&body.to_string(), Media::Json).list()
}

fn joined(pages: &[&str], media: Media) -> Option<String> {
    let pages: Vec<_> = pages.iter().map(|page| Body::parse(page, media)).collect();
    let found = || pages.iter().filter_map(|page| page.page(|| true));
    let first = found().find(|page| page.list.len > 0).or_else(|| found().find(|page| page.is_list))?;
    join(&pages, &first.path?, &[])
}

#[test]
fn finds_records_and_totals_in_envelopes() {
    let rows = json!([{"id": 1}, {"id": 2}]);
    for (body, total) in [
        (rows.clone(), None),
        (json!({"object": "list", "data": rows, "has_more": true, "url": "/v1/orders"}), None),
        (json!({"ok": true, "members": rows, "response_metadata": {"next_cursor": "c"}}), None),
        (json!({"expand": "names", "startAt": 0, "maxResults": 2, "total": 9, "issues": rows}), Some(9)),
        (json!({"@odata.count": 9, "value": rows}), Some(9)),
        (json!({"count": 2, "orders": rows}), None),
        (json!({"total_pages": 9, "total_amount": 70, "orders": rows}), None),
        (json!({"totalOrders": "9", "orders": rows}), Some(9)),
        (json!({"_shards": {"total": 5}, "hits": {"total": {"value": 9, "relation": "eq"}, "hits": rows}}), Some(9)),
        (json!({"_shards": {"total": 5}, "hits": {"total": {"value": 9, "relation": "gte"}, "hits": rows}}), None),
        (json!({"data": {"shop": {"orders": {"totalCount": 9, "edges": rows, "pageInfo": {}}}}}), Some(9)),
        (json!({"data": rows, "included": orders(5), "meta": {"pagination": {"total": 9}}}), Some(9)),
        (json!({"feed": {"id": "f", "title": "News", "entry": [order(0), {"id": 2}]}}), None),
        (json!({"pages": rows, "next": "c"}), None),
        (json!([{"page": 1, "total": 9}, rows]), Some(9)),
        (json!([rows, {"page": 1}]), None),
        (json!({"result": {"u1": {"id": 1}, "u2": {"id": 2}}}), None),
    ] {
        let list = list(&body).unwrap_or_else(|| panic!("no list in {body}"));
        assert_eq!((list.len, list.last, list.total), (2, Some(json!({"id": 2})), total), "{body}");
    }
}

#[test]
fn a_record_that_holds_an_array_is_no_list() {
    for body in [
        json!({"id": 7, "status": "paid", "total": 4900, "items": [{"sku": "a"}]}),
        json!({"id": 7, "next_payment": "2026-09-01", "items": orders(3)}),
        json!({"name": "Ada", "tags": ["a", "b"]}),
        json!({"id": 7, "title": "A book", "page_count": 300, "authors": []}),
        json!({"data": {"id": "1", "attributes": {"name": "Ada"}}, "included": orders(5)}),
        json!({"type": "Feature", "properties": {"name": "A"}, "geometry": {"coordinates": [[1, 2], [3, 4]]}}),
        json!({"kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": [{"image": "web"}]}}),
        json!("text"),
        json!({}),
    ] {
        assert_eq!(list(&body), None, "{body}");
    }
}

#[test]
fn a_lone_identifier_does_not_make_lists_a_record() {
    assert_eq!(list(&json!({"id": 7, "cast": orders(12), "crew": orders(9)})).map(|list| list.len), Some(12));
}

#[test]
fn a_page_of_links_is_a_list() {
    assert_eq!(list(&json!({"offset": 0, "links": orders(12)})).map(|list| list.len), Some(12));
}

#[test]
fn the_envelope_is_the_body_without_its_records() {
    let page = list(&json!({"page": {"orders": [], "next": "c"}, "ok": true})).unwrap();
    assert_eq!((page.len, page.last, page.envelope), (0, None, json!({"page": {"next": "c"}, "ok": true})));
    assert_eq!(list(&json!([1])).unwrap().envelope, Value::Null);
}

#[test]
fn joins_records_into_the_last_envelope() {
    let pages = [r#"{"data": [{"n": 1.50}], "next": "b"}"#, r#"{"data":[ ]}"#, r#"{"data":[{"n":2}],"next":null}"#];
    assert_eq!(joined(&pages, Media::Json).unwrap(), r#"{"data":[{"n": 1.50},{"n":2}],"next":null}"#);
    assert_eq!(joined(&["n\n1\n", "n\n2\n"], Media::Csv).unwrap(), r#"[{"n":"1"},{"n":"2"}]"#);
}

#[test]
fn joins_past_a_page_that_leaves_its_records_out() {
    assert_eq!(joined(&[r#"{"items":[{"n":1}]}"#, "{}"], Media::Json).unwrap(), r#"{"items":[{"n":1}]}"#);
}

#[test]
fn refuses_to_join_pages_that_differ() {
    assert_eq!(joined(&[r#"{"items":[{"n":1}]}"#, r#"{"other":[{"n":2}]}"#], Media::Json), None);
    assert_eq!(joined(&["[1]", "<html>"], Media::Json), None);
    assert_eq!(joined(&[], Media::Json), None);
}

#[test]
fn joining_keeps_every_pages_companion_records_and_no_stale_cursor() {
    let pages = [
        r#"{"next":"a"}"#,
        r#"{"data":[{"n":1}],"included":[{"u":1},{"u":2}],"links":[{"rel":"next"}],"next":"b"}"#,
        r#"{"data":[{"n":2}],"included":[{"u":2},{"u":3}]}"#,
    ];
    let whole = r#"{"data":[{"n":1},{"n":2}],"included":[{"u":1},{"u":2},{"u":3}]}"#;
    assert_eq!(joined(&pages, Media::Json).unwrap(), whole);
}

#[test]
fn an_xml_page_may_have_one_record_or_none() {
    let pages = [
        "<r><set><item><n>1</n></item><item><n>2</n></item></set></r>",
        "<r><set><item><n>3</n></item></set></r>",
        "<r><set/></r>",
    ];
    assert_eq!(joined(&pages, Media::Xml).unwrap(), r#"{"r":{"set":{"item":[{"n":"1"},{"n":"2"},{"n":"3"}]}}}"#);
}
