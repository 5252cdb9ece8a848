//! Sends one request for an operation: with its credentials, within the rate limit, and again where that is safe.

use std::borrow::Cow;
use std::time::{Duration, SystemTime};

use apilens_spec::Security;
use apilens_store::Admission;
use reqwest::StatusCode;
use reqwest::header::RETRY_AFTER;
use secrecy::SecretString;
use tokio::time::{Instant, sleep, timeout_at};

use super::Scope;
use crate::error::Fault;
use crate::wire::{Credentials, Exchange, Failure, Proof, Request, Response};
use crate::{Answer, Entry};

const MAX_RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(200);
const USUAL_RATE_LIMIT: u32 = 600;

/// An operation's way to its API for the length of one call.
pub(super) struct Line<'a> {
    scope: &'a Scope<'a>,
    entry: &'a Entry,
    credentials: Cow<'a, Credentials>,
    /// The login, if this call uses it.
    login: Option<&'a apilens_oauth::Session>,
    token: Option<SecretString>,
    origin: url::Origin,
    pub proof: Proof,
    pub deadline: Instant,
}

impl<'a> Line<'a> {
    pub async fn open(scope: &'a Scope<'a>, entry: &'a Entry, request: &Request) -> Result<Self, Fault> {
        let (api, origin) = (&entry.api, request.url.origin());
        let is_for_api = |name: &Option<String>| {
            name.as_ref().map_or(!scope.registry.config.has_several_apis, |name| name.eq_ignore_ascii_case(&api.name))
        };
        let own = scope.caller.credentials.iter().find(|credential| is_for_api(&credential.api));
        let takes_login = own.is_none()
            && !api.options.mock
            && !api.credentials.has_authorization()
            && !matches!(entry.operation().security, Security::None);
        let mut line = Self {
            scope,
            entry,
            credentials: match own {
                _ if !api.is_trusted(&origin) => Cow::Owned(Credentials::default()),
                Some(own) => Cow::Owned(api.credentials.of_caller(&own.secret)),
                None => Cow::Borrowed(&api.credentials),
            },
            login: api.login.get().filter(|(home, _)| takes_login && *home == origin).map(|(_, login)| login),
            token: None,
            proof: Proof::none(origin.clone()),
            origin,
            deadline: Instant::now() + api.options.call_timeout(),
        };
        line.authenticate().await?;
        Ok(line)
    }

    /// Gets a token, or a new one in place of the one that is held.
    async fn authenticate(&mut self) -> Result<(), Fault> {
        if let Some(login) = self.login {
            let http = self.scope.gateway.http.client().map_err(Fault::failed)?;
            let token = async {
                match &self.token {
                    Some(rejected) => login.renew(http, rejected).await,
                    None => login.token(http).await,
                }
            };
            let token = timeout_at(self.deadline, token)
                .await
                .map_err(|_| Fault::failed("The login could not be refreshed in time."))?;
            self.token = token.map_err(|error| match error {
                apilens_oauth::Error::LoginNeeded { .. } => {
                    Fault::refused(format!("Not called: {error}. {}", self.scope.login_advice(self.entry)))
                }
                _ => Fault::failed(format!("Not called, for want of a token: {error}")),
            })?;
        }
        let security = Some(&self.entry.operation().security);
        let proof = self.credentials.prove(security, self.token.clone(), self.origin.clone());
        self.proof = proof.map_err(|fault| Fault::refused(format!("Not called: {fault}")))?;
        Ok(())
    }

    /// Asks the person. The time that they take does not count against the deadline.
    pub async fn confirm(&mut self, request: &Request) -> Result<(), Fault> {
        let refused = |why: &str| Err(Fault::refused(format!("{} was not called: {why}", self.entry.name)));
        let Some(asker) = &self.scope.caller.asker else {
            return refused("writes need the user's confirmation (--confirm), and this client cannot ask for it.");
        };
        match asker.confirm(&spelled_out(&self.proof.show(request))).await {
            Answer::Yes => {
                self.deadline = Instant::now() + self.entry.api.options.call_timeout();
                Ok(())
            }
            Answer::No => refused("the user declined it. Do not try again unless they ask."),
            Answer::Unavailable => refused("the user's confirmation could not be had."),
        }
    }

