//! What the history keeps of a call, gathered as it goes.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use apilens_store::{Call, Outcome, Store};

use super::Scope;
use crate::Registry;

/// Is recorded when it is dropped, so that a call which was cancelled is too, as a failed one.
pub(crate) struct Trace {
    pub(super) call: Call,
    started: Instant,
    store: Store,
    registry: Arc<Registry>,
}

impl Trace {
    pub(super) fn new(scope: &Scope, name: &str) -> Self {
        let call = Call {
            at: SystemTime::now(),
            run: Arc::clone(&scope.caller.run),
            api: String::new(),
            operation: name.into(),
            outcome: Outcome::Failed,
            status: None,
            duration: Duration::ZERO,
            raw_bytes: 0,
            shown_tokens: 0,
            over_budget: false,
            result: None,
            fields: vec![],
        };
        let store = scope.gateway.environment.store.clone();
        Self { call, started: Instant::now(), store, registry: Arc::clone(&scope.registry) }
    }

    /// `shown` is the reply's text.
    pub(super) fn end(mut self, outcome: Outcome, shown: &str) {
        self.call.outcome = outcome;
        if self.is_kept() {
            self.call.shown_tokens = apilens_shape::count_tokens(shown) as u64;
        }
    }

    fn is_kept(&self) -> bool {
        let is_private = self.registry.apis.iter().any(|api| api.options.no_history && api.name == self.call.api);
        !is_private && !self.registry.config.options.no_history
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        if self.is_kept() {
            self.store.record(Call { duration: self.started.elapsed(), ..self.call.clone() });
        }
    }
}
