//! Homes, atomic writes and pruning.

use std::fs;
use std::time::Duration;

use apilens_store::{Home, Query, Vault, new_handle, prune, write_atomically};

use crate::support::{age, child, child_root, local, tree};

#[tokio::test]
async fn reading_creates_nothing() {
    let root = tempfile::tempdir().unwrap();
    let store = local(root.path());
    assert_eq!(store.get("aoi", &new_handle()).await.unwrap(), None);
    assert_eq!(store.report(Query::default()).await.unwrap().total.calls, 0);
    assert_eq!(Vault::new(&Home::at(root.path()), None).entries().unwrap(), []);
    store.flush().await;
    assert!(tree(root.path()).is_empty());
}

#[test]
fn the_environment_moves_the_home() {
    if let Some(root) = child_root() {
        let home = Home::locate().unwrap();
        return assert_eq!((home.cache(), home.data()), (root.join("cache"), root.join("data")));
    }
    let root = std::env::temp_dir().join("私の home");
    assert!(child(&root).env("APILENS_HOME", &root).status().unwrap().success());
}

#[cfg(unix)]
#[tokio::test]
async fn everything_is_for_its_owner_only() {
    use std::os::unix::fs::PermissionsExt;

    let root = tempfile::tempdir().unwrap();
    let home = root.path().join("私の home?");
    let store = local(&home);
    store.put("aoi", &new_handle(), String::new(), "body".into()).await.unwrap();
    store.record(crate::support::call("run", "list", 0));
    store.flush().await;
    assert_eq!(store.calls("run").await.unwrap().len(), 1);
    crate::vault::add(&Vault::new(&Home::at(&home), None), "client", "token");
    for path in tree(root.path()) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn a_write_replaces_the_whole_file_or_leaves_nothing_behind() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("a/b");
    write_atomically(&path, &[b"a longer text"]).unwrap();
    write_atomically(&path, &[b"sho", b"", b"rt"]).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"short");

    let folder = root.path().join("a");
    let error = write_atomically(&folder, &[b"over a folder"]).unwrap_err();
    assert!(error.to_string().starts_with(&format!("cannot write {}: ", folder.display())));
    assert_eq!(tree(root.path()), [path, folder]);
}

#[test]
fn pruning_takes_the_oldest_first() {
    let root = tempfile::tempdir().unwrap();
    for hours in [1, 2, 3, 30] {
        let path = root.path().join(hours.to_string());
        fs::write(&path, [0; 100]).unwrap();
        age(&path, hours);
    }
    let left = |max_bytes| {
        prune(root.path(), Duration::from_secs(24 * 3600), max_bytes);
        ["1", "2", "3", "30"].map(|name| root.path().join(name).exists())
    };
    assert_eq!(left(u64::MAX), [true, true, true, false]);
    assert_eq!(left(200), [true, true, false, false]);
    assert_eq!(left(0), [false; 4]);
}
