use apilens_spec::StatedPaging;
use serde_json::{Value, json};

use crate::first_operation;

/// The style, then `argument`, `from`, `size`, `records` and `has_more`, with `-` for what is not stated.
fn stated(extension: &str, rule: Value) -> String {
    let shared = json!({"cursor": "$request.c", "next_cursor": "$response.n"});
    let document = json!({"x-fern-pagination": shared, "paths": {"/": {"get": {extension: rule}}}});
    let Some(StatedPaging { style, argument, from, size, records, has_more }) = first_operation(&document).paging
    else {
        return "unstated".into();
    };
    format!("{style:?} {}", [argument, from, size, records, has_more].map(|path| path.unwrap_or("-".into())).join(" "))
}

#[test]
fn autorest() {
    let stated = |rule| stated("x-ms-pageable", rule);
    assert_eq!(stated(json!({"nextLinkName": "rest", "itemName": "rows"})), "Link - rest - rows -");
    assert_eq!(stated(json!({"nextLinkName": null})), "None - - - value -");
    assert_eq!(stated(json!({})), "unstated");
}

#[test]
fn speakeasy() {
    let stated = |kind: &str, role: &str, outputs: Value| {
        let inputs = json!([{"name": "at", "type": role}, {"name": "n", "type": "limit"}]);
        stated("x-speakeasy-pagination", json!({"type": kind, "inputs": inputs, "outputs": outputs}))
    };
    assert_eq!(stated("cursor", "cursor", json!({"nextCursor": "$.a['b']", "results": "$.r"})), "Cursor at a.b n r -");
    assert_eq!(stated("cursor", "cursor", json!({"nextCursor": "$.data[-1].id"})), "LastId at id n data -");
    assert_eq!(stated("cursor", "cursor", json!({"nextCursor": "$.data[0].id"})), "unstated");
    assert_eq!(stated("offsetLimit", "page", json!({"results": "$.r"})), "Page at - n r -");
    assert_eq!(stated("offsetLimit", "offset", json!({"results": "$.r"})), "Offset at - n r -");
    assert_eq!(stated("url", "", json!({"nextUrl": "$.next"})), "Link - next n - -");
}

#[test]
fn fern() {
    let stated = |rule| stated("x-fern-pagination", rule);
    assert_eq!(stated(json!(true)), "Cursor c n - - -");
    assert_eq!(stated(json!(false)), "unstated");
    assert_eq!(stated(json!({"offset": "$request.a.page", "step": "$request.n"})), "Page a.page - n - -");
    assert_eq!(stated(json!({"offset": "$request.skip", "has-next-page": "$response.m"})), "Offset skip - - - m");
    assert_eq!(stated(json!({"next_uri": "$response.next", "results": "$response.r"})), "Link - next - r -");
}
