//! One call, from its arguments to its whole answer: guards, sending, pages, views and scripts.

mod answer;
mod audit;
mod content;
mod context;
mod coverage;
mod error_body;
mod failure;
mod fetch;
mod fetched;
mod headers;
mod hide;
mod pages;
mod prepare;
mod received;
mod report;
mod script;
mod send;
mod sign_in;
mod stream;
mod trace;
mod view;
mod writes;

pub(crate) use answer::{answer, dry_run, run_script};
pub(crate) use audit::Asked;
pub(crate) use content::Content;
pub(crate) use context::{Context, MESSAGE_BUDGET};
pub(crate) use coverage::Coverage;
pub(crate) use fetched::Fetched;
pub(crate) use prepare::Call;
pub(crate) use trace::Trace;
