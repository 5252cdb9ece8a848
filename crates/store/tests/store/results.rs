//! Results on the local disk.

use std::collections::HashSet;
use std::fs;

use apilens_store::{Error, Limits, new_handle};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{age, local, named, tree};

#[test]
fn handles_use_their_whole_alphabet_in_every_place() {
    let handles: HashSet<_> = (0..2000).map(|_| new_handle()).collect();
    assert_eq!(handles.len(), 2000);
    assert!(handles.iter().all(|handle| handle.len() == 15 && handle.starts_with("r_")));
    for place in 2..15 {
        let seen: HashSet<_> = handles.iter().map(|handle| handle.as_bytes()[place]).collect();
        assert_eq!(seen, (b'0'..=b'9').chain(b'a'..=b'z').collect());
    }
}

#[tokio::test]
async fn a_result_expires_after_a_day() {
    let root = tempfile::tempdir().unwrap();
    let (store, handle) = (local(root.path()), new_handle());
    store.put("aoi", &handle, String::new(), "body".into()).await.unwrap();
    store.flush().await;
    age(&named(root.path(), &handle)[0], 23);
    assert!(store.get("aoi", &handle).await.unwrap().is_some());
    age(&named(root.path(), &handle)[0], 25);
    assert_eq!(store.get("aoi", &handle).await.unwrap(), None);
}

#[tokio::test]
async fn the_cap_holds_when_each_command_stores_one_result() {
    let root = tempfile::tempdir().unwrap();
    for _ in 0..200 {
        let store = local(root.path()).with_limits(Limits { result_bytes: 1_000_000, ..Limits::default() });
        store.put("aoi", &new_handle(), String::new(), vec![0; 20_000].into()).await.unwrap();
        store.flush().await;
        let files = tree(root.path()).into_iter().filter(|path| path.is_file());
        assert!(files.map(|path| path.metadata().unwrap().len()).sum::<u64>() <= 1_000_000);
    }
}

#[tokio::test]
async fn a_home_that_cannot_be_written_is_a_clear_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = local(file.path()).put("aoi", &new_handle(), String::new(), "body".into()).await.unwrap_err();
    assert!(matches!(error, Error::Disk(_)));
    assert!(error.to_string().starts_with(&format!("cannot write {}", file.path().display())), "{error}");
}

fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_result_is_whole_or_absent(owner: String, meta: String, body: Vec<u8>, cut: prop::sample::Index) {
        let root = tempfile::tempdir().unwrap();
        let (store, handle) = (local(root.path()), new_handle());
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            store.put(&owner, &handle, meta.clone(), body.clone().into()).await.unwrap();
            assert_eq!(store.get(&owner, &handle).await.unwrap(), Some((meta, body.into())));

            let path = &named(root.path(), &handle)[0];
            let stored = fs::read(path).unwrap();
            fs::write(path, &stored[..cut.index(stored.len())]).unwrap();
            assert_eq!(store.get(&owner, &handle).await.unwrap(), None);
        });
    }
}
