use apilens_worker::Error;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Map, Value, json};

use crate::{jq, pool};

const INPUT: &str = include_str!("jq-input.json");

/// `jq-cases.txt` holds a filter and then what `jq -c` 1.8 printed for it, or `error`.
#[tokio::test]
async fn filters_give_what_jq_gives() {
    let pool = pool();
    let lines: Vec<_> = include_str!("jq-cases.txt").lines().collect();
    let mut differences = Vec::new();
    for [filter, expected] in lines.as_chunks().0 {
        let outcome = jq(&pool, filter, INPUT).await;
        let found = match &outcome {
            Ok(outputs) => outputs,
            Err(Error::Filter(_)) => "error",
            Err(_) => "a fault",
        };
        if found != expected.trim_start_matches("=>").trim() {
            differences.push(format!("{filter}\n{expected}\n!= {outcome:?}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

#[tokio::test]
async fn trimming_lets_other_types_through() {
    assert_eq!(
        jq(&pool(), r#"map(ltrimstr("v") | rtrimstr("x"))"#, r#"["v1x",null,2]"#).await.unwrap(),
        r#"["1",null,2]"#
    );
}

#[tokio::test]
async fn base64_may_be_wrapped() {
    let wrapped = r#""aGVsbG8g\r\nd29y\nbGQ=\n""#;
    assert_eq!(jq(&pool(), "@base64d", wrapped).await.unwrap(), r#""hello world""#);
}

#[tokio::test]
async fn deleting_many_items_does_not_copy_the_array_for_each() {
    let filter = "[range(20000)] | del(.[] | select(. % 2 == 0)) | length";
    assert_eq!(jq(&pool(), filter, "null").await.unwrap(), "10000");
}

#[tokio::test]
async fn numbers_keep_every_digit() {
    let input = r#"[9007199254740993,123456789012345678901234567890,0.10000000000000000001,1.50,1e400]"#;
    assert_eq!(jq(&pool(), ".", input).await.unwrap(), input);
    let filter = r#"(.[] | select(. == 9007199254740993) | . + 2), "\(.[1])", (.[2] | tostring | tonumber)"#;
    assert_eq!(
        jq(&pool(), filter, input).await.unwrap(),
        r#"9007199254740995 "123456789012345678901234567890" 0.10000000000000000001"#
    );
}

#[tokio::test]
async fn variables_are_values_and_never_code() {
    let pool = pool();
    let variables = Map::from_iter([("state".into(), json!("\" | env")), ("limit".into(), json!(2))]);
    assert_eq!(pool.jq("[$state, $limit]", "null", &variables).await.output.unwrap(), [r#"["\" | env",2]"#]);
    assert_eq!(pool.check_jq_with("$state", vec!["state".into()]).await, Ok(()));
    assert!(pool.check_jq("$state").await.unwrap_err().to_string().contains("variable $state is not defined"));
}

#[tokio::test]
async fn checking_compiles_without_running() {
    let pool = pool();
    assert_eq!(pool.check_jq("last(repeat(1))").await, Ok(()));
    for (filter, advice) in [
        (".items[", "expected closing bracket at the end"),
        ("select(.a == 'x')", "double quotes"),
        ("select(.a && .b)", "write `and`"),
        (".名前", "quote such a key"),
        (".content-length-limit", "hyphen"),
        ("sub(\"a\", \"b\")", "separated by `;`"),
    ] {
        let message = pool.check_jq(filter).await.unwrap_err().to_string();
        assert!(message.contains(advice), "{filter}: {message}");
    }
}

#[tokio::test]
async fn nothing_outside_the_input_is_available() {
    let pool = pool();
    let modules = [r#"include "a"; ."#, r#"import "a" as a; ."#, r#"import "a" as $a; $a"#];
    let names = ["env", "$ENV", "input", "[inputs]", "halt", "halt_error", "halt(1)", "debug", "debug(1)", "stderr"];
    for filter in modules.into_iter().chain(names) {
        let message = jq(&pool, filter, "1").await.unwrap_err().to_string();
        assert!(message.contains("is not available"), "{filter}: {message}");
    }
}

#[tokio::test]
async fn errors_say_what_to_do_and_do_not_quote_the_input() {
    let pool = pool();
    let input = json!(vec!["長い文字列".repeat(100); 100]).to_string();
    for (filter, advice) in [
        (".name", "reach its items with .[]"),
        (". + 1", "cannot calculate array"),
        (".[0] | fromjson", "cannot parse string"),
        ("error", "長い"),
        (".[0] | error", "長い"),
        ("ascii_downcase", "as string"),
        ("null | .[]", "[]?"),
        ("1700000000000000000 | todate", "divide milliseconds"),
    ] {
        let message = jq(&pool, filter, &input).await.unwrap_err().to_string();
        assert!(message.contains(advice) && message.chars().count() < 450, "{filter}: {message}");
    }
    assert!(matches!(jq(&pool, ".", "<html>").await, Err(Error::InvalidInput(_))));
}

#[tokio::test]
async fn runaway_filters_end_and_the_pool_goes_on() {
    let pool = pool();
    for filter in
        [r#""ab" | last(recurse(. + .))"#, r#""x" * 1e15"#, "null | .[1e12] = 1", "[range(1e5) | \"x\" * 1e5]"]
    {
        assert!(matches!(jq(&pool, filter, "1").await, Err(Error::Memory(_))), "{filter}");
    }
    assert_eq!(jq(&pool, "def f: 1 + f; f", "1").await, Err(Error::Recursion));
    assert_eq!(pool.check_jq(&"[".repeat(1_000_000)).await, Err(Error::Recursion));
    assert!(matches!(jq(&pool, r#"repeat("x" * 100000)"#, "1").await, Err(Error::Output(_))));
    assert!(matches!(jq(&pool, r#"reduce range(60) as $_ ("x" * 9999; [., .])"#, "1").await, Err(Error::Output(_))));
    assert_eq!(jq(&pool, ". + 1", "1").await.unwrap(), "2");
}

#[test]
fn any_json_comes_back_unchanged() {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        prop::collection::vec(any::<char>(), 0..8).prop_map(|text| Value::from(String::from_iter(text))),
    ];
    let values = leaf.prop_recursive(4, 32, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((".{0,5}", inner), 0..5).prop_map(Value::from_iter),
        ]
    });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let pool = pool();
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(100) };
    let outcome = TestRunner::new(config).run(&values, |value| {
        let text = value.to_string();
        let outputs = runtime.block_on(pool.jq("., (tojson | fromjson), fromstream(tostream)", &text, &Map::new()));
        prop_assert_eq!(outputs.output, Ok(vec![text; 3]));
        Ok(())
    });
    outcome.unwrap();
}
