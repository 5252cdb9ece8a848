//! A refusal is a line of text. For a browser, this makes it a page that helps and leads home.

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};

use super::documents::{GUARDS, wants_html};
use crate::publish::site::{HTML, Notice, notice};

const MAX_REASON_BYTES: usize = 16 << 10;
/// The page holds its own style, and no script.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; \
                      base-uri 'none'; frame-ancestors 'none'";

pub async fn for_browsers<F: Future<Output = Response>>(
    request: Request,
    answer: impl FnOnce(Request) -> F,
) -> Response {
    let is_mcp = request.uri().path() == "/mcp";
    if is_mcp && request.method() != Method::GET || !wants_html(request.headers()) {
        return answer(request).await;
    }
    let root = format!("./{}", "../".repeat(request.uri().path().matches('/').count().saturating_sub(1)));
    let gave_token = request.headers().contains_key(AUTHORIZATION);
    let response = answer(request).await;
    if response.status().as_u16() < 400 {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let reason = axum::body::to_bytes(body, MAX_REASON_BYTES).await.unwrap_or_default();
    let reason = String::from_utf8_lossy(&reason);
    let content = match head.status {
        _ if is_mcp => Notice::Refused("This address is for agents", "The home page says how to connect one to it."),
        _ if head.headers.contains_key(WWW_AUTHENTICATE) => Notice::SignIn(gave_token.then(|| reason.trim())),
        StatusCode::NOT_FOUND => Notice::NotFound,
        status => Notice::Refused(status.canonical_reason().unwrap_or("That did not work"), reason.trim()),
    };
    head.headers.remove(CONTENT_LENGTH);
    let page = Response::from_parts(head, Body::from(notice(&content, &root)));
    (GUARDS, [(CONTENT_TYPE, HTML), (CONTENT_SECURITY_POLICY, POLICY)], page).into_response()
}
