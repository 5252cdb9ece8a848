//! The first page: what this is, how to connect to it, and what it offers.

use apilens_spec::prose::first_sentence;
use maud::{Markup, html};
use url::Url;

use super::frame::{Frame, Place};
use super::{list, to_copy};
use crate::app::units::counted;
use crate::publish::description::Description;
use crate::publish::site::contents::ApiFacts;
use crate::publish::site::{Contents, Hosting};
use crate::publish::text::inline_html;
use crate::setup::connections;
use crate::shell::shell_word;
use crate::team::wire::Admission;

/// How much of an API's description is shown before the rest is asked for.
const OPENING_BYTES: usize = 400;

pub fn index(contents: &Contents, hosting: &Hosting) -> String {
    let size = counted(contents.operations.len(), "operation");
    let offered = contents.apis.iter().filter(|api| api.is_offered);
    Frame::at_root(contents, hosting, Place::Index).with_markdown("index.md".into()).around(html! {
        h1 { (contents.title) }
        p.lead lang="en" {
            @if hosting.server.is_some() {
                "This apilens server lets an AI agent search and call " (size) " over MCP. "
                "Connect your agent below, or open an operation and try it here."
            } @else {
                "The reference for " (size) ", for people and for AI agents."
            }
        }
        section #about { @for api in offered { (about(api, contents.apis.len() > 1)) } }
        section #connect lang="en" {
            @match &hosting.mcp {
                Some(mcp) => (connect(hosting, mcp)),
                None => (without_server(hosting)),
            }
        }
        section #operations { (operations(contents)) }
    })
}

fn about(api: &ApiFacts, is_one_of_several: bool) -> Markup {
    let (opening, rest) = Description::new(&api.description).split(OPENING_BYTES);
    html! {
        @if is_one_of_several { h2 { (api.title) } }
        (opening)
        @if !rest.is_empty() { details.rest { summary lang="en" { "Read more" } (rest) } }
        dl.facts lang="en" {
            @if !api.version.is_empty() { div { dt { "Version" } dd { (api.version) } } }
            @if let Some(server) = &api.server { div { dt { "API server" } dd { code { (server) } } } }
            @if let Some(path) = &api.document { div { dt { "OpenAPI" } dd { a href=(path) { (path) } } } }
        }
    }
}

fn connect(hosting: &Hosting, mcp: &Url) -> Markup {
    // Files cannot know whether the server that they name asks for a token.
    let admits = hosting.server.map(|server| server.admits);
    let has_token = admits.is_none_or(|admits| admits == Admission::Token);
    // `install` takes an apilens server, whose MCP address is `mcp` below its own.
    let base = mcp.join(".").ok().filter(|base| base.join("mcp").as_ref() == Ok(mcp));
    let hosts = base.iter().flat_map(|base| connections(base, has_token));
    html! {
        h2 { "Connect an agent" }
        div.card {
            dl.endpoint {
                dt { "MCP address" } dd { (to_copy(mcp.as_str())) }
                @if has_token { dt { "Header" } dd { (to_copy("Authorization: Bearer YOUR_TOKEN")) } }
            }
            p.faint {
                @if has_token {
                    @if hosting.server.is_none() { "If the server needs a token, ask whoever runs it for one. " }
                    @else { "Ask whoever runs this server for a token. " }
                    "The settings below take it from the variable " code { "APILENS_AUTH_TOKEN" } ", "
                    "so set that before you start your host. For Claude Desktop, write it into the settings. "
                }
                @else if admits == Some(Admission::SignIn) { "Your host opens a browser to sign you in." }
                @else { "This server needs no token." }
            }
            div.tabs {
                @for (position, host) in hosts.enumerate() {
                    input #{ "host-" (position) } type="radio" name="host" checked[position == 0];
                    label for={ "host-" (position) } { (host.title) }
                    div {
                        p { "Add this to " code { (host.file) } ":" }
                        (to_copy(host.text.trim_end()))
                        p { "Or, if you have apilens, let it do that:" }
                        (to_copy(&host.command))
                    }
                }
            }
        }
    }
}

fn without_server(hosting: &Hosting) -> Markup {
    html! {
        h2 { "Use it from an agent" }
        div.card {
            p { "An agent that reads the web can start at " a href="llms.txt" { "llms.txt" } ". "
                "To let one call the API over MCP, register this site in its host with apilens:" }
            (to_copy(&format!("apilens install {} --client claude-code", shell_word(hosting.base.as_str()))))
        }
    }
}

fn operations(contents: &Contents) -> Markup {
    let (whole, linked) = contents.index_groups();
    html! {
        @for group in whole {
            h2 { a href={ (group.stem) ".html" } { (group.title) } }
            @if !group.summary.is_empty() { p.faint { (inline_html(&group.summary)) } }
            (list("./", contents.members(group)))
        }
        @if !linked.is_empty() {
            h2 lang="en" { "Topics" }
            ul.topics {
                @for group in linked {
                    li { a href={ (group.stem) ".html" } {
                        b { (group.title) }
                        small lang="en" { (counted(group.members.len(), "operation")) }
                        span { (inline_html(&first_sentence(&group.summary, 110))) }
                    } }
                }
            }
        }
    }
}
