//! Tells how complete a list is, and how its next page is asked for. It does no I/O.
//!
//! A list is complete only on evidence. Names and descriptions choose what to try, and
//! what comes back shows whether that was right. A [`Pager`] holds what is known of an operation beforehand, and a
//! [`Walk`] takes its answers one by one.

mod checks;
mod controls;
mod cursors;
mod embedded;
mod extent;
mod graphql;
mod list;
mod metadata;
mod page;
mod pager;
mod progress;
mod rows;
mod step;
mod verdict;
mod walk;
mod ways;

pub use controls::{Arguments, Control, Controls};
pub use extent::{Extent, Obstacle};
pub use page::Answer;
pub use pager::{Pager, Repeating, UnknownArgument};
pub use step::Step;
pub use walk::Walk;
