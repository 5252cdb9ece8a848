//! Reaching everything through `fields` and `offset`.

use apilens_shape::{Error, Media, Request};
use serde_json::{Value, json};

use crate::write_back::record_in;
use crate::{next_offset, order, orders, prose, read, request, strings, try_view};

/// Reads a long string by following each view's own advice.
fn read_text(body: &Value, fields: &[&str]) -> String {
    let (mut text, mut offset) = (String::new(), Some(0));
    while let Some(start) = offset {
        let view = read(body, fields, start).unwrap();
        let (_, part) = view.split_once("\n\n").unwrap();
        offset = next_offset(&view);
        text.push_str(if offset.is_some() { part.rsplit_once("…[+").unwrap().0 } else { part });
    }
    text
}

#[test]
fn fields_are_shown_even_when_null_and_reach_the_envelope() {
    let body = json!({"orders": orders(2), "meta": {"next": "c"}});
    assert_eq!(
        read(&body, &["id", "cancelled_at", "orders.customer.name", "meta.next"], 0).unwrap(),
        "200 OK · rows 1-2 of 2\nrows at: orders · envelope: {\"meta.next\":\"c\"}\nid\tcancelled_at\torders.customer.name\n\
         ord_0\tnull\tCustomer 0\nord_1\tnull\tCustomer 1"
    );
}

#[test]
fn paths_pass_through_arrays_and_dotted_keys() {
    let body =
        json!({"id": 1, "name": "A", "lines": [{"sku": "a"}, {}], "labels": {"app.io/name": "web"}, "lead": null});
    assert_eq!(
        read(&body, &["lines.sku", "lines[0].sku", ".lines[].sku", "labels.app.io/name", "lead.name"], 0).unwrap(),
        r#"200 OK
{"lines.sku":["a",null],"lines[0].sku":"a",".lines[].sku":["a",null],"labels.app.io/name":"web","lead.name":null}"#
    );
}

#[test]
fn an_unknown_field_lists_the_real_ones() {
    let message = read(&orders(3), &["id", "customer.nmae"], 0).unwrap_err().to_string();
    assert!(message.starts_with("no field \"customer.nmae\"; the fields are: customer.name customer.id"), "{message}");
    let message = read(&json!({"orders": orders(3), "next": "c"}), &["state"], 0).unwrap_err().to_string();
    assert!(message.contains(" status ") && message.ends_with(" next"), "{message}");
    assert_eq!(read(&json!("text"), &["a"], 0), Err(Error::NoFields));
}

#[test]
fn a_field_that_only_a_late_row_has_is_known() {
    let mut body = orders(300);
    body[299]["refund"] = json!(5);
    assert!(read(&body, &["refund"], 0).unwrap().contains("\nrefund\nnull\n"));
    assert!(read(&body, &["refund"], 299).unwrap().ends_with("\nrefund\n5"));
}

#[test]
fn an_empty_list_has_any_field() {
    assert_eq!(read(&json!({"data": []}), &["id"], 0).unwrap(), "200 OK · no rows\nrows at: data\nid");
}

#[test]
fn offsets_reach_every_row_whole() {
    let body = orders(50);
    let (mut rows, mut offset) = (Vec::new(), Some(0));
    while let Some(start) = offset {
        let view = read(&body, &["id", "note"], start).unwrap();
        rows.extend(view.lines().filter(|line| line.starts_with("ord_")).map(String::from));
        offset = next_offset(&view);
    }
    let expected: Vec<_> = (0..50).map(|n| format!("ord_{n}\t{}", order(n)["note"].as_str().unwrap())).collect();
    assert_eq!(rows, expected);
    assert_eq!(read(&body, &[], 50), Err(Error::PastTheEnd { offset: 50, len: 50, unit: "rows" }));
}

