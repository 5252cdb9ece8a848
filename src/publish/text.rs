//! A document's words are untrusted. These keep them text in Markdown and in HTML.

use apilens_spec::prose::one_line;
use maud::{Markup, html};
use sha2::{Digest, Sha256};

/// The pieces of a line, and whether each is between a pair of backticks.
fn spans(line: &str) -> impl Iterator<Item = (&str, bool)> {
    let paired = line.matches('`').count() / 2 * 2;
    line.splitn(paired + 1, '`').zip([false, true].into_iter().cycle()).filter(|(piece, _)| !piece.is_empty())
}

/// A line as HTML, with its code spans.
pub fn inline_html(line: &str) -> Markup {
    html! { @for (piece, is_code) in spans(line) { @if is_code { code { (piece) } } @else { (piece) } } }
}

/// One line of Markdown in which only code spans have a meaning.
///
/// That goes for hosts too: Claude Code imports the file that `@path` names, and runs a skill's code span after `!`.
pub fn inline_markdown(text: &str) -> String {
    let mut line = String::new();
    for (piece, is_code) in spans(&one_line(text)) {
        if is_code {
            // Two spans that touch would read as one longer delimiter.
            line.extend([if line.ends_with('`') { " `" } else { "`" }, piece, "`"]);
            continue;
        }
        for c in piece.chars() {
            let is_import = c == '@' && !line.ends_with(char::is_alphanumeric);
            let is_markup = is_import || "\\`<[]*".contains(c) || line.is_empty() && "#>-+=~|_".contains(c);
            line.extend(is_markup.then_some('\\').into_iter().chain([c]));
        }
    }
    line.replace("!`", "! `")
}

/// A code block that nothing in `code` can close.
pub fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

/// The lower-case ASCII words of `text` joined by hyphens, in at most 60 characters.
pub fn hyphenated(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let joined = words.join("-").to_ascii_lowercase();
    joined[..joined.len().min(60)].trim_end_matches('-').into()
}

/// 128 bits of SHA-256, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
