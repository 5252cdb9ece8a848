//! One model behind an OpenAI-compatible API.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use apilens_spec::prose::{one_line, shorten};
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use crate::wire::{Redactor, without_secrets};
use crate::{Error, Http, Options, Registry};

const USUAL_ENDPOINT: &str = "https://api.openai.com/v1";
/// A model on a laptop takes minutes over one batch.
const USUAL_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_RETRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: usize = 16 << 20;
/// What improves a chat's answer, but some models refuse.
const REFINEMENTS: [&str; 2] = ["temperature", "response_format"];

/// A client for one model. It hides the APIs' credentials in all that it sends.
pub struct Endpoint {
    client: Client,
    base: Url,
    model: String,
    key: Option<SecretString>,
    timeout: Duration,
    secrets: Vec<Redactor>,
    refuses_refinements: AtomicBool,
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
    Refused { status: StatusCode, message: String, retry_after: Option<Duration> },
    #[error("did not answer as an OpenAI-compatible API does: {0}")]
    Malformed(&'static str),
}

impl EndpointError {
    /// Whether the fault lies in this request, such as its length, so that another may succeed.
    pub fn is_about_request(&self) -> bool {
        matches!(self.fault, Fault::Refused { status, .. } if matches!(status.as_u16(), 400 | 413 | 422))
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
    /// The tokens read and written, when the endpoint reports them.
    pub usage: Option<(u64, u64)>,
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
    /// `model` at the endpoint that `options` name. Nothing is sent yet.
    pub fn new(model: &str, options: &Options, registry: &Registry, http: &Http) -> Result<Self, Error> {
        let mut own_key = Redactor::default();
        options.ai_api_key.iter().for_each(|key| own_key.add(key.expose_secret()));
        Ok(Self {
            client: http.client().map_err(Error::Usage)?.clone(),
            base: base_url(options)?,
            model: model.into(),
            key: options.ai_api_key.clone().filter(|key| !key.expose_secret().trim().is_empty()),
            timeout: options.ai_timeout.map_or(USUAL_TIMEOUT, Duration::from_secs_f64),
            secrets: registry.apis.iter().map(|api| api.credentials.redactor.clone()).chain([own_key]).collect(),
            refuses_refinements: AtomicBool::new(false),
        })
    }

    /// The model's name.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// Stands for the address in a file name.
    pub(super) fn identity(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(without_secrets(&self.base).as_str().as_bytes())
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
        self.secrets.iter().fold(text.into(), |text: String, secrets| secrets.text(&text).into())
    }

    /// Sends the body of a chat completion request, to which the model is added.
    pub async fn chat(&self, mut request: Value) -> Result<Completion, EndpointError> {
        self.redact(&mut request["messages"]);
        request.get_mut("tools").into_iter().for_each(|tools| self.redact(tools));
        request["model"] = self.model.clone().into();
        let mut plain = request.clone();
        plain.as_object_mut().into_iter().for_each(|plain| plain.retain(|key, _| !REFINEMENTS.contains(&key.as_str())));

        let post = |body| self.post::<Value>("chat/completions", body, self.timeout, MAX_RETRIES);
        let is_plain = self.refuses_refinements.load(Ordering::Relaxed);
        let mut answer = match post(if is_plain { &plain } else { &request }).await {
            Err(error) if error.is_about_request() && !is_plain => {
                post(&plain).await.inspect(|_| self.refuses_refinements.store(true, Ordering::Relaxed))?
            }
            answer => answer?,
        };
        let tokens = |kind: &str| answer["usage"][kind].as_u64();
        let usage = tokens("prompt_tokens").zip(tokens("completion_tokens"));
        let message = answer.pointer_mut("/choices/0/message").filter(|message| message.is_object());
        let message = message.ok_or_else(|| self.error(Fault::Malformed("there is no message")))?.take();
        Ok(Completion { message, usage })
    }

    /// A vector for each text, in order.
    pub(super) async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EndpointError> {
        self.embeddings(texts, self.timeout, MAX_RETRIES).await
    }

    /// The vector of a text that someone is waiting for.
    pub(super) async fn embed_promptly(&self, text: &str, patience: Duration) -> Result<Vec<f32>, EndpointError> {
        Ok(self.embeddings(&[text], patience.min(self.timeout), 0).await?.concat())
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
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        let mut request = self.client.post(url).json(body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key.expose_secret().trim());
        }
        let unreachable = |error| Fault::Unreachable(crate::wire::root_cause(&error));
        let mut response = request.send().await.map_err(unreachable)?;
        let mut bytes = vec![];
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_ANSWER_BYTES {
                return Err(Fault::Malformed("the body is larger than 16 MB"));
            }
        }
        if response.status().is_success() {
            return Ok(bytes);
        }
        let stated: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let message = stated["error"]["message"].as_str().map_or_else(|| String::from_utf8_lossy(&bytes), Into::into);
        let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.trim().parse().ok());
        Err(Fault::Refused {
            status: response.status(),
            message: shorten(&one_line(&self.redacted(&message)), 300),
            retry_after: seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        })
    }

    fn error(&self, fault: Fault) -> EndpointError {
        EndpointError { endpoint: without_secrets(&self.base).into(), fault }
    }
}

/// Refuses settings that could only fail later, in the background.
pub(super) fn check(options: &Options) -> Result<(), Error> {
    if options.ai_batch_size == Some(0) {
        return Err(Error::Usage("--ai-batch-size must be at least 1".into()));
    }
    base_url(options).map(drop)
}

fn base_url(options: &Options) -> Result<Url, Error> {
    let url = options.ai_endpoint.clone().or_else(|| USUAL_ENDPOINT.parse().ok());
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| Error::Usage("--ai-endpoint must start with http:// or https://".into()))
}
