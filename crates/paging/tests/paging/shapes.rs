//! Answers whose shape misleads. Each list has 27 rows, ten to a page.

use std::ops::Range;

use apilens_http::StatusCode;
use apilens_http::header::{HeaderMap, HeaderName};
use apilens_paging::Arguments;
use apilens_spec::scalar;
use serde_json::{Value, json};

use crate::reading::{Reply, follow};

const ROWS: usize = 27;
const ALL: usize = 1000;

/// An operation, and the arguments that it is called with.
struct Call {
    document: Value,
    arguments: Arguments,
}

impl Call {
    fn new(path: &str, method: &str, operation: Value) -> Self {
        Self {
            document: json!({"openapi": "3.1.0", "paths": {path: {method: operation}}}),
            arguments: Arguments::new(),
        }
    }

    /// `#page` is an integer, and `cursor` is text.
    fn get(names: &str) -> Self {
        Self::new("/orders", "get", json!({"parameters": parameters(names)}))
    }

    fn post(names: &str) -> Self {
        Self::new("/orders", "post", json!({"parameters": parameters(names)}))
    }

    fn graphql(query: &str) -> Self {
        let schema = json!({"properties": {"query": {"type": "string"}, "variables": {"type": "object"}}});
        let operation = json!({"requestBody": {"content": {"application/json": {"schema": schema}}}});
        Self::new("/graphql", "post", operation).with("query", query)
    }

    fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.arguments.insert(name.into(), value.into());
        self
    }

    /// The rows that came, the requests that it took, and the note.
    fn read(&self, limit: usize, serve: impl Fn(&Arguments) -> Reply) -> String {
        let reading = follow(&self.document, &self.arguments, limit, serve);
        let note = reading.extent.and_then(|extent| extent.note(false)).unwrap_or("no note".into());
        format!("{} in {}: {note}", reading.rows.len(), reading.requests)
    }

    /// What is said of one answer.
    fn note(&self, reply: &Reply) -> Option<String> {
        follow(&self.document, &self.arguments, 1, |_| reply.clone()).extent?.note(false)
    }
}

fn parameters(names: &str) -> Value {
    let parameter = |name: &str| {
        let kind = if name.starts_with('#') { "integer" } else { "string" };
        json!({"name": name.trim_start_matches('#'), "in": "query", "schema": {"type": kind}})
    };
    names.split_whitespace().map(parameter).collect()
}

fn rows(numbers: Range<usize>) -> Value {
    numbers.map(|number| json!({"id": format!("r{number}"), "n": number})).collect()
}

fn ten_from(start: usize) -> Value {
    rows(start..ROWS.min(start + 10))
}

fn token(position: usize) -> String {
    format!("c2V3x9f_{position}")
}

fn token_after(start: usize) -> Option<String> {
    (start + 10 < ROWS).then(|| token(start + 10))
}

/// The number in a counter or a [`token`].
fn position(value: Option<&Value>) -> Option<usize> {
    scalar(value?).rsplit('_').next()?.parse().ok()
}

fn page_start(sent: &Arguments) -> usize {
    position(sent.get("page")).unwrap_or(1).saturating_sub(1) * 10
}

fn ok(body: Value) -> Reply {
    (StatusCode::OK, HeaderMap::new(), body.to_string())
}

fn with_header(mut reply: Reply, name: &'static str, value: Option<String>) -> Reply {
    reply.1.extend(value.map(|value| (HeaderName::from_static(name), value.parse().unwrap())));
    reply
}

fn with_status(status: StatusCode, body: Value) -> Reply {
    (status, HeaderMap::new(), body.to_string())
}

#[test]
fn the_result_of_a_write_is_no_page() {
    let files = || json!({"files": rows(0..10)});
    assert_eq!(Call::post("#limit").note(&with_status(StatusCode::CREATED, files())), None);
    assert_eq!(Call::post("mode").note(&ok(files())), None);
    assert_eq!(Call::post("#limit").note(&ok(files())).unwrap(), "may be partial");
}

#[test]
fn a_number_under_an_unknown_name_may_page_a_list() {
    for call in [Call::get, Call::post] {
        assert_eq!(call("#beyond #stretch").note(&ok(rows(0..200))).unwrap(), "may be partial");
        assert_eq!(call("colour").note(&ok(rows(0..200))), None);
    }
}

