//! Rewrites the encoded strings in a JSON body, so that all that follows sees only readable ones.
//!
//! One flat pass finds the strings that may be encoded. Only the way to those is then walked, to learn their names.

use std::ops::Range;

use apilens_words::secrets::is_secret_name;
use apilens_words::{Name, Vocabulary};

use super::{decode, marked};
use crate::goal::Goal;
use crate::json::{Kind, Node, write_string};
use crate::mark::Encoding;
use crate::media::html;
use crate::media::html_text::{self, Links};
use crate::path;
use crate::rank::worth::USUAL_ROWS;
use crate::records::Records;
use crate::request::Request;
use crate::selection::ROOT;

/// A view shows no more of a body than the usual number of rows, or than this many bytes of shorter ones.
const BYTES: usize = 32 << 10;

/// HTML is slow to convert, so values beyond this many bytes of it stay as they are.
const MOST_HTML: usize = 512 << 10;

/// Less markup than this costs no more than the mark and the handle.
const LEAST_MARKUP: usize = 64;

/// How much of a string shows whether it may be encoded. A shorter one is not worth decoding.
const TELLING_START: usize = 16;

const ENCODING: Vocabulary = Vocabulary::new("encoding");

/// The JSON of `root` with the encoded strings that a view may show made readable, or `None` if there are none.
pub(crate) fn rewrite(root: Node, records: Option<&Records>, request: &Request, goal: Goal) -> Option<String> {
    if request.holds_secrets {
        return None;
    }
    // Whoever names a field may want its markup, and nobody wants to read its Base64.
    let converts_html = request.fields.is_empty() && request.find.is_none();
    let may_ask_for_any = match records {
        Some(_) => request.fields.iter().any(|field| field.starts_with(ROOT)),
        None => !request.fields.is_empty() || request.offset > 0,
    };
    let mut parts = Vec::new();
    if may_ask_for_any || request.find.is_some() {
        parts.push(root.range());
    } else {
        gather_reach(root, records, request.offset, &mut parts);
    }
    let strings = parts.into_iter().flat_map(|part| root.strings_in(part));
    let candidates: Vec<_> = strings.filter_map(|string| Some((string, guess(string)?))).collect();
    let mut rewriter = Rewriter {
        root,
        request,
        goal,
        links: if records.is_some_and(|records| records.len > 1) { Links::TextOnly } else { Links::WithTargets },
        html_left: if converts_html { MOST_HTML } else { 0 },
        json: String::new(),
        copied: 0,
    };
    rewriter.visit(root, &mut Vec::new(), &candidates);
    (rewriter.copied > 0).then(|| rewriter.json + &root.raw()[rewriter.copied..])
}

/// Gathers the parts of `node` that a view may draw on: all but the later items of long lists.
fn gather_reach(node: Node, records: Option<&Records>, offset: usize, parts: &mut Vec<Range<usize>>) {
    if node.raw().len() <= BYTES || !node.is_container() {
        return parts.push(node.range());
    }
    let values = node.items().chain(node.entries().map(|(_, value)| value));
    let is_the_list = records.is_some_and(|records| records.node.is(node));
    if is_the_list || (node.kind() == Kind::Array && records.is_none_or(|records| !node.holds(records.node))) {
        let skipped = records.filter(|_| is_the_list).map_or(0, |records| offset.saturating_sub(records.skipped));
        let mut rows = values.skip(skipped).map(Node::range);
        let Some(first) = rows.next() else { return };
        let reached =
            rows.enumerate().take_while(|(index, row)| index + 1 < USUAL_ROWS || row.start < first.start + BYTES);
        parts.push(first.start..reached.last().map_or(first.end, |(_, row)| row.end));
    } else {
        values.for_each(|value| gather_reach(value, records, offset, parts));
    }
}

/// What a string may be, by a quick look at it.
fn guess(string: Node) -> Option<Encoding> {
    let content = string.raw().as_bytes().get(1..).filter(|content| content.len() > TELLING_START)?;
    let start = &content[..TELLING_START];
    // Base64 of text has capitals, which most keys and identifiers lack.
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_\\".contains(byte);
    let is_escape = |at: usize| content[at..].get(..6).is_some_and(|code| code.eq_ignore_ascii_case(br"\u001b"));
    if matches!(start[0], b'<' | b'\\' | b' ') && html::opens_as_html(&string.text_within(4 * TELLING_START)) {
        Some(Encoding::Html)
    } else if memchr::memchr_iter(b'\\', content).any(is_escape) {
        Some(Encoding::TerminalCodes)
    } else {
        let may_be_base64 = start.iter().all(is_base64) && start.iter().any(u8::is_ascii_uppercase);
        let is_text = || decode::starts_as_base64_text(&string.text_within(2 * TELLING_START));
        (may_be_base64 && is_text()).then_some(Encoding::Base64)
    }
}

