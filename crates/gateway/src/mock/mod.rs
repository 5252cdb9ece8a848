//! Answers from the document's examples and schemas.

use crate::Entry;
use crate::wire::{Request, Response};

pub(crate) fn respond(entry: &Entry, request: &Request) -> Response {
    let example = entry.operation().success().and_then(|success| success.example.as_ref()?.value());
    let body = example.map(|example| example.to_string()).unwrap_or_default().into();
    Response {
        status: reqwest::StatusCode::OK,
        headers: Default::default(),
        body,
        url: request.url.clone(),
        cut_short: None,
    }
}
