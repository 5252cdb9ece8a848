//! Shows the places in a text, or in the values of a body, that hold some words.

use std::cell::OnceCell;
use std::ops::Range;

use crate::json::{Node, write_escaped};
use crate::mark::Mark;
use crate::path;
use crate::render::frame::{Draft, Frame};
use crate::render::listing::fill;
use crate::render::value::{Place, write_name};
use crate::request::Error;
use crate::selection::{ROOT, unrooted};

/// The bytes on each side of a word that are shown with it, and in which the other words must stand. There are more
/// before it, so that a paragraph comes with its own heading and not only with the next one.
const BEFORE: usize = 280;
const AFTER: usize = 160;

/// More words than this are a text, of which the first say enough.
const MOST_WORDS: usize = 16;

/// Where to look.
#[derive(Clone, Copy)]
pub(crate) enum Searched<'a> {
    Text(&'a str),
    Values(Node<'a>),
}

/// The view of the places that hold all of `words`, whatever their case, or failing that any of them.
pub(crate) fn view(frame: &Frame, searched: Searched, words: &str) -> Result<Draft, Error> {
    let mut words: Vec<_> = words.split_whitespace().take(MOST_WORDS).map(lower_case).collect();
    // The longest is likeliest to be rare.
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    let (longest, others) = words.split_first().ok_or(Error::NothingToFind)?;
    let run = |word: &str, others: &[String]| {
        let mut search = Search { frame, word, others, count: 0, lines: Vec::new() };
        match searched {
            Searched::Text(text) => search.text(text, ""),
            Searched::Values(root) => search.value(root, &mut ROOT.to_owned(), ""),
        }
        Some((search.count, search.lines)).filter(|(count, _)| *count > 0)
    };
    let with_all = run(longest, others).map(|found| (found, String::new()));
    let with_one = || words.iter().find_map(|word| Some((run(word, &[])?, format!(" with only {word:?}"))));
    let Some(((count, lines), remark)) = with_all.or_else(|| with_one().filter(|_| !others.is_empty())) else {
        let text = frame.opening("no place has those words", true, None, None).trim_end().to_owned();
        return Ok(frame.clip(Draft { text, lossy: true }));
    };
    let offset = frame.request.offset;
    Error::check_offset(offset, count, "places")?;
    let compose = |shown: usize, lines: &str| {
        let end = offset + shown;
        let extent = format!("places {}-{end} of {count}{remark}", offset + 1);
        let opening = frame.opening(&extent, true, (end < count).then_some(end), None);
        Draft { text: opening + lines.trim_end_matches('\n'), lossy: true }
    };
    let filled = fill(frame.budget, lines.iter().cloned(), 1, compose);
    Ok(filled.unwrap_or_else(|| frame.clip(compose(1, &lines[0]))))
}

/// Lower case that keeps every character at its byte offset.
fn lower_case(text: &str) -> String {
    let lower = |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().map(lower).collect() }
}

struct Search<'s> {
    frame: &'s Frame<'s>,
    word: &'s str,
    /// Words that must stand near it.
    others: &'s [String],
    count: usize,
    /// A line for each place from the request's offset on, for as many as could be shown.
    lines: Vec<String>,
}

impl Search<'_> {
    /// `path` leads to `node` from the root, and `field` is the same without the positions in arrays.
    fn value(&mut self, node: Node, path: &mut String, field: &str) {
        if !node.is_container() {
            let fields = self.frame.request.fields;
            let is_within = |asked: &String| {
                let asked = format!(".{}.", unrooted(asked));
                [field, path].iter().any(|own| format!(".{own}.").contains(&asked))
            };
            if fields.is_empty() || fields.iter().any(is_within) {
                self.text(&node.text(), path);
            }
            return;
        }
        let length = path.len();
        for (index, item) in node.items().enumerate() {
            path.extend([".", &index.to_string()]);
            self.value(item, path, field);
            path.truncate(length);
        }
        for (key, value) in node.members() {
            path.extend([".", &key]);
            self.value(value, path, &path::join(field, &key));
            path.truncate(length);
        }
    }

    fn text(&mut self, text: &str, path: &str) {
        let lower = lower_case(text);
        let mut shown_to = 0;
        let mut position = Position { byte: 0, before: 0, len: OnceCell::new() };
        for (at, word) in lower.match_indices(self.word) {
            if at < shown_to {
                continue;
            }
            let passage = passage(text, at..at + word.len());
            let passage = passage.start.max(shown_to)..passage.end;
            if self.others.iter().all(|other| lower[passage.clone()].contains(other)) {
                shown_to = passage.end;
                self.count += 1;
                if self.count > self.frame.request.offset && self.lines.len() <= self.frame.budget / 8 {
                    self.lines.push(line(text, passage, &mut position, path));
                }
            }
        }
    }
}

/// The text around `word`, in whole lines where they are short enough.
fn passage(text: &str, word: Range<usize>) -> Range<usize> {
    let start = text.floor_char_boundary(word.start.saturating_sub(BEFORE));
    let end = text.ceil_char_boundary(word.end + AFTER);
    let line_start = text[start..word.start].find('\n').filter(|_| start > 0).map(|at| start + at + 1);
    let line_end = text[word.end..end].rfind('\n').filter(|_| end < text.len()).map(|at| word.end + at);
    line_start.unwrap_or(start)..line_end.unwrap_or(end)
}

/// Counts the characters of a text once, however many passages it has.
struct Position {
    byte: usize,
    /// The characters before that byte.
    before: usize,
    len: OnceCell<usize>,
}

/// Such as `$.notes offset=1200: the passage…[+300]`. The path and the offset are those that read on from there.
fn line(text: &str, passage: Range<usize>, position: &mut Position, path: &str) -> String {
    position.before += text[position.byte..passage.start].chars().count();
    position.byte = passage.start;
    let mut line = String::new();
    if !path.is_empty() {
        write_name(&mut line, path, Place::Note);
    }
    if passage.start > 0 || path.is_empty() {
        line.extend([if path.is_empty() { "" } else { " " }, "offset=", &position.before.to_string()]);
    }
    line.push_str(": ");
    write_escaped(&mut line, &text[passage.clone()]);
    if passage.len() < text.len() {
        let len = position.len.get_or_init(|| text.chars().count());
        line.push_str(&Mark(len - position.before - text[passage].chars().count()).to_string());
    }
    line + "\n"
}
