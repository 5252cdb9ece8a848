//! A description is untrusted Markdown or HTML. It is read into a tree that can hold only harmless things, and pages
//! are written from that tree, so that none of its markup is ever copied into one.

mod html;
mod markdown;
mod read;

use apilens_spec::prose::one_line;
use url::Url;

pub struct Description(Vec<Node>);

enum Node {
    Text(String),
    Element(Kind, Vec<Node>),
}

#[derive(Clone, PartialEq)]
enum Kind {
    Paragraph,
    /// With its level, from 1.
    Heading(usize),
    /// With the label of a callout, such as "Warning".
    Quote(Option<&'static str>),
    CodeBlock,
    /// With its first number, if it is numbered.
    List(Option<u64>),
    Item,
    Table,
    Row,
    HeadCell,
    Cell,
    Rule,
    Break,
    Code,
    Emphasis,
    Strong,
    Struck,
    Link(Url),
    /// Only what it holds is shown.
    Plain,
}

impl Description {
    pub fn new(markup: &str) -> Self {
        Self(read::nodes(markup))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The words of each paragraph on one line, with code between backticks.
    pub fn paragraphs(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter(|node| node.is(&Kind::Paragraph)).map(Node::line)
    }

    /// Without the blocks that have no link and only say what is known already.
    pub fn without(mut self, is_known: impl Fn(&str) -> bool) -> Self {
        self.0.retain(|node| !node.is(&Kind::Paragraph) || node.has_link() || !is_known(&node.line()));
        self
    }

    /// The blocks that fit about `bytes` of text, and the rest.
    pub fn split(mut self, bytes: usize) -> (Self, Self) {
        let mut taken = 0;
        let fitting = self.0.iter().take_while(|node| {
            taken += node.line().len();
            taken <= bytes
        });
        let mut count = fitting.count().max(1).min(self.0.len());
        // A heading stays with what follows it.
        if (2..self.0.len()).contains(&count) && matches!(self.0[count - 1], Node::Element(Kind::Heading(_), _)) {
            count -= 1;
        }
        let rest = self.0.split_off(count);
        (self, Self(rest))
    }
}

impl Kind {
    fn is_inline(&self) -> bool {
        matches!(self, Self::Break | Self::Code | Self::Emphasis | Self::Strong | Self::Struck | Self::Link(_))
    }
}

impl Node {
    fn is(&self, wanted: &Kind) -> bool {
        matches!(self, Self::Element(kind, _) if kind == wanted)
    }

    fn is_inline(&self) -> bool {
        match self {
            Self::Text(_) => true,
            Self::Element(kind, _) => kind.is_inline(),
        }
    }

    fn children(&self) -> &[Node] {
        match self {
            Self::Text(_) => &[],
            Self::Element(_, children) => children,
        }
    }

    fn has_link(&self) -> bool {
        matches!(self, Self::Element(Kind::Link(_), _)) || self.children().iter().any(Self::has_link)
    }

    /// Its characters, with `code_mark` around code.
    fn text(&self, code_mark: &str) -> String {
        let within = |code_mark| self.children().iter().map(|child| child.text(code_mark)).collect::<String>();
        match self {
            Self::Text(text) => text.clone(),
            Self::Element(Kind::Code, _) => format!("{code_mark}{}{code_mark}", within("")),
            Self::Element(Kind::Break, _) => "\n".into(),
            Self::Element(kind, _) if kind.is_inline() => within(code_mark),
            Self::Element(..) => within(code_mark) + "\n",
        }
    }

    fn line(&self) -> String {
        one_line(&self.text("`"))
    }
}
