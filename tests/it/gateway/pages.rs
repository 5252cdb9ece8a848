use serde_json::{Value, json};

use super::{orders, paged_orders, query, shop, single};
use crate::support::{Received, Sent, Upstream, assert_has, assert_lacks};

const TOTAL: u64 = 25;

/// Ten records from where the argument says, and where the next ten start if there are any.
fn slice(request: &Received, argument: &str, start_of: fn(u64) -> u64) -> (Value, Option<u64>) {
    let start = request.query(argument).map_or(0, |value| start_of(value.trim_start_matches('c').parse().unwrap()));
    (orders(start..TOTAL.min(start + 10)), Some(start + 10).filter(|next| *next < TOTAL))
}

/// The first page says how to go on, and following the pages reaches every record.
#[track_caller]
fn check(parameters: &[(&str, &str)], hint: &str, answer: fn(&Received) -> Sent) {
    let upstream = Upstream::new(answer);
    let sandbox = single(&upstream, "get", json!({"parameters": query(parameters)}));
    assert_has(&sandbox.run(&["call", "api.json", "it"]).ok(), &[&format!("call again with {hint}")]);
    let text = sandbox
        .run(&[
            "call",
            "api.json",
            "it",
            "--pages",
            "9",
            "--jq",
            "[.. | objects | select(.title) | .id] == [range(25)]",
        ])
        .ok();
    assert!(text.ends_with("reached the end\ntrue\n"), "{text}");
    assert_lacks(&text, &["partial"]);
}

#[test]
fn link_headers() {
    let answer = |request: &Received| match slice(request, "p", |start| start) {
        (records, Some(next)) => {
            Sent::json(records).header("Link", format!("</it>; rel=first, </it?p={next}>; rel=\"next\""))
        }
        (records, None) => Sent::json(records),
    };
    check(&[("p", "integer")], "p=10", answer);
    check(&[], "pages=2", answer);
    check(&[("page", "integer")], "page=2", |request| match slice(request, "page", |page| 10 * (page - 1)) {
        (records, Some(next)) => {
            Sent::json(records).header("Link", format!("</it?page={}&v=1>; rel=next", next / 10 + 1))
        }
        (records, None) => Sent::json(records),
    });
}

#[test]
fn next_urls() {
    check(&[("$skip", "integer")], "$skip=10", |request| {
        let (value, next) = slice(request, "$skip", |start| start);
        Sent::json(json!({"value": value, "@odata.nextLink": next.map(|next| format!("/it?$skip={next}"))}))
    });
    check(&[("at", "string")], "at=\"10\"", |request| {
        let (records, next) = slice(request, "at", |start| start);
        Sent::json(
            json!({"_embedded": {"orders": records}, "_links": next.map_or(json!({}), |next| json!({"next": {"href": format!("?at={next}")}}))}),
        )
    });
}

#[test]
fn cursors_and_tokens() {
    check(&[("token", "string"), ("cursor", "string")], "cursor=\"c10\"", |request| {
        let (members, next) = slice(request, "cursor", |start| start);
        Sent::json(
            json!({"ok": true, "members": members, "response_metadata": {"next_cursor": next.map_or(String::new(), |next| format!("c{next}"))}}),
        )
    });
    check(&[("pageToken", "string")], "pageToken=\"c10\"", |request| {
        match slice(request, "pageToken", |start| start) {
            (items, Some(next)) => Sent::json(json!({"items": items, "nextPageToken": format!("c{next}")})),
            (items, None) => Sent::json(json!({"items": items, "nextSyncToken": "s1"})),
        }
    });
    check(&[("after", "string")], "after=\"c10\"", |request| {
        let (nodes, next) = slice(request, "after", |start| start);
        Sent::json(
            json!({"nodes": nodes, "pageInfo": {"hasNextPage": next.is_some(), "endCursor": format!("c{}", next.unwrap_or(TOTAL))}}),
        )
    });
}

#[test]
fn has_more_with_the_last_id() {
    check(&[("ending_before", "string"), ("starting_after", "string")], "starting_after=\"9\"", |request| {
        let (data, next) = slice(request, "starting_after", |id| id + 1);
        Sent::json(json!({"object": "list", "data": data, "has_more": next.is_some()}))
    });
}

