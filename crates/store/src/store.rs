//! The one front of both backends.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use crate::history::{Database, Log, Recorder, Summary};
use crate::remote::Remote;
use crate::{Admission, Call, Error, Home, Query, Report, gate, results};

/// How much a store may hold. The oldest go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// All results together: 1 GB by default. One result may take half.
    pub result_bytes: u64,
    /// The history: 256 MB by default, which is about two million calls.
    pub history_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { result_bytes: 1 << 30, history_bytes: 256 << 20 }
    }
}

/// Results, history, rate limits and single-use tokens. Clones share everything.
#[derive(Clone)]
pub struct Store {
    backend: Backend,
    recorder: Arc<Recorder>,
    limits: Limits,
}

#[derive(Clone)]
enum Backend {
    Local(Arc<results::Folder>, Arc<gate::Memory>),
    Redis(Arc<Remote>),
}

impl Store {
    /// Shares results and history with the other processes of `home`. The rest is this process's own. Does no I/O.
    pub fn local(home: Home) -> Store {
        let results = results::Folder::new(home.cache().join("results"));
        let log = Log::Local(Database::new(home.data().join("history.sqlite")));
        Store::new(Backend::Local(Arc::new(results), Arc::default()), log)
    }

    /// Shares everything with the other replicas at `url`. Redis must answer now; later it may come and go.
    pub async fn redis(url: &str) -> Result<Store, Error> {
        let remote = Arc::new(Remote::connect(url).await?);
        Ok(Store::new(Backend::Redis(remote.clone()), Log::Redis(remote)))
    }

    fn new(backend: Backend, log: Log) -> Store {
        Store { backend, recorder: Arc::new(Recorder::new(log)), limits: Limits::default() }
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Store {
        Store { limits, ..self }
    }

    /// Keeps a result for a day. Any process can read it once this returns.
    ///
    /// The first poll hands a local write to another thread, so it can be joined with the work of shaping the body.
    pub async fn put(&self, owner: &str, handle: &str, meta: String, body: Bytes) -> Result<(), Error> {
        let name = results::name(owner, handle).ok_or_else(|| Error::BadHandle(handle.to_owned()))?;
        let head = results::head(&meta, &body);
        let (size, cap) = ((head.len() + body.len()) as u64, self.limits.result_bytes);
        if size > cap / 2 {
            return Err(Error::TooLarge { size, cap });
        }
        match &self.backend {
            Backend::Local(folder, _) => Ok(folder.put(name, head, body, cap).await?),
            Backend::Redis(remote) => results::shared::put(remote, &name, &head, &body, cap).await,
        }
    }

    /// A result's metadata and body, or `None` if the handle is unknown, malformed, expired or someone else's.
    pub async fn get(&self, owner: &str, handle: &str) -> Result<Option<(String, Bytes)>, Error> {
        let Some(name) = results::name(owner, handle) else { return Ok(None) };
        let stored = match &self.backend {
            Backend::Local(folder, _) => folder.get(name).await?,
            Backend::Redis(remote) => Some(results::shared::get(remote, &name).await?),
        };
        Ok(stored.and_then(results::decode))
    }

    /// Asks for one of `key`'s `per_minute` slots, all of which may be taken at once. Zero means no limit.
    pub async fn admit(&self, key: &str, per_minute: u32, patience: Duration) -> Result<Admission, Error> {
        match &self.backend {
            _ if per_minute == 0 => Ok(Admission::After(Duration::ZERO)),
            Backend::Local(_, memory) => Ok(memory.admit(key, per_minute, patience)),
            Backend::Redis(remote) => gate::admit(remote, key, per_minute, patience).await,
        }
    }

    /// True only the first time that `token` is claimed within `ttl`.
    pub async fn claim(&self, token: &str, ttl: Duration) -> Result<bool, Error> {
        match &self.backend {
            Backend::Local(_, memory) => Ok(memory.claim(token, ttl)),
            Backend::Redis(remote) => gate::claim(remote, token, ttl).await,
        }
    }

    /// A random key for signing the tokens that are later [claimed](Self::claim), the same for all replicas.
    ///
    /// Ask each time: a Redis that has lost its claims has a new key too, so that no token can be used twice.
    pub async fn signing_key(&self) -> Result<[u8; 32], Error> {
        match &self.backend {
            Backend::Local(_, memory) => Ok(memory.signing_key()),
            Backend::Redis(remote) => gate::signing_key(remote).await,
        }
    }

    /// Adds a call to the history a moment from now. Never blocks; a failure to write is logged.
    pub fn record(&self, call: Call) {
        self.recorder.record(call, self.limits.history_bytes);
    }

    /// Finishes what is being done in the background. Call it before the process exits.
    pub async fn flush(&self) {
        self.recorder.flush(self.limits.history_bytes).await;
        if let Backend::Local(folder, _) = &self.backend {
            folder.settle().await;
        }
    }

    /// Sums up the written history, in one pass.
    pub async fn report(&self, query: Query) -> Result<Report, Error> {
        Ok(self.recorder.log.scan(None, Summary::new(query), Summary::add).await?.finish())
    }

    /// The written calls of one run, oldest first.
    pub async fn calls(&self, run: &str) -> Result<Vec<Call>, Error> {
        let mut calls = self.recorder.log.scan(Some(run), Vec::new(), |calls, row| calls.push(row.to_call())).await?;
        calls.reverse();
        calls.sort_by_key(|call| call.at);
        Ok(calls)
    }
}
