//! A response body as text, or as bytes that must never be shown as text.

use std::borrow::Cow;

use apilens_http::Response;
use apilens_shape::{Body, Media};
use apilens_spec::{MediaKind, is_json_stream};
use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};

use crate::fault::ShapingError;

/// No registered media type is longer, and a longer one could not be named within a small budget.
const LONGEST_MEDIA_TYPE: usize = 100;

#[derive(Clone)]
pub(crate) struct Content {
    /// UTF-8 when there is a `media`.
    pub bytes: Bytes,
    /// As the API sent it, unless its encoding hid a secret.
    pub raw: Bytes,
    pub media: Option<Media>,
    pub media_type: String,
    /// What turns `raw` into `bytes`.
    pub charset: &'static Encoding,
}

impl Content {
    /// Also says whether some bytes were not text in the body's encoding.
    pub(super) fn decode(response: &Response) -> (Self, bool) {
        let (raw, mime) = (response.body.clone(), response.media_type());
        let media_type = mime.as_ref().map(mime::Mime::essence_str).filter(|name| name.len() <= LONGEST_MEDIA_TYPE);
        let media_type = media_type.unwrap_or("application/octet-stream").to_owned();
        let binary = Self { bytes: raw.clone(), raw: raw.clone(), media: None, media_type, charset: UTF_8 };
        let declared = media_of(&binary.media_type);
        let is_surely_binary = ["image/", "audio/", "video/", "font/", "application/pdf"]
            .iter()
            .any(|kind| binary.media_type.starts_with(kind));
        if declared.is_none() && (is_surely_binary || str::from_utf8(&raw).is_err()) {
            return (binary, false);
        }
        let charset =
            mime.as_ref().and_then(|mime| Encoding::for_label(mime.get_param(mime::CHARSET)?.as_str().as_bytes()));
        let charset = charset.unwrap_or(UTF_8);
        let (bytes, is_damaged) = to_utf8(&raw, charset);
        let opening = &bytes[..bytes.len().min(1024)];
        if opening
            .iter()
            .any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace() && ![0x1b, 0x1e].contains(byte))
        {
            return (binary, false);
        }
        // Many APIs label their JSON as text or HTML. What does not parse is shown as text anyway.
        let looks_like_json = matches!(opening.trim_ascii_start().first(), Some(b'{' | b'['));
        let media = match declared {
            None | Some(Media::Text | Media::Html) if looks_like_json => Media::GuessedJson,
            other => other.unwrap_or(Media::Text),
        };
        (Self { bytes, raw, media: Some(media), charset, ..binary }, is_damaged)
    }

    /// Reads JSON as a list of its values, however few came.
    pub(super) fn read_as_stream(&mut self) {
        match self.media {
            _ if self.bytes.trim_ascii().is_empty() => (self.bytes, self.media) = ("[]".into(), Some(Media::Json)),
            Some(Media::Json | Media::GuessedJson) => self.media = Some(Media::JsonLines),
            _ => {}
        }
    }

    /// Replaces the body with what `hide` makes of it, if anything, and says whether it did.
    pub(super) fn hide(&mut self, hide: impl Fn(&[u8]) -> Option<Bytes>) -> bool {
        let in_raw = hide(&self.raw);
        if let Some(raw) = in_raw.clone() {
            self.bytes = if self.media.is_some() { to_utf8(&raw, self.charset).0 } else { raw.clone() };
            self.raw = raw;
        }
        // Another encoding spells a secret with other bytes.
        let in_text = (self.bytes.len() != self.raw.len()).then(|| hide(&self.bytes)).flatten();
        if let Some(text) = in_text.clone() {
            (self.raw, self.bytes, self.charset) = (text.clone(), text, UTF_8);
        }
        in_raw.or(in_text).is_some()
    }

    /// The start of a text, to quote in a message.
    pub fn opening(&self) -> String {
        const TOKENS: usize = 200;
        let text = self.media.and_then(|_| str::from_utf8(&self.bytes).ok()).unwrap_or("");
        apilens_shape::clip(text, TOKENS).into()
    }

    pub fn from_store(raw: Bytes, media: Option<Media>, media_type: String, charset: Option<&str>) -> Self {
        let charset = charset.and_then(|name| Encoding::for_label(name.as_bytes())).unwrap_or(UTF_8);
        let bytes = if media.is_some() { to_utf8(&raw, charset).0 } else { raw.clone() };
        Self { bytes, raw, media, media_type, charset }
    }

    /// What apilens made itself.
    pub fn made(text: String, media: Media) -> Self {
        let bytes = Bytes::from(text);
        let media_type = if media == Media::Json { "application/json" } else { "text/plain" };
        Self { raw: bytes.clone(), bytes, media: Some(media), media_type: media_type.into(), charset: UTF_8 }
    }

    /// The output of a filter or script. Text is shown without its quotes, and several values make a list.
    pub fn of_values(values: Vec<String>) -> Self {
        match <[String; 1]>::try_from(values) {
            Ok([only]) => match serde_json::from_str::<String>(&only) {
                Ok(text) if !text.is_empty() => Self::made(text, Media::Text),
                _ => Self::made(only, Media::Json),
            },
            Err(several) => Self::made(format!("[{}]", several.join(",")), Media::Json),
        }
    }

    /// `None` for bytes that are not text.
    pub fn parse(&self) -> Option<Body<'_>> {
        let media = self.media?;
        let text = encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(&self.bytes)?;
        let Cow::Borrowed(text) = text else { return None };
        Some(Body::parse(text, media))
    }

    /// The same, for a `tool` that cannot do without text.
    pub fn parse_for(&self, tool: &'static str) -> Result<Body<'_>, ShapingError> {
        self.parse().ok_or_else(|| self.not_text(tool))
    }

    pub fn not_text(&self, tool: &'static str) -> ShapingError {
        ShapingError::NotText { tool, media_type: self.media_type.clone() }
    }
}

/// Also says whether some bytes were not text in that encoding.
fn to_utf8(raw: &Bytes, charset: &'static Encoding) -> (Bytes, bool) {
    match charset.decode(raw) {
        (Cow::Borrowed(text), _, is_damaged) => (raw.slice_ref(text.as_bytes()), is_damaged),
        (Cow::Owned(text), _, is_damaged) => (text.into(), is_damaged),
    }
}

/// `None` when a media type does not say that it is text.
pub(super) fn media_of(media_type: &str) -> Option<Media> {
    let essence = apilens_spec::essence(media_type);
    match essence.rsplit(['/', '+']).next().unwrap_or("") {
        _ if is_json_stream(&essence) => Some(Media::JsonLines),
        "event-stream" => Some(Media::EventStream),
        "csv" | "tab-separated-values" => Some(Media::Csv),
        "html" => Some(Media::Html),
        "xml" => Some(if essence.contains("xhtml") { Media::Html } else { Media::Xml }),
        _ => match MediaKind::of(&essence) {
            MediaKind::Json => Some(Media::Json),
            MediaKind::Text | MediaKind::Form => Some(Media::Text),
            MediaKind::Multipart | MediaKind::Binary => None,
        },
    }
}
