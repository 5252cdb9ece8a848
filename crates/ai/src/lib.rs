//! Chat and embedding endpoints, and the rewrites and vectors that they give.
//!
//! Nothing here runs unless a model is named. A model is sent descriptions and queries, never an API's credentials,
//! and what it answers is untrusted text: it decides nothing about what is selected or what counts as a write.

mod endpoint;
mod prompt;
mod rewrite;
mod rewriter;
mod semantic;
mod stored;
mod vectors;

pub use endpoint::{Completion, Endpoint, EndpointError, EndpointSettings, Stop};
pub use rewrite::{MAX_NAME_BYTES, Rewrite};
pub use rewriter::{Progress, RewriteError, Rewriter, Wanted};
pub use semantic::Semantic;
pub use stored::StoredRewrites;
pub use vectors::Corpus;
