//! Keeps a password that was refused from being tried again soon, since servers lock an account after a few tries.
//!
//! An agent at the command line starts a process for each call, so the wait is also kept on the disk.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use apilens_store::{Home, write_atomically};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;

const FIRST_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// A wait that is four times as long after each failure in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Pause {
    until: SystemTime,
    pub failures: u32,
}

impl Pause {
    pub fn after(earlier: Option<Self>, now: SystemTime) -> Self {
        let failures = earlier.map_or(0, |earlier| earlier.failures);
        let length = FIRST_PAUSE.saturating_mul(4u32.saturating_pow(failures)).min(LONGEST_PAUSE);
        Self { until: now + length, failures: failures.saturating_add(1) }
    }

    /// `None` once it is over. A clock that was put back does not make it longer than the longest.
    pub fn left(&self, now: SystemTime) -> Option<Duration> {
        self.until.duration_since(now).ok().filter(|left| *left <= LONGEST_PAUSE)
    }
}

/// The tries of one password at one API.
pub(crate) struct Backoff {
    file: PathBuf,
    /// For where the disk cannot be written. It is held during a try, so that those who wait learn of its refusal.
    pause: Mutex<Option<Pause>>,
}

impl Backoff {
    pub fn new(home: &Home, origin: &url::Origin, secret: &[u8]) -> Self {
        // So few bits tell a corrected password from the refused one, and are of no use for guessing either.
        let name = format!("{:016x}-{:04x}", xxh3_64(origin.ascii_serialization().as_bytes()), xxh3_64(secret) as u16);
        Self { file: home.cache().join("refused").join(name), pause: Mutex::default() }
    }

    /// Runs `signing_in`, unless the password was refused a short while ago.
    pub async fn attempt<T>(&self, signing_in: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let mut pause = self.pause.lock().await;
        let stored = std::fs::read(&self.file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let earlier = pause.max(stored);
        if let Some(left) = earlier.and_then(|earlier| earlier.left(SystemTime::now())) {
            return Err(Error::BackingOff { seconds: left.as_secs() + 1 });
        }
        let outcome = signing_in.await;
        // A cache that cannot be written leaves this process's own memory.
        match &outcome {
            Err(error) if error.counts_against_account() => {
                let next = pause.insert(Pause::after(earlier, SystemTime::now()));
                let _ = write_atomically(&self.file, &[&serde_json::to_vec(next).unwrap_or_default()]);
            }
            Ok(_) if earlier.is_some() => {
                *pause = None;
                let _ = std::fs::remove_file(&self.file);
            }
            _ => {}
        }
        outcome
    }
}
