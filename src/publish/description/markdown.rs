//! A description for agents: Markdown again, with its structure and links but no emphasis.

use super::{Description, Kind, Node};
use crate::publish::text::{fenced, inline_markdown};

impl Description {
    pub fn markdown(&self) -> String {
        blocks(&self.0, "\n\n")
    }
}

fn blocks(nodes: &[Node], separator: &str) -> String {
    let runs = nodes.chunk_by(|a, b| a.is_inline() && b.is_inline());
    let written = runs.map(|run| match run {
        [Node::Element(kind, children)] if !kind.is_inline() => block(&run[0], kind, children),
        _ => inline(run),
    });
    written.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(separator)
}

fn block(node: &Node, kind: &Kind, children: &[Node]) -> String {
    match kind {
        Kind::Heading(level) => format!("{} {}", "#".repeat((level + 1).min(6)), inline(children)),
        Kind::Quote(label) => {
            let label = label.map(|label| format!("{label}:\n")).unwrap_or_default();
            indented(&(label + &blocks(children, "\n\n")), "> ", "> ")
        }
        Kind::CodeBlock => fenced("", node.text("").trim_matches('\n')),
        Kind::List(start) => {
            let item = |(item, position): (&Node, u64)| {
                let mark = start.map_or_else(|| "- ".into(), |start| format!("{}. ", start + position));
                indented(&blocks(std::slice::from_ref(item), "\n"), &mark, &" ".repeat(mark.len()))
            };
            children.iter().zip(0..).map(item).collect::<Vec<_>>().join("\n")
        }
        Kind::Item => blocks(children, "\n"),
        Kind::Table => table(children),
        _ => blocks(children, "\n\n"),
    }
}

fn indented(text: &str, first: &str, others: &str) -> String {
    format!("{first}{}", text.replace('\n', &format!("\n{others}")))
}

fn table(rows: &[Node]) -> String {
    let cells = |row: &Node| match row.is(&Kind::Row) {
        true => row.children().iter().map(|cell| inline(std::slice::from_ref(cell)).replace('|', r"\|")).collect(),
        false => vec![inline(std::slice::from_ref(row))],
    };
    let mut rows: Vec<Vec<String>> = rows.iter().map(cells).collect();
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    if let Some(head) = rows.first_mut() {
        head.resize(width, String::new());
        rows.insert(1, vec!["---".into(); width]);
    }
    rows.iter().map(|cells| format!("| {} |", cells.join(" | "))).collect::<Vec<_>>().join("\n")
}

/// One line, in which only code spans and our own links have a meaning.
fn inline(nodes: &[Node]) -> String {
    let mut line = Line::default();
    nodes.iter().for_each(|node| line.add(node));
    line.flush();
    line.written.trim().into()
}

#[derive(Default)]
struct Line {
    written: String,
    /// The words since the last link, not yet escaped.
    pending: String,
}

impl Line {
    fn add(&mut self, node: &Node) {
        match node {
            Node::Element(Kind::Link(url), _) => {
                self.flush();
                // `![` would begin a picture.
                let gap = if self.written.ends_with('!') { " " } else { "" };
                let encoded = |c: char| if "()<>`\\ ".contains(c) { format!("%{:02X}", c as u8) } else { c.into() };
                let target: String = url.as_str().chars().map(encoded).collect();
                self.written += &format!("{gap}[{}]({target})", inline_markdown(&node.line()));
            }
            _ if node.has_link() => node.children().iter().for_each(|child| self.add(child)),
            _ => self.pending += &node.text("`"),
        }
    }

    fn flush(&mut self) {
        let words = std::mem::take(&mut self.pending);
        let space = |is_there| if is_there { " " } else { "" };
        let escaped = inline_markdown(&words);
        let after = space(words.ends_with(char::is_whitespace) && !escaped.is_empty());
        self.written.extend([space(words.starts_with(char::is_whitespace)), &escaped, after]);
    }
}
