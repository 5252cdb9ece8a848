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
