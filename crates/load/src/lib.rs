//! Loads an API's document from a file, a URL, a project's source or a site's catalog, through a cache.

mod blocks;
mod cache;
mod error;
mod loader;
mod local;
mod remote;
mod site;
mod source;

pub mod linkset;

pub use cache::{Cache, hash_of};
pub use error::LoadError;
pub use loader::{Loaded, load};
pub use local::{ReadError, Stamp, read_bytes, read_text};
pub use site::{ListedApi, listed_apis};
pub use source::{Access, DocumentSettings, Source};
