//! What a stranger finds at the well-known addresses: the API catalog, the AI catalog and the Server Card.

use apilens_gateway::{Api, Registry};
use apilens_spec::names::portable;
use rmcp::model::ProtocolVersion;
use serde_json::{Value, json};

use super::{Contents, Hosting, JSON, MARKDOWN, TEXT};
use crate::publish::text::hyphenated;
pub use crate::team::wire::UPSTREAM_HEADER;

pub const CATALOG: &str = ".well-known/api-catalog";
pub const CATALOG_PROFILE: &str = "https://www.rfc-editor.org/info/rfc9727";
pub const CATALOG_MEDIA_TYPE: &str = "application/linkset+json; profile=\"https://www.rfc-editor.org/info/rfc9727\"";
/// The second is where Agentic Resource Discovery looks.
pub const AI_CATALOGS: [&str; 2] = [".well-known/ai-catalog.json", ".well-known/ard.json"];
pub const AI_CATALOG_MEDIA_TYPE: &str = "application/ai-catalog+json";
/// The first is the specification's; scanners try the second.
pub const CARDS: [&str; 2] = ["mcp/server-card", ".well-known/mcp/server-card.json"];
pub const CARD_MEDIA_TYPE: &str = "application/mcp-server-card+json";

/// An RFC 9264 linkset in both layouts of RFC 9727: the catalog's items, and then each item's own links.
pub fn api_catalog(contents: &Contents, hosting: &Hosting) -> Value {
    let link = |path: &str, media_type: &str| json!({"href": hosting.url(path), "type": media_type});
    let documentation = json!([link("index.html", "text/html"), link("llms.txt", "text/plain")]);
    let hides_servers = hosting.server.is_some_and(|server| server.hides_pages);
    let (mut items, mut contexts) = (vec![], vec![]);
    for api in &contents.apis {
        let is_free = |server: &String| !hides_servers && items.iter().all(|item: &Value| item["href"] != **server);
        let anchor = api.server.clone().filter(is_free);
        let anchor = anchor.unwrap_or_else(|| hosting.url(&format!("#{}", portable(&api.name))));
        let mut context = json!({"anchor": anchor, "service-doc": documentation});
        if let Some(path) = &api.document {
            // Where this site is a source, the title becomes the API's name.
            context["service-desc"] = json!([{"href": hosting.url(path), "type": JSON, "title": api.name}]);
        }
        items.push(json!({"href": anchor, "title": api.title}));
        contexts.push(context);
    }
    if let Some(mcp) = &hosting.mcp {
        let mut context =
            json!({"anchor": mcp, "service-desc": [link(CARDS[0], CARD_MEDIA_TYPE)], "service-doc": documentation});
        if hosting.server.is_some() {
            context["status"] = json!([link("healthz", JSON)]);
        }
        items.push(json!({"href": mcp, "title": mcp_title(contents)}));
        contexts.push(context);
    }
    contexts.insert(0, json!({"anchor": hosting.url(CATALOG), "item": items}));
    json!({"linkset": contexts})
}

pub fn ai_catalog(contents: &Contents, hosting: &Hosting) -> Value {
    let entry = |kind: &str, name: &str, title: &str, media_type: &str, path: &str| {
        let identifier = format!("urn:air:{}:{kind}:{name}", domain(hosting));
        json!({"identifier": identifier, "displayName": title, "type": media_type, "url": hosting.url(path)})
    };
    let server =
        hosting.mcp.as_ref().map(|_| entry("mcp", &name(contents), &mcp_title(contents), CARD_MEDIA_TYPE, CARDS[0]));
    let apis = contents.apis.iter().filter_map(|api| {
        Some(entry("api", &portable(&api.name), &api.title, "application/vnd.oai.openapi+json", api.document.as_ref()?))
    });
    json!({"specVersion": "1.0", "entries": server.into_iter().chain(apis).collect::<Vec<_>>()})
}

pub fn server_card(contents: &Contents, hosting: &Hosting) -> Value {
    let header = |name: &str, is_required: bool, description: &str| json!({"name": name, "description": description, "isRequired": is_required, "isSecret": true});
    let own_credentials = (contents.registry.apis.iter())
        .map(|api| header(&upstream_header(&contents.registry, api), false, "Your own credential for the API"));
    let headers = hosting.needs_token().then(|| header("Authorization", true, "Bearer, and a token for this server"));
    let within_limit = |text: &str| text.chars().take(100).collect::<String>();
    json!({
        "$schema": "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json",
        "name": format!("{}/{}", domain(hosting).rsplit('.').collect::<Vec<_>>().join("."), name(contents)),
        "version": env!("CARGO_PKG_VERSION"),
        "title": within_limit(&contents.title),
        "description": within_limit(&format!("Search, describe and call the operations of {}", contents.title)),
        "websiteUrl": hosting.base,
        "remotes": [{
            "type": "streamable-http",
            "url": hosting.mcp,
            "supportedProtocolVersions": ProtocolVersion::KNOWN_VERSIONS,
            "headers": headers.into_iter().chain(own_credentials).collect::<Vec<_>>(),
        }],
    })
}

/// The header for a caller's own credential. It has no `_`, since proxies drop such headers.
pub fn upstream_header(registry: &Registry, api: &Api) -> String {
    if registry.has_several_apis() {
        format!("{UPSTREAM_HEADER}-{}", hyphenated(&api.name))
    } else {
        UPSTREAM_HEADER.into()
    }
}

/// The `Link` header that leads from any address of the site to its catalog.
pub fn link_header(hosting: &Hosting) -> String {
    format!("<{}>; rel=\"api-catalog\", <{}>; rel=\"describedby\"", hosting.url(CATALOG), hosting.url("llms.txt"))
}

/// The headers that a static host cannot guess, in the `_headers` form of Netlify and Cloudflare Pages.
pub fn host_headers(hosting: &Hosting) -> String {
    let cards = CARDS.into_iter().filter(|_| hosting.mcp.is_some()).map(|path| (path, CARD_MEDIA_TYPE));
    let files =
        [(CATALOG, CATALOG_MEDIA_TYPE)].into_iter().chain(AI_CATALOGS.map(|path| (path, AI_CATALOG_MEDIA_TYPE)));
    let rules = files.chain(cards).map(|(path, media_type)| {
        let headers = [
            &format!("Content-Type: {media_type}"),
            &format!("Link: {}", link_header(hosting)),
            "Access-Control-Allow-Origin: *",
            "Access-Control-Allow-Methods: GET",
            "Access-Control-Allow-Headers: Content-Type, If-None-Match",
            "Access-Control-Expose-Headers: ETag",
        ];
        format!("{}{path}\n  {}\n", hosting.base.path(), headers.join("\n  "))
    });
    let texts = [("llms.txt", TEXT), ("*.md", MARKDOWN)];
    let texts =
        texts.map(|(path, media_type)| format!("{}{path}\n  Content-Type: {media_type}\n", hosting.base.path()));
    rules.chain(texts).collect()
}

fn mcp_title(contents: &Contents) -> String {
    format!("{} (MCP server)", contents.title)
}

fn name(contents: &Contents) -> String {
    Some(hyphenated(&contents.title)).filter(|name| !name.is_empty()).unwrap_or_else(|| "api".into())
}

/// An IP address is no name to publish under.
fn domain(hosting: &Hosting) -> String {
    hosting.base.domain().unwrap_or("localhost").replace('_', "-")
}
