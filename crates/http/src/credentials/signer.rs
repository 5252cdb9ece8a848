//! Puts credentials on a request, but only for the origin that they belong to.

use std::sync::Arc;

use apilens_spec::{Location, Scheme, SchemeKind};
use percent_encoding::percent_decode_str;
use reqwest::StatusCode;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, COOKIE, HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use url::{Origin, Url};

use super::challenge::{self, Challenge, Challenges};
use super::field::add_field;
use super::{AwsSettings, CookieJar, CredentialError};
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
    /// Keys for the body.
    fields: Vec<(String, SecretString)>,
    /// What is in `Authorization`, where the word before it is the server's to choose.
    token: Option<SecretString>,
    /// The user and password for a Digest challenge, in Base64.
    password: Option<SecretString>,
    challenges: Challenges,
    pub(super) aws: Option<AwsSettings>,
    /// Whether it has all that the operation asks for, perhaps in a header whose name sounds like no secret.
    pub(super) meets_requirement: bool,
    /// The session that requests belong to, which also takes the cookies of responses.
    pub cookies: Option<Arc<CookieJar>>,
    pub redactor: Redactor,
}

impl Signer {
    /// One that adds nothing.
    pub fn none(origin: Origin) -> Self {
        Self::new(origin, HeaderMap::new(), Redactor::default(), Challenges::default())
    }

    pub(super) fn new(origin: Origin, headers: HeaderMap, redactor: Redactor, challenges: Challenges) -> Self {
        let (pairs, fields) = (vec![], vec![]);
        Self {
            origin,
            headers,
            pairs,
            fields,
            token: None,
            password: None,
            challenges,
            aws: None,
            meets_requirement: false,
            cookies: None,
            redactor,
        }
    }

    /// Also sends `secret` as this parameter, unless a header has that name already.
    pub fn put_parameter(&mut self, location: Location, name: &str, secret: &str) -> Result<(), CredentialError> {
        let mut value = header_value(name, secret)?;
        value.set_sensitive(true);
        if location == Location::Header {
            let name: HeaderName = name.parse().map_err(|_| CredentialError::KeyName(name.into()))?;
            self.headers.entry(name).or_insert(value);
        } else {
            self.pairs.push((KeyPlace { location, name: name.into() }, secret.into()));
        }
        Ok(())
    }

    /// Also sends `secret` as this field of the body.
    pub fn put_field(&mut self, name: &str, secret: &SecretString) {
        self.fields.push((name.into(), secret.clone()));
    }

    pub(super) fn put_key(&mut self, place: &KeyPlace, key: &SecretString) -> Result<(), CredentialError> {
        match *place == KeyPlace::header(AUTHORIZATION.as_str()) && !key.expose_secret().contains(' ') {
            true => self.put_token(None, key),
            false => self.put_parameter(place.location, &place.name, key.expose_secret()),
        }
    }

    pub(super) fn put_token(&mut self, prefix: Option<&str>, token: &SecretString) -> Result<(), CredentialError> {
        if !self.headers.contains_key(AUTHORIZATION) {
            self.token = Some(token.clone());
        }
        self.put_parameter(Location::Header, AUTHORIZATION.as_str(), &prefixed(prefix, token))
    }

    pub(super) fn put_password(&mut self, pair: &SecretString, as_basic: bool) -> Result<(), CredentialError> {
        self.password = Some(pair.clone());
        match as_basic {
            true => self.put_parameter(Location::Header, AUTHORIZATION.as_str(), &prefixed(Some("Basic"), pair)),
            false => Ok(()),
        }
    }

    /// Whether a request to `url` is signed.
    pub fn covers(&self, url: &Url) -> bool {
        is_within(url, &self.origin)
    }

    /// Whether it adds anything that proves an identity.
    pub fn has_credentials(&self) -> bool {
        self.meets_requirement
            || self.headers.values().any(HeaderValue::is_sensitive)
            || !self.pairs.is_empty()
            || self.password.is_some()
            || self.aws.is_some()
            || self.cookies.is_some()
    }

    /// Whether `Authorization` holds one word, and neither these headers nor earlier ones named a prefix to try.
    pub fn lacks_prefix(&self, headers: &HeaderMap) -> bool {
        let is_bare = self.headers.contains_key(AUTHORIZATION) && self.prefix().is_none();
        is_bare && challenge::prefix(headers, None).is_none() && !self.challenges.lock().contains_key(&self.origin)
    }

