//! Stored logins: which one serves an API, and how each change keeps clear of other processes' changes.

use std::path::Path;
use std::sync::Arc;

use apilens_store::{Entry, Home, Key, Lock, Vault};
use secrecy::{ExposeSecret, SecretSlice};

use crate::grant::Grant;
use crate::{Error, provider};

/// The logins of one user, in the order that they were made.
#[derive(Clone, Debug)]
pub struct Logins {
    vault: Arc<Vault>,
}

/// A login as it is on the disk, with the key that opens it.
#[derive(Clone)]
pub(crate) struct Stored {
    pub entry: Entry,
    key: Arc<Key>,
}

/// Whether a session for `origin` may use `entry`. An unbound login serves only a session that names its client.
pub(crate) fn serves(entry: &Entry, origin: &str, client: Option<&str>) -> bool {
    match &entry.origin {
        Some(bound) => bound == origin && client.is_none_or(|client| client == entry.client),
        None => client == Some(&entry.client),
    }
}

impl Logins {
    /// The logins in `token_dir`, or else in the home's data folder. Does no I/O.
    pub fn new(home: &Home, token_dir: Option<&Path>) -> Logins {
        Logins { vault: Arc::new(Vault::new(home, token_dir)) }
    }

    /// The latest login that serves a session. One small read, which is quicker than handing it to another thread.
    pub(crate) fn find(&self, origin: &str, client: Option<&str>) -> Result<Option<Entry>, Error> {
        Ok(self.vault.entries()?.into_iter().rfind(|entry| serves(entry, origin, client)))
    }

    /// Decrypts `entry`, asking the keychain only if `earlier` was another login.
    pub(crate) async fn open(&self, entry: Entry, earlier: Option<&Stored>) -> Result<(Stored, Grant), Error> {
        let known = earlier.map(|earlier| earlier.key.clone()).filter(|key| entry.is_under(key));
        let (stored, json) = self
            .off_thread(move |vault| {
                let key = known.map_or_else(|| vault.key_of(&entry).map(Arc::new), Ok)?;
                let json = vault.open(&entry, &key)?;
                Ok((Stored { entry, key }, json))
            })
            .await?;
        let grant = serde_json::from_slice(json.expose_secret());
        Ok((stored, grant.map_err(|_| Error::login_needed("the stored login cannot be read"))?))
    }

    pub(crate) async fn add(&self, origin: Option<String>, grant: Grant) -> Result<(), Error> {
        self.off_thread(move |vault| {
            let entry = seal(origin, &vault.new_key()?, &grant);
            vault.edit(|entries| put_last(entries, entry))
        })
        .await
    }

    /// Binds an unbound login to `origin`, unless another process has bound or removed it first.
    pub(crate) async fn claim(&self, entry: Entry, origin: String) -> Result<(), Error> {
        self.edit(move |entries| {
            if let Some(index) = entries.iter().position(|other| *other == entry) {
                let mut entry = entries.remove(index);
                entry.origin = Some(origin);
                put_last(entries, entry);
            }
        })
        .await
    }

    /// Saves a refreshed login, unless a logout or a new login has done away with it meanwhile.
    pub(crate) async fn update(&self, stored: &Stored, grant: &Grant) -> Result<Stored, Error> {
        let updated = Stored { entry: seal(stored.entry.origin.clone(), &stored.key, grant), key: stored.key.clone() };
        self.edit(move |entries| {
            if let Some(entry) = entries.iter_mut().find(|entry| entry.is_under(&updated.key)) {
                entry.clone_from(&updated.entry);
            }
            updated
        })
        .await
    }

    pub(crate) async fn remove(&self, doomed: impl Fn(&Entry) -> bool + Send + 'static) -> Result<usize, Error> {
        self.off_thread(move |vault| {
            if !vault.entries()?.iter().any(&doomed) {
                return Ok(0);
            }
            vault.edit(|entries| entries.extract_if(.., |entry| doomed(entry)).count())
        })
        .await
    }

    /// Finds out about a full or read-only disk before a person's time or a single-use token is spent.
    pub(crate) async fn prove_writable(&self) -> Result<(), Error> {
        self.edit(|_| ()).await
    }

    /// Takes the turn to refresh `entry`, outwaiting a process whose provider does not answer.
    pub(crate) async fn lock(&self, entry: Entry) -> Result<Lock, Error> {
        self.off_thread(move |vault| vault.lock(&entry, provider::TIMEOUT * 3)).await
    }

    async fn edit<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Vec<Entry>) -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.off_thread(|vault| vault.edit(change)).await
    }

    async fn off_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Vault) -> Result<T, apilens_store::Error> + Send + 'static,
    ) -> Result<T, Error> {
        let vault = self.vault.clone();
        Ok(tokio::task::spawn_blocking(move || work(&vault)).await??)
    }
}

fn seal(origin: Option<String>, key: &Key, grant: &Grant) -> Entry {
    let json = SecretSlice::from(serde_json::to_vec(grant).expect("a grant holds only text and times since 1970"));
    Entry::seal(origin, grant.client.id.clone(), key, json.expose_secret())
}

fn put_last(entries: &mut Vec<Entry>, entry: Entry) {
    entries.retain(|other| (&other.origin, &other.client) != (&entry.origin, &entry.client));
    entries.push(entry);
}
