use std::sync::Arc;

use apilens_store::{Call, Home, Store};
use apilens_worker::Pool;

/// What a gateway needs from the process that it runs in.
pub struct Environment {
    pub home: Home,
    pub store: Store,
    pub workers: Pool,
    pub meter: Option<Arc<dyn Meter>>,
}

/// Is told of each call as it ends, whether or not the history keeps it.
pub trait Meter: Send + Sync {
    /// `raw_tokens` are those of the API's body, estimated for a long one.
    fn count(&self, call: &Call, raw_tokens: u64);
}
