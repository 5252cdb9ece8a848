//! Picks the telling part of descriptions.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};

use crate::Entry;

/// Later text is about limits, errors and examples, and matches queries only by chance.
const TELLING_BYTES: usize = 600;

/// The sentences of each entry's summary, then the opening ones of its description that not many entries repeat.
/// The first serves as a title, since a summary may go on to details.
pub fn telling_sentences<'a>(entries: &[Entry<'a>]) -> Vec<Vec<&'a str>> {
    let mut descriptions: Vec<Vec<&str>> = entries.iter().map(|entry| opening(entry.description)).collect();
    let mut uses = HashMap::with_capacity(entries.len() * 2);
    for sentence in descriptions.iter().flatten() {
        *uses.entry(*sentence).or_insert(0usize) += 1;
    }
    let many = (entries.len() / 100).max(4);
    for (entry, sentences) in entries.iter().zip(&mut descriptions) {
        sentences.retain(|sentence| uses[sentence] <= many);
        sentences.splice(..0, opening(entry.summary));
    }
    descriptions
}

/// As much of `text` as can matter, which bounds the work for one entry.
pub fn clip(text: &str) -> &str {
    &text[..text.floor_char_boundary(2 * TELLING_BYTES)]
}

fn opening(description: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut rest = clip(description);
    let mut taken = 0;
    while !rest.is_empty() && taken < TELLING_BYTES {
        let sentence;
        (sentence, rest) = rest.split_at(sentence_length(rest));
        taken += sentence.len();
        if sentence.contains(char::is_alphabetic) {
            sentences.push(sentence.trim());
        }
    }
    sentences
}

fn sentence_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let end = |(offset, byte): (usize, &u8)| match byte {
        b'\n' => Some(offset + 1),
        b'.' if matches!(bytes.get(offset + 1), Some(b' ' | b'<')) => Some(offset + 1),
        0xe3 if bytes[offset..].starts_with("。".as_bytes()) => Some(offset + "。".len()),
        _ => None,
    };
    bytes.iter().enumerate().find_map(end).unwrap_or(text.len())
}

/// `text` without HTML tags and the targets of links.
pub fn without_markup(text: &str) -> Cow<'_, str> {
    let mut plain = String::new();
    let mut rest = text;
    while let Some(start) = rest.bytes().position(|byte| byte == b'<' || byte == b']') {
        let close = match &rest.as_bytes()[start..] {
            [b']', b'(', ..] => Some(')'),
            [b'<', b'/' | b'a'..=b'z', ..] => Some('>'),
            _ => None,
        };
        plain.push_str(&rest[..start]);
        plain.push(' ');
        rest = &rest[start + close.and_then(|close| rest[start..].find(close)).unwrap_or(0) + 1..];
    }
    if plain.is_empty() { text.into() } else { (plain + rest).into() }
}
