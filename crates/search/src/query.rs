//! Reads a query: which terms it wants, what may stand for each, and what it wants done.

use crate::action::Action;
use crate::words::{self, Script};
use crate::{Index, TermId, thesaurus};

/// Words past these are ignored, which bounds the work for a pasted document.
const MOST_WORDS: usize = 64;

/// What a match is worth when it is not the typed word.
const SPELLING: f32 = 0.9;
const SYNONYM: f32 = 0.6;
const NEAR_FORM: f32 = 0.5;
/// What a word is worth when it is probably an argument's value.
const VALUE: f32 = 0.3;

/// A query, in the terms of one index.
pub struct Query {
    /// In the order in which they were typed.
    pub wants: Vec<Want>,
    pub action: Option<Action>,
}

/// One term of a query.
pub struct Want {
    pub weight: f32,
    /// The term itself, if the index has it.
    pub typed: Option<TermId>,
    pub alternatives: Vec<Alternative>,
}

/// Terms that together satisfy a [`Want`].
pub struct Alternative {
    pub terms: Vec<TermId>,
    pub worth: f32,
}

/// A lower-case word of a query.
struct Word {
    text: String,
    is_value: bool,
}

impl Query {
    pub fn read(index: &Index, text: &str) -> Self {
        let words = read_words(&words::fold(&text[..text.floor_char_boundary(MOST_WORDS * 32)]));
        let stems: Vec<String> = words.iter().map(|word| words::stem(&word.text)).collect();
        let mut alternatives: Vec<Vec<Alternative>> = words.iter().map(|_| Vec::new()).collect();
        let mut offer = |covers: &[usize], terms: Vec<TermId>, worth: f32| {
            // A phrase's stand-in counts once, however many words it replaces.
            let telling: Vec<_> = covers.iter().filter(|at| !words::is_stop_word(&words[**at].text)).collect();
            if let Some(position) = telling.first().copied().or(covers.first()) {
                alternatives[*position].push(Alternative { terms: terms.clone(), worth });
            }
        };
        for synonym in thesaurus::synonyms(&stems) {
            if let Some(terms) = known_terms(index, synonym.phrase.split('-')) {
                let is_sure = synonym.identical || synonym.covers.len() > 1;
                offer(&synonym.covers, terms, if is_sure { SPELLING } else { SYNONYM });
            }
        }
        for (position, pair) in words.windows(2).enumerate() {
            let joined = [&*pair[0].text, &*pair[1].text].concat();
            if let Some(term) = index.term(&words::stem(&joined)).filter(|_| pair[1].text.len() > 1) {
                offer(&[position], vec![term], SPELLING);
                offer(&[position + 1], vec![term], SPELLING);
            }
        }

        let action = action(&words);
        let mut wants = Vec::new();
        for ((word, stem), mut alternatives) in words.iter().zip(&stems).zip(alternatives) {
            let weight = if word.is_value { VALUE } else { 1.0 };
            if Script::of_word(&word.text) != Script::Spaced {
                wants.extend(unspaced_wants(index, &word.text, weight));
                continue;
            }
            let is_telling = !words::is_stop_word(&word.text) && !is_filler(&word.text);
            let typed = index.term(stem).filter(|_| is_telling || words.len() == 1);
            if is_telling && !word.is_value {
                alternatives.extend(near_forms(index, &word.text, stem, typed.is_some() || !alternatives.is_empty()));
            }
            alternatives.extend(typed.map(|term| Alternative { terms: vec![term], worth: 1.0 }));
            let is_repeat = typed.is_some() && wants.iter().any(|want: &Want| want.typed == typed);
            if !alternatives.is_empty() && !is_repeat {
                wants.push(Want { weight, typed, alternatives });
            }
        }
        Self { wants, action }
    }
}

/// Splits a query into words, and marks those that are quoted or part of an address or an id.
fn read_words(text: &str) -> Vec<Word> {
    const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];
    let mut words = Vec::new();
    let mut quoted = false;
    for (position, chunk) in text.split_whitespace().enumerate() {
        quoted |= position > 0 && chunk.starts_with(QUOTES);
        let is_literal = chunk.contains(['@', '#']) || chunk.contains("://");
        let has_digit = chunk.is_ascii() && !chunk.starts_with('/') && chunk.contains(|c: char| c.is_ascii_digit());
        for word in words::split(chunk) {
            let is_name = word.len() == chunk.len() && word.len() <= 6 && word.contains(char::is_alphabetic);
            let is_value = quoted || is_literal || (has_digit && !is_name);
            words.push(Word { text: word.to_lowercase(), is_value });
        }
        quoted &= !chunk.trim_end_matches([',', '.', '?', '!', ')']).ends_with(QUOTES);
    }
    words.truncate(MOST_WORDS);
    words
}

/// Words that requests are wrapped in. A document may use them in earnest, so they are indexed.
#[rustfmt::skip]
fn is_filler(word: &str) -> bool {
    matches!(
        word,
        "me" | "want" | "need" | "like" | "called" | "named" | "titled" | "saying" | "something" | "anything" | "now"
            | "up" | "out" | "off" | "one" | "ones" | "not" | "no" | "don" | "doesn" | "isn" | "longer" | "still"
            | "right" | "many" | "over" | "got" | "way"
    )
}

