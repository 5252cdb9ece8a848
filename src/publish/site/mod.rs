//! Every document and page of a site, made here once for `serve` and for `publish`.

mod catalogs;
mod contents;
mod html;
mod markdown;
mod openapi;

use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use apilens_gateway::{Entry, Registry};
use bytes::Bytes;
use indexmap::IndexMap;
use url::Url;

pub use super::text::digest;
use super::text::fenced;
use apilens_http::urls::web_url;
pub use catalogs::{
    CATALOG, CATALOG_MEDIA_TYPE, CATALOG_PROFILE, UPSTREAM_HEADER, host_headers, link_header, upstream_header,
};
pub(super) use contents::{Contents, Listed};
pub(super) use markdown::line as markdown_line;
pub(super) use openapi::{openapi, redact, selected};

const JSON: &str = "application/json";

/// What is served from one registry. Nothing is rendered until it is asked for.
pub struct Site {
    contents: Contents,
    resources: IndexMap<String, Resource>,
    /// Each API's OpenAPI document, which is the only one that is slow to make.
    descriptions: Vec<OnceLock<Document>>,
}

/// Where and how a site is offered.
pub struct Hosting {
    /// Ends in a slash.
    pub base: Url,
    pub mcp: Option<Url>,
    /// `None` for static files.
    pub server: Option<ServerFacts>,
}

