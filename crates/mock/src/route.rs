//! Tells whether an HTTP request addresses an operation.

use apilens_http::Request;
use apilens_spec::{Head, template};
use url::Url;

/// The operation's path without the query or fragment that some documents write into it.
pub(crate) fn template_of(head: &Head) -> &str {
    head.path.split(['?', '#']).next().unwrap_or("").trim_end_matches('{')
}

/// How well the request fits that query or fragment, by which operations on one path are told apart.
pub(crate) fn marks(head: &Head, request: &Request) -> isize {
    let is_sent = |mark: &str| {
        let (name, value) = mark.split_once('=').map_or((mark, None), |(name, value)| (name, Some(value)));
        let is_right = |sent: &str| value.is_none_or(|value| value == sent || value.starts_with('{'));
        request.url.query_pairs().any(|(key, sent)| key == name && is_right(&sent))
            || request.headers.get(name).and_then(|sent| sent.to_str().ok()).is_some_and(is_right)
    };
    head.path.split(['?', '#', '&']).skip(1).map(|mark| if is_sent(mark) { 1 } else { -1 }).sum()
}

/// The values of the operation's path variables, if `path` addresses it.
pub(crate) fn path_values<'e, 'p>(
    head: &'e Head,
    path: &'p str,
    base_url: impl Fn() -> Option<Url>,
) -> Option<Vec<(&'e str, &'p str)>> {
    let template = template_of(head).trim_end_matches('/');
    let path = path.trim_end_matches('/');
    // Reading the operation for its own server is left until the end of the path is known to fit.
    let fitting = path.match_indices('/').map(|(at, _)| at).chain([path.len()]).filter_map(|at| {
        let (base, rest) = path.split_at(at);
        Some((base, template::values(template, rest)?))
    });
    let is_base =
        |base: &str| base.is_empty() || base_url().is_some_and(|stated| stated.path().trim_end_matches('/') == base);
    fitting.rev().find(|(base, _)| is_base(base)).map(|(_, values)| values)
}
