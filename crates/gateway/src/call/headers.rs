//! The headers of an answer that are worth a reader's tokens. `--json` and a script's `request` have them all.

use apilens_http::header::{ETAG, HeaderName, SET_COOKIE, WARNING, WWW_AUTHENTICATE};
use apilens_http::{Method, StatusCode};
use apilens_spec::prose::shorten;
use apilens_spec::{Location, Operation};
use apilens_words::{Name, Vocabulary, folded};

use super::received::Received;
use crate::catalog::{Entry, Registry};
use crate::note::Note;

const MOST_DECLARED: usize = 8;
const MOST_WARNINGS: usize = 5;
/// A signed link is of no use unless it is whole.
const LONGEST_VALUE: usize = 2048;
const LONGEST_PROSE: usize = 300;
/// A longer tag is a digest that a framework adds to every answer. A weak one cannot even guard a write (RFC 9110).
const LONGEST_WEAK_TAG: usize = 24;
const LONGEST_TAG: usize = 70;

/// Headers that warn of something, and so matter also when a script made the call.
const NOTICES: [&str; 2] = ["Deprecation", "Sunset"];
const REQUEST_IDS: [&str; 5] = ["requestid", "correlationid", "traceid", "auditid", "errorid"];
/// Documents that were made from recorded traffic declare what is only for caches, proxies and browsers.
const PLUMBING: [&str; 27] = [
    "accept-ranges",
    "access-control-",
    "age",
    "alt-svc",
    "cache-control",
    "cf-",
    "connection",
    "content-encoding",
    "content-length",
    "content-security-",
    "content-type",
    "date",
    "expires",
    "keep-alive",
    "pragma",
    "referrer-policy",
    "server",
    "set-cookie",
    "strict-transport-security",
    "transfer-encoding",
    "vary",
    "via",
    "x-cache",
    "x-content-type-options",
    "x-frame-options",
    "x-powered-by",
    "x-xss-protection",
];
/// The first line of a list says what these do.
const PAGING: Vocabulary =
    Vocabulary::new("x link total count page per size current limit offset paging pagination has more");

/// A note for each header that matters.
pub(super) fn notes(registry: &Registry, entry: &Entry, method: &Method, received: &Received) -> Vec<Note> {
    let redactor = entry.api.redactor();
    let values = |name: &str| -> Vec<String> {
        let values = received.headers.get_all(name).into_iter();
        values.map(|value| redactor.prose(&String::from_utf8_lossy(value.as_bytes())).into()).collect()
    };
    let mut names = vec!["Location", "Retry-After"];
    names.extend(has_telling_tag(registry, entry, received).then_some("ETag"));
    if received.failure.is_some() {
        names.extend(received.headers.keys().map(HeaderName::as_str).find(|name| is_request_id(name)));
        names.push("WWW-Authenticate");
        names.extend((received.status == StatusCode::METHOD_NOT_ALLOWED).then_some("Allow"));
    }
    if matches!(*method, Method::HEAD | Method::OPTIONS) {
        names.extend(received.headers.keys().filter(|name| *name != SET_COOKIE).map(HeaderName::as_str));
    } else {
        names.extend(declared(entry.operation(), received));
    }

    let mut notes: Vec<_> =
        warnings(&values(WARNING.as_str())).into_iter().map(|text| notice("Warning", text)).collect();
    for name in NOTICES {
        notes.extend(values(name).first().map(|value| notice(name, shorten(&as_date(value), LONGEST_PROSE))));
    }
    let mut shown = vec![WARNING.as_str(), NOTICES[0], NOTICES[1]];
    for name in names {
        let value = values(name).join(", ");
        if !value.is_empty() && !shown.iter().any(|other| other.eq_ignore_ascii_case(name)) {
            let is_prose = name.eq_ignore_ascii_case(WWW_AUTHENTICATE.as_str());
            let value = shorten(&value, if is_prose { LONGEST_PROSE } else { LONGEST_VALUE });
            notes.push(Note::Header { name: name.into(), value });
            shown.push(name);
        }
    }
    notes
}

