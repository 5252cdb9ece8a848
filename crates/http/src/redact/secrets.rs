//! Tells which parts of the user's options are secrets.

use apilens_words::secrets::is_secret_name;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::header::{COOKIE, HeaderName};
use secrecy::SecretString;
use url::Url;

use super::redactor::{Kind, Redactor, is_ordinary};

/// Shorter values of plainly named pairs are settings, such as `theme=dark`.
const SHORTEST_UNNAMED: usize = 8;

impl Redactor {
    /// Adds the secrets in the value of a header that holds some.
    pub(crate) fn add_header(&mut self, name: &HeaderName, value: &str) {
        // Cookies, and the parameters of schemes such as `OAuth key="…", signature="…"`.
        let separators: &[char] = if name == COOKIE { &[';'] } else { &[';', ',', ' '] };
        for (key, value) in value.split(separators).filter_map(|pair| pair.split_once('=')) {
            self.add_named(key, value);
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

    /// Adds the value of a cookie or the like, unless it is short and plainly named.
    pub(crate) fn add_named(&mut self, name: &str, value: &str) {
        if value.len() >= SHORTEST_UNNAMED || is_secret_name(name) && !value.starts_with('=') {
            self.add(value.trim().trim_matches('"'));
        }
    }

    /// Adds a user and password, and gives them as Basic authentication sends them.
    pub(crate) fn add_pair(&mut self, user: &str, password: &str) -> SecretString {
        match password {
            // Some APIs take their key as the user name.
            _ if password.len() <= 1 => self.add(user),
            // The data names its users.
            _ if user.contains(password) => self.add_as(password, Kind::Ordinary),
            _ => self.add(password),
        }
        let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
        self.add(&encoded);
        encoded.into()
    }

    /// Adds the Base64 of Basic authentication, and the password within it.
    pub(crate) fn add_encoded_pair(&mut self, encoded: &str) {
        self.add(encoded);
        let pair = BASE64_STANDARD.decode(encoded).unwrap_or_default();
        if let Some((user, password)) = String::from_utf8_lossy(&pair).split_once(':') {
            self.add_pair(user, password);
        }
    }

    /// Adds the secrets in a URL's user information and query.
    pub(crate) fn add_url(&mut self, url: &Url) {
        if !url.username().is_empty() || url.password().is_some() {
            let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
            self.add_pair(&decoded(url.username()), &decoded(url.password().unwrap_or("")));
        }
        url.query_pairs().filter(|(name, _)| is_secret_name(name)).for_each(|(_, value)| self.add(&value));
    }

    /// Adds the value of a variable that a URL or a header was made from. It is a credential if `name` says so.
    pub(crate) fn add_variable(&mut self, name: &str, value: &str) {
        let mut add = |part: &str| if is_secret_name(name) { self.add(part) } else { self.add_as(part, Kind::Private) };
        let Some(url) = crate::urls::web_url(value) else { return add(value.trim_matches('/')) };
        // Of a whole address, the host and steps such as `api` or `v2` are no secret.
        url.path().split('/').filter(|step| !is_ordinary(step)).for_each(&mut add);
        url.query_pairs().for_each(|(_, value)| add(&value));
    }
}
