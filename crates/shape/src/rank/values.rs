//! What a value looks like, whatever its name.

use crate::json::{Kind, Node, is_literal};

/// An unbroken string longer than this is data in some encoding, and no identifier.
const LONGEST_IDENTIFIER: usize = 256;

pub(super) const LONGEST_LINK: usize = 2048;

/// Longer text is prose.
const LONGEST_PHRASE: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    Flag,
    Number,
    Time,
    Link,
    /// A hash, a UUID or the like.
    Opaque,
    /// One word or code.
    Term,
    Phrase,
    Prose,
    /// Encoded data.
    Blob,
    /// An array or an object.
    Compound,
}

impl Form {
    pub fn of(node: Node) -> Self {
        match node.kind() {
            Kind::Null | Kind::Bool => Self::Flag,
            Kind::Number => Self::Number,
            Kind::Array | Kind::Object => Self::Compound,
            Kind::String => Self::of_text(&node.text_within(LONGEST_IDENTIFIER + 1)),
        }
    }

    fn of_text(text: &str) -> Self {
        let unbroken = is_unbroken(text);
        match text {
            "true" | "false" | "True" | "False" => Self::Flag,
            _ if is_literal(text) => Self::Number,
            _ if is_time(text) => Self::Time,
            _ if is_link(text) => Self::Link,
            _ if unbroken && text.len() > LONGEST_IDENTIFIER => Self::Blob,
            _ if unbroken && is_random(text) => Self::Opaque,
            _ if unbroken => Self::Term,
            _ if text.len() > LONGEST_PHRASE => Self::Prose,
            _ => Self::Phrase,
        }
    }
}

/// Whether a string is of use only when whole: an identifier, a time or a link.
pub(crate) fn is_indivisible(string: Node) -> bool {
    string.raw().len() <= LONGEST_LINK && !string.raw().contains(' ') && {
        let text = string.text();
        is_link(&text) || (text.len() <= LONGEST_IDENTIFIER && is_unbroken(&text))
    }
}

/// Whether a number is whole and so long that it more likely refers to something than measures it.
pub(super) fn is_serial(number: Node) -> bool {
    let digits = number.text_within(40);
    digits.len() >= 7 && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Text in scripts that use no spaces is not one word.
fn is_unbroken(text: &str) -> bool {
    // With no early exit within a chunk, its bytes are checked at once.
    text.as_bytes().chunks(32).all(|chunk| chunk.iter().fold(true, |all, byte| all & byte.is_ascii_graphic()))
}

pub(super) fn is_link(text: &str) -> bool {
    ["http://", "https://", "//", "git://", "ssh://", "git@"].iter().any(|scheme| text.starts_with(scheme))
        && (is_unbroken(text) || !text.contains(char::is_whitespace))
}

/// A date such as `2026-08-21` or `2026年8月21日`, or any short text around a clock time.
fn is_time(text: &str) -> bool {
    let matches = |pattern: &[u8], bytes: &[u8]| {
        pattern.len() <= bytes.len()
            && pattern
                .iter()
                .zip(bytes)
                .all(|(&want, byte)| if want == b'0' { byte.is_ascii_digit() } else { want == *byte })
    };
    let bytes = text.as_bytes();
    text.len() <= 40
        && ([b"0000-00-00", b"0000/00/00", b"00/00/0000"].iter().any(|date| matches(*date, bytes))
            || (matches(b"0000", bytes) && text[4..].starts_with(['年', '년']))
            || bytes.windows(9).any(|window| window[3] == b':' && matches(b" 00:00:00", window)))
}

/// Whether letters, digits and cases alternate too often for words.
fn is_random(text: &str) -> bool {
    let changes = text.as_bytes().windows(2).filter(|pair| {
        let (before, after) = (pair[0], pair[1]);
        before.is_ascii_alphanumeric()
            && after.is_ascii_alphanumeric()
            && (before.is_ascii_digit() != after.is_ascii_digit()
                || (before.is_ascii_lowercase() && after.is_ascii_uppercase()))
    });
    text.len() >= 16 && changes.count() * 6 >= text.len()
}
