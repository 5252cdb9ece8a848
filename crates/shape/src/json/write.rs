//! Writes JSON with no white space and no needless escapes.

use std::fmt::Write;

use super::first_char;
use super::scan::skip_plain;
use crate::mark::{LOST_MEMBERS, OPENING};

/// Appends the JSON text `json` in its shortest spelling. Stops, returning false, once `out` passes `limit` bytes.
pub(crate) fn write_compact(out: &mut String, json: &str, limit: usize) -> bool {
    let (mut rest, mut in_string) = (json, false);
    while out.len() <= limit {
        let window = &rest.as_bytes()[..rest.ceil_char_boundary((limit - out.len()).saturating_add(1))];
        let (plain, special) = rest.split_at(unchanged_bytes(window, &mut in_string));
        out.push_str(plain);
        if out.len() > limit {
            break;
        }
        let Some((character, length)) = first_char(special) else { break };
        match character {
            _ if !in_string => {}
            Some('"') => out.push_str("\\\""),
            Some(character) => escape(out, character),
            None => out.push_str(&special[..length]),
        }
        rest = &special[length..];
    }
    out.len() <= limit
}

/// How much of `json` comes before the first escape, or the first white space outside a string.
fn unchanged_bytes(json: &[u8], in_string: &mut bool) -> usize {
    let mut at = 0;
    loop {
        if *in_string {
            at = skip_plain(json, at);
        }
        match json.get(at) {
            None | Some(b'\\') => return at,
            Some(0..=b' ') if !*in_string => return at,
            Some(b'"') => *in_string = !*in_string,
            Some(_) => {}
        }
        at += 1;
    }
}

/// Appends `text`, with each character [escaped](escape) that needs it.
pub(crate) fn write_escaped(out: &mut String, text: &str) {
    if is_plain(text) { out.push_str(text) } else { text.chars().for_each(|character| escape(out, character)) }
}

/// Whether `text` is ASCII that needs no escape anywhere.
fn is_plain(text: &str) -> bool {
    // With no early exit, many bytes are checked at once.
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~') & (byte != b'"') & (byte != b'\\'))
}

/// Appends `character`, escaped if it is a backslash or could break a line or a cell.
fn escape(out: &mut String, character: char) {
    match character {
        '\\' => out.push_str("\\\\"),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        '\0'..' ' | '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' => {
            let _ = write!(out, "\\u{:04x}", u32::from(character));
        }
        _ => out.push(character),
    }
}

/// Appends `text` as a JSON string, spelled so that nothing in it reads as a cut mark.
pub(crate) fn write_string(out: &mut String, text: &str) {
    out.push('"');
    if is_plain(text) {
        return out.extend([text, "\""]);
    }
    for (at, character) in text.char_indices() {
        match character {
            '"' => out.push_str("\\\""),
            '…' if text[at..].starts_with(OPENING) => out.push_str("\\u2026"),
            _ => escape(out, character),
        }
    }
    out.push('"');
}

/// `text` as a JSON string.
pub(crate) fn quote(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    write_string(&mut out, text);
    out
}

/// An array or an object that is being written. It places the commas, and closes when dropped.
pub(crate) struct Joined<'a> {
    out: &'a mut String,
    closing: char,
    empty: bool,
}

impl<'a> Joined<'a> {
    pub fn array(out: &'a mut String) -> Self {
        out.push('[');
        Self { out, closing: ']', empty: true }
    }

    pub fn object(out: &'a mut String) -> Self {
        out.push('{');
        Self { out, closing: '}', empty: true }
    }

    /// The length of the text that it is being appended to.
    pub fn position(&self) -> usize {
        self.out.len()
    }

    /// Where to write the next item.
    pub fn item(&mut self) -> &mut String {
        if !std::mem::take(&mut self.empty) {
            self.out.push(',');
        }
        self.out
    }

    /// Where to write the value of the member `key`.
    pub fn member(&mut self, key: &str) -> &mut String {
        let out = self.item();
        write_string(out, key);
        out.push(':');
        out
    }

    /// Marks an object as having lost `count` members.
    pub fn mark_lost(&mut self, count: usize) {
        let _ = write!(self.member(LOST_MEMBERS), "{count}");
    }
}

impl Drop for Joined<'_> {
    fn drop(&mut self) {
        self.out.push(self.closing);
    }
}
