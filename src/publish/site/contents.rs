//! What the pages say, in no format yet and with secrets hidden.

use std::collections::HashMap;
use std::sync::Arc;

use apilens_gateway::{Entry, Registry};
use apilens_spec::names::{Names, portable};
use apilens_spec::prose::{first_sentence, plain, shorten};
use apilens_spec::{Operation, Requirement, Scheme, SchemeKind, Security};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::Page;
use super::openapi::{redact, selected, server_of};
use crate::publish::description::Description;
use crate::publish::text::hyphenated;
use crate::shell::shell_word;

/// Up to this many operations are listed in the index itself.
const MAX_IN_INDEX: usize = 200;
const MAX_IN_GROUP: usize = 500;
/// More tags than this are no table of contents, and the paths' first steps serve better.
const MAX_TAGS: usize = 300;
const VIEWS: &str = "Views";

pub struct Contents {
    pub registry: Arc<Registry>,
    pub title: String,
    /// The tag of the language that the documents are written in.
    pub language: &'static str,
    /// In the registry's order.
    pub apis: Vec<ApiFacts>,
    /// In the registry's order.
    pub operations: Vec<Listed>,
    pub groups: Vec<Group>,
    by_name: HashMap<String, usize>,
}

pub struct ApiFacts {
    pub name: String,
    pub title: String,
    pub version: String,
    pub description: String,
    pub server: Option<String>,
    /// The path of its OpenAPI document. It has none when only views are selected.
    pub document: Option<String>,
    /// Whether any of its operations or views is selected.
    pub is_offered: bool,
}

/// An operation or a view, as a list shows it.
#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    /// The path of its pages, without an ending.
    pub stem: String,
    pub method: String,
    /// Empty for a view.
    pub path: String,
    pub summary: String,
    #[serde(skip)]
    pub is_deprecated: bool,
    #[serde(skip)]
    pub group: usize,
}

/// The operations of one page.
pub struct Group {
    pub title: String,
    pub stem: String,
    /// As the document has it.
    pub description: String,
    /// The description on one line.
    pub summary: String,
    pub members: Vec<usize>,
    pub holds_views: bool,
}

/// The rest of an operation's page.
pub struct Details {
    /// As the document has it.
    pub description: String,
    pub server: Option<String>,
    /// The ways to authenticate, if the document names any.
    pub security: Option<String>,
    /// The usual one first.
    pub body_types: Vec<String>,
    pub signature: String,
    /// Its name for those who take the published documents as their source.
    pub published_name: String,
    /// Its required arguments as `apilens call` takes them, each after a space.
    pub required: String,
}

impl Contents {
    pub fn new(registry: Arc<Registry>) -> Self {
        let clean = |text: &str| redact(&registry, text).into_owned();
        let mut folders = Stems::new("apis");
        let apis = registry.apis.iter().map(|api| {
            let info = &api.catalog.outline().info;
            let folder =
                if registry.apis.len() > 1 { folders.claim(&portable(&api.name)) + "/" } else { String::new() };
            let has_operations = !selected(&registry, api).is_empty();
            ApiFacts {
                name: api.name.clone(),
                title: clean(api.title()),
                version: clean(&info.version),
                description: clean(&info.description),
                server: server_of(api, None).map(|server| clean(server.as_str().trim_end_matches('/'))),
                is_offered: registry.entries().any(|entry| entry.belongs_to(api)),
                document: has_operations.then(|| folder + "openapi.json"),
            }
        });
        let apis: Vec<_> = apis.collect();

        let mut stems = Stems::new("operations");
        let operations = registry.entries().map(|entry| Listed {
            name: entry.name.clone(),
            stem: stems.claim(&entry.name),
            method: entry.head().method.clone(),
            path: if entry.is_view() { String::new() } else { clean(&entry.head().path) },
            summary: clean(&entry.summary()),
            is_deprecated: entry.head().deprecated,
            group: 0,
        });
        let mut operations: Vec<_> = operations.collect();
        let groups = groups(&registry);
        for (index, group) in groups.iter().enumerate().rev() {
            group.members.iter().for_each(|&member| operations[member].group = index);
        }
        let summaries =
            operations.iter().map(|listed| apilens_search::Entry { summary: &listed.summary, ..Default::default() });
        Self {
            language: apilens_search::language_tag(&summaries.collect::<Vec<_>>()),
            title: shorten(&apis.iter().map(|api| &*api.title).collect::<Vec<_>>().join(", "), 90),
            by_name: operations.iter().enumerate().map(|(index, listed)| (listed.name.clone(), index)).collect(),
            registry,
            apis,
            operations,
            groups,
        }
    }

    /// One sentence on what is offered.
    pub fn summary(&self) -> Option<String> {
        let [only] = &self.apis[..] else { return None };
        let is_sentence = |text: &String| text.ends_with(['.', '。']) || text.len() > 30;
        Description::new(&only.description).paragraphs().find(is_sentence).map(|text| first_sentence(&text, 300))
    }

    /// The path of a page, without an ending.
    pub fn stem(&self, page: Page) -> &str {
        match page {
            Page::Index => "index",
            Page::Group(index) => &self.groups[index].stem,
            Page::Operation(index) => &self.operations[index].stem,
        }
    }

    pub fn listed(&self, entry: &Entry) -> Option<&Listed> {
        self.by_name.get(&entry.name).map(|&index| &self.operations[index])
    }

    pub fn members<'a>(&'a self, group: &'a Group) -> impl Iterator<Item = &'a Listed> {
        group.members.iter().map(|&index| &self.operations[index])
    }