/// Whether it says something of the first page only, and would mislead beside several.
pub(super) fn is_of_one_page(note: &Note) -> bool {
    matches!(note, Note::Header { .. })
}

fn notice(name: &'static str, value: String) -> Note {
    Note::Notice { name, value }
}

/// Those that the document declares for this status and that came.
fn declared<'a>(operation: &'a Operation, received: &'a Received) -> impl Iterator<Item = &'a str> {
    let is_success = received.status.is_success();
    let response = operation.response(received.status.as_u16()).or(operation.success().filter(|_| is_success));
    let is_limited = matches!(received.status, StatusCode::TOO_MANY_REQUESTS | StatusCode::FORBIDDEN);
    // Where there is no body, a count or an id may be the whole answer.
    let is_telling = move |name: &&str| {
        let (lower, key) = (name.to_ascii_lowercase(), folded(name));
        let is_plumbing = |known: &&str| lower == *known || known.ends_with('-') && lower.starts_with(known);
        let is_routine = Name::new(name).all(PAGING) || is_request_id(name);
        let is_idle_limit = key.contains("ratelimit") && !key.contains("remaining") && !is_limited;
        received.headers.contains_key(*name)
            && !PLUMBING.iter().any(is_plumbing)
            && !is_idle_limit
            && (!is_routine || received.content.bytes.is_empty())
    };
    response
        .into_iter()
        .flat_map(|response| &response.headers)
        .map(String::as_str)
        .filter(is_telling)
        .take(MOST_DECLARED)
}

fn is_request_id(name: &str) -> bool {
    let key = folded(name);
    REQUEST_IDS.iter().any(|ending| key.ends_with(ending))
}

/// A long tag is shown only where the document has a use for it.
fn has_telling_tag(registry: &Registry, entry: &Entry, received: &Received) -> bool {
    let Some(tag) = received.headers.get(ETAG) else { return false };
    let takes_tag = |other: &Entry| {
        other.operation().parameters.iter().any(|parameter| {
            parameter.location == Location::Header && ["ifmatch", "ifnonematch"].contains(&&*folded(&parameter.name))
        })
    };
    let mut on_path =
        registry.entries().filter(|other| other.belongs_to(&entry.api) && other.head().path == entry.head().path);
    let longest = if tag.as_bytes().starts_with(b"W/") { LONGEST_WEAK_TAG } else { LONGEST_TAG };
    received.failure.is_none() && (tag.len() <= longest || on_path.any(takes_tag))
}

/// The texts of `299 - "text"`, of which a header may have several.
fn warnings(headers: &[String]) -> Vec<String> {
    let mut texts = vec![];
    for header in headers {
        let quoted = quoted_texts(header);
        let has_code = header.starts_with(|c: char| c.is_ascii_digit());
        texts.extend(if has_code && !quoted.is_empty() { quoted } else { vec![header.clone()] });
    }
    let more = texts.len().checked_sub(MOST_WARNINGS).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    texts.iter().take(MOST_WARNINGS).map(|text| shorten(text, LONGEST_PROSE)).chain(more).collect()
}

fn quoted_texts(header: &str) -> Vec<String> {
    let (mut texts, mut characters) = (vec![], header.chars());
    while characters.any(|c| c == '"') {
        let mut text = String::new();
        while let Some(c) = characters.next().filter(|c| *c != '"') {
            text.extend(if c == '\\' { characters.next() } else { Some(c) });
        }
        texts.push(text);
    }
    texts
}

/// RFC 9745 writes a date as `@` and its seconds, which a reader cannot place.
fn as_date(value: &str) -> String {
    let time = value.strip_prefix('@').and_then(|seconds| jiff::Timestamp::from_second(seconds.parse().ok()?).ok());
    time.map_or_else(|| value.into(), |time| time.strftime("%F").to_string())
}
