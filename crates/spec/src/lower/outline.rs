//! The one pass over a whole document.

use std::sync::Arc;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::parameter::Declared;
use super::{effect, losses, parameter, security, server};
use crate::document::{Anchors, Document, Span};
use crate::json::{Json, Object, escape_step};
use crate::names::{Names, portable, slug};
use crate::scan::{Member, UpperObjects, upper_members};
use crate::{Error, Finding, Head, Info, Limits, Outline, Tag, prose};

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];
/// In a small document, what a few operations share is no boilerplate.
const LEAST_COMMON_USES: usize = 10;
const MAX_SUMMARY_BYTES: usize = 200;

pub(crate) fn outline(
    json: Arc<String>,
    mut findings: Vec<Finding>,
    limits: Limits,
) -> Result<(Document, Outline), Error> {
    let members = upper_members(&json, losses::LEVELS_CHECKED_FOR_REPEATS, limits)?;
    let places = places(&json, &members)?;
    findings.extend(losses::repeats(&json, &members));
    let anchors = Anchors::new(places.iter().map(|(pointer, span)| (&**pointer, *span)));
    let document = Document::new(json.into(), anchors.clone());

    let (mut heads, uses) = heads(&document, &UpperObjects { json: document.text(), members: &members }, &mut findings);
    drop(members);
    if heads.is_empty() {
        return Err(findings.into_iter().next().map_or(Error::NoOperations, Error::NoUsableOperation));
    }
    name(&mut heads, &mut findings);
    losses::dangling_references(&document, &heads, &places, &mut findings);

    let info = document.root("info").map(|info| document.object(info)).unwrap_or_default();
    let tags = document.root("tags").map(Json::array).unwrap_or_default();
    let outline = Outline {
        info: Info {
            title: prose::one_line(&info.prose("title")),
            version: prose::one_line(&info.prose("version")),
            description: info.prose("description"),
        },
        server: server::of_document(&document),
        schemes: security::schemes(&document),
        tags: (tags.into_iter().map(Json::object))
            .map(|tag| Tag { name: prose::one_line(&tag.prose("name")), description: tag.prose("description") })
            .collect(),
        common_parameters: (uses.into_iter().filter(|(_, uses)| *uses >= LEAST_COMMON_USES && 2 * uses > heads.len()))
            .map(|(name, _)| name)
            .collect(),
        heads,
        findings,
        anchors,
    };
    Ok((document, outline))
}

/// The pointer and place of each top-level member, of each member of those, and of each component, in text order.
fn places(json: &str, members: &[Member]) -> Result<Vec<(String, Span)>, Error> {
    let mut places = vec![];
    let mut pointers = [String::new(), String::new(), String::new()];
    for &Member { level, key, value } in members {
        if level < 2 || level == 2 && pointers[0] == "/components" {
            let parent = level.checked_sub(1).map_or("", |above| &pointers[above]);
            pointers[level] = format!("{parent}/{}", escape_step(&key.within(json).text().unwrap_or_default()));
            places.push((pointers[level].clone(), value));
        }
    }
    let is_document = places.iter().any(|(pointer, _)| ["/openapi", "/swagger", "/paths"].contains(&&**pointer));
    if is_document { Ok(places) } else { Err(Error::NotOpenApi) }
}