#[test]
fn a_post_that_was_only_accepted_is_not_sent_again() {
    let body = json!({"items": rows(0..2), "next": "/v1/orders?cursor=c2"});
    let said = Call::post("cursor").read(ALL, |_| with_status(StatusCode::ACCEPTED, body.clone()));
    assert_eq!(said, r#"2 in 1: 1 page, partial; next cursor="c2""#);
}

#[test]
fn a_longer_list_that_only_the_first_page_has() {
    let serve = |total: &'static str| {
        move |sent: &Arguments| {
            let files: Value = (0..14)
                .filter(|_| page_start(sent) == 0)
                .map(|n| json!({"filename": format!("folder/file-{n}")}))
                .collect();
            ok(json!({"status": "ahead", total: ROWS, "commits": ten_from(page_start(sent)), "files": files}))
        }
    };
    assert_eq!(Call::get("#page").read(ALL, serve("total_commits")), "27 in 4: 3 pages, reached the end");
    assert!(Call::get("#page").read(ALL, serve("ahead_by")).ends_with("may be partial"));
}

#[test]
fn a_graphql_list_that_is_read_from_its_end() {
    let query = "query($c: String) { orders(last: 10, before: $c) { nodes { n } pageInfo { hasPreviousPage } } }";
    let said = Call::graphql(query).read(ALL, |sent| {
        let end = position(sent.get("variables").map(|variables| &variables["c"])).unwrap_or(ROWS);
        let start = end.saturating_sub(10);
        let info = json!({"hasNextPage": end < ROWS, "hasPreviousPage": start > 0, "startCursor": token(start)});
        ok(json!({"data": {"orders": {"nodes": rows(start..end), "pageInfo": info}}}))
    });
    assert_eq!(said, "27 in 3: 3 pages, reached the end");
}

#[test]
fn a_size_that_is_written_into_a_graphql_query() {
    let reply = ok(json!({"data": {"orders": {"nodes": rows(0..10)}}}));
    assert_eq!(Call::graphql("{ orders(first: 10) { nodes { n } } }").note(&reply).unwrap(), "may be partial");
    assert_eq!(Call::graphql("{ orders { nodes { n } } }").note(&reply), None);
}

#[test]
fn pages_in_which_no_list_is_found() {
    let body = json!({"continue": {"from": "r1", "continue": "from||"}, "query": {"pages": {"r0": {"n": 0}}}});
    let said = Call::get("continue").read(ALL, |_| ok(body.clone()));
    assert!(said.starts_with("1 in 2: 1 page, partial (the pages hold no list to join)"), "{said}");
}

#[test]
fn a_page_number_in_the_path() {
    let page = json!({"name": "page", "in": "path", "required": true, "schema": {"type": "integer"}});
    let call = |number| Call::new("/orders/{page}", "get", json!({"parameters": [page]})).with("page", number);
    assert_eq!(call(1).read(ALL, |sent| ok(ten_from(page_start(sent)))), "27 in 5: 3 pages, reached the end");
    assert_eq!(call(3).note(&ok(json!({"id": 3, "title": "Three", "words": ["a", "b"]}))), None);
}

#[test]
fn a_cursor_that_the_caller_masked_is_not_absent() {
    let schema = json!({"properties": {"nextPageToken": {"type": "string"}, "files": {"type": "array"}}});
    let responses = json!({"200": {"content": {"application/json": {"schema": schema}}}});
    let note = |mask: &str| {
        Call::new("/files", "get", json!({"parameters": parameters("pageToken fields"), "responses": responses}))
            .with("fields", mask)
            .note(&ok(json!({"files": rows(0..7)})))
    };
    assert_eq!(note("files(id,n)").unwrap(), "may be partial");
    assert_eq!(note("nextPageToken,files(id,n)"), None);
    assert_eq!(note("id,n"), None);
}

#[test]
fn a_record_names_the_partial_list_that_it_holds() {
    let note = |held: Value| Call::get("#most").note(&ok(json!({"id": "a1", "name": "One", "held": held})));
    let counted = "partial (held.rows has 3 of 27 rows)";
    assert_eq!(note(json!({"rows": rows(0..3), "startAt": 0, "total": ROWS})).unwrap(), counted);
    assert_eq!(note(json!({"rows": ["a", "b", "c"], "most": "3", "count": "27"})).unwrap(), counted);
    let uncounted = "partial (held.data has more rows)";
    assert_eq!(note(json!({"data": rows(0..3), "has_more": true})).unwrap(), uncounted);
    assert_eq!(note(json!({"data": rows(0..3), "paging": {"next": "https://a.example/?at=3"}})).unwrap(), uncounted);

    assert_eq!(note(json!({"data": rows(0..3), "has_more": false, "total_count": 3})), None);
    assert_eq!(note(json!({"items": rows(0..3), "total": 4200})), None);
    assert_eq!(note(json!({"tags": ["a"], "next": "https://a.example/posts/2"})), None);
}

