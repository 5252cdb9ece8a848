//! Reads a value of HTML as plain text. Markdown would put backslashes into it, which JSON would then double.

use apilens_words::Vocabulary;
use htmd::HtmlToMarkdown;
use htmd::node::Node;

use super::html::{DEEPEST, WITHOUT_TEXT, is_affordable};

/// Elements that stand on lines of their own.
const BLOCKS: Vocabulary = Vocabulary::new(
    "address article aside blockquote br dd details div dt figcaption figure footer h1 h2 h3 h4 h5 h6 header hr li p \
     pre section summary table title tr",
);

/// What becomes of links.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Links {
    WithTargets,
    TextOnly,
}

/// `None` for HTML that is too large, too deep or too tangled, or that has no text.
pub(crate) fn of(html: &str, links: Links) -> Option<String> {
    let tree = is_affordable(html).then(|| HtmlToMarkdown::new().html_to_tree(html))?.ok()?;
    let mut writer = Writer { text: String::new(), links };
    writer.write(&tree.root(), 0, false)?;
    Some(writer.text.trim().to_owned()).filter(|text| !text.is_empty())
}

struct Writer {
    text: String,
    links: Links,
}

impl Writer {
    fn write(&mut self, node: &Node, depth: usize, keeps_spaces: bool) -> Option<()> {
        let tag = node.tag_name().unwrap_or_default();
        if depth > DEEPEST {
            return None;
        } else if WITHOUT_TEXT.contains(&tag) {
            return Some(());
        } else if let Some(text) = node.text() {
            self.push(&text, keeps_spaces);
        }
        self.break_line_at(tag);
        // Struck words would otherwise read as if they still held.
        let (before, after) = match tag {
            "li" => ("- ", ""),
            "td" | "th" => ("", " | "),
            "del" | "s" | "strike" => ("~~", "~~"),
            "sup" => ("^", ""),
            _ => ("", ""),
        };
        self.push(before, false);
        let start = self.text.len();
        for child in &node.children() {
            self.write(&child, depth + 1, keeps_spaces || tag == "pre")?;
        }
        if let Some(target) = node.attr("href").filter(|_| tag == "a" && self.links == Links::WithTargets)
            && !self.text[start..].contains(&*target)
        {
            self.text.extend([" (", &*target, ")"]);
        }
        self.push(after, false);
        self.break_line_at(tag);
        Some(())
    }

    fn push(&mut self, text: &str, keeps_spaces: bool) {
        for character in text.chars() {
            if keeps_spaces || !character.is_ascii_whitespace() {
                self.text.push(character);
            } else if !self.text.ends_with([' ', '\n']) {
                self.text.push(' ');
            }
        }
    }

    fn break_line_at(&mut self, tag: &str) {
        if BLOCKS.has(tag) && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }
}
