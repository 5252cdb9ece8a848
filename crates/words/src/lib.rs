//! Splits identifiers, and knows the words that APIs use for verbs, pages, totals and secrets.
//!
//! Every judgement that rests on a name is written here once. Such a judgement is a guess: it may choose what to show
//! or try first, and is never the ground for "complete", "succeeded" or "safe to write".

mod identifier;
mod name;
mod nearest;
mod vocabulary;

pub mod paging;
pub mod secrets;
pub mod verbs;

pub use identifier::{folded, split, words};
pub use name::Name;
pub use nearest::{nearest, suggestion};
pub use vocabulary::Vocabulary;
