//! Hides secrets, also where an API quotes them back escaped.

use std::borrow::Cow;
use std::ops::Range;

use bytes::Bytes;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

/// What stands in for a secret.
pub const REDACTED: &str = "[apilens:redacted]";

/// A shorter secret counts only as a whole word, or ordinary text would be riddled with marks.
const UNMISTAKABLE_LENGTH: usize = 8;
const SHORTEST: usize = 3;

#[derive(Clone, Default)]
pub(crate) struct Redactor(Vec<SecretString>);

impl Redactor {
    pub fn add(&mut self, secret: &str) {
        let secret = secret.trim();
        if secret.len() >= SHORTEST && self.0.iter().all(|known| known.expose_secret() != secret) {
            self.0.push(secret.into());
        }
    }

    pub fn finds(&self, text: &str) -> bool {
        self.redacted(text.as_bytes()).is_some()
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.redacted(text.as_bytes()).map_or(text.into(), |clean| String::from_utf8_lossy(&clean).into_owned().into())
    }

    pub fn bytes(&self, bytes: Bytes) -> Bytes {
        self.redacted(&bytes).map_or(bytes, Bytes::from)
    }

    fn redacted(&self, text: &[u8]) -> Option<Vec<u8>> {
        let mut places: Vec<_> = self.0.iter().flat_map(|secret| occurrences(text, secret.expose_secret())).collect();
        places.first()?;
        places.sort_by_key(|place| place.start);
        let (mut clean, mut copied) = (Vec::with_capacity(text.len()), 0);
        for place in places {
            if place.start >= copied {
                clean.extend_from_slice(&text[copied..place.start]);
                clean.extend_from_slice(REDACTED.as_bytes());
            }
            copied = copied.max(place.end);
        }
        clean.extend_from_slice(&text[copied..]);
        Some(clean)
    }
}

fn occurrences(text: &[u8], secret: &str) -> Vec<Range<usize>> {
    // No encoder escapes letters and digits, so a leading run of them can be searched for as it is.
    let lead = &secret.as_bytes()[..secret.bytes().take_while(u8::is_ascii_alphanumeric).count()];
    let finder = memchr::memmem::Finder::new(lead);
    let next = |from: usize| match lead {
        [] => memchr::memchr3(secret.as_bytes()[0], b'%', b'\\', &text[from..]),
        _ => finder.find(&text[from..]),
    };
    let is_word_at = |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    let (mut places, mut from) = (vec![], 0);
    while let Some(start) = next(from).map(|found| from + found) {
        let end = secret.chars().try_fold(start, |at, c| Some(at + spelling(&text[at..], c)?));
        let end = end.filter(|&end| {
            secret.len() >= UNMISTAKABLE_LENGTH || !is_word_at(start.checked_sub(1)) && !is_word_at(Some(end))
        });
        places.extend(end.map(|end| start..end));
        from = end.unwrap_or(start + 1);
    }
    places
}

/// The length of `c` at the start of `text`: plain, or escaped for a URL, JSON or HTML.
fn spelling(text: &[u8], c: char) -> Option<usize> {
    let mut buffer = [0; 4];
    let plain = c.encode_utf8(&mut buffer).as_bytes();
    if !c.is_ascii_alphanumeric() && matches!(text.first(), Some(b'%' | b'\\' | b'&' | b'+')) {
        let escaped = [
            plain.iter().map(|byte| format!("%{byte:02x}")).collect(),
            c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
            format!("\\{c}"),
            format!("&#{};", u32::from(c)),
            format!("&#x{:x};", u32::from(c)),
            String::from(match c {
                ' ' => "+",
                '&' => "&amp;",
                '<' => "&lt;",
                '>' => "&gt;",
                '"' => "&quot;",
                _ => "",
            }),
        ];
        let starts = |form: &&String| {
            !form.is_empty() && text.get(..form.len()).is_some_and(|start| start.eq_ignore_ascii_case(form.as_bytes()))
        };
        if let Some(form) = escaped.iter().find(starts) {
            return Some(form.len());
        }
    }
    text.starts_with(plain).then_some(plain.len())
}

/// A URL for messages and caches: without the user, password and query, where secrets travel.
pub(crate) fn without_secrets(url: &Url) -> Url {
    let mut url = url.clone();
    // These fail only for a URL that can have no user.
    let _ = (url.set_username(""), url.set_password(None));
    url.set_query(None);
    url.set_fragment(None);
    url
}
