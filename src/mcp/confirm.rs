//! `--confirm` through elicitation.
//!
//! An earlier client is asked in the middle of the call. A 2026-07-28 client cannot be: it gets the question as the
//! call's result, and makes the call again with the answer and a sealed state that ties it to the caller and the request.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::Duration;

use apilens_gateway::{Answer, Ask, Caller, Gateway};
use apilens_store::Store;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema,
    InputRequest, InputRequiredResult, RequestStateCodec, SealOptions,
};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use tokio_util::sync::CancellationToken;

use super::stdio::Owed;

const KEY: &str = "confirm";
const TIME_TO_ANSWER: Duration = Duration::from_secs(600);

/// The way to ask one call's client.
pub enum Confirmer {
    /// With what tells that no answer can come any more.
    InCall(Peer<RoleServer>, CancellationToken),
    BetweenCalls(Rounds),
}

/// One of the calls that a question and its answer are spread over.
pub struct Rounds {
    store: Store,
    caller: String,
    /// The state and the answer that this call brought.
    answered: Option<(String, Answer)>,
    /// The first request that nobody has been asked about.
    question: OnceLock<String>,
}

impl Confirmer {
    /// `None` when the client cannot ask its user.
    pub fn new(
        gateway: &Gateway,
        caller: &Caller,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Option<Self> {
        context.client_capabilities()?.elicitation.filter(|capability| capability.supports_form())?;
        if context.protocol_version().is_none_or(|version| version.has_initialize()) {
            let input_ended = context.extensions.get::<Owed>().map(|owed| owed.input_ended.clone());
            return Some(Self::InCall(context.peer.clone(), input_ended.unwrap_or_default()));
        }
        let response = request
            .input_responses
            .as_ref()
            .and_then(|responses| serde_json::from_value(responses.get(KEY)?.clone()).ok());
        Some(Self::BetweenCalls(Rounds {
            store: gateway.environment.store.clone(),
            caller: caller.id.to_string(),
            answered: request.request_state.clone().zip(response.map(|response| answer(&response))),
            question: OnceLock::new(),
        }))
    }

    /// The result that puts a question to the client, if the call met one.
    pub async fn open_question(&self) -> Option<InputRequiredResult> {
        let Self::BetweenCalls(rounds) = self else { return None };
        let request = rounds.question.get()?;
        let binding = rounds.binding(request);
        let options = SealOptions::new().associated_data(binding.as_bytes()).ttl(TIME_TO_ANSWER);
        let state = rounds.codec().await?.seal_with(apilens_store::new_handle().as_bytes(), &options);
        let questions =
            BTreeMap::from([(KEY.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form(request))))]);
        Some(InputRequiredResult::new(Some(questions), Some(state)))
    }
}

impl Ask for Confirmer {
    fn confirm<'a>(&'a self, request: &'a str) -> BoxFuture<'a, Answer> {
        async move {
            let given = match self {
                Self::InCall(peer, input_ended) => {
                    let asking = peer.create_elicitation_with_timeout(form(request), Some(TIME_TO_ANSWER));
                    let response = input_ended.run_until_cancelled(asking).await.and_then(Result::ok);
                    response.map(|response| answer(&response))
                }
                Self::BetweenCalls(rounds) => rounds.answer_to(request).await,
            };
            given.unwrap_or(Answer::Unavailable)
        }
        .boxed()
    }
}

impl Rounds {
    /// An answer counts once, and only for the very request and caller that it was given for.
    async fn answer_to(&self, request: &str) -> Option<Answer> {
        let Some((state, answer)) = &self.answered else {
            self.question.get_or_init(|| request.into());
            return None;
        };
        let nonce = self.codec().await?.open_with(state, self.binding(request).as_bytes()).ok()?;
        self.store.claim(&String::from_utf8_lossy(&nonce), TIME_TO_ANSWER).await.ok()?.then_some(*answer)
    }

    async fn codec(&self) -> Option<RequestStateCodec> {
        RequestStateCodec::try_new(self.store.signing_key().await.ok()?).ok()
    }

    fn binding(&self, request: &str) -> String {
        format!("{:?}\n{request}", self.caller)
    }
}

fn form(request: &str) -> ElicitRequestParams {
    let message = format!("Send this request?\n\n{request}");
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message,
        requested_schema: ElicitationSchema::new(BTreeMap::new()),
    }
}

fn answer(response: &ElicitResult) -> Answer {
    if response.action == ElicitationAction::Accept { Answer::Yes } else { Answer::No }
}
