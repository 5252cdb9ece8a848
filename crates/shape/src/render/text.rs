//! Shows a stretch of long text as it is, after a blank line that ends the notes.

use super::frame::{Draft, Frame};
use crate::mark::Mark;
use crate::rank::plan::fit_allowance;
use crate::request::Error;
use crate::tokens::{head, most_bytes};

/// The view of a text of `len` characters.
pub(crate) fn view(frame: &Frame, characters: impl Iterator<Item = char>, len: usize) -> Result<Draft, Error> {
    let offset = frame.request.offset;
    Error::check_offset(offset, len, "characters")?;
    // Few texts have more characters to a token than this, and one that has only takes more calls to read.
    let window: String = characters.skip(offset).take(most_bytes(frame.budget) / 8).collect();
    let draft = fit_allowance(frame.budget, frame.budget, |allowance| {
        let shown = head(&window, allowance);
        let end = offset + shown.chars().count();
        let lossy = end - offset < len;
        let extent = if lossy { format!("characters {}-{end} of {len}", offset + 1) } else { String::new() };
        let (advice, mark) = match len - end {
            0 => Default::default(),
            left => (format!("the rest: {}", frame.read_on(end)), Mark(left).to_string()),
        };
        Draft { text: [&frame.opening(&extent, lossy, &[&advice]), "\n", shown, &mark].concat(), lossy }
    });
    Ok(draft.unwrap_or_else(|least| frame.clip(least)))
}
