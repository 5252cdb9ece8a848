//! Markdown to a tree. HTML tags that have a like in Markdown become that, and all others stay text.

use std::sync::LazyLock;

use apilens_spec::prose::visible;
use pulldown_cmark::{BlockQuoteKind, Event, Options, Parser, Tag, TagEnd};
use regex_lite::Regex;
use url::Url;

use super::{Kind, Node};

/// Whatever is nested deeper is shown as part of what holds it.
const MAX_DEPTH: usize = 12;

static HTML_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^<(/?)([a-zA-Z][a-zA-Z0-9]*)[\s/>]").expect("it is fixed"));
static HREF: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)\shref\s*=\s*["']?([^"'\s>]*)"#).expect("it is fixed"));

pub fn nodes(markup: &str) -> Vec<Node> {
    let mut tree = Tree::default();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_GFM;
    let mut html_block = String::new();
    for event in Parser::new_ext(markup, options) {
        match event {
            Event::Start(Tag::HtmlBlock) => {}
            Event::Html(line) => html_block.push_str(&line),
            Event::End(TagEnd::HtmlBlock) => {
                tags_and_text(&std::mem::take(&mut html_block), |event| tree.take(event));
                tree.text(" ");
            }
            event => tree.take(event),
        }
    }
    tree.close_to(0);
    in_paragraphs(tree.done)
}

/// The parser hands over a block of HTML unread. Within a paragraph it would tell tags from text and decode entities,
/// so the block is read again as one, with all that Markdown would act on written as entities.
fn tags_and_text(html: &str, mut take: impl FnMut(Event)) {
    let keeps_lines = html.contains("<pre");
    let spelled = html.trim_end().chars().map(|c| match c {
        '\n' if !keeps_lines => " ".into(),
        '\n' | '*' | '_' | '`' | '[' | ']' | '\\' => format!("&#{};", u32::from(c)),
        _ => c.to_string(),
    });
    // The invisible start makes it a paragraph, and is dropped like any invisible character.
    let paragraph = format!("\u{200b}{}", spelled.collect::<String>());
    Parser::new(&paragraph).filter(|event| matches!(event, Event::Text(_) | Event::InlineHtml(_))).for_each(&mut take);
}

fn decoded(html: &str) -> String {
    let mut text = String::new();
    tags_and_text(&html.replace('<', "&lt;"), |event| {
        if let Event::Text(part) = event {
            text.push_str(&part);
        }
    });
    visible(&text)
}

#[derive(Default)]
struct Tree {
    done: Vec<Node>,
    open: Vec<Open>,
    /// How many of Markdown's elements are open beyond [`MAX_DEPTH`].
    too_deep: usize,
    is_in_table_head: bool,
}

struct Open {
    kind: Kind,
    /// The name of the HTML tag that opened it, if Markdown did not.
    tag: Option<String>,
    children: Vec<Node>,
}

impl Tree {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(_) if self.too_deep > 0 || self.open.len() >= MAX_DEPTH => self.too_deep += 1,
            Event::End(_) if self.too_deep > 0 => self.too_deep -= 1,
            Event::Start(tag) => {
                let kind = self.kind_of(tag);
                self.begin(kind, None);
            }
            Event::End(_) => self.close_to(self.open.iter().rposition(|open| open.tag.is_none()).unwrap_or(0)),
            Event::Text(text) => self.text(&text),
            Event::Code(code) => self.add(Node::Element(Kind::Code, vec![Node::Text(visible(&code))])),
            Event::SoftBreak => self.text("\n"),
            Event::HardBreak => self.add(Node::Element(Kind::Break, vec![])),
            Event::Rule => self.add(Node::Element(Kind::Rule, vec![])),
            Event::InlineHtml(html) => self.html_tag(&html),
            _ => {}
        }
    }

    fn kind_of(&mut self, tag: Tag) -> Kind {
        match tag {
            Tag::Paragraph => Kind::Paragraph,
            Tag::Heading { level, .. } => Kind::Heading(level as usize),
            Tag::BlockQuote(callout) => Kind::Quote(callout.map(|callout| match callout {
                BlockQuoteKind::Note => "Note",
                BlockQuoteKind::Tip => "Tip",
                BlockQuoteKind::Important => "Important",
                BlockQuoteKind::Warning | BlockQuoteKind::Caution => "Warning",
            })),
            Tag::CodeBlock(_) => Kind::CodeBlock,
            Tag::List(start) => Kind::List(start),
            Tag::Item => Kind::Item,
            Tag::Table(_) => Kind::Table,
            Tag::TableHead | Tag::TableRow => {
                self.is_in_table_head = tag == Tag::TableHead;
                Kind::Row
            }
            Tag::TableCell if self.is_in_table_head => Kind::HeadCell,
            Tag::TableCell => Kind::Cell,
            Tag::Emphasis => Kind::Emphasis,
            Tag::Strong => Kind::Strong,
            Tag::Strikethrough => Kind::Struck,
            Tag::Link { link_type: pulldown_cmark::LinkType::Email, dest_url, .. } => {
                link(&format!("mailto:{dest_url}"))
            }
            // A picture would tell its server who reads the page.
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => link(&dest_url),
            _ => Kind::Plain,
        }
    }

    fn html_tag(&mut self, html: &str) {
        let named = HTML_TAG.captures(html).map(|parts| (!parts[1].is_empty(), parts[2].to_ascii_lowercase()));
        let known = named.and_then(|(is_end, name)| Some((is_end, kind_of_html(&name, html)?, name)));
        // A tag ends only what a tag began, and within the same element of Markdown.
        let begun = |name: &str| {
            let of_tags = self.open.iter().enumerate().rev().take_while(|(_, open)| open.tag.is_some());
            of_tags.filter(|(_, open)| open.tag.as_deref() == Some(name)).map(|(depth, _)| depth).next()
        };
        match known {
            None if html.starts_with("<!--") => {}
            None => self.text(&decoded(html)),
            Some((_, kind @ (Kind::Break | Kind::Rule), _)) => self.add(Node::Element(kind, vec![])),
            Some((true, _, name)) => self.close_to(begun(&name).unwrap_or(self.open.len())),
            Some((false, kind, name)) => {
                // These may be left open, and then end where the next one begins.
                let is_container = |open: &Open| matches!(open.kind, Kind::List(_) | Kind::Table);
                let sibling = begun(&name).filter(|&depth| !self.open[depth..].iter().any(is_container));
                if let Some(depth) = sibling.filter(|_| matches!(&*name, "p" | "li" | "tr" | "td" | "th")) {
                    self.close_to(depth);
                }
                if self.open.len() < MAX_DEPTH {
                    self.begin(kind, Some(name));
                }
            }
        }
    }

    /// An element that is out of its place could end one of the page's own, so it gives way to a harmless one.
    fn begin(&mut self, kind: Kind, tag: Option<String>) {
        let parent = self.open.iter().map(|open| &open.kind).rfind(|kind| **kind != Kind::Plain);
        let kind = match (kind, parent) {
            (kind @ Kind::Item, Some(Kind::List(_)))
            | (kind @ Kind::Row, Some(Kind::Table))
            | (kind @ (Kind::Cell | Kind::HeadCell), Some(Kind::Row)) => kind,
            (Kind::Item | Kind::Row | Kind::Cell | Kind::HeadCell, _) => Kind::Paragraph,
            (Kind::Link(_), _) if self.open.iter().any(|open| matches!(open.kind, Kind::Link(_))) => Kind::Plain,
            (kind, _) => kind,
        };
        self.open.push(Open { kind, tag, children: vec![] });
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(Open { kind, mut children, .. }) = self.open.pop()
        {
            match kind {
                Kind::Plain => children.into_iter().for_each(|child| self.add(child)),
                Kind::Paragraph => in_paragraphs(children).into_iter().for_each(|block| self.add(block)),
                Kind::Item if children.is_empty() => {}
                Kind::Link(url) if children.is_empty() => {
                    self.add(Node::Element(Kind::Link(url.clone()), vec![Node::Text(url.into())]));
                }
                Kind::List(_) | Kind::Table | Kind::Row => {
                    children.retain(|child| !is_blank(child));
                    self.add(Node::Element(kind, children));
                }
                _ => self.add(Node::Element(kind, children)),
            }
        }
    }

    fn text(&mut self, text: &str) {
        self.add(Node::Text(visible(text)));
    }

    fn add(&mut self, node: Node) {
        let siblings = self.open.last_mut().map_or(&mut self.done, |open| &mut open.children);
        match (siblings.last_mut(), node) {
            (Some(Node::Text(before)), Node::Text(text)) => before.push_str(&text),
            (_, node) => siblings.push(node),
        }
    }
}

