//! Respells a pattern of jq's regex library for ours, where the same text means different things to the two.

/// jq's named classes know all of Unicode.
const CLASSES: [(&str, &str); 7] = [
    ("[:alpha:]", r"\p{Alphabetic}"),
    ("[:alnum:]", r"\p{Alphabetic}\d"),
    ("[:digit:]", r"\d"),
    ("[:lower:]", r"\p{Lowercase}"),
    ("[:upper:]", r"\p{Uppercase}"),
    ("[:space:]", r"\s"),
    ("[:word:]", r"\w"),
];

/// `$` also matches before a text's final newline. Saying so takes a look-ahead, which is slow, so it is only said
/// when there is a `final_newline`.
pub fn translate(pattern: &str, has_comments: bool, final_newline: bool) -> String {
    let mut translated = String::new();
    let mut rest = pattern;
    // What followed the opening of the class that we are in.
    let mut class: Option<&str> = None;
    while let Some(first) = rest.chars().next() {
        let (mut token, mut meaning) = (&rest[..first.len_utf8()], None);
        match (first, class) {
            ('\\', _) => {
                token = &rest[..rest.ceil_char_boundary(2)];
                meaning = match token {
                    r"\Z" if class.is_none() => Some(r"(?=\n?\z)"),
                    r"\h" | r"\H" => Some(&token[1..]),
                    _ => None,
                };
            }
            ('$', None) if final_newline => meaning = Some(r"(?:$|(?=\n\z))"),
            // Ours would read it as "at most".
            ('{', None) if rest.starts_with("{,") => meaning = Some(r"\{"),
            ('#', None) if has_comments => token = rest.split('\n').next().unwrap_or(rest),
            ('[', None) => {
                token = if rest.starts_with("[^") { "[^" } else { "[" };
                class = Some(&rest[token.len()..]);
            }
            (']', Some(inside)) if inside.len() == rest.len() => meaning = Some(r"\]"),
            (']', Some(_)) => class = None,
            ('[', Some(_)) => match named_class(rest) {
                Some(name) => {
                    token = name;
                    meaning = CLASSES.iter().find(|(known, _)| *known == name).map(|(_, class)| *class);
                }
                None => meaning = Some(r"\["),
            },
            // Doubled, these would be operations on sets.
            ('&', Some(_)) => meaning = Some(r"\x26"),
            ('~', Some(_)) => meaning = Some(r"\x7e"),
            ('-', Some(_)) if translated.ends_with('-') => meaning = Some(r"\x2d"),
            _ => {}
        }
        translated.push_str(meaning.unwrap_or(token));
        rest = &rest[token.len()..];
    }
    translated
}

/// The `[:name:]` at the start of `text`.
fn named_class(text: &str) -> Option<&str> {
    let after_name =
        text.strip_prefix("[:")?.trim_start_matches(|letter: char| letter.is_ascii_lowercase() || letter == '^');
    after_name.strip_prefix(":]").map(|rest| &text[..text.len() - rest.len()])
}
