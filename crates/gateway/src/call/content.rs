//! A response body as text, or as bytes that must never be shown as text.

use std::borrow::Cow;

use apilens_shape::{Body, Media};
use apilens_spec::MediaKind;
use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};

use crate::wire::{Redactor, Response};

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
    /// `response.body` has had its secrets hidden, but another encoding may still hold some.
    pub fn decode(response: &Response, redactor: &Redactor) -> Self {
        let (raw, mime) = (response.body.clone(), response.media_type());
        let media_type = mime.as_ref().map(mime::Mime::essence_str).filter(|name| name.len() <= LONGEST_MEDIA_TYPE);
        let media_type = media_type.unwrap_or("application/octet-stream").to_owned();
        let binary = Self { bytes: raw.clone(), raw: raw.clone(), media: None, media_type, charset: UTF_8 };
        let declared = media_of(&binary.media_type);
        let is_surely_binary = ["image/", "audio/", "video/", "font/", "application/pdf"]
            .iter()
            .any(|kind| binary.media_type.starts_with(kind));
        if declared.is_none() && (is_surely_binary || str::from_utf8(&raw).is_err()) {
            return binary;
        }
        let charset =
            mime.as_ref().and_then(|mime| Encoding::for_label(mime.get_param(mime::CHARSET)?.as_str().as_bytes()));
        let charset = charset.unwrap_or(UTF_8);
        let text = to_utf8(&raw, charset);
        let is_recoded = text.len() != raw.len();
        let bytes = if is_recoded { redactor.bytes(text.clone()) } else { text.clone() };
        let (raw, charset) = if is_recoded && bytes != text { (bytes.clone(), UTF_8) } else { (raw, charset) };
        let opening = &bytes[..bytes.len().min(1024)];
        if opening
            .iter()
            .any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace() && ![0x1b, 0x1e].contains(byte))
        {
            return binary;
        }
        // Many APIs label their JSON as text or HTML. What does not parse is shown as text anyway.
        let looks_like_json = matches!(opening.trim_ascii_start().first(), Some(b'{' | b'['));
        let media = match declared {
            None | Some(Media::Text | Media::Html) if looks_like_json => Media::Json,
            other => other.unwrap_or(Media::Text),
        };
        Self { bytes, raw, media: Some(media), charset, ..binary }
    }

    /// The start of a text, to quote in a message.
    pub fn opening(&self) -> String {
        const TOKENS: usize = 200;
        let text = self.media.and_then(|_| str::from_utf8(&self.bytes).ok()).unwrap_or("");
        apilens_shape::clip(text, TOKENS).into()
    }

    pub fn from_store(raw: Bytes, media: Option<Media>, media_type: String, charset: Option<&str>) -> Self {
        let charset = charset.and_then(|name| Encoding::for_label(name.as_bytes())).unwrap_or(UTF_8);
        let bytes = if media.is_some() { to_utf8(&raw, charset) } else { raw.clone() };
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
}

fn to_utf8(raw: &Bytes, charset: &'static Encoding) -> Bytes {
    match charset.decode(raw).0 {
        Cow::Borrowed(text) => raw.slice_ref(text.as_bytes()),
        Cow::Owned(text) => text.into(),
    }
}

/// `None` when a media type does not say that it is text.
pub(crate) fn media_of(media_type: &str) -> Option<Media> {
    let essence = media_type.split(';').next().unwrap_or("").trim().to_ascii_lowercase();
    match essence.rsplit(['/', '+']).next().unwrap_or("") {
        "event-stream" => Some(Media::EventStream),
        "x-ndjson" | "ndjson" | "jsonl" | "jsonlines" | "x-jsonlines" | "json-seq" => Some(Media::JsonLines),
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
