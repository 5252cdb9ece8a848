//! The calls that wait in this process for a client to come back with an answer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use apilens_gateway::SentWrites;
use apilens_store::{Store, new_handle};
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::running::{Question, Running};

/// A script that waits keeps its worker. There are eight of those, and some must be left for scripts that only read.
const MAX_CALLS: usize = 6;

/// Who made a call, and with what. An answer must come with the same.
#[derive(Clone, PartialEq)]
pub struct Origin {
    pub caller: Arc<str>,
    pub tool: String,
    pub arguments: Value,
}

/// The calls that wait, by the state that their question was sent with.
#[derive(Clone)]
pub struct Suspended {
    calls: Arc<Mutex<HashMap<String, Waiting>>>,
    places: Arc<Semaphore>,
    time_to_answer: Duration,
    store: Store,
}

/// A call's right to wait, which it keeps from its first question to its end.
pub struct Place {
    call: String,
    caller: Arc<str>,
    sent: SentWrites,
    store: Store,
    _permit: OwnedSemaphorePermit,
}

pub struct Waiting {
    pub running: Running,
    pub question: Question,
    pub place: Place,
    origin: Origin,
    expires: Instant,
    _timer: DropGuard,
}

impl Suspended {
    pub fn new(store: Store, time_to_answer: Duration) -> Self {
        Self { calls: Arc::default(), places: Semaphore::new(MAX_CALLS).into(), time_to_answer, store }
    }

    /// `None` when all are taken.
    pub fn place(&self, origin: &Origin, sent: SentWrites) -> Option<Place> {
        Some(Place {
            _permit: Arc::clone(&self.places).try_acquire_owned().ok()?,
            call: new_handle(),
            caller: Arc::clone(&origin.caller),
            sent,
            store: self.store.clone(),
        })
    }

    /// Keeps a call until its question is answered or expires. Gives the state that the answer must bring.
    pub async fn keep(&self, origin: Origin, running: Running, question: Question, place: Place) -> String {
        place.record_writes().await;
        let state = format!("{}.{}", place.call, new_handle());
        let (expires, timer) = (Instant::now() + self.time_to_answer, CancellationToken::new());
        let waiting = Waiting { running, question, place, origin, expires, _timer: timer.clone().drop_guard() };
        self.calls().insert(state.clone(), waiting);
        let (all, key) = (self.clone(), state.clone());
        tokio::spawn(async move {
            timer.run_until_cancelled(sleep_until(expires)).await;
            let expired = all.calls().remove(&key);
            if let Some(Waiting { running, place, .. }) = expired {
                drop(running);
                place.record_writes().await;
            }
        });
        state
    }

    /// The request that a call waits to send.
    pub fn question(&self, state: &str, origin: &Origin) -> Option<String> {
        Some(self.calls().get(state).filter(|call| call.is_open_to(origin))?.question.request.clone())
    }

    /// Gives each call out once.
    pub fn take(&self, state: &str, origin: &Origin) -> Option<Waiting> {
        let mut calls = self.calls();
        calls.get(state).filter(|call| call.is_open_to(origin))?;
        calls.remove(state)
    }

    /// The last list that was made of a call's writes, also by an earlier process.
    pub async fn recorded_writes(&self, state: &str, origin: &Origin) -> Option<String> {
        let (call, _) = state.split_once('.')?;
        let (_, lines) = self.store.get(&owner(&origin.caller), call).await.ok()??;
        Some(String::from_utf8_lossy(&lines).into())
    }

    fn calls(&self) -> MutexGuard<'_, HashMap<String, Waiting>> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Waiting {
    fn is_open_to(&self, origin: &Origin) -> bool {
        self.origin == *origin && Instant::now() < self.expires
    }
}

impl Place {
    /// For an answer that comes when the call is gone.
    pub async fn record_writes(&self) {
        let lines = self.sent.to_string();
        if let Err(error) = self.store.put(&owner(&self.caller), &self.call, String::new(), lines.into()).await {
            tracing::warn!("the list of a call's writes was not kept: {error}");
        }
    }
}

fn owner(caller: &str) -> String {
    format!("writes of {caller}")
}

#[cfg(test)]
mod tests {
    use apilens_store::Home;

    use super::*;

    #[tokio::test]
    async fn a_call_that_gets_no_answer_is_dropped_and_its_writes_are_remembered() {
        let folder = tempfile::tempdir().unwrap();
        let suspended = Suspended::new(Store::local(Home::at(folder.path())), Duration::ZERO);
        let origin = Origin { caller: "ann".into(), tool: "run_script".into(), arguments: Value::Null };
        let place = suspended.place(&origin, Arc::new("- add (POST /notes): 200")).unwrap();
        let (running, question, cancelled) = Running::waiting();
        let state = suspended.keep(origin.clone(), running, question, place).await;

        cancelled.cancelled().await;
        assert!(suspended.take(&state, &origin).is_none());
        assert_eq!(suspended.recorded_writes(&state, &origin).await.unwrap(), "- add (POST /notes): 200");
        assert!(suspended.places.acquire_many(MAX_CALLS as u32).await.is_ok());
    }
}
