//! Keeps results, history and logins, without knowing what they mean.
//!
//! A [`Store`] holds what calls leave behind, either under a [`Home`] that many processes share or in a Redis that
//! many replicas share. A [`Vault`] holds logins, and an [`AuditFile`] what was written, both on this machine.
//!
//! Nothing is created until it is written, and everything written is for its owner only.

mod audit;
mod error;
mod files;
mod gate;
mod history;
mod home;
mod names;
mod remote;
mod results;
mod store;
mod vault;

pub use audit::{AuditEvent, AuditFile, AuditLine, AuditOutcome};
pub use error::Error;
pub use files::{Lock, prune, write_atomically};
pub use gate::Admission;
pub use history::{Call, FieldUsage, OperationUsage, Outcome, PeriodUsage, Query, Report, RunUsage, Usage};
pub use home::Home;
pub use results::new_handle;
pub use store::{Limits, Store};
pub use vault::{Entry, Key, Vault};
