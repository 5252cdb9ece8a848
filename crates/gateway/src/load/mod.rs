//! From a source to its catalog.

mod blocks;
mod cache;
mod local;
mod remote;
mod site;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use apilens_spec::{Bundle, Catalog, Finding, Limits};
use apilens_store::Home;
use futures_util::future::join_all;
use serde_json::Value;
use url::Url;
use xxhash_rust::xxh3::xxh3_128;

pub(crate) use cache::{Cache, Copying};
pub use local::read_text;
pub(crate) use local::{Stamp, read_bytes};

use crate::config::{ApiConfig, Source};
use crate::wire::without_secrets;
use crate::{Error, Http};
use blocks::Blocks;
use remote::Remote;

/// A document may be spread over at most this many files.
const MAX_FILES: usize = 10_000;
/// A smaller document is read whole as quickly.
const WORTH_A_COPY_BYTES: usize = 256 << 10;
/// How long a catalog is looked for, where a URL gave no document.
const SITE_PATIENCE: Duration = Duration::from_secs(8);

pub(crate) struct Loaded {
    pub catalog: Arc<Catalog>,
    pub copying: Option<Copying>,
    /// A hash of everything that the catalog was made from.
    pub key: u128,
    /// Where the document came from, after redirects, when that is the web.
    pub url: Option<Url>,
    /// The files whose change outdates the catalog.
    pub files: Vec<Stamp>,
    pub warnings: Vec<String>,
    /// Whether source that does not parse may have made the document too small.
    pub is_partial: bool,
}

/// Loads an API, or each API of the site that its source turns out to be.
pub(crate) async fn load(api: &ApiConfig, home: &Home, http: &Http) -> Vec<(ApiConfig, Result<Loaded, Error>)> {
    let loaded = load_document(api, home, http).await;
    let listed = match (&loaded, &api.source) {
        (Err(_), Source::Url(url)) => {
            let search = async { site::apis(&Remote { api, home, http }, url).await };
            tokio::time::timeout(SITE_PATIENCE.min(api.options.call_timeout()), search).await.unwrap_or_default()
        }
        _ => vec![],
    };
    if listed.is_empty() {
        return vec![(api.clone(), loaded)];
    }
    let documents = join_all(listed.iter().map(|api| load_document(api, home, http))).await;
    listed.into_iter().zip(documents).collect()
}

async fn load_document(api: &ApiConfig, home: &Home, http: &Http) -> Result<Loaded, Error> {
    let mut loader = Loader {
        api,
        limits: api.options.document_limits(),
        cache: Cache::new(home),
        remote: Remote { api, home, http },
        files: vec![],
        warnings: vec![],
        is_partial: false,
        worth_a_copy: None,
    };
    let failed = |reason| Error::source(&api.source, reason);
    let ((catalog, key), url) = match loader.cached_file() {
        Some(cached) => (cached, None),
        None => {
            let (text, location, findings) = loader.root().await.map_err(failed)?;
            let catalog = loader.catalog(text, &location, findings).await.map_err(failed)?;
            (catalog, (location.scheme() != "file").then_some(location))
        }
    };
    let Loader { files, warnings, is_partial, cache, worth_a_copy, .. } = loader;
    let catalog = Arc::new(catalog);
    let copying = worth_a_copy.and_then(|text| cache.keep_json_copy(text, Arc::clone(&catalog)));
    Ok(Loaded { catalog, copying, key, url, files, warnings, is_partial })
}

struct Loader<'a> {
    api: &'a ApiConfig,
    limits: Limits,
    cache: Cache,
    remote: Remote<'a>,
    files: Vec<Stamp>,
    warnings: Vec<String>,
    is_partial: bool,
    /// The hash of a text that [`Self::cached_file`] could use next time.
    worth_a_copy: Option<u128>,
}

/// A file that the document refers to, and a hash of its text if it could be read.
type Dependency = (Url, Option<u128>);

