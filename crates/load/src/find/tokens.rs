//! JavaScript as names, strings and marks, which is enough to read a viewer's settings without running them.
//!
//! A parser would refuse a whole script for one slip, and would recurse as deep as a stranger's page nests.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    /// What stands between the quotes, with its escapes.
    Text(&'a str),
    Mark(char),
}

/// The tokens of a script, each with its offset.
pub(super) fn tokens(script: &str) -> Vec<(usize, Token<'_>)> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (mut tokens, mut at) = (vec![], 0);
    while let Some(first) = script[at..].chars().next() {
        let rest = &script[at..];
        let (token, length) = match first {
            _ if first.is_whitespace() => (None, first.len_utf8()),
            '/' if rest.starts_with("//") => (None, rest.find('\n').unwrap_or(rest.len())),
            '/' if rest.starts_with("/*") => (None, rest.find("*/").map_or(rest.len(), |end| end + 2)),
            // Outside a string, only a regular expression has one, and what it escapes starts nothing.
            '\\' => (None, rest.chars().take(2).map(char::len_utf8).sum()),
            '"' | '\'' | '`' => {
                let end = 1 + text_length(&rest[1..], first);
                (Some(Token::Text(&rest[1..end])), rest.len().min(end + 1))
            }
            _ if is_in_name(first) => {
                let end = rest.find(|c| !is_in_name(c)).unwrap_or(rest.len());
                (Some(Token::Name(&rest[..end])), end)
            }
            _ => (Some(Token::Mark(first)), first.len_utf8()),
        };
        tokens.extend(token.map(|token| (at, token)));
        at += length;
    }
    tokens
}

/// A plain string ends with its line at the latest, so a quote in a regular expression spoils no more than that.
fn text_length(rest: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let is_end = |c: char| {
        let is_end = !is_escaped && (c == quote || c == '\n' && quote != '`');
        is_escaped = !is_escaped && c == '\\';
        is_end
    };
    rest.find(is_end).unwrap_or(rest.len())
}

/// The value of a [`Token::Text`].
pub(super) fn unescaped(text: &str) -> String {
    let (mut units, mut rest) = (vec![], text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let number = |digits| u16::from_str_radix(escape.get(1..=digits)?, 16).ok().map(|unit| (unit, 1 + digits));
        let unit = match escape.chars().next() {
            Some('u') => number(4),
            Some('x') => number(2),
            Some('n') => Some((b'\n'.into(), 1)),
            Some('r') => Some((b'\r'.into(), 1)),
            Some('t') => Some((b'\t'.into(), 1)),
            Some('\\') => Some((b'\\'.into(), 1)),
            _ => None,
        };
        units.extend(unit.map(|(unit, _)| unit));
        rest = &escape[unit.map_or(0, |(_, length)| length)..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}
