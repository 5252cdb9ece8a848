use serde_json::{Value, json};

use super::{json_body, orders, paged_orders, query, shop, single};
use crate::support::{Received, Sent, Upstream, snapshot, transcript};

const TOTAL: u64 = 25;

/// Ten records from where the argument says, and where the next ten start if there are any.
fn slice(request: &Received, argument: &str, start_of: fn(u64) -> u64) -> (Value, Option<u64>) {
    let start = request.query(argument).map_or(0, |value| start_of(value.trim_start_matches('c').parse().unwrap()));
    (orders(start..TOTAL.min(start + 10)), Some(start + 10).filter(|next| *next < TOTAL))
}

/// A result without its records: the status line and the notes.
fn notes(result: &str) -> String {
    let is_note = |line: &&str| line.contains("partial") || line.contains("reached") || line.contains("sent once");
    result.lines().filter(is_note).collect::<Vec<_>>().join("\n")
}

/// What the first page says of the rest, after checking that following the pages brings every record once.
#[track_caller]
fn first_page(parameters: &[(&str, &str)], answer: fn(&Received) -> Sent) -> String {
    let upstream = Upstream::new(answer);
    let sandbox = single(&upstream, "get", json!({"parameters": query(parameters)}));
    let has_all = "[.. | objects | select(.title) | .id] == [range(25)]";
    let text = sandbox.run(&["call", "api.json", "it", "--pages", "all", "--jq", has_all]).ok();
    assert_eq!(text, "200 OK\n3 pages, reached the end\ntrue\n");
    let requests = upstream.received().len();
    format!("{} ({requests} requests)", notes(&sandbox.run(&["call", "api.json", "it"]).ok()))
}

#[test]
fn link_headers() {
    let answer = |request: &Received| match slice(request, "p", |start| start) {
        (records, Some(next)) => {
            Sent::json(records).header("Link", format!("</it>; rel=first, </it?p={next}>; rel=\"next\""))
        }
        (records, None) => Sent::json(records),
    };
    let said = first_page(&[("p", "integer")], answer);
    snapshot!(said, @"partial; next p=10, or pages=all (3 requests)");
    let said = first_page(&[], answer);
    snapshot!(said, @"partial; pages=all gets the rest (3 requests)");
    let said = first_page(&[("page", "integer")], |request| match slice(request, "page", |page| 10 * (page - 1)) {
        (records, Some(next)) => {
            Sent::json(records).header("Link", format!("</it?page={}&v=1>; rel=next", next / 10 + 1))
        }
        (records, None) => Sent::json(records),
    });
    snapshot!(said, @"partial; next page=2, or pages=all (3 requests)");
}

