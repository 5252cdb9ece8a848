//! HTTP as it reaches an API: the client, credentials, one exchange, and keeping secrets out of what comes back.

mod choice;
mod credentials;
mod exchange;
mod http;
mod message;
mod proof;
mod redact;
mod secrets;

pub(crate) use credentials::Credentials;
pub(crate) use exchange::{Exchange, Failure, root_cause};
pub use http::Http;
pub use message::{Request, Response};
pub(crate) use proof::Proof;
pub use redact::REDACTED;
pub(crate) use redact::{Redactor, without_secrets};
pub use secrets::is_secret_header_line;
