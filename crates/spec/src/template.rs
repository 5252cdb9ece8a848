//! Path and server templates such as `/repos/{owner}/{repo}`.

/// A piece of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Literal(&'a str),
    /// `spans_segments` is set by the greedy spellings `{+name}`, `{name+}` and `{name*}`.
    Variable {
        name: &'a str,
        spans_segments: bool,
    },
}

/// Splits a template. A `#fragment`, which publishers add to tell operations on one path apart, is left out,
/// and so is a `{?query}` expression, whose names are declared as parameters.
pub fn pieces(template: &str) -> Vec<Piece<'_>> {
    let mut rest = template.split('#').next().unwrap_or("");
    let mut pieces = vec![];
    while let Some((before, (inside, after))) = rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?))) {
        pieces.push(Piece::Literal(before));
        if !inside.starts_with(['?', '&']) {
            let name = inside.trim_matches(['+', '*']);
            pieces.push(Piece::Variable { name, spans_segments: name.len() < inside.len() });
        }
        rest = after;
    }
    pieces.push(Piece::Literal(rest));
    pieces.retain(|piece| *piece != Piece::Literal(""));
    pieces
}

/// The values that turn `template` into `path`, if any do. Each stays within one segment.
pub fn values<'t, 'p>(template: &'t str, path: &'p str) -> Option<Vec<(&'t str, &'p str)>> {
    let pieces = pieces(template);
    let mut values = vec![];
    let mut rest = path;
    for (index, piece) in pieces.iter().enumerate() {
        match *piece {
            Piece::Literal(literal) => rest = rest.strip_prefix(literal)?,
            Piece::Variable { name, spans_segments } => {
                let end = match pieces.get(index + 1) {
                    Some(Piece::Literal(last)) if index + 2 == pieces.len() => rest.strip_suffix(last)?.len(),
                    Some(Piece::Literal(next)) => rest.find(next)?,
                    _ => rest.len(),
                };
                let value;
                (value, rest) = rest.split_at(end);
                if value.is_empty() || (value.contains('/') && !spans_segments) {
                    return None;
                }
                values.push((name, value));
            }
        }
    }
    rest.is_empty().then_some(values)
}
