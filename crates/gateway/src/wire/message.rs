//! A request and a response, apart from any connection.

use std::fmt::Write;

use bytes::Bytes;
use reqwest::header::{AsHeaderName, CONTENT_TYPE, HeaderMap};
use reqwest::{Method, StatusCode};
use url::Url;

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
    pub(crate) fn to_text(&self) -> String {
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

/// A response that has been read.
pub struct Response {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// After redirects, and without credentials.
    pub url: Url,
    /// Why a stream was not read to its end.
    pub cut_short: Option<String>,
}

impl Response {
    pub(crate) fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(crate) fn media_type(&self) -> Option<mime::Mime> {
        self.header(CONTENT_TYPE)?.parse().ok()
    }
}
