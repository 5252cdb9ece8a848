//! `--confirm` through elicitation: the question, and how a client that opens with a handshake is asked in mid-call.

use std::collections::BTreeMap;
use std::time::Duration;

use apilens_gateway::{Answer, Ask};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use tokio_util::sync::CancellationToken;

use super::stdio::Owed;

pub const TIME_TO_ANSWER: Duration = Duration::from_secs(600);

/// Asks a client while its call is open.
pub struct InCall {
    peer: Peer<RoleServer>,
    /// Tells that no answer can come any more.
    input_ended: CancellationToken,
}

impl InCall {
    pub fn new(context: &RequestContext<RoleServer>) -> Self {
        let input_ended = context.extensions.get::<Owed>().map(|owed| owed.input_ended.clone());
        Self { peer: context.peer.clone(), input_ended: input_ended.unwrap_or_default() }
    }
}

impl Ask for InCall {
    fn confirm<'a>(&'a self, request: &'a str) -> BoxFuture<'a, Answer> {
        async move {
            let asking = self.peer.create_elicitation_with_timeout(form(request), Some(TIME_TO_ANSWER));
            let response = self.input_ended.run_until_cancelled(asking).await.and_then(Result::ok);
            response.as_ref().map_or(Answer::Unavailable, answer)
        }
        .boxed()
    }
}

pub fn form(request: &str) -> ElicitRequestParams {
    let message = format!("Send this request?\n\n{request}");
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message,
        requested_schema: ElicitationSchema::new(BTreeMap::new()),
    }
}

pub fn answer(response: &ElicitResult) -> Answer {
    if response.action == ElicitationAction::Accept { Answer::Yes } else { Answer::No }
}
