//! Tells an answer from a failure, which a status of success does not rule out.

use apilens_http::{Request, Response, StatusCode};
use apilens_shape::Media;
use apilens_spec::{MediaKind, Operation};
use apilens_words::{Name, Vocabulary};

use super::Content;
use super::error_body::reports_error;

/// How a call failed, although the API answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ApiFailure {
    Status,
    /// The body is the API's way of reporting an error.
    InBody,
    /// A web page came in the place of data.
    WebPage {
        is_sign_in: bool,
    },
}

/// A redirect that was not followed is a failure too, unless it may be a write's way of saying that it is done.
pub(super) fn is_failing(status: StatusCode) -> bool {
    !status.is_success() && !matches!(status, StatusCode::FOUND | StatusCode::SEE_OTHER | StatusCode::NOT_MODIFIED)
}

pub(super) fn judge(
    operation: &Operation,
    request: &Request,
    response: &Response,
    content: &Content,
) -> Option<ApiFailure> {
    let text = || str::from_utf8(&content.bytes).unwrap_or("");
    match content.media {
        _ if is_failing(response.status) => Some(ApiFailure::Status),
        Some(Media::Json | Media::GuessedJson) => {
            reports_error(&content.bytes, request.url.path()).then_some(ApiFailure::InBody)
        }
        Some(Media::Html) => web_page(
            operation,
            response.url.path() != request.url.path() || response.url.origin() != request.url.origin(),
            response,
            text(),
        ),
        _ => None,
    }
}

fn web_page(operation: &Operation, is_redirected: bool, response: &Response, page: &str) -> Option<ApiFailure> {
    const SIGN_IN: Vocabulary = Vocabulary::new("login signin logon sign auth authorize authenticate oauth sso saml");
    let offered = operation.success().map_or(&[][..], |success| &success.media_types);
    let offers = |is_it: fn(&String) -> bool| offered.iter().any(is_it);
    if offers(|media| media.contains("html")) && !offers(|media| MediaKind::of(media) == MediaKind::Json) {
        return None;
    }
    let page = page.to_ascii_lowercase();
    let asks_for_password =
        ["type=\"password\"", "type='password'", "type=password"].iter().any(|input| page.contains(input));
    let is_sign_in = is_redirected && (asks_for_password || Name::new(response.url.path()).any(SIGN_IN));
    let declares_only_json = !offered.is_empty() && !offers(|media| MediaKind::of(media) != MediaKind::Json);
    // Some servers label everything as HTML, and some operations return a piece of it.
    let is_whole_page = page.contains("<html") || page.contains("<!doctype html");
    (is_sign_in || declares_only_json && is_whole_page)
        .then_some(ApiFailure::WebPage { is_sign_in: is_sign_in || asks_for_password })
}
