//! Tells whether an HTTP request addresses an operation.

use apilens_http::Request;
use apilens_spec::Head;
use apilens_spec::template::{self, Piece};

use crate::Mocked;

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
    read: impl Fn() -> Mocked<'e>,
) -> Option<Vec<(&'e str, &'p str)>> {
    let template = template_of(head).trim_end_matches('/');
    let path = path.trim_end_matches('/');
    // Reading the operation for its own server is left until the end of the path is known to fit.
    let fitting = path.match_indices('/').map(|(at, _)| at).chain([path.len()]).filter_map(|at| {
        let (base, rest) = path.split_at(at);
        Some((base, template::values(template, rest).or_else(|| with_resource_names(template, rest, &read))?))
    });
    let is_base = |base: &str| {
        base.is_empty() || read().base_url.is_some_and(|stated| stated.path().trim_end_matches('/') == base)
    };
    fitting.rev().find(|(base, _)| is_base(base)).map(|(_, values)| values)
}

/// The same where only the operation's parameters say that a value has slashes.
fn with_resource_names<'e, 'p>(
    template: &'e str,
    path: &'p str,
    read: impl Fn() -> Mocked<'e>,
) -> Option<Vec<(&'e str, &'p str)>> {
    template::values_spanning(template, path, |_| true).filter(|_| !template.contains('='))?;
    let resource_names = read().operation.resource_names(template);
    let values = template::values_spanning(template, path, |at| resource_names[at].is_some())?;
    let names = template::pieces(template).into_iter().filter_map(|piece| match piece {
        Piece::Variable { name, .. } => Some(name),
        Piece::Literal(_) => None,
    });
    Some(names.zip(values).collect())
}
