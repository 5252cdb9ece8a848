use apilens_store::{Home, Store};
use apilens_worker::Pool;

/// What a gateway needs from the process that it runs in.
pub struct Environment {
    pub home: Home,
    pub store: Store,
    pub workers: Pool,
}
