//! Finds a secret in a text, also where an API quotes it back escaped.

use std::ops::Range;

/// A shorter secret counts only as a whole word.
const UNMISTAKABLE_LENGTH: usize = 8;

pub(super) fn occurrences(text: &[u8], secret: &str) -> Vec<Range<usize>> {
    // No encoder escapes letters and digits, so a leading run of them can be searched for as it is.
    let lead = &secret.as_bytes()[..secret.bytes().take_while(u8::is_ascii_alphanumeric).count()];
    let finder = memchr::memmem::Finder::new(lead);
    let next = |from: usize| match lead {
        [] => text[from..].iter().position(|byte| *byte == secret.as_bytes()[0] || b"%\\&".contains(byte)),
        _ => finder.find(&text[from..]),
    };
    let is_word_at = |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    // In a run of backslashes, only the whole secret tells how often each was escaped.
    let backslashes: &[&str] = if secret.contains('\\') { &[r"\\\\", r"\\", r"\"] } else { &[r"\"] };
    let (mut places, mut from) = (vec![], 0);
    while let Some(start) = next(from).map(|found| from + found) {
        // Read as escapes, a secret that itself holds `%25` or `&amp;` would be missed.
        let rest = text[start..].strip_prefix(secret.as_bytes());
        let rest =
            rest.or_else(|| backslashes.iter().find_map(|backslash| after_escaped(&text[start..], secret, backslash)));
        let end = rest.map(|rest| text.len() - rest.len()).filter(|&end| {
            secret.len() >= UNMISTAKABLE_LENGTH || !is_word_at(start.checked_sub(1)) && !is_word_at(Some(end))
        });
        places.extend(end.map(|end| start..end));
        from = end.unwrap_or(start + 1);
    }
    places
}

/// What follows `secret` at the start of `text`, where `backslash` is how one of its backslashes is spelt.
fn after_escaped<'t>(text: &'t [u8], secret: &str, backslash: &str) -> Option<&'t [u8]> {
    secret.chars().try_fold(text, |text, c| match c {
        '\\' if text.starts_with(br"\") => after_code(text, c).or_else(|| after(text, backslash)),
        _ => after_char(text, c),
    })
}

/// What follows `c` at the start of `text`. It may be escaped for a URL, JSON or HTML, also twice over.
fn after_char(text: &[u8], c: char) -> Option<&[u8]> {
    let escaped = match text.first()? {
        _ if c.is_ascii_alphanumeric() => None,
        b'%' => after_percent(text, c),
        b'\\' => after_backslash(text, c),
        b'&' => after_entity(text, c),
        b'+' if c == ' ' => Some(&text[1..]),
        _ => None,
    };
    escaped.or_else(|| text.strip_prefix(c.encode_utf8(&mut [0; 4]).as_bytes()))
}

fn after_percent(text: &[u8], c: char) -> Option<&[u8]> {
    c.encode_utf8(&mut [0; 4]).bytes().try_fold(text, |text, byte| {
        after(text, &format!("%25{byte:02x}")).or_else(|| after(text, &format!("%{byte:02x}")))
    })
}

fn after_code(text: &[u8], c: char) -> Option<&[u8]> {
    c.encode_utf16(&mut [0; 2]).iter().try_fold(text, |text, unit| {
        after(text, &format!(r"\u{unit:04x}")).or_else(|| after(text, &format!(r"\\u{unit:04x}")))
    })
}

fn after_backslash(text: &[u8], c: char) -> Option<&[u8]> {
    after_code(text, c).or_else(|| [r"\\\", r"\\", r"\"].iter().find_map(|escape| after(text, &format!("{escape}{c}"))))
}

fn after_entity(text: &[u8], c: char) -> Option<&[u8]> {
    const NAMED: [(char, &str); 5] = [('&', "amp"), ('<', "lt"), ('>', "gt"), ('"', "quot"), ('\'', "apos")];
    let code = u32::from(c);
    let named = NAMED.iter().filter(|(own, _)| *own == c).map(|(_, name)| format!("&{name};"));
    let numbered = [format!("&#{code};"), format!("&#{code:03};"), format!("&#x{code:x};")];
    named.chain(numbered).find_map(|entity| after(text, &entity))
}

/// What follows `prefix`, in either case.
fn after<'t>(text: &'t [u8], prefix: &str) -> Option<&'t [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}
