//! What start-up need not work out twice, by content hash. A missing or damaged entry is only a miss.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use apilens_spec::{Catalog, Outline};
use apilens_store::Home;
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

const MAX_AGE: Duration = Duration::from_secs(90 * 24 * 3600);
const MAX_BYTES: u64 = 1 << 30;

/// A content hash of anything serialisable.
pub fn hash_of(value: &impl Serialize) -> u128 {
    xxh3_128(&postcard::to_stdvec(value).unwrap_or_default())
}

/// A file that the document refers to, and a hash of its text if it could be read.
pub(crate) type Dependency = (Url, Option<u128>);

/// The cache of documents, and of what is worked out from them.
#[derive(Clone)]
pub struct Cache {
    folder: PathBuf,
}

pub(crate) struct CatalogEntry {
    pub outline: Outline,
    /// Absent when it is the source's own text.
    pub json: Option<String>,
    pub location: Url,
    pub dependencies: Vec<Dependency>,
}

/// A write that is waited for when this is dropped, so that a short command does not cut it off.
pub(crate) struct Copying(Option<JoinHandle<()>>);

impl Drop for Copying {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}

impl Cache {
    pub fn new(home: &Home) -> Self {
        Self { folder: home.cache().join("documents") }
    }

    /// A key that also stands for this build, for what another build might work out differently.
    pub fn of_this_build(key: u128) -> u128 {
        let program = std::env::current_exe().and_then(|path| path.metadata());
        hash_of(&(key, program.ok().map(|program| (program.len(), program.modified().ok()))))
    }

    pub fn get<T: DeserializeOwned>(&self, kind: &str, key: u128) -> Option<T> {
        let bytes = std::fs::read(self.path(kind, key)).ok()?;
        let (checksum, payload) = bytes.split_first_chunk()?;
        (u64::from_le_bytes(*checksum) == xxh3_64(payload)).then(|| postcard::from_bytes(payload).ok())?
    }

    pub fn put(&self, kind: &str, key: u128, value: &impl Serialize) {
        let Ok(payload) = postcard::to_stdvec(value) else { return };
        self.write(kind, key, &[&xxh3_64(&payload).to_le_bytes(), &payload]);
    }

    fn write(&self, kind: &str, key: u128, parts: &[&[u8]]) {
        apilens_store::prune(&self.folder, MAX_AGE, MAX_BYTES);
        if let Err(error) = apilens_store::write_atomically(&self.path(kind, key), parts) {
            tracing::debug!("cannot cache the {kind}: {error}");
        }
    }

    /// A document's text as it was when it was hashed. Its reader checks it.
    pub(crate) fn json_copy(&self, key: u128) -> Option<std::fs::File> {
        std::fs::File::open(self.path("json", key)).ok()
    }

    /// Writes it on another thread, since that can take as long as the rest of a cold start.
    pub(crate) fn keep_json_copy(self, key: u128, catalog: Arc<Catalog>) -> Option<Copying> {
        if self.path("json", key).exists() {
            return None;
        }
        let write = move || self.write("json", key, &[catalog.json().as_bytes()]);
        Some(Copying(std::thread::Builder::new().spawn(write).ok()))
    }

    fn path(&self, kind: &str, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}.{kind}"))
    }

    pub(crate) fn catalog(&self, key: u128) -> Option<CatalogEntry> {
        let (outline, json, location, dependencies) = self.get("catalog", Self::of_this_build(key))?;
        Some(CatalogEntry { outline, json, location, dependencies })
    }

    pub(crate) fn keep_catalog(
        &self,
        key: u128,
        catalog: &Catalog,
        with_json: bool,
        location: &Url,
        dependencies: &[Dependency],
    ) {
        let entry = (catalog.outline(), with_json.then(|| catalog.json()), location, dependencies);
        self.put("catalog", Self::of_this_build(key), &entry);
    }
}
