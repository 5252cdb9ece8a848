//! What a model adds: rewritten descriptions and semantic search.
//!
//! Nothing here runs unless a model is named. A model is sent descriptions and queries, never an API's credentials,
//! and what it answers is untrusted text: it decides nothing about what is selected or what counts as a write.

mod apply;
mod endpoint;
mod prompt;
mod rewrite;
mod rewriting;
mod semantic;
mod shelf;
mod vectors;

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use tokio::sync::Notify;

pub use endpoint::{Completion, Endpoint, EndpointError};
pub(crate) use rewrite::Rewrite;
pub use rewriting::Progress;
pub(crate) use semantic::Semantic;

use crate::{Entry, Gateway};

/// What outlives one registry.
#[derive(Default)]
pub(crate) struct Models {
    /// For each original name, the rewritten one that it was first served under, if any.
    served_names: Mutex<HashMap<String, Option<String>>>,
    /// New rewrites wait to be served.
    pub rewritten: Notify,
    /// Another registry is being served.
    pub reloaded: Notify,
}

impl Gateway {
    /// Makes the vectors and rewrites that are missing, now and after each reload. It never returns.
    pub async fn work_with_models(&self) {
        let mut asked = HashSet::new();
        loop {
            let registry = self.registry();
            if let Some(semantic) = self.semantic(&registry) {
                semantic.prepare();
            }
            let is_wanted = |entry: &Entry| entry.rewrite.is_none();
            let progress = self.rewrite_where(&registry, is_wanted, &mut asked, |_| {}).await;
            progress.faults.iter().for_each(|fault| tracing::warn!("rewriting stopped: {fault}"));
            if progress.rewritten > 0 {
                tracing::info!("operations rewritten: {}; new names apply from the next start", progress.rewritten);
                self.models.rewritten.notify_one();
            }
            drop(registry);
            self.models.reloaded.notified().await;
        }
    }
}
