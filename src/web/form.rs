//! The form on an operation's page: a call by a person, through the same gateway as an agent's.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use apilens_gateway::{Answer, Ask, CallRequest, Caller, Entry, Gateway, SentWrites};
use axum::Extension;
use axum::extract::{Request, State};
use axum::http::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, HOST, ORIGIN};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use url::Url;

use super::auth::Identity;
use super::documents::{GUARDS, challenge, hosting};
use super::hosts::Base;
use super::{App, mcp, refusal};
use crate::publish::site::{Attempt, Document, Entered, Outcome, Page, Resource, Site};

const MAX_FORM_BYTES: usize = 4 << 20;
/// How long an approval that has been used is refused.
const APPROVAL_MEMORY: Duration = Duration::from_secs(30 * 24 * 3600);

pub async fn answer(State(app): State<Arc<App>>, Extension(Base(base)): Extension<Base>, request: Request) -> Response {
    if !request.uri().path().starts_with("/operations/") {
        let reason = format!("Only an operation's page takes a POST. MCP is at {base}mcp");
        return ([(ALLOW, "GET, HEAD")], refusal(StatusCode::METHOD_NOT_ALLOWED, reason)).into_response();
    }
    if is_from_another_site(request.headers(), &base) {
        return refusal(StatusCode::FORBIDDEN, "Only this server's own pages can send this form.");
    }
    match app.auth.identify(request.headers()).await {
        Ok(identity) => (Extension(identity.clone()), submit(&app, base, &identity, request).await).into_response(),
        Err(rejection) => challenge(&app, rejection, &base),
    }
}

/// A browser adds the visitor's token to a form from any site, but also says where the form is from. Neither
/// `--public-docs` nor `--allowed-origin` lets another site send it.
fn is_from_another_site(headers: &HeaderMap, base: &Url) -> bool {
    let is_own = |origin: &str| {
        // A proxy may have ended TLS, so our own pages are also known by host and port.
        let is_asked = |(_, host): (&str, &str)| headers.get(HOST).is_some_and(|asked| asked == host);
        origin == base.origin().ascii_serialization() || origin.split_once("://").is_some_and(is_asked)
    };
    headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin")
        || headers.get(ORIGIN).is_some_and(|origin| !origin.to_str().is_ok_and(is_own))
}

async fn submit(app: &App, base: Url, identity: &Identity, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let caller = match mcp::caller(identity, &head.headers, &app.gateway.registry()) {
        Ok(caller) => caller,
        Err(reason) => return refusal(StatusCode::BAD_REQUEST, reason),
    };
    let Ok(body) = axum::body::to_bytes(body, MAX_FORM_BYTES).await else {
        let reason = format!("The form was cut short, or is over {} MB.", MAX_FORM_BYTES >> 20);
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, reason);
    };
    let (path, entered) = (&head.uri.path()[1..], Entered::parse(&body));
    let site = app.sites.of(app.gateway.registry_for(&caller));
    let Some((position, entry)) = operation_at(&site, path) else {
        // The gateway refuses what is only others' to call, and records that.
        if let Some((_, entry)) = operation_at(&app.site(), path) {
            let request = CallRequest { operation: entry.name.clone(), reads_only: true, ..CallRequest::default() };
            app.gateway.call(&caller, request).await;
        }
        return refusal(StatusCode::NOT_FOUND, "There is no such operation.");
    };
    let outcome = call(&app.gateway, caller, entry, &entered).await;
    let hosting = hosting(app, base, Some(identity).filter(|_| app.auth.is_on()));
    let Document { media_type, body, .. } =
        site.render_attempt((position, entry), &Attempt { entered, outcome }, &hosting);
    ([(CONTENT_TYPE, media_type), (CACHE_CONTROL, "no-store")], GUARDS, body).into_response()
}

fn operation_at<'s>(site: &'s Site, path: &str) -> Option<(usize, &'s Entry)> {
    let Resource::Page(Page::Operation(position), _) = site.find(path)? else { return None };
    Some((position, site.registry().entries().nth(position)?))
}

/// A write is only shown, until it comes again with the visitor's approval.
async fn call(gateway: &Gateway, mut caller: Caller, entry: &Entry, entered: &Entered) -> Outcome {
    let request = match entered.request(entry) {
        Ok(request) => CallRequest { reads_only: entry.is_read, ..request },
        Err(mistake) => return Outcome::Mistake(mistake),
    };
    // A browser sends a form again when its page is reloaded.
    let is_first_use =
        async |approval| gateway.environment.store.claim(approval, APPROVAL_MEMORY).await.unwrap_or(false);
    let is_approved = match entered.approval() {
        Some(approval) => is_first_use(approval).await,
        None => false,
    };
    if entry.is_read || is_approved {
        caller.asker = Some(Arc::new(Approved));
        return Outcome::Answer(gateway.call(&caller, request).await);
    }
    if entry.is_script() {
        let arguments = serde_json::Value::from(request.arguments);
        return Outcome::Question(format!(
            "Run the script of {}, which may make several writes.\n\n{arguments:#}",
            entry.name
        ));
    }
    let shown = gateway.call(&caller, CallRequest { dry_run: true, ..request }).await;
    if shown.is_error() { Outcome::Answer(shown) } else { Outcome::Question(shown.text) }
}

/// Answers `--confirm` for the one write that the visitor has seen.
struct Approved;

impl Ask for Approved {
    fn confirm<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Answer> {
        ready(Answer::Yes).boxed()
    }

    fn confirm_one_of_several<'a>(&'a self, _: &'a str, _: SentWrites) -> BoxFuture<'a, Answer> {
        ready(Answer::Unavailable).boxed()
    }
}
