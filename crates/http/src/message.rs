//! A request and a response, apart from any connection.

use std::fmt::Write;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use reqwest::header::{AsHeaderName, CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use reqwest::{Method, StatusCode};
use url::Url;

use crate::BodyError;

/// A request without its credentials, which are added as it leaves.
#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
}

impl Request {
    /// With no headers and no body.
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: None }
    }

    /// As a person would read it.
    pub fn to_text(&self) -> String {
        let mut text = format!("{} {}", self.method, self.url);
        for (name, value) in &self.headers {
            let _ = write!(text, "\n{name}: {}", String::from_utf8_lossy(value.as_bytes()));
        }
        let _ = match self.body.as_deref().map(|body| (body, str::from_utf8(body))) {
            Some((_, Ok(body))) => write!(text, "\n\n{body}"),
            Some((body, Err(_))) => {
                let readable = body.utf8_chunks().next().map_or("", |chunk| chunk.valid());
                let digest = xxhash_rust::xxh3::xxh3_128(body);
                write!(text, "\n\n{readable}[binary from here: {} bytes in all, digest {digest:032x}]", body.len())
            }
            None => Ok(()),
        };
        text
    }
}

/// Why a response did not come to its end, although its status came.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Interruption {
    #[error(transparent)]
    Body(#[from] BodyError),
    #[error("its body did not end in time; see --timeout")]
    Late,
    #[error("it redirects more than {0} times")]
    EndlessRedirects(usize),
    #[error("it redirects to another origin")]
    ForeignRedirect,
    #[error("it redirects to an address on this machine or its link, which a server elsewhere may not")]
    InwardRedirect,
    #[error("its redirect failed: {0}")]
    FailedRedirect(String),
}

/// A response that has been read.
pub struct Response {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// After redirects, and without credentials.
    pub url: Url,
    /// Whether this answers the GET that a write's 303 led to, so that the write itself is done.
    pub follows_write: bool,
    /// Why the body holds only what had come of it.
    pub interruption: Option<Interruption>,
}

impl Response {
    /// With no headers and no body.
    pub fn new(status: StatusCode, url: Url) -> Self {
        Self { status, headers: HeaderMap::new(), body: Bytes::new(), url, follows_write: false, interruption: None }
    }

    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn media_type(&self) -> Option<mime::Mime> {
        self.header(CONTENT_TYPE)?.parse().ok()
    }
}

/// How long `Retry-After` asks to wait, in seconds or until a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until = || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
}
