//! `--confirm` for clients that open with a handshake, across replicas.
//!
//! Such a client says once that it can ask its user, is asked on the stream of its call, and posts the answer to
//! whichever replica it meets. So the session id stands only for that ability, and the answer goes through the store.

use std::convert::Infallible;
use std::sync::Arc;

use apilens_store::new_handle;
use axum::body::Body;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, InitializeRequestParams, RequestId, ServerJsonRpcMessage};
use serde_json::json;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_util::sync::CancellationToken;

use super::auth::Identity;
use super::mailbox::Mailbox;
use super::{App, refusal};
use crate::mcp::Server;

const SESSION_HEADER: &str = "mcp-session-id";
const CAN_ASK: &str = "can-ask-";

/// Takes what belongs to a confirmation, and leaves the rest to the usual transport.
pub async fn answer(app: &App, identity: &Identity, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let limit = app.transport.config.max_request_body_bytes;
    let Ok(body) = axum::body::to_bytes(body, limit).await else {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, format!("A request may have {} MB.", limit >> 20));
    };
    let mailbox = Mailbox::new(app, identity);
    let can_ask = parts.headers.get(SESSION_HEADER).is_some_and(|id| id.as_bytes().starts_with(CAN_ASK.as_bytes()));
    let mut opens_session = false;
    match serde_json::from_slice(&body) {
        Ok(ClientJsonRpcMessage::Request(message)) => match &message.request {
            ClientRequest::InitializeRequest(hello) => {
                opens_session =
                    hello.params.capabilities.elicitation.as_ref().is_some_and(|ability| ability.supports_form());
            }
            ClientRequest::CallToolRequest(_) if can_ask => {
                return call(app, mailbox, ClientJsonRpcMessage::Request(message), parts);
            }
            _ => {}
        },
        Ok(ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_)) if can_ask => {
            let answer: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
            return mailbox.post(answer["id"].as_str().unwrap_or(""), answer["result"]["action"] == "accept").await;
        }
        _ => {}
    }
    let mut response = app.transport.handle(Request::from_parts(parts, Body::from(body))).await.map(Body::new);
    if opens_session && let Ok(id) = HeaderValue::try_from(format!("{CAN_ASK}{}", new_handle())) {
        response.headers_mut().insert(SESSION_HEADER, id);
    }
    response
}

/// Runs one call as a session of its own, and streams its questions and its result.
fn call(app: &App, mailbox: Mailbox, mut message: ClientJsonRpcMessage, parts: Parts) -> Response {
    let client = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": {"elicitation": {"form": {}}},
        "clientInfo": {"name": "", "version": ""},
    });
    let client: Option<InitializeRequestParams> = serde_json::from_value(client).ok();
    let ((to_server, incoming), (outgoing, from_server)) = (unbounded_channel(), unbounded_channel());
    message.insert_extension(parts);
    let _ = to_server.send(message);
    let ended = CancellationToken::new();
    // This server ends with the call, so like a replica it can keep none for a later request.
    let server = Server::shared(Arc::clone(&app.gateway), true);
    let session = rmcp::service::serve_directly_with_ct(server, Channel { incoming, outgoing }, client, ended.clone());
    tokio::spawn(session.waiting());

    let events = futures_util::stream::unfold(Some((from_server, ended.drop_guard())), move |open| {
        let (mailbox, to_server) = (mailbox.clone(), to_server.clone());
        async move {
            let (mut from_server, guard) = open?;
            let mut message = from_server.recv().await?;
            if let ServerJsonRpcMessage::Request(question) = &mut message {
                let handle = new_handle();
                let id = std::mem::replace(&mut question.id, RequestId::String(handle.as_str().into()));
                tokio::spawn(forward(mailbox, handle, id, to_server));
            }
            let is_last = matches!(message, ServerJsonRpcMessage::Response(_) | ServerJsonRpcMessage::Error(_));
            Some((Event::default().json_data(message), (!is_last).then_some((from_server, guard))))
        }
    });
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
}

/// Waits for the answer for as long as the call lasts.
async fn forward(mailbox: Mailbox, handle: String, id: RequestId, to_server: UnboundedSender<ClientJsonRpcMessage>) {
    let accepts = tokio::select! {
        accepts = mailbox.accepts(&handle) => accepts,
        () = to_server.closed() => return,
    };
    let answer = json!({"jsonrpc": "2.0", "id": id, "result": {"action": if accepts { "accept" } else { "decline" }}});
    if let Ok(answer) = serde_json::from_value(answer) {
        let _ = to_server.send(answer);
    }
}

/// The server's end of a session in memory.
struct Channel {
    incoming: UnboundedReceiver<ClientJsonRpcMessage>,
    outgoing: UnboundedSender<ServerJsonRpcMessage>,
}

impl rmcp::transport::Transport<RoleServer> for Channel {
    type Error = Infallible;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        // A client that has gone has cancelled the session too.
        let _ = self.outgoing.send(message);
        std::future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        self.incoming.close();
        Ok(())
    }
}
