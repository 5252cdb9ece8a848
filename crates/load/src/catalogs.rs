//! Catalogs by way of the cache, which holds the text of a large one so that memory need not.

use std::fs::File;
use std::sync::Arc;
use std::thread;

use apilens_spec::{Catalog, Finding, Limits, Outline};
use url::Url;

use crate::Cache;
use crate::blocks::Blocks;
use crate::cache::{CatalogEntry, Dependency, KeptJson};

/// A smaller document is read whole as quickly.
const WORTH_A_COPY_BYTES: usize = 256 << 10;

/// What a catalog is made from, beside its text.
pub(crate) struct Provenance {
    /// A hash of the source and of all that was applied to it.
    pub key: u128,
    pub location: Url,
    pub dependencies: Vec<Dependency>,
}

/// Reads the outline of `json`, and keeps both in the cache.
pub(crate) fn make(
    cache: &Cache,
    json: String,
    findings: Vec<Finding>,
    limits: Limits,
    Provenance { key, location, dependencies }: Provenance,
) -> Result<Catalog, apilens_spec::Error> {
    let json = Arc::new(json);
    let is_large = json.len() > WORTH_A_COPY_BYTES;
    let (catalog, copy) = thread::scope(|scope| {
        // Writing takes about as long as reading the outline.
        let copying = is_large.then(|| thread::Builder::new().spawn_scoped(scope, || cache.keep_json_copy(&json)));
        let catalog = Catalog::new(Arc::clone(&json), findings, limits);
        (catalog, copying.and_then(|copying| copying.ok()?.join().ok()?))
    });
    let catalog = catalog?;
    let keep = |catalog: Catalog, json| {
        let entry = CatalogEntry { outline: catalog.into_outline(), json, location, dependencies };
        cache.keep_catalog(key, &entry);
        entry.outline
    };
    Ok(match copy {
        Some((blocks, copy)) => {
            drop(json);
            let outline = keep(catalog, KeptJson::Copy(blocks.key()));
            read_from(vec![copy], blocks, outline)
        }
        // The cache cannot be written.
        None if is_large => catalog,
        None => {
            let outline = keep(catalog, KeptJson::Here(String::clone(&json)));
            Catalog::restore(Arc::unwrap_or_clone(json), outline)
        }
    })
}

/// `None` if the copy of its text is gone or damaged.
pub(crate) fn restore(cache: &Cache, entry: CatalogEntry) -> Option<Catalog> {
    match entry.json {
        KeptJson::Here(json) => Some(Catalog::restore(json, entry.outline)),
        KeptJson::Copy(key) => {
            cache.intact_json_copy(key).map(|(blocks, copy)| read_from(vec![copy], blocks, entry.outline))
        }
    }
}

/// A catalog that reads each part of its text when it is needed, from the first of `copies` that still has it.
pub(crate) fn read_from(copies: Vec<File>, blocks: Blocks, outline: Outline) -> Catalog {
    Catalog::restore_lazily(blocks.length, blocks.reader(copies), outline)
}
