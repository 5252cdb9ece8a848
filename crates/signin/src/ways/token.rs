//! A token as a file or a command gives it.

use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

/// Servers refuse headers far shorter than this.
pub(super) const MAX_BYTES: u64 = 64 << 10;

/// `None` unless the text is one word, after `Bearer` or not.
pub(super) fn read(bytes: &[u8]) -> Option<SecretString> {
    let text = str::from_utf8(bytes).ok()?.trim_start_matches('\u{feff}').trim();
    let token = text.strip_prefix("Bearer ").unwrap_or(text);
    let is_one_word = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    (is_one_word && (bytes.len() as u64) < MAX_BYTES).then(|| token.into())
}

/// Whether it is a JWT that ends within a few seconds. Other tokens do not say.
pub(super) fn is_expiring(token: &SecretString) -> bool {
    const MARGIN: Duration = Duration::from_secs(10);
    let end = || {
        let claims = BASE64_URL_SAFE_NO_PAD.decode(token.expose_secret().split('.').nth(1)?).ok()?;
        let seconds = serde_json::from_slice::<Value>(&claims).ok()?.get("exp")?.as_f64()?;
        SystemTime::UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(seconds).ok()?)
    };
    end().is_some_and(|end| end <= SystemTime::now() + MARGIN)
}
