//! `--confirm` for a 2026-07-28 client, which gets a question as its call's result and answers by calling again.
//!
//! A call with one write is simply made again, on any replica: a sealed state ties the answer to the caller and the
//! request. A call that may write several times must never be made again, so it is suspended, and the answer resumes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use apilens_gateway::{Answer, Caller, Gateway, Reply};
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, InputRequest, InputRequiredResult, RequestStateCodec, SealOptions,
};

use super::confirm::{TIME_TO_ANSWER, answer, form};
use super::running::{Event, Running};
use super::suspended::{Origin, Place, Suspended, Waiting};

const KEY: &str = "confirm";
/// Starts the state of a call that is made again.
const SEALED: &str = "sealed.";

/// How one round of a call ends.
pub enum Round {
    /// `None` when there is no such tool.
    Ended(Option<Reply>),
    Asks(InputRequiredResult),
    /// An answer fits no call that waits, so nothing was run. This says so.
    Stray(String),
    /// The call's task has panicked.
    Lost,
}

#[derive(Clone)]
pub struct Rounds {
    gateway: Arc<Gateway>,
    /// `None` where the answer may reach another process.
    suspended: Option<Suspended>,
}

/// Whether this is a later round of a call.
pub fn is_answer(request: &CallToolRequestParams) -> bool {
    request.request_state.is_some() || request.input_responses.as_ref().is_some_and(|all| all.contains_key(KEY))
}

impl Rounds {
    pub fn new(gateway: Arc<Gateway>, has_replicas: bool) -> Self {
        Self {
            suspended: (!has_replicas).then(|| Suspended::new(gateway.environment.store.clone(), TIME_TO_ANSWER)),
            gateway,
        }
    }

    pub async fn play(&self, caller: Caller, request: CallToolRequestParams) -> Round {
        let is_first = !is_answer(&request);
        let response = request.input_responses.and_then(|all| serde_json::from_value(all.get(KEY)?.clone()).ok());
        let given = response.as_ref().map(answer);
        let (state, arguments) = (request.request_state.unwrap_or_default(), request.arguments.unwrap_or_default());
        let origin =
            Origin { caller: Arc::clone(&caller.id), tool: request.name.into(), arguments: arguments.clone().into() };
        let sealed = state.strip_prefix(SEALED);
        if is_first || sealed.is_some() {
            let running = Running::start(Arc::clone(&self.gateway), caller, origin.tool.clone(), arguments);
            return self.follow(origin, running, None, sealed.zip(given)).await;
        }

        let Some(suspended) = &self.suspended else { return stray(None) };
        let resumed = match given {
            Some(given) => suspended.take(&state, &origin).map(|waiting| (waiting, given)),
            None => match suspended.question(&state, &origin) {
                Some(request) => return asks(&request, state),
                None => None,
            },
        };
        let Some((Waiting { running, question, place, .. }, given)) = resumed else {
            return stray(suspended.recorded_writes(&state, &origin).await);
        };
        question.settle(given);
        self.follow(origin, running, Some(place), None).await
    }

    /// Follows a call to its next question or its end. `answered` is a sealed state and the answer that came with it.
    async fn follow(
        &self,
        origin: Origin,
        mut running: Running,
        mut place: Option<Place>,
        answered: Option<(&str, Answer)>,
    ) -> Round {
        let mut unasked = None;
        loop {
            match running.next().await {
                Some(Event::AsksOnce(question)) => match answered {
                    Some((state, given)) if self.redeem(state, &origin, &question.request).await.is_some() => {
                        question.settle(given);
                    }
                    Some(_) => question.settle(Answer::Unavailable),
                    None => {
                        unasked = Some(question.request.clone());
                        question.settle(Answer::Unavailable);
                    }
                },
                Some(Event::AsksAmong(question, sent)) => match &self.suspended {
                    None => question.settle(Answer::OnlySingleWrites),
                    Some(suspended) => match place.take().or_else(|| suspended.place(&origin, sent)) {
                        None => question.settle(Answer::TooManyWaiting),
                        Some(place) => {
                            let request = question.request.clone();
                            return asks(&request, suspended.keep(origin, running, question, place).await);
                        }
                    },
                },
                Some(Event::Ended(reply)) => {
                    if let Some(place) = place {
                        place.record_writes().await;
                    }
                    if let Some(request) = unasked
                        && let Some(state) = self.seal(&origin, &request).await
                    {
                        return asks(&request, state);
                    }
                    return Round::Ended(reply);
                }
                None => return Round::Lost,
            }
        }
    }

    async fn seal(&self, origin: &Origin, request: &str) -> Option<String> {
        let binding = binding(origin, request);
        let options = SealOptions::new().associated_data(binding.as_bytes()).ttl(TIME_TO_ANSWER);
        Some(format!("{SEALED}{}", self.codec().await?.seal_with(apilens_store::new_handle().as_bytes(), &options)))
    }

    /// A state counts once, and only for the very request and caller that it was sealed for.
    async fn redeem(&self, state: &str, origin: &Origin, request: &str) -> Option<()> {
        let nonce = self.codec().await?.open_with(state, binding(origin, request).as_bytes()).ok()?;
        let store = &self.gateway.environment.store;
        store.claim(&String::from_utf8_lossy(&nonce), TIME_TO_ANSWER).await.ok()?.then_some(())
    }

    async fn codec(&self) -> Option<RequestStateCodec> {
        RequestStateCodec::try_new(self.gateway.environment.store.signing_key().await.ok()?).ok()
    }
}

fn binding(origin: &Origin, request: &str) -> String {
    format!("{:?}\n{request}", origin.caller)
}

fn asks(request: &str, state: String) -> Round {
    let questions = BTreeMap::from([(KEY.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form(request))))]);
    Round::Asks(InputRequiredResult::new(Some(questions), Some(state)))
}

/// A call that was cut off may have written more than was recorded, so the list is never called complete.
fn stray(writes: Option<String>) -> Round {
    let known = match writes.filter(|lines| !lines.is_empty()) {
        Some(lines) => format!("These writes are known to have been sent:\n{lines}"),
        None => "No write of it is on record.".into(),
    };
    Round::Stray(format!(
        "No call waits for this answer: it has expired, was used before, or is for another call or an earlier server. \
         The call was not run again. Check what it did before you repeat it. {known}"
    ))
}
