//! Requests to a provider, and its answers as real providers write them.
//!
//! The `oauth2` crate refuses several answers that are common: an error with status 200, a number in quotes, a
//! missing `token_type`. Its parse errors also carry the body, tokens included.

use std::fmt::Display;
use std::time::Duration;

use apilens_http::header::{ACCEPT, HeaderValue};
use apilens_http::{Client, Exchange, Failure, Method, REDACTED, Request, Response, Signer, StatusCode};
use serde_json::{Map, Value};
use tokio::time::Instant;
use url::{Host, Url, form_urlencoded};

use crate::Error;

pub(crate) const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_BYTES: usize = 1 << 20;
const MAX_MESSAGE_CHARS: usize = 300;

/// Whether the address names this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Refuses an address that would let secrets cross the network in the clear, or that is no web address at all.
pub(crate) fn secure(url: &Url) -> Result<&Url, Error> {
    match url.scheme() {
        "https" => Ok(url),
        "http" if is_loopback(url) => Ok(url),
        _ => Err(Error::Insecure(shown(url))),
    }
}

/// Without the user, password and query, which may hold secrets.
fn shown(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPath])
}

pub(crate) fn unavailable(url: &Url, reason: impl Display) -> Error {
    Error::Unavailable { endpoint: shown(url), reason: reason.to_string() }
}

/// A provider's refusal, in words that are safe to show.
pub(crate) fn refusal(code: &str, description: Option<&str>, secrets: &[&str]) -> Error {
    Error::Refused { code: printable(code, secrets), description: description.map(|text| printable(text, secrets)) }
}

/// Providers quote what they were sent, and their text ends up in a terminal or in front of a model.
pub(crate) fn printable(text: &str, secrets: &[&str]) -> String {
    let secrets = secrets.iter().filter(|secret| !secret.is_empty());
    let text = secrets
        .fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED).replace(&form_encoded(secret), REDACTED));
    text.chars().map(|char| if char.is_control() { ' ' } else { char }).take(MAX_MESSAGE_CHARS).collect()
}

pub(crate) fn form_encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// The fields of a successful answer.
pub(crate) struct Answer {
    url: Url,
    fields: Map<String, Value>,
}

impl Answer {
    pub(crate) async fn get(http: &Client, url: &Url) -> Result<Answer, Error> {
        Answer::fetch(http, Request::new(Method::GET, url.clone()), &[]).await
    }

    /// Sends `request`, and to no other origin. A refusal is an error, with `secrets` kept out of it.
    pub(crate) async fn fetch(http: &Client, mut request: Request, secrets: &[&str]) -> Result<Answer, Error> {
        request.headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        let url = secure(&request.url)?;
        let (origin, deadline) = (url.origin(), Instant::now() + TIMEOUT);
        let mut signer = Signer::none(origin.clone());
        secrets.iter().for_each(|secret| signer.redactor.add(secret));
        let exchange =
            Exchange { client: http, signer: &signer, confined_to: Some(&origin), deadline, max_bytes: MAX_BYTES };
        let (status, body) = match exchange.send(&request).await {
            Ok(Response { interruption: Some(cause), .. }) => return Err(unavailable(url, cause)),
            Ok(Response { status, body, .. }) => (status, body),
            Err(Failure::Unreachable { cause, .. }) => return Err(unavailable(url, cause)),
            Err(Failure::TimedOut) => return Err(unavailable(url, "it did not answer in time")),
            Err(failure) => return Err(unavailable(url, failure)),
        };
        // Some providers answer with a form whatever they are asked for.
        let form = || form_urlencoded::parse(&body).map(|(name, value)| (name.into_owned(), value.into())).collect();
        let fields = serde_json::from_slice(&body).unwrap_or_else(|_| form());
        Answer { url: url.clone(), fields }.judge(status, secrets)
    }

    fn judge(self, status: StatusCode, secrets: &[&str]) -> Result<Answer, Error> {
        let overloaded = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
        match self.text("error") {
            Some(code) if code != "slow_down" && (overloaded || code == "temporarily_unavailable") => {
                Err(unavailable(&self.url, format_args!("{status}, {}", printable(code, secrets))))
            }
            Some(code) => Err(refusal(code, self.text("error_description"), secrets)),
            None if status.is_success() => Ok(self),
            None if matches!(status.as_u16(), 400 | 401 | 403 | 422) => {
                Err(refusal(&status.to_string(), self.text("message").or(self.text("detail")), secrets))
            }
            None => Err(unavailable(&self.url, status)),
        }
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.fields.get(name)?.as_str().filter(|text| !text.is_empty())
    }

    pub(crate) fn required(&self, name: &str) -> Result<&str, Error> {
        self.text(name).ok_or_else(|| self.lacks(name))
    }

    pub(crate) fn lacks(&self, name: &str) -> Error {
        unavailable(&self.url, format_args!("the answer has no valid {name}"))
    }

    pub(crate) fn url(&self, name: &str) -> Option<Url> {
        self.url.join(self.text(name)?).ok()
    }

    pub(crate) fn list(&self, name: &str) -> &[Value] {
        self.fields.get(name).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// A number of seconds, in quotes or not.
    pub(crate) fn seconds(&self, name: &str) -> Option<Duration> {
        let value = self.fields.get(name)?;
        let seconds = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
        // Any clock can add this much.
        Duration::try_from_secs_f64(seconds).ok().map(|span| span.min(Duration::from_secs(u32::MAX.into())))
    }
}
