//! Semantic search: each operation's cosine with a query, or nothing while the endpoint is down.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use apilens_spec::prose::shorten;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use crate::vectors::{Corpus, Vector};
use crate::{Endpoint, EndpointError};

/// For one short text. It leaves a local server time to load its model.
const ANSWER_PATIENCE: Duration = Duration::from_secs(10);
/// How long searches wait for the vectors, all together. Hosts give up on a call after a minute.
const VECTORS_PATIENCE: Duration = Duration::from_secs(30);
const RECOVERY_PATIENCE: Duration = Duration::from_secs(1);
const RETRY_PAUSE: Duration = Duration::from_secs(5);
/// How long other processes do not wait for an endpoint that has hung.
const HANG_MEMORY: Duration = Duration::from_secs(60);
/// Within the input limit of the smallest models.
const MAX_TEXT_BYTES: usize = 400;

/// The embedding model's view of one set of texts.
pub struct Semantic(Arc<Shared>);

struct Shared {
    endpoint: Endpoint,
    corpus: Corpus,
    state: watch::Sender<State>,
    /// Set by the first search.
    wait_until: OnceLock<Instant>,
}

#[derive(Clone)]
enum State {
    Unstarted,
    Embedding,
    Ready(Arc<[Vector]>),
    Down {
        since: Instant,
    },
    /// Like `Embedding`, but only the search that tries a failed endpoint again waits for it, and not for long.
    Recovering,
}

impl Semantic {
    /// Nothing is sent yet.
    pub fn new(endpoint: Endpoint, mut corpus: Corpus) -> Self {
        corpus.texts.iter_mut().for_each(|text| *text = shorten(text, MAX_TEXT_BYTES));
        let state = watch::Sender::new(State::Unstarted);
        Self(Shared { endpoint, corpus, state, wait_until: OnceLock::new() }.into())
    }

    /// The cosine of each text with `query`, when the model answers.
    pub async fn similarity(&self, query: &str) -> Option<Vec<f32>> {
        let vectors = self.vectors().await?;
        let query = self.0.endpoint.embed_one(&shorten(query, MAX_TEXT_BYTES), Some(ANSWER_PATIENCE)).await;
        let query = Vector::new(&query.inspect_err(|error| self.0.fail(error)).ok()?);
        Some(vectors.iter().map(|vector| vector.cosine(&query)).collect())
    }

    /// Makes all vectors now, however long it takes. `report` is told how many are done, and of how many.
    pub async fn embed_all(&self, report: impl Fn(usize, usize)) -> Result<(), EndpointError> {
        let vectors = self.0.corpus.vectors(&self.0.endpoint, None, report).await?;
        self.0.state.send_replace(State::Ready(vectors.into()));
        Ok(())
    }

    /// Whether the model is taking part in searches.
    pub fn is_ready(&self) -> bool {
        matches!(*self.0.state.borrow(), State::Ready(_))
    }

    /// Starts making the vectors, unless that is done, under way or has just failed. Says whether it did.
    pub fn prepare(&self) -> bool {
        let is_started = self.0.state.send_if_modified(|state| {
            *state = match state {
                State::Unstarted if !self.0.has_hung_lately() => State::Embedding,
                State::Unstarted => State::Recovering,
                State::Down { since } if since.elapsed() > RETRY_PAUSE => State::Recovering,
                _ => return false,
            };
            true
        });
        if is_started {
            tokio::spawn(Arc::clone(&self.0).embed());
        }
        is_started
    }

    async fn vectors(&self) -> Option<Arc<[Vector]>> {
        let is_started = self.prepare();
        let mut state = self.0.state.subscribe();
        let deadline = match *state.borrow() {
            State::Recovering if is_started => Instant::now() + RECOVERY_PATIENCE,
            State::Recovering => return None,
            _ => *self.0.wait_until.get_or_init(|| Instant::now() + VECTORS_PATIENCE),
        };
        let settled = state.wait_for(|state| matches!(state, State::Ready(_) | State::Down { .. }));
        match &*timeout_at(deadline, settled).await.ok()?.ok()? {
            State::Ready(vectors) => Some(Arc::clone(vectors)),
            _ => None,
        }
    }
}

impl Shared {
    async fn embed(self: Arc<Self>) {
        let announce = |done, all| {
            if done == 0 {
                tracing::info!("embedding {all} descriptions with {}", self.endpoint.model());
            }
        };
        match self.corpus.vectors(&self.endpoint, Some(ANSWER_PATIENCE), announce).await {
            Ok(vectors) => drop(self.state.send_replace(State::Ready(vectors.into()))),
            Err(error) => self.fail(&error),
        }
    }

    fn fail(&self, error: &EndpointError) {
        if error.is_timeout() {
            // Without the mark, the next process only waits as this one did.
            let _ = apilens_store::write_atomically(&self.hang_mark(), &[]);
        }
        if !matches!(self.state.send_replace(State::Down { since: Instant::now() }), State::Recovering) {
            tracing::warn!("search is by words alone for now: {error}");
        }
    }

    fn has_hung_lately(&self) -> bool {
        let age = self.hang_mark().metadata().ok().and_then(|mark| mark.modified().ok()?.elapsed().ok());
        let has_hung = age.is_some_and(|age| age < HANG_MEMORY);
        if has_hung {
            tracing::warn!("search is by words alone for now: the embedding model has just timed out");
        }
        has_hung
    }

    fn hang_mark(&self) -> PathBuf {
        self.corpus.file.with_extension(format!("{:x}.hung", self.endpoint.identity()))
    }
}
