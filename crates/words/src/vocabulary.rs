//! A list of words.

/// Lower-case words, separated by single spaces.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary(&'static str);

impl Vocabulary {
    pub const fn new(words: &'static str) -> Self {
        Self(words)
    }

    /// Whether a lower-case word is in the list.
    pub fn has(self, word: &str) -> bool {
        self.0.as_bytes().split(|byte| *byte == b' ').any(|own| own == word.as_bytes()) && !word.is_empty()
    }

    /// Whether the word, or the word without its plural ending, is in the list.
    pub fn has_any_form(self, word: &str) -> bool {
        self.has(word) || singular(word).is_some_and(|singular| self.has(&singular))
    }

    pub fn words(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }
}

/// What a word would be without its plural ending, if it has one.
pub(crate) fn singular(word: &str) -> Option<std::borrow::Cow<'_, str>> {
    match word.strip_suffix("ies") {
        Some(stem) => Some(format!("{stem}y").into()),
        None => word.strip_suffix('s').filter(|stem| stem.len() > 1).map(Into::into),
    }
}
