//! Request bodies: JSON, forms, multipart, text and bytes.

use apilens_spec::{Body, MediaKind, Serialization};
use serde_json::{Map, Value};

use super::Files;
use super::files::path_of;
use super::style::{self, Escape, scalar};

const BYTES: &str = "application/octet-stream";

/// The media type and the bytes.
pub(super) fn encode(body: &Body, value: &Value, files: Files) -> Result<(String, Vec<u8>), String> {
    let media_type = body.media_type.clone();
    match (body.kind, value) {
        (MediaKind::Json, _) => Ok((media_type, value.to_string().into())),
        (MediaKind::Form, Value::Object(fields)) => Ok((media_type, form(body, fields).into())),
        (MediaKind::Multipart, Value::Object(fields)) => multipart(body, fields, files),
        (MediaKind::Multipart, _) => Err("body must be an object with a field for each part".into()),
        _ => {
            let bytes = match path_of(value) {
                Some(path) => files.read(path).map_err(|fault| format!("body: {fault}"))?,
                None => scalar(value).as_bytes().into(),
            };
            Ok((if media_type.contains('*') { guess(path_of(value)) } else { media_type }, bytes))
        }
    }
}

fn guess(path: Option<&str>) -> String {
    path.and_then(|path| mime_guess::from_path(path).first_raw()).unwrap_or(BYTES).into()
}

/// Without a stated encoding, a list repeats its name and an object is JSON.
fn form(body: &Body, fields: &Map<String, Value>) -> String {
    let mut pairs = vec![];
    for (name, value) in fields {
        let usual = Serialization {
            explode: true,
            media_type: value.is_object().then(|| "application/json".into()),
            ..Serialization::default()
        };
        let how = body.encodings.get(name).unwrap_or(&usual);
        style::pairs(
            name,
            value,
            how,
            if how.allow_reserved { Escape::ReservedInQuery } else { Escape::Strict },
            &mut pairs,
        );
    }
    pairs.join("&")
}

fn multipart(body: &Body, fields: &Map<String, Value>, files: Files) -> Result<(String, Vec<u8>), String> {
    let mut parts = vec![];
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        let schema =
            body.schema.choices().iter().find_map(|choice| choice.property(name)).map(|schema| schema.element());
        let is_file = schema.as_ref().is_some_and(|schema| schema.choices().iter().any(|choice| choice.is_binary()));
        let has_own_file_field = schema.is_some_and(|schema| schema.property("file").is_some());
        let how = body.encodings.get(name);
        let stated =
            how.and_then(|how| how.media_type.as_deref()).filter(|media| !media.contains([',', '*', '\r', '\n']));
        let is_json = stated.is_some_and(|media| MediaKind::of(media) == MediaKind::Json) && !is_file;
        let joined;
        let items = match (value, how) {
            (Value::Array(_), Some(how)) if !how.explode && !is_file && !is_json => {
                joined = [style::single(name, value, how, Escape::None).into()];
                &joined
            }
            (Value::Array(items), _) if !is_json => items.as_slice(),
            _ => std::slice::from_ref(value),
        };
        for item in items {
            let (filename, media_type, content) = match path_of(item).filter(|_| !has_own_file_field) {
                Some(path) => {
                    let content = files.read(path).map_err(|fault| format!("{name}: {fault}"))?;
                    (
                        path.rsplit(['/', '\\']).next(),
                        Some(stated.map_or_else(|| guess(Some(path)), Into::into)),
                        content,
                    )
                }
                None if is_file => {
                    (Some(&**name), Some(stated.unwrap_or(BYTES).into()), scalar(item).as_bytes().into())
                }
                None if item.is_object() || item.is_array() => {
                    (None, Some(stated.unwrap_or("application/json").into()), item.to_string().into())
                }
                None => (None, stated.map(Into::into), scalar(item).as_bytes().into()),
            };
            let filename = filename.map(|filename| format!("; filename=\"{}\"", quoted(filename))).unwrap_or_default();
            let media_type =
                media_type.map(|media_type: String| format!("Content-Type: {media_type}\r\n")).unwrap_or_default();
            parts.push((
                format!("Content-Disposition: form-data; name=\"{}\"{filename}\r\n{media_type}\r\n", quoted(name)),
                content,
            ));
        }
    }
    // A hash of the content cannot occur in it, and gives a confirmed request the same bytes when it is made again.
    let boundary = format!("apilens-{:032x}", crate::load::hash_of(&parts));
    let mut bytes = vec![];
    for (headers, content) in parts {
        bytes.extend([format!("--{boundary}\r\n{headers}").as_bytes(), &content, b"\r\n"].concat());
    }
    bytes.extend(format!("--{boundary}--\r\n").as_bytes());
    let essence =
        body.media_type.split(';').next().filter(|essence| !essence.contains('*')).unwrap_or("multipart/form-data");
    Ok((format!("{essence}; boundary={boundary}"), bytes))
}

/// As browsers escape the names of parts.
fn quoted(name: &str) -> String {
    name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A")
}
