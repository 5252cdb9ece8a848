//! Puts credentials on a request, but only for the origin that they belong to.

use apilens_spec::{Location, Scheme, SchemeKind};
use percent_encoding::percent_decode_str;
use reqwest::header::{COOKIE, HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use url::{Origin, Url};

use super::{REDACTED, Redactor, Request};

/// A place in a request.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub location: Location,
    pub name: String,
}

impl Slot {
    pub fn header(name: &str) -> Self {
        Self { location: Location::Header, name: name.into() }
    }

    pub fn of(scheme: &Scheme) -> Option<Self> {
        let SchemeKind::ApiKey { location, name } = &scheme.kind else { return None };
        Some(Self { location: *location, name: name.clone() })
    }
}

impl PartialEq for Slot {
    fn eq(&self, other: &Self) -> bool {
        self.location == other.location
            && (self.name == other.name
                || self.location == Location::Header && self.name.eq_ignore_ascii_case(&other.name))
    }
}

/// The fixed headers and credentials for one origin. No other origin is given any of them.
pub(crate) struct Proof {
    origin: Origin,
    headers: HeaderMap,
    /// Keys for the query and for cookies.
    pairs: Vec<(Slot, SecretString)>,
    pub redactor: Redactor,
}

impl Proof {
    pub fn none(origin: Origin) -> Self {
        Self::new(origin, HeaderMap::new(), Redactor::default())
    }

    pub(super) fn new(origin: Origin, headers: HeaderMap, redactor: Redactor) -> Self {
        Self { origin, headers, pairs: vec![], redactor }
    }

    /// What is in a header already stays.
    pub(super) fn put(&mut self, slot: &Slot, secret: &str) -> Result<(), String> {
        let mut value = header_value(&slot.name, secret)?;
        value.set_sensitive(true);
        if slot.location == Location::Header {
            let name: HeaderName =
                slot.name.parse().map_err(|_| format!("`{}` cannot be the name of a header", slot.name))?;
            self.headers.entry(name).or_insert(value);
        } else {
            self.pairs.push((slot.clone(), secret.into()));
        }
        Ok(())
    }

    /// The same host may move a request from HTTP to HTTPS.
    pub fn covers(&self, url: &Url) -> bool {
        match (&self.origin, url.origin()) {
            (Origin::Tuple(scheme, host, 80), Origin::Tuple(to, same, 443)) if scheme == "http" && to == "https" => {
                *host == same
            }
            (own, other) => *own == other,
        }
    }

    /// The request as it leaves.
    pub fn sign(&self, mut request: Request) -> Request {
        if !self.covers(&request.url) {
            return request;
        }
        let cookies = request.headers.get(COOKIE).into_iter().chain(self.headers.get_all(COOKIE));
        let mut cookies: Vec<_> = cookies.map(|line| String::from_utf8_lossy(line.as_bytes()).into_owned()).collect();
        request.headers.extend(self.headers.clone());
        for (slot, key) in &self.pairs {
            if slot.location == Location::Cookie {
                cookies.push(format!("{}={}", slot.name, key.expose_secret()));
            } else {
                request.url.query_pairs_mut().append_pair(&slot.name, key.expose_secret());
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

    /// Takes echoed credentials out of an address that the API gave. Signing puts them back where they may go.
    pub fn clean(&self, url: &mut Url) {
        let is_ours = |pair: &&str| {
            let decoded = percent_decode_str(pair).decode_utf8_lossy();
            let is_key = self
                .pairs
                .iter()
                .any(|(slot, _)| slot.location == Location::Query && decoded.split('=').next() == Some(&slot.name));
            is_key && self.covers(url) || decoded.contains(REDACTED) || self.redactor.finds(pair)
        };
        let kept =
            url.query().map(|query| query.split('&').filter(|pair| !is_ours(pair)).collect::<Vec<_>>().join("&"));
        url.set_query(kept.as_deref().filter(|query| !query.is_empty()));
    }

    /// The signed request for a person to read.
    pub fn show(&self, request: &Request) -> String {
        self.redactor.text(&self.sign(request.clone()).to_text()).into_owned()
    }
}

pub(super) fn header_value(name: &str, value: &str) -> Result<HeaderValue, String> {
    HeaderValue::from_bytes(value.as_bytes())
        .map_err(|_| format!("the value for the header {name} holds a control character"))
}
