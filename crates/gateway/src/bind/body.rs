//! Request bodies: JSON, forms, multipart, XML, text and bytes.

use apilens_spec::{Body, MediaKind, Serialization, Style, scalar};
use serde_json::{Map, Value};

use super::style::{self, Escape};
use super::upload::Upload;
use super::{Files, Problem, xml};

const BYTES: &str = "application/octet-stream";
const JSON: &str = "application/json";

/// The media type and the bytes.
pub(super) fn encode(body: &Body, value: &Value, files: Files) -> Result<(String, Vec<u8>), Problem> {
    let media_type = body.media_type.clone();
    match (body.kind, value) {
        (MediaKind::Json, _) => Ok((media_type, value.to_string().into())),
        (MediaKind::Form, Value::Object(fields)) => Ok((media_type, form(body, fields).into())),
        (MediaKind::Multipart, Value::Object(fields)) => multipart(body, fields, files),
        (MediaKind::Multipart, _) => Err(Problem::NoParts),
        _ if let Some(schema) = &body.xml => Ok((media_type, xml::write(&schema.nodes(value)).map_err(Problem::Xml)?)),
        // JSON is YAML too.
        _ if body.is_structured() => Ok((media_type, value.to_string().into())),
        _ => {
            let upload = Upload::of(value);
            let bytes = match upload {
                Some(upload) => upload.bytes(files).map_err(|cause| Problem::File { path: "body".into(), cause })?,
                None => scalar(value).as_bytes().into(),
            };
            let guessed = || upload.and_then(Upload::media_type).unwrap_or(BYTES).into();
            Ok((if media_type.contains('*') { guessed() } else { media_type }, bytes))
        }
    }
}

/// The fields of a form or of multipart that are empty in a way that it has no spelling for.
pub(super) fn unsent_fields(body: &Body, value: &Value) -> Vec<String> {
    let is_spelt =
        |name: &str| body.encodings.get(name).is_some_and(|how| how.is_json() || how.style == Style::DeepObject);
    let fields =
        value.as_object().filter(|_| matches!(body.kind, MediaKind::Form | MediaKind::Multipart)).into_iter().flatten();
    fields
        .filter(|(name, value)| value.as_array().is_some_and(Vec::is_empty) && !is_spelt(name))
        .map(|(name, _)| name.clone())
        .collect()
}

/// Without a stated encoding, a list repeats its name and an object is JSON.
fn form(body: &Body, fields: &Map<String, Value>) -> String {
    let mut pairs = vec![];
    for (name, value) in fields {
        let usual = Serialization {
            explode: true,
            media_type: value.is_object().then(|| JSON.into()),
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

/// The headers of a part, and its content.
type Part = (String, Vec<u8>);

fn multipart(body: &Body, fields: &Map<String, Value>, files: Files) -> Result<(String, Vec<u8>), Problem> {
    let mut parts = vec![];
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        parts.extend(parts_of(body, name, value, files)?);
    }
    // A hash of the content cannot occur in it, and gives a confirmed request the same bytes when it is made again.
    let boundary = format!("apilens-{:032x}", apilens_load::hash_of(&parts));
    let mut bytes = vec![];
    for (headers, content) in parts {
        bytes.extend([format!("--{boundary}\r\n{headers}").as_bytes(), &content, b"\r\n"].concat());
    }
    bytes.extend(format!("--{boundary}--\r\n").as_bytes());
    let essence =
        body.media_type.split(';').next().filter(|essence| !essence.contains('*')).unwrap_or("multipart/form-data");
    Ok((format!("{essence}; boundary={boundary}"), bytes))
}

/// The parts for one field. Without a stated encoding, a list repeats its name and an object is JSON.
fn parts_of(body: &Body, name: &str, value: &Value, files: Files) -> Result<Vec<Part>, Problem> {
    let schema = body.schema.choices().iter().find_map(|choice| choice.property(name)).map(|schema| schema.element());
    let is_file = schema.as_ref().is_some_and(|schema| schema.choices().iter().any(|choice| choice.is_binary()));
    let is_own_field = |upload: &Upload| schema.as_ref().is_some_and(|schema| schema.property(upload.key()).is_some());
    let is_meant = |upload: &Upload| (is_file || upload.name().is_some()) && !is_own_field(upload);
    let how = body.encodings.get(name);
    let of_content = schema.as_ref().and_then(|schema| schema.content_type.as_deref()).filter(|media| *media != BYTES);
    let stated = how.and_then(|how| how.media_type.as_deref()).or(of_content);
    let stated = stated.filter(|media| !media.contains([',', '*', '\r', '\n']));

    let one = |item: &Value| match Upload::of(item).filter(is_meant) {
        Some(upload) => {
            let content = upload.bytes(files).map_err(|cause| Problem::File { path: name.into(), cause })?;
            Ok(part(name, upload.name().or(Some(name)), stated.or(upload.media_type()).or(Some(BYTES)), content))
        }
        None if is_file => Ok(part(name, Some(name), stated.or(Some(BYTES)), scalar(item).as_bytes())),
        None if item.is_object() || item.is_array() => Ok(part(name, None, stated.or(Some(JSON)), item.to_string())),
        None => Ok(part(name, None, stated, scalar(item).as_bytes())),
    };
    match (value, how.filter(|_| !is_file)) {
        (_, Some(how)) if how.style == Style::DeepObject => {
            let mut pairs = vec![];
            style::pairs(name, value, how, Escape::Strict, &mut pairs);
            let fields = pairs.iter().flat_map(|pair| url::form_urlencoded::parse(pair.as_bytes()));
            Ok(fields.map(|(name, text)| part(&name, None, None, text.as_bytes())).collect())
        }
        (_, Some(how)) if how.is_json() => Ok(vec![one(value)?]),
        (Value::Array(_), Some(how)) if !how.explode => {
            Ok(vec![one(&style::single(name, value, how, Escape::None).into())?])
        }
        (Value::Array(items), _) => items.iter().map(one).collect(),
        _ => Ok(vec![one(value)?]),
    }
}

fn part(name: &str, filename: Option<&str>, media_type: Option<&str>, content: impl Into<Vec<u8>>) -> Part {
    let filename = filename.map(|filename| format!("; filename=\"{}\"", quoted(filename))).unwrap_or_default();
    let media_type = media_type.map(|media_type| format!("Content-Type: {media_type}\r\n")).unwrap_or_default();
    (format!("Content-Disposition: form-data; name=\"{}\"{filename}\r\n{media_type}\r\n", quoted(name)), content.into())
}

/// As browsers escape the names of parts.
fn quoted(name: &str) -> String {
    name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A")
}
