//! The vectors of a set of texts, from the cache as far as it has them.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Endpoint, EndpointError};

const BATCH_SIZE: usize = 32;
/// A command may end before all is done, and the next one should go on from there.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);
const MAX_AGE: Duration = Duration::from_secs(365 * 24 * 3600);
const MAX_BYTES: u64 = 1 << 30;
/// Its vector tells one model from another. A local server answers to any name with the model that it has loaded.
const PROBE: &str = "List the open orders of a customer";
const SAME_MODEL_COSINE: f32 = 0.99;

/// A direction, at a byte for each dimension: a quarter of the size, and cosines right to about 0.001.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Vector {
    parts: Vec<i8>,
    length: f32,
}

impl Vector {
    pub fn new(exact: &[f32]) -> Self {
        let largest = exact.iter().fold(0.0, |largest, part| part.abs().max(largest));
        let parts: Vec<_> = exact.iter().map(|part| (part / largest * 127.0).round() as i8).collect();
        Self { length: dot(&parts, &parts).sqrt(), parts }
    }

    /// Not a number when the two cannot be compared.
    pub fn cosine(&self, other: &Self) -> f32 {
        if self.parts.len() != other.parts.len() {
            return f32::NAN;
        }
        dot(&self.parts, &other.parts) / (self.length * other.length)
    }
}

fn dot(a: &[i8], b: &[i8]) -> f32 {
    a.iter().zip(b).map(|(a, b)| i32::from(*a) * i32::from(*b)).fold(0, i32::wrapping_add) as f32
}

/// Texts to embed, and where their vectors are cached.
pub struct Corpus {
    pub texts: Vec<String>,
    pub file: PathBuf,
    /// How many vectors of other texts stay cached, for other selections and versions of the document.
    pub spare_room: usize,
}

/// By a hash of the text, oldest first.
type Known = IndexMap<u128, Vector>;

fn key(text: &str) -> u128 {
    xxh3_128(text.as_bytes())
}

impl Corpus {
    /// A vector for each text. `patience` is for the first request, which shows whether the endpoint is up.
    pub(crate) async fn vectors(
        &self,
        endpoint: &Endpoint,
        patience: Option<Duration>,
        report: impl Fn(usize, usize),
    ) -> Result<Vec<Vector>, EndpointError> {
        let probe = Vector::new(&endpoint.embed_one(PROBE, patience).await?);
        let cached = std::fs::read(&self.file).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
        let cached = cached.filter(|(earlier, _): &(Vector, Known)| earlier.cosine(&probe) > SAME_MODEL_COSINE);
        let mut known = cached.map(|(_, known)| known).unwrap_or_default();

        let mut wanted = HashSet::new();
        let distinct = self.texts.iter().map(String::as_str).filter(|text| wanted.insert(key(text)));
        let missing: Vec<_> = distinct.filter(|text| !known.contains_key(&key(text))).collect();
        let mut excess = (known.len() + missing.len()).saturating_sub(wanted.len() + self.spare_room);
        known.retain(|key, _| {
            let is_dropped = excess > 0 && !wanted.contains(key);
            excess -= usize::from(is_dropped);
            !is_dropped
        });

        let (mut done, mut saved) = (0, Instant::now());
        for batch in missing.chunks(BATCH_SIZE) {
            report(done, missing.len());
            let vectors = endpoint.embed(batch).await.inspect_err(|_| self.save(&probe, &known))?;
            known.extend(batch.iter().zip(vectors).map(|(text, vector)| (key(text), Vector::new(&vector))));
            done += batch.len();
            if done == missing.len() || saved.elapsed() > SAVE_INTERVAL {
                self.save(&probe, &known);
                saved = Instant::now();
            }
        }
        Ok(self.texts.iter().map(|text| known[&key(text)].clone()).collect())
    }

    fn save(&self, probe: &Vector, known: &Known) {
        let Ok(bytes) = postcard::to_stdvec(&(probe, known)) else { return };
        self.file.parent().into_iter().for_each(|folder| apilens_store::prune(folder, MAX_AGE, MAX_BYTES));
        if let Err(error) = apilens_store::write_atomically(&self.file, &[&bytes]) {
            tracing::warn!("the vectors are not cached: {error}");
        }
    }
}
