//! What both backends promise. Each check gets two handles that stand for two replicas.

use std::time::{Duration, UNIX_EPOCH};

use apilens_store::{Admission, Call, Error, Limits, Outcome, Query, Store, Usage, new_handle};
use bytes::Bytes;

use crate::redis::Redis;
use crate::support::{call, local};

macro_rules! on_both_backends {
    ($($check:ident),* $(,)?) => {$(
        mod $check {
            #[tokio::test]
            async fn local() {
                let root = tempfile::tempdir().unwrap();
                let store = super::local(root.path());
                super::$check(store.clone(), store).await;
            }

            #[tokio::test]
            #[ignore = "needs redis-server"]
            async fn redis() {
                let redis = super::Redis::start();
                super::$check(redis.store().await, redis.store().await).await;
            }
        }
    )*};
}

on_both_backends!(
    results_come_back_whole,
    results_are_private,
    results_are_capped,
    a_minute_may_come_at_once,
    tokens_are_single_use,
    calls_come_back_whole,
    reports_add_up,
    history_is_capped,
);

const SECOND: Duration = Duration::from_secs(1);

async fn results_come_back_whole(one: Store, other: Store) {
    for size in [0, 1, 32 << 10, (32 << 10) + 1, 1 << 20, (1 << 20) + 1, 3_500_000] {
        let (handle, body) = (new_handle(), (0..size).map(|index| (index % 251) as u8).collect::<Bytes>());
        one.put("aoi", &handle, "日本語\n\0".into(), body.clone()).await.unwrap();
        assert!(other.get("aoi", &handle).await.unwrap() == Some(("日本語\n\0".into(), body)), "{size} bytes");
    }
}

async fn results_are_private(one: Store, other: Store) {
    let handle = new_handle();
    one.put("aoi", &handle, String::new(), "hers".into()).await.unwrap();
    assert_eq!(other.get("ben", &handle).await.unwrap(), None);
    other.put("ben", &handle, String::new(), "his".into()).await.unwrap();
    assert_eq!(other.get("aoi", &handle).await.unwrap().unwrap().1, "hers");

    assert_eq!(one.get("aoi", &new_handle()).await.unwrap(), None);
    for malformed in ["", "r_", "r_../../../data", "r_あいうえa", &handle.to_uppercase(), &format!("{handle}/")] {
        assert_eq!(one.get("aoi", malformed).await.unwrap(), None);
        assert!(matches!(one.put("aoi", malformed, String::new(), Bytes::new()).await, Err(Error::BadHandle(_))));
    }
}

