//! What is served, under which names and to whom, and how it is found.

mod address;
mod api;
mod assemble;
mod define_view;
mod enrich;
mod entry;
mod groups;
mod hints;
mod index;
mod login;
mod oauth;
mod registry;
mod resolve;
mod rewrites;
mod select;
mod template;
mod view;

pub(crate) use address::stricter_match;
pub use api::Api;
pub(crate) use assemble::assemble;
pub(crate) use enrich::rewrite_where;
pub(crate) use entry::Access;
pub use entry::Entry;
pub(crate) use index::{Hits, search, semantic, vocabulary};
pub use oauth::needed_scopes;
pub use registry::Registry;
pub(crate) use rewrites::ServedNames;
pub use rewrites::overlay;
pub(crate) use template::fill;
pub(crate) use view::View;