#[test]
fn a_long_string_is_reached_as_the_view_says() {
    let long = format!("{}\n\"富士山\"\t{}", prose(1500), prose(1500));
    assert_eq!(read_text(&json!(long), &[]), long);

    let record = json!({"id": 1, "name": "A", "post": {"body": long}});
    assert!(read(&record, &[], 0).unwrap().contains(r#""post":{"body":"word0 "#));
    assert_eq!(read_text(&record, &["post.body"]), long);

    let list = json!({"posts": [{"body": "short"}, {"body": long}]});
    assert!(read(&list, &["body"], 1).unwrap().contains(r#"whole values: fields=["$.posts.1.body"]"#));
    assert_eq!(read_text(&list, &["$.posts.1.body"]), long);
}

#[test]
fn an_array_within_a_record_reads_as_a_list() {
    let record = json!({"id": 1, "name": "A", "lines": orders(60)});
    assert!(read(&record, &["lines"], 0).unwrap().contains("offset=20, same fields"));
    assert!(read(&record, &["lines"], 40).unwrap().contains("\nord_59\t"));
    assert!(read(&record, &["lines.id", "lines.total"], 59).unwrap().ends_with("\nord_59\t4959"));
    assert!(read(&record, &["status", "total"], 59).unwrap().ends_with("\nopen\t4959"));
    assert!(read(&record, &["id", "status"], 0).unwrap().contains("\nid\tstatus\nord_0\tpaid\n"));
    assert!(read(&record, &["id", "name"], 0).unwrap().ends_with(r#"{"id":1,"name":"A"}"#));
    assert!(matches!(read(&record, &["id", "state"], 0), Err(Error::UnknownField { .. })));
}

#[test]
fn advice_on_rows_within_a_record_can_be_followed() {
    let record = json!({"id": 1, "note": "A", "lines": orders(60)});
    for (fields, offset) in [(&[][..], 0), (&[], 20), (&["lines"], 0)] {
        assert!(read(&record, fields, offset).unwrap().contains(r#"whole values: fields=["lines.note"]"#));
    }
    assert!(read(&record, &["lines._value"], 0).unwrap().contains("\n{\"etag\":"));
    assert!(read(&record, &["lines.note"], 0).unwrap().contains(order(1)["note"].as_str().unwrap()));
}

#[test]
fn fields_that_do_not_fit_are_all_shown_in_part() {
    let record = json!({"id": 1, "a": prose(2000), "b": format!("B {}", prose(2000)), "c": null, "d": 4});
    let text = read(&record, &["a", "b", "c"], 0).unwrap();
    let shown: Value = record_in(&text);
    assert_eq!(shown.as_object().unwrap().keys().collect::<Vec<_>>(), ["a", "b", "c"]);
    assert_eq!(read(&record, &["a", "b"], 5), Err(Error::NothingToOffset));
}

#[test]
fn a_stream_is_read_at_any_row() {
    let lines: String = (0..3000).map(|n| format!("{}\n", json!({"n": n, "text": format!("line {n}")}))).collect();
    let read = |fields: &[&str], offset| {
        try_view(&lines, Media::JsonLines, &Request { fields: &strings(fields), offset, ..request() }).unwrap().text
    };
    assert!(read(&["text"], 2999).ends_with("row 3000 of 3000 · read_result r_k3v9q2m7x4c1d\ntext\nline 2999"));
    assert!(read(&["$.2500.text"], 0).ends_with(r#"{"$.2500.text":"line 2500"}"#));
    assert!(read(&["$.2500.text"], 5).ends_with("\n\n2500"));
}

#[test]
fn a_last_name_that_is_unique_stands_for_its_path() {
    let row = |n: usize| json!({"id": n, "from": {"id": 9, "address": {"city": "Kyoto", "zip": 1}}, "to": {"zip": 2}});
    let body = json!({"parcels": [row(1), row(2)]});
    assert!(read(&body, &["id", "city"], 0).unwrap().ends_with("\nid\tfrom.address.city\n1\tKyoto\n2\tKyoto"));
    assert!(read(&row(1), &["address.city"], 0).unwrap().ends_with(r#"{"from.address.city":"Kyoto"}"#));
    let ambiguous = read(&body, &["zip"], 0).unwrap_err().to_string();
    assert_eq!(ambiguous, "no field \"zip\"; the fields are: from.address.zip to.zip");
}

#[test]
fn an_unknown_field_comes_with_the_values_of_the_known() {
    let error = read(&orders(900), &["id", "colour", "total"], 0).unwrap_err();
    let shown = &error.shown().unwrap().text;
    assert!(error.to_string().starts_with("no field \"colour\"") && shown.contains("\nord_1\t4901\n"), "{shown}");
    assert!(apilens_shape::count_tokens(&format!("{error}\n{shown}")) <= 2000);
    assert_eq!(read(&orders(3), &["colour"], 0).unwrap_err().shown(), None);
}

fn release(number: usize) -> Value {
    json!({"tag_name": format!("v{number}"), "body": format!("Opens {number}. {} Closes {number}.", prose(470))})
}

#[test]
fn prose_that_is_named_beside_other_fields_gives_way_before_rows() {
    for count in [4, 25] {
        let text = read(&(0..count).map(release).collect(), &["tag_name", "body"], 0).unwrap();
        assert!(text.starts_with(&format!("200 OK · rows 1-{count} of {count} · read_result")), "{text}");
        for (number, row) in text.lines().skip(3).enumerate() {
            assert!(row.starts_with(&format!("v{number}\tOpens {number}. ")), "{text}");
            assert!(row.contains("…[+") && row.ends_with(&format!("Closes {number}.")), "{text}");
        }
    }
}

#[test]
fn shortened_prose_comes_with_the_path_that_gives_it_whole() {
    let body = json!([{"tag_name": "v0", "body": "None"}, release(1), release(2), release(3)]);
    let text = read(&body, &["tag_name", "body"], 0).unwrap();
    assert_eq!(text.lines().nth(1), Some(r#"whole values: fields=["$.1.body"]"#));
    assert!(read(&body, &["$.1.body"], 0).unwrap().contains(&prose(470)));
}

#[test]
fn prose_of_one_record_is_shortened_beside_other_fields() {
    let text = read(&release(1), &["tag_name", "body"], 0).unwrap();
    assert!(text.contains(r#"{"tag_name":"v1","body":"Opens 1. "#) && text.contains(r#"Closes 1."}"#), "{text}");
    assert!(text.contains("…[+") && text.len() < 800, "{text}");
}

#[test]
fn prose_stays_whole_when_it_is_named_alone_or_with_a_budget() {
    for body in [release(0), (0..4).map(release).collect()] {
        let request = Request { fields: &strings(&["tag_name", "body"]), budget: Some(2000), ..request() };
        let with_budget = try_view(&body.to_string(), Media::Json, &request).unwrap().text;
        for text in [with_budget, read(&body, &["body"], 0).unwrap()] {
            assert!(text.contains(&prose(470)) && !text.contains("…[+"), "{text}");
        }
    }
}