    /// The word that a 401 wants in `Authorization`, where the user wrote that header whole and with another.
    pub fn wanted_prefix(&self, headers: &HeaderMap) -> Option<String> {
        let is_users_own = self.headers.contains_key(AUTHORIZATION) && self.token.is_none() && self.password.is_none();
        challenge::prefix(headers, self.prefix()).filter(|_| is_users_own)
    }

    fn prefix(&self) -> Option<&str> {
        Some(self.headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?.0)
    }

    /// From now on, also hides the cookies that the session has got so far.
    pub fn hide_cookies(&mut self) {
        self.cookies.iter().for_each(|jar| jar.add_secrets_to(&mut self.redactor));
    }

    /// The request as it leaves, written as its server has asked for earlier.
    pub(crate) fn sign(&self, request: Request) -> Request {
        self.sign_for(request, self.challenges.lock().get_mut(&self.origin))
    }

    pub(crate) fn sign_for(&self, request: Request, challenge: Option<&mut Challenge>) -> Request {
        if !self.covers(&request.url) {
            return request;
        }
        let mut request = self.with_lasting_credentials(request);
        let authorization = challenge.and_then(|challenge| match challenge {
            Challenge::Digest(digest) => challenge::answer_digest(digest, self.password.as_ref()?, &request),
            Challenge::Prefix(prefix) => Some(prefixed(Some(prefix), self.token.as_ref()?)),
        });
        if let Some(value) = authorization.and_then(|value| HeaderValue::try_from(value).ok()) {
            request.headers.insert(AUTHORIZATION, value);
        }
        self.aws.iter().for_each(|aws| aws.sign(&mut request));
        request
    }

    /// With all but the signatures, which differ each time.
    fn with_lasting_credentials(&self, mut request: Request) -> Request {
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
        self.fields.iter().for_each(|(name, key)| add_field(&mut request, name, key.expose_secret()));
        if let Some(jar) = &self.cookies {
            cookies.extend(jar.pairs(&request.url));
            jar.add_csrf_header(&mut request);
        }
        if let Some(mut line) =
            Some(cookies.join("; ")).filter(|line| !line.is_empty()).and_then(|line| header_value("", &line).ok())
        {
            line.set_sensitive(true);
            request.headers.insert(COOKIE, line);
        }
        request
    }

    /// Takes the cookies of a response to `url`, and gives the challenge in it that these credentials can answer.
    pub(crate) fn read(&self, url: &Url, response: &reqwest::Response) -> Option<Challenge> {
        let headers = Some(response.headers()).filter(|_| self.covers(url))?;
        self.cookies.iter().for_each(|jar| jar.store(url, headers));
        let headers = Some(headers).filter(|_| response.status() == StatusCode::UNAUTHORIZED)?;
        if let Some(digest) = self.password.as_ref().and_then(|_| challenge::digest(headers)) {
            return Some(Challenge::Digest(digest));
        }
        let known = self.challenges.lock();
        let used =
            if let Some(Challenge::Prefix(prefix)) = known.get(&self.origin) { Some(&**prefix) } else { self.prefix() };
        self.token.as_ref().and_then(|_| challenge::prefix(headers, used)).map(Challenge::Prefix)
    }

    /// Keeps a challenge whose answer got `status`. A prefix that did not help may be the wrong one.
    pub(crate) fn remember(&self, challenge: Challenge, status: StatusCode) {
        if matches!(challenge, Challenge::Digest(_)) || status != StatusCode::UNAUTHORIZED {
            self.challenges.lock().insert(self.origin.clone(), challenge);
        }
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

    /// The signed request for a person to read. It is the same each time, since a confirmation is bound to it.
    pub fn show(&self, request: &Request) -> String {
        let mut shown = request.clone();
        if self.covers(&request.url) {
            shown = self.with_lasting_credentials(shown);
            if self.aws.is_some() || self.password.is_some() {
                shown.headers.entry(AUTHORIZATION).or_insert(HeaderValue::from_static(REDACTED));
            }
        }
        self.redactor.message(&shown.to_text()).into_owned()
    }
}

fn prefixed(prefix: Option<&str>, secret: &SecretString) -> String {
    prefix.into_iter().chain([secret.expose_secret()]).collect::<Vec<_>>().join(" ")
}

pub(super) fn header_value(name: &str, value: &str) -> Result<HeaderValue, CredentialError> {
    HeaderValue::from_bytes(value.as_bytes()).map_err(|_| CredentialError::ControlCharacter(name.into()))
}
