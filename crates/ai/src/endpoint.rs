//! One model behind an OpenAI-compatible API.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use apilens_http::{BodyError, Client, Redactor, StatusCode, read_body, retry_after, root_cause, urls};
use apilens_spec::prose::{one_line, shorten};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use url::Url;

const MAX_RETRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: usize = 16 << 20;
/// What improves a chat's answer, but some models refuse. The one that is missed least comes first.
const REFINEMENTS: [&str; 2] = ["temperature", "response_format"];

/// Where models are reached.
#[derive(Clone)]
pub struct EndpointSettings {
    pub url: Url,
    pub key: Option<SecretString>,
    /// For one request.
    pub timeout: Duration,
}

/// A client for one model. It hides the APIs' credentials in all that it sends.
pub struct Endpoint {
    client: Arc<Client>,
    settings: EndpointSettings,
    model: String,
    secrets: Redactor,
    /// What the user wants in every chat request. A null takes a field out.
    fields: Map<String, Value>,
    /// Those of [`REFINEMENTS`] that the model has refused.
    refused: Mutex<Vec<&'static str>>,
}

/// Why a model gave no answer.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{endpoint} {fault}")]
pub struct EndpointError {
    endpoint: String,
    fault: Fault,
}

#[derive(Clone, Debug, thiserror::Error)]
enum Fault {
    #[error("cannot be reached: {0}")]
    Unreachable(String),
    #[error("did not answer within {0:?}")]
    TimedOut(Duration),
    #[error("answered {status}: {message}")]
    Refused { status: StatusCode, message: String, param: Option<String>, retry_after: Option<Duration> },
    #[error("did not answer as an OpenAI-compatible API does: {0}")]
    Malformed(&'static str),
    #[error("answered, but {0}")]
    Body(BodyError),
}

impl EndpointError {
    /// Whether the fault lies in this request, such as its length, so that another may succeed.
    pub fn is_about_request(&self) -> bool {
        matches!(self.fault, Fault::Refused { status, .. } if matches!(status.as_u16(), 400 | 413 | 422))
    }

    /// Which of the refinements that were sent to try without. OpenAI names the field at fault in `param`, others
    /// name it in their message, and some do not say.
    fn suspect(&self, sent: &[&'static str]) -> Option<&'static str> {
        let Fault::Refused { message, param, .. } = &self.fault else { return None };
        match param {
            Some(param) => sent.iter().find(|name| param.starts_with(**name)),
            None => sent.iter().find(|name| message.contains(**name)).or(sent.first()),
        }
        .copied()
    }

    /// Whether the endpoint took too long.
    pub fn is_timeout(&self) -> bool {
        matches!(self.fault, Fault::TimedOut(_))
    }
}

/// A chat model's turn.
pub struct Completion {
    /// The assistant's message, as it came.
    pub message: Value,
    pub stop: Stop,
    /// The tokens read and written, when the endpoint reports them.
    pub usage: Option<(u64, u64)>,
}

/// Why a model's turn ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    #[default]
    Finished,
    /// It ran out of tokens.
    CutOff,
    /// The model, or its vendor's filter, declined to answer.
    Refused,
}

impl Completion {
    /// What the model said, without the reasoning that some put in front.
    pub fn text(&self) -> String {
        let text: String = match &self.message["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().unwrap_or("").into(),
        };
        text.rsplit("</think>").next().unwrap_or("").trim().into()
    }
}

impl Endpoint {
    /// Nothing is sent yet. `secrets` are the APIs'.
    pub fn new(model: &str, settings: &EndpointSettings, client: &Arc<Client>, mut secrets: Redactor) -> Self {
        settings.key.iter().for_each(|key| secrets.add(key.expose_secret()));
        Self {
            client: Arc::clone(client),
            settings: settings.clone(),
            model: model.into(),
            secrets,
            fields: Map::new(),
            refused: Mutex::default(),
        }
    }

    /// Sets these fields in every chat request, or takes out those that are null. They stay even if they are refused.
    #[must_use]
    pub fn with_fields(self, fields: Map<String, Value>) -> Self {
        Self { fields, ..self }
    }

    /// The model's name.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// Stands for the address in a file name.
    pub(crate) fn identity(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(urls::bare(&self.settings.url).as_str().as_bytes())
    }

    /// Hides the APIs' credentials and the endpoint's own key in every string of `value`.
    pub fn redact(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redacted(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact(item)),
            Value::Object(members) => members.values_mut().for_each(|member| self.redact(member)),
            _ => {}
        }
    }

    fn redacted(&self, text: &str) -> String {
        self.secrets.prose(text).into()
    }

