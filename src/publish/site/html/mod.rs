//! The pages for people. Their links are relative, so that they work under any address.
//!
//! A page's `lang` is the document's, and the parts that are in our own words say that they are English.

mod form;
mod frame;
mod index;
mod notice;
mod operation;
mod tree;

use maud::{Markup, html};

use super::fields::Members;
use super::{Contents, Hosting, Listed};
use crate::app::units::counted;
use crate::publish::description::Description;
use crate::publish::text::inline_html;
use frame::{Frame, Place};
pub use index::index;
pub use notice::{Notice, notice};
pub use operation::{nested, operation};

/// A shorter path fits a line of a phone.
const LONG_PATH: usize = 34;

pub fn group(contents: &Contents, hosting: &Hosting, position: usize) -> String {
    let group = &contents.groups[position];
    let frame = Frame::below(contents, hosting, Place::Group(position)).titled(&group.title);
    frame.with_markdown(format!("{}.md", group.stem)).around(html! {
        h1 { (group.title) }
        (Description::new(&group.description))
        (list("../", contents.members(group)))
    })
}

pub fn hits(contents: &Contents, hosting: &Hosting, query: &str, hits: &[&Listed]) -> String {
    let markdown = with_query("index.md", [("q", query)]);
    let frame = Frame::at_root(contents, hosting, Place::Search(query)).titled("Search");
    frame.with_markdown(markdown).around(html! {
        h1 { "Search: " (query) }
        p.faint lang="en" {
            @if hits.is_empty() {
                "No operation matches. Try other words, or " a href="index.html" { "browse them all" } "."
            }
            @else { (counted(hits.len(), "operation")) ", best first." }
        }
        (list("./", hits.iter().copied()))
    })
}

/// Shapes that several operations' pages link to, each with its anchor and a name.
pub fn shapes(contents: &Contents, hosting: &Hosting, shapes: &[(String, String, Members)]) -> String {
    Frame::below(contents, hosting, Place::Other).titled("Nested fields").around(html! {
        h1 lang="en" { "Nested fields" }
        @for (anchor, name, members) in shapes {
            section #(anchor) { h2 { (name) } (tree::members(members)) }
        }
    })
}

/// A path with a query.
pub fn with_query<'a>(path: &str, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    format!("{path}?{}", url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish())
}

fn list<'a>(root: &str, operations: impl Iterator<Item = &'a Listed>) -> Markup {
    html! {
        ul.operations {
            @for listed in operations {
                li { a.deprecated[listed.is_deprecated] href={ (root) (listed.stem) ".html" } {
                    (method(listed))
                    span { (inline_html(heading(listed))) }
                    code { (address(listed)) }
                } }
            }
        }
    }
}

fn heading(listed: &Listed) -> &str {
    if listed.summary.is_empty() { &listed.name } else { &listed.summary }
}

/// The path, which breaks best after a slash, or a view's name.
fn address(listed: &Listed) -> Markup {
    let address = if listed.path.is_empty() { &listed.name } else { &listed.path };
    html! { @for step in address.split_inclusive('/') { (step) @if address.len() > LONG_PATH { wbr; } } }
}

fn method(listed: &Listed) -> Markup {
    html! { b data-method=(listed.method) { (listed.method) } }
}

/// Text that the page's script gives a button to copy it.
fn to_copy(text: &str) -> Markup {
    html! { div.copy { pre { (text) } } }
}
