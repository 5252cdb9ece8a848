//! Turns what a reader cannot read, or only at a high cost, into marked text: HTML, Base64 and terminal codes.

mod decode;
mod values;

use std::borrow::Cow;

pub(crate) use values::rewrite;

use crate::body::{Body, Content};
use crate::mark::Encoding;
use crate::media::html;
use crate::request::Request;

/// The text of a body that has no fields, as a view shows it and as offsets count it.
pub(crate) fn text<'b>(body: &Body<'b>, request: &Request) -> Cow<'b, str> {
    let decoded = match body.content {
        _ if request.holds_secrets => None,
        Content::Html => html::to_markdown(body.text).map(|text| (Encoding::Html, text)),
        _ => decode::without_terminal_codes(body.text).map(|text| (Encoding::TerminalCodes, text)),
    };
    decoded.map_or(body.text.into(), |(encoding, text)| marked(encoding, text, request).into())
}

/// Decoding may bring out a secret that the caller could not see, so the caller looks again.
fn marked(encoding: Encoding, text: String, request: &Request) -> String {
    let text = match request.redact {
        Some(redact) => redact(text),
        None => text,
    };
    [encoding.mark(), &text].concat()
}
