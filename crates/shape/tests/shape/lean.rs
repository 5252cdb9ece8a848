//! The budget is spent only where it buys something.

use apilens_shape::{Body, Media, Request, count_tokens, view};
use serde_json::{Value, json};

use crate::write_back::record_in;
use crate::{HANDLE, orders, prose, request, show, try_view};

fn ticket(number: usize) -> Value {
    let link = |name| format!("https://api.example.com/v1/tickets/{number}/{name}");
    json!({
        "id": number, "title": format!("Leak in hall {number}"), "assignee": null,
        "reporter": {"id": number + 50, "address": {"city": format!("Town{number}")}},
        "comments_url": link("comments"), "events_url": link("events"), "labels_url": link("labels"),
    })
}

fn made_by(source: &str, body: &Value) -> String {
    try_view(&body.to_string(), Media::Json, &Request { source: Some(source), ..request() }).unwrap().text
}

#[test]
fn machine_links_are_left_out_of_a_record_that_would_fit() {
    let shown = r#"{"id":4101,"title":"Leak in hall 4101","assignee":null,"reporter":{"id":4151,"address":{"city":"Town4101"}},"…+":3}"#;
    let expected = format!("200 OK · read_result {HANDLE}\n{shown}\n_omitted: links");
    assert_eq!(show(&ticket(4101)), expected);
    assert_eq!(made_by("select(.id)", &ticket(4101)), expected);
}

#[test]
fn links_that_may_be_the_answer_stay() {
    let mut record = ticket(4101);
    let answers = json!({
        "html_url": "https://example.com/api/tickets/4101",
        "export_url": "https://api.example.com/v1/files/1?sig=abc",
        "hook": {"url": "https://ci.example.org/api/hook"},
    });
    record.as_object_mut().unwrap().extend(answers.as_object().unwrap().clone());
    (0..3).for_each(|n| record[format!("part{n}_url")] = ticket(n)["events_url"].clone());
    let shown = record_in(&show(&record));
    assert!(answers.as_object().unwrap().iter().all(|(key, value)| shown[key] == *value), "{shown}");
    assert_eq!(shown["…+"], 6);
}

#[test]
fn what_a_filter_names_always_shows() {
    for count in [1, 5, 400] {
        let text = made_by("map({id, title, assignee, events_url})", &(0..count).map(ticket).collect());
        assert!(text.contains("/tickets/0/events") && text.contains("assignee"), "{text}");
    }
}

#[test]
fn what_a_filter_names_beside_many_rows_shows() {
    let text = made_by("{why, items}", &json!({"why": prose(60), "items": orders(90)}));
    assert!(text.contains(&prose(60)) && text.contains("\nord_1\t"), "{text}");
}

#[test]
fn a_filters_rows_are_not_mixed_with_the_total_that_it_copied() {
    assert!(
        !made_by("{total, items: .items[:2]}", &json!({"total": 105, "items": [{"a": 1}, {"a": 2}]}))
            .contains("in all")
    );
}

#[test]
fn nothing_is_left_out_that_saves_less_than_its_note() {
    let record = json!({"id": 1, "note": prose(20), "a_url": "https://x.io/api/a", "b_url": "https://x.io/api/b"});
    assert_eq!(show(&record), format!("200 OK\n{record}"));
}

#[test]
fn an_embedded_person_keeps_only_what_names_them() {
    let mut user = json!({"id": 5, "login": "a-rather-long-login", "email": "aoi@example.com", "is_admin": false});
    (0..12).for_each(|n| user[format!("setting_{n}")] = json!(true));
    let record = json!({"id": 1, "title": "A", "state": "open", "size": 3, "user": user, "assignee": user});
    let shown = record_in(&show(&record));
    let named = json!({"id": 5, "login": "a-rather-long-login", "email": "aoi@example.com", "…+": 13});
    assert_eq!((&shown["user"], &shown["assignee"]), (&named, &named));
}

#[test]
fn a_person_who_is_the_whole_answer_is_not_embedded() {
    let mut user = json!({"id": 5, "login": "aoi"});
    (0..20).for_each(|n| user[format!("setting_{n}")] = json!(n));
    let body = json!({"meta": {"code": 200}, "response": {"user": user}});
    assert_eq!(record_in(&show(&body)), body);
}

#[test]
fn bookkeeping_gives_way_to_deep_settings() {
    let spec = json!({"ingress": [{"from": [{"podSelector": {"matchLabels": {"app": "web"}}}], "ports": []}]});
    let record = json!({"kind": "Policy", "metadata": {"name": "a", "managedFields": orders(8)}, "spec": spec});
    let text = show(&record);
    assert_eq!(record_in(&text), json!({"kind": "Policy", "metadata": {"name": "a", "…+": 1}, "spec": spec}));
    assert!(text.ends_with("_omitted: metadata.managedFields, links, empty values"), "{text}");
}

