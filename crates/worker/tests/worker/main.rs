//! The pool, driving real worker processes.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod confinement;
mod jq;
mod json;
mod keys;
mod numbers;
mod pool;
mod script;

use std::path::PathBuf;
use std::time::Duration;

use apilens_worker::{Answer, Call, Error, Limits, Pool, Report};
use serde_json::{Map, Value};

/// The `child` example, which `cargo test` builds. As a second binary it would make `cargo install --git` ambiguous.
fn worker() -> PathBuf {
    let tests = std::env::current_exe().unwrap();
    tests.ancestors().nth(2).unwrap().join("examples/child").with_extension(std::env::consts::EXE_EXTENSION)
}

fn pool_with(limits: Limits) -> Pool {
    Pool::new(worker(), Vec::new(), limits)
}

/// A pool whose time limit a slow machine does not reach.
fn pool() -> Pool {
    pool_with(Limits { time: Duration::from_secs(120), memory: 128 << 20, ..Limits::default() })
}

/// The outputs of `filter`, with a space between them.
async fn jq(pool: &Pool, filter: &str, input: &str) -> Result<String, Error> {
    pool.jq(filter, input, &Map::new()).await.output.map(|outputs| outputs.join(" "))
}

/// Runs `code` against an API that lacks `fail`, is kept from `refused`, and answers anything else with its arguments.
async fn report(pool: &Pool, code: &str) -> Report<Option<String>> {
    let answer = async |call: Call| match call.operation.as_str() {
        "fail" => Answer::Response {
            status: 404,
            headers: [("X-Job", "7"), ("Vary", "a"), ("vary", "b")]
                .map(|(name, value)| (name.into(), value.into()))
                .into(),
            body: r#"{"message":"gone"}"#.into(),
            failure: Some("404 Not Found".into()),
        },
        "refused" => Answer::Failed("not allowed".into()),
        _ => Answer::ok(call.arguments.to_string()),
    };
    pool.script(code, &Value::Null, answer).await
}

/// What `code` returns, against the API of [`report`].
async fn script(pool: &Pool, code: &str) -> Result<String, Error> {
    report(pool, code).await.output.map(Option::unwrap_or_default)
}
