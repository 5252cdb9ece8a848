//! Checks JSON in one pass that builds no values, and notes where the large containers are.
//!
//! General parsers either build a tree, which costs several times the text in memory, or forget what they skipped,
//! so that each step down to the records would read them all again.

/// Anything nested deeper is not read as JSON.
pub(crate) const MAX_DEPTH: usize = 256;

/// Smaller containers are quick enough to read again.
const INDEXED_BYTES: usize = 2048;

/// Views read this much of the start of a text again and again, so there all but the least containers are indexed.
const OFTEN_READ: usize = 32 << 10;
const INDEXED_BYTES_OFTEN_READ: usize = 32;

/// Below this depth only far larger containers are indexed, which bounds the index whatever the nesting.
const SHALLOW: usize = 8;

/// The extent of an array or an object.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub start: usize,
    pub end: usize,
    /// How many items or members it has.
    pub len: usize,
    /// Where the last one's value starts.
    pub last: usize,
}

/// The large containers in `text` by their start, if it is exactly one JSON value.
pub(super) fn index(text: &str) -> Option<Vec<Span>> {
    let mut scanner = Scanner { bytes: text.as_bytes(), spans: Vec::new() };
    (scanner.value_end(0, *text.as_bytes().first()?, 0)? == text.len()).then(|| {
        scanner.spans.sort_unstable_by_key(|span| span.start);
        scanner.spans
    })
}

/// The container that opens at `start`.
pub(super) fn span(text: &str, start: usize) -> Option<Span> {
    Scanner { bytes: text.as_bytes(), spans: Vec::new() }.container(start, 0)
}

/// Where the string, number or literal at `start` ends.
#[inline(always)]
pub(super) fn scalar_end(bytes: &[u8], start: usize) -> Option<usize> {
    match bytes.get(start)? {
        b'"' => string_end(bytes, start),
        b't' => literal_end(bytes, start, b"true"),
        b'f' => literal_end(bytes, start, b"false"),
        b'n' => literal_end(bytes, start, b"null"),
        _ => number_end(bytes, start),
    }
}

#[inline(always)]
fn literal_end<const LENGTH: usize>(bytes: &[u8], start: usize, word: &[u8; LENGTH]) -> Option<usize> {
    (bytes[start..].first_chunk() == Some(word)).then_some(start + LENGTH)
}

/// The first position from `at` that is not white space.
#[inline(always)]
pub(super) fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\t' | b'\r') = bytes.get(at) {
        at += 1;
    }
    at
}

struct Scanner<'a> {
    bytes: &'a [u8],
    spans: Vec<Span>,
}

impl Scanner<'_> {
    /// `first` is the byte at `start`.
    #[inline(always)]
    fn value_end(&mut self, start: usize, first: u8, depth: usize) -> Option<usize> {
        match first {
            b'"' => string_end(self.bytes, start),
            b'[' | b'{' => Some(self.container(start, depth)?.end),
            _ => scalar_end(self.bytes, start),
        }
    }

    fn container(&mut self, start: usize, depth: usize) -> Option<Span> {
        if depth == MAX_DEPTH {
            return None;
        }
        let bytes = self.bytes;
        let is_object = bytes[start] == b'{';
        let closing = if is_object { b'}' } else { b']' };
        let (mut len, mut last) = (0, start);
        let (mut at, mut byte) = next_byte(bytes, start + 1)?;
        if byte != closing {
            loop {
                if is_object {
                    let key_end = if byte == b'"' { string_end(bytes, at)? } else { return None };
                    let (colon, b':') = next_byte(bytes, key_end)? else { return None };
                    (at, byte) = next_byte(bytes, colon + 1)?;
                }
                (len, last) = (len + 1, at);
                (at, byte) = next_byte(bytes, self.value_end(at, byte, depth + 1)?)?;
                if byte != b',' {
                    break;
                }
                (at, byte) = next_byte(bytes, at + 1)?;
            }
        }
        let span = (byte == closing).then_some(Span { start, end: at + 1, len, last })?;
        let least_indexed = match depth {
            _ if start < OFTEN_READ => INDEXED_BYTES_OFTEN_READ,
            ..SHALLOW => INDEXED_BYTES,
            _ => 32 * INDEXED_BYTES,
        };
        if at - start >= least_indexed {
            self.spans.push(span);
        }
        Some(span)
    }
}

/// The first byte from `at` that is not white space, after its position.
#[inline(always)]
fn next_byte(bytes: &[u8], at: usize) -> Option<(usize, u8)> {
    match *bytes.get(at)? {
        byte @ b'!'.. => Some((at, byte)),
        _ => {
            let at = skip_space(bytes, at);
            Some((at, *bytes.get(at)?))
        }
    }
}

/// Where the string that opens at `start` ends.
#[inline(always)]
pub(crate) fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at = skip_plain(bytes, at);
        match bytes.get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at = escape_end(bytes, at)?,
            0..b' ' => return None,
            _ => at += 1,
        }
    }
}

/// Steps eight bytes at a time to the next quote, backslash or control character, or nearly to the end.
#[inline(always)]
pub(super) fn skip_plain(bytes: &[u8], mut at: usize) -> usize {
    const EACH_BYTE: u64 = u64::MAX / 255;
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        // Subtracting sets the high bit of the first byte that is less. Flipping bit 1 turns the quote into the
        // value just above the control characters, and leaves those among themselves.
        let quote_or_control = (word ^ (EACH_BYTE * 2)).wrapping_sub(EACH_BYTE * 0x21);
        let backslash = (word ^ (EACH_BYTE * u64::from(b'\\'))).wrapping_sub(EACH_BYTE);
        let found = (quote_or_control | backslash) & !word & (EACH_BYTE * 0x80);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at
}

fn escape_end(bytes: &[u8], backslash: usize) -> Option<usize> {
    match bytes.get(backslash + 1)? {
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Some(backslash + 2),
        b'u' => bytes.get(backslash + 2..backslash + 6)?.iter().all(u8::is_ascii_hexdigit).then_some(backslash + 6),
        _ => None,
    }
}

#[inline(always)]
fn number_end(bytes: &[u8], start: usize) -> Option<usize> {
    let digits_end = |from: usize| {
        let digits = bytes.get(from..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0).then_some(from + digits)
    };
    let mut at = start + usize::from(bytes[start] == b'-');
    at = if bytes.get(at) == Some(&b'0') { at + 1 } else { digits_end(at)? };
    if bytes.get(at) == Some(&b'.') {
        at = digits_end(at + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(at) {
        at = digits_end(at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Some(at)
}
