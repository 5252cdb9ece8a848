//! A description for people.

use maud::{Markup, Render, html};

use super::{Description, Kind, Node};

impl Render for Description {
    fn render(&self) -> Markup {
        html! { @if !self.is_empty() { div.prose { (all(&self.0)) } } }
    }
}

fn all(nodes: &[Node]) -> Markup {
    html! { @for node in nodes { (one(node)) } }
}

fn one(node: &Node) -> Markup {
    let (kind, children) = match node {
        Node::Text(text) => return text.render(),
        Node::Element(kind, children) => (kind, children),
    };
    html! {
        @match kind {
            Kind::Paragraph => p { (all(children)) },
            // The page's own headings are the first two levels.
            Kind::Heading(..=2) => h3 { (all(children)) },
            Kind::Heading(_) => h4 { (all(children)) },
            Kind::Quote(label) => blockquote data-label=[label] {
                @if let Some(label) = label { b lang="en" { (label) } }
                (all(children))
            },
            Kind::CodeBlock => pre { (node.text("").trim_matches('\n')) },
            Kind::List(None) => ul { (all(children)) },
            Kind::List(Some(start)) => ol start=(start) { (all(children)) },
            Kind::Item => li { (all(children)) },
            Kind::Table => table { (all(children)) },
            Kind::Row => tr { (all(children)) },
            Kind::HeadCell => th { (all(children)) },
            Kind::Cell => td { (all(children)) },
            Kind::Rule => { hr; },
            Kind::Break => { br; },
            Kind::Code => code { (all(children)) },
            Kind::Emphasis => em { (all(children)) },
            Kind::Strong => strong { (all(children)) },
            Kind::Struck => del { (all(children)) },
            Kind::Link(url) => a href=(url) rel="nofollow noreferrer" { (all(children)) },
            Kind::Plain => (all(children)),
        }
    }
}
