//! Hides secrets, and leaves alone the data that only happens to look like one.

mod redactor;
mod secrets;
mod spellings;

pub use redactor::{REDACTED, Redactor};
