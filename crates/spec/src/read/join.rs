//! Makes one document of the several that an index lists.
//!
//! What each says at its root is moved into its operations, and its named parts get new names where they clash.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use url::{Position, Url};

use super::rename::{self, Table};
use crate::json::Json;
use crate::{Catalog, Error, Finding};

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];
/// What an operation takes from its document, unless it says otherwise.
const INHERITED: [&str; 3] = ["security", "consumes", "produces"];
const MAX_TITLES: usize = 3;
/// Holds the `info.version` of an operation's document, where that is not the first document's.
pub(crate) const OWN_VERSION: &str = "x-api-version";

/// Kept as text, which is a tenth of the size of a tree.
type Members = IndexMap<String, Box<RawValue>>;

/// One document that holds the operations of all `parts`, each of which comes with its own URL.
///
/// Where the parts' servers differ, each operation names its own. If that would make two routes the same, or if
/// `has_one_server` says that a single server will replace them all, the difference becomes the start of the paths.
pub fn join(parts: &[(&Catalog, &Url)], has_one_server: bool) -> Result<(String, Vec<Finding>), Error> {
    let servers: Vec<_> = parts.iter().map(|(catalog, url)| server(catalog.outline().server.as_deref(), url)).collect();
    let mut server_by_route = HashMap::new();
    let has_clash = parts.iter().zip(&servers).any(|((catalog, _), server)| {
        catalog.outline().heads.iter().any(|head| *server_by_route.entry(head.route()).or_insert(server) != server)
    });
    let places = places(&servers, has_clash || has_one_server);

    let mut joined = Joined { server: places.first().map(|place| place.server.clone()), ..Joined::default() };
    for (number, ((catalog, url), place)) in (1..).zip(parts.iter().zip(&places)) {
        let mut document = Json(catalog.json()).try_value()?;
        let tables = rename::take_tables(&mut document, number, &joined.tables)?;
        tables.into_iter().for_each(|(table, members)| joined.tables.entry(table).or_default().extend(members));
        joined.add_paths(&document, url, place, number)?;
        joined.add_general(&document);
    }
    Ok((joined.text()?, joined.findings))
}

/// A server as a full URL with no slash at its end, unless it has a variable with no value.
fn server(stated: Option<&str>, document: &Url) -> String {
    let stated = stated.unwrap_or("/");
    let full = document.join(stated).ok().filter(|_| !stated.contains('{'));
    full.as_ref().map_or(stated, Url::as_str).trim_end_matches('/').into()
}

/// Where one part's operations go.
struct Place {
    server: String,
    path_prefix: String,
}

fn places(servers: &[String], moves_paths: bool) -> Vec<Place> {
    let split = |server: &'_ String| {
        let origin = Url::parse(server).map_or(server.len(), |url| url[..Position::BeforePath].len());
        let (origin, path) = server.split_at_checked(origin).unwrap_or((server, ""));
        (origin.to_owned(), path.split('/').skip(1).map(|step| format!("/{step}")).collect::<Vec<_>>())
    };
    let servers: Vec<_> = servers.iter().map(split).collect();
    let shared = |(_, steps): &(_, Vec<_>)| steps.iter().zip(&servers[0].1).take_while(|(a, b)| a == b).count();
    let shared = servers.iter().map(shared).min().unwrap_or(0);
    let place = |(origin, steps): &(String, Vec<String>)| {
        let (kept, moved) = steps.split_at(if moves_paths { shared } else { steps.len() });
        Place { server: format!("{origin}{}", kept.concat()), path_prefix: moved.concat() }
    };
    servers.iter().map(place).collect()
}

#[derive(Default)]
struct Joined {
    server: Option<String>,
    /// The dialect's key and version: OpenAPI 3's, if any part is in it.
    version: Option<(&'static str, Value)>,
    infos: Vec<Value>,
    tags: IndexMap<String, Value>,
    tables: IndexMap<Table, Members>,
    paths: IndexMap<String, Members>,
    /// The server, the method and the path of each operation.
    routes: HashSet<[String; 3]>,
    findings: Vec<Finding>,
}

impl Joined {
    fn add_paths(&mut self, document: &Value, url: &Url, place: &Place, number: usize) -> Result<(), Error> {
        let own_version = document["info"].get("version");
        let own_version = own_version.filter(|own| self.infos.first().is_some_and(|first| first["version"] != **own));
        let tables = ["paths", "x-ms-paths"].map(|key| rename::followed(document, &document[key]).as_object());
        for (path, own) in tables.into_iter().flatten().flatten().filter(|(path, _)| !path.starts_with("x-")) {
            let path = format!("{}/{}", place.path_prefix, path.strip_prefix('/').unwrap_or(path));
            let item: Map<_, _> = [rename::followed(document, own), own]
                .into_iter()
                .filter_map(Value::as_object)
                .flatten()
                .map(owned)
                .collect();
            let further = item.get("additionalOperations").and_then(Value::as_object).into_iter().flatten();
            for (method, operation) in item.iter().filter(|(key, _)| is_method(key)).chain(further) {
                let Some(mut operation) = rename::followed(document, operation).as_object().cloned() else { continue };
                inherit(&mut operation, &item, document);
                operation.extend(own_version.map(|version| (OWN_VERSION.into(), version.clone())));
                let stated = operation.shift_remove("servers").or_else(|| item.get("servers").cloned());
                let stated = stated.and_then(|servers| crate::lower::first_server(Json(&servers.to_string())));
                let (server, path) = match &stated {
                    Some(own) => (server(Some(own), url), &path[place.path_prefix.len()..]),
                    None => (place.server.clone(), &*path),
                };
                if Some(&server) != self.server.as_ref() {
                    operation.insert("servers".into(), json!([{"url": server}]));
                }
                self.add_operation([server, method.to_ascii_uppercase(), path.into()], &operation, number)?;
            }
        }
        Ok(())
    }

