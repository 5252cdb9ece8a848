use std::sync::Mutex;

use apilens_worker::{Answer, Call, Error, Pool};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

use crate::pool;

/// Runs `code` with `body` read from an API. Gives what it returns, and the arguments of its call to `put`.
async fn with_body(pool: &Pool, body: &str, code: &str) -> (Result<String, Error>, Option<String>) {
    let sent = Mutex::new(None);
    let call = |Call { operation, arguments, .. }| {
        *sent.lock().unwrap() = (operation == "put").then(|| arguments.to_string());
        async { Answer::ok(body.to_owned()) }
    };
    let output = pool.script(&format!("const body = await call('get'); {code}"), &Value::Null, call).await;
    (output.output.map(Option::unwrap_or_default), sent.into_inner().unwrap())
}

/// `json` as the pool's owner would write it, which spells every exponent as `e+` or `e-`.
fn as_sent(json: &str) -> Option<String> {
    Some(serde_json::from_str::<Value>(json).unwrap().to_string())
}

#[test]
fn any_number_is_written_back_as_it_was_read() {
    let number = r"-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,24}0{0,2})?([eE][+-]?[0-9]{1,3})?";
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let pool = pool();
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(60) };
    let outcome = TestRunner::new(config).run(&(number, prop::collection::vec(number, 20)), |(one, many)| {
        let body = format!(r#"{{"text":"\"1.0\\","one":{one},"many":[{}]}}"#, many.join(","));
        let code = "await call('put', { ...body }); return JSON.parse(JSON.stringify(body))";
        let (output, sent) = runtime.block_on(with_body(&pool, &body, code));
        prop_assert_eq!(sent, as_sent(&body));
        prop_assert_eq!(output, Ok(body));
        Ok(())
    });
    outcome.unwrap();
}

#[tokio::test]
async fn digits_are_kept_from_every_source() {
    let pool = pool();
    let body = r#"{"a":1.123456789012345678,"b":1.123456789012345679,"c":1.000000000000000001,"d":1.0,"e":6.02e23}"#;
    for (expression, expected) in [
        (
            "[body.b, body.a, body.c, 1, body.e]",
            "[1.123456789012345679,1.123456789012345678,1.000000000000000001,1,6.02e23]",
        ),
        ("[{ d: body.d }, { page: 1 }, `${body.a}`]", r#"[{"d":1.0},{"page":1},"1.123456789012345678"]"#),
        (
            "[9007199254740993, -9_007_199_254_740_993, 0x20000000000001]",
            "[9007199254740993,-9007199254740993,9007199254740993]",
        ),
        (
            "[0.1234567890123456789, -0.1234567890123456789, 1e400, 1e21, 2.0]",
            "[0.1234567890123456789,-0.1234567890123456789,1e400,1e21,2]",
        ),
        (
            "['9007199254740993', `9007199254740993 ${9007199254740993}`, /9007199254740993/.source]",
            r#"["9007199254740993","9007199254740993 9007199254740993","9007199254740993"]"#,
        ),
        (
            "[Number('9007199254740993'), parseInt('9007199254740993'), parseFloat('.1234567890123456789')]",
            "[9007199254740993,9007199254740993,0.1234567890123456789]",
        ),
        (
            "[JSON.parse('[9007199254740993, 1.10]'), JSON.parse('1e-400', (_, value) => value)]",
            "[[9007199254740993,1.10],1e-400]",
        ),
        ("/(9007199254740993)/u.source", r#""(9007199254740993)""#),
        ("({ '9007199254740993': 1 })[9007199254740993]", "1"),
        ("9007199254740993 // an id\n", "9007199254740993"),
    ] {
        let (output, sent) = with_body(&pool, body, &format!("await call('put', {{ x: {expression} }})")).await;
        assert_eq!(sent, as_sent(&format!(r#"{{"x":{expected}}}"#)), "{expression}: {output:?}");
    }
}

#[tokio::test]
async fn a_number_that_may_be_wrong_is_not_sent() {
    let pool = pool();
    for expression in ["+'9007199254740993'", "2 ** 53 + 1", "Number(9007199254740993n)", "0 / 0", "1 / 0"] {
        let (output, sent) = with_body(&pool, "{}", &format!("await call('put', {{ id: {expression} }})")).await;
        assert_eq!(sent, None, "{expression}");
        assert!(output.unwrap_err().to_string().contains(r#"in "id""#), "{expression}");
    }
    let (output, _) = with_body(&pool, "{}", "return [2 ** 60, 0 / 0]").await;
    assert_eq!(output.unwrap(), r#"[1.152921504606847e+18,"NaN"]"#);
}

#[tokio::test]
async fn kept_numbers_compute_and_compare() {
    let pool = pool();
    let body = r#"{"long":1.500000000000000001,"same":1.5000000000000000010,"whole":2.0,"price":19.989999999999998,"id":9007199254740993}"#;
    for claim in [
        "body.long + 1 === 2.5 && body.long * 2 === 3 && body.long.toFixed(1) === '1.5'",
        "body.long > 1 && body.long < body.whole && Math.max(body.long, 1) === 1.5 && Number.isFinite(body.long)",
        "body.long === body.same && body.long === 1.500000000000000001",
        "body.whole === 2 && typeof body.whole === 'number' && body.price === 19.99",
        "body.id === 9007199254740993 && body.id !== 9007199254740992 && body.id > 1.5",
        "Number('1500000000000000001') / 1000000000000000000 === 1.5",
        "['1', '2'].map(Number)[1] === 2 && Number() === 0 && parseInt('ff', 16) === 255 && (1).constructor === Number",
    ] {
        assert_eq!(with_body(&pool, body, &format!("return {claim}")).await.0.unwrap(), "true", "{claim}");
    }
}

#[tokio::test]
async fn a_rounded_copy_of_a_long_number_does_not_leave_the_script() {
    let pool = pool();
    let body = r#"{"a":1.123456789012345678,"b":-2.000000000000000001,"page":2}"#;
    for expression in [
        "'' + body.a",
        "'owes ' + body.b + '.'",
        "+body.a",
        "-body.a",
        "Math.max(body.a, 0)",
        "`${body.a.valueOf()}`",
        "JSON.stringify([body.a * 1])",
        "{ ['' + body.a]: true }",
        "{ b: +body.b }",
        "body.a.toFixed(18)",
        "'' + Number('9007199254740993')",
    ] {
        for code in [format!("await call('put', {{ x: {expression} }})"), format!("return {expression}")] {
            let (output, sent) = with_body(&pool, body, &code).await;
            assert_eq!(sent, None, "{code}");
            assert!(output.unwrap_err().to_string().contains("String(x)"), "{code}");
        }
    }
    for (expression, expected) in [
        ("body.a > body.b && body", body),
        ("[body.b < 0, 2, 'page 2']", r#"[true,2,"page 2"]"#),
        ("[body.a + 1 > 2, `${body.a}`, body.a.toFixed(2)]", r#"[true,"1.123456789012345678","1.12"]"#),
        ("[body.a.toLocaleString(), Number(body.a)]", r#"["1.123456789012345678",1.123456789012345678]"#),
        ("BigInt(Number('9007199254740993'))", "9007199254740993"),
    ] {
        assert_eq!(with_body(&pool, body, &format!("return {expression}")).await.0.unwrap(), expected);
    }
}
