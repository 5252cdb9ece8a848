//! The site's documents and pages over HTTP: who may read them, in which format, and with which headers.

use std::sync::{Arc, Mutex, PoisonError};

use apilens_gateway::Registry;
use axum::Extension;
use axum::extract::State;
use axum::http::header::{
    ACCEPT, CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH, LINK, REFERRER_POLICY, VARY,
    WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS,
};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use url::Url;

use super::auth::{Identity, Rejection};
use super::hosts::Base;
use super::{App, refusal};
use crate::publish::site::{Document, Format, Hosting, NESTED, Page, Resource, ServerFacts, Site, link_header};

const HITS_SHOWN: usize = 20;
const MAX_QUERY_CHARS: usize = 500;
const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
/// What every page and document is sent with.
pub const GUARDS: [(HeaderName, &str); 4] = [
    (CONTENT_SECURITY_POLICY, POLICY),
    (X_FRAME_OPTIONS, "DENY"),
    (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (REFERRER_POLICY, "same-origin"),
];

/// A site for each kind of caller that has come since the last reload.
#[derive(Default)]
pub struct Sites(Mutex<Vec<Arc<Site>>>);

impl Sites {
    pub fn of(&self, registry: Arc<Registry>) -> Arc<Site> {
        let mut sites = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = sites.iter().find(|site| std::ptr::eq(site.registry(), &*registry)).cloned();
        known.unwrap_or_else(|| Arc::clone(sites.push_mut(Site::new(registry).into())))
    }

    pub fn forget(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

pub async fn answer(
    State(app): State<Arc<App>>,
    Extension(Base(base)): Extension<Base>,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let admission = app.auth.identify(&headers).await;
    let site = match &admission {
        Ok(identity) => app.sites.of(app.gateway.registry_for(&identity.caller())),
        Err(_) => app.site(),
    };
    let resource = site.find(uri.path().strip_prefix('/').unwrap_or_default());
    // A client needs the catalogs and the card before it has a token, and they name no operation.
    let is_signpost = matches!(resource, Some(Resource::ApiCatalog | Resource::AiCatalog | Resource::ServerCard));
    // A client that looks for OAuth's or another's well-known document must learn that there is none.
    let is_absent = resource.is_none() && uri.path().starts_with("/.well-known/");
    let identity = match admission {
        Ok(identity) => Some(identity).filter(|_| app.auth.is_on()),
        Err(_) if app.auth.has_public_docs || is_signpost || is_absent => None,
        Err(rejection) => return challenge(&app, rejection, &base),
    };
    let hosting = hosting(&app, base, identity.as_ref());
    let caching = match resource {
        _ if identity.is_some() => "private, no-cache",
        Some(Resource::AiCatalog | Resource::ServerCard) => "public, max-age=3600",
        _ => "no-cache",
    };
    let resource = match resource {
        Some(Resource::Page(page, _)) if prefers_markdown(&headers) => Some(Resource::Page(page, Format::Markdown)),
        resource => resource,
    };
    let response = match document(&app, &site, resource, &uri, &hosting).await {
        Ok(document) => send(document, &headers),
        Err(reason) => return refusal(StatusCode::NOT_FOUND, reason),
    };
    (identity.map(Extension), [(CACHE_CONTROL, caching)], [(LINK, link_header(&hosting))], response).into_response()
}

/// What was asked for, or else why there is no such thing.
async fn document(
    app: &App,
    site: &Site,
    resource: Option<Resource>,
    uri: &Uri,
    hosting: &Hosting,
) -> Result<Document, String> {
    let nothing = || format!("There is nothing here. See {}llms.txt", hosting.base);
    let steps: Vec<_> = parameters(uri, NESTED).collect();
    match resource.ok_or_else(nothing)? {
        Resource::Page(Page::Operation(index), _) if let Some(field) = words(uri, "field") => {
            site.render_field(index, &field)
        }
        Resource::Page(Page::Operation(index), Format::Html) if !steps.is_empty() => {
            site.render_nested(index, &steps, hosting).ok_or_else(nothing)
        }
        Resource::Page(Page::Index, format) if let Some(query) = words(uri, "q") => {
            let hits = app.gateway.hits(site.registry(), &query, None, Some(HITS_SHOWN)).await.unwrap_or_default();
            Ok(site.render_hits(&query, &hits, format, hosting))
        }
        // A large OpenAPI document takes long enough to hold up the calls on this thread.
        resource => Ok(tokio::task::block_in_place(|| site.render(resource, hosting))),
    }
}

/// Has a browser ask for a token, also where the pages are public, and then leads home.
pub async fn sign_in(
    State(app): State<Arc<App>>,
    Extension(Base(base)): Extension<Base>,
    headers: HeaderMap,
) -> Response {
    match app.auth.identify(&headers).await {
        Ok(identity) => (Extension(identity), Redirect::to("./")).into_response(),
        // After any other status a browser would keep the token that is not enough.
        Err(rejection) => (StatusCode::UNAUTHORIZED, challenge(&app, rejection, &base)).into_response(),
    }
}

pub fn challenge(app: &App, rejection: Rejection, base: &Url) -> Response {
    let mut response = app.auth.challenge(rejection, base);
    let for_browsers = HeaderValue::from_static("Basic realm=\"The password is your token\", charset=\"UTF-8\"");
    response.headers_mut().append(WWW_AUTHENTICATE, for_browsers);
    response
}

pub fn hosting(app: &App, base: Url, identity: Option<&Identity>) -> Hosting {
    let server =
        ServerFacts { admits: app.auth.admission(), hides_pages: app.auth.is_on() && !app.auth.has_public_docs };
    let visitor = identity.map(|identity| Arc::clone(&identity.label));
    Hosting { mcp: base.join("mcp").ok(), base, server: Some(server), visitor }
}

fn send(Document { media_type, body, etag }: Document, request: &HeaderMap) -> Response {
    let is_held = list(request, IF_NONE_MATCH).any(|held| held == "*" || held.trim_start_matches("W/") == etag);
    let validators = ([(ETAG, etag)], [(VARY, "Accept")]);
    if is_held {
        return (StatusCode::NOT_MODIFIED, validators.0, validators.1, ()).into_response();
    }
    let markdown = media_type.starts_with("text/markdown").then(|| str::from_utf8(&body).ok()).flatten();
    let tokens = markdown.map(|text| [("x-markdown-tokens", apilens_shape::count_tokens(text))]);
    (validators.0, validators.1, [(CONTENT_TYPE, media_type)], GUARDS, tokens, body).into_response()
}

fn parameters(uri: &Uri, wanted: &str) -> impl Iterator<Item = String> {
    let pairs = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    pairs.filter(move |(name, _)| name == wanted).map(|(_, value)| value.into_owned())
}

fn words(uri: &Uri, name: &str) -> Option<String> {
    let words = parameters(uri, name).next()?;
    Some(words.trim().chars().take(MAX_QUERY_CHARS).collect::<String>()).filter(|words| !words.is_empty())
}

/// By RFC 9110, the most specific range gives a type its weight. Where the weights are equal, a client that names
/// Markdown at all is one that can use it.
fn prefers_markdown(headers: &HeaderMap) -> bool {
    let any = weight(headers, "text/*").or_else(|| weight(headers, "*/*")).unwrap_or(0.0);
    let html = weight(headers, "text/html").unwrap_or(any);
    weight(headers, "text/markdown").map_or(any > html, |markdown| markdown > 0.0 && markdown >= html)
}

/// Whether the client asks for HTML by name, as a browser does.
pub fn wants_html(headers: &HeaderMap) -> bool {
    weight(headers, "text/html").is_some_and(|weight| weight > 0.0) && !prefers_markdown(headers)
}

fn weight(headers: &HeaderMap, wanted: &str) -> Option<f32> {
    list(headers, ACCEPT).find_map(|range| {
        let mut parts = range.split(';').map(str::trim);
        parts.next().filter(|name| name.eq_ignore_ascii_case(wanted))?;
        let weight = parts.find_map(|part| part.strip_prefix("q=").or(part.strip_prefix("Q=")));
        Some(weight.and_then(|weight| weight.parse().ok()).unwrap_or(1.0))
    })
}

fn list(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}
