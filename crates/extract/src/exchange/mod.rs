//! Records what one handler reads from a request and what it answers, for any framework and any schema library.

mod credential;
mod input;
mod reply;
mod route;
pub mod status;
mod trace;
mod tracer;
mod validate;

pub use credential::{Credential, Sent};
pub use reply::has_code;
pub use route::{Fact, Route, Test};
pub use trace::{BodyFormat, Evidence, Handover, JSON, Place, Read, Reply, TEXT, Trace};
pub use tracer::Tracer;
