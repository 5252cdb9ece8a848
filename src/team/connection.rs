//! Requests to a team's server, with the teammate's token.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use apilens_gateway::{Answer, Ask};
use apilens_http::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use apilens_http::{StatusCode, body_reader, read_body, root_cause};
use secrecy::ExposeSecret;
use tokio::io::{AsyncBufReadExt, AsyncReadExt};
use url::Url;

use super::greeting::{Server, is_private};
use super::options::is_upstream_header;
use super::wire::{Admission, Command, Event, Message, Output, PATH, RUN_HEADER};
use crate::app::usage;
use crate::options::unexpanded_variable;

/// Holds the token that a teammate sends to the server.
pub const TOKEN_VARIABLE: &str = "APILENS_AUTH_TOKEN";
/// A server that is at work sends an empty line far more often than this.
const LONGEST_SILENCE: Duration = Duration::from_secs(120);
const MAX_REFUSAL_BYTES: usize = 64 << 10;
const MAX_REFUSAL_TOKENS: usize = 100;

/// A team's server, ready to be called.
pub struct Team {
    server: Server,
    headers: HeaderMap,
}

pub(super) fn given_token() -> Option<String> {
    let token = std::env::var(TOKEN_VARIABLE).ok()?.trim().to_owned();
    Some(token).filter(|token| !token.is_empty() && unexpanded_variable(token).is_none())
}

impl Team {
    /// The token is taken only if the server asks for one.
    pub fn new(server: Server) -> Result<Self> {
        let mut headers = HeaderMap::new();
        let mut add = |name: HeaderName, value: &str, source: &str| {
            let value = HeaderValue::from_bytes(value.trim().as_bytes());
            let mut value = value.map_err(|_| usage(format!("{source} must hold one value, on one line")))?;
            value.set_sensitive(true);
            headers.insert(name, value);
            anyhow::Ok(())
        };
        let address = &server.address;
        let own = server.headers.iter().map(ExposeSecret::expose_secret).filter(|line| is_upstream_header(line));
        if (server.admits != Admission::Anyone || own.clone().next().is_some()) && !is_private(address) {
            bail!("{address} would get a token, which is sent only over HTTPS or to this machine");
        }
        if server.admits != Admission::Anyone {
            let token =
                given_token().with_context(|| format!("{address} asks for a token; put yours in {TOKEN_VARIABLE}"))?;
            add(AUTHORIZATION, &format!("Bearer {token}"), TOKEN_VARIABLE)?;
        }
        for line in own {
            let header = line.split_once(':').and_then(|(name, value)| Some((name.trim().parse().ok()?, value)));
            let (name, value) = header.ok_or_else(|| usage("--header must be 'Name: value'"))?;
            add(name, value, "--header")?;
        }
        if let Ok(run) = std::env::var("APILENS_RUN") {
            add(HeaderName::from_static(RUN_HEADER), &run, "APILENS_RUN")?;
        }
        Ok(Self { server, headers })
    }

    pub fn address(&self) -> &Url {
        &self.server.address
    }

    pub(super) fn has_token(&self) -> bool {
        self.headers.contains_key(AUTHORIZATION)
    }

    /// Posts JSON to a path below the server's address. No redirect is followed.
    pub async fn post(
        &self,
        path: &str,
        headers: HeaderMap,
        body: &impl serde::Serialize,
    ) -> Result<reqwest::Response> {
        let url = self.address().join(path)?;
        let request = self.server.client.for_url(&url)?.post(url).headers(self.headers.clone()).headers(headers);
        request.json(body).send().await.map_err(|error| match error.is_connect() {
            true => anyhow!("cannot reach {}: {}", self.address(), root_cause(&error)),
            false => self.broken(root_cause(&error)),
        })
    }

    /// The error for an answer that did not come to its end.
    pub fn broken(&self, cause: impl std::fmt::Display) -> anyhow::Error {
        anyhow!(
            "the connection to {} broke: {cause}. A write may have been made; check before you repeat it",
            self.address()
        )
    }

    /// The error for a response that is no answer.
    pub async fn refusal(&self, response: reqwest::Response) -> anyhow::Error {
        let status = response.status();
        let body = read_body(response, MAX_REFUSAL_BYTES).await.unwrap_or_default();
        let reason = apilens_spec::prose::one_line(&String::from_utf8_lossy(&body));
        let advice = match status {
            StatusCode::UNAUTHORIZED => format!(" Check {TOKEN_VARIABLE}."),
            StatusCode::BAD_GATEWAY | StatusCode::GATEWAY_TIMEOUT => " A write may have been made.".into(),
            _ => String::new(),
        };
        anyhow!("{} answered {status}. {}{advice}", self.address(), apilens_shape::clip(&reason, MAX_REFUSAL_TOKENS))
    }

    /// Has the server do a command, and puts its questions to the person.
    pub async fn perform(&self, command: Command, asker: Option<&dyn Ask>) -> Result<Output> {
        let mut body =
            body_reader(self.send(&Message::Command { command: command.into(), can_ask: asker.is_some() }).await?);
        loop {
            let mut line = String::new();
            let read = tokio::time::timeout(LONGEST_SILENCE, body.read_line(&mut line)).await;
            match read.map_err(|_| self.broken("it fell silent"))?.map_err(|cause| self.broken(cause))? {
                0 => return Err(self.broken("it ended before the result")),
                _ if line.trim().is_empty() => continue,
                _ => {}
            }
            match serde_json::from_str(&line).map_err(|cause| self.broken(cause))? {
                Event::Question { id, request } => {
                    let asker = asker.context("the server asked a question that nobody can answer")?;
                    let accepts = asker.confirm(&request).await == Answer::Yes;
                    self.send(&Message::Answer { question: id, accepts }).await?;
                }
                Event::Ended { output, raw_bytes } => {
                    let mut raw = vec![];
                    body.read_to_end(&mut raw).await.map_err(|cause| self.broken(cause))?;
                    ensure!(raw.len() == raw_bytes.unwrap_or(0), self.broken("the result is incomplete"));
                    return Ok(Output { raw: raw_bytes.map(|_| raw.into()), ..output });
                }
            }
        }
    }

    async fn send(&self, message: &Message) -> Result<reqwest::Response> {
        let response = self.post(PATH, HeaderMap::new(), message).await?;
        if response.status().is_success() { Ok(response) } else { Err(self.refusal(response).await) }
    }
}
