//! Gets and refreshes OAuth 2 access tokens.
//!
//! [`login`] runs a flow with a person present and keeps all that refreshing needs. A [`Session`] then hands out fresh
//! tokens for one API and never asks anybody anything. No error or `Debug` output holds a secret.

mod code;
mod device;
mod discovery;
mod error;
mod grant;
mod login;
mod logins;
mod provider;
mod rotation;
mod session;
mod settings;

pub use discovery::Issuer;
pub use error::Error;
pub use login::{Prompt, login, logout};
pub use logins::Logins;
pub use provider::is_loopback;
pub use rotation::guard_rotations;
pub use session::Session;
pub use settings::{Flow, Parameter, Settings};