#[test]
fn a_total_that_may_be_the_length_of_a_full_page() {
    let counted = |len: usize| with_header(ok(rows(0..len)), "x-total-count", Some(len.to_string()));
    let call = || Call::get("#page #limit");
    let doubt = "may be partial; pages=all makes sure";
    assert_eq!(call().with("limit", 7).note(&counted(7)).unwrap(), doubt);
    assert_eq!(call().note(&counted(30)).unwrap(), doubt);
    assert_eq!(call().with("limit", 8).note(&counted(7)), None);
    assert_eq!(call().note(&counted(10)), None);

    let sized = |len| ok(json!({"items": rows(0..len), "startPosition": 1, "maxResults": len, "totalCount": len}));
    assert_eq!(Call::get("query").note(&sized(10)).unwrap(), "may be partial");
    assert_eq!(Call::get("query").note(&sized(7)), None);
}

#[test]
fn a_search_that_stopped_early() {
    let reply = ok(json!({"terminated_early": true, "hits": {"total": 7, "hits": rows(0..7)}}));
    assert_eq!(Call::get("q").note(&reply).unwrap(), "partial (the API says that it left rows out)");
}

#[test]
fn a_counter_is_not_followed_through_empty_pages_for_ever() {
    let hits = |sent: &Arguments| ten_from(position(sent.get("from")).unwrap_or(0));
    let bounded =
        |sent: &Arguments| ok(json!({"hits": {"total": {"value": 20, "relation": "gte"}, "hits": hits(sent)}}));
    assert_eq!(Call::get("#from").read(ALL, bounded), "27 in 5: 3 pages, reached the end");
    let said = Call::get("#from").read(ALL, |sent| ok(json!({"hits": hits(sent), "has_more": true})));
    assert_eq!(said, "27 in 13: 3 pages, partial; next from=127");
}

#[test]
fn a_sum_of_money_and_a_date_are_no_signs_of_more() {
    let cart = ok(json!({"total": 59, "currency": "usd", "items": rows(0..3)}));
    assert_eq!(Call::get("").note(&cart), None);
    assert_eq!(Call::get("#offset").note(&cart).unwrap(), "partial; next offset=3, or pages=all");
    assert_eq!(Call::get("").note(&ok(json!({"total": 59, "items": rows(0..3)}))).unwrap(), "partial");

    let job = ok(json!({"next": "2031-01-03T00:00:00Z", "steps": rows(0..3)}));
    assert_eq!(Call::get("").note(&job), None);
    assert_eq!(Call::get("since").note(&job).unwrap(), "partial");
}

const FOLLOWED: &str = "27 in 3: 3 pages, reached the end";

#[test]
fn links_from_the_apis_base_and_under_a_prefixed_name() {
    for (holder, key) in [("_links", "next"), ("hydra:view", "hydra:next")] {
        let said = Call::get("").read(ALL, |sent| {
            let start = position(sent.get("at")).unwrap_or(0);
            let link = token_after(start).map(|token| format!("/orders?at={token}"));
            ok(json!({"results": ten_from(start), holder: {key: link}}))
        });
        assert_eq!(said, FOLLOWED);
    }
}

#[test]
fn a_cursor_in_a_header_that_bears_its_makers_name() {
    for (header, argument) in [("x-acme-continuationtoken", "continuationToken"), ("acme-next-page", "page")] {
        let said = Call::get(argument).read(ALL, |sent| {
            let start = position(sent.get(argument)).unwrap_or(0);
            with_header(ok(ten_from(start)), header, token_after(start))
        });
        assert_eq!(said, FOLLOWED);
    }
    assert_eq!(Call::get("").note(&with_header(ok(rows(0..3)), "retry-after", Some("5".into()))), None);
}

#[test]
fn a_cursor_that_is_taken_as_from() {
    let said = Call::get("#page from").read(ALL, |sent| {
        let start = position(sent.get("from")).unwrap_or(0);
        ok(json!({"orders": ten_from(start), "next": token_after(start)}))
    });
    assert_eq!(said, FOLLOWED);
}

#[test]
fn an_offset_that_the_answer_hands_out() {
    let said = Call::get("#offset").read(ALL, |sent| {
        let start = position(sent.get("offset")).unwrap_or(0) / 100;
        ok(json!({"orders": ten_from(start), "hasMore": start + 10 < ROWS, "offset": (start + 10) * 100}))
    });
    assert_eq!(said, FOLLOWED);
}

#[test]
fn rows_of_several_types_that_share_ids() {
    let said = Call::get("cursor").read(ALL, |sent| {
        let start = position(sent.get("cursor")).unwrap_or(0);
        let row = |n: usize| json!({"id": n % 10, "type": format!("type{}", n / 10), "n": n});
        ok(json!({"items": (start..ROWS.min(start + 10)).map(row).collect::<Value>(), "next_cursor": token_after(start)}))
    });
    assert_eq!(said, FOLLOWED);
}
