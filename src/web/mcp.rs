//! `/mcp`: every revision of the protocol, with no session kept.

use std::sync::Arc;

use apilens_gateway::{Api, Caller, Gateway, Registry, TraceContext, UpstreamCredential};
use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::Response;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::auth::Identity;
use super::hosts::Base;
use super::{App, refusal, relay};
use crate::mcp::Server;
use crate::publish::site::{UPSTREAM_HEADER, upstream_header};
use crate::team::wire::RUN_HEADER;

const MAX_RUN_LENGTH: usize = 64;

pub type Transport = StreamableHttpService<Server, NeverSessionManager>;

pub fn transport(gateway: &Arc<Gateway>, has_replicas: bool) -> Transport {
    let server = Server::shared(Arc::clone(gateway), has_replicas);
    // `hosts` checks `Host` and `Origin`, for the pages too.
    let config = StreamableHttpServerConfig::default().disable_allowed_hosts();
    let config = config.with_legacy_session_mode(false).with_json_response(true);
    StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config)
}

pub async fn answer(
    State(app): State<Arc<App>>,
    Extension(Base(base)): Extension<Base>,
    mut request: Request,
) -> Response {
    let identity = match app.auth.identify(request.headers()).await {
        Ok(identity) => identity,
        Err(rejection) => return app.auth.challenge(rejection, &base),
    };
    request.headers_mut().remove(AUTHORIZATION);
    let registry = app.gateway.registry();
    let may_ask = request.method() == Method::POST && registry.apis.iter().any(|api| api.settings.confirms_writes);
    let mut response = match caller(&identity, request.headers(), &registry) {
        Err(reason) => refusal(StatusCode::BAD_REQUEST, reason),
        Ok(caller) => {
            request.extensions_mut().insert(caller);
            match may_ask {
                true => Box::pin(relay::answer(&app, &identity, request)).await,
                false => app.transport.handle(request).await.map(Body::new),
            }
        }
    };
    response.extensions_mut().insert(identity);
    response
}

/// Who makes a request, with what its headers add.
pub fn caller(identity: &Identity, headers: &HeaderMap, registry: &Registry) -> Result<Caller, String> {
    let named = headers.get(RUN_HEADER).and_then(|run| run.to_str().ok()).filter(|run| run.len() <= MAX_RUN_LENGTH);
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    Ok(Caller {
        run: named.map_or_else(|| Arc::clone(&identity.label), |run| format!("{}/{run}", identity.label).into()),
        trace_context: text("traceparent").and_then(|parent| TraceContext::new(parent, text("tracestate"))),
        credentials: credentials(headers, registry)?,
        ..identity.caller()
    })
}

/// A credential that cannot be placed is refused, or the call would be made with the operator's.
fn credentials(headers: &HeaderMap, registry: &Registry) -> Result<Vec<UpstreamCredential>, String> {
    let is_upstream =
        |name: &str| name.get(..UPSTREAM_HEADER.len()).is_some_and(|start| start.eq_ignore_ascii_case(UPSTREAM_HEADER));
    let credential = |name: &str, value: &[u8]| {
        let is_exact = |api: &&Arc<Api>| name.eq_ignore_ascii_case(&format!("{UPSTREAM_HEADER}-{}", api.name));
        let is_usual = |api: &&Arc<Api>| name.eq_ignore_ascii_case(&upstream_header(registry, api));
        let api =
            registry.apis.iter().find(is_exact).or_else(|| registry.apis.iter().find(is_usual)).ok_or_else(|| {
                let known: Vec<_> = registry.apis.iter().map(|api| upstream_header(registry, api)).collect();
                format!("The header {name} names no API. Use {}.", known.join(" or "))
            })?;
        let secret = str::from_utf8(value).ok().map(str::trim).filter(|secret| !secret.is_empty());
        let secret = secret.ok_or_else(|| format!("The header {name} holds no credential."))?;
        Ok(UpstreamCredential { api: Some(api.name.clone()), secret: secret.into() })
    };
    let given = headers.iter().filter(|(name, _)| is_upstream(name.as_str()));
    given.map(|(name, value)| credential(name.as_str(), value.as_bytes())).collect()
}
