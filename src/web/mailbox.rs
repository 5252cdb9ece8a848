//! Answers to questions, which go through the store because they may be posted to another replica than the one that asked.

use std::time::Duration;

use apilens_store::Store;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::auth::Identity;
use super::{App, refusal};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const ACCEPTED: &str = "accept";

/// One caller's answers, which nobody else can give or read.
#[derive(Clone)]
pub struct Mailbox {
    store: Store,
    owner: String,
}

impl Mailbox {
    pub fn new(app: &App, identity: &Identity) -> Self {
        Self { store: app.gateway.environment.store.clone(), owner: format!("answers of {}", identity.id) }
    }

    /// Takes the answer to the question with this handle.
    pub async fn post(&self, question: &str, accepts: bool) -> Response {
        let action = if accepts { ACCEPTED } else { "decline" };
        match self.store.put(&self.owner, question, action.into(), Bytes::new()).await {
            Ok(()) => StatusCode::ACCEPTED.into_response(),
            Err(apilens_store::Error::BadHandle(_)) => refusal(StatusCode::BAD_REQUEST, "This answers no question."),
            Err(error) => refusal(StatusCode::SERVICE_UNAVAILABLE, format!("The answer was not taken: {error}")),
        }
    }

    /// Waits to hear whether the person accepts. A store that is away may come back in time.
    pub async fn accepts(&self, question: &str) -> bool {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            if let Ok(Some((action, _))) = self.store.get(&self.owner, question).await {
                return action == ACCEPTED;
            }
        }
    }
}
