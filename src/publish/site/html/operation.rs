//! An operation's page.

use apilens_gateway::Entry;
use maud::{Markup, html};

use super::frame::{Frame, Place};
use super::{address, form, heading, method, to_copy, tree};
use crate::app::units::counted;
use crate::publish::description::Description;
use crate::publish::site::fields::{Members, Onward, Reader};
use crate::publish::site::{Attempt, Contents, Hosting, Listed};
use crate::publish::text::inline_html;
use crate::shell::shell_word;

/// Some documents have a whole sentence for a summary.
const LONG_HEADING: usize = 50;

pub fn operation(
    contents: &Contents,
    hosting: &Hosting,
    (position, entry): (usize, &Entry),
    onward: Onward,
    attempt: Option<&Attempt>,
) -> String {
    let (listed, operation) = (&contents.operations[position], entry.read_operation());
    let details = contents.details(entry, &operation);
    let roots = Reader(&contents.registry).operation(&operation, entry.is_view(), onward);
    let is_served = hosting.server.is_some();
    let frame = Frame::below(contents, hosting, Place::Operation(position)).titled(heading(listed));
    frame.with_markdown(format!("{}.md", listed.stem)).around(html! {
        (trail(contents, listed, html! { code { (listed.name) } }))
        h1.long[heading(listed).len() > LONG_HEADING] { (inline_html(heading(listed))) }
        p.route {
            (method(listed))
            code {
                @if let Some(server) = &details.server { span { (server) } }
                (address(listed))
            }
            @if !entry.is_read { small.tag lang="en" { "can change data" } }
            @if listed.is_deprecated { small.tag.warning lang="en" { "deprecated" } }
            @if is_served { a.jump lang="en" href="#try" { "Try it" } }
        }
        div.columns {
            article {
                (Description::new(&details.description).without(|line| line == listed.summary))
                dl.facts lang="en" {
                    @if let Some(ways) = &details.security { div { dt { "Credentials" } dd { (inline_html(ways)) } } }
                    @if !details.body_types.is_empty() {
                        div { dt { "Body" } dd { code { (details.body_types.join(", ")) } } }
                    }
                }
                @if !roots.arguments.is_empty() { h2 lang="en" { "Arguments" } (tree::fields(&roots.arguments)) }
                @if !roots.responses.is_empty() { h2 lang="en" { "Responses" } (tree::responses(&roots.responses)) }
            }
            aside lang="en" {
                @if is_served { (form::form(contents, hosting, listed, (entry, &operation), attempt)) }
                // A view exists only in the server that defines it.
                @if is_served || !entry.is_view() {
                    section.card {
                        h2 { "From a terminal" }
                        @let name = if is_served { &listed.name } else { &details.published_name };
                        @let source = shell_word(hosting.base.as_str());
                        (to_copy(&format!("apilens call {source} {name}{}", details.required)))
                        p.faint {
                            @match hosting.server {
                                Some(_) if hosting.needs_token() => {
                                    "This goes through the server, with your token from "
                                    code { "APILENS_AUTH_TOKEN" } "."
                                },
                                Some(_) => "This goes through the server.",
                                None => "This calls the API itself.",
                            }
                        }
                    }
                }
                details.card {
                    summary {
                        "What an agent reads about it: "
                        (counted(apilens_shape::count_tokens(&details.signature), "token"))
                    }
                    pre { (details.signature) }
                }
            }
        }
    })
}

/// What these names lead to from an operation.
pub fn nested(contents: &Contents, hosting: &Hosting, position: usize, steps: &[String], members: &Members) -> String {
    let listed = &contents.operations[position];
    Frame::below(contents, hosting, Place::Operation(position)).titled(heading(listed)).around(html! {
        (trail(contents, listed, html! { a href={ "../" (listed.stem) ".html" } { (heading(listed)) } }))
        section #fields { h1 { (steps.join(" › ")) } (tree::members(members)) }
    })
}

fn trail(contents: &Contents, listed: &Listed, last: Markup) -> Markup {
    let group = &contents.groups[listed.group];
    html! { p.trail { a href={ "../" (group.stem) ".html" } { (group.title) } " / " (last) } }
}
