//! Semantic search: each operation's cosine with a query, or nothing while the endpoint is down.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use apilens_spec::names::words;
use apilens_spec::prose::shorten;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::vectors::{Corpus, Vector};
use super::{Endpoint, EndpointError};
use crate::load::hash_of;
use crate::{Entry, Gateway, Registry};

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

/// The embedding model's view of one registry.
pub(crate) struct Semantic(Arc<Shared>);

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

impl Gateway {
    pub(super) fn semantic<'r>(&self, registry: &'r Registry) -> Option<&'r Semantic> {
        let options = &registry.config.options;
        let model = options.ai_embedding_model.as_ref()?;
        let make = || {
            let endpoint = Endpoint::new(model, options, registry, &self.http);
            let endpoint = endpoint.inspect_err(|error| tracing::warn!("search is by words alone: {error}")).ok()?;
            let root = options.ai_cache.clone().unwrap_or_else(|| self.environment.home.cache());
            let titles: Vec<_> = registry.apis.iter().map(|api| api.title()).collect();
            let corpus = Corpus {
                texts: registry.entries().map(embedded_text).collect(),
                file: root.join("vectors").join(format!("{:032x}.v1", hash_of(&(model, titles)))),
                spare_room: 2 * registry.all.len(),
            };
            let state = watch::Sender::new(State::Unstarted);
            Some(Semantic(Shared { endpoint, corpus, state, wait_until: OnceLock::new() }.into()))
        };
        registry.semantic.get_or_init(make).as_ref()
    }

    /// The cosine of each selected entry with `query`, when an embedding model is named and answers.
    pub(crate) async fn similarity(&self, registry: &Registry, query: &str) -> Option<Vec<f32>> {
        let semantic = self.semantic(registry)?;
        let vectors = semantic.vectors().await?;
        let query = semantic.0.endpoint.embed_promptly(&shorten(query, MAX_TEXT_BYTES), ANSWER_PATIENCE).await;
        let query = Vector::new(&query.inspect_err(|error| semantic.0.fail(error)).ok()?);
        Some(vectors.iter().map(|vector| vector.cosine(&query)).collect())
    }

    /// Makes all vectors now, however long it takes. `report` is told how many are done, and of how many.
    pub async fn embed(&self, report: impl Fn(usize, usize)) -> Result<(), EndpointError> {
        let registry = self.registry();
        let Some(Semantic(shared)) = self.semantic(&registry) else { return Ok(()) };
        let vectors = shared.corpus.vectors(&shared.endpoint, Duration::MAX, report).await?;
        shared.state.send_replace(State::Ready(vectors.into()));
        Ok(())
    }

    /// Whether the embedding model is taking part in searches.
    pub fn searches_by_meaning(&self) -> bool {
        self.semantic(&self.registry()).is_some_and(|semantic| matches!(*semantic.0.state.borrow(), State::Ready(_)))
    }
}

impl Semantic {
    /// Starts making the vectors, unless that is done, under way or has just failed. Says whether it did.
    pub(super) fn prepare(&self) -> bool {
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
        match self.corpus.vectors(&self.endpoint, ANSWER_PATIENCE, announce).await {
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

/// `summary (path words)`. Whole descriptions blur what tells operations apart.
fn embedded_text(entry: &Entry) -> String {
    let (original, shown) = (entry.original_summary(), entry.summary());
    let mut text = if original.is_empty() { words(entry.original_name()).join(" ") } else { original.to_string() };
    if shown != original {
        text = format!("{}. {shown}", text.trim_end_matches('.'));
    }
    let literal = entry.head().path.split('/').filter(|segment| !segment.starts_with('{'));
    shorten(&format!("{text} ({})", literal.flat_map(words).collect::<Vec<_>>().join(" ")), MAX_TEXT_BYTES)
}
