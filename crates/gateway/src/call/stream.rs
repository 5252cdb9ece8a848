//! Answers that are a stream of records. One may never end, and what has come of it is still an answer.

use apilens_http::header::CONTENT_LENGTH;
use apilens_http::{Interruption, Request, Response};
use apilens_shape::Media;
use apilens_spec::{Operation, Stream};
use serde::de::IgnoredAny;

use super::content::media_of;

/// Whether the document says that this request gets a stream of JSON values.
pub(super) fn is_expected(operation: &Operation, request: &Request, response: &Response) -> bool {
    let is_set =
        |flag: &str| request.url.query_pairs().any(|(name, value)| name == flag && matches!(&*value, "true" | "1"));
    response.status.is_success()
        && match &operation.stream {
            Stream::Unstated => false,
            Stream::Always => true,
            Stream::When(flag) => is_set(flag),
        }
}

/// The length of the whole records in a body that did not end. `None` unless it is a stream.
pub(super) fn whole_records(operation: &Operation, request: &Request, response: &Response) -> Option<usize> {
    let body = &response.body;
    let end_of = |mark: &[u8]| memchr::memmem::rfind(body, mark).map(|at| at + mark.len());
    let is_expected = is_expected(operation, request, response);
    let may_be_endless =
        matches!(response.interruption, Some(Interruption::Late)) && !response.headers.contains_key(CONTENT_LENGTH);
    match response.media_type().and_then(|label| media_of(label.essence_str())) {
        Some(Media::EventStream) => Some(end_of(b"\n\n").max(end_of(b"\n\r\n")).unwrap_or(0)),
        Some(Media::JsonLines) => whole_values(body).or_else(|| end_of(b"\n")).or(may_be_endless.then_some(0)),
        media => whole_values(body).or(is_expected.then_some(0)).or_else(|| {
            // A log that is followed.
            end_of(b"\n").filter(|_| may_be_endless && media == Some(Media::Text) && !opens_json(body))
        }),
    }
}

/// Where the last whole value ends, if the body is JSON values up to the point where it stops.
fn whole_values(body: &[u8]) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(body).into_iter::<IgnoredAny>();
    let (mut count, mut end) = (0, 0);
    while let Some(value) = values.next() {
        match value {
            Ok(_) => (count, end) = (count + 1, values.byte_offset()),
            Err(error) if error.is_eof() => break,
            Err(_) => return None,
        }
    }
    // One value with nothing after it is a document whose connection stayed open.
    let is_stream = count > 1 || count == 1 && end < body.len();
    (is_stream && opens_json(body)).then_some(end)
}

fn opens_json(body: &[u8]) -> bool {
    let mut values = serde_json::Deserializer::from_slice(body).into_iter::<IgnoredAny>();
    matches!(body.trim_ascii_start().first(), Some(b'{' | b'['))
        && values.next().is_some_and(|first| first.map_or_else(|error| error.is_eof(), |_| true))
}
