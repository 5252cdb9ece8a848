//! Keeps the digits of the numbers that a script's code spells out.

use std::ops::Range;

use super::numbers::{Kind, SAFE};

/// `code`, in which each literal that a float would round is a `BigInt` or goes through `Number`, as `numbers.js`
/// defines it. Lines stay where they are. `compiles` tells whether some code has valid syntax, as `code` must.
pub fn keep_digits(code: &str, compiles: impl Fn(&str) -> bool) -> String {
    let mut kept = code.to_owned();
    for span in numerals(code).into_iter().rev() {
        let (before, after) = (&code[..span.start], &code[span.end..]);
        // A BigInt would make a quotient whole, and refuse to multiply a float.
        let scales = before.trim_end().ends_with(['*', '/']) || after.trim_start().starts_with(['*', '/']);
        let is_comment =
            before.trim_end().ends_with("*/") || ["//", "/*"].iter().any(|start| after.trim_start().starts_with(start));
        let Some(exact) = exact_spelling(&code[span.clone()]).filter(|_| !scales || is_comment) else { continue };
        // The engine is the lexer: an at sign is fine in a string, a comment or a regex, and nowhere else.
        let compiles_with = |text: &str| compiles(&[before, text, after].concat());
        if before.ends_with(['"', '\'', '`']) || compiles_with("@") {
            continue;
        }
        // The exact number of a negative literal includes its sign, where that cannot be a subtraction.
        let signed = before.strip_suffix('-').zip(exact.strip_prefix("Number(\"")).filter(|(before, _)| {
            before.trim_end().ends_with(['(', '[', ',', ':', '=', '?', '<', '>'])
                || before.trim_end().ends_with("return")
        });
        match signed {
            Some((before, rest)) => kept.replace_range(before.len()..span.end, &format!("Number(\"-{rest}")),
            None if compiles_with(&exact) => kept.replace_range(span, &exact),
            None => {}
        }
    }
    kept
}

/// The parts of `code` that look like a number, also those in strings and comments.
fn numerals(code: &str) -> Vec<Range<usize>> {
    let bytes = code.as_bytes();
    let mut spans = Vec::new();
    let mut start = 0;
    for at in 0..=bytes.len() {
        let word = &bytes[start..at];
        let is_numeral = matches!(word, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]);
        let goes_on = bytes.get(at).is_some_and(|byte| match byte {
            b'+' | b'-' => is_numeral && matches!(word, [.., b'e' | b'E']) && !matches!(word, [b'0', b'x' | b'X', ..]),
            _ => byte.is_ascii_alphanumeric() || b"._$".contains(byte) || !byte.is_ascii(),
        });
        if !goes_on {
            spans.extend(is_numeral.then_some(start..at));
            start = at + 1;
        }
    }
    spans
}

/// What to write for `literal`, if a float will not do.
fn exact_spelling(literal: &str) -> Option<String> {
    let digits = literal.replace('_', "").to_ascii_lowercase();
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| digits.starts_with(prefix));
    if let Some((prefix, radix)) = radix {
        let add = |size: f64, digit: char| Some(size * f64::from(radix) + f64::from(digit.to_digit(radix)?));
        return (digits[prefix.len()..].chars().try_fold(0.0, add)? > SAFE).then(|| format!("{literal}n"));
    }
    match Kind::of(&digits)? {
        Kind::Integer => Some(format!("{literal}n")),
        // `1.0` in code is simply 1.
        Kind::Respelt if digits.len() <= f64::DIGITS as usize && digits.parse().is_ok_and(|size: f64| size <= SAFE) => {
            None
        }
        Kind::Respelt | Kind::Long => Some(format!("Number(\"{digits}\")")),
    }
}
