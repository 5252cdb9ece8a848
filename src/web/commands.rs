//! The command line's way in: `search`, `describe`, `call`, `run` and `read` with this server as `SOURCE`.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use apilens_gateway::{Answer, Ask, Caller, Gateway, ScriptRights, names};
use apilens_store::new_handle;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ORIGIN};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::timeout;

use super::auth::Identity;
use super::hosts::Base;
use super::mailbox::Mailbox;
use super::{App, mcp, refusal};
use crate::cli::perform;
use crate::mcp::TIME_TO_ANSWER;
use crate::team::wire::{Command, Event, Greeting, Message};

/// Keeps proxies from ending a long call, and tells the client that the server is still there.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// For anyone, so that a client knows what this is before it sends a token.
pub async fn greet(State(app): State<Arc<App>>) -> Response {
    let greeting = Greeting { apilens: env!("CARGO_PKG_VERSION").into(), admits: app.auth.admission() };
    ([(CACHE_CONTROL, "no-store")], Json(greeting)).into_response()
}

pub async fn answer(State(app): State<Arc<App>>, Extension(Base(base)): Extension<Base>, request: Request) -> Response {
    // Only browsers send one, and they may add a password that the user gave for the pages.
    if request.headers().contains_key(ORIGIN) {
        return refusal(StatusCode::FORBIDDEN, "This is for the command line, and not for web pages.");
    }
    let identity = match app.auth.identify(request.headers()).await {
        Ok(identity) => identity,
        Err(rejection) => return app.auth.challenge(rejection, &base),
    };
    let mut response = take(&app, &identity, request).await.unwrap_or_else(|(status, reason)| refusal(status, reason));
    response.extensions_mut().insert(identity);
    response
}

async fn take(app: &App, identity: &Identity, request: Request) -> Result<Response, (StatusCode, String)> {
    let caller = mcp::caller(identity, request.headers(), &app.gateway.registry());
    let mut caller = caller.map_err(|reason| (StatusCode::BAD_REQUEST, reason))?;
    let limit = app.transport.config.max_request_body_bytes;
    let body = axum::body::to_bytes(request.into_body(), limit).await;
    let body = body.map_err(|_| (StatusCode::PAYLOAD_TOO_LARGE, format!("A request may have {} MB.", limit >> 20)))?;
    let message = serde_json::from_slice(&body).map_err(|cause| {
        (StatusCode::BAD_REQUEST, format!("apilens {} does not know this command: {cause}", env!("CARGO_PKG_VERSION")))
    })?;
    let mailbox = Mailbox::new(app, identity);
    let (command, can_ask) = match message {
        Message::Answer { question, accepts } => return Ok(mailbox.post(&question, accepts).await),
        Message::Command { command, can_ask } => (*command, can_ask),
    };
    let (sender, chunks) = unbounded_channel();
    caller.asker = can_ask.then(|| Arc::new(Asker { mailbox, sender: sender.clone() }) as _);
    tokio::spawn(work(Arc::clone(&app.gateway), caller, command, sender));
    let chunks = futures_util::stream::unfold(chunks, async |mut chunks| {
        let chunk = timeout(KEEP_ALIVE, chunks.recv()).await.unwrap_or(Some(Bytes::from_static(b"\n")))?;
        Some((Ok::<_, Infallible>(chunk), chunks))
    });
    // nginx would otherwise hold a question back until the answer to it had come.
    let headers = [(CONTENT_TYPE.as_str(), "application/octet-stream"), ("x-accel-buffering", "no")];
    Ok((headers, Body::from_stream(chunks)).into_response())
}

/// A client that goes away cancels its command, as Ctrl-C does on its own machine.
async fn work(gateway: Arc<Gateway>, caller: Caller, command: Command, sender: UnboundedSender<Bytes>) {
    let rights = script_rights(&gateway, &caller);
    let mut output = tokio::select! {
        output = perform(&gateway, &caller, command, rights) => output,
        () = sender.closed() => return,
    };
    let raw = output.raw.take();
    send(&sender, &Event::Ended { output, raw_bytes: raw.as_ref().map(Bytes::len) });
    let _ = raw.map(|raw| sender.send(raw));
}

/// No more than the caller's model has, since the server cannot tell who wrote a script.
fn script_rights(gateway: &Gateway, caller: &Caller) -> Option<ScriptRights> {
    let list = gateway.tools_for(caller);
    let offered = [(names::SCRIPT, ScriptRights::FewWrites), (names::READ_SCRIPT, ScriptRights::ReadOnly)];
    offered.into_iter().find(|(name, _)| list.tools.iter().any(|tool| tool.name == *name)).map(|(_, rights)| rights)
}

fn send(sender: &UnboundedSender<Bytes>, event: &Event) {
    // Without its last event, the client reports a broken connection.
    let _ = serde_json::to_string(event).map(|json| sender.send((json + "\n").into()));
}

/// Asks on the stream of the command.
struct Asker {
    mailbox: Mailbox,
    sender: UnboundedSender<Bytes>,
}

impl Ask for Asker {
    fn confirm<'a>(&'a self, request: &'a str) -> BoxFuture<'a, Answer> {
        async move {
            let id = new_handle();
            send(&self.sender, &Event::Question { id: id.clone(), request: request.into() });
            match timeout(TIME_TO_ANSWER, self.mailbox.accepts(&id)).await {
                Ok(true) => Answer::Yes,
                Ok(false) => Answer::No,
                Err(_) => Answer::Unavailable,
            }
        }
        .boxed()
    }
}
