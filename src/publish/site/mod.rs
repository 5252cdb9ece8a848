//! Every document and page of a site, made here once for `serve` and for `publish`.

mod catalogs;
mod contents;
mod fields;
mod files;
mod form;
mod html;
mod markdown;
mod openapi;

use std::sync::{Arc, OnceLock};

use apilens_gateway::{Entry, Registry};
use apilens_search::browser;
use bytes::Bytes;
use indexmap::IndexMap;
use url::Url;

pub use super::text::digest;
use super::text::fenced;
use crate::team::wire::Admission;
use apilens_http::urls::web_url;
pub use catalogs::{
    CATALOG, CATALOG_MEDIA_TYPE, CATALOG_PROFILE, UPSTREAM_HEADER, host_headers, link_header, upstream_header,
};
pub(super) use contents::{Contents, Listed};
use fields::{Onward, Reader, Shape};
pub(super) use files::{Files, SHARED_FOLDER};
pub use form::{Attempt, Entered, Outcome};
pub use html::{Notice, notice};
pub(super) use markdown::line as markdown_line;
pub(super) use openapi::{openapi, redact, selected};

pub const HTML: &str = "text/html; charset=utf-8";
const MARKDOWN: &str = "text/markdown; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";
const JSON: &str = "application/json";

/// Where a server asks a browser for a token.
pub const SIGN_IN: &str = "sign-in";
/// The query parameter that names each step from an operation to a nested field.
pub const NESTED: &str = "in";

const STYLE: &str = include_str!("assets/style.css");
const SCRIPTS: [(&str, &str); 4] = [
    ("page.js", include_str!("assets/page.js")),
    ("search.js", include_str!("assets/search.js")),
    ("site.js", include_str!("assets/site.js")),
    ("tools.js", include_str!("assets/tools.js")),
];

/// What is served from one registry. Nothing is rendered until it is asked for.
pub struct Site {
    contents: Contents,
    resources: IndexMap<String, Resource>,
    /// Each API's OpenAPI document. These and the index are the only ones that are slow to make.
    descriptions: Vec<OnceLock<Document>>,
    search_index: OnceLock<Document>,
}

/// Where and how a site is offered.
pub struct Hosting {
    /// Ends in a slash.
    pub base: Url,
    pub mcp: Option<Url>,
    /// `None` for static files.
    pub server: Option<ServerFacts>,
    /// The name of the caller who has signed in.
    pub visitor: Option<Arc<str>>,
}

