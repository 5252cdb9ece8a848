//! The marks that stand in a value for what was left out of it, so that it cannot be written back as if it were whole.
//!
//! `…[+N]` stands for N characters or items, and the member `"…+":N` for N members of its object. `…[from html]` and
//! the like open a text that was made from the real value.

use std::borrow::Cow;
use std::fmt;

use crate::tokens::{count_tokens, fits, head};

/// How a mark begins.
pub(crate) const OPENING: &str = "…[+";

/// The key under which an object counts the members that it lost.
pub(crate) const LOST_MEMBERS: &str = "…+";

/// The mark for this many characters or items.
pub(crate) struct Mark(pub usize);

impl fmt::Display for Mark {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{OPENING}{}]", self.0)
    }
}

/// What a value was before it was made readable.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    Html,
    Base64,
    TerminalCodes,
}

impl Encoding {
    pub fn mark(self) -> &'static str {
        match self {
            Self::Html => "…[from html]",
            Self::Base64 => "…[from base64]",
            Self::TerminalCodes => "…[from ansi]",
        }
    }

    /// The encoding whose mark opens `text`.
    pub fn marked_in(text: &str) -> Option<Self> {
        [Self::Html, Self::Base64, Self::TerminalCodes].into_iter().find(|encoding| text.starts_with(encoding.mark()))
    }
}

/// Whether `text` holds a mark, and so may have been copied from a view that did not show the real value.
///
/// Ask it of every string and every key in what is about to be written.
pub fn has_cut_mark(text: &str) -> bool {
    text.match_indices('…').any(|(at, _)| {
        let (before, rest) = text.split_at(at);
        let count = rest.strip_prefix(OPENING).filter(|count| count.starts_with(|c: char| c.is_ascii_digit()));
        let is_key = |after: &str| text == LOST_MEMBERS || (before.ends_with('"') && after.starts_with('"'));
        count.is_some_and(|count| count.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(']'))
            || Encoding::marked_in(rest).is_some()
            || rest.strip_prefix(LOST_MEMBERS).is_some_and(is_key)
    })
}

/// `text` if it fits in `budget` tokens, or else as much as fits before the mark `…[+N]`.
///
/// A budget too small for the mark gives an empty string.
pub fn clip(text: &str, budget: usize) -> Cow<'_, str> {
    if fits(text, budget) {
        return text.into();
    }
    let characters = text.chars().count();
    let room = budget.saturating_sub(count_tokens(&Mark(characters).to_string()));
    // Text may cost a token more with the mark attached than the two do apart.
    let attempts = (0..=room).rev().map(|room| {
        let kept = head(text, room);
        format!("{kept}{}", Mark(characters - kept.chars().count()))
    });
    attempts.into_iter().find(|clipped| fits(clipped, budget)).unwrap_or_default().into()
}
