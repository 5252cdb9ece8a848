//! The SQLite history on bad days.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use apilens_store::{Error, Query};

use crate::support::{call, child, child_root, local, named};

fn file(root: &Path) -> PathBuf {
    root.join("data/history.sqlite")
}

/// Records as a command does: with a store of its own.
async fn record(root: &Path, count: u64) {
    let store = local(root);
    (0..count).for_each(|second| store.record(call("run", "list", second)));
    store.flush().await;
}

async fn count(root: &Path) -> Result<u64, Error> {
    Ok(local(root).report(Query::default()).await?.total.calls)
}

#[tokio::test]
async fn sixteen_processes_lose_nothing() {
    if let Some(root) = child_root() {
        for done in 1..=20 {
            record(&root, 3).await;
            assert!(count(&root).await.unwrap() >= done * 3);
        }
        return;
    }
    let root = tempfile::tempdir().unwrap();
    let children: Vec<_> = (0..16).map(|_| child(root.path()).spawn().unwrap()).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(count(root.path()).await.unwrap(), 16 * 20 * 3);
}

#[tokio::test]
async fn a_kill_loses_nothing_that_was_flushed() {
    if let Some(root) = child_root() {
        for _ in 0..1000 {
            record(&root, 500).await;
            eprintln!("flushed");
        }
        return;
    }
    let root = tempfile::tempdir().unwrap();
    let mut flushed = 0;
    for round in 0..10 {
        let mut writer = child(root.path()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(writer.stderr.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "flushed");
        std::thread::sleep(std::time::Duration::from_millis(round));
        writer.kill().unwrap();
        writer.wait().unwrap();
        flushed += 500 * (1 + lines.filter(|line| line.as_ref().is_ok_and(|line| line == "flushed")).count() as u64);
        let count = count(root.path()).await.unwrap();
        assert!(count >= flushed && count % 500 == 0, "{count} of {flushed}");
    }
    assert!(named(root.path(), "damaged").is_empty());
}

#[tokio::test]
async fn the_write_ahead_log_stays_small() {
    let root = tempfile::tempdir().unwrap();
    for _ in 0..200 {
        record(root.path(), 1).await;
        assert!(named(root.path(), "-wal")[0].metadata().unwrap().len() <= 256 << 10);
    }
    assert_eq!(count(root.path()).await.unwrap(), 200);
}

#[tokio::test]
async fn a_writer_sets_a_damaged_file_aside() {
    let root = tempfile::tempdir().unwrap();
    let junk = "not a database ".repeat(500);
    apilens_store::write_atomically(&file(root.path()), &[junk.as_bytes()]).unwrap();
    record(root.path(), 2).await;
    assert_eq!(count(root.path()).await.unwrap(), 2);
    assert_eq!(fs::read_to_string(&named(root.path(), "damaged")[0]).unwrap(), junk);
}

#[tokio::test]
async fn a_reader_sets_a_damaged_file_aside() {
    let root = tempfile::tempdir().unwrap();
    record(root.path(), 5000).await;
    rusqlite::Connection::open(file(root.path())).unwrap().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let mut bytes = fs::read(file(root.path())).unwrap();
    bytes[5 * 4096..6 * 4096].fill(0xff);
    fs::write(file(root.path()), &bytes).unwrap();

    assert!(count(root.path()).await.unwrap_err().to_string().contains("has been moved to"));
    assert!(named(root.path(), "damaged").iter().any(|path| fs::read(path).unwrap() == bytes));
    record(root.path(), 1).await;
    assert_eq!(count(root.path()).await.unwrap(), 1);
}

#[tokio::test]
async fn a_newer_format_is_left_alone() {
    let root = tempfile::tempdir().unwrap();
    record(root.path(), 1).await;
    let set_version = |version: i32| {
        rusqlite::Connection::open(file(root.path())).unwrap().pragma_update(None, "user_version", version).unwrap();
    };
    set_version(2);
    record(root.path(), 1).await;
    assert!(matches!(count(root.path()).await, Err(Error::Newer(_))));
    set_version(1);
    assert_eq!(count(root.path()).await.unwrap(), 1);
}

#[tokio::test]
async fn a_bounded_number_of_calls_wait_for_the_disk() {
    let root = tempfile::tempdir().unwrap();
    let obstacle = root.path().join("data");
    fs::write(&obstacle, "").unwrap();
    let store = local(root.path());
    for _ in 0..10 {
        (0..10_000).for_each(|second| store.record(call("run", "list", second)));
        store.flush().await;
    }
    fs::remove_file(obstacle).unwrap();
    store.flush().await;
    assert!((60_000..70_000).contains(&count(root.path()).await.unwrap()));
}
