//! What names and descriptions say, read from general habits of English.

use apilens_spec::prose::first_sentence;
use apilens_words::verbs::{self, Action};
use apilens_words::words;

const VAGUE_ARGUMENTS: &str = "id ids uid user q s t n k v p data value val item obj object thing input info param \
    params arg args payload str num flag opt opts tmp foo";
const VAGUE_TOOLS: &str =
    "get set list do run call exec execute process handle handler invoke tool helper util main data info thing stuff";
const BOUNDS: &str = "limit page pages pagesize perpage offset cursor marker continuation maxresults";
/// These bound a list only by themselves or beside each other: `max_count` does, and `max_price` does not.
const WEAK_BOUNDS: &str = "skip top max count size rows first last take after next num budget";
const BESIDE_BOUNDS: &str = "query body start starting token results items records keys id";
const SAYS_WHEN: &str = "used useful when whenever before after instead prefer unless if lets allows enables helps";
const SAYS_RESULT: &str =
    "return returns returned returning responds response result results output outputs gives yields";
const SMALL_WORDS: &str = "a an the of to for and with by is this it its in on all";
/// Words after which allowed values follow, and words that may stand between.
const BEFORE_VALUES: &str = "values options choices either be";
const FILLERS: &str = "are is one of the following either any set to";
/// After these, the rest of a sentence gives examples, a pattern or a condition.
const BEFORE_OTHER_LISTS: &str = "example examples e.g eg like such include includes including instance format when if";

pub fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

fn prose_words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub fn mentions(text: &str, name: &str) -> bool {
    prose_words(text).any(|word| word.eq_ignore_ascii_case(name))
}

/// The name without the `query.` or `body.` that tells it from a namesake.
pub fn is_vague_argument(name: &str) -> bool {
    let place = name.split_once('.').filter(|(place, _)| is_among("path query header cookie body", place));
    let bare = place.map_or(name, |(_, bare)| bare);
    is_among(VAGUE_ARGUMENTS, bare.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(bare))
}

pub fn is_vague_tool(name: &str) -> bool {
    words(name).iter().all(|word| is_among(VAGUE_TOOLS, word.trim_end_matches(|c: char| c.is_ascii_digit())))
}

/// Whether an argument limits how much comes back.
pub fn is_bound(name: &str) -> bool {
    let words = words(name);
    let has = |list| words.iter().any(|word| is_among(list, word));
    has(BOUNDS)
        || has(WEAK_BOUNDS) && words.iter().all(|word| is_among(WEAK_BOUNDS, word) || is_among(BESIDE_BOUNDS, word))
}

pub fn is_one_sentence(text: &str) -> bool {
    first_sentence(text, usize::MAX).len() == text.len()
}

/// The rules that look for English words say nothing of other text.
fn is_english(text: &str) -> bool {
    let (letters, words) = (text.chars().filter(|c| c.is_alphabetic()), prose_words(text));
    5 * letters.clone().filter(|c| !c.is_ascii()).count() < letters.count()
        && (words.clone().count() < 12 || words.filter(|word| word.len() > 2).any(|word| is_among(SMALL_WORDS, word)))
}

pub fn is_silent_on_use(text: &str) -> bool {
    let mut pairs = [""].into_iter().chain(prose_words(text)).zip(prose_words(text));
    // "You need a token to use this" says nothing of when.
    is_english(text)
        && !pairs.any(|(earlier, word)| is_among(SAYS_WHEN, word) || is_among("use", word) && earlier != "to")
}

pub fn is_silent_on_result(text: &str) -> bool {
    is_english(text) && !prose_words(text).any(|word| is_among(SAYS_RESULT, word))
}

/// What is left of a name or a summary without its spelling, small words and choice among synonyms.
pub fn gist(text: &str) -> Vec<String> {
    let telling = words(text).into_iter().filter(|word| !is_among("a an the of for by", word));
    let usual = |word: String| {
        let stem = word.strip_suffix('s').unwrap_or(&word);
        // A list and a search of the same thing are two tools.
        let action = Action::of(stem).filter(|_| verbs::is_plain(stem) && stem != "list");
        action.map_or(word, |action| format!("{action:?}"))
    };
    telling.map(usual).collect()
}

/// The values that a description gives as the only ones: ``One of `a`, `b` or `c` `` and `Order: asc or desc.`
pub fn listed_values(text: &str) -> Option<Vec<&str>> {
    let tokens: Vec<_> =
        text.split_inclusive([' ', ',', '|']).map(str::trim).filter(|token| !token.is_empty()).collect();
    let bare = |at: usize| tokens[at].trim_matches(|c: char| !c.is_alphanumeric());
    let (mut is_cued, mut is_aside, mut at) = (false, false, 0);
    while at < tokens.len() {
        let is_filler = is_cued && is_among(FILLERS, bare(at)) && !is_quoted(tokens[at]);
        let (values, length) = if is_filler { (vec![], 0) } else { list_at(&tokens[at..], is_cued || at == 0) };
        if values.len() > 1 && !is_aside {
            return Some(values);
        }
        at += length.max(1);
        let (token, word) = (tokens[at - 1], bare(at - 1));
        let is_one_of = word == "of" && at > 1 && is_among("one any more", bare(at - 2));
        is_cued = is_filler || is_one_of || is_among(BEFORE_VALUES, word) || token.ends_with(':');
        is_aside = (is_among(BEFORE_OTHER_LISTS, word) || is_aside) && !ends_clause(token, word);
    }
    None
}

fn ends_clause(token: &str, word: &str) -> bool {
    token.ends_with('.') && word != "e.g" || token.ends_with(':') && word == "format"
}

fn is_quoted(token: &str) -> bool {
    token.trim_start_matches(['(', '[']).starts_with(['`', '"', '\'', '“'])
}

/// The single words with commas, bars or `or` between them that `tokens` open with, and how many tokens they take.
///
/// Quoted words count after a cue or when they are a whole sentence's end with `or`. Bare ones need a cue, and must end
/// their sentence: "may be empty or contain a slash" lists nothing.
fn list_at<'a>(tokens: &[&'a str], is_cued: bool) -> (Vec<&'a str>, usize) {
    let are_quoted = is_quoted(tokens[0]);
    let (mut values, mut has_or, mut is_closed, mut wants_value, mut length) = (vec![], false, false, true, 0);
    for token in tokens {
        let value = token.trim_matches(|c: char| "`\"'“”()[],|.;".contains(c));
        if !values.is_empty() && matches!(*token, "or" | "and" | "|") {
            (has_or, wants_value) = (has_or || *token != "and", true);
        } else if wants_value && is_quoted(token) == are_quoted && is_literal(value) {
            values.push(value);
            (has_or, wants_value) = (has_or || token.ends_with('|'), token.ends_with([',', '|']));
            is_closed = token.ends_with(['.', ')', ']', ';']);
        } else {
            break;
        }
        length += 1;
        if is_closed {
            break;
        }
    }
    let ends_sentence = is_closed || length == tokens.len();
    let is_list = match are_quoted {
        true => is_cued || has_or && ends_sentence,
        // "Can be updated or deleted" has verbs.
        false if values.len() == 2 && values.iter().all(|value| value.ends_with("ed")) => false,
        false => is_cued && ends_sentence && (has_or || values.len() > 2),
    };
    let is_complete = !values.iter().any(|value| is_among("etc more less higher later null empty omitted", value));
    (if is_list && is_complete { values } else { vec![] }, length)
}

fn is_literal(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.:/".contains(c)) && !word.ends_with(':')
}
