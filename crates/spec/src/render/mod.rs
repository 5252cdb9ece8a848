//! The operation model as a reader gets it: a signature, or JSON Schema for a host.

mod brief;
mod hint;
mod json_schema;
mod media;
mod needs;
mod overlay;
mod returns;
mod signature;
mod synopsis;
mod types;

pub use json_schema::input_schema;
pub use returns::returns;
pub use signature::{Signature, UnknownField};
pub use synopsis::{Synopsis, is_named_as_read};
pub use types::type_text;

/// How deep in one another schemas are rendered.
const MAX_LEVELS: usize = 12;
