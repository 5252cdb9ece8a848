use std::sync::Mutex;
use std::time::Duration;

use apilens_worker::{Error, Limits};
use serde_json::{Value, json};
use tokio::sync::Barrier;

use crate::{pool, pool_with, script};

#[tokio::test]
async fn a_script_gets_args_makes_calls_and_returns_json() {
    let seen = Mutex::new(Vec::new());
    let code = "const { total } = await call('count', { state: args.state }, { pages: 3 });
                await call('ping');
                return { total } // a comment at the very end";
    let call = |operation, arguments, options| {
        seen.lock().unwrap().push(json!([operation, arguments, options]));
        async { Ok(r#"{"total": 7}"#.to_owned()) }
    };
    assert_eq!(pool().script(code, &json!({"state": "open"}), call).await.unwrap(), r#"{"total":7}"#);
    assert_eq!(*seen.lock().unwrap(), [json!(["count", {"state": "open"}, {"pages": 3}]), json!(["ping", {}, null])]);
}

#[tokio::test]
async fn return_values_keep_their_meaning() {
    let pool = pool();
    for (code, expected) in [
        ("console.log('nothing')", "null"),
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
    let echo = |_, arguments: Value, _| async move { Ok(arguments.to_string()) };
    assert_eq!(
        pool().script(code, &serde_json::from_str(args).unwrap(), echo).await.unwrap(),
        format!(r#"[{args},"9007199254740993",9007199254740990,"[9007199254740993]"]"#)
    );
}

#[tokio::test]
async fn calls_run_concurrently_and_answers_find_their_callers() {
    let barrier = &Barrier::new(10);
    let call = |_, arguments: Value, _| async move {
        barrier.wait().await;
        Ok(arguments["n"].to_string())
    };
    let code = "return Promise.all(Array.from({ length: 40 }, (_, n) => call('echo', { n })))";
    assert_eq!(pool().script(code, &Value::Null, call).await.unwrap(), json!(Vec::from_iter(0..40)).to_string());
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
        ("throw { code: 7 };", None, r#"{"code":7}"#),
        ("return [call('echo')];", None, "await it"),
        ("const a = []; a.push(a); return a;", None, "circular"),
    ] {
        let outcome = script(&pool, code).await;
        let is_right = |found: &Option<usize>, message: &str| *found == line && message.contains(part);
        assert!(
            matches!(&outcome, Err(Error::Script { line, message }) if is_right(line, message)),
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
    assert!(message.starts_with("the script failed at line 2: SyntaxError"), "{message}");
}

#[tokio::test]
async fn calls_that_have_begun_end_before_the_script_does() {
    let pool = pool();
    for (code, succeeds) in [
        ("call('slow'); return 1", true),
        ("[1].forEach(async () => { await call('quick'); await call('slow') })", true),
        ("await Promise.all([call('slow'), call('quick').then(() => { throw 1 })])", false),
        ("call('slow'); await call('quick'); const all = []; for (;;) all.push(new Uint8Array(1e6).fill(1))", false),
    ] {
        let ended = &Mutex::new(Vec::new());
        let call = |operation: String, _, _| async move {
            tokio::time::sleep(Duration::from_millis(if operation == "slow" { 200 } else { 0 })).await;
            ended.lock().unwrap().push(operation);
            Ok("null".to_owned())
        };
        assert_eq!(pool.script(code, &Value::Null, call).await.is_ok(), succeeds, "{code}");
        assert!(ended.lock().unwrap().contains(&"slow".to_owned()), "{code}");
    }
}

#[tokio::test]
async fn a_batch_past_the_call_limit_is_not_begun() {
    let pool = pool_with(Limits { calls: 3, ..Limits::default() });
    let count = Mutex::new(0);
    let call = |_, _, _| {
        *count.lock().unwrap() += 1;
        async { Ok("null".to_owned()) }
    };
    let code = "await call('a'); try { await Promise.all([call('a'), call('a'), call('a')]) } catch {}";
    assert_eq!(pool.script(code, &Value::Null, call).await, Err(Error::Calls(3)));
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
