//! A list of words.

/// The places in a vocabulary's hash table. One must stay free to end a search.
const SLOTS: usize = 128;

/// Lower-case words, separated by single spaces.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary {
    words: &'static str,
    /// A hash table with linear probing. A slot has a word's length and where it ends in `words`, or zeros.
    lengths: [u8; SLOTS],
    ends: [u16; SLOTS],
}

impl Vocabulary {
    /// # Panics
    ///
    /// If there are more than 127 words. For a constant, that is an error at compile time.
    pub const fn new(words: &'static str) -> Self {
        let (mut lengths, mut ends, mut count) = ([0; SLOTS], [0; SLOTS], 0);
        let mut rest = words.as_bytes().trim_ascii_start();
        while !rest.is_empty() {
            let mut length = 0;
            while length < rest.len() && rest[length] != b' ' {
                length += 1;
            }
            let (word, after) = rest.split_at(length);
            count += 1;
            assert!(count < SLOTS, "a vocabulary has too many words");
            let mut slot = first_slot(word);
            while lengths[slot] != 0 {
                slot = (slot + 1) % SLOTS;
            }
            (lengths[slot], ends[slot]) = (length as u8, (words.len() - after.len()) as u16);
            rest = after.trim_ascii_start();
        }
        Self { words, lengths, ends }
    }

    /// Whether a lower-case word is in the list.
    pub fn has(&self, word: &str) -> bool {
        let mut slot = first_slot(word.as_bytes());
        while let length @ 1.. = usize::from(self.lengths[slot]) {
            if length == word.len() && self.words.as_bytes()[..self.ends[slot].into()].ends_with(word.as_bytes()) {
                return true;
            }
            slot = (slot + 1) % SLOTS;
        }
        false
    }

    /// Whether the word, or the word without its plural ending, is in the list.
    pub fn has_any_form(&self, word: &str) -> bool {
        self.has(word) || singular(word).is_some_and(|singular| self.has(&singular))
    }

    pub fn words(self) -> impl Iterator<Item = &'static str> {
        self.words.split_ascii_whitespace()
    }
}

/// Where the search for a word starts, by its length and three of its letters.
const fn first_slot(word: &[u8]) -> usize {
    let (Some(&first), Some(&last)) = (word.first(), word.last()) else { return 0 };
    let hash = u32::from_le_bytes([first, word[word.len() / 2], last, word.len() as u8]).wrapping_mul(0x9e37_79b1);
    (hash >> (u32::BITS - SLOTS.ilog2())) as usize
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
