//! A list of words.

/// Lower-case words, separated by single spaces.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary {
    words: &'static str,
    /// The [`filter_bit`] of each word, which turns most other words away without a search.
    filter: [u64; 8],
}

impl Vocabulary {
    pub const fn new(words: &'static str) -> Self {
        let (mut filter, mut rest) = ([0; 8], words.as_bytes());
        while !rest.is_empty() {
            let mut length = 0;
            while length < rest.len() && rest[length] != b' ' {
                length += 1;
            }
            let (word, after) = rest.split_at(length);
            if let Some((index, bit)) = filter_bit(word) {
                filter[index] |= bit;
            }
            rest = after.trim_ascii_start();
        }
        Self { words, filter }
    }

    /// Whether a lower-case word is in the list.
    pub fn has(self, word: &str) -> bool {
        let stands_alone = |(at, _): (usize, &str)| {
            let (before, after) = (&self.words[..at], &self.words[at + word.len()..]);
            (before.is_empty() || before.ends_with(' ')) && (after.is_empty() || after.starts_with(' '))
        };
        filter_bit(word.as_bytes()).is_some_and(|(index, bit)| self.filter[index] & bit != 0)
            && !word.contains(' ')
            && self.words.match_indices(word).any(stands_alone)
    }

    /// Whether the word, or the word without its plural ending, is in the list.
    pub fn has_any_form(self, word: &str) -> bool {
        self.has(word) || singular(word).is_some_and(|singular| self.has(&singular))
    }

    pub fn words(self) -> impl Iterator<Item = &'static str> {
        self.words.split_ascii_whitespace()
    }
}

/// A place in a vocabulary's filter, from a word's length and three of its letters.
const fn filter_bit(word: &[u8]) -> Option<(usize, u64)> {
    let (Some(&first), Some(&last)) = (word.first(), word.last()) else { return None };
    let hash =
        u32::from_le_bytes([first, word[word.len() / 2], last, word.len() as u8]).wrapping_mul(0x9e37_79b1) >> 23;
    Some((hash as usize / 64, 1 << (hash % 64)))
}

/// What a word would be without its plural ending, if it has one.
pub(crate) fn singular(word: &str) -> Option<std::borrow::Cow<'_, str>> {
    match word.strip_suffix("ies") {
        Some(stem) => Some(format!("{stem}y").into()),
        None => word.strip_suffix('s').filter(|stem| stem.len() > 1).map(Into::into),
    }
}

#[cfg(test)]
mod tests {
    use super::Vocabulary;

    #[test]
    fn has_whole_words_only() {
        let vocabulary = Vocabulary::new("id paid entry aa aaa");
        assert!(vocabulary.words().all(|word| vocabulary.has(word)));
        assert!(!["", "aid", "a", "id paid", "entries"].iter().any(|word| vocabulary.has(word)));
        assert!(vocabulary.has_any_form("entries") && vocabulary.has_any_form("ids"));
    }
}
