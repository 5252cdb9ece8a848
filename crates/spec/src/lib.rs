//! Lowers Swagger 2 and OpenAPI 3.x documents into one operation model, and renders that model for a reader.
//!
//! Dialects end here: nothing that uses this crate asks which OpenAPI version an operation came from.
//! The crate does no I/O. Work is lazy: a [`Catalog`] finds only the [`Head`] of each operation, and reads
//! an [`Operation`] or a [`Schema`] from the document's text when it is asked for.

mod arguments;
mod catalog;
mod document;
mod error;
mod json;
mod lower;
mod media;
mod operation;
mod outline;
mod paging;
mod read;
mod render;
mod scan;
mod schema;
mod subset;
mod text;
mod value;

pub mod names;
pub mod prose;
pub mod template;

pub use arguments::{Argument, Place};
pub use catalog::Catalog;
pub use error::{Error, Finding};
pub use lower::{XmlName, XmlNode, XmlSchema, repeated_keys};
pub use media::{MediaChoice, essence, is_json_stream, subtype};
pub use operation::{
    Accept, Body, Example, Location, MediaKind, Operation, Parameter, Requirement, ResourceName, Response, Security,
    Serialization, Stream, Style,
};
pub use outline::{Head, Info, OAuthFlow, OAuthGrant, Outline, Scheme, SchemeKind, Tag};
pub use paging::{PagingStyle, StatedPaging};
pub use read::{Bundle, Limits, apply_overlay, join, parse, to_json};
pub use render::{Signature, Synopsis, UnknownField, input_schema, is_named_as_read, returns, type_text};
pub use schema::{Bound, Extra, Facts, Field, Schema, Side, Type};
pub use text::Reader;
pub use value::scalar;
