//! A document's text, and the way from a reference to its place in that text.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::json::{Json, Object, unescape_step};
use crate::schema::Facts;
use crate::text::Text;

const MAX_REFERENCE_CHAIN: usize = 32;
/// A smaller node is parsed again for each reference into it.
const WORTH_AN_INDEX_BYTES: usize = 4 << 10;

/// Where a JSON value stands in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// `node` must be a slice of `text`.
    pub fn of(node: Json, text: &str) -> Self {
        let start = node.0.as_ptr().addr() - text.as_ptr().addr();
        Self { start, end: start + node.0.len() }
    }

    pub fn within(self, text: &str) -> Json<'_> {
        Json(&text[self.start..self.end])
    }
}

/// The places of the document's upper levels by a hash of their pointer, so that following a reference
/// reads only the node that it names.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Anchors(Vec<(u64, Span)>);

impl Anchors {
    pub fn new<'a>(places: impl Iterator<Item = (&'a str, Span)>) -> Self {
        let by_hash: foldhash::HashMap<_, _> =
            places.map(|(pointer, span)| (xxh3_64(pointer.as_bytes()), span)).collect();
        let mut anchors: Vec<_> = by_hash.into_iter().collect();
        anchors.sort_unstable_by_key(|&(hash, _)| hash);
        Self(anchors)
    }

    pub fn places(&self) -> impl Iterator<Item = Span> {
        self.0.iter().map(|(_, span)| *span)
    }

    fn get(&self, pointer: &str) -> Option<Span> {
        let index = self.0.binary_search_by_key(&xxh3_64(pointer.as_bytes()), |&(hash, _)| hash).ok()?;
        Some(self.0[index].1)
    }
}

pub(crate) struct Document {
    text: Text,
    anchors: Anchors,
    lowered: Mutex<HashMap<Span, Arc<Facts>>>,
    /// The children of the large nodes that references have led into.
    indexes: Mutex<HashMap<Span, HashMap<String, Span>>>,
}

impl Document {
    pub fn new(text: Text, anchors: Anchors) -> Self {
        Self { text, anchors, lowered: Mutex::default(), indexes: Mutex::default() }
    }

    /// The same document, with nothing read or lowered yet.
    pub fn anew(&self) -> Self {
        Self::new(self.text.anew(), self.anchors.clone())
    }

    pub fn text(&self) -> &str {
        self.text.whole()
    }

    pub fn at(&self, span: Span) -> Json<'_> {
        self.text.at(span)
    }

    pub fn span(&self, node: Json) -> Span {
        self.text.span(node)
    }

    /// The schemas that have been lowered so far.
    pub fn lowered(&self) -> MutexGuard<'_, HashMap<Span, Arc<Facts>>> {
        self.lowered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A top-level member.
    pub fn root(&self, key: &str) -> Option<Json<'_>> {
        self.anchors.get(&format!("/{key}")).map(|span| self.at(span))
    }

    /// Whether a local reference names one of the upper levels, which takes no reading.
    pub fn is_anchor(&self, reference: &str) -> bool {
        reference.strip_prefix('#').is_some_and(|pointer| self.anchors.get(pointer).is_some())
    }

    /// The node that a local reference names.
    pub fn target(&self, reference: &str) -> Option<Json<'_>> {
        self.target_within(reference, &mut 0)
    }

    /// `detours` counts the references that were met on the way, which may lead in a circle.
    fn target_within(&self, reference: &str, detours: &mut usize) -> Option<Json<'_>> {
        let pointer = reference.strip_prefix('#')?;
        (self.at_pointer(pointer, detours))
            .or_else(|| self.at_pointer(&percent_decode_str(pointer).decode_utf8().ok()?, detours))
    }

    fn at_pointer(&self, pointer: &str, detours: &mut usize) -> Option<Json<'_>> {
        let mut anchored = pointer;
        let mut node = loop {
            match self.anchors.get(anchored) {
                Some(span) => break self.at(span),
                None => anchored = anchored.rsplit_once('/')?.0,
            }
        };
        // Each of its members is an anchor, so looking for another would read all the components in vain.
        if anchored == "/components" && pointer != anchored && !self.is_anchor("#/components/$ref") {
            return None;
        }
        for step in pointer[anchored.len()..].split('/').skip(1) {
            let key = unescape_step(step);
            node = loop {
                if let Some(child) = self.child(node, &key) {
                    break child;
                }
                // Documents of several files often make a whole table a reference.
                let reference = self.child(node, "$ref")?.text().filter(|_| *detours < MAX_REFERENCE_CHAIN)?;
                *detours += 1;
                node = self.target_within(&reference, detours)?;
            };
        }
        Some(node)
    }

    /// A member or item of a node, in a time that does not grow with the node.
    pub fn child<'a>(&'a self, node: Json<'a>, key: &str) -> Option<Json<'a>> {
        if node.0.len() < WORTH_AN_INDEX_BYTES {
            return node.child(key);
        }
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = indexes.entry(self.span(node)).or_insert_with(|| {
            let items = node.array().into_iter().enumerate().map(|(index, item)| (index.to_string(), self.span(item)));
            node.object().iter().map(|(key, value)| (key.to_owned(), self.span(value))).chain(items).collect()
        });
        index.get(key).map(|span| self.at(*span))
    }

    /// Follows references to the object that they end in.
    pub fn follow<'a>(&'a self, node: Json<'a>) -> Option<(Json<'a>, Object<'a>)> {
        self.follow_with(node, Json::object)
    }

    /// The same, with another way to `read` an object.
    pub fn follow_with<'a>(
        &'a self,
        mut node: Json<'a>,
        read: impl Fn(Json<'a>) -> Object<'a>,
    ) -> Option<(Json<'a>, Object<'a>)> {
        for _ in 0..MAX_REFERENCE_CHAIN {
            let object = read(node);
            match object.text("$ref") {
                Some(reference) => node = self.target(&reference)?,
                None => return node.is_object().then_some((node, object)),
            }
        }
        None
    }

    /// The object that `node` is or refers to; empty when the reference dangles.
    pub fn object<'a>(&'a self, node: Json<'a>) -> Object<'a> {
        self.follow(node).map(|(_, object)| object).unwrap_or_default()
    }
}
