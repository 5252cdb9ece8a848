//! Finds the operation that an HTTP request addresses.

use apilens_spec::{Head, template};
use bytes::Bytes;
use reqwest::header::{ALLOW, HeaderMap, HeaderValue};
use reqwest::{Method, StatusCode};
use url::Url;

use super::{refusal, respond};
use crate::wire::Request;
use crate::{Entry, Gateway};

impl Gateway {
    /// The mock's answer to an HTTP request, whose path may have the document's base path or lack it.
    pub fn mock(&self, method: Method, url: Url, headers: HeaderMap, body: Bytes) -> (StatusCode, HeaderMap, Bytes) {
        let (registry, request) = (self.registry(), Request { method, url, headers, body: Some(body) });
        let fit = |entry: &Entry| {
            let values = path_values(entry, request.url.path())?;
            Some(values.iter().map(|(_, value)| value.len()).sum::<usize>())
        };
        let here: Vec<_> = registry
            .entries()
            .filter(|entry| !entry.is_view())
            .filter_map(|entry| Some((entry, fit(entry)?)))
            .collect();
        let best = |method: &Method| {
            let taking = here.iter().filter(|(entry, _)| entry.head().method == method.as_str());
            taking.min_by_key(|(entry, variable_bytes)| (*variable_bytes, -marks(entry.head(), &request)))
        };
        let route = format!("{} {}", request.method, request.url.path());
        let response =
            match best(&request.method).or_else(|| best(&Method::GET).filter(|_| request.method == Method::HEAD)) {
                Some((entry, _)) => respond(entry, &request),
                None if here.is_empty() => {
                    refusal(&request, StatusCode::NOT_FOUND, &format!("the document has no {route}"))
                }
                None => {
                    let mut methods: Vec<_> = here.iter().map(|(entry, _)| &*entry.head().method).collect();
                    methods.sort_unstable();
                    methods.dedup();
                    let message = format!("the document has no {route}; that path takes {}", methods.join(", "));
                    let mut response = refusal(&request, StatusCode::METHOD_NOT_ALLOWED, &message);
                    response.headers.extend(HeaderValue::from_str(&methods.join(", ")).map(|methods| (ALLOW, methods)));
                    response
                }
            };
        (response.status, response.headers, response.body)
    }
}

/// The operation's path without the query or fragment that some documents write into it.
pub(super) fn template_of(head: &Head) -> &str {
    head.path.split(['?', '#']).next().unwrap_or("").trim_end_matches('{')
}

/// How well the request fits that query or fragment, by which operations on one path are told apart.
fn marks(head: &Head, request: &Request) -> isize {
    let is_sent = |mark: &str| {
        let (name, value) = mark.split_once('=').map_or((mark, None), |(name, value)| (name, Some(value)));
        let is_right = |sent: &str| value.is_none_or(|value| value == sent || value.starts_with('{'));
        request.url.query_pairs().any(|(key, sent)| key == name && is_right(&sent))
            || request.headers.get(name).and_then(|sent| sent.to_str().ok()).is_some_and(is_right)
    };
    head.path.split(['?', '#', '&']).skip(1).map(|mark| if is_sent(mark) { 1 } else { -1 }).sum()
}

/// The values of the operation's path variables, if `path` addresses it.
pub(super) fn path_values<'e, 'p>(entry: &'e Entry, path: &'p str) -> Option<Vec<(&'e str, &'p str)>> {
    let template = template_of(entry.head()).trim_end_matches('/');
    let path = path.trim_end_matches('/');
    // Reading the operation for its own server is left until the end of the path is known to fit.
    let fitting = path.match_indices('/').map(|(at, _)| at).chain([path.len()]).filter_map(|at| {
        let (base, rest) = path.split_at(at);
        Some((base, template::values(template, rest)?))
    });
    let is_base = |base: &str| {
        let stated = || entry.api.base_url(Some(entry.operation())).ok();
        base.is_empty() || stated().is_some_and(|stated| stated.path().trim_end_matches('/') == base)
    };
    fitting.rev().find(|(base, _)| is_base(base)).map(|(_, values)| values)
}
