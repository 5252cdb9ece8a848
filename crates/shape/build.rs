//! Lays the o200k_base vocabulary and Unicode's character classes out as static tables,
//! so that counting tokens needs no work at start-up.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use regex_syntax::hir::{Class, HirKind};

#[path = "src/tokens/layout.rs"]
mod layout;

/// Tokens of o200k_base, not counting its special ones.
const TOKENS: u32 = 199_998;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (slots, entries) = vocabulary()?;
    fs::write(out.join("slots.bin"), slots)?;
    fs::write(out.join("entries.bin"), entries)?;
    fs::write(out.join("classes.rs"), classes()?)?;
    Ok(())
}

fn vocabulary() -> Result<(Vec<u8>, Vec<u8>), Box<dyn Error>> {
    let source = tiktoken_rs::o200k_base()?;
    let mut slots = vec![0u32; layout::SLOTS];
    let mut entries = vec![0u8];
    for rank in 0..TOKENS {
        let token = source.decode_bytes(&[rank])?;
        let (mut slot, tag) = layout::locate(&token);
        while slots[slot] != 0 {
            slot = (slot + 1) % layout::SLOTS;
        }
        slots[slot] = tag << layout::OFFSET_BITS | u32::try_from(entries.len())?;
        entries.push(u8::try_from(token.len())?);
        entries.extend(token);
    }
    assert!(entries.len() < 1 << layout::OFFSET_BITS);
    Ok((slots.into_iter().flat_map(u32::to_le_bytes).collect(), entries))
}

/// The source of a sorted array of `(first, last, Class)`.
fn classes() -> Result<String, Box<dyn Error>> {
    let mut ranges = Vec::new();
    for (name, pattern) in [
        ("Upper", r"[\p{Lu}\p{Lt}]"),
        ("Lower", r"\p{Ll}"),
        ("Caseless", r"[\p{Lm}\p{Lo}]"),
        ("Mark", r"\p{M}"),
        ("Number", r"\p{N}"),
        ("Space", r"\s"),
    ] {
        let HirKind::Class(Class::Unicode(class)) = regex_syntax::parse(pattern)?.into_kind() else {
            return Err(format!("{pattern} is not a character class").into());
        };
        ranges.extend(class.iter().map(|range| (range.start(), range.end(), name)));
    }
    ranges.sort_unstable();
    let mut source = String::from("[");
    for (first, last, name) in ranges {
        write!(source, "({}, {}, Class::{name}),", u32::from(first), u32::from(last))?;
    }
    Ok(source + "]")
}
