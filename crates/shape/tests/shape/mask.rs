//! Masking replaces just the values that its paths lead to.

use apilens_shape::{Body, Masked, Media, mask};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::properties::value;
use crate::seeded;

fn masked(body: &Value, path: &str) -> Value {
    match mask(&Body::parse(&format!("{body:#}"), Media::Json), &[path], "#") {
        Masked::Json(json) => serde_json::from_str(&json).unwrap(),
        Masked::Untouched => body.clone(),
        Masked::Unreadable => panic!("{body} is JSON"),
    }
}

#[test]
fn paths_are_as_in_fields() {
    let body = json!({"cards": [{"number": 1, "cvc": null}, {"number": 2}], "tls.key": "k", "data": {"a.b": {"c": 1}, "x_token": 2}});
    for (path, changed) in [
        ("cards.number", json!({"cards": [{"number": "#", "cvc": null}, {"number": "#"}]})),
        ("cards[].number", json!({"cards": [{"number": "#", "cvc": null}, {"number": "#"}]})),
        ("cards[1].number", json!({"cards": [{"number": 1, "cvc": null}, {"number": "#"}]})),
        ("cards.*", json!({"cards": ["#", "#"]})),
        ("cvc", json!({})),
        ("tls.key", json!({"tls.key": "#"})),
        ("data", json!({"data": "#"})),
        ("data.*", json!({"data": {"a.b": "#", "x_token": "#"}})),
        ("data.a.b.c", json!({"data": {"a.b": {"c": "#"}, "x_token": 2}})),
        ("*_token", json!({"data": {"a.b": {"c": 1}, "x_token": "#"}})),
    ] {
        let mut wanted = body.clone();
        wanted.as_object_mut().unwrap().extend(changed.as_object().unwrap().clone());
        assert_eq!(masked(&body, path), wanted, "{path}");
    }
}

/// The same for one key, written plainly.
fn with_key_masked(value: &Value, hidden: &str) -> Value {
    let member = |(key, value): (&String, &Value)| match key == hidden && !value.is_null() {
        true => (key.clone(), json!("#")),
        false => (key.clone(), with_key_masked(value, hidden)),
    };
    match value {
        Value::Array(items) => items.iter().map(|item| with_key_masked(item, hidden)).collect(),
        Value::Object(members) => members.iter().map(member).collect(),
        scalar => scalar.clone(),
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_key_is_masked_at_every_depth_and_nothing_else_changes(body in value(), key in "data|a b|x=1") {
        prop_assert_eq!(masked(&body, &key), with_key_masked(&body, &key));
    }
}
