//! One request and its response, through redirects, within a deadline and a size.

use bytes::Bytes;
use reqwest::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION};
use reqwest::{Method, StatusCode};
use tokio::time::{Instant, timeout_at};
use url::{Origin, Url};

use super::{Http, Proof, Request, Response};

const MAX_REDIRECTS: usize = 10;

/// The terms on which a request is sent.
pub(crate) struct Exchange<'a> {
    pub http: &'a Http,
    pub proof: &'a Proof,
    /// The only origin that redirects may lead to.
    pub confined_to: Option<&'a Origin>,
    pub deadline: Instant,
    pub max_bytes: usize,
    /// The flag that raises `max_bytes`.
    pub limit_setting: &'static str,
}

/// Why no whole response came.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// The request never left.
    #[error("{0}")]
    NotSent(String),
    #[error("no answer in time; see --timeout")]
    TimedOut,
    #[error("the connection broke: {0}")]
    Broken(String),
    /// The status came, and the rest did not.
    #[error("the server answered {0}, but {1}")]
    Incomplete(StatusCode, String),
}

impl Exchange<'_> {
    pub async fn send(&self, request: &Request) -> Result<Response, Failure> {
        let mut request = request.clone();
        let mut redirected_by = None;
        for _ in 0..=MAX_REDIRECTS {
            let response = self.start(&request).await.map_err(|failure| match redirected_by {
                Some(status) => Failure::Incomplete(status, format!("its redirect failed: {failure}")),
                None => failure,
            })?;
            match self.redirect(&request, &response)? {
                Some(next) => (request, redirected_by) = (next, Some(response.status())),
                None => return self.read(response, request.url).await,
            }
        }
        Err(Failure::Incomplete(
            redirected_by.unwrap_or_default(),
            format!("it redirects more than {MAX_REDIRECTS} times"),
        ))
    }

    async fn start(&self, request: &Request) -> Result<reqwest::Response, Failure> {
        let client = self.http.client().map_err(Failure::NotSent)?;
        let Request { method, url, mut headers, body } = self.proof.sign(request.clone());
        if body.as_ref().is_none_or(Bytes::is_empty) && [Method::POST, Method::PUT, Method::PATCH].contains(&method) {
            headers.insert(CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        let mut builder = client.request(method, url).headers(headers);
        if let Some(body) = body {
            builder = builder.body(body);
        }
        timeout_at(self.deadline, builder.send()).await.map_err(|_| Failure::TimedOut)?.map_err(|error| {
            let host = request.url.origin().ascii_serialization();
            match error.is_connect() || error.is_builder() {
                true => Failure::NotSent(format!("cannot reach {host}: {}", root_cause(&error))),
                false => Failure::Broken(root_cause(&error)),
            }
        })
    }

    fn redirect(&self, request: &Request, response: &reqwest::Response) -> Result<Option<Request>, Failure> {
        let status = response.status();
        let location = response.headers().get(LOCATION).map(|location| String::from_utf8_lossy(location.as_bytes()));
        let Some(mut url) = location.and_then(|location| request.url.join(&location).ok()) else { return Ok(None) };
        let is_plain_read = matches!(request.method, Method::GET | Method::HEAD);
        let mut next = match status.as_u16() {
            307 | 308 => request.clone(),
            301..=303 if is_plain_read => request.clone(),
            303 => Request { method: Method::GET, body: None, ..request.clone() },
            // Repeating a write as a GET, as browsers do, would report a success that never happened.
            _ => return Ok(None),
        };
        if self.confined_to.is_some_and(|origin| *origin != url.origin()) {
            return Err(Failure::Incomplete(status, "it redirects to another origin".into()));
        }
        if next.body.is_none() {
            next.headers.remove(CONTENT_TYPE);
        }
        self.proof.clean(&mut url);
        Ok(Some(next.moved_to(url, self.proof)))
    }

    async fn read(&self, mut response: reqwest::Response, url: Url) -> Result<Response, Failure> {
        let status = response.status();
        let too_large =
            || format!("its body is larger than {} MB; see {}", self.max_bytes.div_ceil(1 << 20), self.limit_setting);
        let stated = response.content_length().map_or(0, |length| usize::try_from(length).unwrap_or(usize::MAX));
        if stated > self.max_bytes {
            return Err(Failure::Incomplete(status, too_large()));
        }
        let headers = std::mem::take(response.headers_mut());
        let mut body = Vec::with_capacity(stated);
        let fault = loop {
            match timeout_at(self.deadline, response.chunk()).await {
                Ok(Ok(None)) => break None,
                Ok(Ok(Some(chunk))) if body.len() + chunk.len() > self.max_bytes => break Some(too_large()),
                Ok(Ok(Some(_))) if Instant::now() > self.deadline => break Some(LATE.into()),
                Ok(Ok(Some(chunk))) => body.extend_from_slice(&chunk),
                Ok(Err(error)) => break Some(format!("its body broke off: {}", root_cause(&error))),
                Err(_) => break Some(LATE.into()),
            }
        };
        if let Some(fault) = &fault {
            let end = whole_records(&headers, &body).ok_or_else(|| Failure::Incomplete(status, fault.clone()))?;
            body.truncate(end);
        }
        Ok(Response { status, headers, body: body.into(), url, cut_short: fault })
    }
}

const LATE: &str = "its body did not end in time; see --timeout";

impl Request {
    /// The same request at an address that the API gave. Another origin gets none of the caller's headers either.
    pub(crate) fn moved_to(mut self, url: Url, proof: &Proof) -> Self {
        if !proof.covers(&url) {
            let harmless = [ACCEPT, CONTENT_TYPE]
                .into_iter()
                .filter_map(|name| Some((name.clone(), self.headers.get(name)?.clone())));
            self.headers = harmless.collect();
        }
        Self { url, ..self }
    }
}

/// A stream may never end, and what has come of it is still an answer: gives the length of its whole records.
fn whole_records(headers: &HeaderMap, body: &[u8]) -> Option<usize> {
    let end_of = |mark: &[u8]| memchr::memmem::rfind(body, mark).map(|at| at + mark.len());
    match crate::call::media_of(headers.get(CONTENT_TYPE)?.to_str().ok()?)? {
        apilens_shape::Media::EventStream => Some(end_of(b"\n\n").max(end_of(b"\n\r\n")).unwrap_or(0)),
        apilens_shape::Media::JsonLines => end_of(b"\n"),
        _ => None,
    }
}

/// The innermost cause, which unlike the outer ones names no URL.
pub(crate) fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes.last().map_or_else(|| "unknown cause".into(), ToString::to_string)
}
