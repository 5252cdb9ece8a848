//! The user's credentials for one API: what was given, which of them an operation gets, and where they go.

mod choice;
mod error;
mod given;
mod signer;

pub use error::CredentialError;
pub use given::{CredentialSettings, Credentials, is_secret_header_line};
pub use signer::Signer;
