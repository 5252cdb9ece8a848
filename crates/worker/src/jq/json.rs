//! JSON text to and from jq values. jaq's own writer has no bound, and writes `NaN` and `Infinity`.

use std::io::{self, Write};

use jaq_json::{Num, Val};
use serde::de::IgnoredAny;

use super::value::Value;

/// Reads one JSON value, keeping every digit of its numbers.
pub fn parse(text: &str) -> Result<Value, String> {
    // jaq also reads comments, `NaN` and keys that are not strings, none of which could be written back.
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| error.to_string())?;
    jaq_json::read::parse_single(text.as_bytes()).map(Value).map_err(|error| error.to_string())
}

/// Appends `value` as compact JSON, and fails once `out` is longer than `limit`.
pub fn write(value: &Val, out: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    match value {
        Val::Num(Num::Float(number)) if number.is_nan() => out.extend(b"null"),
        Val::Num(Num::Float(number)) => serde_json::to_writer(&mut *out, &number.clamp(f64::MIN, f64::MAX))?,
        Val::Null | Val::Bool(_) | Val::Num(_) => write!(out, "{value}")?,
        Val::TStr(bytes) | Val::BStr(bytes) => serde_json::to_writer(&mut *out, &String::from_utf8_lossy(bytes))?,
        Val::Arr(items) => {
            out.push(b'[');
            for (position, item) in items.iter().enumerate() {
                out.extend((position > 0).then_some(b','));
                write(item, out, limit)?;
            }
            out.push(b']');
        }
        Val::Obj(members) => {
            out.push(b'{');
            for (position, (key, member)) in members.iter().enumerate() {
                out.extend((position > 0).then_some(b','));
                write(key, out, limit)?;
                out.push(b':');
                write(member, out, limit)?;
            }
            out.push(b'}');
        }
    }
    if out.len() > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
}

/// The start of `value` as JSON, in about `limit` bytes.
pub fn excerpt(value: &Val, limit: usize) -> String {
    let mut out = Vec::new();
    let whole = write(value, &mut out, limit).is_ok();
    let text = String::from_utf8_lossy(&out);
    if whole { text.into_owned() } else { format!("{}…", &text[..text.floor_char_boundary(limit)]) }
}
