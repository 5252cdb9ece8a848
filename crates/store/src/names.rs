//! Random values and digests, in forms that are safe in a file name on any platform.

use sha2::{Digest, Sha256};

const LENGTH: usize = 13;

pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has a source of randomness");
    bytes
}

/// An unguessable name: 13 of `[0-9a-z]`, which hold 67 bits.
pub(crate) fn random() -> String {
    let number = u128::from_le_bytes(random_bytes());
    (0..LENGTH as u32).filter_map(|place| char::from_digit((number / 36u128.pow(place) % 36) as u32, 36)).collect()
}

/// Whether [`random`] could have given `text`.
pub(crate) fn is_random(text: &str) -> bool {
    text.len() == LENGTH && text.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_lowercase())
}

/// A name for `text` that does not give it away.
pub(crate) fn digest(text: &str) -> String {
    let number = Sha256::digest(text)[..16].iter().fold(0, |number, byte| number << 8 | u128::from(*byte));
    format!("{number:032x}")
}
