//! Sends one request for an operation: with its credentials, within the limits, and again where that is safe.

use std::borrow::Cow;
use std::time::Duration;

use apilens_http::{
    BodyError, Exchange, Failure, Interruption, Method, Request, Response, Signer, StatusCode, retry_after,
};
use apilens_signin::Visit;
use apilens_store::Admission;
use tokio::time::{Instant, sleep};

use super::audit::AuditedWrite;
use super::failure::ApiFailure;
use super::hide::hide_fields;
use super::received::Received;
use super::stream::whole_records;
use super::writes::{Allowance, WriteOutcome};
use super::{Call, Context, sign_in};
use crate::catalog::Entry;
use crate::note::Note;
use crate::{Answer, Fault};

const MAX_RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(200);

/// An operation's way to its API for the length of one call.
pub(super) struct Sender<'a> {
    context: &'a Context<'a>,
    entry: &'a Entry,
    allowance: Option<&'a Allowance>,
    /// Whether the tool call may send other writes than this one.
    may_write_again: bool,
    visit: Visit<'a>,
    deadline: Instant,
    /// Bytes that have come, over all pages.
    pub received: usize,
}

impl<'a> Sender<'a> {
    pub async fn open(context: &'a Context<'a>, call: &Call<'a>, request: &Request) -> Result<Self, Fault> {
        let (entry, api) = (call.entry, &call.entry.api);
        let deadline = Instant::now() + api.settings.timeout;
        let visit = api.sign_in().visit(sign_in::purpose(context, entry, request.url.origin()), deadline).await;
        let visit = visit.map_err(|error| sign_in::fault(context, api, error))?;
        context.also_hide(&visit.signer.redactor);
        Ok(Self {
            context,
            entry,
            allowance: call.allowance,
            may_write_again: call.is_scripted
                || (request.method == Method::POST && call.pages.is_some_and(|pages| pages.limit() > 1)),
            visit,
            deadline,
            received: 0,
        })
    }

    pub fn signer(&self) -> &Signer {
        &self.visit.signer
    }

    /// The one way to an API. Every write passes its guards here.
    pub async fn send(&mut self, request: &Request) -> Result<Received, Fault> {
        if self.entry.is_read {
            let outcome = self.send_patiently(request, |_| {}).await?;
            return self.conclude(request, outcome);
        }
        self.allowance.map_or(Ok(()), |allowance| allowance.take(&self.entry.name))?;
        if self.entry.api.settings.confirms_writes {
            self.confirm(request).await?;
        }
        let (writes, name, mut position) = (&self.context.writes, &self.entry.name, None);
        let route = format!("{} {}", request.method, self.signer().redactor.message(request.url.path()));
        let mut audited = AuditedWrite::begin(self.context, self.entry, request).await?;
        let mut record = |outcome| {
            writes.settle(*position.get_or_insert_with(|| writes.begin(name, route.clone())), outcome);
            audited.iter_mut().for_each(|write| write.outcome = outcome);
        };
        let outcome = self.send_patiently(request, &mut record).await?;
        let received = self.conclude(request, outcome)?;
        if received.failure.is_some_and(|failure| failure != ApiFailure::Status) {
            record(WriteOutcome::ErrorInBody(received.status));
        }
        Ok(received)
    }

    /// Asks the person. The time that they take does not count against the deadline, or against a script.
    async fn confirm(&mut self, request: &Request) -> Result<(), Fault> {
        let name = || self.entry.name.clone();
        let asker = self.context.caller.asker.as_ref().ok_or_else(|| Fault::CannotAsk(name()))?;
        let asked_at = Instant::now();
        let shown = spelled_out(&self.signer().show(request));
        let asking = match self.may_write_again {
            true => asker.confirm_one_of_several(&shown, self.context.writes.clone()),
            false => asker.confirm(&shown),
        };
        match apilens_worker::untimed(asking).await {
            Answer::Yes => {
                self.deadline += asked_at.elapsed();
                Ok(())
            }
            Answer::No => Err(Fault::Declined(name())),
            Answer::Unavailable => Err(Fault::Unconfirmed(name())),
            Answer::OnlySingleWrites => Err(Fault::OnlySingleWrites(name())),
            Answer::TooManyWaiting => Err(Fault::TooManyWaiting(name())),
        }
    }

