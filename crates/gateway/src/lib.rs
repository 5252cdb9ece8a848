//! The tools themselves: what is served, how a call is bound and made, and how its answer is shown.
//!
//! Every front calls one [`Gateway`], so a tool and its command give the same text. The crate knows
//! neither MCP nor the terminal: a call carries a [`Caller`], which says who is calling and how to ask them.
//!
//! Each module imports only those in the groups above its own.

mod trace_context;

mod caller;
mod environment;
mod error;
pub mod names;
pub mod settings;

mod bind;

mod fault;
mod note;

mod reply;
mod request;

mod catalog;

mod call;

mod present;

mod tools;

mod served;

mod gateway;

pub use bind::{Files, gather};
pub use caller::{Answer, Ask, Caller, ScriptCall, SentWrites, UpstreamCredential};
pub use catalog::{Api, Entry, Registry, needed_scopes, overlay};
pub use environment::{Environment, Meter};
pub use error::{Error, ServerUrlError};
pub use fault::Fault;
pub use gateway::Gateway;
pub use reply::{Attachment, Reply};
pub use request::{
    CallRequest, NotPages, Output, Pages, ReadRequest, ScriptRequest, ScriptRights, SearchRequest, Shaping,
};
pub use tools::{Annotations, Tool, ToolList};
pub use trace_context::TraceContext;
