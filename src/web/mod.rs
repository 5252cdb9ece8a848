//! The web front: MCP, the discovery documents and the pages, for a team.
//!
//! A replica keeps nothing about a client between requests. What must be shared is in the store.

mod auth;
mod claims;
mod commands;
mod connections;
mod documents;
mod form;
mod hosts;
mod issuer;
mod mailbox;
mod mcp;
mod metrics;
mod notices;
mod relay;
mod signing_key;

use std::net::{SocketAddr, ToSocketAddrs};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use apilens_gateway::Gateway;
use apilens_store::{Home, Limits, Store};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::app::{Outcome, SourceArgs, stop_signal, usage};
use crate::options::Audience;
use crate::publish::site::{SIGN_IN, Site};
use auth::{Auth, Identity};
use documents::Sites;
use hosts::Hosts;
use metrics::Metrics;

const SERVER: &str = "Server";
/// Probes usually give up after a second.
const HEALTH_PATIENCE: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen; beyond loopback, callers must authenticate
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = socket_address, help_heading = SERVER)]
    listen: SocketAddr,
    #[command(flatten, next_help_heading = SERVER)]
    hosts: hosts::Args,
    /// Share results, rate limits, confirmations and history with other replicas
    #[arg(long, value_name = "URL", env = "APILENS_REDIS", hide_env_values = true, help_heading = SERVER)]
    redis: Option<SecretString>,
    /// The most that all stored results may take [default: 1024]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..), help_heading = SERVER)]
    max_results: Option<u32>,
    /// The most connections that are open at once
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..), help_heading = SERVER)]
    max_connections: u32,
    /// How long calls may take to finish once the server is told to stop
    #[arg(long, value_name = "SECONDS", default_value_t = 30, help_heading = SERVER)]
    shutdown_timeout: u32,
    /// off, error, warn, or info for a line per request
    #[arg(long, value_name = "LEVEL", default_value = "info", help_heading = SERVER)]
    log_level: LevelFilter,
    #[command(flatten, next_help_heading = "Callers")]
    auth: auth::Args,
    #[command(flatten, next_help_heading = None)]
    source: SourceArgs,
}

/// What every request may need.
struct App {
    gateway: Arc<Gateway>,
    sites: Sites,
    hosts: Hosts,
    auth: Auth,
    metrics: Arc<Metrics>,
    transport: mcp::Transport,
}

impl Args {
    pub async fn run(mut self) -> Outcome {
        self.source.audience = Audience::Team;
        let is_open = !self.auth.is_on() && self.source.settings()?.server.callers.is_empty();
        if is_open && !self.listen.ip().to_canonical().is_loopback() {
            return Err(usage(format!(
                "anyone who reaches {} could call the API with this server's credentials; \
                 pass --auth-token or --auth-issuer, or listen on 127.0.0.1",
                self.listen
            )));
        }
        log_as_json(self.log_level);
        let (mut gateway, metrics) = (self.open().await?, Arc::new(Metrics::new()?));
        gateway.environment.meter = Some(metrics.clone());
        let gateway = Arc::new(gateway);
        let listener =
            TcpListener::bind(self.listen).await.with_context(|| format!("cannot listen on {}", self.listen))?;
        let address = listener.local_addr()?;
        let hosts = Hosts::new(self.hosts, address);
        let app = Arc::new(App {
            auth: Auth::new(self.auth, &hosts, &gateway).await?,
            sites: Sites::default(),
            transport: mcp::transport(&gateway, self.redis.is_some()),
            gateway: Arc::clone(&gateway),
            hosts,
            metrics,
        });
        if app.hosts.is_proxied() && !app.auth.is_on() {
            tracing::warn!("whoever the proxy lets through can call the API, all as one caller; see --auth-token");
        }
        crate::app::check_at_start(&gateway)?;
        crate::ai::work_in_background(&gateway);
        tokio::spawn(follow_sources(self.source, Arc::clone(&app)));

        let stopping = CancellationToken::new();
        let most = connections::affordable(self.max_connections);
        let serving = connections::serve(listener, router(app), most, stopping.clone());
        let out_of_time = async {
            stop_signal().await;
            tracing::info!("stopping when the calls in progress have finished");
            stopping.cancel();
            let _ = tokio::time::timeout(Duration::from_secs(self.shutdown_timeout.into()), stop_signal()).await;
        };
        let announced = async {
            tracing::info!(url = format!("http://{address}"), "{}", gateway.overview());
            serving.await;
        };
        tokio::select! {
            // The signals are heeded before anyone is told that the server is up.
            biased;
            () = out_of_time => tracing::warn!("stopped with calls in progress"),
            () = announced => {}
        }
        gateway.close().await;
        Ok(ExitCode::SUCCESS)
    }

