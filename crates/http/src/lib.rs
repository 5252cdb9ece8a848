//! Sends HTTP requests with credentials, within limits, and keeps secrets out of what comes back.
//!
//! A [`Request`] holds no credential. A [`Signer`] adds them as it leaves, and only for its one origin.

mod body;
mod client;
mod credentials;
mod exchange;
mod inward;
mod links;
mod log;
mod message;
mod redact;
mod tls;

pub mod urls;

pub use body::{BodyError, body_reader, read_body};
pub use client::{Client, ClientError, ClientSettings, root_cause};
pub use credentials::{
    AwsKeys, AwsSettings, CookieJar, CredentialError, CredentialSettings, Credentials, Csrf, Signer,
    is_secret_header_line,
};
pub use exchange::{Exchange, Failure};
pub use links::{Link, links};
pub use message::{Interruption, Request, Response, retry_after};
pub use redact::{REDACTED, Redactor};
pub use reqwest::{Method, StatusCode, header};
pub use tls::{Identity, TlsError, TlsSettings};
