//! Where the words of an identifier begin and end.

/// The words of an identifier or a text, as they are written. They part at punctuation and where the case changes.
///
/// ```
/// let words: Vec<_> = apilens_words::split("listSSHKeys_by-OAuthIDs").collect();
/// assert_eq!(words, ["list", "SSH", "Keys", "by", "OAuth", "IDs"]);
/// ```
pub fn split(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(char::is_alphanumeric)?..];
        let word;
        (word, rest) = rest.split_at(first_word_length(rest));
        Some(word)
    })
}

/// The same in lower case: `listHTTPHooks` and `list_http-hooks` give the same three.
pub fn words(identifier: &str) -> Vec<String> {
    split(identifier).map(str::to_lowercase).collect()
}

/// A name without its case and punctuation, so that `page_size` and `pageSize` compare equal.
pub fn folded(name: &str) -> String {
    let mut letters = String::with_capacity(name.len());
    for letter in name.chars().filter(|letter| letter.is_alphanumeric()) {
        if letter.is_ascii() {
            letters.push(letter.to_ascii_lowercase())
        } else {
            letters.extend(letter.to_lowercase())
        }
    }
    letters
}

fn first_word_length(text: &str) -> usize {
    let mut follows_capital = true;
    for (offset, character) in text.char_indices() {
        let is_capital = character.is_uppercase();
        // `listUsers` and `S3Bucket` are two words, but `2FA` and `iOS` are one.
        let starts_word = is_capital && (offset > 1 && !follows_capital || offset > 0 && ends_acronym(text, offset));
        if starts_word || !character.is_alphanumeric() {
            return offset;
        }
        follows_capital = is_capital;
    }
    text.len()
}

/// The acronym in `SSHKey` ends before `Key` and in `VPCId` before `Id`, but `OAuth`, `IDs` and `IPv6` are one word each.
fn ends_acronym(text: &str, offset: usize) -> bool {
    let lower_case = text[offset..].chars().skip(1).take(2).take_while(|c| c.is_lowercase()).count();
    (lower_case == 2 || text[offset..].starts_with("Id")) && (offset > 1 || text.starts_with('A'))
}
