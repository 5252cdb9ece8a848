//! Answers from the document's examples and schemas.
//!
//! The mock keeps no state: the same request always gets the same answer, and a write changes nothing.

mod answer;
mod asked;
mod filter;
mod meaning;
mod media;
mod page;
mod pattern;
mod records;
mod route;
mod value;

use apilens_spec::{Place, Side};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION};
use reqwest::{Method, StatusCode};
use serde_json::{Map, Value, json};

use crate::Entry;
use crate::wire::{Request, Response};
use answer::{Answer, Subject};
use asked::Asked;
use value::{Maker, Spot};

/// The longest list that `--mock-size` may ask for.
const MAX_SIZE: usize = 100_000;

pub(crate) fn respond(entry: &Entry, request: &Request) -> Response {
    if entry.api.options.mock_size.is_some_and(|size| size > MAX_SIZE) {
        return refusal(request, StatusCode::BAD_REQUEST, &format!("--mock-size can be at most {MAX_SIZE}"));
    }
    let operation = entry.operation();
    let Some(response) = operation.success() else { return reply(request, StatusCode::OK, HeaderMap::new(), None) };
    let status = response.status.replace(['X', 'x'], "0").parse().unwrap_or(StatusCode::OK);
    let asked = Asked::new(operation, request, &route::path_values(entry, request.url.path()).unwrap_or_default());
    let subject = Subject::of(entry.head(), entry.is_read);
    let (body, mut headers) = match (Answer { entry, asked: &asked, response, subject: &subject }).make() {
        Ok(Some((body, headers))) => (Some(body), headers),
        Ok(None) => (None, HeaderMap::new()),
        Err(fault) => return refusal(request, StatusCode::BAD_REQUEST, &fault),
    };
    if status.is_redirection() && status != StatusCode::NOT_MODIFIED {
        headers.insert(LOCATION, HeaderValue::from_static("/elsewhere"));
    }
    let body =
        body.filter(|_| !matches!(status.as_u16(), 204 | 205 | 304) && entry.head().method != Method::HEAD.as_str());
    let media_type = response.media_types.first().map(String::as_str);
    reply(request, status, headers, body.map(|body| media::encode(&body, media_type, &subject.noun)))
}

fn refusal(request: &Request, status: StatusCode, message: &str) -> Response {
    reply(request, status, HeaderMap::new(), Some(media::encode(&json!({"error": message}), None, "")))
}

fn reply(
    request: &Request,
    status: StatusCode,
    mut headers: HeaderMap,
    content: Option<(String, Vec<u8>)>,
) -> Response {
    let (media_type, body) = content.unzip();
    headers.extend(media_type.and_then(|media| HeaderValue::from_str(&media).ok()).map(|media| (CONTENT_TYPE, media)));
    Response { status, headers, body: body.unwrap_or_default().into(), url: request.url.clone(), cut_short: None }
}

impl Entry {
    /// A value for each of the operation's arguments that fits its schema. A body that has several forms takes one.
    pub fn sample_arguments(&self) -> Map<String, Value> {
        let (operation, subject) = (self.operation(), Subject::of(self.head(), self.is_read));
        let (maker, record) = (Maker::new(Side::Request, 1, &[]), Spot::record(&subject.noun, 0));
        let body = operation.body.as_ref().map(|body| maker.value(&body.schema, record)).unwrap_or_default();
        let values = operation.arguments.iter().filter_map(|argument| {
            let value = match &argument.place {
                Place::Parameter(_) => {
                    Maker::new(Side::Request, 1, &[]).value(&argument.schema, record.member(&argument.name, 1))
                }
                Place::BodyField(name) => body.get(name)?.clone(),
                Place::Body => body.clone(),
            };
            Some((argument.name.clone(), value))
        });
        values.collect()
    }
}
