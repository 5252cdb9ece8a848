//! The words of an argument's description that earn their tokens in a one-line signature.
//!
//! A name says what an argument means, and a model guesses that well. It cannot guess how the value is written, and a
//! wrong guess costs a call or filters in silence. So only that is kept, and only where the name and the type do not
//! say it: the values that are quoted, the notation or unit, whether a thing is given by its id, and which other
//! argument it excludes.

use apilens_words::{Name, Vocabulary};
use indexmap::IndexSet;

use super::needs::first_few;
use crate::prose::{plain, sentences};
use crate::{Schema, Type};

/// Sentences that start later are about special cases.
const TELLING_BYTES: usize = 400;
const MOST_VALUES: usize = 10;
const LONGEST_VALUE: usize = 24;

/// How text is written: the words that say so, and the hint.
const NOTATIONS: [(&str, &str); 16] = [
    ("base64", "base64"),
    ("base 64", "base64"),
    ("comma", "comma-separated"),
    ("commas", "comma-separated"),
    ("space separated", "space-separated"),
    ("space delimited", "space-separated"),
    ("8601", "ISO 8601"),
    ("iso8601", "ISO 8601"),
    ("3339", "ISO 8601"),
    ("rfc3339", "ISO 8601"),
    ("json encoded", "JSON"),
    ("json string", "JSON"),
    ("regex", "regex"),
    ("regular expression", "regex"),
    ("hex", "hex"),
    ("hexadecimal", "hex"),
];
/// What a number counts. The first that is found is the one.
const UNITS: Vocabulary =
    Vocabulary::new("milliseconds seconds minutes hours days cents bytes kb mb gb mib gib percent");
const EPOCHS: Vocabulary = Vocabulary::new("unix epoch");
const IDS: Vocabulary = Vocabulary::new("id uuid gid sid identifier");
const QUOTES: [char; 3] = ['`', '"', '\''];
/// Quoted words after one of these are the values to choose from.
const OFFERS: [&str; 5] = ["values", "one of", "either", "can be", "options"];
/// Quoted words after one of these are the values of something else.
const CONDITIONS: [&str; 4] = ["if", "when", "unless", "required"];
const EXAMPLES: [&str; 5] = ["e g", "eg", "example", "format", "such as"];
const EXCLUSIONS: [&str; 8] = [
    "either",
    "mutually exclusive",
    "exactly one of",
    "only one of",
    "required unless",
    "cannot be used with",
    "cannot be combined with",
    "not both",
];

/// A sentence, and its lower-case words with a space on both sides of each.
struct Sentence<'a> {
    text: &'a str,
    words: String,
}

impl<'a> Sentence<'a> {
    fn new(text: &'a str) -> Self {
        let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|w| !w.is_empty()).collect();
        Self { text, words: format!(" {} ", words.join(" ").to_lowercase()) }
    }

    fn says(&self, phrase: &str) -> bool {
        self.words.contains(&format!(" {phrase} "))
    }

    fn says_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.says(phrase))
    }

    /// The short texts without spaces that stand in quotes or backticks.
    fn quoted(&self) -> impl Iterator<Item = &'a str> {
        let chunks =
            self.text.split([' ', '|']).map(|chunk| chunk.trim_matches(['(', ')', '[', ']', ',', '.', ';', ':']));
        let inside =
            chunks.filter_map(|chunk| Some(chunk.strip_prefix(QUOTES)?.strip_suffix(QUOTES)?.trim_matches(QUOTES)));
        inside.filter(|value| (1..=LONGEST_VALUE).contains(&value.len()))
    }
}

