//! Times what the store adds to a call, and reports over a million calls.
//!
//! `cargo run --release -p apilens-store --example costs [-- REDIS_URL]`. Give it a Redis that nothing else uses.

use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use apilens_store::{Call, Home, Outcome, Query, Store, new_handle};
use bytes::Bytes;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[tokio::main]
async fn main() -> Result<()> {
    let argument = std::env::args().nth(1);
    if argument.as_deref() == Some("--one-call") {
        let (store, start) = (Store::local(Home::locate()?), Instant::now());
        store.record(call(0));
        store.flush().await;
        print!("{}", start.elapsed().as_nanos());
        return Ok(());
    }
    let root = tempfile::tempdir()?;
    let store = match &argument {
        Some(url) => Store::redis(url).await?,
        None => Store::local(Home::at(root.path())),
    };

    for (name, size) in [("put 1 KB", 1_000), ("put 1 MB", 1_000_000)] {
        let body = Bytes::from(vec![b'x'; size]);
        time(name, 300, async || store.put("", &new_handle(), String::new(), body.clone()).await).await?;
    }
    let mut recording = Vec::new();
    for index in 0..1_000_000 {
        let (call, start) = (call(index), Instant::now());
        store.record(call);
        recording.push(start.elapsed());
        if index % 10_000 == 9_999 {
            store.flush().await;
        }
    }
    show("record", recording);
    assert_eq!(store.report(Query::default()).await?.total.calls, 1_000_000);
    time("report on a million calls", 7, async || store.report(Query::default()).await).await?;
    time("one run's calls among them", 7, async || store.calls("run-000000777").await).await?;

    if argument.is_none() {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("--one-call").env("APILENS_HOME", root.path());
        let one_call = |_| Ok(Duration::from_nanos(String::from_utf8(command.output()?.stdout)?.parse()?));
        show("record and flush in a new process", (0..300).map(one_call).collect::<Result<_>>()?);
    }
    Ok(())
}

fn call(index: u64) -> Call {
    Call {
        at: SystemTime::now() + Duration::from_secs(index),
        run: Arc::from(format!("run-{:09}", index / 10)),
        api: "github".into(),
        operation: format!("issues_list-for-repo-{}", index * 7 % 500),
        outcome: Outcome::Ok,
        status: Some(200),
        duration: Duration::from_millis(120),
        raw_bytes: 150_000,
        shown_tokens: 1_900,
        over_budget: true,
        result: Some(new_handle()),
        fields: if index.is_multiple_of(3) { vec!["number".into(), "title".into()] } else { Vec::new() },
    }
}

async fn time<T, E>(name: &str, times: usize, work: impl AsyncFn() -> std::result::Result<T, E>) -> Result<()>
where
    E: std::error::Error + 'static,
{
    let mut samples = Vec::new();
    for _ in 0..times {
        let start = Instant::now();
        work().await?;
        samples.push(start.elapsed());
    }
    show(name, samples);
    Ok(())
}

fn show(name: &str, mut samples: Vec<Duration>) {
    samples.sort();
    let [median, slow] = [50, 95].map(|percent| samples[samples.len() * percent / 100]);
    println!("{name:36} median {median:9.2?}   95th percentile {slow:9.2?}");
}
