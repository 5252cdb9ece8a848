//! Stored results: their names and their format, which both backends share.

mod folder;
pub(crate) mod shared;

use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};

pub(crate) use folder::Folder;

use crate::names;

const LIFETIME: Duration = Duration::from_secs(24 * 3600);
const MAGIC: &[u8] = b"apilens result 1\n";

/// A handle that nobody can guess: `r_` and 13 of `[0-9a-z]`.
pub fn new_handle() -> String {
    format!("r_{}", names::random())
}

/// The name that a result is kept under. The owner is part of it, so nobody else can even name it.
pub(crate) fn name(owner: &str, handle: &str) -> Option<String> {
    handle.strip_prefix("r_").is_some_and(names::is_random).then(|| format!("{handle}-{}", names::digest(owner)))
}

/// What goes before the body. It holds the body's length, so that a torn write is never taken for a result.
pub(crate) fn head(meta: &str, body: &[u8]) -> Vec<u8> {
    let mut head = MAGIC.to_vec();
    head.put_u64_le(meta.len() as u64);
    head.put_u64_le(body.len() as u64);
    head.put_slice(meta.as_bytes());
    head
}

/// Splits a stored result into its metadata and its body, which is not copied.
pub(crate) fn decode(stored: Vec<u8>) -> Option<(String, Bytes)> {
    let stored = Bytes::from(stored);
    let mut rest = stored.strip_prefix(MAGIC)?;
    let (meta_length, body_length) = (rest.try_get_u64_le().ok()?, rest.try_get_u64_le().ok()?);
    let (meta, body) = rest.split_at_checked(meta_length.try_into().ok()?)?;
    let meta = str::from_utf8(meta).ok()?;
    (body.len() as u64 == body_length).then(|| (meta.to_owned(), stored.slice_ref(body)))
}