#[derive(Clone, Copy)]
pub struct ServerFacts {
    pub admits: Admission,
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
    /// The names and pages of the operations, for the pages' script.
    OperationList,
    /// What that script searches where no server can.
    SearchIndex,
    Style,
    /// With its text.
    Script(&'static str),
    /// What a static host sends for an unknown address.
    NotFound,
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
        Self::new(if format == Format::Html { HTML } else { MARKDOWN }, text)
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
            ("search/index.json", Resource::SearchIndex),
        ];
        let fixed = (fixed.into_iter())
            .chain(SCRIPTS.map(|(path, text)| (path, Resource::Script(text))))
            .chain(catalogs::AI_CATALOGS.map(|path| (path, Resource::AiCatalog)))
            .chain(catalogs::CARDS.map(|path| (path, Resource::ServerCard)));
        let mut resources: IndexMap<_, _> = fixed.map(|(path, resource)| (path.to_owned(), resource)).collect();
        resources.extend(browser::MODULES.map(|(name, text)| (format!("search/{name}"), Resource::Script(text))));
        for (index, api) in contents.apis.iter().enumerate() {
            resources.extend(api.document.clone().map(|path| (path, Resource::OpenApi(index))));
        }
        let groups = (0..contents.groups.len()).map(Page::Group);
        for page in [Page::Index].into_iter().chain(groups).chain((0..contents.operations.len()).map(Page::Operation)) {
            for (ending, format) in [("html", Format::Html), ("md", Format::Markdown)] {
                resources.insert(format!("{}.{ending}", contents.stem(page)), Resource::Page(page, format));
            }
        }
        let descriptions = contents.apis.iter().map(|_| OnceLock::new()).collect();
        Self { contents, resources, descriptions, search_index: OnceLock::new() }
    }

    pub fn registry(&self) -> &Registry {
        &self.contents.registry
    }

    /// The resource at a path below the base. A page needs no `.html`.
    pub fn find(&self, path: &str) -> Option<Resource> {
        let path = if path.is_empty() { "index" } else { path };
        self.resources.get(path).or_else(|| self.resources.get(&format!("{path}.html"))).copied()
    }

    /// As a server sends it.
    pub fn render(&self, resource: Resource, hosting: &Hosting) -> Document {
        let entries: Vec<_> = self.registry().entries().collect();
        let stem = if let Resource::Page(page, _) = resource { self.contents.stem(page) } else { "" };
        self.render_among(&entries, resource, hosting, &mut on_request(stem))
    }

    fn render_among(&self, entries: &[&Entry], resource: Resource, hosting: &Hosting, onward: Onward) -> Document {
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
            Resource::Llms => Document::new(TEXT, markdown::index(contents, hosting)),
            Resource::OperationList => {
                Document::new(JSON, serde_json::to_vec(&contents.operations).unwrap_or_default())
            }
            Resource::Style => Document::new("text/css; charset=utf-8", STYLE),
            Resource::SearchIndex => self.search_index.get_or_init(|| search_index(self.registry())).clone(),
            Resource::Script(text) => Document::new("text/javascript; charset=utf-8", text),
            Resource::NotFound => Document::new(HTML, notice(&Notice::NotFound, hosting.base.as_str())),
            Resource::Page(Page::Index, Format::Html) => Document::new(HTML, html::index(contents, hosting)),
            Resource::Page(Page::Group(index), Format::Html) => {
                Document::new(HTML, html::group(contents, hosting, index))
            }
            Resource::Page(Page::Operation(index), Format::Html) => {
                Document::new(HTML, html::operation(contents, hosting, (index, entries[index]), onward, None))
            }
            Resource::Page(page, Format::Markdown) => {
                Document::new(MARKDOWN, markdown::page(contents, entries, hosting, page))
            }
        }
    }

    /// An operation's page after its form was sent.
    pub fn render_attempt(&self, operation: (usize, &Entry), attempt: &Attempt, hosting: &Hosting) -> Document {
        let mut onward = on_request(&self.contents.operations[operation.0].stem);
        Document::new(HTML, html::operation(&self.contents, hosting, operation, &mut onward, Some(attempt)))
    }

    /// The page of the fields that these names lead to from an operation.
    pub fn render_nested(&self, operation: usize, steps: &[String], hosting: &Hosting) -> Option<Document> {
        let entry = self.registry().entries().nth(operation)?;
        let mut onward = on_request(&self.contents.operations[operation].stem);
        let members = Reader(self.registry()).at(&entry.read_operation(), steps, &mut onward)?;
        Some(Document::new(HTML, html::nested(&self.contents, hosting, operation, steps, &members)))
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

/// Where a server opens the nested fields of the operation whose pages are at `stem`.
fn on_request(stem: &str) -> impl FnMut(&Shape, &[String]) -> String {
    move |_, steps| html::with_query(&format!("../{stem}.html"), steps.iter().map(|step| (NESTED, &**step))) + "#fields"
}

fn search_index(registry: &Registry) -> Document {
    let index = registry.build_index(|text| redact(registry, &text).into_owned());
    Document::new(JSON, serde_json::to_vec(&browser::Exported::from(&index)).unwrap_or_default())
}

impl Hosting {
    /// Whether this is a server whose callers must say who they are.
    fn needs_token(&self) -> bool {
        self.server.is_some_and(|server| server.admits != Admission::Anyone)
    }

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
