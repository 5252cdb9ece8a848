//! Requests that carry no credentials.

use std::time::Duration;

use apilens_http::urls::is_local;
use apilens_http::{BodyError, read_body, root_cause};
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Method, Response, StatusCode};
use url::Url;

const MAX_REDIRECTS: usize = 10;

/// Why an address gave nothing to read.
#[derive(Debug, thiserror::Error)]
pub enum Unanswered {
    #[error("{0}")]
    Unreachable(String),
    #[error("no answer within {0} s (--timeout)")]
    TimedOut(u64),
    #[error("it redirects to a private address")]
    PrivateRedirect,
    #[error("it redirects without end")]
    EndlessRedirects,
    #[error("the server answered {0}")]
    Status(StatusCode),
    #[error(transparent)]
    Body(#[from] BodyError),
}

#[derive(Clone, Copy)]
pub struct Web<'a> {
    pub client: &'a Client,
    pub timeout: Duration,
}

impl Web<'_> {
    /// Follows redirects, though never from the web into the user's own network.
    pub async fn ask(self, method: Method, url: &Url, accept: &str) -> Result<Response, Unanswered> {
        let mut url = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let request = self.client.request(method.clone(), url.clone()).header(ACCEPT, accept).timeout(self.timeout);
            let response = request.send().await.map_err(|error| self.reason(error))?;
            let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
            match location.and_then(|location| url.join(location.to_str().ok()?).ok()) {
                Some(next) if is_local(&next) && !is_local(&url) => {
                    return Err(Unanswered::PrivateRedirect);
                }
                Some(next) => url = next,
                None => return Ok(response),
            }
        }
        Err(Unanswered::EndlessRedirects)
    }

    pub async fn text(self, response: Response, limit: usize) -> Result<String, Unanswered> {
        let body = read_body(response, limit).await?;
        Ok(String::from_utf8_lossy(&body).trim_start_matches('\u{feff}').into())
    }

    fn reason(self, error: reqwest::Error) -> Unanswered {
        match error.is_timeout() {
            true => Unanswered::TimedOut(self.timeout.as_secs()),
            false => Unanswered::Unreachable(root_cause(&error)),
        }
    }
}

pub fn content_type(response: &Response) -> &str {
    response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or("")
}

/// A media type without its parameters.
pub fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or("").trim().to_ascii_lowercase()
}
