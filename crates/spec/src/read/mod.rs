//! From a document as it was saved to one self-contained JSON text.

mod bundle;
mod overlay;
mod yaml;

use serde::de::IgnoredAny;
use serde_json::Value;

pub use bundle::Bundle;
pub use overlay::apply_overlay;

use crate::Error;
use crate::json::Json;
use crate::scan::nests_deeper;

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

/// Turns JSON or YAML into valid JSON text. JSON comes back as it is.
pub fn to_json(mut text: String, limits: Limits) -> Result<String, Error> {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    let json = match text.trim_start().as_bytes().first() {
        None => return Err(Error::Empty),
        Some(b'<') => return Err(Error::Html),
        Some(b'{' | b'[') => match serde_json::from_str::<IgnoredAny>(&text) {
            Ok(_) => text,
            // YAML's flow style also opens with a bracket, and covers trailing commas.
            Err(error) => yaml::to_json(&text, limits).map_err(|_| error)?,
        },
        Some(_) => yaml::to_json(&text, limits)?,
    };
    if nests_deeper(&json, limits.nesting) { Err(Error::TooDeep(limits.nesting)) } else { Ok(json) }
}

/// Reads JSON or YAML whole.
pub fn parse(text: String, limits: Limits) -> Result<Value, Error> {
    Ok(Json(&to_json(text, limits)?).try_value()?)
}
