//! Names and descriptions, without the values that their author pasted into them.

use apilens_words::secrets::is_name_of_credential;

use super::RecordedValues;
use super::words::{is_about_people, is_common, is_opaque, is_private_name, is_selector, runs};

const HIDDEN: &str = "…";
/// A number with this many digits may be that of a phone, a card or an account.
const PERSONAL_DIGITS: usize = 7;
/// A shorter run may be a code such as `E1234` or `HS256`.
const LEAST_OPAQUE_BYTES: usize = 6;

impl RecordedValues {
    /// The text without its blocks of sample code, and with `…` for each value.
    pub fn scrub(&self, text: &str) -> String {
        let text = without_blocks(&without_blocks(text, "```", "```"), "<pre", "</pre>");
        let lines: Vec<_> = text.lines().map(|line| self.scrub_line(&without_long_numbers(line))).collect();
        lines.join("\n").trim().into()
    }

    fn scrub_line(&self, line: &str) -> String {
        let is_separator = |c: char| c.is_whitespace() || "\"'`*()[]{}<>,;|=?&".contains(c);
        let mut scrubbed = String::with_capacity(line.len());
        // The word before this one, and what stands between them.
        let (mut label, mut between) = ("", String::new());
        let mut closing_quote = None;
        for piece in line.split_inclusive(is_separator) {
            let word = piece.trim_end_matches(is_separator).trim_end_matches(['.', ':', '!']);
            let after = &piece[word.len()..];
            if word.is_empty() || matches!(word, "is" | "was") {
                between.push_str(piece);
                scrubbed.push_str(piece);
            } else {
                let is_given = is_given_for(label, &between, word);
                if is_given && closing_quote.is_none() {
                    closing_quote = between.chars().last().filter(|c| "\"'`".contains(*c));
                }
                match is_given || closing_quote.is_some() {
                    true => scrubbed.push_str(HIDDEN),
                    false => scrubbed.push_str(&self.scrub_word(word)),
                }
                scrubbed.push_str(after);
                (label, between) = (word, after.into());
            }
            closing_quote = closing_quote.filter(|quote| !after.contains(*quote));
        }
        scrubbed
    }

    /// A word may be a URL or a path, of which only some segments are values.
    pub fn scrub_word(&self, word: &str) -> String {
        let is_random = |part: &str| runs(part).any(|run| run.len() >= LEAST_OPAQUE_BYTES && is_opaque(run));
        let is_address = |part: &str| part.trim_start_matches('@').contains('@') || part.contains("%40");
        if !word.contains("://")
            && (self.has_private(word) && self.gives_away(word) || word.len() > 40 && is_random(word))
        {
            return HIDDEN.into();
        }
        let mut previous = "";
        let parts = word.split('/').map(|part| {
            let is_plain = !is_common(part) && part.starts_with(char::is_alphanumeric);
            let names_person = is_about_people(previous) && is_plain && word.matches('/').count() > 1;
            previous = part;
            if is_random(part) || is_address(part) || names_person || self.gives_away(part) { HIDDEN } else { part }
        });
        parts.collect::<Vec<_>>().join("/")
    }
}

/// Whether `word` is the value in `password: word`, `token=word`, `"email": "word"` or `Bearer word`.
fn is_given_for(label: &str, between: &str, word: &str) -> bool {
    let is_spelt = word.chars().all(char::is_alphabetic);
    let is_quoted = between.ends_with(['"', '\'', '`']);
    let is_assigned = between.contains([':', '=', '|']) || between.contains("is ") || between.contains("was ");
    let is_credential = is_name_of_credential(label) || ["Bearer", "Basic"].contains(&label);
    let is_json = between.starts_with('"') && between.contains(':') && is_quoted;
    is_json && !is_selector(label)
        || !(is_spelt && is_common(word))
            && (between == "="
                || is_credential && (is_assigned || between.trim().is_empty() && !is_spelt || is_quoted)
                || is_private_name(label) && is_assigned && (is_quoted || !is_spelt || between.contains([':', '='])))
}

fn without_blocks(text: &str, opening: &str, closing: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, block)) = rest.split_once(opening) {
        kept.push_str(before);
        rest = block.split_once(closing).map_or("", |(_, after)| after);
    }
    kept + rest
}

/// Such a number may be written in groups, so it is found before the line is split into words.
fn without_long_numbers(line: &str) -> String {
    let (mut kept, mut rest) = (String::new(), line);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (before, tail) = rest.split_at(start);
        let span = tail.find(|c: char| !c.is_ascii_digit() && !" -.()".contains(c)).unwrap_or(tail.len());
        let number = tail[..span].trim_end_matches(|c: char| !c.is_ascii_digit());
        rest = &tail[number.len()..];
        let is_in_word = |c: char| c.is_alphanumeric() || "-_@".contains(c);
        let stands_alone = !before.ends_with(is_in_word) && !rest.starts_with(is_in_word);
        let is_long = number.bytes().filter(u8::is_ascii_digit).count() >= PERSONAL_DIGITS;
        kept.extend([before, if is_long && stands_alone { HIDDEN } else { number }]);
    }
    kept + rest
}
