//! Shows a body as it is, if it fits.

use crate::json::write_compact;
use crate::tokens::{fits, most_bytes};

/// `opening` followed by `text` after a blank line, if the two fit.
pub(super) fn with_text(opening: String, text: &str, budget: usize) -> Option<String> {
    let whole = match text {
        _ if text.len() > most_bytes(budget) => return None,
        "" => opening.trim_end_matches('\n').to_owned(),
        _ if opening.is_empty() => text.to_owned(),
        _ => [&opening, "\n", text].concat(),
    };
    fits(&whole, budget).then_some(whole)
}

/// `opening` followed by `json` made compact, if the two fit.
pub(super) fn with_json(opening: String, json: &str, budget: usize) -> Option<String> {
    // Nearly always the first stretch settles it, which spares copying more of a large body.
    for limit in [budget.saturating_mul(12), most_bytes(budget)] {
        let mut text = opening.clone();
        let is_all = write_compact(&mut text, json, limit);
        if !fits(&text, budget) {
            break;
        } else if is_all {
            return Some(text);
        }
    }
    None
}
