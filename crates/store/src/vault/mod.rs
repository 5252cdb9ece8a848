//! Logins at rest: one versioned file of encrypted entries, replaced whole and durably.
//!
//! Whom an entry is for stays readable, so that finding one, or finding none, needs no key.

mod keys;

use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::aead::Aead;
use secrecy::SecretSlice;
use serde::{Deserialize, Serialize};

pub use keys::Key;
use keys::{Keys, Place};

use crate::files::{self, Lock};
use crate::{Error, Home, names};

const VERSION: u32 = 1;
const PATIENCE: Duration = Duration::from_secs(10);

/// The logins in one folder. Every method but [`Vault::new`] may block.
#[derive(Clone, Debug)]
pub struct Vault {
    file: PathBuf,
    keys: Keys,
}

/// One sealed login.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The API origin that it is bound to, if it is bound yet.
    pub origin: Option<String>,
    /// The client that it was issued to.
    pub client: String,
    key: Place,
    /// In Base64: a 24-byte nonce, then the XChaCha20-Poly1305 ciphertext.
    sealed: String,
}

#[derive(Serialize, Deserialize)]
struct Contents<T> {
    version: u32,
    #[serde(default)]
    logins: T,
}

impl Entry {
    /// Encrypts `secret` under `key`.
    pub fn seal(origin: Option<String>, client: String, key: &Key, secret: &[u8]) -> Entry {
        let nonce = names::random_bytes::<24>();
        let ciphertext = key.cipher().encrypt(&nonce.into(), secret).expect("a login is under the cipher's 256 GB");
        Entry { origin, client, key: key.place.clone(), sealed: encode(&[&nonce[..], &ciphertext].concat()) }
    }

    /// Whether this is the login that `key` belongs to, however often it has been sealed since.
    pub fn is_under(&self, key: &Key) -> bool {
        self.key == key.place
    }
}

impl Vault {
    /// The vault in `folder`, or else in the home's data folder. Does no I/O.
    pub fn new(home: &Home, folder: Option<&Path>) -> Vault {
        let folder = folder.map_or_else(|| home.data().join("logins"), Path::to_owned);
        Vault { file: folder.join("logins.json"), keys: Keys { folder, keychain: home.keychain } }
    }

    /// The entries as they are now. One small read, with no lock and no keychain.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        let Some(bytes) = files::if_present(fs_err::read(&self.file))? else { return Ok(Vec::new()) };
        // An editor may have added a byte order mark.
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        if let Ok(Contents { version: VERSION, logins }) = serde_json::from_slice(bytes) {
            return Ok(logins);
        }
        match serde_json::from_slice::<Contents<serde::de::IgnoredAny>>(bytes) {
            Ok(contents) if contents.version > VERSION => Err(Error::Newer(self.file.clone())),
            _ => Err(Error::Damaged(self.file.clone())),
        }
    }

    /// Changes the entries as one step among all processes, and deletes the keys of those that are gone.
    ///
    /// A damaged file is set aside first. When this returns, the change is on the disk.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Vec<Entry>) -> T) -> Result<T, Error> {
        let turn = Lock::acquire(&self.file.with_extension("lock"), PATIENCE)?;
        let mut logins = match self.entries() {
            Err(Error::Damaged(_)) => files::set_aside(&self.file).map(|_| Vec::new())?,
            entries => entries?,
        };
        let mut unused: Vec<Place> = logins.iter().map(|entry| entry.key.clone()).collect();
        let answer = change(&mut logins);
        unused.retain(|place| logins.iter().all(|entry| entry.key != *place));

        let contents =
            serde_json::to_vec_pretty(&Contents { version: VERSION, logins }).map_err(std::io::Error::from)?;
        files::write_durably(&self.file, &contents)?;
        drop(turn);
        unused.iter().for_each(|place| self.keys.delete(place));
        Ok(answer)
    }

    /// Makes and keeps the key for a new login.
    pub fn new_key(&self) -> Result<Key, Error> {
        self.keys.create()
    }

    /// Fetches the key of `entry`. This is what may ask the keychain.
    pub fn key_of(&self, entry: &Entry) -> Result<Key, Error> {
        self.keys.load(&entry.key)
    }

    /// Decrypts `entry`.
    pub fn open(&self, entry: &Entry, key: &Key) -> Result<SecretSlice<u8>, Error> {
        let open = || {
            let sealed = decode(&entry.sealed)?;
            let (nonce, ciphertext) = sealed.split_first_chunk::<24>()?;
            key.cipher().decrypt(nonce.into(), ciphertext).ok()
        };
        open().map(SecretSlice::from).ok_or_else(|| Error::Damaged(self.file.clone()))
    }

    /// Takes the turn to work on `entry` among all processes, without holding up other logins or [`Vault::edit`].
    pub fn lock(&self, entry: &Entry, patience: Duration) -> Result<Lock, Error> {
        let name = names::digest(&format!("{} {}", entry.origin.as_deref().unwrap_or_default(), entry.client));
        Ok(Lock::acquire(&self.keys.folder.join(format!("{name}.lock")), patience)?)
    }
}

fn encode(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text).ok()
}
