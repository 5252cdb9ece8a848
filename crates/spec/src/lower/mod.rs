//! The only code that reads raw OpenAPI.

mod body;
mod discriminator;
mod effect;
mod losses;
mod merge;
mod operation;
mod outline;
mod paging;
mod parameter;
mod resource_name;
mod response;
mod schema;
mod security;
mod server;
mod xml;

pub(crate) use discriminator::Discriminator;
pub use losses::repeated_keys;
pub(crate) use operation::operation;
pub(crate) use outline::outline;
pub(crate) use schema::facts;
pub(crate) use server::first as first_server;
pub use xml::{XmlName, XmlNode, XmlSchema};
