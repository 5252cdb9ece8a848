//! Answers requests from an API's examples and schemas.
//!
//! The mock keeps no state: the same request always gets the same answer, and a write changes nothing.

mod answer;
mod asked;
mod controls;
mod filter;
mod meaning;
mod media;
mod mocked;
mod page;
mod pattern;
mod records;
mod reply;
mod route;
mod server;
mod value;

use apilens_spec::{Catalog, Head, Operation};
use apilens_words::Vocabulary;
use url::Url;

pub use server::serve;

/// The longest list that may be asked for.
pub const MAX_SIZE: usize = 100_000;

/// How the mock answers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// How many records a list has, over all its pages.
    pub size: Option<usize>,
}

/// One operation that the mock answers for.
#[derive(Clone)]
pub struct Mocked<'a> {
    pub catalog: &'a Catalog,
    pub head: &'a Head,
    pub operation: &'a Operation,
    pub is_read: bool,
    /// A request's path may start with this one's.
    pub base_url: Option<Url>,
    pub settings: Settings,
}

fn among(words: &'static str, word: &str) -> bool {
    Vocabulary::new(words).has(word)
}
