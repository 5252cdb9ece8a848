//! What the history, the metrics and the audit file keep of a call, gathered as it goes.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use apilens_store::{Call, Outcome, Store};

use serde_json::{Map, Value};

use super::{Asked, Fetched};
use crate::catalog::{Entry, Registry};
use crate::{Caller, Environment, Meter};

/// A long text is counted in samples of this size, since counting all of it would take longer than its call.
const SAMPLE_BYTES: usize = 128;
/// The samples of a body, for the metrics.
const RAW_SAMPLES: usize = 4;
/// The samples of a reply. They cover all of one that has the usual budget, or four times that.
const SHOWN_SAMPLES: usize = 256;

/// Is recorded when it is dropped, so that a call which was cancelled is too, as a failed one.
pub(crate) struct Trace {
    pub call: Call,
    /// Kept only where there is an audit file.
    pub(super) asked: Option<Asked>,
    raw_tokens: u64,
    started: Instant,
    meter: Option<Arc<dyn Meter>>,
    store: Store,
    registry: Arc<Registry>,
}

impl Trace {
    pub(super) fn new(tool: &str, caller: &Caller, environment: &Environment, registry: &Arc<Registry>) -> Self {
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
        let (store, meter) = (environment.store.clone(), environment.meter.clone());
        Self { call, asked: None, raw_tokens: 0, started: Instant::now(), meter, store, registry: Arc::clone(registry) }
    }

    /// Notes what was asked for, before anything can refuse it.
    pub fn asks(&mut self, operation: &str, arguments: &Map<String, Value>, untyped: &[String]) {
        let asked = || Asked { operation: operation.into(), arguments: arguments.clone(), untyped: untyped.into() };
        self.asked = self.registry.settings.audit.is_some().then(asked);
    }

    /// Notes which operation the call turned out to be for.
    pub fn calls(&mut self, entry: &Entry) {
        (self.call.api, self.call.operation) = (entry.api.name.clone(), entry.name.clone());
    }

    pub fn answered(&mut self, fetched: &Fetched) {
        (self.call.status, self.call.raw_bytes) =
            (fetched.status.map(|status| status.as_u16()), fetched.received as u64);
        if self.meter.is_some() && fetched.content.media.is_some() {
            self.raw_tokens =
                (tokens_per_byte(&fetched.content.bytes, RAW_SAMPLES) * fetched.received as f64).round() as u64;
        }
    }

    /// `shown` is the reply's text.
    pub(super) fn end(mut self, outcome: Outcome, shown: &str) {
        self.call.outcome = outcome;
        if self.is_kept() || self.meter.is_some() {
            self.call.shown_tokens =
                (tokens_per_byte(shown.as_bytes(), SHOWN_SAMPLES) * shown.len() as f64).round() as u64;
        }
    }

    fn is_kept(&self) -> bool {
        let is_private = self.registry.apis.iter().any(|api| !api.settings.keeps_history && api.name == self.call.api);
        !is_private && self.registry.settings.keeps_history
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        self.call.duration = self.started.elapsed();
        self.meter.iter().for_each(|meter| meter.count(&self.call, self.raw_tokens));
        if self.is_kept() {
            self.store.record(self.call.clone());
        }
    }
}

/// Exact for a text that is no longer than its `samples` together.
fn tokens_per_byte(text: &[u8], samples: usize) -> f64 {
    let (step, length) = match text.len() > samples * SAMPLE_BYTES {
        true => (text.len().div_ceil(samples), SAMPLE_BYTES),
        false => (text.len().max(1), text.len()),
    };
    let samples = text.chunks(step).map(|part| &part[..length.min(part.len())]);
    let tokens: usize = samples.clone().map(|part| apilens_shape::count_tokens(&String::from_utf8_lossy(part))).sum();
    tokens as f64 / samples.map(<[u8]>::len).sum::<usize>().max(1) as f64
}
