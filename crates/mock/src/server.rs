//! The mock as an HTTP server sees it: any request, for any operation.

use apilens_http::header::{ALLOW, HeaderValue};
use apilens_http::{Method, Request, Response, StatusCode};
use apilens_spec::Head;

use crate::Mocked;
use crate::reply::refusal;
use crate::route::{marks, path_values};

/// The answer to a request, whose path may have the document's base path or lack it.
///
/// Each operation comes as its head and a function that reads the rest, which few of them need.
pub fn serve<'a, Read: Fn() -> Mocked<'a>>(
    operations: impl Iterator<Item = (&'a Head, Read)>,
    request: &Request,
) -> Response {
    let fitting = operations.filter_map(|(head, read)| {
        let values = path_values(head, request.url.path(), &read)?;
        Some((head, read, values.iter().map(|(_, value)| value.len()).sum::<usize>()))
    });
    let here: Vec<_> = fitting.collect();
    let best = |method: &Method| {
        let taking = here.iter().filter(|(head, ..)| head.method == method.as_str());
        taking.min_by_key(|(head, _, variable_bytes)| (*variable_bytes, -marks(head, request)))
    };
    let route = format!("{} {}", request.method, request.url.path());
    match best(&request.method).or_else(|| best(&Method::GET).filter(|_| request.method == Method::HEAD)) {
        Some((_, read, _)) => read().respond(request),
        None if here.is_empty() => refusal(request, StatusCode::NOT_FOUND, &format!("the document has no {route}")),
        None => {
            let mut methods: Vec<_> = here.iter().map(|(head, ..)| &*head.method).collect();
            methods.sort_unstable();
            methods.dedup();
            let message = format!("the document has no {route}; that path takes {}", methods.join(", "));
            let mut response = refusal(request, StatusCode::METHOD_NOT_ALLOWED, &message);
            response.headers.extend(HeaderValue::from_str(&methods.join(", ")).map(|methods| (ALLOW, methods)));
            response
        }
    }
}
