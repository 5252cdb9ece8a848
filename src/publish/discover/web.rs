//! Requests that carry no credentials.

use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Method, Response};
use url::{Host, Url};

const MAX_REDIRECTS: usize = 10;

#[derive(Clone, Copy)]
pub struct Web<'a> {
    pub client: &'a Client,
    pub timeout: Duration,
}

impl Web<'_> {
    /// Follows redirects, though never from the web into the user's own network.
    pub async fn ask(self, method: Method, url: &Url, accept: &str) -> Result<Response, String> {
        let mut url = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let request = self.client.request(method.clone(), url.clone()).header(ACCEPT, accept).timeout(self.timeout);
            let response = request.send().await.map_err(|error| self.reason(error))?;
            let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
            match location.and_then(|location| url.join(location.to_str().ok()?).ok()) {
                Some(next) if is_local(&next) && !is_local(&url) => {
                    return Err("it redirects to a private address".into());
                }
                Some(next) => url = next,
                None => return Ok(response),
            }
        }
        Err("it redirects without end".into())
    }

    pub async fn text(self, mut response: Response, limit: usize) -> Result<String, String> {
        let mut body = vec![];
        while let Some(chunk) = response.chunk().await.map_err(|error| self.reason(error))? {
            body.extend_from_slice(&chunk);
            if body.len() > limit {
                return Err(format!("it is larger than {} MB", limit >> 20));
            }
        }
        Ok(String::from_utf8_lossy(&body).trim_start_matches('\u{feff}').into())
    }

    fn reason(self, error: reqwest::Error) -> String {
        match error.is_timeout() {
            true => format!("no answer within {} s (--timeout)", self.timeout.as_secs()),
            false => anyhow::Error::new(error.without_url()).root_cause().to_string(),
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

/// Whether the address itself says that it is not on the public web.
pub fn is_local(url: &Url) -> bool {
    let is_local_v4 =
        |ip: std::net::Ipv4Addr| ip.is_loopback() || ip.is_private() || ip.is_link_local() || ip.is_unspecified();
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(ip)) => is_local_v4(ip),
        Some(Host::Ipv6(ip)) => {
            ip.is_loopback()
                || ip.is_unique_local()
                || ip.is_unicast_link_local()
                || ip.to_ipv4().is_some_and(is_local_v4)
        }
        None => false,
    }
}
