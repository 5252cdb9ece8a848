//! The pages for agents. The index is also `llms.txt`, and so keeps to that form.

use apilens_gateway::Entry;
use apilens_spec::{Location, Place};

use super::{Contents, Hosting, Listed, Page, redact};
use crate::app::units::counted;
use crate::publish::description::Description;
use crate::publish::text::{fenced, inline_markdown as text};

pub fn page(contents: &Contents, entries: &[&Entry], hosting: &Hosting, page: Page) -> String {
    match page {
        Page::Index => index(contents, hosting),
        Page::Group(index) => {
            let group = &contents.groups[index];
            joined([
                format!("# {}", text(&group.title)),
                Description::new(&group.description).markdown(),
                list(hosting, contents.members(group)),
            ])
        }
        Page::Operation(index) => {
            let page = operation(contents, entries[index]);
            joined([page.trim_end().into()].into_iter().chain(contents.registry.mock_warning()))
        }
    }
}

pub fn index(contents: &Contents, hosting: &Hosting) -> String {
    let size = counted(contents.operations.len(), "operation");
    let summary = contents.summary().map_or_else(|| format!("An HTTP API of {size}."), |summary| text(&summary));
    let advice = [
        contents.registry.mock_warning(),
        hosting.server.map(|_| format!("To find one of the {size}, get {}.", hosting.url("index.md?q=WORDS"))),
        Some("Each operation's page gives its arguments and response; do not read an OpenAPI document whole.".into()),
        hosting.server.map(|_| "Add ?field=PATH to an operation's page to open a nested field.".into()),
        hosting.mcp.as_ref().map(|mcp| format!("The MCP server at {mcp} searches, describes and calls them.")),
        hosting.needs_token().then(|| "It needs `Authorization: Bearer TOKEN`.".into()),
    ];
    let mut parts = vec![
        format!("# {}", text(&contents.title)),
        format!("> {summary}"),
        advice.into_iter().flatten().collect::<Vec<_>>().join(" "),
    ];
    let (whole, linked) = contents.index_groups();
    for group in whole {
        parts.extend([format!("## {}", text(&group.title)), list(hosting, contents.members(group))]);
    }
    if !linked.is_empty() {
        let links = linked.iter().map(|group| {
            let size = counted(group.members.len(), "operation");
            format!("- [{}]({}.md): {size}\n", text(&group.title), hosting.url(&group.stem))
        });
        parts.extend(["## Operations by topic".into(), links.collect()]);
    }
    let documents = contents.apis.iter().filter_map(|api| {
        let server = api.server.as_ref().map(|server| format!(", served at {}", text(server))).unwrap_or_default();
        Some(format!("- [OpenAPI document]({}): {}{server}\n", hosting.url(api.document.as_ref()?), text(&api.title)))
    });
    let catalog = format!("- [API catalog]({}): RFC 9727", hosting.url(super::CATALOG));
    parts.extend(["## Optional".into(), documents.chain([catalog]).collect()]);
    joined(parts)
}

pub fn hits(hosting: &Hosting, query: &str, hits: &[&Listed]) -> String {
    let found = if hits.is_empty() { "No operation matches.".into() } else { list(hosting, hits.iter().copied()) };
    joined([format!("# Search: {}", text(query)), found])
}

/// An operation's route and summary.
pub fn line(listed: &Listed) -> String {
    let route = (!listed.path.is_empty()).then(|| format!("{} {}", listed.method, text(&listed.path)));
    let parts = [route, Some(text(&listed.summary)), listed.is_deprecated.then(|| "deprecated".into())];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

fn list<'a>(hosting: &Hosting, operations: impl Iterator<Item = &'a Listed>) -> String {
    operations
        .map(|listed| format!("- [{}]({}.md): {}\n", listed.name, hosting.url(&listed.stem), line(listed)))
        .collect()
}

fn operation(contents: &Contents, entry: &Entry) -> String {
    let operation = entry.read_operation();
    let details = contents.details(entry, &operation);
    // What a caller with only HTTP needs beyond the signature.
    let placed = |location| {
        let is_there = |place: &Place| match place {
            Place::Parameter(index) => operation.parameters[*index].location == location,
            _ => false,
        };
        let there = operation.arguments.iter().filter(|argument| !entry.is_view() && is_there(&argument.place));
        let names = there.map(|argument| redact(&contents.registry, &argument.name));
        Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
    };
    let facts = [
        ("Server", details.server.clone()),
        ("Authentication", details.security.clone()),
        ("Query", placed(Location::Query)),
        ("Headers", placed(Location::Header)),
        ("Cookies", placed(Location::Cookie)),
        ("Body", details.body_types.first().cloned()),
    ];
    let facts = facts.into_iter().filter_map(|(label, fact)| Some(format!("- {label}: {}\n", text(&fact?)))).collect();
    // The signature holds the start of the description, and often all of it.
    let more = Description::new(&details.description).without(|line| details.signature.contains(line));
    joined([format!("# {}", entry.name), fenced("", &details.signature), facts, more.markdown()])
}

fn joined(parts: impl IntoIterator<Item = String>) -> String {
    let parts = parts.into_iter().filter(|part| !part.is_empty()).map(|part| format!("{}\n", part.trim_end()));
    parts.collect::<Vec<_>>().join("\n")
}
