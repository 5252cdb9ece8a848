//! Tells reads from writes. The method is not enough: RPC-style APIs change things with GET.
//!
//! The name, the path and the summary each give a weight, which is positive when it speaks of a change. No one of them
//! can be trusted alone: names are generated, summaries are pasted, and many verbs are also the names of things.

use apilens_words::verbs::{self, Action, Usage, Verb};
use apilens_words::{Vocabulary, split, words};

/// The least sum of weights that makes a write.
const WRITE: i32 = 2;

const NAME_READS: i32 = -4;
const NAME_MAY_CHANGE: i32 = 2;
const NAME_CHANGES: i32 = 6;

/// As `/search` does.
const PATH_READS: i32 = -3;
/// As `/stop` is. It needs the summary to agree.
const PATH_MAY_BE_VERB: i32 = 1;
/// As `/updateProfile` is.
const PATH_MAY_BE_CALL: i32 = 2;
/// As `/delete-requests` does.
const PATH_OPENS_WITH_CHANGE: i32 = 5;
/// As `/deleteUser` is.
const PATH_IS_CALL: i32 = 6;
/// As `/delete` is. It outweighs all else.
const PATH_IS_VERB: i32 = 9;

const SUMMARY_READS: i32 = -3;
const SUMMARY_MAY_CHANGE: i32 = 1;
const SUMMARY_CHANGES: i32 = 4;
/// It outweighs a name that reads.
const SUMMARY_DESTROYS: i32 = 6;

/// Words that stand before the verb of a name.
const BEFORE_VERB: Vocabulary = Vocabulary::new("do api admin batch bulk mass force hard soft permanently");
/// Words that lead up to the verb of a summary: "This endpoint will delete", "Allows you to remove".
const LEAD_IN: Vocabulary = Vocabulary::new(
    "this the endpoint method call operation request api service will can be is use used allows lets you to deprecated \
     beta",
);
/// A word before one of these is a verb.
const DETERMINERS: Vocabulary = Vocabulary::new("a an the all every everything this your one");

pub(super) fn is_read(method: &str, path: &str, id: &str, summary: &str) -> bool {
    if !matches!(method, "GET" | "HEAD" | "QUERY") {
        return false;
    }
    if let Some(action) = named_action(path) {
        return from_verb(action).first().is_some_and(|word| verbs::is_read(word));
    }
    name_weight(method, path, id) + path_weight(path) + summary_weight(summary) < WRITE
}

/// The value of an `Action=` that stands in the path's own query or fragment.
fn named_action(path: &str) -> Option<&str> {
    let mut pairs = path.split(['?', '#', '&']).skip(1).filter_map(|pair| pair.split_once('='));
    pairs.find(|(name, _)| name.eq_ignore_ascii_case("action")).map(|(_, action)| action)
}

/// How surely a word is a verb that changes things.
fn change(verb: Option<Verb>) -> Option<Usage> {
    verb.filter(|verb| !verb.action.is_read() && verb.usage != Usage::Request).map(|verb| verb.usage)
}

/// The words of an identifier from its verb on, if it has one.
fn from_verb(identifier: &str) -> Vec<String> {
    words(identifier).into_iter().skip_while(|word| BEFORE_VERB.has(word)).collect()
}

fn name_weight(method: &str, path: &str, id: &str) -> i32 {
    // In `repos/delete`, `Repos_Delete` and `deleteRepo` alike, a verb leads one of the parts.
    let parts = own_name(method, path, id).split(['/', '.', '_', ':', ' ']);
    let leads: Vec<_> = parts.filter_map(|part| from_verb(part).into_iter().next()).collect();
    let (Some(first), Some(last)) = (leads.first(), leads.last()) else { return 0 };
    let ends = [first, last].map(|lead| change(Verb::of(lead)));
    if ends[0] == Some(Usage::Verb) && !verbs::is_read(last) {
        NAME_CHANGES
    } else if leads.iter().any(|lead| verbs::is_read(lead)) {
        NAME_READS
    } else if ends[1] == Some(Usage::Verb) {
        NAME_CHANGES
    } else if ends.contains(&Some(Usage::AlsoNoun)) {
        NAME_MAY_CHANGE
    } else {
        0
    }
}

/// An id without the method and path that generators add, whose `get` says nothing of what is done.
fn own_name<'a>(method: &str, path: &str, id: &'a str) -> &'a str {
    // FastAPI's form is `{function}{path}_{method}`.
    let route = format!("{path}_{}", method.to_ascii_lowercase()).replace(|c: char| !c.is_alphanumeric(), "_");
    let own = id.strip_suffix(&route).or_else(|| id.strip_prefix(method)?.strip_prefix('_'));
    own.unwrap_or(id)
}

fn path_weight(path: &str) -> i32 {
    let literal = path.split(['?', '#']).next().unwrap_or("").rsplit('/');
    let segment = literal.map(|part| part.rsplit('}').next().unwrap_or("")).find(|part| !part.is_empty()).unwrap_or("");
    let segment = [".json", ".xml", ".php"].iter().fold(segment, |segment, ending| segment.trim_end_matches(ending));
    let call = segment.rsplit(['.', ':']).next().unwrap_or("");
    let is_call = call.len() < segment.len() || call.contains(char::is_uppercase);
    let words = from_verb(call);
    let is_alone = words.iter().skip(1).all(|word| DETERMINERS.has(word));
    match words.first().and_then(|word| change(Verb::of(word))) {
        Some(Usage::Verb) if is_alone => PATH_IS_VERB,
        Some(Usage::Verb) if is_call => PATH_IS_CALL,
        Some(Usage::Verb) => PATH_OPENS_WITH_CHANGE,
        Some(_) if is_call => PATH_MAY_BE_CALL,
        Some(_) if is_alone => PATH_MAY_BE_VERB,
        None if is_alone && words.first().is_some_and(|word| verbs::is_read(word)) => PATH_READS,
        _ => 0,
    }
}

fn summary_weight(summary: &str) -> i32 {
    let is_adverb = |word: &str| word.ends_with("ly") && Verb::of(word).is_none();
    let leads_in = |word: &String| LEAD_IN.has(word) || BEFORE_VERB.has(word) || is_adverb(word);
    let mut words = split(summary).map(str::to_lowercase).skip_while(leads_in);
    let Some(verb) = words.next().and_then(|word| Verb::of_any_person(&word)) else { return 0 };
    let has_object = words.next().is_some_and(|word| DETERMINERS.has(&word));
    match change(Some(verb)) {
        None if verb.action.is_read() => SUMMARY_READS,
        None => 0,
        Some(Usage::AlsoNoun) if !has_object => SUMMARY_MAY_CHANGE,
        Some(_) if verb.action == Action::Delete => SUMMARY_DESTROYS,
        Some(_) => SUMMARY_CHANGES,
    }
}
