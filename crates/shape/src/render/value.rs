//! Writes one value within a number of characters, as JSON or as a table's cell. Each function returns whether it
//! cut anything.

use std::borrow::Cow;
use std::fmt::Write;

use crate::json::{Joined, Kind, Node, is_literal, quote, write_escaped, write_string};
use crate::mark::{Encoding, Mark, OPENING};
use crate::rank::values::is_indivisible;

/// Characters that may overrun the room: to finish a word, or because a mark would cost as much as they do.
const SLACK: usize = 16;

/// With less room, the start of a text needs all of it.
pub(crate) const LEAST_ROOM_FOR_END: usize = 100;

/// Follows the name of a column of strings that look like numbers, and spares each of them its quotes.
pub(crate) const OF_STRINGS: &str = " (string)";

/// Where a cell stands, which decides what in it could be misread.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// It starts a line, as notes do.
    First,
    Later,
    /// In a note, among others that spaces separate.
    Note,
}

/// A line of a table, with its line break. `write` appends the cell for each of `columns`.
pub(crate) fn line<C>(columns: impl IntoIterator<Item = C>, mut write: impl FnMut(&mut String, C, Place)) -> String {
    let mut line = String::with_capacity(256);
    for (index, column) in columns.into_iter().enumerate() {
        line.push_str(if index > 0 { "\t" } else { "" });
        write(&mut line, column, if index == 0 { Place::First } else { Place::Later });
    }
    line + "\n"
}

/// Appends `node` as JSON. A long string, array or object has a mark for what it lost.
pub(crate) fn write_json(out: &mut String, node: Node, room: usize) -> bool {
    let end = out.len().saturating_add(room);
    let (mut cut, mut shown) = (false, 0);
    match node.kind() {
        Kind::String => {
            let excerpt = Excerpt::of(node, room);
            excerpt.write_quoted(out);
            return excerpt.left > 0;
        }
        Kind::Array => {
            let mut array = Joined::array(out);
            for item in node.items() {
                let out = array.item();
                if shown > 0 && out.len() > end {
                    write_lost_items(out, node.len() - shown);
                    return true;
                }
                cut |= write_json(out, item, inner_room(end, out));
                shown += 1;
            }
        }
        Kind::Object => {
            let mut object = Joined::object(out);
            for (key, value) in node.members() {
                if (shown > 0 && object.position() > end) || key.len() > room.max(256) {
                    object.mark_lost(node.len() - shown);
                    return true;
                }
                let out = object.member(&key);
                cut |= write_json(out, value, inner_room(end, out));
                shown += 1;
            }
        }
        Kind::Null | Kind::Bool | Kind::Number => out.push_str(node.raw()),
    }
    cut
}

/// What is left of the room, but enough to tell what a value is.
fn inner_room(end: usize, out: &str) -> usize {
    end.saturating_sub(out.len()).max(2 * SLACK)
}

/// Appends `node` as a cell: a string bare where that is unambiguous, and anything else as JSON.
pub(crate) fn write_cell(out: &mut String, node: Node, room: usize, place: Place) -> bool {
    if node.kind() != Kind::String {
        return write_json(out, node, room);
    }
    let excerpt = Excerpt::of(node, room);
    excerpt.write_cell(out, place);
    excerpt.left > 0
}

/// What a string says, if that would read as a number, `true`, `false` or `null` without quotes.
pub(crate) fn quoted_literal(node: Node<'_>) -> Option<&str> {
    node.raw().strip_prefix('"')?.strip_suffix('"').filter(|text| is_literal(text))
}

/// Appends a field's name as a cell.
pub(crate) fn write_name(out: &mut String, name: &str, place: Place) {
    if name.ends_with(OF_STRINGS) { write_string(out, name) } else { Excerpt::whole(name).write_cell(out, place) }
}

/// Appends the item that stands for the last `count` items of an array.
pub(crate) fn write_lost_items(out: &mut String, count: usize) {
    let _ = write!(out, "\"{}\"", Mark(count));
}

/// The start and the end of a string, and how many characters are left out between them.
struct Excerpt<'a> {
    start: Cow<'a, str>,
    left: usize,
    end: String,
}

impl<'a> Excerpt<'a> {
    fn whole(text: impl Into<Cow<'a, str>>) -> Self {
        Self { start: text.into(), left: 0, end: String::new() }
    }

    fn of(string: Node<'a>, room: usize) -> Self {
        let room = room.saturating_add(Encoding::marked_in(&string.raw()[1..]).map_or(0, |from| from.mark().len()));
        let longest = room.saturating_add(SLACK);
        if string.raw().len() <= longest || is_indivisible(string) || string.chars().nth(longest).is_none() {
            return Self::whole(string.text());
        }
        // Logs, notes and letters often close with what they come to.
        let for_end = if room >= LEAST_ROOM_FOR_END { room / 3 } else { 0 };
        let within = string.chars().take(longest - for_end).enumerate();
        let start: String =
            within.take_while(|&(at, c)| at < room - for_end || c.is_ascii_alphabetic()).map(|(_, c)| c).collect();
        let mut end = if for_end > 0 { string.last_chars(for_end) } else { String::new() };
        end.drain(..end.find(' ').filter(|&space| space < SLACK).unwrap_or(0));
        let left = string.char_count() - start.chars().count() - end.chars().count();
        Self { start: start.into(), left, end }
    }

    fn write_cell(&self, out: &mut String, place: Place) {
        let Self { start, left, end } = self;
        let misleads = |text: &str| match place {
            _ if !text.is_ascii() && text.contains(OPENING) => true,
            Place::First => text.contains(": "),
            Place::Later => false,
            Place::Note => text.contains(|c: char| c.is_whitespace() || matches!(c, '=' | ',')),
        };
        let last: &str = if *left == 0 { start } else { end };
        let is_padded = start.starts_with(char::is_whitespace) || last.ends_with(char::is_whitespace);
        let reads_as_json = start.is_empty() || start.starts_with(['"', '[', '{']) || is_literal(start);
        if misleads(start) || (*left > 0 && misleads(end)) || is_padded || reads_as_json {
            return self.write_quoted(out);
        }
        write_escaped(out, start);
        if *left > 0 {
            let _ = write!(out, "{}", Mark(*left));
            write_escaped(out, end);
        }
    }

    fn write_quoted(&self, out: &mut String) {
        write_string(out, &self.start);
        if self.left > 0 {
            out.pop();
            let _ = write!(out, "{}{}", Mark(self.left), &quote(&self.end)[1..]);
        }
    }
}