/// `others` are the names of all the operation's arguments.
pub(super) fn hint(name: &str, description: &str, schema: &Schema, others: &[&str]) -> Option<String> {
    let description = plain(&description[..description.floor_char_boundary(4 * TELLING_BYTES)]);
    let is_early = |sentence: &&str| sentence.as_ptr().addr() - description.as_ptr().addr() < TELLING_BYTES;
    let sentences: Vec<_> = sentences(&description).take_while(is_early).map(Sentence::new).collect();
    let forms = schema.element().choices();
    let is_open = |kind| forms.iter().any(|form| (form.is(kind) || form.types.is_empty()) && form.values.is_empty());
    let is_text = is_open(Type::String) && forms.iter().all(|form| form.format.is_none());
    let is_number = is_open(Type::Integer) || is_open(Type::Number);
    let words = Name::new(name);

    let mut hints = vec![];
    if is_text {
        // A list is joined for the caller, whatever its description says of commas.
        let notation = notation(&sentences).filter(|hint| !(schema.is(Type::Array) && hint.ends_with("separated")));
        hints.extend(notation.map(String::from));
        hints.extend(values(&sentences, others, hints.is_empty()));
    }
    if is_number && !forms.iter().any(|form| form.format.as_ref().is_some_and(|format| format.contains("time"))) {
        hints.extend(unit(&words, &sentences));
    }
    if (is_text || is_number) && !words.any(IDS) && !words.mentions("name") {
        hints.extend(sentences.first().and_then(|opening| reference(opening, is_number)).map(String::from));
    }
    hints.extend(excluded(name, &sentences, others).map(|other| format!("or {other}")));
    (!hints.is_empty()).then(|| hints.join(", "))
}

fn notation(sentences: &[Sentence]) -> Option<&'static str> {
    let is_said = |phrase| sentences.iter().any(|sentence| sentence.says(phrase));
    NOTATIONS.into_iter().find(|(phrase, _)| is_said(phrase)).map(|(_, hint)| hint)
}

/// `asc|desc`, or `like owner:branch`.
fn values(sentences: &[Sentence], names: &[&str], wants_example: bool) -> Option<String> {
    sentences.iter().find_map(|sentence| {
        let values: IndexSet<_> =
            sentence.quoted().filter(|value| !matches!(*value, "null" | "true" | "false")).collect();
        let opening = Sentence::new(sentence.text.split(QUOTES).next().unwrap_or(""));
        if opening.says_any(&CONDITIONS) || values.iter().any(|value| names.contains(value)) {
            None
        } else if sentence.says_any(&EXAMPLES) {
            // A plain word shows no form.
            let has_form = |value: &&&str| {
                value.contains(char::is_alphanumeric)
                    && value.contains(|c: char| c.is_ascii_digit() || ":/.*=".contains(c))
            };
            values.iter().find(has_form).filter(|_| wants_example).map(|value| format!("like {value}"))
        } else {
            let is_choice = || QUOTES.iter().any(|quote| sentence.text.contains(&format!(" or {quote}")));
            let is_offer = values.len() > 1 && (opening.says_any(&OFFERS) || is_choice());
            is_offer.then(|| first_few(values.into_iter().map(String::from), MOST_VALUES, "|"))
        }
    })
}

fn unit(name: &Name, sentences: &[Sentence]) -> Option<String> {
    let is_said = |word: &&str| sentences.iter().any(|sentence| sentence.says(word));
    let unit = UNITS.words().find(is_said).filter(|unit| !name.mentions(unit));
    let epoch = EPOCHS.words().find(is_said).map(|_| format!("Unix {}", unit.unwrap_or("time")));
    epoch.or(unit.map(String::from))
}

/// Whether a thing is given by its id. A name is what a model would try anyway.
fn reference(opening: &Sentence, is_number: bool) -> Option<&'static str> {
    // Further on in a text's description, the id is that of something else.
    let reach = if is_number { 24 } else { 8 };
    let words = || opening.words.split_whitespace().take(reach);
    let has_name = words().any(|word| matches!(word, "name" | "names" | "slug" | "path"));
    words().any(|word| IDS.has_any_form(word)).then_some(if has_name { "id or name" } else { "id" })
}

/// Another argument that is given in place of this one.
fn excluded<'o>(name: &str, sentences: &[Sentence], others: &[&'o str]) -> Option<&'o str> {
    sentences.iter().filter(|sentence| sentence.says_any(&EXCLUSIONS)).find_map(|sentence| {
        // A plain word may be there as a word, so it counts only in quotes.
        let is_named = |other: &str| {
            let is_identifier = other.contains(|c: char| c == '_' || c.is_uppercase());
            sentence.quoted().any(|value| value == other) || is_identifier && sentence.says(&other.to_lowercase())
        };
        // "Either `a` or `b`" lists values unless this argument is one of the two.
        let is_about_arguments = !sentence.says("either") || sentence.says_any(&[&name.to_lowercase(), "this"]);
        others.iter().copied().find(|other| *other != name && is_about_arguments && is_named(other))
    })
}
