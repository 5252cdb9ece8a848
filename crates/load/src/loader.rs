//! From a source to its catalog.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use apilens_http::urls;
use apilens_spec::{Bundle, Catalog, Finding, Limits};
use serde_json::Value;
use url::Url;
use xxhash_rust::xxh3::xxh3_128;

use crate::blocks::Blocks;
use crate::cache::{Dependency, KeptJson};
use crate::catalogs::{self, Provenance};
use crate::find::Documents;
use crate::local::{Text, within_reach};
use crate::remote::{Fetched, Purpose, Remote};
use crate::{Cache, DocumentSettings, LoadError, ReadError, Source, Stamp, hash_of, read_bytes};

/// A document may be spread over at most this many files.
const MAX_FILES: usize = 10_000;

/// A document, and what is known of where it came from.
pub struct Loaded {
    pub catalog: Arc<Catalog>,
    /// A hash of everything that the catalog was made from.
    pub key: u128,
    /// Where the document came from, after redirects, when that is the web.
    pub url: Option<Url>,
    /// Says where the document was found, when the user gave another address.
    pub found: Option<String>,
    /// The files whose change outdates the catalog.
    pub files: Vec<Stamp>,
    pub warnings: Vec<String>,
    /// Whether source that does not parse, or a listed document that is missing, may have made the document too small.
    pub is_partial: bool,
}

/// Makes one catalog.
pub(crate) struct Loader<'a> {
    settings: &'a DocumentSettings,
    limits: Limits,
    cache: Cache,
    remote: &'a Remote<'a>,
    /// That of the requests for the files that a document refers to.
    purpose: Purpose,
    files: Vec<Stamp>,
    warnings: Vec<String>,
    is_partial: bool,
    is_stale: bool,
}

impl<'a> Loader<'a> {
    pub fn new(settings: &'a DocumentSettings, remote: &'a Remote<'a>) -> Self {
        Self {
            settings,
            limits: settings.limits,
            cache: Cache::new(remote.access.home),
            remote,
            purpose: Purpose::Named,
            files: vec![],
            warnings: vec![],
            is_partial: false,
            is_stale: false,
        }
    }

    /// A file, or a project's source.
    pub async fn file(mut self, path: &Path) -> Result<Loaded, LoadError> {
        let catalog = match self.cached_file(path) {
            Some(cached) => cached,
            None => {
                let (text, location, findings) = self.root(path)?;
                self.catalog(text, &location, findings, &self.settings.overlays).await?
            }
        };
        Ok(self.finish(catalog, None))
    }

    /// A document from the web.
    pub async fn fetched(mut self, fetched: Fetched) -> Result<Loaded, LoadError> {
        let (text, url) = self.receive(fetched);
        let catalog = self.catalog(text, &url, vec![], &self.settings.overlays).await?;
        Ok(self.finish(catalog, Some(url)))
    }

    /// The documents that an address led to, as one.
    pub async fn found(mut self, Documents { mut all, missing, .. }: Documents) -> Result<Loaded, LoadError> {
        self.purpose = Purpose::Found;
        self.is_partial = !missing.is_empty();
        self.warnings.extend(missing.iter().map(|cause| format!("SOURCE may lack operations: {cause}")));
        if all.len() == 1 {
            return self.fetched(all.remove(0)).await;
        }
        let (mut parts, mut failure) = (vec![], None);
        for fetched in all {
            let (text, url) = self.receive(fetched);
            match self.catalog(text, &url, vec![], &[]).await {
                Ok((catalog, key)) => parts.push((catalog, url, key)),
                Err(cause) => {
                    if !matches!(cause, LoadError::Document(apilens_spec::Error::NoOperations)) {
                        self.is_partial = true;
                        self.warnings.push(format!("{url} is left out: {cause}"));
                    }
                    failure = Some(self.remote.failure_at(&url, cause));
                }
            }
        }
        let Some((_, url, _)) = parts.first() else { return Err(failure.unwrap_or(LoadError::NoDocument)) };
        let url = url.clone();
        let (text, findings) = self.joined(parts)?;
        let catalog = self.catalog(text, &url, findings, &self.settings.overlays).await?;
        Ok(self.finish(catalog, Some(url)))
    }