    /// The response, with its secrets hidden. `received` is what earlier pages have taken of the size limit.
    pub async fn send(&mut self, request: &Request, received: usize) -> Result<Response, Fault> {
        let (mut retries, mut renewed) = (0, false);
        loop {
            self.wait_for_turn().await?;
            let outcome = self.exchange(request, received).await;
            // A 401 means that nothing was done, so even a write may go again.
            let is_unauthorized =
                |response: &Response| response.status == StatusCode::UNAUTHORIZED && self.proof.covers(&response.url);
            if outcome.as_ref().is_ok_and(is_unauthorized)
                && self.token.is_some()
                && !std::mem::replace(&mut renewed, true)
            {
                self.authenticate().await?;
                continue;
            }
            let backoff = FIRST_BACKOFF * 2u32.pow(retries);
            let pause = match &outcome {
                Ok(response) if matches!(response.status.as_u16(), 429 | 502..=504) => {
                    Some(retry_after(response).unwrap_or(backoff))
                }
                Err(Failure::Broken(_)) => Some(backoff * retries),
                _ => None,
            };
            match pause.filter(|pause| self.entry.is_read && retries < MAX_RETRIES && *pause < self.patience()) {
                Some(pause) => sleep(pause).await,
                None => return self.conclude(request, outcome),
            }
            retries += 1;
        }
    }

    fn patience(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    async fn wait_for_turn(&self) -> Result<(), Fault> {
        let api = &self.entry.api;
        let per_minute = api.options.rate_limit.unwrap_or(if api.options.mock { 0 } else { USUAL_RATE_LIMIT });
        let key = format!("{}\n{}", self.scope.caller.id, api.name);
        match self.scope.gateway.environment.store.admit(&key, per_minute, self.patience()).await {
            Ok(Admission::After(Duration::ZERO)) => Ok(()),
            Ok(Admission::After(wait)) => {
                sleep(wait).await;
                Ok(())
            }
            Ok(Admission::Refused(wait)) => Err(Fault::refused(format!(
                "Not sent: the limit of {per_minute} requests a minute is used up (--rate-limit). Try again in {} s.",
                wait.as_secs() + 1
            ))),
            Err(error) => Err(Fault::failed(format!("Not sent, since the rate limit cannot be checked: {error}"))),
        }
    }

    async fn exchange(&self, request: &Request, received: usize) -> Result<Response, Failure> {
        let Self { scope, proof, deadline, .. } = self;
        let exchange = Exchange {
            http: &scope.gateway.http,
            proof,
            confined_to: None,
            deadline: *deadline,
            max_bytes: self.entry.api.options.response_limit().saturating_sub(received),
            limit_setting: "--max-response",
        };
        let sending = async {
            if self.entry.api.options.mock {
                Ok(crate::mock::respond(self.entry, request))
            } else {
                exchange.send(request).await
            }
        };
        if self.entry.is_read {
            return sending.await;
        }
        // Listed before it leaves, in case the call is cut off while it waits.
        let write = format!("{} ({} {})", self.entry.name, request.method, request.url.path());
        let position = {
            let mut writes = scope.writes();
            writes.push(format!("{write}: outcome unknown"));
            writes.len() - 1
        };
        let outcome = sending.await;
        match &outcome {
            Ok(Response { status, .. }) | Err(Failure::Incomplete(status, _)) => {
                scope.writes()[position] = format!("{write}: {status}")
            }
            Err(Failure::NotSent(_)) => scope.writes()[position] = format!("{write}: not sent"),
            Err(_) => {}
        }
        outcome
    }

    fn conclude(&self, request: &Request, outcome: Result<Response, Failure>) -> Result<Response, Fault> {
        let (name, redactor) = (&self.entry.name, &self.proof.redactor);
        let message = match outcome {
            Ok(response) => return Ok(redactor.response(response)),
            // The write is done, so it must not look failed.
            Err(Failure::Incomplete(status, fault))
                if !self.entry.is_read && (status.is_success() || status == StatusCode::SEE_OTHER) =>
            {
                let (headers, body) = Default::default();
                return Ok(Response {
                    status,
                    headers,
                    body,
                    url: request.url.clone(),
                    cut_short: Some(redactor.text(&fault).into()),
                });
            }
            Err(Failure::NotSent(fault)) => format!("{name} was not sent: {fault}"),
            Err(failure) if self.entry.is_read => format!("{name} failed: {failure}"),
            Err(failure) => {
                format!("{name}: {failure}. Its outcome is unknown: check whether it took effect before you repeat it.")
            }
        };
        Err(Fault::failed(redactor.text(&message)))
    }
}

/// Escapes what would be invisible, so that the person sees all that they approve.
fn spelled_out(request: &str) -> String {
    let spelling = |c: char| if apilens_spec::prose::is_hidden(c) { c.escape_unicode().to_string() } else { c.into() };
    request.chars().filter(|c| *c != '\r').map(spelling).collect()
}

fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.header(RETRY_AFTER)?.trim();
    let until = || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    value.parse().ok().map(Duration::from_secs).or_else(until)
}
