//! From a document as it was saved to one self-contained JSON text.

mod bundle;
mod join;
mod overlay;
mod rename;
mod yaml;

use serde::de::IgnoredAny;
use serde_json::Value;

pub use bundle::Bundle;
pub(crate) use join::OWN_VERSION;
pub use join::join;
pub use overlay::apply_overlay;

use crate::Error;
use crate::json::Json;
use crate::scan::upper_members;

/// How large a document may be.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bytes: usize,
    pub nesting: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { bytes: 256 << 20, nesting: 256 }
    }
}

/// Turns JSON or YAML into valid JSON text. Strict JSON comes back as it is.
pub fn to_json(mut text: String, limits: Limits) -> Result<String, Error> {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    match text.trim_start().as_bytes().first() {
        None => Err(Error::Empty),
        Some(b'<') => Err(Error::Html),
        Some(b'{' | b'[' | b'/') if serde_json::from_str::<IgnoredAny>(&text).is_ok() => Ok(text),
        Some(b'{' | b'[' | b'/') => lenient_json(&text, limits),
        Some(_) => yaml::to_json(&text, limits),
    }
}

/// JSON with comments or trailing commas, or else YAML's flow style, which also opens with a bracket.
fn lenient_json(text: &str, limits: Limits) -> Result<String, Error> {
    let mut json = text.to_owned();
    // Whatever stops the stripping is still in the text, and the parser names its place.
    let _ = json_strip_comments::strip(&mut json);
    match serde_json::from_str::<IgnoredAny>(&json) {
        Ok(_) => Ok(json),
        Err(error) if yaml::has_slashed_comment(text) => Err(error.into()),
        Err(error) => yaml::to_json(text, limits).map_err(|_| error.into()),
    }
}

/// Reads JSON or YAML whole.
pub fn parse(text: String, limits: Limits) -> Result<Value, Error> {
    let json = to_json(text, limits)?;
    upper_members(&json, 0, limits)?;
    Ok(Json(&json).try_value()?)
}
