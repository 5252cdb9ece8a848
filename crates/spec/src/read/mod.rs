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

/// Turns JSON or YAML into valid JSON text. JSON comes back as it is.
pub fn to_json(mut text: String, limits: Limits) -> Result<String, Error> {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    match text.trim_start().as_bytes().first() {
        None => Err(Error::Empty),
        Some(b'<') => Err(Error::Html),
        Some(b'{' | b'[') => match serde_json::from_str::<IgnoredAny>(&text) {
            Ok(_) => Ok(text),
            // YAML's flow style also opens with a bracket, and covers trailing commas.
            Err(error) => yaml::to_json(&text, limits).map_err(|_| error.into()),
        },
        Some(_) => yaml::to_json(&text, limits),
    }
}

/// Reads JSON or YAML whole.
pub fn parse(text: String, limits: Limits) -> Result<Value, Error> {
    let json = to_json(text, limits)?;
    upper_members(&json, 0, limits)?;
    Ok(Json(&json).try_value()?)
}
