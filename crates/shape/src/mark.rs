//! The mark `…[+N]`, which stands for N characters or items that were left out.

use std::borrow::Cow;
use std::fmt;

use crate::tokens::{count_tokens, fits, head};

/// How a mark begins.
pub(crate) const OPENING: &str = "…[+";

/// The mark for this many characters or items.
pub(crate) struct Mark(pub usize);

impl fmt::Display for Mark {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{OPENING}{}]", self.0)
    }
}

/// Whether `text` holds the mark `…[+N]`, and so may have been copied from a shortened value.
pub fn has_cut_mark(text: &str) -> bool {
    text.split(OPENING).skip(1).any(|after| {
        let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.len() < after.len() && rest.starts_with(']')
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
