//! Shows a stretch of long text as it is, after a blank line that ends the notes.

use super::frame::{Draft, Frame};
use crate::mark::Mark;
use crate::rank::plan::fit_allowance;
use crate::request::Error;
use crate::tokens::{fits, head, most_bytes, tail};

/// The view of `text` from the request's offset. The first view of a text that does not fit also shows its end.
pub(crate) fn view(frame: &Frame, text: &str) -> Result<Draft, Error> {
    let (offset, len) = (frame.request.offset, text.chars().count());
    Error::check_offset(offset, len, "characters")?;
    let rest = text.char_indices().nth(offset).map_or("", |(at, _)| &text[at..]);
    // Few texts have more bytes to a token than this, and one that has only takes more calls to read.
    let window = most_bytes(frame.budget) / 8;
    let shows_end = offset == 0 && frame.request.fields.is_empty();
    let draft = fit_allowance(frame.budget, frame.budget, |allowance| {
        let for_end = if shows_end && !fits(rest, allowance) { allowance / 3 } else { 0 };
        let start = head(&rest[..rest.floor_char_boundary(window)], allowance - for_end);
        let line_end = start.rfind('\n').filter(|&at| start.len() < rest.len() && at >= start.len() * 3 / 4);
        let start = line_end.map_or(start, |at| &start[..=at]);
        let end = tail(&rest[start.len()..], for_end);
        let next = offset + start.chars().count();
        let left = len - next - end.chars().count();
        let lossy = offset > 0 || left > 0;
        let extent = match (lossy, left) {
            (false, _) => String::new(),
            (true, 0) => format!("characters {}-{len} of {len}", offset + 1),
            (true, _) if end.is_empty() => format!("characters {}-{next} of {len}", offset + 1),
            (true, _) => format!("start and end of {len} characters"),
        };
        let mark = if left > 0 { Mark(left).to_string() } else { String::new() };
        let opening = frame.opening(&extent, lossy, (left > 0).then_some(next), None);
        Draft { text: [&opening, "\n", start, &mark, end].concat(), lossy }
    });
    Ok(draft.unwrap_or_else(|least| frame.clip(least)))
}
