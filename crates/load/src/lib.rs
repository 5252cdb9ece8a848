//! Loads an API's document from a file, a URL, a project's source or an app's address, through a cache.

mod blocks;
mod cache;
mod catalogs;
mod error;
mod find;
mod loader;
mod local;
mod remote;
mod site;
mod source;

pub mod linkset;

pub use cache::{Cache, hash_of};
pub use error::LoadError;
pub use find::{Opened, names_a_file, open};
pub use loader::Loaded;
pub use local::{ReadError, Stamp, read_bytes, read_text};
pub use site::ListedApi;
pub use source::{Access, DocumentSettings, Source};
