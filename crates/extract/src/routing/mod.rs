//! Routing, the order of middleware, and guards, for every framework.
//!
//! A [`Framework`] fills [`Router`]s while the program's setup is evaluated, and knows how to call one handler.
//! [`discover`] picks the router that is served, and runs the handlers of each of its routes.

mod api;
mod discover;
mod endpoints;
mod errors;
mod framework;
mod guards;
pub mod path;
mod prefix;
mod progress;
mod rights;
mod router;
mod summary;
mod table;

pub use api::{Api, Endpoint, METHODS};
pub use discover::discover;
pub use endpoints::is_lost;
pub use framework::{Framework, Stage};
pub use prefix::{Path, Subject};
pub use rights::with_rights;
pub use router::{Entry, Mounting, Router, Routers, Serving};
pub use summary::comment_on;
