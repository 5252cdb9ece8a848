//! Replaces the values at some paths, and leaves every other byte of the JSON as it was.

use std::ops::Range;

use crate::body::{Body, Content};
use crate::json::{Document, Kind, Node, quote};
use crate::path::{after, index, within_items};

/// What masking made of a body.
#[derive(Debug, PartialEq, Eq)]
pub enum Masked {
    /// It has none of the fields.
    Untouched,
    /// The body as JSON, with the fields masked.
    Json(String),
    /// It cannot be read as fields.
    Unreadable,
}

/// Puts the text `mark` in the place of each value that one of `paths` leads to.
///
/// Paths are as in `fields`, and `*` stands for any text in one key. A path may start at any depth, since a record may
/// be in any envelope. Case, separators and XML's prefixes do not count, since one field is
/// `card_number` in JSON and `ns:CardNumber` in XML. A string that holds such JSON is masked whole.
pub fn mask(body: &Body, paths: &[&str], mark: &str) -> Masked {
    let rows = match &body.content {
        Content::Rows(rows) => Document::parse(rows.json(0, |_, _| true)),
        _ => None,
    };
    let Some(root) = rows.as_ref().map(Document::root).or_else(|| body.root()) else { return Masked::Unreadable };
    let paths: Vec<_> = paths.iter().map(|path| path.trim().trim_start_matches("$.").trim_start_matches('.')).collect();
    let mut ranges = vec![];
    Search { paths: &paths, ranges: &mut ranges }.visit(root, vec![]);
    if ranges.is_empty() {
        return Masked::Untouched;
    }
    let (text, mark) = (root.raw(), quote(mark));
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for range in ranges {
        masked.extend([&text[copied..range.start], &mark]);
        copied = range.end;
    }
    Masked::Json(masked + &text[copied..])
}

struct Search<'s> {
    paths: &'s [&'s str],
    /// Where the values lie, in order.
    ranges: &'s mut Vec<Range<usize>>,
}

impl<'s> Search<'s> {
    /// `open` is what remains of the paths that began above `node`.
    fn visit(&mut self, node: Node, mut open: Vec<&'s str>) {
        let kind = node.kind();
        let is_reached = |rest: &&str| rest.is_empty() || !node.is_container() && within_items(rest).is_empty();
        if kind != Kind::Null && open.iter().any(is_reached) {
            return self.ranges.push(node.range());
        }
        if kind == Kind::String && self.is_in_embedded_json(node, &open) {
            return self.ranges.push(node.range());
        } else if !node.is_container() {
            return;
        }
        open.extend(self.paths);
        open.sort_unstable();
        open.dedup();
        for (position, item) in node.items().enumerate() {
            let step = |rest: &&'s str| match index(rest) {
                Some((wanted, rest)) => (wanted == position).then_some(rest),
                None => Some(within_items(rest)),
            };
            self.visit(item, open.iter().filter_map(step).collect());
        }
        for (key, value) in node.members() {
            self.visit(value, open.iter().filter_map(|rest| past_key(rest, &key)).collect());
        }
    }

    /// Servers keep copies of a record as text, as Kubernetes does in an annotation.
    fn is_in_embedded_json(&self, string: Node, open: &[&'s str]) -> bool {
        if !string.raw().contains("\\\"") {
            return false;
        }
        let (text, mut ranges) = (string.text(), vec![]);
        let Some(document) = Document::parse(text.trim_ascii()) else {
            // JSON that is cut off or stands among words.
            let mut keys = text.split("\":").filter_map(|before| Some(before.rsplit_once('"')?.1));
            return keys.any(|key| self.paths.iter().chain(open).any(|path| past_key(path, key).is_some()));
        };
        Search { paths: self.paths, ranges: &mut ranges }.visit(document.root(), open.to_vec());
        !ranges.is_empty()
    }
}

/// What remains of `path` once it has gone through `key`.
fn past_key<'p>(path: &'p str, key: &str) -> Option<&'p str> {
    let step = path.split(['.', '[']).next()?;
    let is_respelt =
        || letters(step).next().is_some() && letters(step).eq(letters(key.rsplit(':').next().unwrap_or(key)));
    let fits = step
        .split_once('*')
        .map_or_else(is_respelt, |(start, end)| key.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)));
    // A table flattens a record into columns such as `data.phrase`.
    let flattened = || {
        let (first, others) = key.split_once('.')?;
        past_key(path, first).and_then(|rest| if rest.is_empty() { Some(rest) } else { past_key(rest, others) })
    };
    after(path, key).or_else(|| after(path, step).filter(|_| fits)).or_else(flattened)
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
}
