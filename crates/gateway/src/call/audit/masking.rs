//! What the audit file may hold of a request: its start, with no secret.

use apilens_http::header::CONTENT_TYPE;
use apilens_http::{REDACTED, Redactor, Request, urls};
use apilens_shape::{Body, Masked, Media, mask};
use apilens_spec::MediaKind;
use apilens_words::secrets::{is_name_of_credential, may_name_secret};
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::keys::keys_in;
use crate::bind::gather;
use crate::call::hide::names_hidden_field;
use crate::catalog::Entry;

/// The most bytes that are kept of one body, address or message.
const CAP: usize = 4096;
/// The members that say what the `value` beside them is, as in a variable, a header or a JSON Patch.
const LABELS: [&str; 3] = ["name", "key", "path"];

pub(super) fn text(text: &str, redactor: &Redactor) -> String {
    capped(&redactor.message(text))
}

/// Whether the value under this name, or at this path, must not be recorded.
fn is_private(name: &str, entry: &Entry) -> bool {
    may_name_secret(name) || names_hidden_field(entry, name)
}

pub(super) fn url(url: &Url, entry: &Entry, redactor: &Redactor) -> String {
    let pair = |pair: &str| match form_urlencoded::parse(pair.as_bytes()).next() {
        Some((name, _)) if is_private(&name, entry) => format!("{}={REDACTED}", pair.split('=').next().unwrap_or("")),
        _ => pair.into(),
    };
    let query = url.query().map(|query| format!("?{}", query.split('&').map(pair).collect::<Vec<_>>().join("&")));
    // The operation's path is the end of the address. A `{key}` there says what was written to, so it stays.
    let bare = urls::bare(url).to_string();
    let mut steps: Vec<_> = bare.split('/').collect();
    for (step, template) in steps.iter_mut().rev().zip(entry.head().path.rsplit('/')) {
        if template.starts_with('{') && is_name_of_credential(template) {
            *step = REDACTED;
        }
    }
    text(&format!("{}{}", steps.join("/"), query.unwrap_or_default()), redactor)
}

/// JSON and forms are kept as fields while they are within the cap, and anything else as text.
pub(super) fn body(request: &Request, entry: &Entry, redactor: &Redactor) -> Option<Value> {
    let sent = request.body.as_ref().filter(|body| !body.is_empty())?;
    let sent = redactor.message(sent.utf8_chunks().next()?.valid());
    let media_type = request.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or("");
    let form = (MediaKind::of(media_type) == MediaKind::Form).then(|| {
        Value::from(gather(form_urlencoded::parse(sent.as_bytes()).map(|(name, value)| (name.into(), value.into()))))
            .to_string()
    });
    let (json, hidden) = (form.as_deref().unwrap_or(&sent), entry.hidden_fields().collect::<Vec<_>>());
    let fields = match mask(&Body::parse(json, Media::Json), &hidden, REDACTED) {
        Masked::Json(masked) => serde_json::from_str::<Value>(&masked).ok(),
        Masked::Untouched => serde_json::from_str(json).ok(),
        Masked::Unreadable => None,
    };
    let Some(mut fields) = fields else {
        let is_opaque = entry.holds_secrets() || !hidden.is_empty();
        return Some(if is_opaque { REDACTED.into() } else { before_secrets(&sent).into() });
    };
    hide_secrets(&mut fields, entry, entry.holds_secrets());
    let json = fields.to_string();
    Some(if json.len() > CAP { capped(&json).into() } else { fields })
}

/// With `is_all_secret`, only the texts that name something stay.
fn hide_secrets(value: &mut Value, entry: &Entry, is_all_secret: bool) {
    match value {
        Value::String(text) => *text = if is_all_secret { REDACTED.into() } else { before_secrets(text) },
        Value::Array(items) => items.iter_mut().for_each(|item| hide_secrets(item, entry, is_all_secret)),
        Value::Object(members) => {
            let is_label = |key: &str| LABELS.iter().any(|label| label.eq_ignore_ascii_case(key));
            let is_labelled_secret = members
                .iter()
                .any(|(key, label)| is_label(key) && label.as_str().is_some_and(|label| is_private(label, entry)));
            let has_value = members.keys().any(|key| key.eq_ignore_ascii_case("value"));
            for (key, member) in members {
                let is_secret = match key.eq_ignore_ascii_case("value") {
                    true => is_labelled_secret,
                    false => may_name_secret(key) && !(has_value && is_label(key)),
                };
                match member {
                    Value::Null | Value::Bool(_) => {}
                    _ if is_secret => *member = REDACTED.into(),
                    _ => hide_secrets(member, entry, is_all_secret && !is_label(key)),
                }
            }
        }
        _ => {}
    }
}

/// Where a value ends cannot be told in text of any format, so all that follows the first secret's name is left out.
fn before_secrets(text: &str) -> String {
    let start = capped(text);
    let secret = keys_in(&start).find(|(name, _)| may_name_secret(name)).map(|(_, end)| end);
    secret.map_or_else(|| start.clone(), |end| format!("{}{REDACTED}", &start[..end]))
}

fn capped(text: &str) -> String {
    if text.len() > CAP { format!("{}…", &text[..text.floor_char_boundary(CAP)]) } else { text.into() }
}