impl Loader<'_> {
    /// A large JSON file that has been seen before, without holding its text in memory.
    fn cached_file(&mut self) -> Option<(Catalog, u128)> {
        let Source::Path(path) = &self.api.source else { return None };
        let stamp = Some(Stamp::now(path)).filter(|_| self.api.options.overlay.is_empty())?;
        let (blocks, source) = Blocks::of_file(path, self.limits.bytes)?;
        let copy = self.cache.json_copy(blocks.key())?;
        let key = self.key(&blocks, &[], &[]);
        let entry = self.cache.catalog(key).filter(|entry| entry.json.is_none())?;
        self.files.push(stamp);
        let key = hash_of(&(key, &entry.dependencies));
        Some((Catalog::restore_lazily(blocks.length, blocks.reader([copy, source]), entry.outline), key))
    }

    fn key(&self, text: &Blocks, overlays: &[(PathBuf, String)], findings: &[Finding]) -> u128 {
        hash_of(&(text.key(), overlays, findings, self.limits.nesting))
    }

    async fn root(&mut self) -> Result<(String, Url, Vec<Finding>), String> {
        let path = match &self.api.source {
            Source::Path(path) => path,
            Source::Url(url) => {
                let page = self.remote.get(url, None).await?;
                self.warnings.extend(page.warning);
                return Ok((page.text, page.url, vec![]));
            }
        };
        let absolute = std::path::absolute(path).map_err(|error| error.to_string())?;
        let location = Url::from_file_path(&absolute).map_err(|()| "its path cannot be a URL")?;
        if !apilens_extract::is_source(path) {
            return Ok((self.read(path)?, location, vec![]));
        }
        let began = SystemTime::now();
        let extraction = apilens_extract::extract(path).map_err(|error| error.to_string())?;
        self.files.extend(extraction.files.iter().map(|file| Stamp::read_since(file, began)));
        self.is_partial = !extraction.syntax_errors.is_empty();
        self.warnings.extend(extraction.syntax_errors.iter().map(|error| format!("routes may be missing: {error}")));
        let findings = extraction.gaps.iter().map(|gap| Finding::new("source", gap.to_string())).collect();
        Ok((extraction.document.to_string(), location, findings))
    }

    fn read(&mut self, path: &Path) -> Result<String, String> {
        self.files.push(Stamp::now(path));
        read_text(path, self.limits.bytes)
    }

    async fn catalog(
        &mut self,
        text: String,
        location: &Url,
        mut findings: Vec<Finding>,
    ) -> Result<(Catalog, u128), String> {
        let mut overlays: Vec<(PathBuf, String)> = vec![];
        for path in &self.api.options.overlay {
            let overlay = self.read(path).map_err(|reason| format!("overlay {}: {reason}", path.display()))?;
            overlays.push((path.clone(), overlay));
        }
        let blocks = Blocks::of_text(&text);
        let key = self.key(&blocks, &overlays, &findings);
        let worth_a_copy = (location.scheme() == "file" && blocks.length > WORTH_A_COPY_BYTES).then(|| blocks.key());

        if let Some(entry) = self.cache.catalog(key)
            && self.are_unchanged(&entry.dependencies, &entry.location, location).await
        {
            self.worth_a_copy = worth_a_copy.filter(|_| entry.json.is_none());
            let key = hash_of(&(key, &entry.dependencies));
            return Ok((Catalog::restore(entry.json.unwrap_or(text), entry.outline), key));
        }

        let mut json = apilens_spec::to_json(text, self.limits).map_err(|error| error.to_string())?;
        let mut dependencies = vec![];
        if !overlays.is_empty() || Bundle::is_needed(&json) {
            let mut document = self.parse(json)?;
            for (path, overlay) in overlays {
                let applied = (apilens_spec::parse(overlay, self.limits))
                    .and_then(|overlay| apilens_spec::apply_overlay(&mut document, &overlay));
                findings.extend(applied.map_err(|error| format!("overlay {}: {error}", path.display()))?);
            }
            json = self.bundle(document, location, &mut dependencies, &mut findings).await.to_string();
        }
        let is_rewritten = json.len() != blocks.length || Blocks::of_text(&json).key() != blocks.key();
        self.worth_a_copy = worth_a_copy.filter(|_| !is_rewritten);
        let catalog = Catalog::new(json, findings, self.limits).map_err(|error| error.to_string())?;
        self.cache.keep_catalog(key, &catalog, is_rewritten, &without_secrets(location), &dependencies);
        Ok((catalog, hash_of(&(key, &dependencies))))
    }

    fn parse(&self, text: String) -> Result<Value, String> {
        apilens_spec::parse(text, self.limits).map_err(|error| error.to_string())
    }

    async fn are_unchanged(&mut self, dependencies: &[Dependency], cached_at: &Url, location: &Url) -> bool {
        for (file, hash) in dependencies {
            let is_same = *cached_at == without_secrets(location)
                && self.referred(file, location).await.ok().map(|text| xxh3_128(text.as_bytes())) == *hash;
            if !is_same {
                return false;
            }
        }
        true
    }

    async fn bundle(
        &mut self,
        root: Value,
        location: &Url,
        dependencies: &mut Vec<Dependency>,
        findings: &mut Vec<Finding>,
    ) -> Value {
        let mut bundle = Bundle::new(root, without_secrets(location));
        let mut bytes = 0;
        while let Some(file) = bundle.wanted() {
            let text = match dependencies.len() < MAX_FILES && bytes < self.limits.bytes {
                true => self.referred(&file, location).await,
                false => Err("the document's files are too many or too large together; see --max-document".into()),
            };
            bytes += text.as_ref().map_or(0, String::len);
            dependencies.push((file.clone(), text.as_ref().ok().map(|text| xxh3_128(text.as_bytes()))));
            bundle.supply(file, text.and_then(|text| self.parse(text)).map_err(|reason| format!("not read: {reason}")));
        }
        let (document, more) = bundle.finish();
        findings.extend(more);
        document
    }

    /// A document is untrusted, so its references stay within its origin, or its repository or folder.
    async fn referred(&mut self, file: &Url, root: &Url) -> Result<String, String> {
        let on_disk = |url: &Url| url.to_file_path().ok().filter(|_| url.scheme() == "file");
        match (on_disk(root), on_disk(file)) {
            (Some(root), Some(path)) => {
                self.files.push(Stamp::now(&path));
                read_text(&local::within_reach(&path, &root)?, self.limits.bytes)
            }
            (None, None) if file.origin() == root.origin() => {
                Ok(self.remote.get(file, Some(&root.origin())).await?.text)
            }
            _ => Err("it is outside the document's origin".into()),
        }
    }
}

/// A content hash of anything serialisable.
pub(crate) fn hash_of(value: &impl serde::Serialize) -> u128 {
    xxh3_128(&postcard::to_stdvec(value).unwrap_or_default())
}
