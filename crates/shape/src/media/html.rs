//! Reads HTML as Markdown.

use std::collections::HashMap;

use htmd::HtmlToMarkdown;
use htmd::options::{NestingDepthLimit, Options};

/// Larger HTML is read as text, since its tree would take many times the memory.
const LARGEST: usize = 4 << 20;

/// The converter recurses, so this bounds its stack.
const DEEPEST: usize = 100;

/// Parsing takes time in the square of the depth, so a page with more elements open than this is not tried.
const MOST_OPEN: usize = 2000;

/// Elements that need no end tag.
const SELF_ENDING: [&str; 19] = [
    "area", "br", "col", "dd", "dt", "hr", "img", "input", "li", "link", "meta", "option", "p", "path", "source", "td",
    "th", "tr", "wbr",
];

/// `None` for a page that is too large or too deep, or that has no text.
pub(crate) fn to_markdown(html: &str) -> Option<String> {
    if html.len() > LARGEST || piles_up(html) {
        return None;
    }
    let converter = HtmlToMarkdown::builder()
        .options(Options { nesting_depth_limit: NestingDepthLimit::Error(DEEPEST), ..Options::default() })
        .skip_tags(vec!["script", "style", "svg", "img", "template", "noscript"])
        .build();
    converter.convert(html).ok().filter(|markdown| !markdown.trim().is_empty())
}

fn piles_up(html: &str) -> bool {
    let (mut open, mut total) = (HashMap::<String, usize>::new(), 0);
    html.split('<').skip(1).any(|tag| {
        let name = tag.trim_start_matches('/').split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        let name = name.to_ascii_lowercase();
        if name.starts_with(|c: char| c.is_ascii_alphabetic()) && !SELF_ENDING.contains(&name.as_str()) {
            let count = open.entry(name).or_default();
            total -= *count;
            *count = if tag.starts_with('/') { count.saturating_sub(1) } else { *count + 1 };
            total += *count;
        }
        total > MOST_OPEN
    })
}
