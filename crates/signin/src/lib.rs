//! Signs calls in to an API, renews what it refuses, and says why it still does.
//!
//! `apilens-http` sends the credentials that never change. This crate gets those that do, each kind behind the one
//! interface in [`ways`]. A [`SignIn`] belongs to an API, and gives each call a [`Visit`], which holds its signer.

mod backoff;
mod document;
mod error;
mod refusal;
mod renewals;
mod settings;
mod sign_in;
mod supply;
mod visit;
mod ways;

pub use document::DocumentSignIn;
pub use error::Error;
pub use refusal::Refusal;
pub use settings::{CsrfSettings, LoginOperation, Settings, TokenCommand, TokenSource};
pub use sign_in::{Purpose, Reach, SignIn};
pub use supply::{Blank, Supply};
pub use visit::Visit;
