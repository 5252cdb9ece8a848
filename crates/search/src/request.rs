//! Reads a query as a sentence: what part each word plays, and what is to be done.

use apilens_words::Vocabulary;
use apilens_words::verbs::{Action, Usage, Verb, is_plain};

use crate::words::{self, Script};

/// Words past these are ignored, which bounds the work for a pasted document.
const MOST_WORDS: usize = 64;

pub const DETERMINERS: Vocabulary = Vocabulary::new("a an the this that these my our me all someone up");
pub const QUESTIONS: Vocabulary =
    Vocabulary::new("what when where why how is are am was were has have does do did can");
pub const STATES: Vocabulary = Vocabulary::new(
    "public private active inactive default primary hidden only bigger larger smaller longer shorter faster",
);
/// Words that requests are wrapped in. A document may use them in earnest, so they are indexed.
pub const FILLERS: Vocabulary = Vocabulary::new(
    "me want need called named titled saying something anything now up out off one ones not no don doesn isn longer \
     still many over got way thing things only already another other else more once ever each same particular entire \
     whole everything go goes",
);
pub const TIMES: Vocabulary = Vocabulary::new(
    "today tomorrow yesterday tonight minutes hour hours day days week weeks month months quarter year last ago",
);

/// A query's words, before any index is asked about them.
pub struct Request {
    pub words: Vec<Word>,
    /// What the query says to do. A bare noun phrase says nothing.
    pub action: Option<Action>,
}

pub struct Word {
    /// In lower case.
    pub text: String,
    pub role: Role,
}

/// What a word is there for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It names what the operation is about.
    Subject,
    /// It is a verb such as "get" or "add", which [`Request::action`] already accounts for.
    PlainVerb,
    /// It is a verb that names its own deed, such as "merge" or "close".
    Verb,
    /// It is in the name of an API. Only an index can tell.
    Brand,
    /// It is probably an argument's value: quoted, an id, an address, a name or a time.
    Value,
    /// It only holds the sentence together.
    Filler,
}

impl Request {
    pub fn read(text: &str) -> Self {
        let mut words = split(&words::fold(&text[..text.floor_char_boundary(MOST_WORDS * 32)]));
        words.truncate(MOST_WORDS);
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        if texts.iter().any(|word| Script::of_word(word) != Script::Spaced) {
            return Self { action: unspaced_action(&texts), words };
        }
        let start = preamble(&texts);
        let action = action(&words[start..], &texts[start..]);
        words[..start].iter_mut().for_each(|word| word.role = Role::Filler);
        if let [verb, _, ..] = &mut words[start..]
            && verb.role == Role::Subject
        {
            // An API that has both a list and a search is asked for the one that is named.
            if is_plain(&verb.text) && verb.text != "search" {
                verb.role = Role::PlainVerb;
            } else if action == Some(Action::Perform) || verb.text == "search" {
                verb.role = Role::Verb;
            }
        }
        Self { words, action }
    }
}

fn split(text: &str) -> Vec<Word> {
    const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];
    let mut words: Vec<Word> = Vec::new();
    let mut quoted = false;
    for (position, chunk) in text.split_whitespace().enumerate() {
        quoted |= position > 0 && chunk.starts_with(QUOTES);
        let is_name = words.last().is_some_and(|word| matches!(&*word.text, "called" | "named" | "titled"));
        let is_value = quoted || is_name || (position > 0 && is_literal(chunk));
        for word in words::split(chunk) {
            let text = word.to_lowercase();
            let role = match text.as_str() {
                word if words::is_stop_word(word) || FILLERS.has(word) => Role::Filler,
                word if is_value || (position > 1 && TIMES.has(word)) => Role::Value,
                _ => Role::Subject,
            };
            words.push(Word { text, role });
        }
        quoted &= !chunk.trim_end_matches([',', '.', '?', '!', ')']).ends_with(QUOTES);
    }
    words
}

