//! Turns an answer into a reply: filtered, fitted to the budget, and stored when anything was left out.

mod budget;
mod label;
mod presenter;
mod stored;

pub(crate) use budget::{LARGEST_DEFAULT, settle, settle_budget};
pub(crate) use label::{Label, Labelled};
pub(crate) use presenter::{Presenter, is_viewable, settings_for};
pub(crate) use stored::recall;