#[test]
fn page_numbers_and_offsets() {
    check(&[("page", "integer")], "page=2", |request| Sent::json(slice(request, "page", |page| 10 * (page - 1)).0));
    check(&[("page", "integer")], "page=1", |request| {
        let number: u64 = request.query("page").map_or(0, |page| page.parse().unwrap());
        Sent::json(
            json!({"content": slice(request, "page", |page| 10 * page).0, "pageable": {"pageNumber": number}, "totalPages": 3, "last": number == 2}),
        )
    });
    check(&[("startAt", "integer")], "startAt=10", |request| {
        Sent::json(json!({"issues": slice(request, "startAt", |start| start).0, "total": TOTAL}))
    });
}

#[test]
fn a_size_that_the_server_caps_is_not_taken_for_the_end() {
    let upstream = Upstream::new(|request| Sent::json(slice(request, "page", |page| 10 * (page - 1)).0));
    assert!(
        shop(&upstream)
            .run(&["call", "api.json", "orders_list", "limit=100", "--pages", "9", "--jq", "length"])
            .ok()
            .ends_with("\n25\n")
    );
}

#[test]
fn a_count_over_part_of_a_collection_says_so() {
    let upstream = paged_orders(TOTAL);
    let count = |flags: &[&str]| {
        shop(&upstream).run(&[&["call", "api.json", "orders_list", "--jq", "length"], flags].concat()).ok()
    };
    assert_has(&count(&["--pages", "2"]), &["partial", "20 rows", "25 in all", "not the end", "page=3"]);
    assert_has(&count(&["page=3"]), &["partial"]);
}

#[test]
fn a_loop_stops_and_repeats_no_record() {
    for body in [json!({"items": orders(0..10), "next": "/orders?page=2"}), orders(0..10)] {
        let upstream = Upstream::answering(body);
        let text = shop(&upstream)
            .run(&["call", "api.json", "orders_list", "--pages", "50", "--jq", "[.. | .id?|numbers] | length"])
            .ok();
        assert_has(&text, &["repeats itself", "partial", "\n10\n"]);
        assert_eq!(upstream.received().len(), 2);
    }
}

#[test]
fn a_failure_midway_keeps_what_came() {
    let upstream = Upstream::new(|request| match request.query("page").as_deref() {
        Some("3") => Sent::json(json!({})).status(500),
        _ => Sent::json(slice(request, "page", |page| 10 * (page - 1)).0),
    });
    assert_has(
        &shop(&upstream).run(&["call", "api.json", "orders_list", "--pages", "9"]).ok(),
        &["page 3 failed (500", "Order number 19", "page=3"],
    );
}

#[test]
fn a_write_is_never_paged() {
    let upstream = Upstream::answering(json!({"items": orders(0..3), "next": "/orders?page=2"}));
    assert_has(
        &shop(&upstream).run(&["call", "api.json", "orders_create", "sku=a", "--pages", "3"]).ok(),
        &["sent once"],
    );
    assert_eq!(upstream.received().len(), 1);
}

#[test]
fn a_cursor_that_no_argument_takes_is_not_taken_for_the_end() {
    for body in [json!({"items": orders(0..3), "next_cursor": "c2"}), json!({"tree": orders(0..3), "truncated": true})]
    {
        let sandbox = single(&Upstream::answering(body), "get", json!({}));
        assert_has(
            &sandbox.run(&["call", "api.json", "it", "--pages", "5", "--jq", "length"]).ok(),
            &["partial", "not the end"],
        );
    }
}

#[test]
fn an_empty_first_page_and_a_record_that_holds_the_list() {
    check(&[("pageToken", "string")], "pageToken=\"c0\"", |request| {
        let (items, next) = slice(request, "pageToken", |start| start);
        Sent::json(match request.query("pageToken") {
            None => json!({"nextPageToken": "c0"}),
            Some(_) => json!({"items": items, "nextPageToken": next.map(|next| format!("c{next}"))}),
        })
    });
    check(&[("cursor", "string")], "cursor=\"c10\"", |request| {
        let (orders, next) = slice(request, "cursor", |start| start);
        let next = next.map(|next| format!("c{next}"));
        Sent::json(
            json!({"id": "a1", "name": "Main", "currency": "JPY", "balance": 3, "orders": orders, "next_cursor": next}),
        )
    });
}

