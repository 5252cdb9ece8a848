//! The known names that a misspelt one may stand for.

use crate::folded;

const LEAST_LIKENESS: f64 = 0.55;
/// Comparing takes time by the square of the length.
const COMPARED_BYTES: usize = 100;

/// The names most like `typed`, best first.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>, limit: usize) -> Vec<&'a str> {
    let fold = |name: &str| folded(&name[..name.floor_char_boundary(COMPARED_BYTES)]);
    let typed = fold(typed);
    let scored = known.into_iter().map(|name| (strsim::normalized_damerau_levenshtein(&typed, &fold(name)), name));
    let mut close: Vec<_> = scored.filter(|(likeness, _)| *likeness >= LEAST_LIKENESS).collect();
    close.sort_by(|a, b| b.0.total_cmp(&a.0));
    close.into_iter().take(limit).map(|(_, name)| name).collect()
}

/// ` Did you mean …?`, or nothing.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(typed, known, 3).as_slice() {
        [] => String::new(),
        names => format!(" Did you mean {}?", names.join(" or ")),
    }
}
