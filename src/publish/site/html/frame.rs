//! What surrounds every page: its head, the search, and the way to the other pages.

use apilens_spec::prose::shorten;
use maud::{DOCTYPE, Markup, html};

use super::{heading, method};
use crate::publish::site::{CATALOG, Contents, Hosting, SIGN_IN};

/// Every page repeats the navigation, so it lists only so many topics, and so many operations of the present one.
const TOPICS_LISTED: usize = 60;
const NEIGHBOURS_LISTED: usize = 16;

pub struct Frame<'a> {
    contents: &'a Contents,
    hosting: &'a Hosting,
    /// The way from this page to the site's base.
    root: &'static str,
    place: Place<'a>,
    title: Option<&'a str>,
    /// The same page as Markdown, from the base.
    markdown: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place<'a> {
    Index,
    Search(&'a str),
    Group(usize),
    Operation(usize),
    Other,
}

impl<'a> Frame<'a> {
    pub fn at_root(contents: &'a Contents, hosting: &'a Hosting, place: Place<'a>) -> Self {
        Self { contents, hosting, root: "./", place, title: None, markdown: None }
    }

    /// For a page in a folder.
    pub fn below(contents: &'a Contents, hosting: &'a Hosting, place: Place<'a>) -> Self {
        Self { root: "../", ..Self::at_root(contents, hosting, place) }
    }

    pub fn titled(self, title: &'a str) -> Self {
        Self { title: Some(title), ..self }
    }

    pub fn with_markdown(self, path: String) -> Self {
        Self { markdown: Some(path), ..self }
    }

    pub fn around(&self, body: Markup) -> String {
        let Self { contents, hosting, root, .. } = self;
        let query = if let Place::Search(query) = self.place { query } else { "" };
        let title = self.title.map_or_else(|| contents.title.clone(), |title| format!("{title} · {}", contents.title));
        let page = html! {
            (DOCTYPE)
            html lang=(contents.language) {
                head {
                    (head(&title))
                    link rel="stylesheet" href={ (root) "style.css" };
                    @if let Some(path) = &self.markdown {
                        link rel="alternate" type="text/markdown" href={ (root) (path) };
                    }
                    link rel="describedby" href={ (root) "llms.txt" };
                    link rel="api-catalog" href={ (root) (CATALOG) };
                    script type="module" src={ (root) "page.js" } {}
                }
                body data-live[hosting.server.is_some()] {
                    header {
                        a.home href={ (root) "index.html" } { (contents.title) }
                        (search_form(root, query))
                        @if hosting.needs_token() {
                            @match &hosting.visitor {
                                Some(name) => small.visitor lang="en" { "Signed in as " b { (name) } },
                                None => a.visitor lang="en" href={ (root) (SIGN_IN) } { "Sign in" },
                            }
                        }
                    }
                    main {
                        @if let Some(warning) = contents.registry.mock_warning() {
                            p.banner role="note" lang="en" { (warning) }
                        }
                        (body)
                    }
                    (self.navigation())
                    footer lang="en" {
                        @if let Some(path) = &self.markdown { a href={ (root) (path) } { "This page as Markdown" } }
                        a href={ (root) "llms.txt" } { "llms.txt" }
                        a href={ (root) (CATALOG) } { "API catalog" }
                    }
                }
            }
        };
        page.into_string()
    }

    fn navigation(&self) -> Markup {
        let Self { contents, root, place, .. } = *self;
        let (group, operation) = match place {
            Place::Group(group) => (Some(group), None),
            Place::Operation(operation) => (Some(contents.operations[operation].group), Some(operation)),
            _ => (None, None),
        };
        let current = |is_current: bool| is_current.then_some("page");
        let topics = around(&contents.groups, group, TOPICS_LISTED);
        html! {
            nav aria-label="Operations" {
                a lang="en" href={ (root) "index.html" } aria-current=[current(place == Place::Index)] { "Overview" }
                @for (position, topic) in topics {
                    a href={ (root) (topic.stem) ".html" } aria-current=[current(place == Place::Group(position))] {
                        (topic.title)
                    }
                    @if group == Some(position) && operation.is_some() {
                        @let own = topic.members.iter().position(|member| Some(*member) == operation);
                        div {
                            @for (_, &member) in around(&topic.members, own, NEIGHBOURS_LISTED) {
                                @let listed = &contents.operations[member];
                                a href={ (root) (listed.stem) ".html" }
                                    aria-current=[current(operation == Some(member))] {
                                    (method(listed)) span { (shorten(heading(listed), 60)) }
                                }
                            }
                            @if topic.members.len() > NEIGHBOURS_LISTED {
                                a.more lang="en" href={ (root) (topic.stem) ".html" } {
                                    "All " (topic.members.len()) " operations"
                                }
                            }
                        }
                    }
                }
                @if contents.groups.len() > TOPICS_LISTED {
                    a.more lang="en" href={ (root) "index.html#operations" } {
                        "All " (contents.groups.len()) " topics"
                    }
                }
            }
        }
    }
}

pub fn head(title: &str) -> Markup {
    html! {
        meta charset="utf-8";
        meta name="viewport" content="width=device-width, initial-scale=1";
        title { (title) }
        link rel="icon" href="data:,";
    }
}

pub fn search_form(root: &str, query: &str) -> Markup {
    html! {
        form role="search" lang="en" action={ (root) "index.html" } {
            input type="search" name="q" value=(query) required
                placeholder="Find an operation" aria-label="Search the operations";
            button { "Search" }
        }
    }
}

/// Up to `count` items with their positions, around the one at `middle`.
fn around<T>(items: &[T], middle: Option<usize>, count: usize) -> impl Iterator<Item = (usize, &T)> {
    let first = middle.unwrap_or(0).saturating_sub(count / 2).min(items.len().saturating_sub(count));
    items.iter().enumerate().skip(first).take(count)
}
