//! Writes endpoints as an OpenAPI 3.1 document, in an order that depends on their paths alone.

mod annotations;
mod naming;
mod operation;
mod packing;
mod render;
mod request;
mod responses;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value as Json, json};

use crate::Coverage;
use crate::eval::Evaluator;
use crate::routing::{Api, Endpoint, METHODS};
use annotations::Annotations;
pub use packing::unpack;
use render::{Renderer, Side};

/// What operations share while a document is written.
struct Writer<'e, 'a> {
    ev: &'e Evaluator<'a>,
    renderer: Renderer<'e, 'a>,
    annotations: Annotations,
    /// The parts of the document that the source declares, merged.
    declared: Json,
    security_schemes: BTreeMap<String, Json>,
    operation_ids: FxHashSet<String>,
    /// By the media type and the address of the schema of each reply.
    error_contents: FxHashMap<Vec<(&'a str, usize)>, Option<Json>>,
    coverage: Coverage,
}

/// The operations are left packed, for [`unpack`].
pub fn document<'a>(ev: &Evaluator<'a>, api: &Api<'a>) -> (Json, Coverage) {
    let mut renderer = Renderer::new(ev);
    let mut declared = json!({});
    for &(part, site) in &api.declared {
        let part = renderer.constant(part, Side::Output, site).unwrap_or_default();
        for (name, scheme) in part["components"]["securitySchemes"].as_object().into_iter().flatten() {
            if !is_whole_scheme(scheme) {
                ev.gap(site, format!("the security scheme `{name}` is left out: a part that it needs is unknown"));
            }
        }
        fill(&mut declared, part);
    }
    let annotations = Annotations::read(ev, api);
    fill(&mut declared, annotations.document());
    let schemes = declared["components"]["securitySchemes"].as_object().into_iter().flatten();
    let security_schemes =
        schemes.filter(|(_, it)| is_whole_scheme(it)).map(|(name, it)| (name.clone(), it.clone())).collect();
    let mut writer = Writer {
        ev,
        renderer,
        annotations,
        declared,
        security_schemes,
        operation_ids: FxHashSet::default(),
        error_contents: FxHashMap::default(),
        coverage: Coverage::default(),
    };

    let paths = writer.paths(&api.endpoints);
    let mut document = json!({ "openapi": "3.1.0", "info": writer.info(api) });
    if let Some(servers) = writer.servers(&paths) {
        document["servers"] = servers;
    }
    if let Some(tags) = writer.declared["tags"].as_array().filter(|tags| tags.iter().all(|tag| tag["name"].is_string()))
    {
        document["tags"] = tags.clone().into();
    }
    document["paths"] = paths.into();

    let Writer { renderer, declared, security_schemes, coverage, .. } = writer;
    let mut components = json!({});
    for (key, entries) in [("schemas", renderer.components), ("securitySchemes", security_schemes)] {
        if !entries.is_empty() {
            components[key] = entries.into_iter().collect();
        }
    }
    let others = declared["components"].as_object().into_iter().flatten().filter(|(key, _)| *key != "securitySchemes");
    fill(&mut components, others.map(|(key, entries)| (key, entries.clone())).collect());
    if components != json!({}) {
        document["components"] = components;
    }
    let route_files = api.endpoints.iter().map(|endpoint| endpoint.site.key().0).collect::<FxHashSet<_>>().len();
    (document, Coverage { route_files, unresolved_schemas: renderer.unresolved.len(), ..coverage })
}

impl<'a> Writer<'_, 'a> {
    fn paths(&mut self, endpoints: &[Endpoint<'a>]) -> Map<String, Json> {
        let mut sorted = BTreeMap::new();
        for endpoint in endpoints {
            let key = (endpoint.path.as_str(), METHODS.iter().position(|method| *method == endpoint.method));
            if sorted.entry(key).or_insert(endpoint).site.key() != endpoint.site.key() {
                let name = format!("{} {}", endpoint.method.to_uppercase(), endpoint.path);
                self.ev.gap(
                    endpoint.site,
                    format!("{name} is registered more than once, and only the first is documented"),
                );
            }
        }
        let mut paths = Map::new();
        for endpoint in sorted.into_values() {
            paths.entry(&endpoint.path).or_insert(json!({}))[endpoint.method] = packing::pack(self.operation(endpoint));
        }
        paths
    }

    /// What the source declares, or else what its package says. Never a folder's name, which differs between checkouts.
    fn info(&self, api: &Api<'a>) -> Json {
        let package = api.site.and_then(|site| self.ev.project.package_of(&site.module.path)).unwrap_or_default();
        let text = |own: &str, packaged: &str| self.declared["info"][own].as_str().or(package[packaged].as_str());
        let mut info = json!({ "title": text("title", "name").unwrap_or("API"), "version": text("version", "version").unwrap_or("0.0.0") });
        let caveat = api.has_open_prefix.then_some("The paths may need a prefix that is set when the server starts.");
        let paragraphs: Vec<_> =
            text("description", "description").filter(|it| !it.is_empty()).into_iter().chain(caveat).collect();
        if !paragraphs.is_empty() {
            info["description"] = paragraphs.join("\n\n").into();
        }
        info
    }

    /// The declared servers, less any prefix that the paths already have.
    fn servers(&self, paths: &Map<String, Json>) -> Option<Json> {
        let servers = self.declared["servers"].as_array()?.iter().filter_map(|server| {
            let url = server["url"].as_str()?.trim_end_matches('/');
            let host_end = url.find("//").map_or(0, |at| at + 2);
            let (origin, prefix) = url.split_at(url[host_end..].find('/').map_or(url.len(), |at| host_end + at));
            let url = if paths.keys().any(|path| path.starts_with(prefix)) { origin } else { url };
            let mut server = server.clone();
            server["url"] = url.into();
            (!url.is_empty()).then_some(server)
        });
        Some(servers.collect::<Vec<_>>()).filter(|servers| !servers.is_empty()).map(Json::from)
    }
}

/// Whether a declared security scheme has what OpenAPI requires. Its URLs are often known only when the program runs.
fn is_whole_scheme(scheme: &Json) -> bool {
    let has = |object: &Json, keys: &[&str]| keys.iter().all(|key| object.get(key).is_some());
    let is_whole_flow = |(name, flow): (&String, &Json)| match name.as_str() {
        "implicit" => has(flow, &["authorizationUrl", "scopes"]),
        "authorizationCode" => has(flow, &["authorizationUrl", "tokenUrl", "scopes"]),
        _ => has(flow, &["tokenUrl", "scopes"]),
    };
    match scheme["type"].as_str() {
        Some("http") => has(scheme, &["scheme"]),
        Some("apiKey") => has(scheme, &["name", "in"]),
        Some("openIdConnect") => has(scheme, &["openIdConnectUrl"]),
        Some("oauth2") => scheme["flows"].as_object().is_some_and(|flows| flows.iter().all(is_whole_flow)),
        other => other == Some("mutualTLS"),
    }
}

/// Adds to `target` whatever it lacks of `more`.
fn fill(target: &mut Json, more: Json) {
    let (Some(target), Json::Object(more)) = (target.as_object_mut(), more) else { return };
    for (key, value) in more {
        match target.get_mut(&key) {
            Some(Json::Array(known)) if key == "parameters" => {
                known.extend(value.as_array().into_iter().flatten().cloned())
            }
            Some(existing) => fill(existing, value),
            None => _ = target.insert(key, value),
        }
    }
}
