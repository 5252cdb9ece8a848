//! Users' text in a POSIX shell command.

/// `text` as one word, in quotes only if it needs them.
pub fn shell_word(text: &str) -> String {
    let is_harmless = |c: char| c.is_alphanumeric() || "_-./:=,@+%".contains(c);
    // zsh replaces `=name` with a program's path.
    let is_bare = !text.is_empty() && !text.starts_with('=') && text.chars().all(is_harmless);
    if is_bare { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
