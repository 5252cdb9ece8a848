//! Tells a key that no record has from one that only some records lack.
//!
//! The engines note where a read found nothing. Only then are the records that were given to them compared.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::abridge;

const MOST_REPORTED: usize = 5;
const MOST_NEAREST: usize = 2;
const MOST_PRESENT: usize = 12;
const NAME_LIMIT: usize = 60;

/// A key that a filter or a script read, and that no record of the kind it was read from has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MissingKey {
    /// The key as the code spells it.
    pub key: String,
    /// What may have been meant, best first: similar keys, or the same key one level down, as in `user.login`.
    pub nearest: Vec<String>,
    /// The first keys that the record does have.
    pub present: Vec<String>,
    /// How many more it has.
    pub more: usize,
}

impl fmt::Display for MissingKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "no record has the key `{}`; ", self.key)?;
        match (self.nearest.as_slice(), self.more) {
            ([], 0) => write!(formatter, "the keys are {}", self.present.join(", ")),
            ([], more) => write!(formatter, "the keys are {} and {more} more", self.present.join(", ")),
            (nearest, _) => write!(formatter, "did you mean {}?", nearest.join(" or ")),
        }
    }
}

/// A read that found nothing.
pub struct Miss {
    pub key: String,
    /// Whether the code allows for the key's absence. Then only a likely misspelling is worth a word.
    pub is_probe: bool,
    /// The keys of the object that lacked it, in their order.
    pub beside: Vec<String>,
}

/// The distinct forms that objects have in some data.
#[derive(Default)]
pub struct Shapes(BTreeSet<Shape>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    /// The key that the object lies under, directly or in an array.
    place: String,
    keys: Vec<String>,
}

impl Shapes {
    pub fn add(&mut self, place: String, keys: Vec<String>) {
        self.0.insert(Shape { place, keys });
    }

    /// The `misses` that are worth telling.
    pub fn confirm(&self, misses: impl IntoIterator<Item = Miss>) -> Vec<MissingKey> {
        misses.into_iter().filter_map(|miss| self.judge(miss)).take(MOST_REPORTED).collect()
    }

    fn judge(&self, Miss { key, is_probe, beside }: Miss) -> Option<MissingKey> {
        let peers = self.peers(&beside);
        let known: BTreeSet<&str> =
            peers.iter().flat_map(|peer| &peer.keys).chain(&beside).map(String::as_str).collect();
        if beside.is_empty() || known.contains(key.as_str()) {
            return None;
        }
        let similar = apilens_words::nearest(&key, known.iter().copied(), MOST_NEAREST);
        if is_probe && similar.is_empty() {
            return None;
        }
        let holders = self.0.iter().filter(|shape| known.contains(shape.place.as_str()) && shape.keys.contains(&key));
        let below: BTreeSet<_> = holders.map(|shape| format!("{}.{key}", shape.place)).collect();
        let nearest = below.iter().map(String::as_str).chain(similar).take(MOST_NEAREST);
        Some(MissingKey {
            nearest: nearest.map(|name| abridge(name, NAME_LIMIT)).collect(),
            present: beside.iter().take(MOST_PRESENT).map(|name| abridge(name, NAME_LIMIT)).collect(),
            more: beside.len().saturating_sub(MOST_PRESENT),
            key: abridge(&key, NAME_LIMIT),
        })
    }

    /// The shapes of the same kind of record as an object with `keys`: those that share most of them, and those that
    /// lie where it lies. An object that the code built has no place, so it goes by the shapes that it resembles.
    fn peers(&self, keys: &[String]) -> Vec<&Shape> {
        let wanted: HashSet<&String> = keys.iter().collect();
        let resembles = |shape: &Shape| 2 * shape.keys.iter().filter(|key| wanted.contains(key)).count() > keys.len();
        let places = |test: &dyn Fn(&Shape) -> bool| -> HashSet<&String> {
            self.0.iter().filter(|shape| test(shape)).map(|shape| &shape.place).collect()
        };
        let places = Some(places(&|shape| shape.keys == keys))
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| places(&resembles));
        self.0.iter().filter(|shape| places.contains(&shape.place) || resembles(shape)).collect()
    }
}
