//! Puts credentials on a request, but only for the origin that they belong to.

use apilens_spec::{Location, Scheme, SchemeKind};
use percent_encoding::percent_decode_str;
use reqwest::header::{ACCEPT, CONTENT_TYPE, COOKIE, HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use url::{Origin, Url};

use super::CredentialError;
use crate::urls::{is_within, retain_pairs};
use crate::{REDACTED, Redactor, Request};

/// A place in a request.
#[derive(Clone, Debug)]
pub(super) struct KeyPlace {
    pub location: Location,
    pub name: String,
}

impl KeyPlace {
    pub fn header(name: &str) -> Self {
        Self { location: Location::Header, name: name.into() }
    }

    pub fn of(scheme: &Scheme) -> Option<Self> {
        let SchemeKind::ApiKey { location, name } = &scheme.kind else { return None };
        Some(Self { location: *location, name: name.clone() })
    }
}

impl PartialEq for KeyPlace {
    fn eq(&self, other: &Self) -> bool {
        self.location == other.location
            && (self.name == other.name
                || self.location == Location::Header && self.name.eq_ignore_ascii_case(&other.name))
    }
}

/// The fixed headers and credentials for one origin. No other origin is given any of them.
pub struct Signer {
    origin: Origin,
    headers: HeaderMap,
    /// Keys for the query and for cookies.
    pairs: Vec<(KeyPlace, SecretString)>,
    pub redactor: Redactor,
}

impl Signer {
    /// One that adds nothing.
    pub fn none(origin: Origin) -> Self {
        Self::new(origin, HeaderMap::new(), Redactor::default())
    }

    pub(super) fn new(origin: Origin, headers: HeaderMap, redactor: Redactor) -> Self {
        Self { origin, headers, pairs: vec![], redactor }
    }

    /// What is in a header already stays.
    pub(super) fn put(&mut self, place: &KeyPlace, secret: &str) -> Result<(), CredentialError> {
        let mut value = header_value(&place.name, secret)?;
        value.set_sensitive(true);
        if place.location == Location::Header {
            let name: HeaderName = place.name.parse().map_err(|_| CredentialError::KeyName(place.name.clone()))?;
            self.headers.entry(name).or_insert(value);
        } else {
            self.pairs.push((place.clone(), secret.into()));
        }
        Ok(())
    }

    /// Whether a request to `url` is signed.
    pub fn covers(&self, url: &Url) -> bool {
        is_within(url, &self.origin)
    }

    /// The request as it leaves.
    pub fn sign(&self, mut request: Request) -> Request {
        if !self.covers(&request.url) {
            return request;
        }
        let cookies = request.headers.get(COOKIE).into_iter().chain(self.headers.get_all(COOKIE));
        let mut cookies: Vec<_> = cookies.map(|line| String::from_utf8_lossy(line.as_bytes()).into_owned()).collect();
        request.headers.extend(self.headers.clone());
        for (place, key) in &self.pairs {
            if place.location == Location::Cookie {
                cookies.push(format!("{}={}", place.name, key.expose_secret()));
            } else {
                request.url.query_pairs_mut().append_pair(&place.name, key.expose_secret());
            }
        }
        if let Some(mut line) =
            Some(cookies.join("; ")).filter(|line| !line.is_empty()).and_then(|line| header_value("", &line).ok())
        {
            line.set_sensitive(true);
            request.headers.insert(COOKIE, line);
        }
        request
    }

    /// The same request at an address that the API gave. Credentials that it echoes are taken out, since signing puts
    /// them back where they may go. Another origin gets none of the caller's headers either.
    pub fn redirect(&self, mut request: Request, mut url: Url) -> Request {
        let is_covered = self.covers(&url);
        retain_pairs(&mut url, |pair| {
            let decoded = percent_decode_str(pair).decode_utf8_lossy();
            let is_named =
                |place: &KeyPlace| place.location == Location::Query && decoded.split('=').next() == Some(&place.name);
            let is_key = is_covered && self.pairs.iter().any(|(place, _)| is_named(place));
            !is_key && !decoded.contains(REDACTED) && self.redactor.data(pair.as_bytes()).is_none()
        });
        if !is_covered {
            let harmless = [ACCEPT, CONTENT_TYPE].map(|name| Some((name.clone(), request.headers.get(name)?.clone())));
            request.headers = harmless.into_iter().flatten().collect();
        }
        Request { url, ..request }
    }

    /// The signed request for a person to read.
    pub fn show(&self, request: &Request) -> String {
        self.redactor.message(&self.sign(request.clone()).to_text()).into_owned()
    }
}

pub(super) fn header_value(name: &str, value: &str) -> Result<HeaderValue, CredentialError> {
    HeaderValue::from_bytes(value.as_bytes()).map_err(|_| CredentialError::ControlCharacter(name.into()))
}
