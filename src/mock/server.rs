//! `apilens mock`: the answers of `--mock`, over HTTP on loopback.

use std::net::Ipv4Addr;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use apilens_gateway::Gateway;
use apilens_http::Request;
use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::HOST;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;
use url::{Host, Url};

use crate::app::{Outcome, SourceArgs, print};

const MAX_REQUEST_BYTES: usize = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 4010, help_heading = "Server")]
    port: u16,
}

impl Args {
    pub async fn run(mut self) -> Outcome {
        self.source.options.mock = Some(true);
        let gateway = Arc::new(self.source.open().await?);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port))
            .await
            .with_context(|| format!("cannot listen on port {}; choose another with --port", self.port))?;
        tracing::info!("mocking {} operations until you press Ctrl-C", gateway.registry().entries().count());
        print(format!("http://{}", listener.local_addr()?))?;

        let router = Router::new().fallback(answer).layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES));
        let follow_changes = async {
            loop {
                let registry = self.source.reloaded(&gateway).await;
                tracing::info!("reloaded: mocking {} operations", registry.entries().count());
            }
        };
        tokio::select! {
            served = axum::serve(listener, router.with_state(Arc::clone(&gateway))) => served?,
            () = crate::app::stop_signal() => {}
            () = follow_changes => {}
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn answer(
    State(gateway): State<Arc<Gateway>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let Some(url) = local_url(&uri, &headers) else {
        return (StatusCode::FORBIDDEN, "the mock answers only to localhost or an IP address\n").into_response();
    };
    let registry = gateway.registry();
    let operations = registry.entries().filter(|entry| !entry.is_view()).map(|entry| (entry.head(), || entry.mocked()));
    let response = apilens_mock::serve(operations, &Request { method, url, headers, body: Some(body) });
    (response.status, response.headers, response.body).into_response()
}

/// The request's URL, unless a web page has pointed a name of its own at this machine to read a private document's examples.
fn local_url(uri: &Uri, headers: &HeaderMap) -> Option<Url> {
    let mut url: Url = format!("http://{}", headers.get(HOST)?.to_str().ok()?).parse().ok()?;
    url.set_path(uri.path());
    url.set_query(uri.query());
    (!matches!(url.host()?, Host::Domain(name) if name != "localhost")).then_some(url)
}
