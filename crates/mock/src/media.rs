//! Writes a mocked value in the media type that the operation answers with.

use apilens_shape::{Body, Format, Media, Request, export};
use apilens_spec::MediaKind;
use serde_json::Value;

use apilens_spec::scalar;

const JSON: &str = "application/json";
/// Not UTF-8, so that nothing takes it for text.
const BYTES: &[u8] = b"\x00\xffmock";

/// The media type and the bytes. `noun` names the outermost element in XML.
pub(crate) fn encode(value: &Value, declared: Option<&str>, noun: &str) -> (String, Vec<u8>) {
    let is_structured = value.is_object() || value.is_array();
    let media_type = match declared.unwrap_or(JSON) {
        open if open.contains('*') && (is_structured || open.starts_with('*')) => JSON,
        open if open.starts_with("text/*") => "text/plain",
        open if open.contains('*') => "application/octet-stream",
        stated => stated,
    };
    let records = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let lines = |before: &str, after: &str| records.iter().map(|record| format!("{before}{record}{after}")).collect();
    let is = |names: &[&str]| names.iter().any(|name| media_type.contains(name));
    let text = match MediaKind::of(media_type) {
        MediaKind::Json => value.to_string(),
        MediaKind::Binary if !is_structured => return (media_type.into(), BYTES.into()),
        _ if !is_structured => scalar(value).into(),
        MediaKind::Form => {
            let fields = value.as_object().into_iter().flatten().map(|(name, value)| (name, scalar(value)));
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
        }
        _ if is(&["xml"]) => element(noun, value),
        _ if is(&["csv"]) => csv(value).unwrap_or_default(),
        _ if is(&["event-stream"]) => lines("data: ", "\n\n"),
        _ if is(&["json-seq"]) => lines("\u{1e}", "\n"),
        _ if is(&["ndjson", "jsonl"]) => lines("", "\n"),
        _ => value.to_string(),
    };
    (media_type.into(), text.into())
}

fn csv(value: &Value) -> Option<String> {
    Some(export(&Body::parse(&value.to_string(), Media::Json), &Request::default(), Format::Csv).ok()?.text)
}

fn element(name: &str, value: &Value) -> String {
    let name = apilens_spec::names::portable(name);
    let name = if name.starts_with(char::is_alphabetic) { name } else { format!("_{name}") };
    let content = match value {
        Value::Null => String::new(),
        Value::Array(items) => items.iter().map(|item| element("item", item)).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| element(key, member)).collect(),
        _ => scalar(value).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
    };
    format!("<{name}>{content}</{name}>")
}
