//! The tools themselves: select, bind, authenticate, send and page.
//!
//! Every front calls one [`Gateway`], so a tool and its command give the same text. The crate knows
//! neither MCP nor the terminal: a call carries a [`Caller`], which says who is calling and how to ask them.

mod api;
mod bind;
mod call;
mod caller;
mod config;
mod entry;
mod error;
mod gateway;
mod load;
mod mock;
pub mod models;
mod registry;
mod reply;
mod select;
mod shell;
mod tools;
mod view;
mod wire;

pub use api::{Api, oauth_settings};
pub use bind::gather;
pub use call::{CallRequest, Output, ReadRequest, Shaping};
pub use caller::{Answer, Ask, Caller, UpstreamCredential};
pub use config::{Config, Mode, Options};
pub use entry::Entry;
pub use error::Error;
pub use gateway::{Environment, Gateway};
pub use load::read_text;
pub use registry::Registry;
pub use reply::{Attachment, Reply};
pub use shell::shell_word;
pub use tools::{Annotations, SearchRequest, Tool, ToolList, names};
pub use wire::{Http, REDACTED, is_secret_header_line};
