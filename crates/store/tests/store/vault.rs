//! Logins at rest, with their keys in files.

use std::fs;
use std::time::Duration;

use apilens_store::{Entry, Error, Home, Vault};
use secrecy::ExposeSecret;

use crate::support::{child, child_root, named, tree};

pub fn add(vault: &Vault, client: &str, secret: &str) -> Entry {
    let entry = Entry::seal(None, client.into(), &vault.new_key().unwrap(), secret.as_bytes());
    vault.edit(|entries| entries.push(entry.clone())).unwrap();
    entry
}

pub fn read(vault: &Vault, index: usize) -> Result<String, Error> {
    let entry = &vault.entries()?[index];
    Ok(String::from_utf8(vault.open(entry, &vault.key_of(entry)?)?.expose_secret().to_vec()).unwrap())
}

#[test]
fn a_secret_is_never_on_the_disk_in_the_clear() {
    let root = tempfile::tempdir().unwrap();
    let vault = Vault::new(&Home::at("unused".as_ref()), Some(root.path()));
    add(&vault, "client", "open-sesame");
    assert_eq!(read(&vault, 0).unwrap(), "open-sesame");
    assert!(tree(root.path()).iter().all(|path| !fs::read_to_string(path).unwrap().contains("open-sesame")));

    assert_eq!(named(root.path(), ".key").len(), 1);
    vault.edit(Vec::clear).unwrap();
    assert!(named(root.path(), ".key").is_empty());
}

#[test]
fn sixteen_processes_lose_nothing() {
    if let Some(root) = child_root() {
        add(&Vault::new(&Home::at(&root), None), "client", "token");
        return;
    }
    let root = tempfile::tempdir().unwrap();
    let children: Vec<_> = (0..16).map(|_| child(root.path()).spawn().unwrap()).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    let vault = Vault::new(&Home::at(root.path()), None);
    assert!((0..16).all(|index| read(&vault, index).unwrap() == "token"));
}

#[test]
fn a_lock_holds_up_one_login_only() {
    let root = tempfile::tempdir().unwrap();
    let vault = Vault::new(&Home::at(root.path()), None);
    let entry = add(&vault, "one", "token");
    let turn = vault.lock(&entry, Duration::ZERO).unwrap();
    assert!(vault.lock(&entry, Duration::ZERO).unwrap_err().to_string().contains("another process has held"));
    vault.lock(&add(&vault, "other", "token"), Duration::ZERO).unwrap();
    drop(turn);
    vault.lock(&entry, Duration::ZERO).unwrap();
}

#[test]
fn files_that_cannot_be_understood_are_kept() {
    let root = tempfile::tempdir().unwrap();
    let (vault, file) = (Vault::new(&Home::at(root.path()), Some(root.path())), root.path().join("logins.json"));
    let newer = r#"{"version": 2, "logins": {"in": "another shape"}}"#;
    fs::write(&file, newer).unwrap();
    assert!(matches!(vault.edit(Vec::clear), Err(Error::Newer(_))));
    assert_eq!(fs::read_to_string(&file).unwrap(), newer);

    fs::write(&file, "{\"version\": 1, \"log").unwrap();
    assert!(matches!(vault.entries(), Err(Error::Damaged(_))));
    add(&vault, "client", "token");
    assert_eq!(fs::read_to_string(&named(root.path(), "damaged")[0]).unwrap(), "{\"version\": 1, \"log");

    fs::write(&file, format!("\u{feff}{}", fs::read_to_string(&file).unwrap().replace('\n', "\r\n"))).unwrap();
    assert_eq!(read(&vault, 0).unwrap(), "token");
}

#[test]
fn a_wrong_or_missing_key_is_an_error() {
    let root = tempfile::tempdir().unwrap();
    let vault = Vault::new(&Home::at(root.path()), None);
    let entry = add(&vault, "client", "token");
    fs::remove_file(&named(root.path(), ".key")[0]).unwrap();
    assert!(matches!(read(&vault, 0), Err(Error::KeyMissing(_))));
    assert!(matches!(vault.open(&entry, &vault.new_key().unwrap()), Err(Error::Damaged(_))));
}
