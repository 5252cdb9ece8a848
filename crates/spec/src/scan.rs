//! Passes over valid JSON that look only at its brackets, commas and strings, which is twice as quick as parsing it.

use std::ops::Range;

use crate::document::Span;
use crate::json::{Json, Object};
use crate::{Error, Limits};

/// Calls `visit` with the first byte and the place of each bracket, comma and string.
fn scan(json: &[u8], mut visit: impl FnMut(u8, Range<usize>)) {
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'{' | b'[' | b'}' | b']' | b',' => {}
            b'"' => loop {
                let Some(found) = json.get(at..).and_then(quote_or_backslash) else { return };
                at += found + 1;
                if json[at - 1] == b'"' {
                    break;
                }
                at += 1;
            },
            _ => continue,
        }
        visit(byte, start..at);
    }
}

/// Most strings are short, and end before a search that suits long ones would have begun.
#[inline(always)]
fn quote_or_backslash(text: &[u8]) -> Option<usize> {
    const EACH_BYTE: u128 = u128::MAX / 255;
    if let Some(opening) = text.first_chunk().copied().map(u128::from_le_bytes) {
        // Subtracting sets the high bit of the first byte that has become zero.
        let marks = |byte: u8| (opening ^ (EACH_BYTE * u128::from(byte))).wrapping_sub(EACH_BYTE);
        let found = (marks(b'"') | marks(b'\\')) & !opening & (EACH_BYTE * 0x80);
        if found != 0 {
            return Some(found.trailing_zeros() as usize / 8);
        }
    }
    memchr::memchr2(b'"', b'\\', text)
}

/// Calls `visit` with each item of an array or member of an object, and the length of the first string in it.
pub(crate) fn children<'a>(json: &'a str, mut visit: impl FnMut(&'a str, usize)) {
    let (mut depth, mut start, mut first_string_end) = (0_usize, 1, None);
    scan(json.as_bytes(), |byte, place| match byte {
        b'"' => first_string_end = first_string_end.or(Some(place.end)),
        b'{' | b'[' => depth += 1,
        _ => {
            if depth == 1 {
                let child = json[start..place.start].trim_ascii_start();
                let child_start = place.start - child.len();
                if !child.is_empty() {
                    visit(child.trim_ascii_end(), first_string_end.take().map_or(0, |end| end - child_start));
                }
                start = place.end;
            }
            depth = depth.saturating_sub(usize::from(byte != b','));
        }
    });
}

/// The value in what follows a member's key.
pub(crate) fn after_key(rest: &str) -> Json<'_> {
    Json(rest.trim_ascii().trim_start_matches(':').trim_ascii_start())
}

/// A member of the root object (at level 0), or of an object within such members.
pub(crate) struct Member {
    pub level: usize,
    pub key: Span,
    pub value: Span,
}

/// The objects whose members [`upper_members`] has found, which need not be scanned again.
pub(crate) struct UpperObjects<'a> {
    pub json: &'a str,
    pub members: &'a [Member],
}

impl<'a> UpperObjects<'a> {
    /// The same as [`Json::object`], for any `node` of the text.
    pub fn object(&self, node: Json<'a>) -> Object<'a> {
        let span = Span::of(node, self.json);
        let (before, after) = self.members.split_at(self.members.partition_point(|it| it.key.start < span.start));
        let Some(holder) = before.last().filter(|holder| holder.value == span) else { return node.object() };
        let within = after.iter().take_while(|member| member.level > holder.level);
        let own = within.filter(|member| member.level == holder.level + 1);
        let object: Object = own.map(|member| (member.key.within(self.json), member.value.within(self.json))).collect();
        // It may lie on the last level that was scanned.
        if object.len() == 0 { node.object() } else { object }
    }
}

/// The members of the first `levels` levels of valid JSON in text order, unless it nests too deeply.
/// Going level by level would read a large document once for each.
pub(crate) fn upper_members(json: &str, levels: usize, limits: Limits) -> Result<Vec<Member>, Error> {
    let mut members: Vec<Member> = vec![];
    // The members that the scan is inside.
    let mut open: Vec<usize> = vec![];
    let (mut depth, mut deepest, mut objects) = (0, 0, 0);
    scan(json.as_bytes(), |byte, place| {
        let is_in_reach = depth == objects && depth <= levels;
        match byte {
            b'"' if is_in_reach && open.len() < depth => {
                let key = Span { start: place.start, end: place.end };
                open.push(members.len());
                members.push(Member { level: depth - 1, key, value: key });
            }
            b'"' => {}
            b'{' | b'[' => {
                objects += usize::from(byte == b'{' && depth == objects);
                depth += 1;
                deepest = deepest.max(depth);
            }
            _ => {
                if open.len() == depth
                    && let Some(member) = open.pop().map(|index| &mut members[index])
                {
                    member.value = Span::of(after_key(&json[member.key.end..place.start]), json);
                }
                depth = depth.saturating_sub(usize::from(byte != b','));
                objects = objects.min(depth);
            }
        }
    });
    if deepest > limits.nesting { Err(Error::TooDeep(limits.nesting)) } else { Ok(members) }
}
