//! Decodes one value.

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

const ESCAPE: char = '\u{1b}';

/// `None` if there are none.
pub(super) fn without_terminal_codes(text: &str) -> Option<String> {
    text.contains(ESCAPE).then(|| anstream::adapter::strip_str(text).collect())
}

/// The text that `encoded` stands for, in either alphabet and in lines or not. `None` for anything but text.
pub(super) fn base64_text(encoded: &str) -> Option<String> {
    let text = String::from_utf8(bytes_of(&encoded.replace(['\r', '\n'], ""))?).ok()?;
    let is_text = text.chars().all(is_of_text);
    is_text.then(|| without_terminal_codes(&text).unwrap_or(text))
}

/// Whether the first characters of `encoded` stand for text, which those of a hash or a name hardly do.
pub(super) fn starts_as_base64_text(encoded: &str) -> bool {
    let Some(bytes) = encoded.get(..16).and_then(bytes_of) else { return false };
    // The last character may be cut short.
    let is_utf8 = str::from_utf8(&bytes).err().is_none_or(|error| error.error_len().is_none());
    is_utf8 && bytes.iter().all(|&byte| !byte.is_ascii() || is_of_text(byte.into()))
}

fn bytes_of(encoded: &str) -> Option<Vec<u8>> {
    const CONFIG: GeneralPurposeConfig =
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    static ENGINES: [GeneralPurpose; 2] =
        [GeneralPurpose::new(&STANDARD, CONFIG), GeneralPurpose::new(&URL_SAFE, CONFIG)];
    ENGINES[usize::from(encoded.contains(['-', '_']))].decode(encoded).ok()
}

fn is_of_text(character: char) -> bool {
    !character.is_control() || character.is_whitespace() || character == ESCAPE
}
