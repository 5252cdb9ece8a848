//! The user's credentials for one API: what was given, which of them an operation gets, and where they go.

mod aws;
mod challenge;
mod choice;
mod cookies;
mod error;
mod field;
mod given;
mod signer;

pub use aws::{AwsKeys, AwsSettings};
pub use cookies::{CookieJar, Csrf};
pub use error::CredentialError;
pub use given::{CredentialSettings, Credentials, is_secret_header_line};
pub use signer::Signer;
