//! Lists that are laid out as something other than an array of objects in an envelope.

use apilens_shape::{Body, Format, Media, count_tokens, export, join};
use serde_json::{Value, json};

use crate::{order, orders, read, request, show};

const COLUMNS: [&str; 5] = ["etag", "id", "note", "signature", "total"];

fn cells(count: usize) -> Vec<Value> {
    (0..count).map(order).map(|order| COLUMNS.iter().map(|name| order[name].clone()).collect()).collect()
}

#[test]
fn rows_may_follow_their_envelope_in_an_array() {
    let body = json!([{"page": 1, "total": 312}, orders(50)]);
    let text = show(&body);
    assert!(text.contains("rows 1-20 of 50 fetched, 312 in all") && text.contains("\nord_19\t"), "{text}");
    assert!(text.contains(r#"rows at: "[1]" · envelope: {"page":1,"total":312}"#), "{text}");
    assert!(read(&body, &["id", "page"], 49).unwrap().ends_with("envelope: {\"page\":1}\nid\nord_49"));
    assert!(read(&body, &["$.[1].7.id"], 0).unwrap().ends_with(r#":"ord_7"}"#));

    let pages = [r#"[{"page":1},[{"n":1}]]"#, r#"[{"page":2},[{"n":2}]]"#].map(|page| Body::parse(page, Media::Json));
    assert_eq!(pages[0].list().unwrap().envelope, json!({"page": 1}));
    assert_eq!(join(&pages, "[1]", &[]).unwrap(), r#"[{"page":2},[{"n":1},{"n":2}]]"#);
}

#[test]
fn arrays_of_cells_take_the_names_of_their_columns() {
    let described: Value = COLUMNS.iter().map(|name| json!({"type": "text", "name": name})).collect();
    for body in [
        json!({"columns": COLUMNS, "rows": cells(50)}),
        json!({"meta": {"view": {"columns": described}}, "data": cells(50)}),
        json!({"results": [{"series": [{"name": "orders", "columns": COLUMNS, "values": cells(50)}]}]}),
        json!({"meta": {"columns": ["a", "b", "c", "d", "e"]}, "data": {"columns": COLUMNS, "rows": cells(50)}}),
        [json!(COLUMNS)].into_iter().chain(cells(50)).collect(),
    ] {
        let text = show(&body);
        assert!(text.contains("\nid\t") && text.contains("\nord_18\t") && text.contains("\t4918"), "{text}");
        assert!(read(&body, &["total", "id"], 49).unwrap().ends_with("\n4949\tord_49"));
        assert!(read(&body, &["totl"], 0).unwrap_err().to_string().contains("total etag id note signature"));
        let csv = export(&Body::parse(&body.to_string(), Media::Json), &request(), Format::Csv).unwrap().text;
        assert!(csv.starts_with("etag,id,note,signature,total\n"), "{csv}");
    }
}

#[test]
fn a_last_array_of_cells_still_has_its_header() {
    let text = read(&json!({"columns": COLUMNS, "rows": cells(50)}), &[], 49).unwrap();
    assert!(text.contains("rows at: rows, each an array") && text.contains("\nid\t"), "{text}");
}

#[test]
fn cells_with_no_names_go_by_position() {
    let body = (0..900).map(|n| json!([n, n * 2, format!("t{n}")])).collect();
    assert!(show(&body).contains("\n\"0\"\t\"1\"\t\"2\"\n0\t0\tt0\n1\t2\tt1\n"), "{}", show(&body));
    assert!(read(&body, &["2"], 899).unwrap().ends_with("\nt899"));
}

#[test]
fn a_record_that_is_mostly_rows_shows_both_within_the_budget_of_a_record() {
    for id in ["id", "batch_id"] {
        let body = json!({id: 7, "owner": "Aoi", "city": "Kyoto", "paid": true, "weight": 3, "lines": orders(50)});
        let text = show(&body);
        assert!(count_tokens(&text) <= 1000 && text.contains("\nord_19\topen\t4919"), "{text}");
        let own =
            format!(r#"rest of the record: {{"{id}":7,"owner":"Aoi","city":"Kyoto","paid":true,"weight":3,"…+":1}}"#);
        assert!(text.contains(&own), "{text}");
        assert!(read(&body, &[], 20).unwrap().contains("\nord_39\t"));
    }
}
