//! The pool, driving real worker processes.

mod jq;
mod numbers;
mod pool;
mod script;

use std::path::PathBuf;
use std::time::Duration;

use apilens_worker::{Error, Limits, Pool};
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
    pool.jq(filter, input, &Map::new()).await.map(|outputs| outputs.join(" "))
}

/// Runs `code` against an API that refuses `fail` and answers anything else with its arguments.
async fn script(pool: &Pool, code: &str) -> Result<String, Error> {
    pool.script(code, &Value::Null, |operation, arguments, _| async move {
        if operation == "fail" { Err("404 Not Found".to_owned()) } else { Ok(arguments.to_string()) }
    })
    .await
}
