//! A session that lives in cookies.

use std::sync::{Mutex, MutexGuard, PoisonError};

use cookie_store::CookieStore;
use percent_encoding::percent_decode_str;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue, REFERER, SET_COOKIE};
use url::Url;

use crate::{Redactor, Request};

/// The cookie whose value each write must repeat in a header.
#[derive(Clone)]
pub struct Csrf {
    pub cookie: String,
    pub header: HeaderName,
}

/// The cookies that one origin has set for one caller.
pub struct CookieJar {
    cookies: Mutex<CookieStore>,
    csrf: Option<Csrf>,
}

impl CookieJar {
    /// An empty one.
    pub fn new(csrf: Option<Csrf>) -> Self {
        Self { cookies: Mutex::default(), csrf }
    }

    /// Whether it holds the CSRF cookie.
    pub fn has_csrf_token(&self) -> bool {
        self.csrf_token().is_some()
    }

    /// Whether it holds any other.
    pub fn has_session(&self) -> bool {
        let csrf = self.csrf.as_ref().map(|csrf| &*csrf.cookie);
        self.cookies().iter_unexpired().any(|cookie| Some(cookie.name()) != csrf)
    }

    pub(super) fn store(&self, url: &Url, headers: &HeaderMap) {
        for line in headers.get_all(SET_COOKIE).iter().filter_map(|line| line.to_str().ok()) {
            // A cookie that is malformed or for another host is passed over, as browsers do.
            let _ = self.cookies().parse(line, url);
        }
    }

    /// The `name=value` pairs that go to `url`.
    pub(super) fn pairs(&self, url: &Url) -> Vec<String> {
        self.cookies().get_request_values(url).map(|(name, value)| format!("{name}={value}")).collect()
    }

    pub(super) fn add_csrf_header(&self, request: &mut Request) {
        let Some((csrf, token)) = self.csrf.as_ref().zip(self.csrf_token()) else { return };
        let Ok(mut token) = HeaderValue::try_from(token) else { return };
        token.set_sensitive(true);
        request.headers.insert(&csrf.header, token);
        // Over HTTPS, Django also checks that the request comes from its own site.
        if let Ok(site) = HeaderValue::try_from(request.url.origin().ascii_serialization() + "/") {
            request.headers.entry(REFERER).or_insert(site);
        }
    }

    pub(super) fn add_secrets_to(&self, redactor: &mut Redactor) {
        for cookie in self.cookies().iter_any() {
            redactor.add_named(cookie.name(), cookie.value());
            redactor.add_named(cookie.name(), &decoded(cookie.value()));
        }
    }

    fn csrf_token(&self) -> Option<String> {
        let (name, cookies) = (&self.csrf.as_ref()?.cookie, self.cookies());
        cookies.iter_unexpired().find(|cookie| cookie.name() == name).map(|cookie| decoded(cookie.value()))
    }

    fn cookies(&self) -> MutexGuard<'_, CookieStore> {
        self.cookies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// As a page's script would read it.
fn decoded(value: &str) -> String {
    percent_decode_str(value.trim_matches('"')).decode_utf8_lossy().into()
}
