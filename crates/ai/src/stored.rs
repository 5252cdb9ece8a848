//! Where rewrites are kept: a file for each operation and model, which any number of processes may share.
//!
//! A file is named by a hash of what the document says of its operation, so an operation that has changed has no
//! file yet. Users have paid for these files: the hash and the format must hold in every later release.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use apilens_spec::{Head, Operation, names};
use serde_json::{Value, json};
use tokio::time::Instant;
use xxhash_rust::xxh3::xxh3_128;

use crate::Rewrite;

const VERSION: u64 = 1;
/// After this, a process that holds the turn is taken to be stuck.
const LONGEST_TURN: Duration = Duration::from_secs(600);

/// The rewrites that one model has written.
pub struct StoredRewrites {
    folder: PathBuf,
}

impl StoredRewrites {
    pub fn new(root: &Path, model: &str) -> Self {
        Self { folder: root.join("rewrites").join(names::portable(model)) }
    }

    /// What an operation's rewrite is kept under.
    pub fn key(head: &Head, operation: &Operation) -> u128 {
        let declared = operation.declared_arguments();
        let arguments: Vec<_> = declared.iter().map(|one| [&one.name, &one.description]).collect();
        xxh3_128(json!([head.route(), head.id, head.summary, operation.description, arguments]).to_string().as_bytes())
    }

    pub fn exists(&self) -> bool {
        self.folder.is_dir()
    }

    /// A damaged file is as good as none. One of a later release changes nothing, and is not made again.
    pub fn get(&self, key: u128) -> Option<Rewrite> {
        let stored: Value = serde_json::from_slice(&std::fs::read(self.path(key)).ok()?).ok()?;
        let later = Rewrite { is_final: true, ..Rewrite::default() };
        Some(if stored["version"].as_u64()? == VERSION { Rewrite::read(&stored["rewrite"]) } else { later })
    }

    pub(crate) fn put(&self, key: u128, head: &Head, rewrite: &Rewrite) -> io::Result<()> {
        let stored = json!({"version": VERSION, "operation": head.route(), "rewrite": rewrite});
        apilens_store::write_atomically(&self.path(key), &[format!("{stored:#}\n").as_bytes()])
    }

    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}.json"))
    }

    /// Waits until no other process is asking about this API, so that none pays for the same answer. The turn lasts
    /// until the file is dropped. It also shows, before anything is paid for, that the folder can be written.
    pub(crate) async fn take_turn(&self, api_title: &str) -> io::Result<File> {
        fs_err::create_dir_all(&self.folder)?;
        let file: File =
            fs_err::File::create(self.folder.join(format!("{:032x}.lock", xxh3_128(api_title.as_bytes()))))?.into();
        let deadline = Instant::now() + LONGEST_TURN;
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && Instant::now() < deadline {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(file)
    }
}
