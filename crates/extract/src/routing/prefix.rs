//! Paths whose beginning is decided only when the program runs.

use super::path::{self, Segment, Syntax};
use crate::eval::{Evaluator, Site, Value};

#[derive(Clone, Copy, Default)]
pub struct Path<'a> {
    pub(super) open: Option<&'a Open<'a>>,
    /// What follows the open part, or else all of it.
    pub(super) rest: &'a [Segment<'a>],
}

/// A beginning that the source does not decide.
pub(super) struct Open<'a> {
    /// What it is when nothing is configured, if the source says.
    pub default: Option<&'a [Segment<'a>]>,
    /// Why it is open, as the end of a sentence.
    pub cause: &'a str,
    pub site: Site<'a>,
}

/// What a path is given for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Route,
    Middleware,
    /// One group of routes among others.
    Mount,
    /// The whole app.
    Prefix,
}

impl<'a> Path<'a> {
    pub fn of(ev: &Evaluator<'a>, segments: &[Segment<'a>]) -> Self {
        Self { open: None, rest: ev.slice(segments) }
    }

    /// The path that `value` gives. When it is unknown, reports that its subject is left out.
    pub fn read(
        ev: &Evaluator<'a>,
        value: Value<'a>,
        syntax: Syntax,
        subject: Subject,
        site: Site<'a>,
    ) -> Option<Self> {
        let value = match value {
            Value::Regex(regex) if let Some(text) = plain_text(regex.source) => ev.string(&text),
            other => other,
        };
        let each = value.alternatives();
        let parse = |text| ev.slice(&syntax.parse(text));
        let known: Vec<_> = each.iter().filter_map(|it| it.as_str()).map(parse).collect();
        let default = known.iter().copied().min_by_key(|path| path.len());
        if let (Some(rest), true) = (default, known.len() == each.len() && known.iter().all(|it| *it == known[0])) {
            return Some(Self { open: None, rest });
        }
        let ending = each.iter().find_map(|it| ev.ending(*it)).map(parse);
        let rest = match (ending, default) {
            (Some(ending), _) => ending,
            (None, Some(default)) if known.len() > 1 => shared_end(default, &known),
            (None, Some(_)) => &[],
            (None, None) if subject == Subject::Prefix || subject == Subject::Mount && is_named_prefix(value) => &[],
            (None, None) => {
                let what = match subject {
                    Subject::Route => "this route",
                    Subject::Middleware => "this middleware",
                    Subject::Mount | Subject::Prefix => "everything mounted here",
                };
                let cause =
                    if let Value::Regex(_) = value { "it is a regular expression".into() } else { ev.explain(value) };
                ev.gap(site, format!("{what} is left out, for its path is unknown: {cause}"));
                return None;
            }
        };
        let default = default.map(|default| default.strip_suffix(rest).unwrap_or(default));
        Some(Self { open: Some(ev.alloc(Open { default, cause: ev.text(&ev.explain(value)), site })), rest })
    }

    /// No path at all, for a router that has a prefix only when `condition` holds.
    pub fn undecided(ev: &Evaluator<'a>, condition: Site<'a>) -> Self {
        let test: String =
            condition.source().split_whitespace().collect::<Vec<_>>().join(" ").chars().take(80).collect();
        Self::unknown(ev, Some(&[]), &format!("it depends on `{test}`"), condition)
    }

    pub fn unknown(ev: &Evaluator<'a>, default: Option<&'a [Segment<'a>]>, cause: &str, site: Site<'a>) -> Self {
        Self { open: Some(ev.alloc(Open { default, cause: ev.text(cause), site })), rest: &[] }
    }

    /// Its segments, for a place where nothing can stay open.
    pub fn closed(self, ev: &Evaluator<'a>) -> Option<Vec<Segment<'a>>> {
        let Some(open) = self.open else { return Some(self.rest.to_vec()) };
        match open.default {
            Some(_) => ev.gap(open.site, format!("{}: {}", open.assumption(), open.cause)),
            None => ev.gap(
                open.site,
                format!("what is registered here is left out, for its path is unknown: {}", open.cause),
            ),
        }
        Some(path::join(open.default?, self.rest))
    }

    /// How many segments are known.
    pub fn length(self) -> usize {
        self.rest.len()
    }

    pub fn followed_by(self, ev: &Evaluator<'a>, segments: &[Segment<'a>]) -> Self {
        Self { rest: ev.slice(&path::join(self.rest, segments)), ..self }
    }

    /// `self` and then `inner`. Only a beginning can stay open, so what is open in `inner` takes its default.
    pub fn then(self, ev: &Evaluator<'a>, inner: Self) -> Option<Self> {
        match (self.open, inner.open) {
            (None, _) if self.rest.is_empty() => Some(inner),
            // What has been said of the outer one is not said again.
            (Some(outer), Some(open))
                if outer.site.key() == open.site.key() && open.default.is_some_and(<[_]>::is_empty) =>
            {
                Some(self.followed_by(ev, inner.rest))
            }
            (_, None) => Some(self.followed_by(ev, inner.rest)),
            _ => Some(self.followed_by(ev, &inner.closed(ev)?)),
        }
    }
}

impl Open<'_> {
    /// What the document does about it.
    pub fn assumption(&self) -> String {
        match self.default {
            Some(default @ [_, ..]) => {
                format!("this path can be set when the program runs, and \"{}\" is used", path::write(default, ":", ""))
            }
            _ => "this prefix can be set when the program runs, and the paths are given without it".to_owned(),
        }
    }
}

/// A path that a regular expression is sure to match, if it has nothing but text and optional groups of text.
fn plain_text(regex: &str) -> Option<String> {
    let text = regex.trim_start_matches('^').trim_end_matches('$').replace("\\/", "/");
    let text = text.trim_end_matches("/?").replace("(?:", "").replace(")?", "").replace('(', "");
    text.chars().all(|c| c.is_alphanumeric() || "/-_".contains(c)).then_some(text)
}

fn shared_end<'a>(shortest: &'a [Segment<'a>], all: &[&'a [Segment<'a>]]) -> &'a [Segment<'a>] {
    (0..shortest.len())
        .map(|start| &shortest[start..])
        .find(|end| all.iter().all(|it| it.ends_with(end)))
        .unwrap_or(&[])
}

/// Whether an unknown value is called a prefix, as `process.env.BASE_PATH` is. Any other may be one group's own path.
fn is_named_prefix(value: Value<'_>) -> bool {
    value.alternatives().iter().any(|value| {
        let Value::Foreign(foreign) = value else { return false };
        let name = foreign.arg(0).as_str().unwrap_or(foreign.name).to_ascii_lowercase();
        ["prefix", "base", "root", "context", "api"].iter().any(|word| name.contains(word))
    })
}
