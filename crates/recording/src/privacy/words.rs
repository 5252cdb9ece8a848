//! What the form of a text says about it.

use std::collections::HashSet;
use std::sync::LazyLock;

use apilens_words::secrets::is_secret_name;
use apilens_words::verbs::Verb;
use apilens_words::{Vocabulary, split, words};

const MAX_NAME_BYTES: usize = 100;
const MAX_WORD_BYTES: usize = 28;

/// Words that routes and fields are made of, and that are no one's name or secret.
static COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| include_str!("common.txt").split_whitespace().collect());

/// The last words of names whose values choose among what the API offers.
const SELECTORS: Vocabulary = Vocabulary::new(
    "version format action method op operation command cmd sort order orderby sortby direction field fields column \
     columns expand include embed select type kind status mode view tab resource object rel scope",
);
/// The words of names whose values are about a person.
const PERSONAL: Vocabulary = Vocabulary::new(
    "email mail username login nickname nick handle firstname lastname fullname displayname surname phone mobile \
     address street ssn iban birthday dob passport",
);
const PEOPLE: Vocabulary = Vocabulary::new(
    "user u people person member profile account customer author owner contact employee patient student client \
     friend follower following assignee sender recipient collaborator org organization tenant workspace",
);
const KINDS_OF_NAME: Vocabulary = Vocabulary::new("first last middle full given family display real screen nick");

/// Whether the text is made of common words alone.
pub fn is_common(text: &str) -> bool {
    let mut words = split(text).peekable();
    words.peek().is_some() && !text.contains('@') && words.all(is_common_word)
}

/// Whether at least half of its words are common, as in `verify_credentials` and `getdata`.
pub fn is_mostly_common(text: &str) -> bool {
    let is_pair = |word: &str| {
        let mut halves = (3..word.len().saturating_sub(2)).filter_map(|at| word.split_at_checked(at));
        word.len() <= MAX_WORD_BYTES && halves.any(|(first, second)| is_common_word(first) && is_common_word(second))
    };
    let common = split(text).filter(|word| is_common_word(word) || is_pair(word)).count();
    common > 0 && 2 * common >= split(text).count()
}

fn is_common_word(word: &str) -> bool {
    let word = word.to_lowercase();
    let is_listed = |word: &str| COMMON.contains(word);
    let stems = [("s", ""), ("es", ""), ("ies", "y"), ("d", ""), ("ed", ""), ("ing", ""), ("ing", "e")];
    let stem = |(ending, rest): &(&str, &str)| Some(format!("{}{rest}", word.strip_suffix(ending)?));
    is_listed(&word)
        || is_version(&word)
        || stems.iter().filter_map(stem).any(|stem| stem.len() > 2 && is_listed(&stem))
}

/// Whether the text has the form of a field's, a parameter's or a header's name.
pub fn is_name(text: &str) -> bool {
    let is_sign = |c: char| "_-.:$[]/#()".contains(c) || c == ' ' && is_mostly_common(text);
    let is_small_number = |word: &str| word.len() < 3 && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_part = |run: &str| is_small_number(run) || !is_opaque(run);
    text.len() <= MAX_NAME_BYTES
        && text.contains(char::is_alphabetic)
        && !text.contains("//")
        && !text.starts_with('/')
        && text.trim_start_matches('@').chars().all(|c| c.is_alphanumeric() || is_sign(c))
        && runs(text).all(is_part)
}

/// The stretches of letters and digits.
pub fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty())
}

/// Whether a run of letters and digits looks counted or random, and not spelt.
pub fn is_opaque(run: &str) -> bool {
    let uncommon: Vec<_> = split(run).filter(|word| !is_common_word(word)).collect();
    let digits = uncommon.iter().flat_map(|word| word.chars()).filter(|c| c.is_numeric()).count();
    let is_digit_inside = |word: &&str| word.trim_end_matches(char::is_numeric).contains(char::is_numeric);
    let is_vowel = |c: char| "aeiouyAEIOUY".contains(c);
    let is_unspeakable = |word: &&str| {
        let without_vowel = word.split(is_vowel).map(str::len).max().unwrap_or(0);
        let is_hex = word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        word.is_ascii() && (word.len() > MAX_WORD_BYTES || without_vowel > 6 || is_hex)
    };
    let has_random_case = uncommon.iter().filter(|word| word.len() < 3 || !word.contains(is_vowel)).count() > 2;
    digits > 2
        || digits > 0 && !run.contains(char::is_alphabetic)
        || run.len() > 4 && uncommon.iter().any(is_digit_inside)
        || has_random_case
        || uncommon.iter().any(is_unspeakable)
}

/// Whether one of its words has a digit, other than `v2`, `oauth2` and their like.
pub fn has_number(text: &str) -> bool {
    !is_version(text) && split(text).any(|word| word.contains(char::is_numeric) && !is_common_word(word))
}

/// `v2`, `v1.1` or `v1beta2`.
pub fn is_version(text: &str) -> bool {
    let Some(number) = text.strip_prefix(['v', 'V']).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    else {
        return false;
    };
    let number = number.replace("alpha", ".").replace("beta", ".");
    let mut parts = number.split(['.', '_']);
    parts.clone().count() <= 3 && parts.all(|part| part.len() < 3 && part.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether its last word looks like an English plural.
pub fn is_plural(text: &str) -> bool {
    let last = words(text).pop().unwrap_or_default();
    last == "people" || last.len() > 2 && last.ends_with('s') && !["ss", "us", "is"].iter().any(|it| last.ends_with(it))
}

/// `users` as `user`.
pub fn singular(word: &str) -> String {
    let is_longer = ["sses", "ches", "shes", "xes", "uses"].iter().any(|ending| word.ends_with(ending));
    match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None if is_longer && !word.ends_with("ouses") => word[..word.len() - 2].into(),
        None => word.strip_suffix('s').filter(|_| is_plural(word)).unwrap_or(word).into(),
    }
}

/// Whether it opens with a verb and goes on, as `getInvoice` does.
pub fn is_command(text: &str) -> bool {
    matches!(&words(text)[..], [first, _, ..] if Verb::of(first).is_some())
}

/// Whether its last word is one for people or their accounts.
pub fn is_about_people(name: &str) -> bool {
    words(name).last().is_some_and(|word| PEOPLE.has_any_form(word))
}

/// Whether a value of this name picks among the API's own words, as those of `sort` and `api-version` do.
pub fn is_selector(name: &str) -> bool {
    let words = words(name);
    let last = words.iter().rfind(|word| *word != "by");
    last.is_some_and(|word| SELECTORS.has(word)) && !is_secret_name(name)
        || name.eq_ignore_ascii_case("x-requested-with")
}

/// Whether a value of this name is a credential, or about a person.
pub fn is_private_name(name: &str) -> bool {
    let words = words(name);
    let is_name_of_person =
        matches!(&words[..], [.., kind, last] if last == "name" && (KINDS_OF_NAME.has(kind) || PEOPLE.has(kind)));
    // A bare `key` or `code` is mostly that of a label or an error.
    let is_secret = is_secret_name(name) && !matches!(name, "key" | "code");
    !is_selector(name)
        && (is_secret
            || is_name_of_person
            || is_about_people(name)
            || words.iter().any(|word| PERSONAL.has_any_form(word)))
}
