//! A response, once its secrets are hidden, its body is decoded and it has been judged.

use apilens_http::header::HeaderMap;
use apilens_http::{Redactor, Request, Response, StatusCode};
use apilens_spec::Operation;
use url::Url;

use super::failure::{ApiFailure, Verdict, is_failing, judge};
use super::{Content, stream};
use crate::note::Note;

pub(super) struct Received {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// After redirects.
    pub url: Url,
    pub content: Content,
    pub failure: Option<ApiFailure>,
    /// Why a stream was not read to its end.
    pub interruption: Option<String>,
    /// What happened to the body.
    pub notes: Vec<Note>,
}

impl Received {
    pub fn new(
        operation: &Operation,
        request: &Request,
        mut response: Response,
        interruption: Option<String>,
        redactor: &Redactor,
    ) -> Self {
        // First, since the content names its media type.
        redactor.headers(&mut response.headers);
        let (mut content, is_damaged) = Content::decode(&response);
        // Only a stream is kept when it does not end. A write that is done is kept too, but with no body.
        let is_cut_stream = interruption.is_some() && (request.method.is_safe() || !response.body.is_empty());
        let verdict = judge(operation, request, &response, &content);
        let failure = if let Verdict::Failure(failure) = verdict { Some(failure) } else { None };
        if failure.is_none() && (is_cut_stream || stream::is_expected(operation, request, &response)) {
            content.read_as_stream();
        }
        // Nothing is computed from an error, so even a secret that is an ordinary word can be hidden in it.
        let hide = match (failure, content.media) {
            (Some(_), _) => Redactor::error_body,
            (None, Some(_)) => Redactor::data,
            (None, None) => Redactor::binary,
        };
        let hid_secret = content.hide(|bytes| hide(redactor, bytes));
        let notes = [
            interruption.clone().map(Note::Interrupted),
            (failure == Some(ApiFailure::InBody)).then_some(Note::ErrorInBody),
            (verdict == Verdict::ReportOfFailure).then_some(Note::ReportOfFailure),
            if let Some(ApiFailure::WebPage { is_sign_in }) = failure {
                Some(Note::WebPage { is_sign_in })
            } else {
                None
            },
            (hid_secret && !is_failing(response.status)).then_some(Note::SecretHidden),
            is_damaged.then(|| Note::NotText { encoding: content.charset.name() }),
        ];
        let Response { status, headers, url, .. } = response;
        Self { status, headers, url, content, failure, interruption, notes: notes.into_iter().flatten().collect() }
    }
}