    /// Sends the body of a chat completion request, to which the model is added.
    pub async fn chat(&self, mut request: Value) -> Result<Completion, EndpointError> {
        self.redact(&mut request["messages"]);
        request.get_mut("tools").into_iter().for_each(|tools| self.redact(tools));
        request["model"] = self.model.clone().into();
        let mut answer = self.post_chat(&request).await?;
        let tokens = |kind: &str| answer["usage"][kind].as_u64();
        let usage = tokens("prompt_tokens").zip(tokens("completion_tokens"));
        let choice = &answer["choices"][0];
        let stop = match choice["finish_reason"].as_str() {
            Some("length") => Stop::CutOff,
            Some("content_filter") => Stop::Refused,
            _ if choice["message"]["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty()) => Stop::Refused,
            _ => Stop::Finished,
        };
        let message = answer.pointer_mut("/choices/0/message").filter(|message| message.is_object());
        let message = message.ok_or_else(|| self.error(Fault::Malformed("there is no message")))?.take();
        Ok(Completion { message, stop, usage })
    }

    /// Drops a refinement that the model refuses, and remembers that once the request goes through without it.
    async fn post_chat(&self, request: &Value) -> Result<Value, EndpointError> {
        let refused = || self.refused.lock().unwrap_or_else(PoisonError::into_inner);
        let mut left_out = refused().clone();
        loop {
            let mut body = request.as_object().cloned().unwrap_or_default();
            body.retain(|key, _| !left_out.contains(&key.as_str()) && !self.fields.contains_key(key));
            let sent: Vec<_> = REFINEMENTS.into_iter().filter(|name| body.contains_key(*name)).collect();
            body.extend(self.fields.clone().into_iter().filter(|(_, value)| !value.is_null()));
            match self.post("chat/completions", &body.into(), self.settings.timeout, MAX_RETRIES).await {
                Err(error) if error.is_about_request() => left_out.push(error.suspect(&sent).ok_or(error)?),
                answer => return answer.inspect(|_| *refused() = left_out),
            }
        }
    }

    /// A vector for each text, in order.
    pub(crate) async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EndpointError> {
        self.embeddings(texts, self.settings.timeout, MAX_RETRIES).await
    }

    /// The vector of a text that someone may be waiting for. With `patience`, there is one short attempt.
    pub(crate) async fn embed_one(&self, text: &str, patience: Option<Duration>) -> Result<Vec<f32>, EndpointError> {
        let vectors = match patience {
            Some(patience) => self.embeddings(&[text], patience.min(self.settings.timeout), 0).await,
            None => self.embed(&[text]).await,
        };
        Ok(vectors?.concat())
    }

    async fn embeddings(
        &self,
        texts: &[&str],
        timeout: Duration,
        retries: u32,
    ) -> Result<Vec<Vec<f32>>, EndpointError> {
        #[derive(Deserialize)]
        struct Answer {
            data: Vec<Item>,
        }
        #[derive(Deserialize)]
        struct Item {
            #[serde(default)]
            index: usize,
            embedding: Vec<f32>,
        }
        let input: Vec<_> = texts.iter().map(|text| self.redacted(text)).collect();
        let request = json!({"model": self.model, "input": input});
        let Answer { mut data } = self.post("embeddings", &request, timeout, retries).await?;
        if data.len() != texts.len() || data.iter().any(|item| item.embedding.is_empty()) {
            return Err(self.error(Fault::Malformed("there is not one vector for each text")));
        }
        data.sort_by_key(|item| item.index);
        Ok(data.into_iter().map(|item| item.embedding).collect())
    }

    async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &Value,
        timeout: Duration,
        retries: u32,
    ) -> Result<T, EndpointError> {
        let mut retried = 0;
        loop {
            let outcome = tokio::time::timeout(timeout, self.exchange(path, body)).await;
            let fault = match outcome.unwrap_or(Err(Fault::TimedOut(timeout))) {
                Ok(bytes) => {
                    let unreadable = |_| self.error(Fault::Malformed("the body is not the expected JSON"));
                    return serde_json::from_slice(&bytes).map_err(unreadable);
                }
                Err(fault) => fault,
            };
            let pause = match &fault {
                Fault::Refused { status, retry_after, .. } if status.as_u16() == 429 || status.is_server_error() => {
                    Some(retry_after.unwrap_or(FIRST_BACKOFF * 2u32.pow(retried)))
                }
                _ => None,
            };
            match pause.filter(|pause| retried < retries && *pause <= LONGEST_PAUSE) {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return Err(self.error(fault)),
            }
            retried += 1;
        }
    }

    async fn exchange(&self, path: &str, body: &Value) -> Result<Vec<u8>, Fault> {
        let EndpointSettings { url: base, key, .. } = &self.settings;
        let mut url = base.clone();
        url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
        let mut request =
            self.client.get().map_err(|error| Fault::Unreachable(error.to_string()))?.post(url).json(body);
        if let Some(key) = key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty()) {
            request = request.bearer_auth(key);
        }
        let response = request.send().await.map_err(|error| Fault::Unreachable(root_cause(&error)))?;
        let (status, retry_after) = (response.status(), retry_after(response.headers()));
        let bytes = read_body(response, MAX_ANSWER_BYTES).await.map_err(Fault::Body)?;
        if status.is_success() {
            return Ok(bytes);
        }
        let stated: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let message = stated["error"]["message"].as_str().map_or_else(|| String::from_utf8_lossy(&bytes), Into::into);
        let message = shorten(&one_line(&self.secrets.message(&message)), 300);
        let param = stated["error"]["param"].as_str().filter(|param| !param.is_empty()).map(Into::into);
        Err(Fault::Refused { status, message, param, retry_after })
    }

    fn error(&self, fault: Fault) -> EndpointError {
        EndpointError { endpoint: urls::bare(&self.settings.url).into(), fault }
    }
}