#[test]
fn a_page_number_of_zero_beside_the_page_count() {
    check(&[("page", "integer")], "page=1", |request| {
        let number: u64 = request.query("page").map_or(0, |page| page.parse().unwrap());
        let content = slice(request, "page", |page| 10 * page).0;
        Sent::json(json!({"content": content, "page": {"number": number, "totalPages": 3}}))
    });
}

#[test]
fn a_header_that_counts_only_this_page_does_not_end_the_list() {
    check(&[("cursor", "string")], "cursor=\"c10\"", |request| {
        let (items, next) = slice(request, "cursor", |start| start);
        let count = items.as_array().unwrap().len().to_string();
        Sent::json(json!({"items": items, "next_cursor": next.map(|next| format!("c{next}"))}))
            .header("X-Result-Count", count)
    });
}

#[test]
fn xml_with_a_flag_a_marker_and_one_record_on_its_last_page() {
    let upstream = Upstream::new(|request| {
        let start = request.query("marker").map_or(0, |key| key.parse::<u64>().unwrap() + 1);
        let files: String =
            (start..21.min(start + 10)).map(|key| format!("<File><Key>{key}</Key><Size>1</Size></File>")).collect();
        Sent::bytes("text/xml", format!("<Listing><IsTruncated>{}</IsTruncated>{files}</Listing>", start < 20))
    });
    let sandbox = single(&upstream, "get", json!({"parameters": query(&[("marker", "string")])}));
    let text = sandbox.run(&["call", "api.json", "it", "--pages", "9", "--jq", ".Listing.File | length"]).ok();
    assert_has(&text, &["3 pages, reached the end\n21"]);
}

#[test]
fn a_guess_past_the_last_page_is_the_end_but_an_error_under_200_is_not() {
    let ending = |past: fn() -> Sent| {
        let upstream = Upstream::new(move |request| match request.query("page") {
            None => Sent::json(json!({"items": orders(0..10)})),
            Some(_) => past(),
        });
        shop(&upstream).run(&["call", "api.json", "orders_list", "--pages", "9", "--jq", ".items | length"]).ok()
    };
    assert_has(&ending(|| Sent::bytes("application/json", "").status(204)), &["reached the end"]);
    assert_has(&ending(|| Sent::json(json!({})).status(404)), &["reached the end"]);
    assert_has(&ending(|| Sent::json(json!({"items": [], "errors": []}))), &["reached the end"]);
    assert_has(&ending(|| Sent::json(json!({"message": "Slow down"}))), &["partial", "Slow down"]);
    assert_has(&ending(|| Sent::json(json!({"items": [], "error_message": "Quota"}))), &["partial", "Quota"]);
}

#[test]
fn rows_that_nothing_can_ask_for_are_still_declared() {
    for body in [
        json!({"items": orders(0..3), "continuationToken": "c3"}),
        json!({"items": orders(0..3), "page": 1, "total_pages": 4}),
        json!({"hits": {"total": {"value": 3, "relation": "gte"}, "hits": orders(0..3)}}),
        json!({"items": [], "has_more": true}),
        orders(0..7),
    ] {
        let sandbox = single(&Upstream::answering(body), "get", json!({"parameters": query(&[("limit", "integer")])}));
        assert_has(&sandbox.run(&["call", "api.json", "it", "limit=7"]).ok(), &["more rows"]);
        let count = sandbox.run(&["call", "api.json", "it", "limit=7", "--pages", "5", "--jq", "length"]).ok();
        assert_has(&count, &["partial", "not the end"]);
    }
}

#[test]
fn an_opaque_offset_is_never_counted_on() {
    let upstream = Upstream::answering(json!({"records": orders(0..10)}));
    let sandbox = single(&upstream, "get", json!({"parameters": query(&[("offset", "string")])}));
    assert_lacks(&sandbox.run(&["call", "api.json", "it", "offset=itr7"]).ok(), &["call again"]);
}

#[test]
fn a_script_that_finishes_one_list_is_still_told_of_another() {
    let upstream = Upstream::new(|request| {
        let has_more = request.query("state").as_deref() == Some("open");
        Sent::json(json!({"data": orders(0..3), "has_more": has_more}))
    });
    let sandbox = shop(&upstream);
    sandbox.write("both.js", "for (const state of ['open', 'paid']) await call('orders_list', {state}); return 6");
    assert_has(&sandbox.run(&["run", "api.json", "both.js"]).ok(), &["partial: orders_list has more pages"]);
}