    /// The groups that the index lists in full, and those that it only links to.
    pub fn index_groups(&self) -> (Vec<&Group>, Vec<&Group>) {
        self.groups.iter().partition(|group| group.holds_views || self.operations.len() <= MAX_IN_INDEX)
    }

    pub fn details(&self, entry: &Entry, operation: &Operation) -> Details {
        let clean = |text: &str| redact(&self.registry, text).into_owned();
        let required = operation.arguments.iter().filter(|argument| argument.required);
        let server = server_of(&entry.api, Some(operation)).filter(|_| !entry.is_view());
        // A name that a model has rewritten is not in the published document.
        let prefix = if self.apis.len() > 1 { format!("{}_", entry.api.name) } else { String::new() };
        Details {
            description: clean(&operation.description),
            server: server.map(|server| clean(server.as_str().trim_end_matches('/'))),
            security: security(&operation.security, &entry.api.catalog.outline().schemes).map(|ways| clean(&ways)),
            body_types: operation.bodies().map(|body| clean(&body.media_type)).collect(),
            signature: clean(&entry.signature()),
            published_name: format!("{prefix}{}", entry.head().name),
            required: required.map(|argument| format!(" {}=…", shell_word(&clean(&argument.name)))).collect(),
        }
    }
}

fn security(security: &Security, schemes: &[Scheme]) -> Option<String> {
    let Security::AnyOf(alternatives) = security else { return Some("none".into()) };
    let way = |Requirement { scheme, scopes }: &Requirement| {
        let kind = match schemes.iter().find(|known| known.name == *scheme).map(|known| &known.kind) {
            Some(SchemeKind::ApiKey { location, name }) => format!("a key in the {} `{name}`", location.as_str()),
            Some(SchemeKind::Basic) => "HTTP Basic".into(),
            Some(SchemeKind::Bearer) => "a bearer token".into(),
            Some(SchemeKind::OAuth { .. }) => "an OAuth 2 token".into(),
            _ => scheme.clone(),
        };
        if scopes.is_empty() { kind } else { format!("{kind} ({})", scopes.join(", ")) }
    };
    let together = |all: &Vec<_>| {
        if all.is_empty() { "none".into() } else { all.iter().map(way).collect::<Vec<_>>().join(" and ") }
    };
    let ways: IndexSet<String> = alternatives.iter().map(together).collect();
    (!ways.is_empty()).then(|| Vec::from_iter(ways).join(", or "))
}

/// The views, and then the operations by tag, or else by the first step of their path.
fn groups(registry: &Registry) -> Vec<Group> {
    let uses_tags = registry.tags().len() <= MAX_TAGS;
    let mut topics: IndexMap<(String, bool), (&str, Vec<usize>)> = IndexMap::new();
    for (index, entry) in registry.entries().enumerate() {
        let (head, outline) = (entry.head(), entry.api.catalog.outline());
        let names = match () {
            () if entry.is_view() => vec![VIEWS.into()],
            () if uses_tags && !head.tags.is_empty() => head.tags.clone(),
            () => vec![format!("/{}", first_telling_step(&head.path))],
        };
        for name in names {
            let is_shared = entry.is_view() || registry.apis.len() == 1;
            let title = if is_shared { name.clone() } else { format!("{}: {name}", entry.api.name) };
            let description = || outline.tags.iter().find(|tag| tag.name == name).map_or("", |tag| &*tag.description);
            topics.entry((title, entry.is_view())).or_insert_with(|| (description(), vec![])).1.push(index);
        }
    }
    topics.sort_by_cached_key(|(title, holds_views), _| (!holds_views, title.to_lowercase()));

    let mut stems = Stems::new("tags");
    let mut groups = vec![];
    for ((title, holds_views), (description, mut members)) in topics {
        members.dedup();
        let (title, parts) = (redact(registry, &title), members.len().div_ceil(MAX_IN_GROUP));
        let description = redact(registry, description);
        for (members, part) in members.chunks(MAX_IN_GROUP).zip(1..) {
            let title = if parts > 1 { format!("{title} ({part} of {parts})") } else { title.to_string() };
            groups.push(Group {
                stem: stems.claim_for(&hyphenated(&title), &title),
                summary: plain(&description),
                description: description.to_string(),
                members: members.into(),
                title,
                holds_views,
            });
        }
    }
    groups
}

/// The first step of a path that is not a prefix such as `api` or `v1`.
fn first_telling_step(path: &str) -> &str {
    let is_version = |step: &str| {
        let is_number = step.chars().all(|c| c.is_ascii_digit() || ".-".contains(c));
        is_number || step.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let mut steps = path.split(['(', '?', '#']).next().unwrap_or("").split('/').skip(1);
    let first = steps.clone().next().unwrap_or("");
    steps.find(|step| !matches!(*step, "api" | "rest") && !is_version(step) && !step.starts_with('{')).unwrap_or(first)
}

/// File names in one folder that stay distinct, and allowed, on Windows and macOS.
struct Stems(&'static str, Names);

impl Stems {
    fn new(folder: &'static str) -> Self {
        let mut names = Names::default();
        let ports = (1..=9).flat_map(|number| [format!("com{number}"), format!("lpt{number}")]);
        ports.chain(["con", "prn", "aux", "nul"].map(Into::into)).for_each(|device| drop(names.claim(&device, "")));
        Self(folder, names)
    }

    fn claim(&mut self, name: &str) -> String {
        self.claim_for(name, name)
    }

    fn claim_for(&mut self, name: &str, identity: &str) -> String {
        let folded = name.to_ascii_lowercase();
        let claimed = self.1.claim(&folded, identity);
        format!("{}/{}", self.0, if claimed == folded { name } else { &claimed })
    }
}
