//! Names that say that their value is a secret.

use crate::{Vocabulary, folded, words};

/// A word that ends in one of these names a secret, as `apikey` and `xsrftoken` do.
const ENDINGS: Vocabulary =
    Vocabulary::new("authorization auth token secret key password passwd cookie credential credentials signature jwt");
const WHOLE_WORDS: Vocabulary = Vocabulary::new("assertion authentication pass passcode passphrase pwd");
/// Signed links and function keys use these. Beside another word, as in `country_code`, they mean something else.
const WHOLE_NAMES: Vocabulary = Vocabulary::new("sig code");
/// What makes a key or token an ordinary value.
const HARMLESS: Vocabulary = Vocabulary::new("idempotency partition routing sort");

/// Whether a path or an operation's name is about secrets, as `/namespaces/{name}/secrets` is.
pub fn mentions_secrets(text: &str) -> bool {
    words(text).iter().any(|word| {
        !WHOLE_NAMES.has_any_form(word) && (is_secret_name(word) || word.strip_suffix('s').is_some_and(is_secret_name))
    })
}

/// Whether the name of a header, a query parameter or a field says that it holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let words = words(name);
    let names_secret = |word: &String| {
        // A form that asks twice has `password1` and `password2`.
        let word = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
        word.starts_with("session") || WHOLE_WORDS.has(word) || ENDINGS.words().any(|ending| word.ends_with(ending))
    };
    matches!(&words[..], [only] if WHOLE_NAMES.has(only))
        || words.iter().any(names_secret) && !words.iter().any(|word| HARMLESS.has(word))
}

/// The wider guess, for where hiding an ordinary value costs little.
pub fn may_name_secret(name: &str) -> bool {
    const SHORT: Vocabulary = Vocabulary::new("pw pin otp totp cvc cvv");
    is_secret_name(name) || mentions_secrets(name) || words(name).iter().any(|word| SHORT.has(word))
}

/// Whether a field's name says that its value is itself a credential. `role_key` and `token_owner` only speak of one.
pub fn is_name_of_credential(name: &str) -> bool {
    const CREDENTIALS: Vocabulary =
        Vocabulary::new("password passwd passphrase secret token apikey accesskey secretkey");
    const SHORT_FORMS: Vocabulary = Vocabulary::new("pass pwd");
    let folded = folded(name);
    CREDENTIALS.words().any(|ending| folded.ends_with(ending))
        || words(name).last().is_some_and(|word| SHORT_FORMS.has(word))
}