/// A member on the way to a value.
struct Step<'a> {
    key: Node<'a>,
    /// Whether its object says that it holds Base64.
    declares_base64: bool,
}

struct Rewriter<'a> {
    root: Node<'a>,
    request: &'a Request<'a>,
    goal: Goal<'a>,
    links: Links,
    html_left: usize,
    json: String,
    /// How much of the root `json` stands for.
    copied: usize,
}

impl<'a> Rewriter<'a> {
    /// `candidates` are those within `node`, in order.
    fn visit(&mut self, node: Node<'a>, steps: &mut Vec<Step<'a>>, mut candidates: &[(Node<'a>, Encoding)]) {
        let Some(&(_, encoding)) = candidates.first() else { return };
        if node.kind() == Kind::String {
            return self.replace(node, steps, encoding);
        }
        let declares_base64 =
            candidates.iter().any(|(_, encoding)| *encoding == Encoding::Base64) && declares_base64(node);
        let members = node.entries().map(|(key, value)| (Some(key), value));
        for (key, value) in node.items().map(|item| (None, item)).chain(members) {
            // A key may be among the candidates, and is passed over.
            let before = |end: usize| candidates.partition_point(|(string, _)| string.range().start < end);
            let (start, end) = (before(value.range().start), before(value.range().end));
            let depth = steps.len();
            steps.extend(key.map(|key| Step { key, declares_base64 }));
            self.visit(value, steps, &candidates[start..end]);
            steps.truncate(depth);
            candidates = &candidates[end..];
            if candidates.is_empty() {
                break;
            }
        }
    }

    fn replace(&mut self, string: Node, steps: &[Step], encoding: Encoding) {
        let is_undeclared = encoding == Encoding::Base64 && !self.is_base64(steps);
        if is_undeclared || steps.iter().any(|step| is_secret_name(&step.key.text())) {
            return;
        }
        let text = match encoding {
            Encoding::Html => self.html_as_text(string, steps),
            Encoding::Base64 => decode::base64_text(&string.text()),
            Encoding::TerminalCodes => decode::without_terminal_codes(&string.text()),
        };
        if let Some(text) = text {
            self.json.push_str(&self.root.raw()[self.copied..string.range().start]);
            write_string(&mut self.json, &marked(encoding, text, self.request));
            self.copied = string.range().end;
        }
    }

    fn html_as_text(&mut self, string: Node, steps: &[Step]) -> Option<String> {
        if steps.last().is_some_and(|step| self.goal.source.names(&step.key.text())) {
            return None;
        }
        self.html_left = self.html_left.checked_sub(string.raw().len())?;
        let html = string.text();
        html_text::of(&html, self.links).filter(|text| text.len() + LEAST_MARKUP <= html.len())
    }

    /// Whether the record, the field's name or the schema says so. The look of a value is never enough.
    fn is_base64(&self, steps: &[Step]) -> bool {
        let is_named = |key: Node| {
            key.raw().contains('6') && ["base64", "b64"].iter().any(|word| key.raw().to_lowercase().contains(word))
        };
        // A schema names a map whose values are all Base64, since it cannot know their keys.
        let is_in_schema = || {
            let paths = steps.iter().scan(String::new(), |path, step| {
                *path = path::join(path, &step.key.text());
                Some(path.clone())
            });
            paths.skip(steps.len().saturating_sub(2)).any(|path| self.goal.hints.get().base64.contains(&path))
        };
        steps.last().is_some_and(|step| step.declares_base64 || is_named(step.key))
            || (!self.goal.hints.get().base64.is_empty() && is_in_schema())
    }
}

/// Whether an object has a member such as `"encoding": "base64"`.
fn declares_base64(object: Node) -> bool {
    // A search of the bytes is quicker than a walk through the members.
    let may_declare = object.raw().len() > BYTES || ["e64", "E64"].iter().any(|part| object.raw().contains(part));
    may_declare
        && object.entries().any(|(key, value)| {
            ["\"base64\"", "\"base64url\""].iter().any(|word| value.raw().eq_ignore_ascii_case(word))
                && Name::new(&key.text()).any(ENCODING)
        })
}