    fn add_operation(
        &mut self,
        route: [String; 3],
        operation: &Map<String, Value>,
        number: usize,
    ) -> Result<(), Error> {
        let [_, method, path] = route.clone();
        let (key, operation) = match is_method(&method) {
            true => (method.to_ascii_lowercase(), to_raw_value(operation)?),
            false => ("additionalOperations".into(), to_raw_value(&json!({&method: operation}))?),
        };
        let earlier = self.paths.get(&path).and_then(|item| item.get(&key));
        if !self.routes.insert(route) {
            if earlier.is_some_and(|earlier| earlier.get() != operation.get()) {
                let message = "several of the listed documents describe it; the first counts";
                self.findings.push(Finding::new(format!("{method} {path}"), message));
            }
            return Ok(());
        }
        // A fragment tells two routes apart, and is not sent.
        let path = match earlier {
            Some(_) if is_method(&method) => format!("{path}#{number}"),
            Some(_) => format!("{path}#{number}-{method}"),
            None => path,
        };
        self.paths.entry(path).or_default().insert(key, operation);
        Ok(())
    }

    fn add_general(&mut self, document: &Value) {
        let version = ["openapi", "swagger"].into_iter().find_map(|key| Some((key, document.get(key)?.clone())));
        if self.version.as_ref().is_none_or(|(key, _)| *key == "swagger") {
            self.version = version;
        }
        self.infos.push(document["info"].clone());
        for tag in document["tags"].as_array().into_iter().flatten() {
            self.tags.entry(tag["name"].to_string()).or_insert_with(|| tag.clone());
        }
    }

    fn info(&self) -> Value {
        let titles: IndexSet<_> = self.infos.iter().filter_map(|info| info["title"].as_str()).collect();
        let mut title = titles.iter().take(MAX_TITLES).copied().collect::<Vec<_>>().join(", ");
        title.extend((titles.len() > MAX_TITLES).then_some(" and more"));
        let mut info = self.infos.first().and_then(Value::as_object).cloned().unwrap_or_default();
        info.insert("title".into(), title.into());
        info.into()
    }

    fn text(&self) -> Result<String, Error> {
        let (dialect, version) = self.version.clone().unwrap_or(("openapi", "3.1.0".into()));
        let mut general =
            vec![(dialect, version), ("info", self.info()), ("tags", self.tags.values().cloned().collect())];
        match self.server.as_ref().map(|server| (server, Url::parse(server))) {
            Some((_, Ok(url))) if dialect == "swagger" => general.extend([
                ("host", url[Position::BeforeHost..Position::AfterPort].into()),
                ("basePath", url.path().into()),
                ("schemes", json!([url.scheme()])),
            ]),
            Some((server, _)) => general.push(("servers", json!([{"url": server}]))),
            None => {}
        }
        let mut root = Members::new();
        for (key, value) in general {
            root.insert(key.into(), to_raw_value(&value)?);
        }
        root.insert("paths".into(), to_raw_value(&self.paths)?);
        let mut components = IndexMap::new();
        for (table, members) in &self.tables {
            match table {
                Table::Schemes if dialect == "swagger" => {
                    drop(root.insert("securityDefinitions".into(), to_raw_value(members)?))
                }
                Table::Schemes => drop(components.insert("securitySchemes", members)),
                Table::Component(name) => drop(components.insert(name, members)),
                Table::Root(name) => drop(root.insert((*name).into(), to_raw_value(members)?)),
            }
        }
        if !components.is_empty() {
            root.insert("components".into(), to_raw_value(&components)?);
        }
        Ok(serde_json::to_string(&root)?)
    }
}

fn is_method(key: &str) -> bool {
    METHODS.iter().any(|method| method.eq_ignore_ascii_case(key))
}

fn owned((key, value): (&String, &Value)) -> (String, Value) {
    (key.clone(), value.clone())
}

/// Gives an operation what its path and its document say of it, since both will be shared with others.
fn inherit(operation: &mut Map<String, Value>, item: &Map<String, Value>, document: &Value) {
    // An empty list at the root only says nothing, while an operation's own withholds the credentials.
    let general =
        INHERITED.into_iter().filter_map(|key| Some((key, document.get(key).filter(|all| **all != json!([]))?)));
    for (key, value) in general.chain(item.get("summary").map(|summary| ("description", summary))) {
        operation.entry(key).or_insert_with(|| value.clone());
    }
    let Some(shared) = item.get("parameters").and_then(Value::as_array) else { return };
    let own = operation.get("parameters").and_then(Value::as_array).into_iter().flatten();
    let identity =
        |one: &Value| one.get("$ref").map_or_else(|| format!("{}{}", one["in"], one["name"]), Value::to_string);
    let all: IndexMap<_, _> = shared.iter().chain(own).map(|one| (identity(one), one.clone())).collect();
    operation.insert("parameters".into(), all.into_values().collect());
}