#[test]
fn next_urls() {
    let said = first_page(&[("$skip", "integer")], |request| {
        let (value, next) = slice(request, "$skip", |start| start);
        Sent::json(json!({"value": value, "@odata.nextLink": next.map(|next| format!("/it?$skip={next}"))}))
    });
    snapshot!(said, @"partial; next $skip=10, or pages=all (3 requests)");
    let said = first_page(&[("at", "string")], |request| {
        let (records, next) = slice(request, "at", |start| start);
        Sent::json(
            json!({"_embedded": {"orders": records}, "_links": next.map_or(json!({}), |next| json!({"next": {"href": format!("?at={next}")}}))}),
        )
    });
    snapshot!(said, @r#"partial; next at="10", or pages=all (3 requests)"#);
}

#[test]
fn cursors_and_tokens() {
    let said = first_page(&[("token", "string"), ("cursor", "string")], |request| {
        let (members, next) = slice(request, "cursor", |start| start);
        Sent::json(
            json!({"ok": true, "members": members, "response_metadata": {"next_cursor": next.map_or(String::new(), |next| format!("c{next}"))}}),
        )
    });
    snapshot!(said, @r#"partial; next cursor="c10", or pages=all (3 requests)"#);
    let said = first_page(&[("pageToken", "string")], |request| match slice(request, "pageToken", |start| start) {
        (items, Some(next)) => Sent::json(json!({"items": items, "nextPageToken": format!("c{next}")})),
        (items, None) => Sent::json(json!({"items": items, "nextSyncToken": "s1"})),
    });
    snapshot!(said, @r#"partial; next pageToken="c10", or pages=all (3 requests)"#);
    let said = first_page(&[("after", "string")], |request| {
        let (nodes, next) = slice(request, "after", |start| start);
        Sent::json(
            json!({"nodes": nodes, "pageInfo": {"hasNextPage": next.is_some(), "endCursor": format!("c{}", next.unwrap_or(TOTAL))}}),
        )
    });
    snapshot!(said, @r#"partial; next after="c10", or pages=all (4 requests)"#);
}

#[test]
fn has_more_with_the_last_id() {
    let said = first_page(&[("ending_before", "string"), ("starting_after", "string")], |request| {
        let (data, next) = slice(request, "starting_after", |id| id + 1);
        Sent::json(json!({"object": "list", "data": data, "has_more": next.is_some()}))
    });
    snapshot!(said, @r#"partial; next starting_after="9", or pages=all (3 requests)"#);
}

#[test]
fn page_numbers_and_offsets() {
    let said =
        first_page(&[("page", "integer")], |request| Sent::json(slice(request, "page", |page| 10 * (page - 1)).0));
    snapshot!(said, @"may be partial; pages=all makes sure (5 requests)");
    let said = first_page(&[("page", "integer")], |request| {
        let number: u64 = request.query("page").map_or(0, |page| page.parse().unwrap());
        Sent::json(
            json!({"content": slice(request, "page", |page| 10 * page).0, "pageable": {"pageNumber": number}, "totalPages": 3, "last": number == 2}),
        )
    });
    snapshot!(said, @"partial; next page=1, or pages=all (3 requests)");
    let said = first_page(&[("startAt", "integer")], |request| {
        Sent::json(json!({"issues": slice(request, "startAt", |start| start).0, "total": TOTAL}))
    });
    snapshot!(said, @"partial; next startAt=10, or pages=all (3 requests)");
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
    let flags = ["--pages 1", "--pages 2", "page=3", "page=2 --pages all", "page=1 --pages all"];
    snapshot!(transcript(flags, |flags| count(&flags.split(' ').collect::<Vec<_>>())), @"
    > --pages 1
    200 OK
    partial: from 10 of 25 rows; next page=2, or pages=all
    10
    > --pages 2
    200 OK
    2 pages, partial: from 20 of 25 rows; next page=3
    20
    > page=3
    200 OK
    partial: from 5 of 25 rows; next, if any, page=4
    5
    > page=2 --pages all
    200 OK
    2 pages, reached the end from a later page
    15
    > page=1 --pages all
    200 OK
    3 pages, reached the end
    25
    ");
}

#[test]
fn a_loop_stops_and_repeats_no_record() {
    let bodies = [json!({"items": orders(0..2), "next": "/orders?page=2"}), orders(0..2)];
    let count = "[.. | .id? | numbers] | length";
    let run = |body: &Value| {
        shop(&Upstream::answering(body.clone()))
            .run(&["call", "api.json", "orders_list", "--pages", "50", "--jq", count])
            .ok()
    };
    snapshot!(bodies.iter().map(run).collect::<String>(), @"
    200 OK
    1 page, partial: from 2 rows (the API repeats itself)
    2
    200 OK
    1 page, may be partial: from 2 rows (the API repeats itself)
    2
    ");
}

#[test]
fn a_failure_midway_keeps_what_came() {
    let upstream = Upstream::new(|request| match request.query("page").as_deref() {
        Some("3") => Sent::json(json!({})).status(500),
        _ => Sent::json(slice(request, "page", |page| 10 * (page - 1)).0),
    });
    snapshot!(shop(&upstream).run(&["call", "api.json", "orders_list", "--pages", "9", "--jq", "last.id"]).ok(), @"
    200 OK
    2 pages, may be partial: from 20 rows (page 3 failed: 500 Internal Server Error); next, if any, page=3
    19
    ");
}

#[test]
fn a_post_is_sent_again_only_for_a_cursor_that_it_hands_out() {
    let body =
        json!({"properties": {"query": {"type": "string"}, "cursor": {"type": "string"}, "page": {"type": "integer"}}});
    let run = |status, query: &str, onward: Value| {
        let upstream = Upstream::new(move |request| match request.json()["cursor"].is_null() {
            true => Sent::json(
                json!({"items": orders(0..2)})
                    .as_object()
                    .unwrap()
                    .clone()
                    .into_iter()
                    .chain(onward.as_object().unwrap().clone())
                    .collect(),
            )
            .status(status),
            false => Sent::json(json!({"items": orders(2..3)})),
        });
        let sandbox = single(&upstream, "post", json!({"requestBody": json_body(body.clone())}));
        let text = sandbox
            .run(&["call", "api.json", "it", &format!("query={query}"), "--pages", "9", "--jq", ".items | length"])
            .ok();
        format!("{text}sent {}\n\n", upstream.received().len())
    };
    let cursor = || json!({"next_cursor": "c2"});
    let runs = [
        run(200, "paid", cursor()),
        run(201, "paid", cursor()),
        run(200, "mutation { close { id } }", cursor()),
        run(200, "paid", json!({"next_page": 2})),
        run(200, "paid", json!({"next": "/orders/purge"})),
    ];
    snapshot!(runs.concat(), @r#"
    200 OK
    2 pages, reached the end
    3
    sent 2

    201 Created
    1 page, partial: from 2 rows; next cursor="c2" · sent once: a write is paged only by a cursor that it hands out (see --safe)
    2
    sent 1

    200 OK
    1 page, partial: from 2 rows; next cursor="c2" · sent once: a write is paged only by a cursor that it hands out (see --safe)
    2
    sent 1

    200 OK
    1 page, partial: from 2 rows; next page=2 · sent once: a write is paged only by a cursor that it hands out (see --safe)
    2
    sent 1

    200 OK
    1 page, partial: from 2 rows · sent once: a write is paged only by a cursor that it hands out (see --safe)
    2
    sent 1
    "#);
}

#[test]
fn each_page_of_a_post_counts_against_a_scripts_writes() {
    let upstream = Upstream::new(|request| {
        Sent::json(
            json!({"items": [{"id": request.text()}], "next_cursor": format!("c{}", request.body.len()).repeat(request.body.len())}),
        )
    });
    let sandbox = single(
        &upstream,
        "post",
        json!({"requestBody": json_body(json!({"properties": {"cursor": {"type": "string"}}}))}),
    );
    let code = json!({"code": "return (await call('it', {}, {pages: 'all'})).items.length"});
    snapshot!(sandbox.mcp(&["api.json", "--script-writes", "3"]).tool("run_script", code).unwrap(), @r#"
    OK
    partial: it (page 4 failed: it was not called: one script may make 3 writes (--script-writes). Make the rest in another.) · writes: it 200 ×3 · writes not made: 1, since one script may make 3 (--script-writes)
    3
    "#);
    assert_eq!(upstream.received().len(), 3);
}

#[test]
fn all_pages_are_asked_for_in_the_largest_size_that_the_document_allows() {
    let upstream = Upstream::new(|request| {
        let size = request.query("per_page").map_or(5, |size| size.parse().unwrap());
        let start = request.query("offset").map_or(0, |offset| offset.parse().unwrap());
        Sent::json(json!({"items": orders(start..TOTAL.min(start + size)), "total": TOTAL}))
    });
    let size = json!({"name": "per_page", "in": "query", "description": "Results per page (max 20).", "schema": {"type": "integer"}});
    let sandbox = single(&upstream, "get", json!({"parameters": [size, query(&[("offset", "integer")])[0]]}));
    sandbox.run(&["call", "api.json", "it", "--pages", "all"]).ok();
    let targets: Vec<_> = upstream.received().into_iter().map(|request| request.target).collect();
    assert_eq!(targets, ["/it?per_page=20", "/it?per_page=20&offset=20"]);
}

#[test]
fn a_caller_who_names_page_one_is_told_of_a_page_zero() {
    let upstream = Upstream::new(|request| Sent::json(slice(request, "page", |page| 10 * page).0));
    snapshot!(shop(&upstream).run(&["call", "api.json", "orders_list", "page=1", "--pages", "all", "--jq", "length"]).ok(), @"
    200 OK
    2 pages, partial: from 15 rows (there are rows before the first page)
    15
    ");
}

#[test]
fn a_link_to_the_address_behind_a_proxy_is_applied_to_the_apis_own() {
    let upstream = Upstream::new(|request| {
        let (results, next) = slice(request, "cursor", |start| start);
        Sent::json(
            json!({"results": results, "next": next.map(|next| format!("http://backend.invalid:8000/it?cursor=c{next}"))}),
        )
    });
    let sandbox = single(&upstream, "get", json!({}));
    let base = format!("{}/proxy?tenant=t1", upstream.url());
    sandbox
        .run(&["call", "api.json", "it", "--pages", "all", "--base-url", &base, "--bearer-token", "sample-token-1"])
        .ok();
    let last = upstream.last();
    assert_eq!(
        (&*last.target, last.header("authorization")),
        ("/proxy/it?cursor=c20&tenant=t1", Some("Bearer sample-token-1"))
    );
}

#[test]
fn an_empty_first_page_and_a_record_that_holds_the_list() {
    let said = first_page(&[("pageToken", "string")], |request| {
        let (items, next) = slice(request, "pageToken", |start| start);
        Sent::json(match request.query("pageToken") {
            None => json!({"nextPageToken": "c0"}),
            Some(_) => json!({"items": items, "nextPageToken": next.map(|next| format!("c{next}"))}),
        })
    });
    snapshot!(said, @r#"partial; next pageToken="c0", or pages=all (4 requests)"#);
    let said = first_page(&[("cursor", "string")], |request| {
        let (orders, next) = slice(request, "cursor", |start| start);
        let next = next.map(|next| format!("c{next}"));
        Sent::json(
            json!({"id": "a1", "name": "Main", "currency": "JPY", "balance": 3, "orders": orders, "next_cursor": next}),
        )
    });
    snapshot!(said, @r#"partial; next cursor="c10", or pages=all (3 requests)"#);
}

#[test]
fn a_page_number_of_zero_beside_the_page_count() {
    let said = first_page(&[("page", "integer")], |request| {
        let number: u64 = request.query("page").map_or(0, |page| page.parse().unwrap());
        let content = slice(request, "page", |page| 10 * page).0;
        Sent::json(json!({"content": content, "page": {"number": number, "totalPages": 3}}))
    });
    snapshot!(said, @"partial; next page=1, or pages=all (3 requests)");
}

#[test]
fn a_header_that_counts_only_this_page_does_not_end_the_list() {
    let said = first_page(&[("cursor", "string")], |request| {
        let (items, next) = slice(request, "cursor", |start| start);
        let count = items.as_array().unwrap().len().to_string();
        Sent::json(json!({"items": items, "next_cursor": next.map(|next| format!("c{next}"))}))
            .header("X-Result-Count", count)
    });
    snapshot!(said, @r#"partial; next cursor="c10", or pages=all (3 requests)"#);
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
    snapshot!(text, @"
    200 OK
    3 pages, reached the end
    21
    ");
}

#[test]
fn a_page_past_the_last_is_the_end_but_an_error_under_200_is_not() {
    let ending = |past: fn() -> Sent| {
        let upstream = Upstream::new(move |request| match request.query("page") {
            None => Sent::json(json!({"items": orders(0..10)})),
            Some(_) => past(),
        });
        notes(&shop(&upstream).run(&["call", "api.json", "orders_list", "--pages", "9"]).ok())
    };
    let endings = [
        ending(|| Sent::bytes("application/json", "").status(204)),
        ending(|| Sent::json(json!({})).status(404)),
        ending(|| Sent::json(json!({"items": [], "errors": []}))),
        ending(|| Sent::json(json!({})).status(400)),
        ending(|| Sent::json(json!({"message": "Slow down"}))),
        ending(|| Sent::json(json!({"items": [], "error_message": "Quota"}))),
    ];
    snapshot!(endings.join("\n"), @r#"
    1 page, reached the end
    1 page, reached the end
    1 page, reached the end
    1 page, may be partial (page 2 failed: 400 Bad Request); next, if any, page=2
    1 page, may be partial (page 2 failed: it is not a list: {"message":"Slow down"}); next, if any, page=2
    1 page, may be partial (page 2 failed: {"items":[],"error_message":"Quota"}); next, if any, page=2
    "#);
}

#[test]
fn signs_of_more_are_heeded_where_nothing_can_ask_for_it() {
    let bodies = [
        json!({"items": [{"id": 1}], "next_cursor": "c2"}),
        json!({"items": [{"id": 1}], "continuationToken": "c3"}),
        json!({"tree": [{"id": 1}], "truncated": true}),
        json!({"items": [{"id": 1}], "page": 1, "total_pages": 4}),
        json!({"hits": {"total": {"value": 1, "relation": "gte"}, "hits": [{"id": 1}]}}),
        json!({"items": [{"id": 1}], "total_count": 1, "incomplete_results": true}),
        json!({"items": [], "has_more": true}),
        json!({"items": [{"id": 1}], "request_id": "req_8f3a91c2", "took": 4}),
    ];
    let run = |body: &Value| {
        let sandbox =
            single(&Upstream::answering(body.clone()), "get", json!({"parameters": query(&[("state", "string")])}));
        notes(&sandbox.run(&["call", "api.json", "it", "--pages", "5"]).ok())
    };
    snapshot!(transcript(bodies, run), @r#"
    > {"items":[{"id":1}],"next_cursor":"c2"}
    1 page, partial
    > {"items":[{"id":1}],"continuationToken":"c3"}
    1 page, may be partial
    > {"tree":[{"id":1}],"truncated":true}
    1 page, partial
    > {"items":[{"id":1}],"page":1,"total_pages":4}
    1 page, partial
    > {"hits":{"total":{"value":1,"relation":"gte"},"hits":[{"id":1}]}}
    1 page, partial
    > {"items":[{"id":1}],"total_count":1,"incomplete_results":true}
    1 page, partial (the API says that it left rows out)
    > {"items":[],"has_more":true}
    1 page, partial
    > {"items":[{"id":1}],"request_id":"req_8f3a91c2","took":4}
    1 page, reached the end
    "#);
}

#[test]
fn an_opaque_offset_is_never_counted_on() {
    let upstream = Upstream::answering(json!({"records": orders(0..10)}));
    let sandbox = single(&upstream, "get", json!({"parameters": query(&[("offset", "string")])}));
    sandbox.run(&["call", "api.json", "it", "offset=itr7", "--pages", "all"]).ok();
    assert_eq!(upstream.received().len(), 1);
}

#[test]
fn a_script_is_told_of_each_list_that_it_did_not_see_to_its_end() {
    let sandbox = shop(&paged_orders(TOTAL));
    let run = |code: &&str| {
        sandbox.write(
            "script.js",
            format!("const list = (page, state) => call('orders_list', {{page, state}}); {code}; return 0"),
        );
        sandbox.run(&["run", "api.json", "script.js"]).ok()
    };
    let scripts = [
        "for (const page of [1, 2, 3]) await list(page)",
        "for (const page of [1, 3, 4]) await list(page)",
        "for (const page of [1, 1, 1]) await list(page)",
        "for (const page of [1, 2, 3]) await list(page, 'open'); await list(1, 'paid')",
        "await call('orders_list', {}, {pages: 'all'})",
    ];
    snapshot!(transcript(scripts, run), @r#"
    > for (const page of [1, 2, 3]) await list(page)
    OK
    0
    > for (const page of [1, 3, 4]) await list(page)
    OK
    partial: orders_list; see {pages:"all"}
    0
    > for (const page of [1, 1, 1]) await list(page)
    OK
    partial: orders_list; see {pages:"all"}
    0
    > for (const page of [1, 2, 3]) await list(page, 'open'); await list(1, 'paid')
    OK
    partial: orders_list; see {pages:"all"}
    0
    > await call('orders_list', {}, {pages: 'all'})
    OK
    0
    "#);
}

#[test]
fn a_view_answers_with_a_note_where_the_end_is_unknown() {
    let sandbox =
        single(&Upstream::answering(orders(0..3)), "get", json!({"parameters": query(&[("limit", "integer")])}));
    sandbox.write(
        "a.toml",
        "[api.shop]\nsource = 'api.json'\n[api.shop.view.count]\nversion = 1\noperation = 'it'\njq = 'length'",
    );
    snapshot!(sandbox.run(&["call", "a.toml", "count"]).ok(), @"
    200 OK
    1 page, may be partial: from 3 rows
    3
    ");
}

#[test]
fn a_script_is_told_when_a_write_was_not_paged() {
    let upstream = Upstream::answering(orders(0..2));
    let body = json!({"type": "object", "properties": {"offset": {"type": "integer"}, "limit": {"type": "integer"}}});
    let sandbox = single(&upstream, "post", json!({"requestBody": json_body(body)}));
    let mut client = sandbox.mcp(&["api.json"]);
    let count = "(await call('it', {}, {pages: 'all'})).length";
    let mut run = |code: String| client.tool("run_script", json!({"code": code}));
    snapshot!(run(format!("return {count} + {count}")).unwrap(), @"
    OK
    may be partial: it · sent once: a write is paged only by a cursor that it hands out (see --safe) · writes: it 200 ×2
    4
    ");
    snapshot!(run(format!("{count}; {count}; throw 'stop'")).unwrap_err(), @"
    These writes had already been sent:
    - it (POST /it): 200 ×2
    the script failed: stop
    sent once: a write is paged only by a cursor that it hands out (see --safe)
    ");
}
