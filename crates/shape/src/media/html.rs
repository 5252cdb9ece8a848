//! Reads HTML as Markdown.

use std::collections::HashMap;

use apilens_words::Vocabulary;
use htmd::HtmlToMarkdown;
use htmd::options::{NestingDepthLimit, Options};

/// Larger HTML is read as text, since its tree would take many times the memory.
const LARGEST: usize = 4 << 20;

/// The converter recurses, so this bounds its stack.
pub(super) const DEEPEST: usize = 100;

/// A page whose markup would take more steps than this is not tried. Ordinary ones take far fewer.
const MOST_WORK: usize = 64 << 20;

/// The steps that making an element counts for, against one for looking at it.
const NEW_ELEMENT: usize = 200;

/// Elements that do not pile up without their end tags.
const SELF_ENDING: [&str; 16] =
    ["area", "br", "col", "hr", "img", "input", "li", "link", "meta", "option", "p", "source", "td", "th", "tr", "wbr"];

/// Elements that, while left open, are made again in each paragraph.
const FORMATTING: [&str; 14] =
    ["a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"];

pub(super) const WITHOUT_TEXT: [&str; 6] = ["script", "style", "svg", "img", "template", "noscript"];

/// Elements that a fragment of HTML starts with, and other markup hardly does.
const OPENERS: Vocabulary = Vocabulary::new(
    "a article b blockquote body br div em figure h1 h2 h3 h4 html i img ol p pre section span strong table ul",
);

/// Whether `text` opens as HTML does. Text that only has some tags in it may be Markdown or code.
pub(crate) fn opens_as_html(text: &str) -> bool {
    let name = text.trim_start().strip_prefix('<').and_then(|tag| tag.split(['>', ' ', '\n', '/']).next());
    name.map(str::to_ascii_lowercase).is_some_and(|name| OPENERS.has(&name) || name == "!doctype")
}

/// `None` for a page that is too large, too deep or too tangled, or that has no text.
pub(crate) fn to_markdown(html: &str) -> Option<String> {
    if !is_affordable(html) {
        return None;
    }
    let nesting_depth_limit = NestingDepthLimit::Error(DEEPEST);
    let converter = HtmlToMarkdown::builder()
        .options(Options { nesting_depth_limit, pad_table_cells: false, ..Options::default() })
        .skip_tags(WITHOUT_TEXT.to_vec())
        .build();
    converter.convert(html).ok().filter(|markdown| !markdown.trim().is_empty())
}

pub(super) fn is_affordable(html: &str) -> bool {
    html.len() <= LARGEST && work(html) <= MOST_WORK
}

/// An estimate of the steps that grow faster than the page: each tag is checked against the open elements and each
/// attribute against the others, and each row of a table is filled out to the widest.
fn work(html: &str) -> usize {
    let mut counts = HashMap::<String, usize>::new();
    let (mut work, mut open, mut cells, mut widest) = (0_usize, 0, 0, 0);
    for Tag { name, is_end, is_empty, attributes } in tags(html) {
        match &*name {
            "tr" => (cells, work) = (0, work.saturating_add(10 * widest)),
            "td" | "th" if !is_end => (cells, widest) = (cells + 1, widest.max(cells + 1)),
            _ => {}
        }
        let in_svg = counts.get("svg").is_some_and(|&count| count > 0);
        if !(SELF_ENDING.contains(&&*name) || (is_empty && in_svg)) {
            let weight = if FORMATTING.contains(&&*name) { NEW_ELEMENT } else { 1 };
            let count = counts.entry(name).or_default();
            open -= *count * weight;
            *count = if is_end { count.saturating_sub(1) } else { *count + 1 };
            open += *count * weight;
        }
        work = work.saturating_add(open).saturating_add(attributes.saturating_pow(2));
    }
    work
}

struct Tag {
    name: String,
    is_end: bool,
    /// It ends in `/>`.
    is_empty: bool,
    /// At most this many.
    attributes: usize,
}

/// The tags outside comments, scripts and styles.
fn tags(html: &str) -> impl Iterator<Item = Tag> {
    let (html, mut at) = (html.to_ascii_lowercase(), 0);
    std::iter::from_fn(move || {
        loop {
            at += html[at..].find('<')? + 1;
            let rest = &html[at..];
            let named = rest.strip_prefix('/').unwrap_or(rest);
            if rest.starts_with("!--") {
                at += rest.find("-->")?;
            } else if named.starts_with(|c: char| c.is_ascii_alphabetic()) {
                let (length, attributes) = measure(rest);
                let name = named.split(|c: char| c.is_ascii_whitespace() || matches!(c, '/' | '>')).next()?.to_owned();
                let (is_end, is_empty) = (rest.starts_with('/'), rest[..length].ends_with('/'));
                at += length;
                if !is_end && !is_empty && matches!(&*name, "script" | "style") {
                    at += html[at..].find(&format!("</{name}"))?;
                }
                return Some(Tag { name, is_end, is_empty, attributes });
            }
        }
    })
}

/// The bytes before the `>` that closes `tag`, and the places in them where an attribute could start.
fn measure(tag: &str) -> (usize, usize) {
    let (mut quote, mut previous, mut attributes) = (None, b' ', 0);
    let length = tag.bytes().position(|byte| {
        match (quote, byte) {
            (None, b'>') => return true,
            (None, b'"' | b'\'') if previous == b'=' => quote = Some(byte),
            (None, b'=' | b'/') => attributes += 1,
            (None, _) => attributes += usize::from(byte.is_ascii_whitespace()),
            (Some(_), _) => quote = quote.filter(|&quote| quote != byte),
        }
        previous = byte;
        false
    });
    (length.unwrap_or(tag.len()), attributes)
}
