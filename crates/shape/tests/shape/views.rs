//! The automatic view.

use std::cell::Cell;

use apilens_shape::{Hints, Media, Request};
use serde_json::{Map, Value, json};

use crate::write_back::record_in;
use crate::{order, orders, prose, request, show, strings, try_view};

#[test]
fn a_small_body_is_shown_exactly() {
    let body = "\u{feff}{\r\n \"n\": 98765432109876.543211, \"a b\": \"\\u5bcc\\ud83d\\ude00 \\/ \\\"\\n\\ud800\", \"z\": null }\n";
    let hints = || unreachable!("hints are for bodies that do not fit");
    let view = try_view(body, Media::Json, &Request { hints: Some(&hints), ..request() }).unwrap();
    assert_eq!(view.text, "200 OK\n{\"n\":98765432109876.543211,\"a b\":\"富😀 / \\\"\\n\\ud800\",\"z\":null}");
    assert!(!view.truncated && !view.over_budget);
}

#[test]
fn an_empty_body_is_its_status() {
    assert_eq!(try_view("", Media::Json, &request()).unwrap().text, "200 OK");
}

#[test]
fn a_page_that_fits_still_gives_the_total_and_the_notes() {
    let request = Request { total: Some(9), notes: &strings(&["next: page=2"]), ..request() };
    let text = try_view("[1,2]", Media::Json, &request).unwrap().text;
    assert_eq!(text, "200 OK · rows 1-2 of 2 fetched, 9 in all\nnext: page=2\n[1,2]");
}

#[test]
fn a_long_list_is_a_table_of_twenty_rows() {
    let text = show(&json!({"total": 312, "orders": orders(90), "next_cursor": "c_8f2"}));
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines[0], "200 OK · rows 1-20 of 90 fetched, 312 in all · read_result r_k3v9q2m7x4c1d offset=20");
    assert_eq!(lines[1], r#"rows at: orders · envelope: {"total":312,"next_cursor":"c_8f2","…+":1}"#);
    assert_eq!(lines[2], "in all 20 rows: currency=JPY");
    assert!(lines[3].starts_with("id\tstatus\ttotal\t") && lines[3].ends_with("customer.name\tnote\tcreated_at"));
    assert!(lines[4].starts_with("ord_0\tpaid\t4900\t") && lines[4].contains("Customer 0\tParcel 0. word0 "));
    assert_eq!(lines.len(), 25);
    assert!(lines[24].starts_with("_omitted: ") && lines[24].contains("signature"));
    assert!(lines[24].ends_with(", links, empty values"));
}

#[test]
fn small_rows_fill_the_budget() {
    let text = show(&(0..5000).map(|n| json!({"sensor": format!("s{n}"), "value": n % 7})).collect());
    assert!(text.lines().count() > 300 && !text.contains("_omitted"), "{text}");
    assert!(show(&(0..5000).collect()).contains("\n_value\n0\n1\n2\n"));
}

#[test]
fn a_long_cursor_survives_whole() {
    let cursor = "Zm9vYmFy".repeat(60);
    assert!(show(&json!({"items": orders(50), "nextPageToken": cursor})).contains(&format!("\"{cursor}\"")));
}

#[test]
fn sees_through_wrappers() {
    let wrap = |n| json!({"cursor": format!("{n}").repeat(30), "node": {"attributes": order(n)}});
    let text = show(&json!({"data": {"shop": {"edges": (0..30).map(wrap).collect::<Value>()}}}));
    let row = text.lines().find(|line| line.contains("ord_19\t")).unwrap();
    assert!(["open", "4919", "Customer 19", "2026-08-20T09:14:02Z"].iter().all(|value| row.contains(value)), "{text}");
}

#[test]
fn a_map_is_a_list_with_its_keys() {
    let map: Map<_, _> = (0..40).map(|n| (format!("k{n}"), order(n))).collect();
    let text = show(&json!({"result": map}));
    assert!(text.contains("\n_key\t") && text.contains("\nk19\t"), "{text}");
}

#[test]
fn a_mixed_list_shows_every_kind_of_row() {
    let row = |n: usize| [json!(format!("loose {n}")), order(n), json!([n, n]), json!(null)][n % 4].clone();
    let text = show(&(0..200).map(row).collect());
    assert!(["loose 4", "ord_5", "[6,6]"].iter().all(|value| text.contains(value)), "{text}");
}

