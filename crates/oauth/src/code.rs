//! The authorization code flow for a native program: PKCE (RFC 7636) and a loopback redirect (RFC 8252).

use std::net::Ipv4Addr;
use std::time::Duration;

use apilens_http::Client;
use axum::Router;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::routing::get;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use secrecy::ExposeSecret;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use crate::grant::{Grant, Registration};
use crate::provider::{refusal, secure};
use crate::{Error, Prompt, Settings};

const PATH: &str = "/callback";
/// How long a person has to sign in.
const PATIENCE: Duration = Duration::from_secs(10 * 60);
/// How long the browser has to fetch the closing page.
const FAREWELL: Duration = Duration::from_secs(1);

pub(crate) async fn run(
    http: &Client,
    mut client: Registration,
    settings: &Settings,
    tell: impl Fn(Prompt),
) -> Result<Grant, Error> {
    let mut url =
        secure(settings.authorization_endpoint.as_ref().ok_or(Error::Missing("authorization endpoint"))?)?.clone();
    let port = settings.redirect_port.unwrap_or(0);
    let cannot_listen = |error: std::io::Error| Error::Listen { port, reason: error.to_string() };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(cannot_listen)?;
    let redirect = format!("http://{}{PATH}", listener.local_addr().map_err(cannot_listen)?);

    let (state, verifier) = (unguessable(), unguessable());
    url.query_pairs_mut()
        .append_pair("response_type", "code")
        .append_pair("client_id", &client.id)
        .append_pair("redirect_uri", &redirect)
        .append_pair("state", &state)
        .append_pair("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier)))
        .append_pair("code_challenge_method", "S256")
        .extend_pairs(settings.scope().map(|scope| ("scope", scope)))
        .extend_pairs(settings.parameters.iter().map(|it| (&it.name, it.value.expose_secret())));
    tell(Prompt::Open(url));

    let code = receive(listener, state).await?;
    let form = [
        ("grant_type", "authorization_code"),
        ("code", &code),
        ("redirect_uri", &redirect),
        ("code_verifier", &verifier),
    ];
    client.redeem(http, &form).await
}

fn unguessable() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the operating system has a source of randomness");
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

#[derive(Deserialize)]
struct Redirect {
    state: Option<String>,
    code: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

/// Serves until the browser brings a code or a refusal with the right `state`. Nothing else ends the wait.
async fn receive(listener: TcpListener, state: String) -> Result<String, Error> {
    let (sender, mut outcomes) = mpsc::channel(1);
    let callback = move |Query(redirect): Query<Redirect>| async move {
        let (outcome, page) = match (redirect.state == Some(state), redirect.error, redirect.code) {
            (true, Some(error), _) => (
                Err(refusal(&error, redirect.error_description.as_deref(), &[])),
                "The login was refused. Your terminal says why.",
            ),
            (true, None, Some(code)) => (Ok(code), "You can close this page and go back to your terminal."),
            _ => return (StatusCode::BAD_REQUEST, "This is not the login that apilens is waiting for."),
        };
        // Only the first outcome counts.
        let _ = sender.try_send(outcome);
        (StatusCode::OK, page)
    };

    // Dropping `stop` ends the server, also when this future is dropped.
    let (stop, stopped) = oneshot::channel::<()>();
    let server = axum::serve(listener, Router::new().route(PATH, get(callback)));
    let server = tokio::spawn(server.with_graceful_shutdown(async { stopped.await.unwrap_or(()) }).into_future());
    let outcome = timeout(PATIENCE, outcomes.recv()).await;
    drop(stop);
    let _ = timeout(FAREWELL, server).await;
    outcome.ok().flatten().ok_or(Error::TimedOut)?
}