/// The operations, and how many of them have each optional parameter.
fn heads<'a>(
    document: &'a Document,
    upper: &UpperObjects<'a>,
    findings: &mut Vec<Finding>,
) -> (Vec<Head>, IndexMap<String, usize, RandomState>) {
    let follow = |node| document.follow_with(node, |node| upper.object(node));
    let mut uses = IndexMap::default();
    let mut heads = IndexMap::<_, _, RandomState>::default();
    for (_, paths) in ["paths", "x-ms-paths"].into_iter().filter_map(|key| follow(document.root(key)?)) {
        for (path, node) in paths.iter().filter(|(path, _)| !path.starts_with("x-")) {
            let path = prose::one_line(path);
            let path = if path.starts_with('/') { path } else { format!("/{path}") };
            let own = upper.object(node);
            losses::in_path_item(&path, node, &own, findings);
            let referred = if own.get("$ref").is_some() { document.object(node) } else { Object::default() };
            let shared = |key| own.get(key).or_else(|| referred.get(key)).map(|node| document.span(node));
            for (method, node) in methods(&referred).into_iter().chain(methods(&own)) {
                let Some((node, operation)) = follow(node) else {
                    findings.push(Finding::new(format!("{method} {path}"), "left out: it is not an object"));
                    continue;
                };
                let id = operation.string("operationId").map(|id| id.trim().to_owned());
                let summary = summary(&operation, &own);
                let shared_list = shared("parameters").map(|span| document.at(span));
                let lists: Vec<_> = shared_list.into_iter().chain(operation.get("parameters")).collect();
                let parameters = parameter::declared(document, lists.iter().copied());
                let path = with_braces(&path, &parameters);
                for parameter in parameters.iter().filter(|one| !one.object.is_true("required") && !one.is_in("body")) {
                    *uses.entry(parameter.name.clone()).or_default() += 1;
                }
                let head = Head {
                    name: String::new(),
                    is_read: effect::is_read(&method, &path, id.as_deref().unwrap_or(""), &summary),
                    id,
                    method: method.clone(),
                    path: path.clone(),
                    summary,
                    tags: operation.strings("tags").iter().map(|tag| prose::one_line(tag)).collect(),
                    deprecated: operation.is_true("deprecated"),
                    span: document.span(node),
                    shared_parameters: shared("parameters"),
                    shared_servers: shared("servers"),
                };
                findings.extend(losses::in_operation(upper, &head, &operation, &lists, &parameters));
                heads.insert((method, path), head);
            }
        }
    }
    (heads.into_values().collect(), uses)
}

/// Turns `/users/:id`, as routers write it, into `/users/{id}` where that path parameter is declared.
fn with_braces(path: &str, declared: &[Declared]) -> String {
    if !path.contains("/:") {
        return path.to_owned();
    }
    let is_declared = |name: &&str| declared.iter().any(|one| one.name == *name && one.is_in("path"));
    let segments = path.split('/').map(|segment| {
        segment.strip_prefix(':').filter(is_declared).map_or_else(|| segment.to_owned(), |name| format!("{{{name}}}"))
    });
    segments.collect::<Vec<_>>().join("/")
}

pub(super) fn is_method(key: &str) -> bool {
    METHODS.iter().any(|method| method.eq_ignore_ascii_case(key))
}

fn methods<'a>(path_item: &Object<'a>) -> Vec<(String, Json<'a>)> {
    let fixed = path_item.iter().filter(|(key, _)| is_method(key));
    let mut methods: Vec<_> = fixed.map(|(method, node)| (method.to_ascii_uppercase(), node)).collect();
    methods.extend(path_item.object("additionalOperations").iter().map(|(method, node)| (portable(method), node)));
    methods
}

fn summary(operation: &Object, path_item: &Object) -> String {
    let stated = prose::plain(&operation.prose("summary"));
    if !stated.is_empty() {
        return prose::shorten(&stated, MAX_SUMMARY_BYTES);
    }
    let description = operation.text("description").or_else(|| path_item.text("summary")).unwrap_or_default();
    let opening = description.trim_start().split("\n\n").next().unwrap_or("");
    prose::first_sentence(&prose::plain(&opening[..opening.floor_char_boundary(1000)]), MAX_SUMMARY_BYTES)
}

/// Ids that are names already keep them; then the other ids are served, and last the operations without one.
fn name(heads: &mut [Head], findings: &mut Vec<Finding>) {
    let from_route = |head: &Head| slug(&format!("{} {}", head.method.to_ascii_lowercase(), head.path));
    let usable_id =
        |head: &Head| head.id.as_deref().map(portable).filter(|id| id.contains(|c: char| c.is_alphanumeric()));
    let mut order: Vec<_> = heads.iter_mut().map(|head| (usable_id(head), head)).collect();
    order.sort_by_key(|(id, head)| (id.is_none(), *id != head.id));

    let (mut names, mut ids) = (Names::default(), HashSet::default());
    for (id, head) in order {
        let wanted = match id {
            Some(id) if names.is_taken(&id) => format!("{id}_{}", from_route(head)),
            Some(id) => id,
            None => from_route(head),
        };
        head.name = names.claim(&wanted, &head.route());
        if let Some(id) = head.id.as_ref().filter(|id| !ids.insert(id.to_string())) {
            findings.push(Finding::new(
                head.route(),
                format!("operationId `{id}` is used twice; this one is named {}", head.name),
            ));
        }
    }
}
