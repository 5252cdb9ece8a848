//! Splits text as o200k_base's regular expression does, since compiling that would cost more than a whole call.
//!
//! ```text
//! [^\r\n\p{L}\p{N}]? UPPER* LOWER+ CONTRACTION?  |  [^\r\n\p{L}\p{N}]? UPPER+ LOWER* CONTRACTION?
//! \p{N}{1,3}  |  " "?[^\s\p{L}\p{N}]+[\r\n/]*  |  \s*[\r\n]+  |  \s+(?!\S)  |  \s+
//! ```
//!
//! Caseless letters and combining marks count as both `UPPER` and `LOWER`.

use Class::{Caseless, Lower, Mark, Number, Other, Space, Upper};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Upper,
    Lower,
    Caseless,
    Mark,
    Number,
    Space,
    Other,
}

static RANGES: &[(u32, u32, Class)] = &include!(concat!(env!("OUT_DIR"), "/classes.rs"));

static ASCII: [Class; 128] = {
    let mut table = [Other; 128];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] = match byte {
            b'A'..=b'Z' => Upper,
            b'a'..=b'z' => Lower,
            b'0'..=b'9' => Number,
            b' ' | b'\t'..=b'\r' => Space,
            _ => Other,
        };
        byte += 1;
    }
    table
};

#[inline(always)]
fn class(character: char) -> Class {
    ASCII.get(character as usize).copied().unwrap_or_else(|| class_beyond_ascii(character.into()))
}

fn class_beyond_ascii(code: u32) -> Class {
    match RANGES.get(RANGES.partition_point(|&(_, last, _)| last < code)) {
        Some(&(first, _, class)) if first <= code => class,
        _ => Other,
    }
}

/// The pieces of `text`. No token spans two of them.
pub(super) fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, text) = text.split_at(piece_end(text, text.chars().next()?));
        Some(piece)
    })
}

fn piece_end(text: &str, first: char) -> usize {
    let second = first.len_utf8();
    let next = text[second..].chars().next().map(class);
    match (class(first), next) {
        (Upper | Lower | Caseless | Mark, _) => word_end(text, 0),
        (Number, _) => text.chars().take(3).take_while(|&c| class(c) == Number).map(char::len_utf8).sum(),
        (_, Some(Upper | Lower | Caseless | Mark)) if !matches!(first, '\r' | '\n') => word_end(text, second),
        (Other, _) => symbols_end(text, second),
        (Space, Some(Other)) if first == ' ' => symbols_end(text, second),
        (Space, _) => spaces_end(text),
    }
}

#[inline(always)]
fn run_end(text: &str, mut at: usize, belongs: impl Fn(char) -> bool) -> usize {
    // ASCII needs no decoding.
    while let Some(&byte) = text.as_bytes().get(at) {
        if !byte.is_ascii() {
            return text[at..].find(|c| !belongs(c)).map_or(text.len(), |length| at + length);
        } else if !belongs(byte.into()) {
            break;
        }
        at += 1;
    }
    at
}

fn word_end(text: &str, start: usize) -> usize {
    let is_lower = |c| matches!(class(c), Lower | Caseless | Mark);
    let upper_end = run_end(text, start, |c| matches!(class(c), Upper | Caseless | Mark));
    let mut end = run_end(text, upper_end, is_lower);
    if end == upper_end {
        // The first pattern backtracks to the last character that is of both cases, if there is one.
        let ending_in_lower = text[start..end].trim_end_matches(|c| !is_lower(c));
        if !ending_in_lower.is_empty() {
            end = start + ending_in_lower.len();
        }
    }
    end + contraction(&text.as_bytes()[end..])
}

fn contraction(rest: &[u8]) -> usize {
    let [b'\'', rest @ ..] = rest else { return 0 };
    // The long s is a case of "s" in Unicode.
    ["s", "t", "re", "ve", "m", "ll", "d", "ſ"]
        .iter()
        .find(|ending| rest.get(..ending.len()).is_some_and(|start| start.eq_ignore_ascii_case(ending.as_bytes())))
        .map_or(0, |ending| 1 + ending.len())
}

fn symbols_end(text: &str, start: usize) -> usize {
    let end = run_end(text, start, |c| matches!(class(c), Other | Mark));
    run_end(text, end, |c| matches!(c, '\r' | '\n' | '/'))
}

fn spaces_end(text: &str) -> usize {
    let spaces = &text[..run_end(text, 0, |c| class(c) == Space)];
    match (spaces.rfind(['\r', '\n']), spaces.char_indices().next_back()) {
        (Some(line_break), _) => line_break + 1,
        // The last space goes with what follows.
        (None, Some((last, _))) if last > 0 && spaces.len() < text.len() => last,
        _ => spaces.len(),
    }
}