    /// Renews a refused credential, and tries a read again after a passing fault. `record` is told how things stand.
    async fn send_patiently(
        &mut self,
        request: &Request,
        mut record: impl FnMut(WriteOutcome),
    ) -> Result<Result<Response, Failure>, Fault> {
        let mut retries = 0;
        loop {
            self.wait_for_turn().await?;
            record(WriteOutcome::Unknown);
            let outcome = self.exchange(request).await;
            record(match &outcome {
                Ok(response) => WriteOutcome::Answered(response.status),
                Err(failure) if failure.is_unsent() => WriteOutcome::NotSent,
                Err(_) => WriteOutcome::Unknown,
            });
            // A refusal means that nothing was done, so even a write may go again.
            if let Ok(response) = &outcome
                && self.renews_after(request, response).await?
            {
                continue;
            }
            let backoff = FIRST_BACKOFF * 2u32.pow(retries);
            let pause = match &outcome {
                Ok(response) if matches!(response.status.as_u16(), 429 | 502..=504) => {
                    Some(retry_after(&response.headers).unwrap_or(backoff))
                }
                Err(Failure::Broken(_)) => Some(backoff * retries),
                _ => None,
            };
            match pause.filter(|pause| self.entry.is_read && retries < MAX_RETRIES && *pause < self.patience()) {
                Some(pause) => sleep(pause).await,
                None => return Ok(outcome),
            }
            retries += 1;
        }
    }

    async fn renews_after(&mut self, request: &Request, response: &Response) -> Result<bool, Fault> {
        let renews = self.visit.renews_after(request, response, self.deadline).await;
        self.context.also_hide(&self.visit.signer.redactor);
        renews.map_err(|error| sign_in::fault(self.context, &self.entry.api, error))
    }

    fn patience(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    async fn wait_for_turn(&self) -> Result<(), Fault> {
        let per_minute = self.entry.api.settings.rate_limit;
        let key = format!("{}\n{}", self.context.caller.id, self.entry.api.name);
        match self
            .context
            .environment
            .store
            .admit(&key, per_minute, self.patience())
            .await
            .map_err(Fault::RateUnchecked)?
        {
            Admission::After(Duration::ZERO) => {}
            Admission::After(wait) => sleep(wait).await,
            Admission::Refused(wait) => return Err(Fault::RateLimited { per_minute, seconds: wait.as_secs() + 1 }),
        }
        Ok(())
    }

    /// Where a request meets whatever answers it.
    async fn exchange(&self, request: &Request) -> Result<Response, Failure> {
        let api = &self.entry.api;
        if api.settings.mock.is_some() {
            return Ok(self.entry.mocked().respond(request));
        }
        let max_bytes = api.settings.max_response.saturating_sub(self.received);
        let mut request = Cow::Borrowed(request);
        self.context.caller.trace_context.iter().for_each(|trace| trace.add_to(&mut request.to_mut().headers));
        let Visit { client, signer, .. } = &self.visit;
        Exchange { client, signer, confined_to: None, deadline: self.deadline, max_bytes }.send(&request).await
    }

    fn conclude(&mut self, request: &Request, outcome: Result<Response, Failure>) -> Result<Received, Fault> {
        let (operation, redactor) = (self.entry.name.clone(), &self.visit.signer.redactor);
        let failed = |operation, cause: String| match (self.entry.is_read, redactor.message(&cause).into()) {
            (true, cause) => Fault::ReadFailed { operation, cause },
            (false, cause) => Fault::OutcomeUnknown { operation, cause },
        };
        let mut response = match outcome {
            Ok(response) => response,
            Err(cause) if cause.is_unsent() => return Err(Fault::NotSent { operation, cause }),
            Err(cause) => return Err(failed(operation, cause.to_string())),
        };
        let interruption = response.interruption.clone().map(|cause| match cause {
            Interruption::Body(BodyError::TooLarge { .. }) => format!("{cause}; see --max-response"),
            _ => redactor.message(&cause.to_string()).into(),
        });
        if let Some(cause) = &interruption {
            // A write that is done must not look failed.
            let is_done =
                !self.entry.is_read && (response.status.is_success() || response.status == StatusCode::SEE_OTHER);
            let usable = whole_records(self.entry.operation(), request, &response).or(is_done.then_some(0));
            let usable = usable
                .ok_or_else(|| failed(operation, format!("the server answered {}, but {cause}", response.status)))?;
            response.body.truncate(usable);
        }
        self.received += response.body.len();
        let refusal =
            self.visit.refusal(&response).map(|refusal| sign_in::note(self.context, &self.entry.api, refusal));
        let is_signed_out = self.visit.ends_session(request, &response);
        let mut received = Received::new(self.entry.operation(), request, response, interruption, redactor);
        // The mock fills in every field of a success, also those that only an error would have.
        received.failure.take_if(|failure| *failure == ApiFailure::InBody && self.entry.api.settings.mock.is_some());
        received.notes.extend(refusal);
        if is_signed_out {
            received.failure = Some(ApiFailure::WebPage { is_sign_in: true });
            received.notes.push(Note::SessionEnded);
        }
        hide_fields(self.entry, &mut received);
        Ok(received)
    }
}

/// Escapes what would be invisible, so that the person sees all that they approve.
fn spelled_out(request: &str) -> String {
    let spelling = |c: char| if apilens_spec::prose::is_hidden(c) { c.escape_unicode().to_string() } else { c.into() };
    request.chars().filter(|c| *c != '\r').map(spelling).collect()
}
