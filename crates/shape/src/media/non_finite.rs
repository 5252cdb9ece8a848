//! Reads the `NaN` and `Infinity` that Python and others write into JSON.

use crate::json::string_end;

const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// `json` with those words in quotes wherever they stand bare, or `None` if none does.
///
/// Null would pass for a missing value, and any number for a real one.
pub(crate) fn quoted(json: &str) -> Option<String> {
    let (bytes, mut quoted) = (json.as_bytes(), String::new());
    let (mut at, mut copied) = (0, 0);
    while let Some(&byte) = bytes.get(at) {
        if byte == b'"' {
            at = string_end(bytes, at)?;
        } else if let Some(word) = WORDS.iter().find(|word| bytes[at..].starts_with(word.as_bytes())) {
            quoted.extend([&json[copied..at], "\"", word, "\""]);
            at += word.len();
            copied = at;
        } else {
            at += 1;
        }
    }
    (copied > 0).then(|| quoted + &json[copied..])
}
