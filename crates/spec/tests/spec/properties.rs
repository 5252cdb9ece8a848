use apilens_spec::{Catalog, Limits, input_schema, parse, prose, template, to_json};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::{describe, first_operation, reference, with_schemas};

fn any_json(
    key: impl Strategy<Value = String> + Clone + 'static,
    leaf: impl Strategy<Value = Value> + 'static,
) -> impl Strategy<Value = Value> {
    let scalar =
        prop_oneof![Just(Value::Null), any::<bool>().prop_map(Value::from), any::<i64>().prop_map(Value::from), leaf];
    scalar.prop_recursive(6, 60, 5, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            3 => prop::collection::vec((key.clone(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

fn one_of(words: &'static str) -> impl Strategy<Value = String> + Clone {
    prop::sample::select(words.split_whitespace().map(String::from).collect::<Vec<_>>())
}

/// Schemas that refer to one another in every way, sensible or not.
fn any_schema() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        one_of("A B C Gone").prop_map(|name| reference(&name)),
        one_of("string array object null").prop_map(|kind| json!({"type": kind}))
    ];
    leaf.prop_recursive(4, 30, 4, |inner| {
        let keyword = prop_oneof![
            (one_of("allOf oneOf anyOf prefixItems"), prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from)),
            (one_of("items additionalProperties"), inner.clone()),
            (one_of("properties"), prop::collection::vec((one_of("a b $c"), inner), 0..4).prop_map(Value::from_iter)),
        ];
        prop::collection::vec(keyword, 1..3).prop_map(Value::from_iter)
    })
}

fn to_yaml(value: &Value, indent: usize) -> String {
    let line = |lead: String, value| format!("\n{}{lead} {}", " ".repeat(indent), to_yaml(value, indent + 2));
    match value {
        Value::Array(items) if !items.is_empty() => items.iter().map(|item| line("-".into(), item)).collect(),
        Value::Object(members) if !members.is_empty() => {
            members.iter().map(|(key, value)| line(format!("{}:", json!(key)), value)).collect()
        }
        other => other.to_string(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn yaml_reads_as_the_json_that_it_was_written_from(value in any_json("[ -~é日]{0,6}".prop_map(String::from).boxed(), "[ -~\n\té日]{0,9}".prop_map(Value::from))) {
        let value = json!({"root": value});
        prop_assert_eq!(parse(to_yaml(&value, 0), Limits::default()).unwrap(), value);
    }

    #[test]
    fn any_text_is_valid_json_or_an_error(text in "([-?:,\\[\\]{}#&*!|>'\"%\\\\ \n\ta1é]|<<: |&a |\\*a|- |: ){0,40}") {
        if let Ok(json) = to_json(text, Limits::default()) {
            prop_assert!(serde_json::from_str::<serde::de::IgnoredAny>(&json).is_ok(), "{}", json);
        }
    }

    #[test]
    fn a_comment_between_any_two_tokens_of_json_changes_nothing(
        value in any_json("[ -~é]{0,6}".prop_map(String::from).boxed(), "[/*#\",a日]{0,9}".prop_map(Value::from)),
        comment in "//[ -~é]{0,9}\n|/\\*[ -)a-z/\n日]{0,9}\\*/",
    ) {
        let value = json!({"root": value});
        let text = serde_json::to_string_pretty(&value).unwrap().replace('\n', &comment);
        prop_assert_eq!(parse(text, Limits::default()).unwrap(), value);
    }

    #[test]
    fn an_operation_of_any_shape_is_served(operation in any_json(
        one_of("parameters requestBody responses 200 content application/json schema name in type enum $ref servers url security style items required"),
        one_of("path query body formData file array # #/paths #/paths/~1{a}/get {a} é").prop_map(Value::from),
    )) {
        let document = json!({"paths": {"/{a}": {"get": operation}}});
        if Catalog::new(document.to_string(), vec![], Limits::default()).is_ok() {
            prop_assert!(describe(&document, None).contains("a: "), "the path's argument is always there");
        }
    }

    #[test]
    fn tangled_schemas_render_within_bounds(a in any_schema(), b in any_schema(), c in any_schema()) {
        let document = with_schemas(json!({"A": a, "B": b, "C": c}));
        for field in [None, Some("a"), Some("returns")] {
            prop_assert!(describe(&document, field).len() <= 4500);
        }
        prop_assert!(crate::synopsis(&document, "a", 40).len() <= 120);
        let schema = Value::from(input_schema(&first_operation(&document))).to_string();
        prop_assert!(!schema.contains("$ref") && schema.len() < 20_000, "{} bytes", schema.len());
    }

    #[test]
    fn prose_is_one_visible_line_within_its_limit(markup in "(<b>|</p>|[<>\\[\\]()&*. \n\u{200b}a日。]|https://|&amp;){0,40}", limit in 0..30usize) {
        let line = prose::plain(&markup);
        prop_assert!(!line.contains('\n') && !line.contains(prose::is_hidden));
        prop_assert!(prose::shorten(&line, limit).len() <= limit + " …".len());
    }

    #[test]
    fn a_template_gives_back_the_values_that_filled_it(a in "[a-z.%]{1,5}", b in "[a-z.%]{1,5}") {
        let path = format!("/x/{a}/y/{b}.json");
        prop_assert_eq!(template::values("/x/{a}/y/{b}.json#tag", &path), Some(vec![("a", &*a), ("b", &*b)]));
    }
}

#[test]
fn a_value_with_slashes_is_found_wherever_it_ends() {
    let values = template::values_spanning("/v1/{parent}/keys/{id}", "/v1/a/keys/b/keys/c", |at| at == 0);
    assert_eq!(values, Some(vec!["a/keys/b", "c"]));
    // Trying every way to split this would never end.
    let path = "/a".repeat(50_000);
    assert_eq!(template::values_spanning("/{a}/{b}/{c}/{d}/{e}/end", &path, |_| true), None);
}
