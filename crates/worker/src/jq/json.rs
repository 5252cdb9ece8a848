//! JSON text to and from jq values. jaq's own writer has no bound, and writes `NaN` and `Infinity`.

use std::io::{self, Write};

use bytes::Bytes;
use jaq_json::{Map, Num, Val};

use super::value::Value;
use crate::error::abridge;
use crate::tokens::{Literal, Token, Tokens};

/// Reads one JSON value, keeping every digit of its numbers.
pub fn parse(text: String) -> Result<Value, String> {
    let source = Bytes::from(text);
    // Not jaq's reader, which copies each string and also takes comments, `NaN` and keys that are not strings.
    let tokens = str::from_utf8(&source).map_err(|error| error.to_string()).map(Tokens::of)?;
    let mut reader =
        Reader { source: &source, tokens: tokens.map_err(|error| error.to_string())?, members: Vec::new() };
    Ok(Value(reader.next_value()?.unwrap_or_default()))
}

/// Makes values whose strings are slices of the text.
struct Reader<'a> {
    source: &'a Bytes,
    tokens: Tokens<'a>,
    /// Those of all open objects, so that each object is allocated once, at its size.
    members: Vec<(Val, Val)>,
}

impl Reader<'_> {
    /// `None` at the end of an array or an object.
    fn next_value(&mut self) -> Result<Option<Val>, String> {
        Ok(Some(match self.tokens.next() {
            None | Some(Token::End) => return Ok(None),
            Some(Token::Null) => Val::Null,
            Some(Token::Bool(value)) => Val::Bool(value),
            Some(Token::Number(digits)) => read_with_jaq(digits)?,
            Some(Token::String(literal)) => self.string(literal)?,
            Some(Token::ArrayStart) => {
                std::iter::from_fn(|| self.next_value().transpose()).collect::<Result<_, _>>()?
            }
            Some(Token::ObjectStart) => self.object()?,
        }))
    }

    fn object(&mut self) -> Result<Val, String> {
        let first = self.members.len();
        while let Some(Token::String(key)) = self.tokens.next() {
            let member = (self.string(key)?, self.next_value()?.unwrap_or_default());
            self.members.push(member);
        }
        Ok(Val::obj(Map::from_iter(self.members.drain(first..))))
    }

    fn string(&self, literal: Literal) -> Result<Val, String> {
        match literal.plain() {
            Some(text) => Ok(Val::utf8_str(self.source.slice_ref(text.as_bytes()))),
            None => read_with_jaq(literal.quoted),
        }
    }
}

fn read_with_jaq(token: &str) -> Result<Val, String> {
    jaq_json::read::parse_single(token.as_bytes()).map_err(|error| format!("in {}, {error}", abridge(token, 60)))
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
