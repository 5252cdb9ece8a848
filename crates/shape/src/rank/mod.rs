//! Decides which fields to show, and how much of each: survey them, rate them, then spend the budget on the best.

pub(crate) mod boilerplate;
mod classify;
mod lexicon;
mod links;
pub(crate) mod plan;
mod sample;
pub(crate) mod survey;
pub(crate) mod values;
mod weights;
pub(crate) mod worth;
