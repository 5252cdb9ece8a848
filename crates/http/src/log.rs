//! Exchanges as a person reads them, with secrets hidden.

use std::fmt::Write;
use std::time::Instant;

use apilens_words::secrets::is_secret_name;
use reqwest::header::{COOKIE, HeaderMap, HeaderName, HeaderValue, LOCATION, SET_COOKIE};
use url::Url;

use crate::{Failure, REDACTED, Redactor, Request, urls};

const LONGEST_BODY_CHARS: usize = 2000;

/// A request that has been logged, and whose outcome is still to be.
pub(crate) struct Logged {
    redactor: Redactor,
    url: Url,
    sent_at: Instant,
}

impl Logged {
    /// Logs a request as it leaves.
    pub fn request(request: &Request, redactor: Redactor) -> Self {
        let this = Self { redactor, url: request.url.clone(), sent_at: Instant::now() };
        let mut text = format!("{} {}{}", request.method, urls::masked(&request.url), this.lines(&request.headers));
        let _ = match request.body.as_deref().map(|body| (body.len(), str::from_utf8(body))) {
            Some((length, Ok(body))) => {
                // Hidden first, since a secret that is cut in two would not be found.
                let body = this.redactor.message(body);
                match body.char_indices().nth(LONGEST_BODY_CHARS) {
                    Some((end, _)) => write!(text, "\n\n{}… ({length} bytes)", &body[..end]),
                    None => write!(text, "\n\n{body}"),
                }
            }
            Some((length, Err(_))) => write!(text, "\n\n({length} bytes)"),
            None => Ok(()),
        };
        this.write('>', &text);
        this
    }

    /// Logs the status and the headers. The body may hold secrets that are not known yet, such as a new token.
    pub fn outcome(self, outcome: &Result<reqwest::Response, Failure>) {
        let milliseconds = self.sent_at.elapsed().as_millis();
        let text = match outcome {
            Ok(response) => format!("{} ({milliseconds} ms){}", response.status(), self.lines(response.headers())),
            Err(failure) => format!("{failure} ({milliseconds} ms)"),
        };
        self.write('<', &text);
    }

    fn lines(&self, headers: &HeaderMap) -> String {
        headers.iter().map(|(name, value)| format!("\n{name}: {}", self.value(name, value))).collect()
    }

    fn value(&self, name: &HeaderName, value: &HeaderValue) -> String {
        let text = String::from_utf8_lossy(value.as_bytes());
        let cookie = |pair: &str| format!("{}={REDACTED}", pair.split_once('=').map_or("", |(name, _)| name.trim()));
        match *name {
            COOKIE => text.split(';').map(cookie).collect::<Vec<_>>().join("; "),
            SET_COOKIE => cookie(&text),
            LOCATION => self.url.join(&text).map_or(REDACTED.into(), |url| urls::masked(&url)),
            _ if value.is_sensitive() || is_secret_name(name.as_str()) => match text.split_once(' ') {
                Some((scheme, _)) if name.as_str().ends_with("authorization") => format!("{scheme} {REDACTED}"),
                _ => REDACTED.into(),
            },
            _ => text.into(),
        }
    }

    /// One event, so that the lines of calls that run together do not mix.
    fn write(&self, direction: char, text: &str) {
        let shown = |line: &str| format!("{direction} {}", line.replace(char::is_control, " ")).trim_end().to_owned();
        tracing::info!("{}", self.redactor.message(text).lines().map(shown).collect::<Vec<_>>().join("\n"));
    }
}
