//! The pages for people. Their links are relative, so that they work under any address.

use apilens_gateway::Entry;
use apilens_spec::prose::first_sentence;
use maud::{DOCTYPE, Markup, html};

use super::contents::{Details, Row};
use super::{CATALOG, Contents, Hosting, Listed, Page};
use crate::app::units::counted;
use crate::publish::text::{Block, blocks, inline_html};
use crate::shell::shell_word;

/// How much of an API's description stands above the operations.
const OPENING_BLOCKS: usize = 2;
/// A shorter path fits a line of a phone.
const LONG_PATH: usize = 34;

/// What surrounds every page.
struct Frame<'a> {
    contents: &'a Contents,
    hosting: &'a Hosting,
    /// The way from this page to the site's base.
    root: &'a str,
}

pub fn page(contents: &Contents, entries: &[&Entry], hosting: &Hosting, page: Page) -> String {
    let frame = Frame { contents, hosting, root: if page == Page::Index { "./" } else { "../" } };
    let (title, body) = match page {
        Page::Index => (None, frame.index()),
        Page::Group(index) => {
            let group = &contents.groups[index];
            let body = html! {
                h1 { (group.title) }
                p.lead { (inline_html(&group.description)) }
                (frame.list(contents.members(group)))
            };
            (Some(&*group.title), body)
        }
        Page::Operation(index) => {
            let listed = &contents.operations[index];
            (Some(&*listed.name), frame.operation(listed, &contents.details(entries[index])))
        }
    };
    frame.around(title, &format!("{}.md", contents.stem(page)), "", body)
}

pub fn hits(contents: &Contents, hosting: &Hosting, query: &str, hits: &[&Listed]) -> String {
    let frame = Frame { contents, hosting, root: "./" };
    let body = html! {
        h1 { "Search: " (query) }
        @if hits.is_empty() { p.lead { "No operation matches." } }
        (frame.list(hits.iter().copied()))
    };
    let markdown =
        url::form_urlencoded::Serializer::for_suffix(String::from("index.md?"), 9).append_pair("q", query).finish();
    frame.around(Some("Search"), &markdown, query, body)
}

impl Frame<'_> {
    fn around(&self, title: Option<&str>, markdown: &str, query: &str, body: Markup) -> String {
        let Self { contents, hosting, root } = self;
        let page = html! {
            (DOCTYPE)
            html {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { @if let Some(title) = title { (title) " · " } (contents.title) }
                    link rel="icon" href="data:,";
                    link rel="stylesheet" href={ (root) "style.css" };
                    link rel="alternate" type="text/markdown" href={ (root) (markdown) };
                    link rel="describedby" href={ (root) "llms.txt" };
                    link rel="api-catalog" href={ (root) (CATALOG) };
                    script type="module" src={ (root) "page.js" } {}
                }
                body data-live[hosting.server.is_some()] {
                    header {
                        a.home href={ (root) "index.html" } { (contents.title) }
                        form role="search" action={ (root) "index.html" } {
                            input type="search" name="q" value=(query) required
                                placeholder="What do you want to do?" aria-label="Search the operations";
                            button { "Search" }
                        }
                    }
                    main {
                        @if let Some(warning) = contents.registry.mock_warning() { p.lead role="note" { strong { (warning) } } }
                        (body)
                    }
                    footer {
                        a href={ (root) (markdown) } { "This page as Markdown" }
                        a href={ (root) "llms.txt" } { "llms.txt" }
                        a href={ (root) (CATALOG) } { "API catalog" }
                    }
                }
            }
        };
        page.into_string()
    }

    fn index(&self) -> Markup {
        let contents = self.contents;
        let (whole, linked) = contents.index_groups();
        html! {
            h1 { (contents.title) }
            @for api in &contents.apis {
                @let description = blocks(&api.description);
                @let (opening, rest) = description.split_at(description.len().min(OPENING_BLOCKS));
                @if contents.apis.len() > 1 { h2 { (api.title) } }
                (prose(opening))
                @if !rest.is_empty() { details { summary { "More" } (prose(rest)) } }
                dl.facts {
                    @if !api.version.is_empty() { dt { "Version" } dd { (api.version) } }
                    @if let Some(server) = &api.server { dt { "Server" } dd { code { (server) } } }
                    @if let Some(path) = &api.document { dt { "OpenAPI" } dd { a href=(path) { (path) } } }
                }
            }
            dl.facts {
                dt { "Operations" } dd { (contents.operations.len()) }
                @if let Some(mcp) = &self.hosting.mcp { dt { "MCP" } dd { code { (mcp) } } }
            }
            @for group in whole {
                h2 { a href={ (group.stem) ".html" } { (group.title) } }
                (self.list(contents.members(group)))
            }
            @if !linked.is_empty() {
                h2 { "Topics" }
                ul.topics {
                    @for group in linked {
                        li { a href={ (group.stem) ".html" } {
                            b { (group.title) }
                            small { (counted(group.members.len(), "operation")) }
                            span { (first_sentence(&group.description, 110)) }
                        } }
                    }
                }
            }
        }
    }

    fn list<'a>(&self, operations: impl Iterator<Item = &'a Listed>) -> Markup {
        html! {
            ul.operations {
                @for listed in operations {
                    li { a.deprecated[listed.is_deprecated] href={ (self.root) (listed.stem) ".html" } {
                        (method(listed))
                        span { (heading(listed)) }
                        code { (address(listed)) }
                    } }
                }
            }
        }
    }

    fn operation(&self, listed: &Listed, details: &Details) -> Markup {
        let group = &self.contents.groups[listed.group];
        let description = match &details.description[..] {
            [Block::Paragraph(first), rest @ ..] if *first == listed.summary => rest,
            all => all,
        };
        html! {
            nav { a href={ (self.root) (group.stem) ".html" } { (group.title) } " / " (listed.name) }
            h1 { (heading(listed)) }
            p.route {
                (method(listed))
                code {
                    @if let Some(server) = &details.server { span { (server) } }
                    (address(listed))
                }
                @if !details.is_read { small { "can change data" } }
                @if listed.is_deprecated { small.warning { "deprecated" } }
            }
            (prose(description))
            dl.facts {
                @if let Some(ways) = &details.security { dt { "Credentials" } dd { (inline_html(ways)) } }
                @if let Some(media_type) = &details.body_type { dt { "Body" } dd { code { (media_type) } } }
            }
            (rows("Arguments", &details.arguments))
            (rows("Responses", &details.responses))
            h2 { "For agents" }
            pre { (details.signature) }
            // A view exists only in the server that defines it.
            @if !listed.path.is_empty() {
                pre { "apilens call " (shell_word(self.hosting.base.as_str())) " " (details.example) }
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

fn prose(blocks: &[Block]) -> Markup {
    html! {
        @for block in blocks {
            @match block {
                Block::Paragraph(text) => p { (inline_html(text)) },
                Block::Item(text) => p.item { (inline_html(text)) },
                Block::Code(code) => pre { (code) },
            }
        }
    }
}

fn rows(title: &str, rows: &[Row]) -> Markup {
    html! {
        @if !rows.is_empty() {
            h2 { (title) }
            dl.rows {
                @for row in rows {
                    dt {
                        b { (row.name) }
                        small { (row.note) @if row.is_required { " " span.warning { "required" } } }
                    }
                    dd {
                        @if !row.shape.is_empty() { code.shape { (row.shape) } }
                        (inline_html(&row.description))
                    }
                }
            }
        }
    }
}
