//! The site's documents and pages over HTTP: who may read them, in which format, and with which headers.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::http::header::{
    ACCEPT, CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH, LINK, VARY, WWW_AUTHENTICATE,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};

use super::hosts::Base;
use super::{App, refusal};
use crate::publish::site::{Document, Format, Hosting, Page, Resource, ServerFacts, link_header};

const HITS_SHOWN: usize = 20;
const MAX_QUERY_CHARS: usize = 500;
const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub async fn answer(
    State(app): State<Arc<App>>,
    Extension(Base(base)): Extension<Base>,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let site = app.site();
    let resource = site.find(uri.path().strip_prefix('/').unwrap_or_default());
    let facts =
        ServerFacts { needs_token: app.auth.is_on(), hides_pages: app.auth.is_on() && !app.auth.has_public_docs };
    // A client needs the catalogs and the card before it has a token, and they name no operation.
    let is_signpost = matches!(resource, Some(Resource::ApiCatalog | Resource::AiCatalog | Resource::ServerCard));
    // A client that looks for OAuth's or another's well-known document must learn that there is none.
    let is_absent = resource.is_none() && uri.path().starts_with("/.well-known/");
    let mut identity = None;
    if facts.hides_pages && !is_signpost && !is_absent {
        match app.auth.identify(&headers).await {
            Ok(known) => identity = Some(Extension(known)),
            Err(rejection) => {
                let mut response = app.auth.challenge(rejection, &base);
                let for_browsers =
                    HeaderValue::from_static("Basic realm=\"The password is your token\", charset=\"UTF-8\"");
                response.headers_mut().append(WWW_AUTHENTICATE, for_browsers);
                return response;
            }
        }
    }
    let resource = match resource {
        Some(Resource::Page(page, _)) if prefers_markdown(&headers) => Resource::Page(page, Format::Markdown),
        Some(resource) => resource,
        None => return refusal(StatusCode::NOT_FOUND, format!("There is nothing here. See {base}llms.txt")),
    };
    let hosting = Hosting { mcp: base.join("mcp").ok(), base, server: Some(facts) };
    let document = match resource {
        Resource::Page(Page::Operation(index), _) if let Some(field) = parameter(&uri, "field") => {
            match site.render_field(index, &field) {
                Ok(document) => document,
                Err(reason) => return refusal(StatusCode::NOT_FOUND, reason),
            }
        }
        Resource::Page(Page::Index, format) if let Some(query) = parameter(&uri, "q") => {
            let hits = app.gateway.hits(site.registry(), &query, None, Some(HITS_SHOWN)).await.unwrap_or_default();
            site.render_hits(&query, &hits, format, &hosting)
        }
        // A large OpenAPI document takes long enough to hold up the calls on this thread.
        _ => tokio::task::block_in_place(|| site.render(resource, &hosting)),
    };
    let caching = match resource {
        Resource::AiCatalog | Resource::ServerCard => "public, max-age=3600",
        _ if identity.is_some() => "private, no-cache",
        _ => "no-cache",
    };
    (identity, [(CACHE_CONTROL, caching)], [(LINK, link_header(&hosting))], send(document, &headers)).into_response()
}

fn send(Document { media_type, body, etag }: Document, request: &HeaderMap) -> Response {
    let is_held = list(request, IF_NONE_MATCH).any(|held| held == "*" || held.trim_start_matches("W/") == etag);
    let validators = ([(ETAG, etag)], [(VARY, "Accept")]);
    if is_held {
        return (StatusCode::NOT_MODIFIED, validators.0, validators.1, ()).into_response();
    }
    let markdown = media_type.starts_with("text/markdown").then(|| str::from_utf8(&body).ok()).flatten();
    let tokens = markdown.map(|text| [("x-markdown-tokens", apilens_shape::count_tokens(text))]);
    let kind = [(CONTENT_TYPE, media_type), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (CONTENT_SECURITY_POLICY, POLICY)];
    (validators.0, validators.1, kind, tokens, body).into_response()
}

fn parameter(uri: &Uri, wanted: &str) -> Option<String> {
    let (_, words) = url::form_urlencoded::parse(uri.query()?.as_bytes()).find(|(name, _)| name == wanted)?;
    Some(words.trim().chars().take(MAX_QUERY_CHARS).collect::<String>()).filter(|words| !words.is_empty())
}

/// By RFC 9110, the most specific range gives a type its weight. Where the weights are equal, a client that names
/// Markdown at all is one that can use it.
fn prefers_markdown(headers: &HeaderMap) -> bool {
    let stated = |wanted: &str| {
        list(headers, ACCEPT).find_map(|range| {
            let mut parts = range.split(';').map(str::trim);
            parts.next().filter(|name| name.eq_ignore_ascii_case(wanted))?;
            let weight = parts.find_map(|part| part.strip_prefix("q=").or(part.strip_prefix("Q=")));
            Some(weight.and_then(|weight| weight.parse().ok()).unwrap_or(1.0_f32))
        })
    };
    let any = stated("text/*").or_else(|| stated("*/*")).unwrap_or(0.0);
    let html = stated("text/html").unwrap_or(any);
    stated("text/markdown").map_or(any > html, |markdown| markdown > 0.0 && markdown >= html)
}

fn list(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}
