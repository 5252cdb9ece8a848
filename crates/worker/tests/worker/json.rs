use apilens_worker::Answer;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

use crate::{pool, script};

fn any_json() -> impl Strategy<Value = String> {
    let string = r#""([a-c0-2é😀 ,:\]}]|\\["\\/n]|\\u(0000|0061|d83d|de00)|__proto__){0,3}""#;
    let scalar = prop_oneof![string, "true|false|null|0|-?[1-9][0-9]{0,12}(\\.[1-9])?"];
    let gap = "[ \t\r\n]{0,2}";
    scalar.prop_recursive(4, 40, 5, move |value| {
        let member = (string, gap, value.clone()).prop_map(|(key, gap, value)| format!("{key}{gap}:{value}{gap}"));
        prop_oneof![
            (prop::collection::vec(value, 0..5), gap).prop_map(|(items, gap)| format!("[{gap}{}]", items.join(","))),
            prop::collection::vec(member, 0..5).prop_map(|members| format!("{{{}}}", members.join(","))),
        ]
    })
}

#[test]
fn a_body_is_read_as_the_engine_would_read_it() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let pool = pool();
    // With a reviver, `JSON.parse` is the engine's own.
    let code = "const values = [JSON.parse(args, (_, value) => value), JSON.parse(args), await call('get')];
                return new Set(values.map((value) => JSON.stringify(value))).size";
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(100) };
    let outcome = TestRunner::new(config).run(&any_json(), |json| {
        let args = Value::from(json.as_str());
        let report = runtime.block_on(pool.script(code, &args, |_| async { Answer::ok(json.clone()) }));
        prop_assert_eq!(report.output, Ok(Some("1".to_owned())));
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_filter_reads_what_serde_reads() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let pool = pool();
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(200) };
    let outcome = TestRunner::new(config).run(&any_json(), |json| {
        let expected = serde_json::from_str::<Value>(&json).map(|value| vec![value.to_string()]);
        let report = runtime.block_on(pool.jq(".", &json, &serde_json::Map::new()));
        prop_assert_eq!(report.output.ok(), expected.ok());
        Ok(())
    });
    outcome.unwrap();
}

#[tokio::test]
async fn malformed_json_is_a_syntax_error() {
    let pool = pool();
    for json in ["", "]", "[1,]", "{1}", "{\"a\"}", "01", "1.", "-", "nul", "\"a", "1 2"] {
        let code = format!("try {{ JSON.parse('{json}') }} catch (error) {{ return error.name }}");
        assert_eq!(script(&pool, &code).await.unwrap(), r#""SyntaxError""#, "{json}");
    }
}
