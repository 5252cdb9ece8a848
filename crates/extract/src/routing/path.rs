//! Paths as routers match them.

use crate::eval::schema::escape;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Segment<'a> {
    /// Empty after a slash that ends the path.
    Literal(&'a str),
    Parameter {
        name: &'a str,
        pattern: Option<&'a str>,
        is_optional: bool,
    },
    /// Text with parameters in it, such as `:name.:extension`.
    Mixed(&'a str),
    /// `*`, or text that holds one.
    Wildcard(&'a str),
}

/// Whatever follows a prefix, or nothing.
pub const REST: Segment<'static> = Segment::Wildcard("*");

/// How a framework writes paths.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// `:id{[0-9]+}`. A slash at the end counts.
    Braces,
    /// `:id(\d+)`, `{/:id}` and `*rest`. A slash at the end makes no difference.
    Parentheses,
    /// OpenAPI's `{id}`.
    Template,
}

impl Syntax {
    pub fn parse(self, path: &str) -> Vec<Segment<'_>> {
        let path = path.strip_prefix('/').unwrap_or(path);
        let (open, close) = if self == Self::Parentheses { ('(', ')') } else { ('{', '}') };
        // A slash inside a pattern belongs to it.
        let mut depth = 0_usize;
        let parts = path.split(|c| {
            depth = if c == open { depth + 1 } else { depth.saturating_sub(usize::from(c == close)) };
            c == '/' && depth == 0
        });
        match self {
            _ if path.is_empty() => Vec::new(),
            Self::Braces => parts.map(|part| segment(part, open, close)).collect(),
            Self::Template => parts.map(template_segment).collect(),
            Self::Parentheses => parts.filter_map(loose_segment).collect(),
        }
    }
}

fn segment(text: &str, open: char, close: char) -> Segment<'_> {
    let Some(parameter) = text.strip_prefix(':').filter(|rest| !rest.is_empty()) else {
        return if text.contains('*') { Segment::Wildcard(text) } else { Segment::Literal(text) };
    };
    let (parameter, is_optional) = parameter.strip_suffix('?').map_or((parameter, false), |rest| (rest, true));
    match parameter.split_once(open) {
        Some((name, rest)) => Segment::Parameter { name, pattern: rest.strip_suffix(close), is_optional },
        None => Segment::Parameter { name: parameter, pattern: None, is_optional },
    }
}

fn template_segment(text: &str) -> Segment<'_> {
    match text.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        Some((name, "")) => Segment::Parameter { name, pattern: None, is_optional: false },
        _ => segment(text, '{', '}'),
    }
}

fn loose_segment(text: &str) -> Option<Segment<'_>> {
    // `/users{/:id}` has been split into `users{` and `:id}`.
    let is_optional = text.ends_with('}') && !text.contains('(');
    let text = text.trim_start_matches('{').trim_end_matches(['{', '}']);
    Some(match segment(text, '(', ')') {
        Segment::Literal("") => return None,
        Segment::Wildcard(_) if text == "(.*)" || text.strip_prefix('*').is_some_and(is_name) => REST,
        Segment::Parameter { name, pattern, is_optional: is_marked } if is_name(name) => {
            Segment::Parameter { name, pattern, is_optional: is_optional || is_marked }
        }
        Segment::Parameter { name, .. } if let Some(bare) = name.strip_suffix(['*', '+']).filter(|it| is_name(it)) => {
            Segment::Parameter { name: bare, pattern: Some(".+"), is_optional: name.ends_with('*') }
        }
        _ if text.contains(':') => Segment::Mixed(text),
        other => other,
    })
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_in_name)
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The pieces of a [`Segment::Mixed`]. `\:` and `::` are a plain colon.
fn pieces(mut text: &str) -> Vec<Segment<'_>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once(':') {
        let name = &after[..after.find(|c| !is_in_name(c)).unwrap_or(after.len())];
        pieces.push(Segment::Literal(before.trim_end_matches(['\\', '{'])));
        if before.ends_with('\\') || name.is_empty() {
            pieces.push(Segment::Literal(":"));
            text = after.strip_prefix(':').unwrap_or(after);
            continue;
        }
        let rest = &after[name.len()..];
        let (pattern, rest) = rest.strip_prefix('(').and_then(|it| it.split_once(')')).unwrap_or(("", rest));
        pieces.push(Segment::Parameter {
            name,
            pattern: Some(pattern).filter(|it| !it.is_empty()),
            is_optional: false,
        });
        text = rest.trim_start_matches('?');
    }
    pieces.push(Segment::Literal(text));
    pieces
}

pub fn join<'a>(base: &[Segment<'a>], path: &[Segment<'a>]) -> Vec<Segment<'a>> {
    let base = if path.is_empty() { base } else { base.strip_suffix(&[Segment::Literal("")]).unwrap_or(base) };
    [base, path].concat()
}

/// The name and the pattern of each parameter.
pub fn parameters<'a>(path: &[Segment<'a>]) -> Vec<(&'a str, Option<String>)> {
    let each = path.iter().flat_map(|segment| match *segment {
        Segment::Parameter { name, pattern, .. } => vec![(name, pattern.map(anchored))],
        Segment::Mixed(text) => parameters(&pieces(text)),
        _ => Vec::new(),
    });
    each.collect()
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
                (_, Segment::Literal("")) | (Segment::Literal(_) | Segment::Mixed(_), _) => first == other,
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
pub fn regex(pattern: &[Segment<'_>]) -> String {
    let parts = pattern.iter().enumerate().map(|(index, segment)| match (segment, index + 1 == pattern.len()) {
        (Segment::Literal(text), _) => format!("/{}", escape(text)),
        (Segment::Wildcard("*"), true) => "(?:/.*)?".to_owned(),
        (Segment::Wildcard(text), true) => format!("/{}.*", escape(text.trim_end_matches('*'))),
        (Segment::Parameter { pattern, is_optional, .. }, _) => {
            let value = pattern.map_or("[^/]+".to_owned(), |pattern| format!("(?:{pattern}|:[^/]+)"));
            format!("(?:/{value}){}", if *is_optional { "?" } else { "" })
        }
        _ => "/[^/]+".to_owned(),
    });
    format!("^{}/?$", parts.collect::<String>())
}

/// A parameter's pattern must match all of it.
fn anchored(pattern: &str) -> String {
    match pattern {
        "*" => "^.*$".to_owned(),
        _ if pattern.contains('|') => format!("^(?:{pattern})$"),
        _ => format!("^{}$", pattern.trim_start_matches('^').trim_end_matches('$')),
    }
}

/// Writes a path with each parameter's name between `open` and `close`.
pub fn write(path: &[Segment<'_>], open: &str, close: &str) -> String {
    let parts: Vec<_> = path.iter().map(|segment| write_segment(*segment, open, close)).collect();
    format!("/{}", parts.join("/"))
}

fn write_segment(segment: Segment<'_>, open: &str, close: &str) -> String {
    match segment {
        Segment::Literal(text) | Segment::Wildcard(text) => text.replace('{', "%7B").replace('}', "%7D"),
        Segment::Parameter { name, .. } => format!("{open}{name}{close}"),
        Segment::Mixed(text) => pieces(text).into_iter().map(|piece| write_segment(piece, open, close)).collect(),
    }
}
