//! From the flat object that a caller gives to a request.

mod binder;
mod body;
mod bound;
mod check;
mod files;
mod marks;
mod media;
mod mend;
mod problem;
mod request;
mod sort;
mod style;
mod upload;
mod xml;

pub(crate) use binder::Binder;
pub use binder::gather;
pub(crate) use bound::{Bound, Given};
pub use files::{FileError, Files};
pub(crate) use marks::marked;
pub use problem::Problem;
pub(crate) use request::Written;