fn known_terms<'a>(index: &Index, phrase: impl Iterator<Item = &'a str>) -> Option<Vec<TermId>> {
    let terms: Option<Vec<_>> = phrase.flat_map(words::terms).map(|term| index.term(&term)).collect();
    terms.filter(|terms| !terms.is_empty())
}

/// The bigrams of a run of unspaced text. A long word has more of them, but does not mean more.
fn unspaced_wants(index: &Index, run: &str, weight: f32) -> Vec<Want> {
    let terms = words::terms(run);
    let weight = match Script::of_word(run) {
        Script::Katakana | Script::Thai => weight / (terms.len() as f32).sqrt(),
        Script::Hiragana => weight * VALUE,
        _ => weight,
    };
    let want = |term: &String| {
        let is_part = term.chars().count() == 1 && terms.len() > 1;
        let typed = index.term(term);
        let synonyms = thesaurus::synonyms(std::slice::from_ref(term)).into_iter();
        let synonyms = synonyms.filter_map(|synonym| Some((index.term(synonym.phrase)?, SYNONYM)));
        let all = synonyms.chain(typed.map(|term| (term, 1.0)));
        let alternatives: Vec<_> = all.map(|(term, worth)| Alternative { terms: vec![term], worth }).collect();
        (!alternatives.is_empty()).then_some(Want {
            weight: if is_part { weight * VALUE } else { weight },
            typed,
            alternatives,
        })
    };
    terms.iter().take(MOST_WORDS).filter_map(want).collect()
}

/// Terms that are `word` written apart, cut short, inflected otherwise or, when nothing else explains it, mistyped.
fn near_forms(index: &Index, word: &str, stem: &str, is_known: bool) -> Vec<Alternative> {
    let mut forms = Vec::new();
    for (cut, _) in word.char_indices().filter(|(cut, _)| *cut >= 2 && cut + 2 <= word.len()) {
        let halves = known_terms(index, [&word[..cut], &word[cut..]].into_iter()).filter(|terms| terms.len() == 2);
        forms.extend(halves.map(|terms| Alternative { terms, worth: if is_known { NEAR_FORM } else { SPELLING } }));
    }
    let length = stem.chars().count();
    let Some((second, _)) = stem.char_indices().nth(1).filter(|_| length >= 4) else { return forms };
    let initial = &stem[..second];
    for position in index.terms.first_from(initial)..index.terms.len() {
        let term = index.terms.get(position);
        if !term.starts_with(initial) {
            break;
        }
        let shared = term.chars().zip(stem.chars()).take_while(|(a, b)| a == b).count();
        let is_prefix = shared >= 4 && shared == length.min(term.chars().count());
        let is_near = match is_known {
            true => is_prefix && shared >= 5,
            false => {
                is_prefix
                    || (shared >= 5 && shared + 3 >= length)
                    || (length >= 5 && term.len().abs_diff(stem.len()) <= 2 && strsim::osa_distance(term, stem) == 1)
            }
        };
        if is_near && term != stem {
            forms.push(Alternative { terms: vec![position as TermId], worth: NEAR_FORM });
        }
    }
    forms
}

/// What the query wants done.
fn action(words: &[Word]) -> Option<Action> {
    let plain: Vec<&str> = words.iter().filter(|word| !word.is_value).map(|word| word.text.as_str()).collect();
    if plain.iter().any(|word| Script::of_word(word) != Script::Spaced) {
        // These languages build compounds, and Japanese and Korean put the verb last.
        let actions: Vec<_> =
            plain.iter().flat_map(|word| words::terms(word)).filter_map(|term| Action::of_verb(&term)).collect();
        return actions
            .last()
            .map(|last| if *last == Action::Get && actions.contains(&Action::List) { Action::List } else { *last });
    }
    let request = match plain[..] {
        ["how", "do" | "can", "i" | "we", ..] | ["i" | "we", "want" | "need", "to", ..] => &plain[3..],
        ["how", "to", ..] | ["can" | "could", "you", ..] => &plain[2..],
        ["please", ..] => &plain[1..],
        _ => &plain[..],
    };
    let stated = match request {
        ["get", "rid", ..] | ["take" | "tear", "down" | "away" | "off", ..] => Action::Delete,
        ["set" | "spin" | "sign", "up", ..] => Action::Create,
        ["give", "me", ..] | ["pull", "up", ..] | ["find", "out", ..] => Action::Get,
        ["how", "many", ..] | ["which" | "who", ..] => Action::List,
        [
            "what" | "when" | "where" | "why" | "how" | "is" | "are" | "was" | "has" | "have" | "does" | "do" | "did",
            ..,
        ] => Action::Get,
        // Keyword queries can also end with their verb: "issue create".
        [first, .., last] => Action::of_verb(first).or_else(|| Action::of_verb(last).filter(|_| request.len() <= 4))?,
        [only] => Action::of_verb(only)?,
        [] => return None,
    };
    // The object is what stands before the first preposition: "get comments on an issue", "get status of jobs".
    let is_preposition = |word: &&&str| matches!(**word, "of" | "for" | "in" | "on" | "from" | "with" | "by" | "to");
    let mut object = request.iter().skip(1).take_while(|word| !is_preposition(word));
    let is_many = |word: &&str| {
        matches!(*word, "all" | "every") || (words::is_plural(word) && !words::is_stop_word(word) && *word != "details")
    };
    Some(if stated == Action::Get && object.any(is_many) { Action::List } else { stated })
}
