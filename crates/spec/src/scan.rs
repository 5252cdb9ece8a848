//! Passes over valid JSON that look only at its brackets, commas and strings, which is twice as quick as parsing it.

use std::ops::Range;

use crate::json::Json;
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
                let Some(found) = json.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) else { return };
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
pub(crate) struct Member<'a> {
    pub level: usize,
    pub key: Json<'a>,
    pub value: Json<'a>,
}

/// The members of the first `levels` levels of valid JSON in text order, unless it nests too deeply.
/// Going level by level would read a large document once for each.
pub(crate) fn upper_members(json: &str, levels: usize, limits: Limits) -> Result<Vec<Member<'_>>, Error> {
    let mut members: Vec<Member> = vec![];
    // The members that the scan is inside, each with the end of its key.
    let mut open: Vec<(usize, usize)> = vec![];
    let (mut depth, mut deepest, mut objects) = (0, 0, 0);
    scan(json.as_bytes(), |byte, place| {
        let is_in_reach = depth == objects && depth <= levels;
        match byte {
            b'"' if is_in_reach && open.len() < depth => {
                open.push((members.len(), place.end));
                members.push(Member { level: depth - 1, key: Json(&json[place]), value: Json("null") });
            }
            b'"' => {}
            b'{' | b'[' => {
                objects += usize::from(byte == b'{' && depth == objects);
                depth += 1;
                deepest = deepest.max(depth);
            }
            _ => {
                if open.len() == depth
                    && let Some((index, key_end)) = open.pop()
                {
                    members[index].value = after_key(&json[key_end..place.start]);
                }
                depth = depth.saturating_sub(usize::from(byte != b','));
                objects = objects.min(depth);
            }
        }
    });
    if deepest > limits.nesting { Err(Error::TooDeep(limits.nesting)) } else { Ok(members) }
}