#[derive(Clone, Copy)]
pub struct ServerFacts {
    pub needs_token: bool,
    /// Whether strangers may see the catalogs but not the pages.
    pub hides_pages: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Resource {
    ApiCatalog,
    AiCatalog,
    ServerCard,
    /// With the index of its API.
    OpenApi(usize),
    Llms,
    /// The list that the pages' script searches where no server can.
    OperationList,
    Style,
    Script,
    Page(Page, Format),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Page {
    Index,
    Group(usize),
    Operation(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Html,
    Markdown,
}

#[derive(Clone)]
pub struct Document {
    pub media_type: &'static str,
    pub body: Bytes,
    pub etag: String,
}

impl Document {
    fn new(media_type: &'static str, body: impl Into<Bytes>) -> Self {
        let body = body.into();
        Self { media_type, etag: format!("\"{}\"", digest(&body)), body }
    }

    fn page(format: Format, text: String) -> Self {
        Self::new(
            if format == Format::Html { "text/html; charset=utf-8" } else { "text/markdown; charset=utf-8" },
            text,
        )
    }
}

impl Site {
    pub fn new(registry: Arc<Registry>) -> Self {
        let contents = Contents::new(registry);
        let fixed = [
            (CATALOG, Resource::ApiCatalog),
            ("llms.txt", Resource::Llms),
            ("operations.json", Resource::OperationList),
            ("style.css", Resource::Style),
            ("page.js", Resource::Script),
        ];
        let fixed = (fixed.into_iter())
            .chain(catalogs::AI_CATALOGS.map(|path| (path, Resource::AiCatalog)))
            .chain(catalogs::CARDS.map(|path| (path, Resource::ServerCard)));
        let mut resources: IndexMap<_, _> = fixed.map(|(path, resource)| (path.to_owned(), resource)).collect();
        for (index, api) in contents.apis.iter().enumerate() {
            resources.extend(api.document.clone().map(|path| (path, Resource::OpenApi(index))));
        }
        let groups = (0..contents.groups.len()).map(Page::Group);
        for page in [Page::Index].into_iter().chain(groups).chain((0..contents.operations.len()).map(Page::Operation)) {
            for (ending, format) in [("html", Format::Html), ("md", Format::Markdown)] {
                resources.insert(format!("{}.{ending}", contents.stem(page)), Resource::Page(page, format));
            }
        }
        Self { descriptions: contents.apis.iter().map(|_| OnceLock::new()).collect(), contents, resources }
    }

    pub fn registry(&self) -> &Registry {
        &self.contents.registry
    }

    /// The resource at a path below the base. A page needs no `.html`.
    pub fn find(&self, path: &str) -> Option<Resource> {
        let path = if path.is_empty() { "index" } else { path };
        self.resources.get(path).or_else(|| self.resources.get(&format!("{path}.html"))).copied()
    }

    /// All that there is: each path, and the way to its document.
    pub fn files(&self, hosting: &Hosting) -> impl Iterator<Item = (&str, impl FnOnce() -> Document)> {
        let entries: Rc<[_]> = self.registry().entries().collect();
        let has_card = hosting.mcp.is_some();
        let offered = self.resources.iter().filter(move |(_, resource)| has_card || **resource != Resource::ServerCard);
        offered.map(move |(path, &resource)| {
            let entries = Rc::clone(&entries);
            (&**path, move || self.render_among(&entries, resource, hosting))
        })
    }

    pub fn render(&self, resource: Resource, hosting: &Hosting) -> Document {
        self.render_among(&self.registry().entries().collect::<Vec<_>>(), resource, hosting)
    }

    /// The registry can only count its way to an entry, which would make writing all the pages quadratic.
    fn render_among(&self, entries: &[&Entry], resource: Resource, hosting: &Hosting) -> Document {
        let contents = &self.contents;
        let json = |media_type, value: serde_json::Value| Document::new(media_type, format!("{value:#}\n"));
        match resource {
            Resource::ApiCatalog => json(CATALOG_MEDIA_TYPE, catalogs::api_catalog(contents, hosting)),
            Resource::AiCatalog => json(catalogs::AI_CATALOG_MEDIA_TYPE, catalogs::ai_catalog(contents, hosting)),
            Resource::ServerCard => json(catalogs::CARD_MEDIA_TYPE, catalogs::server_card(contents, hosting)),
            Resource::OpenApi(index) => {
                let make = || Document::new(JSON, openapi(&contents.registry, &contents.registry.apis[index]));
                self.descriptions[index].get_or_init(make).clone()
            }
            Resource::Llms => Document::new("text/plain; charset=utf-8", markdown::index(contents, hosting)),
            Resource::OperationList => {
                Document::new(JSON, serde_json::to_vec(&contents.operations).unwrap_or_default())
            }
            Resource::Style => Document::new("text/css; charset=utf-8", include_str!("style.css")),
            Resource::Script => Document::new("text/javascript; charset=utf-8", include_str!("page.js")),
            Resource::Page(page, format @ Format::Html) => {
                Document::page(format, html::page(contents, entries, hosting, page))
            }
            Resource::Page(page, format) => Document::page(format, markdown::page(contents, entries, hosting, page)),
        }
    }

    /// One field of an operation, as `describe_operation` opens it.
    pub fn render_field(&self, operation: usize, field: &str) -> Result<Document, String> {
        let entry = self.registry().entries().nth(operation).ok_or("there is no such operation")?;
        let clean = |text: &str| redact(self.registry(), text).into_owned();
        let text = entry.describe(Some(field)).map_err(|unknown| clean(&unknown.to_string()))?;
        Ok(Document::page(Format::Markdown, fenced("", &clean(&text)) + "\n"))
    }

    /// The page of a search's hits.
    pub fn render_hits(&self, query: &str, hits: &[&Entry], format: Format, hosting: &Hosting) -> Document {
        let hits: Vec<_> = hits.iter().filter_map(|entry| self.contents.listed(entry)).collect();
        let text = match format {
            Format::Html => html::hits(&self.contents, hosting, query, &hits),
            Format::Markdown => markdown::hits(hosting, query, &hits),
        };
        Document::page(format, text)
    }
}

impl Hosting {
    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base)
    }
}

/// An address that will be written into public documents.
pub fn parse_public(text: &str) -> Result<Url, &'static str> {
    let url = web_url(text).ok_or("it must be a URL that starts with http:// or https://")?;
    let is_bare = url.username().is_empty() && url.password().or(url.query()).or(url.fragment()).is_none();
    is_bare.then_some(url).ok_or("it must have no user, password, query or fragment")
}

/// The same, as a folder.
pub fn parse_base(text: &str) -> Result<Url, &'static str> {
    parse_public(&format!("{}/", text.trim_end_matches('/')))
}
