//! One request and its response, through redirects, within a deadline and a size.

use bytes::Bytes;
use reqwest::header::{ACCEPT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, HeaderValue, LOCATION, RANGE};
use reqwest::{Method, StatusCode};
use tokio::time::{Instant, timeout_at};
use url::{Origin, Url};

use crate::body::{ACCEPTED_ENCODINGS, read_into};
use crate::inward::leads_inward;
use crate::log::Logged;
use crate::{Client, ClientError, Interruption, Request, Response, Signer, tls};

const MAX_REDIRECTS: usize = 10;

/// The terms on which a request is sent.
#[derive(Clone, Copy)]
pub struct Exchange<'a> {
    pub client: &'a Client,
    pub signer: &'a Signer,
    /// The only origin that redirects may lead to.
    pub confined_to: Option<&'a Origin>,
    pub deadline: Instant,
    pub max_bytes: usize,
}

/// Why no status came.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    NoClient(#[from] ClientError),
    #[error("cannot reach {origin}: {cause}")]
    Unreachable { origin: String, cause: String },
    #[error("no answer in time; see --timeout")]
    TimedOut,
    #[error("the connection broke: {0}")]
    Broken(String),
}

impl Failure {
    /// Whether the request is known not to have left.
    pub fn is_unsent(&self) -> bool {
        matches!(self, Self::NoClient(_) | Self::Unreachable { .. })
    }
}

impl Exchange<'_> {
    /// Once a status has come there is a response, since a write may then be done: see its `interruption`.
    pub async fn send(&self, request: &Request) -> Result<Response, Failure> {
        let (method, mut request) = (&request.method, request.clone());
        let mut response = self.start(&request).await?;
        for redirects in 0.. {
            let Some(next) = self.redirect(&request, &response) else { break };
            let status = response.status();
            let followed = match self.confined_to {
                Some(origin) if *origin != next.url.origin() => Err(Interruption::ForeignRedirect),
                _ if leads_inward(&request.url, &next.url).await => Err(Interruption::InwardRedirect),
                _ if redirects == MAX_REDIRECTS => Err(Interruption::EndlessRedirects(MAX_REDIRECTS)),
                _ => self.start(&next).await.map_err(|failure| Interruption::FailedRedirect(failure.to_string())),
            };
            match followed.and_then(|following| keep_done(method, &next, following)) {
                Ok(following) => (request, response) = (next, following),
                Err(cause) => {
                    let location = response.headers().get(LOCATION).map(|location| (LOCATION, location.clone()));
                    let (headers, interruption) = (location.into_iter().collect(), Some(cause));
                    return Ok(Response { headers, interruption, ..Response::new(status, request.url) });
                }
            }
        }
        Ok(Response { follows_write: request.method != *method, ..self.read(response, request.url).await })
    }

    /// A 401 means that nothing was done, so the request may go again as the server's challenge asks.
    async fn start(&self, request: &Request) -> Result<reqwest::Response, Failure> {
        let response = self.send_signed(self.signer.sign(request.clone())).await?;
        let Some(mut challenge) = self.signer.read(&request.url, &response) else { return Ok(response) };
        let response = self.send_signed(self.signer.sign_for(request.clone(), Some(&mut challenge))).await?;
        self.signer.read(&request.url, &response);
        self.signer.remember(challenge, response.status());
        Ok(response)
    }

    async fn send_signed(&self, mut request: Request) -> Result<reqwest::Response, Failure> {
        let Request { method, headers, body, .. } = &mut request;
        if body.as_ref().is_none_or(Bytes::is_empty) && [Method::POST, Method::PUT, Method::PATCH].contains(method) {
            headers.insert(CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        // Part of a compressed body could not be read.
        if !headers.contains_key(RANGE) {
            headers.entry(ACCEPT_ENCODING).or_insert(HeaderValue::from_static(ACCEPTED_ENCODINGS));
        }
        let logged = self.client.log().cloned().map(|mut redactor| {
            redactor.extend(&self.signer.redactor);
            Logged::request(&request, redactor)
        });
        let outcome = self.transmit(request).await;
        if let Some(logged) = logged {
            logged.outcome(&outcome);
        }
        outcome
    }

    async fn transmit(&self, Request { method, url, headers, body }: Request) -> Result<reqwest::Response, Failure> {
        let (pool, origin) = (self.client.pool_for(&url)?, url.origin());
        let mut builder = pool.http.request(method, url).headers(headers);
        if let Some(body) = body {
            builder = builder.body(body);
        }
        timeout_at(self.deadline, builder.send()).await.map_err(|_| Failure::TimedOut)?.map_err(|error| {
            let cause = pool.cause(&error);
            // In TLS 1.3 a server refuses the client's certificate only after the connection seems to stand.
            match error.is_connect() || error.is_builder() || tls::refusal(&error).is_some() {
                true => Failure::Unreachable { origin: origin.ascii_serialization(), cause },
                false => Failure::Broken(cause),
            }
        })
    }

    fn redirect(&self, request: &Request, response: &reqwest::Response) -> Option<Request> {
        let location = String::from_utf8_lossy(response.headers().get(LOCATION)?.as_bytes());
        let is_plain_read = matches!(request.method, Method::GET | Method::HEAD);
        let mut next = match response.status() {
            StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT => request.clone(),
            StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND | StatusCode::SEE_OTHER if is_plain_read => {
                request.clone()
            }
            StatusCode::SEE_OTHER => Request { method: Method::GET, body: None, ..request.clone() },
            // Repeating a write as a GET, as browsers do, would report a success that never happened.
            _ => return None,
        };
        if next.body.is_none() {
            next.headers.remove(CONTENT_TYPE);
        }
        Some(self.signer.redirect(next, request.url.join(&location).ok()?))
    }

    async fn read(&self, response: reqwest::Response, url: Url) -> Response {
        let (status, headers, mut body) = (response.status(), response.headers().clone(), vec![]);
        let interruption = match timeout_at(self.deadline, read_into(&mut body, response, self.max_bytes)).await {
            Ok(read) => read.err().map(Interruption::from),
            Err(_) => Some(Interruption::Late),
        };
        Response { status, headers, body: body.into(), url, follows_write: false, interruption }
    }
}

/// A 303 says that a write is done, so an error of the GET that follows it must not pass for the write's.
fn keep_done(first: &Method, next: &Request, answer: reqwest::Response) -> Result<reqwest::Response, Interruption> {
    match next.method != first && answer.status().as_u16() >= 400 {
        true => Err(Interruption::FailedRedirect(format!("reading that address gave {}", answer.status()))),
        false => Ok(answer),
    }
}
