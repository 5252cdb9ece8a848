//! Text to words, and words to the terms that are indexed. Documents and queries both pass through here.

use std::borrow::Cow;

use apilens_words::Vocabulary;
use frostem::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

/// Longer words are hashes or encoded data.
const LONGEST_WORD: usize = 48;

/// Nouns that the stemmer would merge with a common word of another meaning, such as `custom` or `set`.
pub const KEPT_APART: Vocabulary = Vocabulary::new(
    "accounting activity container customer integrity listing marketing publication recording setting terminal",
);

pub const PREPOSITIONS: Vocabulary = Vocabulary::new("of for in on from with by to into");

pub const STOP_WORDS: Vocabulary = Vocabulary::new(
    "a about also am an and any are as at be been being but by can could d did do does for from had has have he her \
     him his how i if in into is it its just ll m may much must of on onto or our please re s she should so some t \
     than that the their them then there these they this those to us ve via was we were what when where whether which \
     who whose why will with would you your existing given specific specified using",
);

/// The kinds of character that words are made of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Script {
    /// Any script that puts spaces between words, and digits.
    Spaced,
    Han,
    Hiragana,
    Katakana,
    Hangul,
    /// With Lao, Burmese and Khmer.
    Thai,
}

impl Script {
    pub fn of(character: char) -> Option<Self> {
        Some(match character {
            '\0'..='\x7f' => return character.is_ascii_alphanumeric().then_some(Self::Spaced),
            '々' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}' => Self::Han,
            'ぁ'..='ゟ' => Self::Hiragana,
            'ァ'..='ヺ' | 'ー' => Self::Katakana,
            '가'..='힣' => Self::Hangul,
            '\u{e01}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Self::Thai,
            _ => return character.is_alphanumeric().then_some(Self::Spaced),
        })
    }

    /// The script of a word that [`split`] gave.
    pub fn of_word(word: &str) -> Self {
        word.chars().next().and_then(Self::of).unwrap_or(Self::Spaced)
    }
}

/// Folds full-width and half-width forms, and drops accents.
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    text.nfkd().filter(|character| !('\u{300}'..='\u{36f}').contains(character)).nfc().collect()
}

/// The words of `text`. Identifiers come apart at their humps, and unspaced text wherever its script changes.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    // Thai's tone marks are not letters, and the identifier splitter would part a word at each.
    runs_of_one_script(text).flat_map(|run| {
        let is_spaced = Script::of_word(run) == Script::Spaced;
        apilens_words::split(if is_spaced { run } else { "" }).chain((!is_spaced).then_some(run))
    })
}

fn runs_of_one_script(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(|character| Script::of(character).is_some())?..];
        let script = Some(Script::of_word(rest));
        let run;
        (run, rest) = rest.split_at(rest.find(|character| Script::of(character) != script).unwrap_or(rest.len()));
        Some(run)
    })
}

/// The terms of one word: none for a stop word, its stem, or the bigrams of unspaced text.
pub fn terms(word: &str) -> Vec<String> {
    let script = Script::of_word(word);
    if script == Script::Spaced {
        let word = word.to_lowercase();
        return if is_stop_word(&word) || word.len() > LONGEST_WORD { Vec::new() } else { vec![stem(&word)] };
    }
    // ユーザー and ユーザ are one word.
    let characters: Vec<char> = word.trim_end_matches('ー').chars().collect();
    let bigrams = characters.windows(2).map(String::from_iter);
    match script {
        // Short runs of hiragana are particles and endings.
        Script::Hiragana if characters.len() < 3 => Vec::new(),
        // One ideograph or syllable can be a word, and nothing shows where it ends.
        Script::Han | Script::Hangul => bigrams.chain(characters.iter().map(char::to_string)).collect(),
        _ => bigrams.collect(),
    }
}

/// The English stem of a lower-case word.
pub fn stem(word: &str) -> String {
    if !word.is_ascii() {
        return word.replace('ß', "ss");
    }
    // The stemmer leaves the plurals of acronyms alone when they have no vowel: `vms`, `prs`.
    if let Some(singular) = word.strip_suffix('s')
        && singular.len() > 1
        && !singular.contains(['a', 'e', 'i', 'o', 'u', 'y'])
    {
        return singular.to_owned();
    }
    let singular = word.strip_suffix('s').unwrap_or(word);
    if KEPT_APART.has(singular) {
        return singular.to_owned();
    }
    Stemmer::new(Algorithm::English).stem(word).into_owned()
}

/// Whether a lower-case word looks like an English plural.
pub fn is_plural(word: &str) -> bool {
    word.len() > 2 && word.ends_with('s') && !["ss", "us", "sis", "alias"].iter().any(|ending| word.ends_with(ending))
}

/// Whether a lower-case word ends the object of a verb.
pub fn is_preposition(word: &str) -> bool {
    PREPOSITIONS.has(word)
}

/// Whether a lower-case English word says nothing about an operation.
pub fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.has(word)
}