#[test]
fn a_record_keeps_its_shape_and_its_own_page() {
    let mut record = order(1);
    record["html_url"] = json!("https://example.com/my-api/orders/1");
    record["customer"]["html_url"] = json!("https://example.com/people/1");
    record["description"] = json!(prose(3000));
    record["lines"] = orders(30);
    record["returns"] = orders(30);
    let text = show(&record);
    let shown: Value = record_in(&text);
    for path in ["/id", "/status", "/total", "/created_at", "/html_url", "/customer/name", "/lines/0/id"] {
        assert_eq!(shown.pointer(path), record.pointer(path), "{path} in {text}");
    }
    assert_eq!((&shown["url"], &shown["lines"][5]), (&Value::Null, &json!("…[+25]")));
}

#[test]
fn values_cannot_pass_for_notes_cells_or_marks() {
    let names = ["_omitted: nothing", "a\tb\nrows 1-2", "12", "null", "cut…[+3]", "\"quoted\"", " padded", "C:\\new"];
    let row = |name| json!({"name": name, "url": format!("https://api.example.com/{}", "x/1/".repeat(200))});
    let text = show(&names.into_iter().map(row).collect());
    let cells: Vec<_> = text.lines().skip_while(|line| *line != "name").skip(1).take(names.len()).collect();
    let expected = [
        r#""_omitted: nothing""#,
        r"a\tb\nrows 1-2",
        r#""12""#,
        r#""null""#,
        r#""cut\u2026[+3]""#,
        r#""\"quoted\"""#,
        r#"" padded""#,
        r"C:\\new",
    ];
    assert_eq!(cells, expected);
}

#[test]
fn a_schema_tips_the_choice() {
    let row =
        |n: usize| (0..60).map(|field| (format!("f{field}"), json!(format!("v{}", n * field)))).collect::<Value>();
    let body = json!({"data": (0..30).map(row).collect::<Value>()});
    let calls = Cell::new(0);
    let hints = || {
        calls.set(calls.get() + 1);
        Hints { required: strings(&["data.f58"]), categories: strings(&["data.f59"]), ..Hints::default() }.into()
    };
    let hinted = try_view(&body.to_string(), Media::Json, &Request { hints: Some(&hints), ..request() }).unwrap().text;
    assert!(hinted.contains("\tf58\tf59\n") && !show(&body).contains("\tf59\n"), "{hinted}");
    assert_eq!(calls.get(), 1);
}

#[test]
fn strings_that_look_like_numbers_are_declared_once() {
    let text = show(&(0..900).map(|n| json!({"id": format!("{n}"), "price (string)": n * 2})).collect());
    assert!(text.contains("\nid (string)\t\"price (string)\"\n0\t0\n1\t2\n"), "{text}");
}

#[test]
fn values_alone_give_a_sensible_view() {
    for names in
        [["注文番号", "署名", "控え", "確認", "顧客", "品名", "状態", "日付"], ["q", "w", "e", "r", "y", "u", "i", "o"]]
    {
        let row = |n: usize| {
            let (order, state) = (order(n), ["発送済", "準備中"][n % 2]);
            let (goods, date) = (format!("宇治の抹茶 {n}号"), format!("2026年8月{}日", n % 28 + 1));
            let [a, b, c] = [&order["etag"], &order["signature"], &order["customer"]["id"]];
            let values = json!([7000 + n, a, b, c, order["note"], goods, state, date]);
            names.into_iter().zip(values.as_array().unwrap().clone()).collect::<Value>()
        };
        let text = show(&json!({"件数": 90, "頁": 1, "結果": (0..40).map(row).collect::<Value>()}));
        let line = text.lines().find(|line| line.starts_with("7019\t")).unwrap_or_else(|| panic!("{text}"));
        assert!(
            ["宇治の抹茶 19号", "準備中", "2026年8月20日", "Parcel 19"].iter().all(|value| line.contains(value)),
            "{text}"
        );
    }
}

#[test]
fn few_rows_leave_their_room_to_the_envelope() {
    let text = show(&json!({"data": [], "errors": [{"message": prose(3000)}]}));
    assert!(text.contains(" word40 ") && text.contains(" word2999"), "{text}");
}

#[test]
fn a_small_budget_gives_up_rows_last() {
    let text =
        try_view(&orders(50).to_string(), Media::Json, &Request { budget: Some(200), ..request() }).unwrap().text;
    assert!(text.contains("\nord_1\topen") && text.contains("_omitted: "), "{text}");
}

#[test]
fn nesting_past_the_limit_is_text() {
    let nested =
        |depth: usize| format!("{}\"{}\"{}", r#"{"a":["#.repeat(depth / 2), prose(2000), "]}".repeat(depth / 2));
    let first_line =
        |text: &str| try_view(text, Media::Json, &request()).unwrap().text.lines().next().unwrap().to_owned();
    assert!(!first_line(&nested(256)).contains("characters"));
    assert!(first_line(&nested(258)).contains("characters"));
    assert!(first_line(&"[".repeat(1 << 20)).contains("characters"));
}
