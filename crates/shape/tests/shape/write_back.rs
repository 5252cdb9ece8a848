//! What is shown of a record is either refused as a write or loses nothing.

use apilens_shape::{Body, Format, Hints, MIN_BUDGET, Media, Request, export, has_cut_mark};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::properties::{object, value};
use crate::{orders, prose, request, seeded, show, strings, try_view};

pub fn is_refused(value: &Value) -> bool {
    match value {
        Value::String(text) => has_cut_mark(text),
        Value::Array(items) => items.iter().any(is_refused),
        Value::Object(members) => members.iter().any(|(key, value)| has_cut_mark(key) || is_refused(value)),
        _ => false,
    }
}

/// Whether `shown` and each of its parts is either the original or refused.
fn is_safe(shown: &Value, original: &Value) -> bool {
    let parts_are_safe = || match (shown, original) {
        (Value::Array(shown), Value::Array(original)) => shown.iter().zip(original).all(|(a, b)| is_safe(a, b)),
        (Value::Object(shown), _) => shown.iter().all(|(key, part)| original.get(key).is_none_or(|b| is_safe(part, b))),
        _ => true,
    };
    shown == original || (is_refused(shown) && parts_are_safe())
}

pub fn record_in(text: &str) -> Value {
    serde_json::from_str(text.lines().find(|line| line.starts_with('{')).unwrap_or_else(|| panic!("{text}"))).unwrap()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_shown_record_is_refused_or_whole(record in object(value()), budget in MIN_BUDGET..600) {
        let (text, request) = (record.to_string(), Request { budget: Some(budget), ..request() });
        let body = Body::parse(&text, Media::Json);
        let view = try_view(&text, Media::Json, &request)?.text;
        if body.list().is_none() {
            prop_assert!(is_safe(&record_in(&view), &record), "{}", view);
        } else if let Some((_, envelope)) = view.split_once("envelope: ") {
            // In the smallest budgets the view itself is cut short, and ends in a mark.
            let line = envelope.lines().next().unwrap_or_default();
            let envelope = serde_json::from_str(line).unwrap_or_else(|_| json!(envelope));
            prop_assert!(is_safe(&envelope, &record), "{}", view);
        }
        let exported: Value = serde_json::from_str(&export(&body, &request, Format::Json)?.text)?;
        prop_assert!(exported["data"].is_null() || is_safe(&exported["data"], &record), "{}", exported);
    }
}

#[test]
fn marks_are_told_from_ordinary_text() {
    assert!(["a…[+3]", "a…[+12]z", "…+", r#"{"a":1,"…+":2}"#].into_iter().all(has_cut_mark));
    assert!(!["…", "1+2+…+n", "a…[+]", "a…[+3", "so… [sic]"].into_iter().any(has_cut_mark));
}

#[test]
fn empty_values_with_a_meaning_are_kept() {
    let spec = json!({"podSelector": {}, "egress": [{}], "labels": {"example.com/tier": "web", "canary": ""}});
    let shown = record_in(&show(&json!({"name": "policy", "spec": spec, "notes": prose(3000)})));
    assert_eq!(shown["spec"], spec);
}

#[test]
fn a_lost_field_that_is_read_only_needs_no_mark() {
    let links: Value = (0..40).map(|n| (format!("l{n}"), orders(1)[0]["url"].clone())).collect();
    let text = json!({"id": 7, "name": "A", "links": links}).to_string();
    let hints = || Hints { read_only: strings(&["links"]), ..Hints::default() }.into();
    let shown = |hints| {
        record_in(&try_view(&text, Media::Json, &Request { hints, budget: Some(200), ..request() }).unwrap().text)
    };
    assert_eq!(shown(None), json!({"id": 7, "name": "A", "…+": 1}));
    assert_eq!(shown(Some(&hints)), json!({"id": 7, "name": "A"}));
}
