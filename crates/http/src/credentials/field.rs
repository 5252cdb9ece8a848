//! A credential as one more field of a request's body.

use reqwest::header::CONTENT_TYPE;
use serde_json::{Map, Value};
use url::form_urlencoded;

use crate::Request;

/// Leaves alone a request whose body has no fields.
pub(super) fn add_field(request: &mut Request, name: &str, secret: &str) {
    let media_type = request.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.parse().ok());
    let longer = media_type.zip(request.body.as_ref()).and_then(|(media, body)| with_field(&media, body, name, secret));
    if let Some(body) = longer {
        request.body = Some(body.into());
    }
}

fn with_field(media: &mime::Mime, body: &[u8], name: &str, secret: &str) -> Option<Vec<u8>> {
    if let Some(boundary) = media.get_param(mime::BOUNDARY) {
        let part = format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{secret}\r\n");
        Some([part.as_bytes(), body].concat())
    } else if media.subtype() == mime::WWW_FORM_URLENCODED {
        let mut form = form_urlencoded::Serializer::new(String::from_utf8(body.into()).ok()?);
        Some(form.append_pair(name, secret).finish().into())
    } else {
        let mut fields: Map<String, Value> = serde_json::from_slice(body).ok()?;
        fields.insert(name.into(), secret.into());
        serde_json::to_vec(&fields).ok()
    }
}
