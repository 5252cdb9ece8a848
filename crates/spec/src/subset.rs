//! A document cut down to some of its operations, in its own dialect.
//!
//! What is kept is copied as text, so numbers keep their digits and a large document is never held as a tree.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::{Position, Url};

use crate::document::Document;
use crate::json::{Json, Object, escape_step, references};
use crate::{Catalog, Head, Operation};

/// The root members that say nothing of any one operation.
const GENERAL: [&str; 8] =
    ["openapi", "swagger", "info", "jsonSchemaDialect", "externalDocs", "security", "consumes", "produces"];
const SERVERS: [&str; 4] = ["servers", "host", "basePath", "schemes"];
/// The tables of named parts beside those in `components`.
const TABLES: [&str; 5] = ["definitions", "parameters", "responses", "securityDefinitions", "x-bundled"];
/// Holds what is referred to but is in no table, such as a part of an operation that is left out.
const MOVED: &str = "x-referenced";
const METHODS: [&str; 9] = ["GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE", "QUERY"];

/// The members of an object that is being written, each as JSON text.
type Members<'a> = IndexMap<String, Cow<'a, str>>;

impl Catalog {
    /// Compact JSON that holds only these operations and what they reach.
    ///
    /// `server_of` gives the server to name for the document, and for an operation that has its own; where it gives
    /// none, the document's words stay. `redact` sees every string and number.
    pub fn subset(
        &self,
        heads: &[&Head],
        server_of: impl Fn(Option<&Operation>) -> Option<Url>,
        redact: impl Fn(&str) -> Cow<'_, str>,
    ) -> String {
        let document = &*self.document;
        let mut root: Members = copied(document, &GENERAL);
        let server = server_of(None);
        root.extend(match &server {
            Some(server) if document.root("swagger").is_some() => swagger_server(server),
            Some(server) => Members::from([("servers".into(), server_list(server))]),
            None => copied(document, &SERVERS),
        });
        root.extend(tags(document, heads).map(|tags| ("tags".into(), tags.into())));
        root.extend(paths(document, heads, |head| {
            server_of(Some(&self.operation(head))).map(|own| (Some(&own) != server.as_ref()).then_some(own))
        }));

        let mut reach = Reach { document, kept: HashSet::new(), moved: IndexMap::new(), heirs: None };
        let schemes = schemes(document, heads);
        reach.follow(root.values().flat_map(|text| targets(text)).chain(schemes).collect());
        root.extend(reach.tables());
        finish(&object(&root), &reach.moved, redact)
    }
}

fn copied<'a>(document: &'a Document, keys: &[&str]) -> Members<'a> {
    keys.iter().filter_map(|&key| Some((key.into(), document.root(key)?.0.into()))).collect()
}

fn members<'a>(object: &Object<'a>) -> Members<'a> {
    object.iter().map(|(key, value)| (key.into(), value.0.into())).collect()
}

fn object(members: &Members) -> String {
    let mut text = String::from("{");
    for (key, value) in members {
        text.extend([if text.len() > 1 { "," } else { "" }, &Value::from(&**key).to_string(), ":", value]);
    }
    text + "}"
}

fn server_list(server: &Url) -> Cow<'static, str> {
    json!([{"url": server.as_str().trim_end_matches('/')}]).to_string().into()
}

fn swagger_server(server: &Url) -> Members<'static> {
    let host = &server[Position::BeforeHost..Position::AfterPort];
    let parts = [("host", json!(host)), ("basePath", json!(server.path())), ("schemes", json!([server.scheme()]))];
    parts.into_iter().map(|(key, value)| (key.into(), value.to_string().into())).collect()
}

/// The declarations of the tags that are used, and of their parents.
fn tags(document: &Document, heads: &[&Head]) -> Option<String> {
    let declared: IndexMap<_, _> =
        (document.root("tags")?.array().into_iter()).map(|tag| (tag.object().prose("name"), tag)).collect();
    let mut pending: Vec<_> = heads.iter().flat_map(|head| head.tags.clone()).collect();
    let mut used = HashSet::new();
    while let Some(name) = pending.pop() {
        if let Some(tag) = declared.get(&name).filter(|_| used.insert(name)) {
            pending.extend(tag.object().string("parent"));
        }
    }
    let kept: Vec<_> = declared.iter().filter(|(name, _)| used.contains(*name)).map(|(_, tag)| tag.0).collect();
    Some(format!("[{}]", kept.join(",")))
}

