//! The mock's responses.

use apilens_http::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use apilens_http::{Request, Response, StatusCode};
use serde_json::json;

use crate::media;

/// `content` is a media type and a body.
pub(crate) fn reply(
    request: &Request,
    status: StatusCode,
    mut headers: HeaderMap,
    content: Option<(String, Vec<u8>)>,
) -> Response {
    let (media_type, body) = content.unzip();
    headers.extend(media_type.and_then(|media| HeaderValue::from_str(&media).ok()).map(|media| (CONTENT_TYPE, media)));
    Response { headers, body: body.unwrap_or_default().into(), ..Response::new(status, request.url.clone()) }
}

pub(crate) fn refusal(request: &Request, status: StatusCode, message: &str) -> Response {
    reply(request, status, HeaderMap::new(), Some(media::encode(&json!({"error": message}), None, "")))
}
