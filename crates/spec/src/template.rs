//! Path and server templates such as `/repos/{owner}/{repo}`.

use std::ops::Range;

use crate::names::slug;

/// How routers mark a variable that takes the rest of a path.
const REST_OF_PATH: [&str; 4] = [":path", ":.*", ":.+", "..."];

/// A piece of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Literal(&'a str),
    Variable {
        name: &'a str,
        /// Set by the greedy spellings, such as `{+name}`, `{name*}` and `{name:path}`, and by a form with a slash.
        spans_segments: bool,
        /// The `shelves/*` of `{name=shelves/*}`.
        form: Option<&'a str>,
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
            let (name, form) = (bare_name(inside), inside.split_once('=').map(|(_, form)| form));
            let spans_segments = form.map_or(name.len() < inside.len(), |form| form.contains('/') || form == "**");
            pieces.push(Piece::Variable { name, spans_segments, form });
        }
        rest = after;
    }
    pieces.push(Piece::Literal(rest));
    pieces.retain(|piece| *piece != Piece::Literal(""));
    pieces
}

/// A variable's name without its marks and its form.
pub(crate) fn bare_name(variable: &str) -> &str {
    let name = variable.split('=').next().unwrap_or("");
    REST_OF_PATH.iter().find_map(|mark| name.strip_suffix(mark)).unwrap_or(name).trim_matches(['+', '*'])
}

/// The parameter that fills each variable, in order. A name that the path has used already gets the word before it:
/// `/hives/{id}/frames/{id}` takes `id` and `frames_id`.
pub fn parameter_names(template: &str) -> Vec<String> {
    let pieces = pieces(template);
    let is_written =
        |wanted: &str| pieces.iter().any(|one| matches!(one, Piece::Variable { name, .. } if *name == wanted));
    let (mut names, mut before, mut is_in_query) = (Vec::<String>::new(), "", false);
    for piece in &pieces {
        match *piece {
            Piece::Literal(text) => (before, is_in_query) = (text, is_in_query || text.contains('?')),
            Piece::Variable { name, .. } if is_in_query || names.iter().all(|used| used != name) => {
                names.push(name.into());
            }
            Piece::Variable { name, .. } => {
                let word = before.rsplit('/').map(slug).find(|word| !word.is_empty());
                let numbered = (2..).map(|number| format!("{name}_{number}"));
                let mut spellings = word.map(|word| format!("{word}_{name}")).into_iter().chain(numbered);
                let free = spellings.find(|spelling| !names.contains(spelling) && !is_written(spelling));
                names.extend(free);
            }
        }
    }
    names
}

/// Whether a value has a form such as `shelves/*/books/**`, where `*` is one segment and `**` any number of them.
pub fn has_form(value: &str, form: &str) -> bool {
    let fits = |(step, segment): (&str, &str)| step == "*" && !segment.is_empty() || step.eq_ignore_ascii_case(segment);
    let (segments, steps) = (value.trim_start_matches('/').split('/'), form.split('/'));
    let (count, wanted) = (segments.clone().count(), steps.clone().count());
    let is_fixed = |step: &&str| *step != "**";
    let has_length = if form.contains("**") { count + 1 >= wanted } else { count == wanted };
    has_length
        && steps.clone().take_while(is_fixed).zip(segments.clone()).all(fits)
        && steps.rev().take_while(is_fixed).zip(segments.rev()).all(fits)
}

/// The values that turn `template` into `path`, if any do. Each stays within one segment unless the template says
/// otherwise.
pub fn values<'t, 'p>(template: &'t str, path: &'p str) -> Option<Vec<(&'t str, &'p str)>> {
    let pieces = pieces(template);
    let values = Matcher::run(&pieces, path, &|_| false)?;
    let variables = pieces.iter().filter_map(|piece| match *piece {
        Piece::Variable { name, form, .. } => Some((name, form)),
        Piece::Literal(_) => None,
    });
    let fits = |value: &str, form| value.starts_with('{') || has_form(&value.replace("%2F", "/"), form);
    let named = variables.zip(values);
    named.map(|((name, form), value)| form.is_none_or(|form| fits(value, form)).then_some((name, value))).collect()
}

/// The values alone, whatever their forms, where the variables at the positions that `spans` picks may hold slashes too.
pub fn values_spanning<'p>(template: &str, path: &'p str, spans: impl Fn(usize) -> bool) -> Option<Vec<&'p str>> {
    Matcher::run(&pieces(template), path, &spans)
}

/// Tries the shortest value for each variable first.
struct Matcher<'m, 'p> {
    pieces: &'m [Piece<'m>],
    path: &'p str,
    spans: &'m dyn Fn(usize) -> bool,
    values: Vec<&'p str>,
    /// For each piece, the starts from which it is known not to match. They keep the work linear.
    dead_ends: Vec<Range<usize>>,
}

impl<'m, 'p> Matcher<'m, 'p> {
    fn run(pieces: &'m [Piece<'m>], path: &'p str, spans: &'m dyn Fn(usize) -> bool) -> Option<Vec<&'p str>> {
        let mut matcher = Self { pieces, path, spans, values: vec![], dead_ends: vec![0..0; pieces.len()] };
        matcher.matches(0, 0).then_some(matcher.values)
    }

    fn matches(&mut self, piece: usize, start: usize) -> bool {
        let rest = &self.path[start..];
        match self.pieces.get(piece) {
            None => rest.is_empty(),
            Some(Piece::Literal(text)) => rest.starts_with(text) && self.matches(piece + 1, start + text.len()),
            Some(Piece::Variable { .. }) if self.dead_ends[piece].contains(&start) => false,
            Some(Piece::Variable { spans_segments, .. }) => {
                let spans = *spans_segments || (self.spans)(self.values.len());
                let longest = if spans { rest } else { rest.split('/').next().unwrap_or("") };
                for length in longest.char_indices().map(|(at, character)| at + character.len_utf8()) {
                    self.values.push(&rest[..length]);
                    if self.matches(piece + 1, start + length) {
                        return true;
                    }
                    self.values.pop();
                }
                self.dead_ends[piece] = start..start + longest.len();
                false
            }
        }
    }
}
