//! HTTP as it reaches an API: http, credentials, one exchange, and keeping secrets out of what comes back.

mod credentials;
mod exchange;
mod http;
mod message;
mod proof;
mod redact;

pub(crate) use credentials::Credentials;
pub use credentials::is_secret_header_line;
pub(crate) use exchange::{Exchange, Failure};
pub use http::Http;
pub use message::{Request, Response};
pub(crate) use proof::Proof;
pub use redact::REDACTED;
pub(crate) use redact::{Redactor, without_secrets};