/// Whether a chunk between spaces is an address, a number or an id, and not a word such as `ipv6` or a path.
fn is_literal(chunk: &str) -> bool {
    let digits = chunk.bytes().filter(u8::is_ascii_digit).count();
    let is_word = digits == 1 && chunk.len() > 1 && chunk.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_address = chunk.contains(['@', '#', '/']) || chunk.trim_matches('.').contains('.');
    chunk.is_ascii() && !chunk.starts_with('/') && (is_address || (digits > 0 && !is_word))
}

/// How many words only lead up to the request.
fn preamble(words: &[&str]) -> usize {
    match words {
        ["i" | "we", "would" | "d", "like", "to", _, ..] => 4,
        ["how", "do" | "can", "i" | "we", _, ..] | ["i" | "we", "want" | "need", "to", _, ..] => 3,
        ["how", "to", _, ..] | ["can" | "could", "you", _, ..] => 2,
        ["please", _, ..] => 1,
        _ => 0,
    }
}

fn action(words: &[Word], texts: &[&str]) -> Option<Action> {
    let stated = match texts {
        ["get", "rid", ..] | ["take" | "tear", "down" | "away" | "off", ..] => Action::Delete,
        ["set" | "spin" | "sign", "up", ..] => Action::Create,
        // "Make a repo private" changes one that there is, and "make a private repo" does not.
        ["make", _, _, .., state] if is_state(state) => Action::Update,
        ["give", "me", ..] | ["pull", "up", ..] | ["find", "out", ..] => Action::Get,
        ["who", "am", ..] => Action::Get,
        ["how", "many", ..] | ["which" | "who", ..] => Action::List,
        [first, ..] if QUESTIONS.has(first) => Action::Get,
        // A first word that may be a noun gives way to a plain verb at the end: "refund list".
        [first, last] | [first, _, last] if is_plain(last) && may_be_noun(first) && !DETERMINERS.has(texts[1]) => {
            Action::of(last)?
        }
        [first, ..] if let Some(action) = Action::of(first) => action,
        [first, second, ..] if first.ends_with("ly") || matches!(*first, "bulk" | "batch") => Action::of(second)?,
        // Any word before "the" is a verb, and the verbs that read are few and known.
        [_, second, ..] if DETERMINERS.has(second) && words[0].role == Role::Subject => Action::Perform,
        // "Comment on an issue" is a request, and "comments on an issue" is not.
        [first, "on" | "to", third, ..] if DETERMINERS.has(third) && !words::is_plural(first) => Action::Perform,
        // Keyword queries can also end with their verb: "issue create".
        [.., last] if texts.len() <= 4 && is_plain(last) => Action::of(last)?,
        _ => return None,
    };
    Some(if stated == Action::Get && is_about_many(&words[1..]) { Action::List } else { stated })
}

/// Whether the object, which ends at the first preposition, is plural: "comments on an issue", not "status of jobs".
pub fn is_about_many(words: &[Word]) -> bool {
    words.iter().take_while(|word| !words::is_preposition(&word.text)).any(|word| {
        let is_plural = word.role == Role::Subject && words::is_plural(&word.text) && word.text != "details";
        is_plural || matches!(&*word.text, "all" | "every")
    })
}

/// These languages build compounds, and Japanese and Korean put the verb last.
fn unspaced_action(words: &[&str]) -> Option<Action> {
    let actions = |word: &&str| match *word {
        // The stems of plain Japanese verbs, which mean other things within a compound.
        "見" => vec![Action::Get],
        "探" => vec![Action::List],
        "作" => vec![Action::Create],
        "変" => vec![Action::Update],
        "消" => vec![Action::Delete],
        _ => words::terms(word).iter().filter_map(|term| Action::of(term)).collect(),
    };
    words.iter().flat_map(actions).reduce(|earlier, later| match (earlier, later) {
        (Action::List, Action::Get) => Action::List,
        _ => later,
    })
}

fn may_be_noun(word: &str) -> bool {
    !is_plain(word) && Verb::of(word).is_none_or(|verb| verb.usage != Usage::Verb)
}

/// Whether a word says how a thing is: `private`, `visible`, `bigger`, `archived`.
fn is_state(word: &str) -> bool {
    STATES.has(word) || word.len() > 5 && ["ed", "ible"].iter().any(|ending| word.ends_with(ending))
}
