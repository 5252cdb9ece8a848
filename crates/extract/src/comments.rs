//! Finds the comment that belongs to a piece of code, and makes prose of it.

use oxc_ast::ast::{Comment, Program};
use oxc_span::Span;

/// Openings of lines that are meant for tools or for the code's maintainers.
const NOT_PROSE: &[&str] = &[
    "eslint",
    "oxlint",
    "biome-",
    "prettier-",
    "deno-lint",
    "tslint",
    "istanbul ",
    "c8 ",
    "v8 ignore",
    "@ts-",
    "#region",
    "#endregion",
    "TODO",
    "FIXME",
    "@__PURE__",
    "#__PURE__",
    "<reference",
];

/// The comments that end directly above `position`, with no blank line or code in between.
pub fn above(program: &Program<'_>, position: u32) -> Option<String> {
    let text = program.source_text;
    let earlier = &program.comments[..program.comments.partition_point(|comment| comment.span.end <= position)];
    let (mut first, mut next) = (earlier.len(), position);
    for comment in earlier.iter().rev() {
        let between = &text[comment.span.end as usize..next as usize];
        let adjoins = between.chars().all(char::is_whitespace) && between.matches('\n').count() <= 1;
        if !adjoins || (between.contains('\n') && line_start(text, comment.span.start) != comment.span.start) {
            break;
        }
        (first, next) = (first - 1, comment.span.start);
    }
    prose(text, &earlier[first..])
}

/// The comment above `span`, or else the one that ends its last line.
pub fn around(program: &Program<'_>, span: Span) -> Option<String> {
    above(program, span.start).or_else(|| after(program, span.end))
}

/// The comment that directly follows `position` and ends its line.
pub fn after(program: &Program<'_>, position: u32) -> Option<String> {
    let index = program.comments.partition_point(|comment| comment.span.start < position);
    let comment = program.comments.get(index)?;
    let text = program.source_text;
    let between = &text[position as usize..comment.span.start as usize];
    let rest = text[comment.span.end as usize..].trim_start_matches([' ', '\t']);
    let ends_line = rest.is_empty() || rest.starts_with('\n');
    let trails = ends_line && between.chars().all(|c| matches!(c, ' ' | '\t' | ',' | ';'));
    trails.then(|| prose(text, std::slice::from_ref(comment)))?
}

/// The comment at the start of a function's body, if it is a block or is set apart from the first statement.
pub fn opening(program: &Program<'_>, before_code: Span) -> Option<String> {
    let index_at = |position| program.comments.partition_point(|comment| comment.span.start < position);
    let comments = &program.comments[index_at(before_code.start)..index_at(before_code.end)];
    let text = program.source_text;
    let first = comments.first()?;
    if first.is_block() {
        return prose(text, &comments[..1]).filter(|prose| !prose.contains("#swagger."));
    }
    let is_set_apart = |comment: &Comment| {
        let rest = &text[comment.span.end as usize..];
        rest[..rest.len() - rest.trim_start().len()].matches('\n').count() > 1
    };
    prose(text, &comments[..=comments.iter().position(is_set_apart)?]).filter(|prose| !prose.contains("#swagger."))
}

/// Whether a comment names a group of routes, such as `users api`, and does not say what one of them does.
pub fn is_heading(comment: &str, has_uncommented_neighbour: bool) -> bool {
    const GROUPS: &[&str] = &["api", "apis", "routes", "route", "router", "endpoints", "endpoint", "section"];
    const VERBS: &[&str] = &[
        "add", "cancel", "check", "create", "delete", "download", "edit", "fetch", "find", "get", "list", "log",
        "patch", "post", "put", "read", "remove", "reset", "return", "search", "send", "set", "show", "sign", "update",
        "upload",
    ];
    let lower = comment.to_lowercase();
    let words: Vec<_> = lower.split_whitespace().map(|word| word.trim_end_matches(':')).collect();
    let is_action = words.first().is_some_and(|first| VERBS.contains(&first.trim_end_matches('s')));
    let is_fragment = !comment.contains(['\n', '.', '。']) && !is_action;
    let names_group = words.last().is_some_and(|last| GROUPS.contains(last));
    is_fragment && (names_group && words.len() <= 5 || has_uncommented_neighbour && words.len() <= 3)
}

