//! Pairs a value that a response hands out with the argument that takes it.

use apilens_words::paging::{Purpose, Role, is_link};
use apilens_words::{Vocabulary, words};
use serde_json::Value;

use crate::controls::Control;

/// `NextRecordName` and `LastEvaluatedKey` go to `StartRecordName` and `ExclusiveStartKey`.
const DIRECTION_WORDS: Vocabulary = Vocabulary::new("x next last evaluated exclusive start starting");
/// Values that look like cursors, and that every answer has.
const BOOKKEEPING: Vocabulary = Vocabulary::new(
    "request trace correlation transaction etag version revision session idempotency sync time timestamp date signature hash sha",
);

/// How surely a value is a cursor for an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    /// Only a try can tell.
    Possible,
    /// It is a cursor, though perhaps one that the last page has too.
    Cursor,
    /// It is the way to the next page.
    Next,
}

/// A field of a response, as it came or as the document declares it.
pub(crate) struct Candidate<'a> {
    pub key: &'a str,
    pub role: Option<Role>,
    pub value: &'a Value,
    pub description: &'a str,
}

impl Candidate<'_> {
    /// How surely `control` takes it, and how many words their names share.
    pub fn fit(&self, control: &Control, is_backward: bool) -> Option<(Certainty, usize)> {
        let (own, theirs) = (words(self.key), words(&control.name));
        let stem =
            |words: &[String]| words.iter().filter(|word| !DIRECTION_WORDS.has(word)).cloned().collect::<String>();
        let has_same_stem = stem(&own) == stem(&theirs) && (!stem(&own).is_empty() || own == theirs);
        let shared =
            own.iter().filter(|word| theirs.contains(word) && *word != "next").count() + usize::from(has_same_stem);
        let leads_on = own.iter().any(|word| word == "next" || word == "evaluated");
        let is_number = apilens_spec::scalar(self.value).parse::<u64>().is_ok();
        let is_next = self.role == Some(Role::Next);

        let certainty = match control.purpose {
            Some(Purpose::Before) if is_backward && self.role == Some(Role::Previous) => Certainty::Cursor,
            Some(Purpose::Size | Purpose::Before) => return None,
            Some(Purpose::After) if is_backward => return None,
            _ if self
                .role
                .is_some_and(|role| !matches!(role, Role::Next | Role::Cursor | Role::Offset | Role::PageNumber)) =>
            {
                return None;
            }
            Some(Purpose::PageNumber | Purpose::Offset) => match () {
                () if is_next && (shared > 0 || is_number && own == ["next"]) => Certainty::Next,
                // A counter that comes back as opaque text is a cursor under another name.
                () if has_same_stem && !is_number => Certainty::Next,
                () => return None,
            },
            _ if is_number && matches!(self.role, Some(Role::Offset | Role::PageNumber)) && !has_same_stem => {
                return None;
            }
            _ if self.is_described_for(control) => {
                if self.role == Some(Role::Cursor) {
                    Certainty::Cursor
                } else {
                    Certainty::Next
                }
            }
            Some(Purpose::Cursor | Purpose::After) => match () {
                // The number of the next page is no cursor.
                () if is_next && (shared > 0 || !own.iter().any(|word| word == "page") || !is_number) => {
                    Certainty::Next
                }
                () if leads_on && has_same_stem => Certainty::Next,
                () if has_same_stem && own.len() <= theirs.len() + 1 && !leads_from_row(&own)
                    || self.role == Some(Role::Cursor) =>
                {
                    Certainty::Cursor
                }
                () if control.purpose == Some(Purpose::Cursor) && self.is_opaque() => Certainty::Possible,
                () => return None,
            },
            None if self.role.is_some() && shared > 0 => Certainty::Cursor,
            // Text that is given as `from` or `start` names a place.
            None if is_next && self.is_opaque() && Purpose::of_vague_name(&control.name) == Some(Purpose::Offset) => {
                if Purpose::is_about_time(&control.description) {
                    Certainty::Possible
                } else {
                    Certainty::Cursor
                }
            }
            None if has_same_stem && !self.is_bookkeeping() && (leads_on || !is_plain_word(self.value)) => {
                Certainty::Possible
            }
            None if self.role.is_some() && !control.is_number() && self.is_opaque() => Certainty::Possible,
            None => return None,
        };
        Some((certainty, shared))
    }

    /// Whether the description of either names the other, in the words of paging.
    fn is_described_for(&self, control: &Control) -> bool {
        let is_about_paging = |text| Purpose::of_description(text, false).is_some();
        // An ordinary word such as `page` or `results` is in many a description without naming a field.
        let names = |text: &str, name: &str| {
            let is_distinct = words(name).len() > 1
                || self.is_opaque()
                || ['`', '"', '\''].iter().any(|quote| text.contains(&format!("{quote}{name}{quote}")));
            is_distinct && text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
        };
        names(&control.description, self.key) && is_about_paging(&control.description)
            || names(self.description, &control.name) && is_about_paging(self.description)
    }

    /// Whether it looks like a token that only the API can read.
    pub fn is_opaque(&self) -> bool {
        const SHORTEST: usize = 8;
        let is_token = |text: &str| text.len() >= SHORTEST && !text.contains(' ') && !is_link(text);
        let is_id = words(self.key).last().is_some_and(|word| word == "id") && self.role.is_none();
        self.value.as_str().is_some_and(is_token) && !is_plain_word(self.value) && !is_id && !self.is_bookkeeping()
    }

    fn is_bookkeeping(&self) -> bool {
        let words = words(self.key);
        words.iter().any(|word| BOOKKEEPING.has(word)) || is_date(self.value)
    }
}

/// `last_id` is on every page, and is followed as the last row's id is.
fn leads_from_row(words: &[String]) -> bool {
    words.first().is_some_and(|word| word == "last") && words.last().is_some_and(|word| word == "id")
}

/// Whether a value is a word or a few, as the echo of a filter is: `open`, `created_at`, `drive#fileList`.
fn is_plain_word(value: &Value) -> bool {
    let is_word = |word: &str| word.len() > 1 && word.chars().all(char::is_alphabetic);
    value.as_str().is_some_and(|text| !text.ends_with('=') && apilens_words::split(text).all(is_word))
}

pub(crate) fn is_date(value: &Value) -> bool {
    value.as_str().is_some_and(|text| {
        matches!(text.as_bytes(), [b'1' | b'2', b'0'..=b'9', _, _, b'-', b'0' | b'1', _, b'-', b'0'..=b'3', ..])
    })
}
