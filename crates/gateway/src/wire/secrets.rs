//! Tells which parts of the user's options are secrets.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::header::{COOKIE, HeaderName};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::Redactor;

/// Shorter values of plainly named pairs are settings, such as `theme=dark`.
const SHORTEST_UNNAMED: usize = 8;

impl Redactor {
    /// Adds the secrets in the value of a header that holds some.
    pub(super) fn add_header(&mut self, name: &HeaderName, value: &str) {
        // Cookies, and the parameters of schemes such as `OAuth key="…", signature="…"`.
        let separators: &[char] = if name == COOKIE { &[';'] } else { &[';', ',', ' '] };
        for (key, value) in value.split(separators).filter_map(|pair| pair.split_once('=')) {
            if value.len() >= SHORTEST_UNNAMED || is_secret_name(key) && !value.starts_with('=') {
                self.add(value.trim().trim_matches('"'));
            }
        }
        if name == COOKIE {
            return;
        }
        let has_scheme = |first: &str| name.as_str().ends_with("authorization") || first.eq_ignore_ascii_case("bearer");
        match value.split_once(' ').filter(|(first, _)| has_scheme(first)) {
            Some((scheme, encoded)) if scheme.eq_ignore_ascii_case("basic") => self.add_encoded_pair(encoded.trim()),
            Some((_, token)) => self.add(token),
            None => self.add(value),
        }
        self.add(value.rsplit(' ').next().unwrap_or(""));
    }

    /// Adds a user and password, and gives them as Basic authentication sends them.
    pub(super) fn add_pair(&mut self, user: &str, password: &str) -> SecretString {
        // Some APIs take their key as the user name.
        self.add(if password.len() <= 1 { user } else { password });
        let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
        self.add(&encoded);
        encoded.into()
    }

    /// Adds the Base64 of Basic authentication, and the password within it.
    pub(super) fn add_encoded_pair(&mut self, encoded: &str) {
        self.add(encoded);
        let pair = BASE64_STANDARD.decode(encoded).unwrap_or_default();
        if let Some((user, password)) = String::from_utf8_lossy(&pair).split_once(':') {
            self.add_pair(user, password);
        }
    }

    /// Adds the secrets in a URL's user information and query.
    pub(super) fn add_url(&mut self, url: &Url) {
        if !url.username().is_empty() || url.password().is_some() {
            let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
            self.add_pair(&decoded(url.username()), &decoded(url.password().unwrap_or("")));
        }
        url.query_pairs().filter(|(name, _)| is_secret_name(name)).for_each(|(_, value)| self.add(&value));
    }
}

/// Whether a header's or parameter's name says that it holds a secret.
pub(super) fn is_secret_name(name: &str) -> bool {
    const ENDINGS: [&str; 12] = [
        "authorization",
        "auth",
        "token",
        "secret",
        "key",
        "password",
        "passwd",
        "cookie",
        "credential",
        "credentials",
        "signature",
        "jwt",
    ];
    let words = apilens_spec::names::words(name);
    let is_plain_key = words.iter().any(|word| ["idempotency", "partition", "routing", "sort"].contains(&&**word));
    !is_plain_key
        && words.iter().any(|word| {
            word.starts_with("session")
                || ["authentication", "pass", "passphrase", "pwd"].contains(&&**word)
                || ENDINGS.iter().any(|ending| word.ends_with(ending))
        })
}

/// Whether `Name: value` holds a secret.
pub fn is_secret_header_line(line: &SecretString) -> bool {
    is_secret_name(line.expose_secret().split(':').next().unwrap_or(""))
}