    fn joined(&self, parts: Vec<(Catalog, Url, u128)>) -> Result<(String, Vec<Finding>), LoadError> {
        let has_one_server = self.remote.access.base_url.is_some();
        let identities: Vec<_> = parts.iter().map(|(_, url, key)| (url, key)).collect();
        let key = Cache::of_this_build(hash_of(&(identities, has_one_server)));
        if let Some(joined) = self.cache.get("joined", key) {
            return Ok(joined);
        }
        let catalogs: Vec<_> = parts.iter().map(|(catalog, url, _)| (catalog, url)).collect();
        let (text, mut findings) = apilens_spec::join(&catalogs, has_one_server)?;
        // The others are found again in the joined document.
        let of_files = parts.iter().flat_map(|(catalog, ..)| &catalog.outline().findings);
        findings.extend(of_files.filter(|finding| Source::is_url(&finding.place)).cloned());
        self.cache.put("joined", key, &(&text, &findings));
        Ok((text, findings))
    }

    fn finish(self, (catalog, key): (Catalog, u128), url: Option<Url>) -> Loaded {
        let Self { files, mut warnings, is_partial, .. } = self;
        warnings.dedup();
        Loaded { catalog: Arc::new(catalog), key, url, found: None, files, warnings, is_partial }
    }

    /// A large JSON file that has been seen before, without holding its text in memory.
    fn cached_file(&mut self, path: &Path) -> Option<(Catalog, u128)> {
        let stamp = Some(Stamp::now(path)).filter(|_| self.settings.overlays.is_empty())?;
        let (blocks, source) = Blocks::of_file(path, self.limits.bytes)?;
        let copy = self.cache.json_copy(blocks.key())?;
        let key = self.key(&blocks, &[], &[]);
        let entry = self.cache.catalog(key).filter(|entry| entry.json == KeptJson::Copy(blocks.key()))?;
        self.files.push(stamp);
        let key = hash_of(&(key, &entry.dependencies));
        Some((catalogs::read_from(vec![copy, source], blocks, entry.outline), key))
    }

    fn key(&self, text: &Blocks, overlays: &[(PathBuf, String)], findings: &[Finding]) -> u128 {
        hash_of(&(text.key(), overlays, findings, self.limits.nesting))
    }

    fn receive(&mut self, Fetched { text, url, stale_because }: Fetched) -> (String, Url) {
        // Once, since all the documents of an index fail together.
        if let Some(cause) = stale_because.filter(|_| !std::mem::replace(&mut self.is_stale, true)) {
            self.warnings.push(format!("using the copy of {url} that was kept earlier: {cause}"));
        }
        (self.accept(text, &url), url)
    }

    fn root(&mut self, path: &Path) -> Result<(String, Url, Vec<Finding>), LoadError> {
        let absolute = std::path::absolute(path).map_err(ReadError::Io)?;
        let location = Url::from_file_path(&absolute).map_err(|()| LoadError::OddPath)?;
        if !apilens_extract::is_source(path) {
            return Ok((self.read(path)?, location, vec![]));
        }
        let began = SystemTime::now();
        let extraction = apilens_extract::extract_under(path, self.settings.prefix.as_deref())?;
        self.files.extend(extraction.files.iter().map(|file| Stamp::read_since(file, began)));
        self.is_partial = !extraction.syntax_errors.is_empty();
        self.warnings.extend(extraction.syntax_errors.iter().map(|error| format!("routes may be missing: {error}")));
        let findings = extraction.gaps.iter().map(|gap| Finding::new("source", gap.to_string())).collect();
        Ok((extraction.document.to_string(), location, findings))
    }

    fn read(&mut self, path: &Path) -> Result<String, LoadError> {
        self.files.push(Stamp::now(path));
        let text = Text::decode(read_bytes(path, self.limits.bytes)?);
        Ok(self.accept(text, path.display()))
    }

