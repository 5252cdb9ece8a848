//! What the history keeps of a call, gathered as it goes.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use apilens_store::{Call, Outcome, Store};

use super::Fetched;
use crate::Caller;
use crate::catalog::{Entry, Registry};

/// Is recorded when it is dropped, so that a call which was cancelled is too, as a failed one.
pub(crate) struct Trace {
    pub call: Call,
    started: Instant,
    store: Store,
    registry: Arc<Registry>,
}

impl Trace {
    pub(super) fn new(tool: &str, caller: &Caller, store: &Store, registry: &Arc<Registry>) -> Self {
        let call = Call {
            at: SystemTime::now(),
            run: Arc::clone(&caller.run),
            api: String::new(),
            operation: tool.into(),
            outcome: Outcome::Failed,
            status: None,
            duration: Duration::ZERO,
            raw_bytes: 0,
            shown_tokens: 0,
            over_budget: false,
            result: None,
            fields: vec![],
        };
        Self { call, started: Instant::now(), store: store.clone(), registry: Arc::clone(registry) }
    }

    /// Notes which operation the call turned out to be for.
    pub fn calls(&mut self, entry: &Entry) {
        (self.call.api, self.call.operation) = (entry.api.name.clone(), entry.name.clone());
    }

    pub fn answered(&mut self, fetched: &Fetched) {
        (self.call.status, self.call.raw_bytes) =
            (fetched.status.map(|status| status.as_u16()), fetched.received as u64);
    }

    /// `shown` is the reply's text.
    pub(super) fn end(mut self, outcome: Outcome, shown: &str) {
        self.call.outcome = outcome;
        if self.is_kept() {
            self.call.shown_tokens = apilens_shape::count_tokens(shown) as u64;
        }
    }

    fn is_kept(&self) -> bool {
        let is_private = self.registry.apis.iter().any(|api| !api.settings.keeps_history && api.name == self.call.api);
        !is_private && self.registry.settings.keeps_history
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        if self.is_kept() {
            self.store.record(Call { duration: self.started.elapsed(), ..self.call.clone() });
        }
    }
}
