use std::sync::Mutex;
use std::time::Duration;

use apilens_worker::{Answer, Call, Error, Limits, Wants};
use serde_json::{Value, json};
use tokio::sync::Barrier;

use crate::{pool, pool_with, report, script};

#[tokio::test]
async fn a_script_gets_args_makes_calls_and_returns_json() {
    let seen = Mutex::new(Vec::new());
    let code = "const { total } = await call('count', { state: args.state }, { pages: 3 });
                await request('ping');
                return { total } // a comment at the very end";
    let call = |Call { operation, arguments, options, wants }| {
        seen.lock().unwrap().push((wants, json!([operation, arguments, options])));
        async { Answer::ok(r#"{"total": 7}"#.to_owned()) }
    };
    assert_eq!(pool().script(code, &json!({"state": "open"}), call).await.output.unwrap().unwrap(), r#"{"total":7}"#);
    assert_eq!(
        *seen.lock().unwrap(),
        [
            (Wants::Body, json!(["count", {"state": "open"}, {"pages": 3}])),
            (Wants::Response, json!(["ping", {}, null]))
        ]
    );
}

#[tokio::test]
async fn return_values_keep_their_meaning() {
    let pool = pool();
    for (code, expected) in [
        ("return null", "null"),
        ("return [new Set([1]), new Map([['a', 1]]), new Date(0)]", r#"[[1],{"a":1},"1970-01-01T00:00:00.000Z"]"#),
        ("return (await Promise.allSettled([call('fail')]))[0].reason", r#""404 Not Found""#),
        ("try { await call('fail') } catch (error) { return error.message }", r#""404 Not Found""#),
        ("return call('echo', { text: 'a😀'.slice(0, 2) })", "{\"text\":\"a\u{fffd}\"}"),
        (
            "return [typeof fetch, typeof process, typeof require, typeof os].join('')",
            r#""undefinedundefinedundefinedundefined""#,
        ),
    ] {
        assert_eq!(script(&pool, code).await.unwrap(), expected, "{code}");
    }
}

#[tokio::test]
async fn large_integers_survive_the_whole_trip() {
    let args = r#"{"id":9007199254740993,"low":-123456789012345678901234567890,"safe":9007199254740991}"#;
    let code = "const body = await call('echo', args);
                return [await call('echo', body), `${body.id}`, body.safe - 1, JSON.stringify([body.id])]";
    let echo = |Call { arguments, .. }| async move { Answer::ok(arguments.to_string()) };
    assert_eq!(
        pool().script(code, &serde_json::from_str(args).unwrap(), echo).await.output.unwrap().unwrap(),
        format!(r#"[{args},"9007199254740993",9007199254740990,"[9007199254740993]"]"#)
    );
}

#[tokio::test]
async fn calls_run_concurrently_and_answers_find_their_callers() {
    let barrier = &Barrier::new(10);
    let call = |Call { arguments, .. }| async move {
        barrier.wait().await;
        Answer::ok(arguments["n"].to_string())
    };
    let code = "return Promise.all(Array.from({ length: 40 }, (_, n) => call('echo', { n })))";
    assert_eq!(
        pool().script(code, &Value::Null, call).await.output.unwrap().unwrap(),
        json!(Vec::from_iter(0..40)).to_string()
    );
}

#[tokio::test]
async fn errors_give_the_line() {
    let pool = pool();
    for (code, line, part) in [
        ("const a = 1;\nreturn a.b.c;", Some(2), "TypeError"),
        ("await call('echo');\r\n\r\nawait call('fail');", Some(3), "404 Not Found"),
        ("await Promise.all([1].map(() =>\n  call('fail')));", Some(2), "404 Not Found"),
        ("\ncall('fail');\nreturn 'done';", Some(2), "404 Not Found"),
        ("\nawait call({ operation: 'echo' });", Some(2), "call(operationName"),
        ("\n\nconst = 1;\nreturn 1;", Some(3), "SyntaxError"),
        ("if (true) {\nreturn 1;", Some(2), "SyntaxError"),
        ("\nconst f = () => f() + 1;\nf();", Some(2), "stack"),
        ("throw new Error('x'.repeat(1e6));", Some(1), "x…"),
        ("\nreturn await call('echo').items;", Some(2), "(await call(…)).items"),
        ("await fetch('x');", Some(1), "fetch is not defined; a script has"),
        ("return 9007199254740993 + 1;", Some(1), "is a BigInt"),
        ("await sleep('1s');", Some(1), "sleep(milliseconds)"),
        ("setTimeout(() => {\nthrow new Error('late') });", Some(2), "late"),
        ("throw { code: 7 };", None, r#"{"code":7}"#),
        ("return [call('echo')];", None, "await it"),
        ("const a = []; a.push(a); return a;", None, "circular"),
    ] {
        let outcome = script(&pool, code).await;
        let is_right = |found: &Option<usize>, message: &str| *found == line && message.contains(part);
        assert!(
            matches!(&outcome, Err(Error::Script { line, message, .. }) if is_right(line, message)),
            "{code}: {outcome:?}"
        );
    }
    assert!(matches!(script(&pool, "await import('os')").await, Err(Error::Script { .. })));
}

#[tokio::test]
async fn checking_compiles_without_running() {
    let pool = pool();
    assert_eq!(pool.check_script("await call('a'); for (;;);").await, Ok(()));
    let message = pool.check_script("1;\nreturn )").await.unwrap_err().to_string();
    assert!(message.starts_with("the script failed at line 2, near `return )`: SyntaxError"), "{message}");
}

#[tokio::test]
async fn calls_that_have_begun_end_before_the_script_does() {
    let pool = pool();
    for (code, succeeds) in [
        ("call('slow'); return 1", true),
        ("sleep(1).then(() => call('slow')); return 1", true),
        ("[1].forEach(async () => { await call('quick'); await call('slow') })", true),
        ("await Promise.all([call('slow'), call('quick').then(() => { throw 1 })])", false),
        ("call('slow'); await call('quick'); const all = []; for (;;) all.push(new Uint8Array(1e6).fill(1))", false),
    ] {
        let ended = &Mutex::new(Vec::new());
        let call = |Call { operation, .. }| async move {
            tokio::time::sleep(Duration::from_millis(if operation == "slow" { 200 } else { 0 })).await;
            ended.lock().unwrap().push(operation);
            Answer::ok("null".to_owned())
        };
        assert_eq!(pool.script(code, &Value::Null, call).await.output.is_ok(), succeeds, "{code}");
        assert!(ended.lock().unwrap().contains(&"slow".to_owned()), "{code}");
    }
}

#[tokio::test]
async fn a_batch_past_the_call_limit_is_not_begun() {
    let pool = pool_with(Limits { calls: 3, ..Limits::default() });
    let count = Mutex::new(0);
    let call = |_| {
        *count.lock().unwrap() += 1;
        async { Answer::ok("null".to_owned()) }
    };
    let code = "await call('a'); try { await Promise.all([call('a'), call('a'), call('a')]) } catch {}";
    assert_eq!(pool.script(code, &Value::Null, call).await.output, Err(Error::Calls(3)));
    assert_eq!(*count.lock().unwrap(), 1);
}

#[tokio::test]
async fn runaway_scripts_end_and_the_pool_goes_on() {
    let pool = pool();
    assert_eq!(script(&pool, "await new Promise(() => {})").await, Err(Error::NeverSettles));
    assert_eq!(script(&pool, "await call('a'); await new Promise(() => {})").await, Err(Error::NeverSettles));
    let bomb = "const all = []; for (;;) try { all.push(new Uint8Array(1e6).fill(1)) } catch {}";
    assert_eq!(script(&pool, bomb).await, Err(Error::Memory(128 << 20)));
    assert!(matches!(script(&pool, "return 'x'.repeat(17 << 20)").await, Err(Error::Output(_))));
    assert_eq!(script(&pool, "return 1").await.unwrap(), "1");
}

#[tokio::test]
async fn nothing_is_left_for_the_next_script() {
    let pool = pool();
    script(&pool, "leak = 1; Array.prototype.leak = 1; call('a'); throw 1").await.unwrap_err();
    assert_eq!(script(&pool, "return [typeof leak, [].leak]").await.unwrap(), r#"["undefined",null]"#);
}

#[tokio::test]
async fn an_error_in_a_long_line_shows_its_code() {
    let code = format!("const a = {{}}; {0} return a.map(String); {0}", "'日本語';".repeat(20));
    let message = script(&pool(), &code).await.unwrap_err().to_string();
    assert!(message.contains("a.map(String)") && message.len() < 150, "{message}");
}

#[tokio::test]
async fn request_gives_the_response_where_call_throws() {
    let pool = pool();
    for (code, expected) in [
        ("return request('fail')", r#"{"status":404,"headers":{"x-job":"7","vary":"a, b"},"body":{"message":"gone"}}"#),
        ("const { headers } = await request('fail'); return [headers['X-Job'], headers.get('X-JOB')]", r#"["7","7"]"#),
        ("return call('fail').catch((error) => [error.status, error.message])", r#"[404,"404 Not Found"]"#),
        ("return request('refused').catch((error) => ['status' in error, error.message])", r#"[false,"not allowed"]"#),
    ] {
        assert_eq!(script(&pool, code).await.unwrap(), expected, "{code}");
    }
}

#[tokio::test]
async fn timers_fire_in_order_and_never_early() {
    let code = "const seen = [], began = Date.now();
                clearTimeout(setTimeout(() => seen.push('cleared'), 1e9));
                setTimeout((name) => seen.push(name), 0, 'first');
                await Promise.all([sleep(20).then(() => seen.push('second')), call('echo')]);
                await new Promise((resolve) => setTimeout(resolve, 20));
                return [seen, Date.now() - began >= 40]";
    assert_eq!(script(&pool(), code).await.unwrap(), r#"[["first","second"],true]"#);
}

#[tokio::test]
async fn sleeping_counts_only_towards_the_elapsed_limit() {
    let time = Duration::from_secs(1);
    let pool = pool_with(Limits { time, calls: 0, ..Limits::default() });
    assert_eq!(script(&pool, "await sleep(1100); return 1").await.unwrap(), "1");
    for code in ["await sleep(12000)", "await sleep(Infinity)"] {
        assert_eq!(script(&pool, code).await, Err(Error::Elapsed(12 * time)), "{code}");
    }
}

#[tokio::test]
async fn the_log_is_kept_however_a_script_ends() {
    let pool = pool();
    let logged =
        report(&pool, "console.log('n =', { a: 1n }, undefined); await call('a'); console.error(call('a'))").await;
    assert_eq!(logged.log, [r#"n = {"a":1} undefined"#, "[a value is still a promise; await it, or use Promise.all]"]);
    assert_eq!(logged.output, Ok(None));
    assert!(logged.advice().unwrap().contains("its log"));
    assert!(report(&pool, "async () => 1").await.advice().unwrap().contains("`return`"));
    assert_eq!(report(&pool, "return null").await.advice(), None);

    for end in ["throw 1", "await call('a'); for (const all = []; ; ) all.push(new Uint8Array(1e6).fill(1))"] {
        let failed = report(&pool, &format!("console.log('before'); {end}")).await;
        assert!(failed.output.is_err() && failed.log == ["before"], "{failed:?}");
    }
    let flood = report(&pool, "for (let n = 0; n < 99; n++) console.log('x'.repeat(1e5))").await.log;
    assert!(flood.concat().len() < 1_100_000 && flood.last().unwrap().contains("cut"));
}