    /// One stray byte in a description should not cost the whole API, and no encoding is guessed.
    fn accept(&mut self, Text { content, damaged_line }: Text, place: impl Display) -> String {
        let warning = |line| format!("{place} has bytes that are not UTF-8, first in line {line}; they show as �");
        self.warnings.extend(damaged_line.map(warning));
        content
    }

    async fn catalog(
        &mut self,
        text: String,
        location: &Url,
        mut findings: Vec<Finding>,
        overlay_files: &[PathBuf],
    ) -> Result<(Catalog, u128), LoadError> {
        let mut overlays: Vec<(PathBuf, String)> = vec![];
        for path in overlay_files {
            let overlay =
                self.read(path).map_err(|cause| LoadError::Overlay { path: path.clone(), cause: cause.into() })?;
            overlays.push((path.clone(), overlay));
        }
        let key = self.key(&Blocks::of_text(&text), &overlays, &findings);

        if let Some(entry) = self.cache.catalog(key)
            && self.are_unchanged(&entry.dependencies, &entry.location, location).await
            && let whole_key = hash_of(&(key, &entry.dependencies))
            && let Some(catalog) = catalogs::restore(&self.cache, entry)
        {
            return Ok((catalog, whole_key));
        }

        let mut json = match apilens_recording::Format::of(&text) {
            Some(format) => {
                let conversion = apilens_recording::convert(&text, format)?;
                findings.extend(conversion.gaps.iter().map(|gap| Finding::new("recording", gap)));
                conversion.document.to_string()
            }
            None => apilens_spec::to_json(text, self.limits)?,
        };
        let mut dependencies = vec![];
        if !overlays.is_empty() || Bundle::is_needed(&json) {
            // Parsing drops a repeated key, so the catalog could not report it.
            findings.extend(apilens_spec::repeated_keys(&json, self.limits)?);
            let mut document = self.parse(json)?;
            for (path, overlay) in overlays {
                let applied = (apilens_spec::parse(overlay, self.limits))
                    .and_then(|overlay| apilens_spec::apply_overlay(&mut document, &overlay));
                findings.extend(applied.map_err(|cause| LoadError::Overlay { path, cause: Box::new(cause.into()) })?);
            }
            json = self.bundle(document, location, &mut dependencies, &mut findings).await.to_string();
        }
        let whole_key = hash_of(&(key, &dependencies));
        let provenance = Provenance { key, location: urls::bare(location), dependencies };
        Ok((catalogs::make(&self.cache, json, findings, self.limits, provenance)?, whole_key))
    }

    fn parse(&self, text: String) -> Result<Value, LoadError> {
        Ok(apilens_spec::parse(text, self.limits)?)
    }

    async fn are_unchanged(&mut self, dependencies: &[Dependency], cached_at: &Url, location: &Url) -> bool {
        for (file, hash) in dependencies {
            let is_same = *cached_at == urls::bare(location)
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
        let mut bundle = Bundle::new(root, urls::bare(location));
        let mut bytes = 0;
        while let Some(file) = bundle.wanted() {
            let text = match dependencies.len() < MAX_FILES && bytes < self.limits.bytes {
                true => self.referred(&file, location).await,
                false => Err(LoadError::TooManyFiles),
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
    async fn referred(&mut self, file: &Url, root: &Url) -> Result<String, LoadError> {
        let on_disk = |url: &Url| url.to_file_path().ok().filter(|_| url.scheme() == "file");
        match (on_disk(root), on_disk(file)) {
            (Some(root), Some(path)) => {
                self.files.push(Stamp::now(&path));
                self.read(&within_reach(&path, &root)?.ok_or(LoadError::OutsideFolder)?)
            }
            (None, None) if file.origin() == root.origin() => {
                let fetched = self.remote.get(file, self.purpose, Some(&root.origin())).await?;
                Ok(self.accept(fetched.text, urls::bare(file)))
            }
            _ => Err(LoadError::OutsideOrigin),
        }
    }
}
