//! Tells an answer from a failure, which a status of success does not rule out.

use apilens_http::header::ACCEPT;
use apilens_http::{Request, Response, StatusCode};
use apilens_shape::Media;
use apilens_spec::{MediaKind, Operation};
use apilens_words::{Name, Vocabulary};

use super::Content;
use super::error_body::{Told, tells_of_error};
use super::report::Report;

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

/// What an answer turns out to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Answer,
    /// An answer that looks like an error, from an operation that reports on those of something else.
    ReportOfFailure,
    Failure(ApiFailure),
}

pub(super) fn judge(operation: &Operation, request: &Request, response: &Response, content: &Content) -> Verdict {
    let asks_for_a_page = || request.headers.get(ACCEPT).is_some_and(|accept| accept == "text/html");
    match content.media {
        _ if is_failing(response.status) => Verdict::Failure(ApiFailure::Status),
        Some(Media::Json | Media::GuessedJson) => {
            match tells_of_error(&content.bytes, || Report::of(operation, request)) {
                Some(Told::OfTheRequest) => Verdict::Failure(ApiFailure::InBody),
                Some(Told::OfSomethingElse) => Verdict::ReportOfFailure,
                None => Verdict::Answer,
            }
        }
        Some(Media::Html) => {
            let is_redirected =
                response.url.path() != request.url.path() || response.url.origin() != request.url.origin();
            let page = str::from_utf8(&content.bytes).unwrap_or("");
            let failure =
                web_page(operation, is_redirected, response, page).filter(|_| is_redirected || !asks_for_a_page());
            failure.map_or(Verdict::Answer, Verdict::Failure)
        }
        _ => Verdict::Answer,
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