#[test]
fn a_list_that_fits_is_a_table_that_loses_nothing() {
    let row = |n: usize| json!({"number": n, "closed_by": null, "tags": [{"name": "a"}, {"name": "b", "rank": n}]});
    let text = show(&(0..8).map(row).collect());
    let table = "in all 8 rows: closed_by=null tags.name=[\"a\",\"b\"]\nnumber\ttags.rank\n0\t[null,0]\n";
    assert!(text.starts_with(&format!("200 OK · rows 1-8 of 8\n{table}")), "{text}");
}

#[test]
fn a_rows_own_flags_show_while_there_is_room() {
    let row = |n: usize| json!({"id": n, "title": format!("T{n}"), "text": prose(400), "shown_in_portal": n.is_multiple_of(5)});
    assert!(show(&(0..20).map(row).collect()).contains("\tshown_in_portal\n"));
}

#[test]
fn long_text_keeps_its_start_and_its_end() {
    let notes = format!("Alpaca release. {} Needs \"walrus\" 😀\\", prose(2400));
    let text = show(&json!({"id": 7, "notes": notes}));
    let shown = record_in(&text)["notes"].as_str().unwrap().to_owned();
    assert!(
        shown.starts_with("Alpaca") && shown.ends_with("Needs \"walrus\" 😀\\") && count_tokens(&text) < 300,
        "{text}"
    );
    let log = try_view(&notes, Media::Text, &request()).unwrap().text;
    assert!(log.contains("\n\nAlpaca") && log.ends_with("Needs \"walrus\" 😀\\"), "{log}");
}

#[test]
fn long_text_gives_way_before_rows() {
    let row = |n: usize| json!({"id": 4100 + n, "title": format!("Leak in hall {n}"), "body": format!("{n}: {}", prose(300))});
    assert!(show(&(0..40).map(row).collect()).starts_with("200 OK · rows 1-40 of 40 "));
}

#[test]
fn a_latitude_never_comes_without_its_longitude() {
    let row = |n: usize| json!({"id": n, "name": format!("Stop {n} on the north line"), "status": n % 2, "date": format!("2026-01-{:02}", n % 28), "lat": 35.0123 + n as f64, "kind": n % 3, "long": 135.7681 + n as f64});
    let body = (0..200).map(row).collect::<Value>().to_string();
    let headers = (100..900).step_by(20).map(|budget| {
        let text = try_view(&body, Media::Json, &Request { budget: Some(budget), ..request() }).unwrap().text;
        ["\tlat", "\tlong"].map(|name| text.contains(name))
    });
    assert_eq!(
        headers.collect::<std::collections::BTreeSet<_>>().into_iter().collect::<Vec<_>>(),
        [[false; 2], [true; 2]]
    );
}

#[test]
fn a_view_does_not_depend_on_its_handle() {
    let text = orders(50).to_string();
    let body = Body::parse(&text, Media::Json);
    for budget in (100..700).step_by(13) {
        let [cheap, costly] = ["r_international", "r_k3v9q2m7x4c1d"].map(|handle| {
            let text = view(&body, &Request { handle, budget: Some(budget), ..request() }).unwrap().text;
            assert!(text.contains(handle) && count_tokens(&text) <= budget, "{text}");
            text.replace(handle, "")
        });
        assert_eq!(cheap, costly);
    }
}

#[test]
fn a_place_shows_its_town_before_its_street() {
    let row = |n: usize| {
        let location = json!({"address": format!("{n} Main St."), "city": format!("Town{}", n % 7), "state": format!("S{}", n % 3)});
        json!({"id": n, "text": prose(80), "by": format!("user{n}"), "count": n, "rank": n + 3, "size": n + 9, "venue": {"id": n + 50, "name": format!("Hall {n}"), "location": location}})
    };
    let body = (0..40).map(row).collect::<Value>().to_string();
    let headers: Vec<_> = (200..700)
        .step_by(20)
        .map(|budget| try_view(&body, Media::Json, &Request { budget: Some(budget), ..request() }).unwrap().text)
        .map(|text| ["city", "address"].map(|name| text.contains(&format!("\tvenue.location.{name}"))))
        .collect();
    assert!(headers.contains(&[true, false]) && !headers.contains(&[false, true]), "{headers:?}");
}

#[test]
fn a_picture_does_not_take_the_place_of_a_persons_name() {
    let row = |n: usize| {
        let header =
            if n.is_multiple_of(3) { "/missing.png".to_owned() } else { format!("https://cdn.example.com/{n}.png") };
        let mut author = json!({"id": n, "username": format!("ada{n}"), "display_name": format!("Ada {n}"), "header": header, "email": format!("ada{n}@example.org")});
        (0..4).for_each(|count| author[format!("count{count}")] = json!(n * count));
        json!({"id": n + 50, "text": prose(80), "status": n % 2, "size": n, "rank": n + 3, "kind": n % 3, "author": author})
    };
    let text = show(&(0..20).map(row).collect());
    assert!(text.contains("\tauthor.email") && !text.contains("\tauthor.header"), "{text}");
}
