//! Names that every host and model vendor accepts.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

const MAX_LENGTH: usize = 64;

/// Turns everything outside `A-Za-z0-9_-` into `_`.
pub fn portable(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

/// The runs of letters and digits in `text`, joined by `_`.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// Hands out distinct names of at most 64 characters.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// Whether the name has been handed out.
    pub fn is_taken(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// `wanted` (ASCII) if it is short enough and free; otherwise it ends in a digest of `identity`, which,
    /// unlike a counter, stays the same when other names come and go.
    pub fn claim(&mut self, wanted: &str, identity: &str) -> String {
        let mut name = wanted.to_owned();
        let mut digest = xxh3_64(identity.as_bytes());
        while name.is_empty() || name.len() > MAX_LENGTH || self.is_taken(&name) {
            name = format!("{}_{:06x}", &wanted[..wanted.floor_char_boundary(MAX_LENGTH - 7)], digest & 0xff_ffff);
            digest = digest.wrapping_add(1);
        }
        self.0.insert(name.clone());
        name
    }
}
