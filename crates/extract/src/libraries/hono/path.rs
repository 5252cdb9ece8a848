//! Hono's path syntax.

use crate::schema::escape;

#[derive(Clone, Copy, PartialEq)]
pub enum Segment<'a> {
    Literal(&'a str),
    /// `:name`, `:name{pattern}` or `:name?`.
    Parameter {
        name: &'a str,
        pattern: Option<&'a str>,
        is_optional: bool,
    },
    /// `*`, or text that holds one.
    Wildcard(&'a str),
}

/// Joins paths as Hono's `mergePath` does.
pub fn join(base: &str, path: &str) -> String {
    let base = base.strip_prefix('/').unwrap_or(base);
    if path == "/" {
        return format!("/{base}");
    }
    let separator = if base.is_empty() || base.ends_with('/') { "" } else { "/" };
    format!("/{base}{separator}{}", path.strip_prefix('/').unwrap_or(path))
}

/// `/users/:id` for OpenAPI's `/users/{id}`.
pub fn from_template(template: &str) -> String {
    let parts = template.split('/').map(|part| match part.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        Some((name, rest)) => format!(":{name}{rest}"),
        None => part.to_owned(),
    });
    parts.collect::<Vec<_>>().join("/")
}

pub fn segments(path: &str) -> Vec<Segment<'_>> {
    // A slash between braces belongs to a pattern.
    let mut depth = 0_usize;
    let parts = path.strip_prefix('/').unwrap_or(path).split(|c| {
        depth = if c == '{' { depth + 1 } else { depth.saturating_sub(usize::from(c == '}')) };
        c == '/' && depth == 0
    });
    parts.map(segment).collect()
}

fn segment(text: &str) -> Segment<'_> {
    let Some(parameter) = text.strip_prefix(':').filter(|rest| !rest.is_empty()) else {
        return if text.contains('*') { Segment::Wildcard(text) } else { Segment::Literal(text) };
    };
    let (parameter, is_optional) = parameter.strip_suffix('?').map_or((parameter, false), |rest| (rest, true));
    match parameter.split_once('{') {
        Some((name, rest)) => Segment::Parameter { name, pattern: rest.strip_suffix('}'), is_optional },
        None => Segment::Parameter { name: parameter, pattern: None, is_optional },
    }
}

/// The paths that one with optional parameters stands for, shortest first.
pub fn variants<'s, 'a>(path: &'s [Segment<'a>]) -> impl Iterator<Item = &'s [Segment<'a>]> {
    let optional =
        path.iter().rev().take_while(|it| matches!(it, Segment::Parameter { is_optional: true, .. })).count();
    (path.len() - optional..=path.len()).map(|length| &path[..length])
}

/// Whether every request for `route` also matches `pattern`.
pub fn covers(pattern: &[Segment<'_>], route: &[Segment<'_>]) -> bool {
    match (pattern, route) {
        ([], []) | ([Segment::Wildcard("*")], _) => true,
        ([Segment::Wildcard(text)], [Segment::Literal(first), ..]) => first.starts_with(text.trim_end_matches('*')),
        ([first, pattern @ ..], [other, route @ ..]) => {
            let matches = match (*first, *other) {
                (_, Segment::Literal("")) | (Segment::Literal(_), _) => first == other,
                (Segment::Wildcard("*") | Segment::Parameter { pattern: None, .. }, _) => true,
                (Segment::Parameter { pattern: Some(pattern), .. }, Segment::Literal(text)) => {
                    regex_lite::Regex::new(&anchored(pattern)).is_ok_and(|regex| regex.is_match(text))
                }
                (Segment::Parameter { pattern: ours, .. }, Segment::Parameter { pattern: theirs, .. }) => {
                    ours == theirs
                }
                _ => false,
            };
            matches && covers(pattern, route)
        }
        _ => false,
    }
}

/// A regular expression for the routes, written with `:name`, that `pattern` covers.
pub fn regex(pattern: &str) -> String {
    let segments = segments(pattern);
    let parts = segments.iter().enumerate().map(|(index, segment)| match (segment, index + 1 == segments.len()) {
        (Segment::Literal(text), _) => format!("/{}", escape(text)),
        (Segment::Wildcard("*"), true) => "(?:/.*)?".to_owned(),
        (Segment::Wildcard(text), true) => format!("/{}.*", escape(text.trim_end_matches('*'))),
        (Segment::Parameter { is_optional: true, .. }, _) => "(?:/[^/]+)?".to_owned(),
        (Segment::Parameter { pattern: Some(pattern), .. }, _) => format!("/(?:{pattern}|:[^/]+)"),
        _ => "/[^/]+".to_owned(),
    });
    format!("^{}$", parts.collect::<String>())
}

/// A parameter's pattern must match all of it.
pub fn anchored(pattern: &str) -> String {
    if pattern.contains('|') {
        format!("^(?:{pattern})$")
    } else {
        format!("^{}$", pattern.trim_start_matches('^').trim_end_matches('$'))
    }
}

/// Writes a path with each parameter's name between `open` and `close`.
pub fn write(path: &[Segment<'_>], open: &str, close: &str) -> String {
    let parts = path.iter().map(|segment| match segment {
        Segment::Literal(text) | Segment::Wildcard(text) => text.replace('{', "%7B").replace('}', "%7D"),
        Segment::Parameter { name, .. } => format!("{open}{name}{close}"),
    });
    format!("/{}", parts.collect::<Vec<_>>().join("/"))
}