async fn results_are_capped(one: Store, other: Store) {
    let one = one.with_limits(Limits { result_bytes: 1_000_000, ..Limits::default() });
    let handles: Vec<_> = (0..100).map(|_| new_handle()).collect();
    for handle in &handles {
        one.put("aoi", handle, String::new(), vec![0; 50_000].into()).await.unwrap();
        // File times are coarse.
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    one.flush().await;
    let mut kept = Vec::new();
    for handle in &handles {
        kept.push(other.get("aoi", handle).await.unwrap().is_some());
    }
    assert!((15..=20).contains(&kept.iter().filter(|kept| **kept).count()), "{kept:?}");
    assert!(!kept[..60].contains(&true) && !kept[95..].contains(&false), "{kept:?}");

    let refusal = one.put("aoi", &new_handle(), String::new(), vec![0; 600_000].into()).await;
    assert!(matches!(refusal, Err(Error::TooLarge { cap: 1_000_000, .. })));
}

async fn a_minute_may_come_at_once(one: Store, other: Store) {
    let now = Admission::After(Duration::ZERO);
    for store in [&one, &other, &one] {
        assert_eq!(store.admit("shop", 3, Duration::ZERO).await.unwrap(), now);
    }
    // Refusals reserve nothing, so the wait stays within one interval.
    for _ in 0..5 {
        let refusal = other.admit("shop", 3, SECOND).await.unwrap();
        assert!(matches!(refusal, Admission::Refused(wait) if wait <= 20 * SECOND), "{refusal:?}");
    }
    for slot in 1..=3 {
        let Admission::After(wait) = one.admit("shop", 3, Duration::MAX).await.unwrap() else { panic!("refused") };
        assert_eq!(wait.as_micros().div_ceil(20_000_000), slot);
    }
    for (key, per_minute) in [("bank", 1), ("shop", 0), ("vast", u32::MAX)] {
        assert_eq!(one.admit(key, per_minute, Duration::ZERO).await.unwrap(), now);
    }
}

async fn tokens_are_single_use(one: Store, other: Store) {
    assert!(one.claim("yes", Duration::MAX).await.unwrap());
    assert!(!other.claim("yes", Duration::MAX).await.unwrap());
    assert!(other.claim("brief", Duration::ZERO).await.unwrap());
    tokio::time::sleep(Duration::from_millis(10)).await;
    assert!(one.claim("brief", SECOND).await.unwrap());

    let key = one.signing_key().await.unwrap();
    assert_eq!(key, other.signing_key().await.unwrap());
    assert_ne!(key, local("unused".as_ref()).signing_key().await.unwrap());
}

async fn calls_come_back_whole(one: Store, other: Store) {
    let outcomes = [Outcome::Ok, Outcome::BadArguments, Outcome::Refused, Outcome::ApiError, Outcome::Failed];
    let mut calls: Vec<_> = outcomes
        .into_iter()
        .zip(0..)
        .map(|(outcome, at)| Call { outcome, status: None, ..call("it's", "get", at) })
        .collect();
    let fields = vec!["a,b".into(), "\"名前\"".into()];
    calls.push(Call {
        over_budget: true,
        result: Some(new_handle()),
        fields,
        ..call("it's", "'); DROP TABLE calls", 9)
    });
    calls.iter().rev().for_each(|call| one.record(call.clone()));
    one.record(call("another", "get", 3));

    // No flush: a server's calls are written by themselves.
    while other.calls("it's").await.unwrap().is_empty() {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    assert_eq!(other.calls("it's").await.unwrap(), calls);
    assert_eq!(other.calls("none").await.unwrap(), []);
}

async fn reports_add_up(one: Store, other: Store) {
    assert_eq!(other.report(Query::default()).await.unwrap(), Default::default());
    let asking = |fields: &[&str], call| Call { fields: fields.iter().map(|&name| name.into()).collect(), ..call };
    one.record(asking(&["title", "id", "id"], call("first", "list", 10)));
    one.record(Call { over_budget: true, shown_tokens: 2000, ..asking(&["title"], call("first", "list", 20)) });
    one.record(Call { outcome: Outcome::BadArguments, ..asking(&["tilte"], call("second", "list", 7300)) });
    one.record(Call { api: "bank".into(), outcome: Outcome::ApiError, ..call("third", "list", 7400) });
    one.flush().await;

    let report = other.report(Query { runs: 2, ..Query::default() }).await.unwrap();
    let sums = Usage { calls: 4, shown_tokens: 2300, raw_bytes: 4000, duration_us: 1000, ..Usage::default() };
    assert_eq!(report.total, Usage { over_budget: 1, bad_arguments: 1, api_errors: 1, ..sums });
    let ranked: Vec<_> =
        report.operations.iter().map(|it| (&*it.api, it.usage.shown_tokens, it.calls_with_fields)).collect();
    assert_eq!(ranked, [("shop", 2200, 2), ("bank", 100, 0)]);
    let fields: Vec<_> = report.operations[0].fields.iter().map(|field| (&*field.name, field.calls)).collect();
    assert_eq!(fields, [("title", 2), ("id", 1)]);
    assert_eq!(report.runs.iter().map(|run| &run.run).collect::<Vec<_>>(), ["third", "second"]);
    assert!(report.more_runs);
    let timeline: Vec<_> = report.timeline.iter().map(|period| (period.start, period.usage.shown_tokens)).collect();
    assert_eq!(timeline, [(UNIX_EPOCH, 2100), (UNIX_EPOCH + 7200 * SECOND, 200)]);

    let report = other.report(Query::default()).await.unwrap();
    let run = &report.runs[2];
    assert_eq!((run.first, run.last, run.usage.calls), (UNIX_EPOCH + 10 * SECOND, UNIX_EPOCH + 20 * SECOND, 2));
    let query = Query { since: Some(UNIX_EPOCH + 20 * SECOND), api: Some("shop".into()), ..Query::default() };
    assert_eq!(other.report(query).await.unwrap().total.calls, 2);
}

async fn history_is_capped(one: Store, other: Store) {
    let one = one.with_limits(Limits { history_bytes: 100_000, ..Limits::default() });
    for second in 0..10_000 {
        one.record(call("run", "list", second));
        if second % 100 == 99 {
            one.flush().await;
        }
    }
    let kept = other.calls("run").await.unwrap();
    assert!((1000..4000).contains(&kept.len()), "{}", kept.len());
    let latest: Vec<_> = (10_000 - kept.len() as u64..10_000).map(|second| call("run", "list", second)).collect();
    assert!(kept == latest);
}
