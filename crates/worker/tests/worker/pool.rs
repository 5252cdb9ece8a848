use std::future::pending;
use std::pin::Pin;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use apilens_worker::{Answer, Error, Limits, Pool};
use futures_util::future::join_all;
use serde_json::Value;
use tokio::time::timeout;

use crate::{jq, pool, pool_with, script};

#[tokio::test]
async fn endless_work_ends_at_the_time_limit() {
    let time = Duration::from_millis(100);
    let pool = pool_with(Limits { time, ..Limits::default() });
    assert_eq!(jq(&pool, "last(repeat(1))", "1").await, Err(Error::Time(time)));
    for code in ["for (;;);", "for (;;) await 1;", "/(a+)+$/.test('a'.repeat(99) + '!')"] {
        assert_eq!(script(&pool, code).await, Err(Error::Time(time)), "{code}");
    }
}

#[tokio::test]
async fn a_call_that_is_never_answered_ends_too() {
    let pool = pool();
    let stop_the_clock = |_| {
        tokio::time::pause();
        pending()
    };
    let outcome = pool.script("await call('a')", &Value::Null, stop_the_clock).await;
    assert_eq!(outcome.output, Err(Error::Unanswered(Duration::from_secs(12 * 120))));
}

#[tokio::test]
async fn cancelled_jobs_give_up_their_slots_and_workers() {
    let pool = pool();
    let endless = join_all((0..6).map(|_| jq(&pool, "last(repeat(1))", "1")));
    timeout(Duration::from_millis(100), endless).await.unwrap_err();
    assert_eq!(jq(&pool, ". + 1", "1").await.unwrap(), "2");
}

/// A script whose call runs the same again, `depth` times, and at last a filter.
fn nest(pool: Arc<Pool>, depth: usize) -> Pin<Box<dyn Future<Output = Answer> + Send>> {
    Box::pin(async move {
        let outcome = match depth {
            0 => jq(&pool, ". + 1", "0").await,
            _ => {
                let report =
                    pool.script("return 1 + await call('a')", &Value::Null, |_| nest(pool.clone(), depth - 1)).await;
                report.output.map(Option::unwrap)
            }
        };
        outcome.map_or_else(|error| Answer::Failed(error.to_string()), Answer::ok)
    })
}

#[tokio::test]
async fn jobs_within_jobs_do_not_deadlock() {
    let pool = Arc::new(pool());
    for outcome in join_all((0..20).map(|_| tokio::spawn(nest(pool.clone(), 2)))).await {
        assert_eq!(outcome.unwrap(), Answer::ok("3".into()));
    }
    assert!(matches!(nest(pool, 100).await, Answer::Failed(message) if message.contains("more than 4 levels deep")));
}

#[tokio::test]
async fn a_missing_program_is_named() {
    let pool = Pool::new("no-such-worker".into(), Vec::new(), Limits::default());
    assert!(pool.check_jq(".").await.unwrap_err().to_string().contains("cannot start no-such-worker"));
}

#[test]
fn a_worker_exits_when_its_input_closes() {
    assert!(Command::new(crate::worker()).stdin(Stdio::null()).status().unwrap().success());
}
