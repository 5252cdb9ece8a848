//! Regular expressions as JSON Schema patterns, which have no flags.

/// A pattern that matches `text` itself. Only syntax is escaped, since Unicode mode refuses any other escape.
pub fn escape(text: &str) -> String {
    text.chars().flat_map(|c| r"\^$.*+?()[]{}|".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A pattern that matches what `/source/flags` does, if there is one.
pub(super) fn without_flags(source: &str, flags: &str) -> Option<String> {
    let ignores_case = flags.contains('i');
    if flags.contains(['m', 'y']) || ignores_case && !source.is_ascii() {
        return None;
    }
    let mut pattern = String::new();
    // Inside a class, the other case of the letters seen so far.
    let mut class: Option<(usize, String)> = None;
    let mut rest = source;
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        match (c, &mut class) {
            ('\\', _) => {
                let escaped = rest[1..].chars().next()?;
                if ignores_case && matches!(escaped, 'p' | 'P' | 'u' | 'x' | 'c' | 'k' | '1'..='9') {
                    return None;
                }
                length += escaped.len_utf8();
                // JavaScript forgives a needless escape; validators, which use Unicode mode, do not.
                let is_needless = "_@#%&=:;,<>'\"`~! ".contains(escaped) || escaped == '-' && class.is_none();
                pattern.push_str(&rest[usize::from(is_needless)..length]);
            }
            ('(', None) if rest.starts_with("(?<") && !rest[3..].starts_with(['=', '!']) => {
                length = rest.find('>')? + 1;
                pattern.push_str(&rest[..length]);
            }
            ('.', None) if flags.contains('s') => pattern.push_str(r"[\s\S]"),
            ('[', None) => {
                length += usize::from(rest.starts_with("[^"));
                pattern.push_str(&rest[..length]);
                class = Some((pattern.len(), String::new()));
            }
            (']', Some((start, others))) => {
                // A leading `-` is literal only while it leads.
                let at = *start + usize::from(pattern[*start..].starts_with('-'));
                if !pattern[*start..].contains(others.as_str()) {
                    pattern.insert_str(at, others);
                }
                pattern.push(']');
                class = None;
            }
            (_, Some((_, others))) if ignores_case && c.is_ascii_alphabetic() => {
                if matches!(rest.as_bytes(), [_, b'-', end, ..] if end.is_ascii_alphabetic()) {
                    length = 3;
                }
                pattern.push_str(&rest[..length]);
                others.extend(rest[..length].chars().map(other_case));
            }
            (_, None) if ignores_case && c.is_ascii_alphabetic() => pattern.extend(['[', c, other_case(c), ']']),
            _ => pattern.push(c),
        }
        rest = &rest[length..];
    }
    Some(pattern)
}

fn other_case(c: char) -> char {
    if c.is_ascii_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }
}
