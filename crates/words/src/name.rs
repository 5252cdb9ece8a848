//! Reads a field's name as words, so that `created_at`, `createdAt` and `datecreated` all say the same.

use crate::vocabulary::singular;
use crate::{Vocabulary, split};

/// A name longer than this is data, and its start says enough.
const LONGEST_NAME: usize = 80;

/// The lower-case words of a field's name. Numbers are words of their own, and a plural counts as its singular.
#[derive(Clone, Debug, Default)]
pub struct Name(Vec<String>);

impl Name {
    pub fn new(key: &str) -> Self {
        let mut name = Self::default();
        for mut word in split(&key[..key.floor_char_boundary(LONGEST_NAME)]) {
            while let Some(first) = word.chars().next() {
                let end = word.find(|c: char| c.is_ascii_digit() != first.is_ascii_digit()).unwrap_or(word.len());
                name.push(word[..end].to_ascii_lowercase());
                word = &word[end..];
            }
        }
        name
    }

    /// The name of the field that a dot path ends at.
    pub fn of_last_step(path: &str) -> Self {
        Self::new(path.rsplit('.').next().unwrap_or_default())
    }

    /// Adds a word, or two if it is a run-together pair such as `ownername`.
    fn push(&mut self, word: String) {
        const STARTS: [&str; 4] = ["date", "total", "next", "page"];
        const ENDS: [&str; 12] =
            ["name", "date", "time", "count", "type", "status", "code", "url", "link", "text", "token", "size"];
        const SHORTEST_PAIR: usize = 7;
        if word.len() < SHORTEST_PAIR {
            return self.0.push(word);
        }
        let is_word = |rest: &&str| rest.len() >= 4;
        let joint = STARTS.iter().find_map(|start| word.strip_prefix(start).filter(is_word).map(|_| start.len()));
        match joint.or_else(|| ENDS.iter().find_map(|end| word.strip_suffix(end).filter(is_word).map(str::len))) {
            Some(joint) => self.0.extend([word[..joint].into(), word[joint..].into()]),
            None => self.0.push(word),
        }
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    /// The name without the leading and the trailing words that add nothing to it. One word always stays.
    pub fn trimmed(&self, leading: impl Fn(&str) -> bool, trailing: impl Fn(&str) -> bool) -> Self {
        let mut words = &self.0[..];
        while let [rest @ .., last] = words
            && !rest.is_empty()
            && trailing(last)
        {
            words = rest;
        }
        while let [first, rest @ ..] = words
            && !rest.is_empty()
            && leading(first)
        {
            words = rest;
        }
        Self(words.to_vec())
    }

    /// Whether the key is a version, a date or the like, which names nothing.
    pub fn is_data(&self) -> bool {
        self.0.first().is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_digit()))
    }

    /// Whether the name has this word, whichever of the two is in the plural.
    pub fn mentions(&self, word: &str) -> bool {
        let is_plural_of = |plural: &str, other: &str| singular(plural).is_some_and(|singular| singular == other);
        self.0.iter().any(|own| own == word || is_plural_of(own, word) || is_plural_of(word, own))
    }

    #[inline]
    pub fn any(&self, vocabulary: Vocabulary) -> bool {
        self.0.iter().any(|word| vocabulary.has_any_form(word))
    }

    #[inline]
    pub fn all(&self, vocabulary: Vocabulary) -> bool {
        !self.0.is_empty() && self.0.iter().all(|word| vocabulary.has_any_form(word))
    }

    /// Whether each word is in one of the lists.
    pub fn all_among(&self, vocabularies: &[Vocabulary]) -> bool {
        !self.0.is_empty() && self.0.iter().all(|word| vocabularies.iter().any(|known| known.has_any_form(word)))
    }

    #[inline]
    pub fn starts_with(&self, vocabulary: Vocabulary) -> bool {
        self.0.first().is_some_and(|word| vocabulary.has_any_form(word))
    }

    #[inline]
    pub fn ends_with(&self, vocabulary: Vocabulary) -> bool {
        self.0.last().is_some_and(|word| vocabulary.has_any_form(word))
    }
}