    async fn open(&self) -> anyhow::Result<Gateway> {
        let home = Home::locate()?;
        let store = match &self.redis {
            Some(url) => Store::redis(url.expose_secret()).await?,
            None => Store::local(home.clone()),
        };
        let usual = Limits::default();
        let result_bytes = self.max_results.map_or(usual.result_bytes, |megabytes| u64::from(megabytes) << 20);
        self.source.open_with(home, store.with_limits(Limits { result_bytes, ..usual })).await
    }
}

fn router(app: Arc<App>) -> Router {
    Router::new()
        .route("/mcp", any(mcp::answer))
        .route(&format!("/{}", crate::team::wire::PATH), get(commands::greet).post(commands::answer))
        .route("/metrics", get(metrics::answer))
        .route(&format!("/{}", auth::METADATA), get(auth::metadata))
        .route(&format!("/{}/mcp", auth::METADATA), get(auth::metadata))
        .route(&format!("/{SIGN_IN}"), get(documents::sign_in))
        .fallback(get(documents::answer).post(form::answer))
        .layer(from_fn_with_state(Arc::clone(&app), around_request))
        // Probes come often, under any host name, and learn nothing.
        .route("/healthz", get(health))
        .with_state(app)
}

/// One layer in place of three, since each layer is copied and boxed for every request.
async fn around_request(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let checked = |request| hosts::check(&app, request, next);
    log_request(request, |request| notices::for_browsers(request, checked)).await
}

/// Stays up without Redis, so that an orchestrator does not end every replica at once.
async fn health(State(app): State<Arc<App>>) -> Response {
    let asked = tokio::time::timeout(HEALTH_PATIENCE, app.gateway.environment.store.signing_key());
    let is_whole = matches!(asked.await, Ok(Ok(_)));
    let health = if is_whole { json!({"status": "ok"}) } else { json!({"status": "degraded", "redis": "unreachable"}) };
    axum::Json(health).into_response()
}

async fn follow_sources(source: SourceArgs, app: Arc<App>) {
    loop {
        let registry = source.reloaded(&app.gateway).await;
        registry.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        app.sites.forget();
        tracing::info!("reloaded: {}", app.gateway.overview());
    }
}

impl App {
    /// The site of a caller who has no limits.
    fn site(&self) -> Arc<Site> {
        self.sites.of(self.gateway.registry())
    }
}

/// A request that is turned away, with the reason.
fn refusal(status: StatusCode, reason: impl Into<String>) -> Response {
    (status, reason.into() + "\n").into_response()
}

/// Only our own events are kept, since those of libraries could quote a secret.
fn log_as_json(level: LevelFilter) {
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false);
    let ours = Targets::new().with_target("apilens", level);
    tracing_subscriber::registry().with(lines.with_writer(std::io::stderr)).with(ours).init();
}

/// Leaves out all that a caller could have put a value in: the query, the body, and a path that is none of ours.
async fn log_request<F: Future<Output = Response>>(request: Request, answer: impl FnOnce(Request) -> F) -> Response {
    let (started, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
    let response = answer(request).await;
    let is_ours = uri.path() == "/mcp" || method != Method::OPTIONS && response.status().as_u16() < 400;
    tracing::info!(
        method = method.as_str(),
        path = is_ours.then(|| uri.path()),
        status = response.status().as_u16(),
        ms = started.elapsed().as_micros() as f64 / 1000.0,
        caller = response.extensions().get::<Identity>().map(|caller| &*caller.label),
        "request"
    );
    response
}

fn socket_address(text: &str) -> Result<SocketAddr, String> {
    let found = text.to_socket_addrs().map_err(|error| format!("{error}; write HOST:PORT, such as 127.0.0.1:8080"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "the name has no address".into())
}