fn kind_of_html(name: &str, html: &str) -> Option<Kind> {
    Some(match name {
        "p" | "div" | "dt" | "dd" | "summary" | "fullname" => Kind::Paragraph,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Kind::Heading(name[1..].parse().ok()?),
        "blockquote" => Kind::Quote(None),
        "note" => Kind::Quote(Some("Note")),
        "important" => Kind::Quote(Some("Important")),
        "pre" => Kind::CodeBlock,
        "ul" => Kind::List(None),
        "ol" => Kind::List(Some(1)),
        "li" => Kind::Item,
        "table" => Kind::Table,
        "tr" => Kind::Row,
        "th" => Kind::HeadCell,
        "td" => Kind::Cell,
        "hr" => Kind::Rule,
        "br" => Kind::Break,
        "code" | "tt" | "kbd" => Kind::Code,
        "i" | "em" => Kind::Emphasis,
        "b" | "strong" => Kind::Strong,
        "del" => Kind::Struck,
        "a" => HREF.captures(html).map_or(Kind::Plain, |href| link(&decoded(&href[1]))),
        "span" | "u" | "sup" | "sub" | "small" | "font" | "dl" | "thead" | "tbody" | "details" => Kind::Plain,
        _ => return None,
    })
}

/// A relative address belongs to the site that the document was written for, and leads nowhere here.
fn link(target: &str) -> Kind {
    Url::parse(target)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
        .map_or(Kind::Plain, Kind::Link)
}

fn is_blank(node: &Node) -> bool {
    matches!(node, Node::Text(text) if text.trim().is_empty())
}

/// The blocks as they are, and a paragraph for each run of text between them.
fn in_paragraphs(nodes: Vec<Node>) -> Vec<Node> {
    let mut blocks = vec![];
    let mut nodes = nodes.into_iter().peekable();
    while nodes.peek().is_some() {
        let run: Vec<_> = std::iter::from_fn(|| nodes.next_if(Node::is_inline)).collect();
        if !run.iter().all(is_blank) {
            blocks.push(Node::Element(Kind::Paragraph, run));
        }
        blocks.extend(nodes.next());
    }
    blocks
}
