//! Refuses source that nests too deeply. The parser recurses without a limit of its own.

const MAX_BRACKET_DEPTH: usize = 2_000;
/// Operators, calls and keywords that one piece of code may be inside of.
const MAX_LINKS: usize = 50_000;
/// Words that can be followed by more of the same without a bracket.
const LINKING_WORDS: &[&str] =
    &["await", "delete", "do", "else", "extends", "keyof", "new", "readonly", "typeof", "void", "yield"];

/// Why `text` must not be parsed, if it must not.
pub(super) fn refusal(text: &str) -> Option<String> {
    if bracket_depth(text) > MAX_BRACKET_DEPTH {
        Some(format!("brackets nest more than {MAX_BRACKET_DEPTH} deep"))
    } else if text.len() > MAX_LINKS && has_long_chain(text) {
        Some(format!("a statement chains more than {MAX_LINKS} operators"))
    } else {
        None
    }
}

/// Counts brackets in strings and comments too, which real code keeps far below the limit.
fn bracket_depth(text: &str) -> usize {
    let (mut depth, mut angles, mut deepest) = (0_isize, 0_isize, 0_isize);
    // What each byte adds to the two depths. A table, since branching on every byte of every file is slow.
    const STEPS: [(isize, isize); 256] = {
        let mut steps = [(0, 0); 256];
        (steps[b'(' as usize], steps[b'[' as usize], steps[b'{' as usize]) = ((1, 0), (1, 0), (1, 0));
        (steps[b')' as usize], steps[b']' as usize], steps[b'}' as usize]) = ((-1, 0), (-1, 0), (-1, 0));
        (steps[b'<' as usize], steps[b'>' as usize]) = ((0, 1), (0, -1));
        // A `<` that is still open at the end of a statement was a comparison.
        steps[b';' as usize] = (0, isize::MIN / 2);
        steps
    };
    for (by_bracket, by_angle) in text.bytes().map(|byte| STEPS[usize::from(byte)]) {
        (depth, angles) = ((depth + by_bracket).max(0), (angles + by_angle).max(0));
        deepest = deepest.max(depth + angles);
    }
    deepest.unsigned_abs()
}

/// Counts the links since a statement or list item began, together with those of the ones around it.
fn has_long_chain(text: &str) -> bool {
    let (mut links, mut at_open_brackets) = (0, Vec::new());
    let mut rest = text;
    while !rest.is_empty() && links <= MAX_LINKS {
        let token;
        (token, rest) = rest.split_at(token_length(rest));
        match token {
            "(" | "[" | "{" => {
                links += 1;
                at_open_brackets.push(links);
            }
            ")" | "]" | "}" => links = at_open_brackets.pop().unwrap_or(links),
            ";" if rest.trim_start().starts_with("else") => {}
            ";" | "," | "const" | "export" => links = at_open_brackets.last().copied().unwrap_or(0),
            _ if matches!(token.as_bytes(), [sign] if sign.is_ascii_punctuation()) => links += 1,
            _ => links += usize::from(LINKING_WORDS.contains(&token)),
        }
    }
    links > MAX_LINKS
}

/// The length of the comment, string, word or sign that `text` begins with. Roughly: a template is taken for code.
fn token_length(text: &str) -> usize {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let length = match *text.as_bytes() {
        [b'/', b'/', ..] => text.find('\n'),
        [b'/', b'*', ..] => text.find("*/").map(|end| end + 2),
        [quote @ (b'"' | b'\''), ..] => {
            let mut is_escaped = true;
            let end = text.bytes().position(|byte| {
                let ends = !is_escaped && (byte == quote || byte == b'\n');
                is_escaped = !is_escaped && byte == b'\\';
                ends
            });
            end.map(|end| end + 1)
        }
        [first, ..] if is_in_word(first) => text.bytes().position(|byte| !is_in_word(byte)),
        _ => Some(1),
    };
    length.unwrap_or(text.len())
}
