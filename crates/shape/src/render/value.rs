//! Writes one value within a number of characters, as JSON or as a table's cell. Each function returns whether it
//! cut anything.

use std::borrow::Cow;
use std::fmt::Write;

use crate::json::{Joined, Kind, Node, escape, is_literal, write_string};
use crate::mark::{Mark, OPENING};
use crate::rank::values::is_indivisible;

/// Characters that may overrun the room: to finish a word, or because a mark would cost as much as they do.
const SLACK: usize = 16;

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

/// Appends `node` as JSON. A long string ends in a mark, and a long array or object in a mark of its own.
pub(crate) fn write_json(out: &mut String, node: Node, room: usize) -> bool {
    let end = out.len().saturating_add(room);
    let (mut cut, mut shown) = (false, 0);
    match node.kind() {
        Kind::String => {
            let (kept, left) = shorten(node, room);
            write_quoted(out, &kept, left);
            return left > 0;
        }
        Kind::Array => {
            let mut array = Joined::array(out);
            for item in node.items() {
                let out = array.item();
                if shown > 0 && out.len() > end {
                    write_quoted(out, "", node.len() - shown);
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
    let (kept, left) = shorten(node, room);
    write_text(out, &kept, left, place);
    left > 0
}

/// What a string says, if that would read as a number, `true`, `false` or `null` without quotes.
pub(crate) fn quoted_literal(node: Node<'_>) -> Option<&str> {
    node.raw().strip_prefix('"')?.strip_suffix('"').filter(|text| is_literal(text))
}

/// Appends a field's name as a cell.
pub(crate) fn write_name(out: &mut String, name: &str, place: Place) {
    if name.ends_with(OF_STRINGS) { write_string(out, name) } else { write_text(out, name, 0, place) }
}

fn write_text(out: &mut String, text: &str, left: usize, place: Place) {
    let misleads = match place {
        Place::First => text.contains(": "),
        Place::Later => false,
        Place::Note => text.contains(|c: char| c.is_whitespace() || matches!(c, '=' | ',')),
    };
    let is_padded = text.starts_with(char::is_whitespace) || (left == 0 && text.ends_with(char::is_whitespace));
    let reads_as_json = text.is_empty() || text.starts_with(['"', '[', '{']) || is_literal(text);
    if misleads || is_padded || reads_as_json || text.contains(OPENING) {
        return write_quoted(out, text, left);
    }
    text.chars().for_each(|character| escape(out, character));
    write_mark(out, left);
}

/// Appends a JSON string, with a mark before its closing quote if anything is `left`.
pub(crate) fn write_quoted(out: &mut String, text: &str, left: usize) {
    write_string(out, text);
    out.pop();
    write_mark(out, left);
    out.push('"');
}

fn write_mark(out: &mut String, left: usize) {
    if left > 0 {
        let _ = write!(out, "{}", Mark(left));
    }
}

/// The start of a string, and how many characters are left.
fn shorten(string: Node<'_>, room: usize) -> (Cow<'_, str>, usize) {
    let longest = room.saturating_add(SLACK);
    if string.raw().len() <= longest || is_indivisible(string) || string.chars().nth(longest).is_none() {
        return (string.text(), 0);
    }
    let within = string.chars().take(longest).enumerate();
    let kept: String = within.take_while(|&(at, c)| at < room || c.is_ascii_alphabetic()).map(|(_, c)| c).collect();
    let left = string.char_count() - kept.chars().count();
    (kept.into(), left)
}