/// `own_server` is `None` where an operation's server cannot be told, and `Some(None)` where it is the document's.
fn paths<'a>(
    document: &'a Document,
    heads: &[&Head],
    own_server: impl Fn(&Head) -> Option<Option<Url>>,
) -> Members<'a> {
    let mut by_path: IndexMap<&str, Vec<&Head>> = IndexMap::new();
    heads.iter().for_each(|head| by_path.entry(&head.path).or_default().push(head));

    let mut tables = IndexMap::from([("paths", Members::new())]);
    for (path, heads) in by_path {
        let source = |table| Some((table, document.target(&format!("#/{table}/{}", escape_step(path)))?));
        let (table, source) = source("x-ms-paths").or_else(|| source("paths")).unwrap_or(("paths", Json("{}")));
        let mut item = members(&document.object(source));
        item.retain(|key, _| key == "summary" || key == "description");
        item.extend(heads[0].shared_parameters.map(|span| ("parameters".into(), document.at(span).0.into())));

        let mut additional = Members::new();
        for head in heads {
            let mut operation = members(&document.at(head.span).object());
            let shared = head.shared_servers.map(|span| document.at(span).0.into());
            if let Some(stated) = operation.shift_remove("servers").or(shared) {
                let servers = own_server(head).map_or(Some(stated), |own| own.as_ref().map(server_list));
                operation.extend(servers.map(|servers| ("servers".into(), servers)));
            }
            match METHODS.contains(&&*head.method) {
                true => item.insert(head.method.to_ascii_lowercase(), object(&operation).into()),
                false => additional.insert(head.method.clone(), object(&operation).into()),
            };
        }
        item.extend((!additional.is_empty()).then(|| ("additionalOperations".into(), object(&additional).into())));
        tables.entry(table).or_default().insert(path.into(), object(&item).into());
    }
    tables.iter().map(|(&key, table)| (key.into(), object(table).into())).collect()
}

/// References to the security schemes that are named, or to all of them when an operation leaves its security open.
fn schemes(document: &Document, heads: &[&Head]) -> Vec<String> {
    let table =
        if document.root("swagger").is_some() { "#/securityDefinitions" } else { "#/components/securitySchemes" };
    let general = document.root("security");
    let stated: Vec<_> = heads.iter().map(|head| document.at(head.span).object().get("security").or(general)).collect();
    let all = document.target(table).filter(|_| stated.iter().any(Option::is_none));
    let requirements = stated.into_iter().chain([general]).flatten().flat_map(Json::array).chain(all);
    let names = requirements.flat_map(|requirement| members(&requirement.object()).into_keys());
    names.map(|name| format!("{table}/{}", escape_step(&name))).collect()
}

/// The value of each `discriminator` in JSON text.
fn discriminators(json: &str) -> impl Iterator<Item = Json<'_>> {
    const KEY: &str = "\"discriminator\"";
    memchr::memmem::find_iter(json.as_bytes(), KEY).filter_map(|at| {
        let mut reader = serde_json::Deserializer::from_str(json[at + KEY.len()..].trim_start().strip_prefix(':')?);
        serde::Deserialize::deserialize(&mut reader).ok().map(|raw: &serde_json::value::RawValue| Json(raw.get()))
    })
}

/// All that JSON text refers to, by `$ref` or from a discriminator.
fn targets(json: &str) -> Vec<String> {
    let mapped = discriminators(json).flat_map(|discriminator| {
        let discriminator = discriminator.object();
        let mapping = discriminator.object("mapping");
        mapping.iter().map(|(_, target)| target).chain(discriminator.get("defaultMapping")).collect::<Vec<_>>()
    });
    let mapped = mapped.filter_map(Json::text).map(|target| match target.contains('/') {
        true => target.into_owned(),
        false => format!("#/components/schemas/{target}"),
    });
    references(json).map(|(_, target)| target.into_owned()).chain(mapped).collect()
}

/// The parts of a document that some references lead to.
struct Reach<'a> {
    document: &'a Document,
    /// The members of tables, as references.
    kept: HashSet<String>,
    /// The rest, by the reference that named it.
    moved: IndexMap<String, Json<'a>>,
    /// For each schema, those that extend it.
    heirs: Option<HashMap<String, Vec<String>>>,
}

