//! Which of a request's values are credentials. A name only makes one a candidate: it counts once the code is seen
//! to refuse a caller for it.

use crate::eval::Site;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Credential<'a> {
    Bearer,
    Basic,
    Header(&'a str),
    Cookie(&'a str),
    Query(&'a str),
}

/// The credentials that a request is taken to have.
#[derive(Clone, Copy, Default)]
pub enum Sent<'a> {
    #[default]
    Any,
    None,
    Only(Credential<'a>),
    AllBut(Credential<'a>),
}

impl<'a> Credential<'a> {
    /// The `Authorization` header, while its scheme is not known.
    pub const AUTHORIZATION: Self = Self::Header("Authorization");

    /// Whether a request carries both in the same place.
    pub fn shares_place_with(self, other: Self) -> bool {
        let header = |credential| {
            if matches!(credential, Self::Bearer | Self::Basic) { Self::AUTHORIZATION } else { credential }
        };
        match (header(self), header(other)) {
            (Self::Header(ours), Self::Header(theirs)) => ours.eq_ignore_ascii_case(theirs),
            (ours, theirs) => ours == theirs,
        }
    }

    pub(super) fn in_header(name: &'a str) -> Option<Self> {
        if name.eq_ignore_ascii_case("authorization") {
            return Some(Self::AUTHORIZATION);
        }
        let is_candidate = says(name, &["auth", "key", "token", "secret", "password", "jwt", "session"]);
        (is_candidate && !says(name, &["sec-websocket"])).then_some(Self::Header(name))
    }

    pub(super) fn in_cookie(name: &'a str) -> Option<Self> {
        says(name, &["auth", "session", "token", "sid", "jwt"]).then_some(Self::Cookie(name))
    }

    pub(super) fn in_query(name: &'a str) -> Option<Self> {
        let letters = name.to_ascii_lowercase().replace(['_', '-'], "");
        matches!(&*letters, "apikey" | "accesstoken").then_some(Self::Query(name))
    }
}

impl<'a> Sent<'a> {
    pub(super) fn includes(self, credential: Credential<'a>) -> bool {
        match self {
            Self::Any => true,
            Self::None => false,
            Self::Only(sent) => sent.shares_place_with(credential),
            Self::AllBut(withheld) => !withheld.shares_place_with(credential),
        }
    }
}

fn says(name: &str, words: &[&str]) -> bool {
    let lower = name.to_ascii_lowercase();
    words.iter().any(|word| lower.contains(word)) && !lower.contains("srf") && !lower.contains("idempot")
}

/// The schemes that an `Authorization` header is taken apart for: those named by the function that reads it, or else
/// by the others that had the request, or else by its file.
pub(super) fn schemes<'a>(reader: Site<'a>, others: &[Site<'a>]) -> Vec<Credential<'a>> {
    let in_others: Vec<_> = others.iter().flat_map(|function| named_in(function.source())).collect();
    let nearby = [named_in(reader.source()), in_others].into_iter().find(|found| !found.is_empty());
    nearby.unwrap_or_else(|| match named_in(reader.module.program.source_text)[..] {
        [only] => vec![only],
        _ => vec![Credential::AUTHORIZATION],
    })
}

fn named_in<'a>(code: &str) -> Vec<Credential<'a>> {
    let code = code.to_ascii_lowercase();
    // "basic" is also an everyday word, so it has to begin a string or a pattern.
    let is_basic = code.match_indices("basic").any(|(at, word)| {
        code[..at].ends_with(['"', '\'', '`', '^', '/']) && code[at + word.len()..].starts_with([' ', '"', '\'', '\\'])
    });
    [(code.contains("bearer"), Credential::Bearer), (is_basic, Credential::Basic)]
        .into_iter()
        .filter_map(|(is_named, scheme)| is_named.then_some(scheme))
        .collect()
}
