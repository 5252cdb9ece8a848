//! What start-up need not work out twice, by content hash. A missing or damaged entry is only a miss.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use apilens_spec::Outline;
use apilens_store::Home;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::blocks::Blocks;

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

#[derive(Serialize, Deserialize)]
pub(crate) struct CatalogEntry {
    pub outline: Outline,
    pub json: KeptJson,
    pub location: Url,
    pub dependencies: Vec<Dependency>,
}

/// Where the cache has a catalog's text.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) enum KeptJson {
    Here(String),
    /// In the copy with this hash.
    Copy(u128),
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
        let _ = self.write(kind, key, &[&xxh3_64(&payload).to_le_bytes(), &payload]);
    }

    fn write(&self, kind: &str, key: u128, parts: &[&[u8]]) -> std::io::Result<()> {
        apilens_store::prune(&self.folder, MAX_AGE, MAX_BYTES);
        apilens_store::write_atomically(&self.path(kind, key), parts)
            .inspect_err(|error| tracing::debug!("cannot cache the {kind}: {error}"))
    }

    /// The copy of the text with this hash. Its reader checks each part.
    pub(crate) fn json_copy(&self, key: u128) -> Option<File> {
        File::open(self.path("json", key)).ok()
    }

    /// The same, checked whole, for a text that has no other copy to fall back on.
    pub(crate) fn intact_json_copy(&self, key: u128) -> Option<(Blocks, File)> {
        Blocks::of_file(&self.path("json", key), usize::MAX).filter(|(blocks, _)| blocks.key() == key)
    }

    /// `None` if it cannot be written.
    pub(crate) fn keep_json_copy(&self, json: &str) -> Option<(Blocks, File)> {
        let blocks = Blocks::of_text(json);
        let key = blocks.key();
        self.intact_json_copy(key).or_else(|| {
            self.write("json", key, &[json.as_bytes()]).ok()?;
            Some((blocks, self.json_copy(key)?))
        })
    }

    fn path(&self, kind: &str, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}.{kind}"))
    }

    pub(crate) fn catalog(&self, key: u128) -> Option<CatalogEntry> {
        self.get("catalog", Self::of_this_build(key))
    }

    pub(crate) fn keep_catalog(&self, key: u128, entry: &CatalogEntry) {
        self.put("catalog", Self::of_this_build(key), entry);
    }
}