impl<'a> Reach<'a> {
    fn follow(&mut self, mut pending: Vec<String>) {
        let mut seen = HashSet::new();
        while let Some(reference) = pending.pop() {
            if !seen.insert(reference.clone()) {
                continue;
            }
            let member = self.table_member(&reference);
            let Some(node) = self.document.target(member.as_ref().unwrap_or(&reference)) else { continue };
            match member {
                Some(member) if self.kept.contains(&member) => continue,
                Some(member) => {
                    // With no mapping, a discriminator selects among the schemas that extend this one.
                    if discriminators(node.0).any(|discriminator| discriminator.child("mapping").is_none()) {
                        pending.extend(self.heirs().get(&member).into_iter().flatten().cloned());
                    }
                    self.kept.insert(member);
                }
                None => drop(self.moved.insert(reference, node)),
            }
            pending.extend(targets(node.0));
        }
    }

    /// The member of a table that a reference leads into.
    fn table_member(&self, reference: &str) -> Option<String> {
        let steps: Vec<_> = reference.split('/').collect();
        let member = match *steps.get(1)? {
            "components" => steps.get(..4)?.join("/"),
            table if TABLES.contains(&table) => steps.get(..3)?.join("/"),
            _ => return None,
        };
        let decoded = percent_decode_str(&member).decode_utf8_lossy().into_owned();
        Some(if self.document.target(&decoded).is_some() { decoded } else { member })
    }

    fn heirs(&mut self) -> &HashMap<String, Vec<String>> {
        self.heirs.get_or_insert_with(|| {
            let mut heirs: HashMap<_, Vec<_>> = HashMap::new();
            for table in ["#/components/schemas", "#/definitions"] {
                for (name, schema) in self.document.target(table).map(Json::object).unwrap_or_default().iter() {
                    for parent in schema.object().array("allOf").iter().filter_map(|part| part.object().string("$ref"))
                    {
                        heirs.entry(parent).or_default().push(format!("{table}/{}", escape_step(name)));
                    }
                }
            }
            heirs
        })
    }

    /// The root members that hold what was reached.
    fn tables(&self) -> Members<'a> {
        let filled =
            |key: &str, members: Members| (!members.is_empty()).then(|| (key.to_owned(), object(&members).into()));
        let pruned = |parent: &str, key: &str, table: Json| {
            let mut table = members(&table.object());
            table.retain(|name, _| self.kept.contains(&format!("{parent}/{key}/{}", escape_step(name))));
            filled(key, table)
        };
        let components = self.document.root("components").map(Json::object).unwrap_or_default();
        let components = components.iter().filter_map(|(key, table)| pruned("#/components", key, table)).collect();
        let moved = self.moved.values().enumerate().map(|(index, node)| (index.to_string(), node.0.into())).collect();
        let tables = TABLES.into_iter().filter_map(|key| pruned("#", key, self.document.root(key)?));
        filled("components", components).into_iter().chain(tables).chain(filled(MOVED, moved)).collect()
    }
}

/// Drops white space, points references at what was moved, and hides secrets so that the text stays JSON.
fn finish(json: &str, moved: &IndexMap<String, Json>, redact: impl Fn(&str) -> Cow<'_, str>) -> String {
    let (mut text, mut rest) = (String::with_capacity(json.len() / 2), json);
    while let Some(first) = rest.bytes().next() {
        let length = match first {
            b'"' => string_length(rest.as_bytes()),
            b'-' | b'0'..=b'9' => rest.find([',', ']', '}', ' ', '\t', '\r', '\n']).unwrap_or(rest.len()),
            _ => 1,
        };
        let token;
        (token, rest) = rest.split_at(length);
        let reference = || Json(token).text().filter(|_| !moved.is_empty());
        match first {
            b'"' => match reference().and_then(|reference| moved.get_index_of(&*reference)) {
                Some(index) => text += &format!("\"#/{MOVED}/{index}\""),
                None => text += &redact(token),
            },
            b'-' | b'0'..=b'9' => match redact(token) {
                Cow::Borrowed(number) => text += number,
                Cow::Owned(mark) => text += &Value::from(mark).to_string(),
            },
            _ => text += token.trim_ascii(),
        }
    }
    text
}

/// The length of the string that valid JSON starts with.
fn string_length(json: &[u8]) -> usize {
    let mut at = 1;
    while let Some(found) = memchr::memchr2(b'"', b'\\', &json[at..]) {
        if json[at + found] == b'"' {
            return at + found + 1;
        }
        at += found + 2;
    }
    json.len()
}
