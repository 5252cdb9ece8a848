//! The secrets to hide, and where each is hidden.

use std::borrow::Cow;
use std::ops::Range;

use apilens_words::secrets::is_name_of_credential;
use bytes::Bytes;
use reqwest::header::{HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};

use super::spellings::occurrences;

/// What stands in for a secret.
pub const REDACTED: &str = "[apilens:redacted]";

/// Hiding anything shorter would riddle every text with marks.
const SHORTEST: usize = 3;

/// The secrets to hide.
#[derive(Clone, Default)]
pub struct Redactor(Vec<(SecretString, Kind)>);

/// How far a value can be told from an API's data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A credential that no data holds by chance.
    Unmistakable,
    /// A credential that is also a word or a number, such as `admin` or `1234`.
    Ordinary,
    /// A setting that the user kept out of a file, and that may be an id which the data holds too.
    Private,
}

/// What secrets are hidden in.
#[derive(Clone, Copy)]
enum Target {
    /// Requests, and what is said of their failure.
    Message,
    /// Documents and descriptions, where an ordinary word is meant as one.
    Prose,
    /// What filters compute on and files are saved from.
    Data,
    /// Archives and the like, which any change would break.
    Binary,
}

impl Redactor {
    /// Adds a credential.
    pub fn add(&mut self, secret: &str) {
        self.add_as(secret, if is_ordinary(secret.trim()) { Kind::Ordinary } else { Kind::Unmistakable });
    }

    pub(super) fn add_as(&mut self, secret: &str, kind: Kind) {
        let secret = secret.trim();
        let is_known = self.0.iter().any(|(known, own)| known.expose_secret() == secret && *own == kind);
        if secret.len() >= SHORTEST && !is_known {
            self.0.push((secret.into(), kind));
        }
    }

    /// Also hides the secrets of `other`.
    pub fn extend(&mut self, other: &Self) {
        other.0.iter().for_each(|(secret, kind)| self.add_as(secret.expose_secret(), *kind));
    }

    /// A request or an error, with every secret hidden.
    pub fn message<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.text(text, Target::Message)
    }

    /// Text that is to be published or sent to a model. A secret that is an ordinary word stays, unless it is labelled.
    pub fn prose<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.text(text, Target::Prose)
    }

    /// The body of an error with every secret hidden. `None` when it holds none.
    pub fn error_body(&self, body: &[u8]) -> Option<Bytes> {
        self.hide(body, Target::Message).map(Bytes::from)
    }

    /// An API's data with the credentials hidden. `None` when it holds none.
    pub fn data(&self, data: &[u8]) -> Option<Bytes> {
        self.hide(data, Target::Data).map(Bytes::from)
    }

    /// Bytes that are not text, with only the unmistakable credentials hidden. `None` when they hold none.
    pub fn binary(&self, bytes: &[u8]) -> Option<Bytes> {
        self.hide(bytes, Target::Binary).map(Bytes::from)
    }

    /// Hides the credentials in a response's headers.
    pub fn headers(&self, headers: &mut HeaderMap) {
        for value in headers.values_mut() {
            if let Some(clean) = self.hide(value.as_bytes(), Target::Data) {
                *value = HeaderValue::try_from(clean).unwrap_or(HeaderValue::from_static(REDACTED));
            }
        }
    }

    fn text<'a>(&self, text: &'a str, target: Target) -> Cow<'a, str> {
        let clean = self.hide(text.as_bytes(), target);
        clean.map_or(text.into(), |clean| String::from_utf8_lossy(&clean).into_owned().into())
    }

    fn hide(&self, text: &[u8], target: Target) -> Option<Vec<u8>> {
        let mut places: Vec<_> =
            self.0.iter().flat_map(|(secret, kind)| places(text, secret.expose_secret(), *kind, target)).collect();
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

/// Where in `text` one secret is to be hidden.
fn places(text: &[u8], secret: &str, kind: Kind, target: Target) -> Vec<Range<usize>> {
    let only_where_labelled = match (kind, target) {
        (Kind::Private, Target::Data) | (Kind::Private | Kind::Ordinary, Target::Binary) => return vec![],
        (Kind::Unmistakable, _) | (_, Target::Message) => false,
        // Data may hold a long number as an id, but a document that holds it has copied it.
        (_, Target::Prose) if is_long_number(secret) => false,
        (Kind::Private, Target::Prose) => is_ordinary(secret),
        (Kind::Ordinary, _) => true,
    };
    let mut places = occurrences(text, secret);
    places.retain(|place| !only_where_labelled || is_labelled(text, place));
    places
}

/// Whether data could hold the text by chance: it is very short, a word, or a number no longer than ids are.
pub(super) fn is_ordinary(text: &str) -> bool {
    const SHORTEST_UNMISTAKABLE: usize = 6;
    const LONGEST_WORD: usize = "administrator".len();
    const LONGEST_ID: usize = 11;
    // Random letters soon have more consonants in a row than words do.
    const MOST_CONSONANTS: usize = 4;
    let is_consonant = |c: char| c.is_ascii() && !"aeiouyAEIOUY".contains(c);
    let is_word = text.chars().all(char::is_alphabetic)
        && !text.chars().skip(1).any(char::is_uppercase)
        && text.split(|c| !is_consonant(c)).all(|run| run.len() <= MOST_CONSONANTS);
    text.len() < SHORTEST_UNMISTAKABLE
        || is_word && text.chars().count() <= LONGEST_WORD
        || text.len() <= LONGEST_ID && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_long_number(text: &str) -> bool {
    const FEWEST_DIGITS: usize = 8;
    text.len() >= FEWEST_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether what stands around a value says that it is a credential, as in `"password": "admin"`, `token=admin`,
/// `Bearer admin` or `//bob:admin@host`.
fn is_labelled(text: &[u8], place: &Range<usize>) -> bool {
    const LONGEST_LABEL: usize = 48;
    let before = String::from_utf8_lossy(&text[place.start.saturating_sub(LONGEST_LABEL)..place.start]);
    let is_quote = |c: char| matches!(c, '"' | '\'' | '\\' | ' ');
    let labelled_by =
        before.trim_end_matches(is_quote).strip_suffix([':', '=']).map(|rest| rest.trim_end_matches(is_quote));
    let label = labelled_by.and_then(|rest| rest.rsplit(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).next());
    // A mark in place of a bare JSON number would break the body.
    let is_bare_number = before.trim_end().ends_with("\":");
    let names_secret = |label: &str| is_name_of_credential(label) || before.ends_with('=') && label == "key";
    // `mailto:admin@` and `user:admin@` name a person.
    let follows_user = before.rsplit_once("//").and_then(|(_, user)| user.strip_suffix(':'));
    label.is_some_and(names_secret) && !is_bare_number
        || before.to_ascii_lowercase().ends_with("bearer ")
        || follows_user.is_some_and(|user| !user.contains(['/', ' ', '"'])) && text.get(place.end) == Some(&b'@')
}
