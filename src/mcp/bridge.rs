//! `mcp` with a team's server as `SOURCE`, for hosts that only start commands.
//!
//! Each message is posted as it came, and what comes back is written out as it came. So the host and the server agree
//! on a revision between themselves, and confirmations pass in both of their forms.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::Result;
use apilens_http::body_reader;
use apilens_http::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use rmcp::model::ErrorCode;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Stdout};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::team::Team;

const SESSION_HEADER: &str = "mcp-session-id";
const VERSION_HEADER: &str = "mcp-protocol-version";

pub struct Bridge {
    team: Team,
    output: Mutex<Stdout>,
    /// What the handshake settled, for every later message.
    session: RefCell<HeaderMap>,
    /// What cancels each of the host's requests that is under way, by its id.
    requests: RefCell<HashMap<String, CancellationToken>>,
    /// The ids of the server's questions that the host has not answered.
    questions: RefCell<Vec<Value>>,
    input_ended: CancellationToken,
}

impl Bridge {
    pub fn new(team: Team) -> Self {
        Self {
            team,
            output: tokio::io::stdout().into(),
            session: RefCell::default(),
            requests: RefCell::default(),
            questions: RefCell::default(),
            input_ended: CancellationToken::new(),
        }
    }

    /// Ends when the input has, and every request has its answer.
    pub async fn run(&self) -> Result<()> {
        let (mut input, mut under_way) = (BufReader::new(tokio::io::stdin()).split(b'\n'), FuturesUnordered::new());
        loop {
            let line = tokio::select! {
                line = input.next_segment() => line?,
                Some(()) = under_way.next() => continue,
            };
            let Some(line) = line else { break };
            match serde_json::from_slice::<Value>(&line) {
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(cause) => self.fail(&Value::Null, ErrorCode::PARSE_ERROR, &cause.to_string()).await,
                Ok(message) if message["method"] == "notifications/cancelled" => {
                    self.requests
                        .borrow()
                        .get(&message["params"]["requestId"].to_string())
                        .map(CancellationToken::cancel);
                }
                // What follows it needs its session.
                Ok(message) if message["method"] == "initialize" => self.pass_on(message).await,
                Ok(message) => under_way.push(self.pass_on(message)),
            }
        }
        self.input_ended.cancel();
        under_way.count().await;
        Ok(())
    }

    /// The message counts as seen at once, although it is sent only when the future runs.
    fn pass_on(&self, message: Value) -> impl Future<Output = ()> {
        let (cancelled, id) = (CancellationToken::new(), message.get("id").cloned());
        let id = match (id, message.get("method")) {
            (Some(id), Some(_)) => {
                self.requests.borrow_mut().insert(id.to_string(), cancelled.clone());
                Some(id)
            }
            (answered, _) => {
                self.questions.borrow_mut().retain(|question| Some(question) != answered.as_ref());
                None
            }
        };
        async move {
            // The server cancels a call whose connection closes.
            let outcome = cancelled.run_until_cancelled(self.exchange(&message, id.is_some())).await;
            id.as_ref().map(|id| self.requests.borrow_mut().remove(&id.to_string()));
            if let Some(Err(error)) = outcome {
                tracing::warn!("{error:#}");
                if let Some(id) = &id {
                    self.fail(id, ErrorCode::INTERNAL_ERROR, &format!("{error:#}")).await;
                }
            }
        }
    }

    async fn exchange(&self, message: &Value, is_request: bool) -> Result<()> {
        let response = self.team.post("mcp", self.headers(message), message).await?;
        let media_type = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or("");
        let (is_json, is_stream) =
            (media_type.starts_with("application/json"), media_type.starts_with("text/event-stream"));
        if let Some(session) = response.headers().get(SESSION_HEADER) {
            self.session.borrow_mut().insert(SESSION_HEADER, session.clone());
        }
        match response.status() {
            status if !is_request && status.is_success() => Ok(()),
            _ if is_request && is_stream => self.follow(response).await,
            // The protocol's own errors come with a status too.
            status if is_request && is_json => {
                let mut body = vec![];
                body_reader(response).read_to_end(&mut body).await.map_err(|cause| self.team.broken(cause))?;
                let reply = serde_json::from_slice::<Value>(&body).ok().filter(|reply| reply["jsonrpc"] == "2.0");
                let mut reply =
                    reply.ok_or_else(|| self.team.broken(format!("it answered {status}, and not in MCP")))?;
                reply["id"] = message["id"].clone();
                self.deliver(&reply).await;
                Ok(())
            }
            _ => Err(self.team.refusal(response).await),
        }
    }

    /// Delivers the events of a call, up to its result.
    async fn follow(&self, response: reqwest::Response) -> Result<()> {
        let mut events = body_reader(response).lines();
        loop {
            let line = tokio::select! {
                line = events.next_line() => line.map_err(|cause| self.team.broken(cause))?,
                () = self.input_ended.cancelled(), if !self.questions.borrow().is_empty() => {
                    self.dismiss_questions().await?;
                    continue;
                }
            };
            let line = line.ok_or_else(|| self.team.broken("it ended before the result"))?;
            let Some(event) = line.strip_prefix("data:").and_then(|data| serde_json::from_str::<Value>(data).ok())
            else {
                continue;
            };
            self.questions.borrow_mut().extend(event.get("method").and(event.get("id")).cloned());
            self.deliver(&event).await;
            if event.get("method").is_none() {
                return Ok(());
            }
        }
    }

    /// For when the host can answer no more.
    async fn dismiss_questions(&self) -> Result<()> {
        for id in self.questions.take() {
            let answer = json!({"jsonrpc": "2.0", "id": id, "result": {"action": "cancel"}});
            self.team.post("mcp", self.headers(&answer), &answer).await?;
        }
        Ok(())
    }

    /// Over HTTP, parts of a message are repeated in its headers.
    fn headers(&self, message: &Value) -> HeaderMap {
        let mut headers = self.session.borrow().clone();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        let params = &message["params"];
        let repeated = [
            (VERSION_HEADER, params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str()),
            ("mcp-method", message["method"].as_str()),
            ("mcp-name", params["name"].as_str().or(params["uri"].as_str())),
        ];
        for (name, text) in repeated.into_iter().filter_map(|(name, text)| Some((name, text?))) {
            let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic());
            let value = if is_plain { text.into() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) };
            HeaderValue::try_from(value).ok().map(|value| headers.insert(name, value));
        }
        headers
    }

    async fn fail(&self, id: &Value, code: ErrorCode, message: &str) {
        self.deliver(&json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})).await;
    }

    async fn deliver(&self, message: &Value) {
        if let Some(version) = message["result"]["protocolVersion"].as_str().and_then(|it| it.parse().ok()) {
            self.session.borrow_mut().insert(VERSION_HEADER, version);
        }
        let mut output = self.output.lock().await;
        // A host that no longer reads closes the input too, which ends the bridge.
        let _ = output.write_all(format!("{message}\n").as_bytes()).await;
        let _ = output.flush().await;
    }
}