/// Where the text of the line that holds `position` begins, after its indentation.
pub fn line_start(text: &str, position: u32) -> u32 {
    let before = &text[..position as usize];
    let line = &before[before.rfind('\n').map_or(0, |newline| newline + 1)..];
    position - line.trim_start().len() as u32
}

fn prose(text: &str, comments: &[Comment]) -> Option<String> {
    let mut lines: Vec<&str> = Vec::new();
    let mut in_tag = false;
    for line in comments.iter().flat_map(|comment| comment.content_span().source_text(text).lines()) {
        let line = line.trim();
        if is_ruler(line) {
            // A banner heads a section of the file, not the code that happens to come first in it.
            lines.clear();
            continue;
        }
        let line = line.strip_prefix('*').unwrap_or(line).trim_start();
        if NOT_PROSE.iter().any(|opening| line.starts_with(opening)) || is_code(line) {
            continue;
        }
        if let Some(tagged) = line.strip_prefix('@') {
            let (tag, rest) = tagged.split_once(' ').unwrap_or((tagged, ""));
            in_tag = !matches!(tag, "summary" | "description" | "desc" | "remarks" | "deprecated");
            if !in_tag {
                lines.extend(["", if tag == "deprecated" { line } else { rest.trim() }]);
            }
        } else if !in_tag {
            lines.push(line);
        }
    }
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    Some(lines.join("\n").trim().to_owned()).filter(|prose| !prose.is_empty())
}

fn is_ruler(line: &str) -> bool {
    ["---", "===", "***", "###", "──", "━━", "══"].iter().any(|rule| line.starts_with(rule) && line.ends_with(rule))
}

/// Whether a line is code that was commented out.
fn is_code(line: &str) -> bool {
    line.ends_with(");") && line.split('(').next().is_some_and(|callee| !callee.contains(' ') || callee.contains(" = "))
        || line.ends_with("=> {")
        || line.contains(": z.") && line.ends_with("),")
}

/// Splits a route's comment into its first sentence and the rest, less any `GET /path` that only repeats the route.
pub fn summarize(comment: &str) -> (Option<String>, Option<String>) {
    let lines: Vec<_> = comment.lines().filter_map(without_route).collect();
    let text = lines.join("\n");
    let text = text.trim();
    let end = text.char_indices().find_map(|(at, c)| {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let ends = match c {
            '。' => true,
            '.' => after.starts_with([' ', '\n']) && !["e.g", "i.e", "vs", "etc"].iter().any(|a| before.ends_with(a)),
            '\n' => !after.starts_with(|c: char| c.is_lowercase() || "(`".contains(c)) && !runs_on(before),
            _ => false,
        };
        ends.then_some(at + c.len_utf8())
    });
    let (summary, rest) = text.split_at(end.unwrap_or(text.len()));
    let some = |text: String| Some(text).filter(|text| !text.is_empty());
    (some(summary.trim().replace('\n', " ")), some(rest.trim().to_owned()))
}

/// Whether a line stops in mid-sentence.
fn runs_on(line: &str) -> bool {
    let last = line.rsplit(' ').next().unwrap_or_default();
    line.ends_with([',', '、', '—']) || matches!(last, "a" | "an" | "the" | "of" | "to" | "and" | "or" | "for" | "with")
}

fn without_route(line: &str) -> Option<&str> {
    let Some((method, rest)) = line.split_once(' ') else { return Some(line) };
    let rest = rest.trim_start();
    if !matches!(method, "GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "HEAD" | "OPTIONS") || !rest.starts_with('/') {
        return Some(line);
    }
    let (_, text) = rest.split_once(char::is_whitespace)?;
    if text.starts_with(char::is_lowercase) {
        // The route is the subject of the sentence.
        return Some(line);
    }
    Some(text.trim_start_matches(|c: char| c.is_whitespace() || "-–—:：".contains(c))).filter(|text| !text.is_empty())
}
