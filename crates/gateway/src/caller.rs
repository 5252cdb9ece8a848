//! Who is calling, and how to ask them.

use std::fmt::Display;
use std::sync::{Arc, mpsc};

use apilens_store::Outcome;
use futures_util::future::BoxFuture;
use secrecy::SecretString;
use serde_json::Value;

use crate::TraceContext;

/// On whose behalf a call is made.
#[derive(Clone)]
pub struct Caller {
    /// Owns stored results, and has a rate limit of its own.
    pub id: Arc<str>,
    /// For the audit file. It says nothing of a token.
    pub name: Arc<str>,
    /// The `[caller]` tables that say what it may do. With none, it has no limits of its own.
    pub groups: Arc<[String]>,
    /// Groups calls in the history.
    pub run: Arc<str>,
    /// Is passed on to the API.
    pub trace_context: Option<TraceContext>,
    /// Used instead of the operator's credentials.
    pub credentials: Vec<UpstreamCredential>,
    /// `None` when there is no way to reach a person.
    pub asker: Option<Arc<dyn Ask>>,
    /// Is told of each call that the caller's own scripts make.
    pub observer: Option<mpsc::Sender<ScriptCall>>,
}

impl Caller {
    /// The user who started this process. Their commands and their stdio servers share stored results.
    pub fn local() -> Self {
        let run =
            std::env::var("APILENS_RUN").unwrap_or_else(|_| apilens_store::new_handle().replacen("r_", "run_", 1));
        Self::new("local".into(), "local".into(), run.into())
    }

    /// One with no limits and no credentials of its own, who cannot be asked.
    pub fn new(id: Arc<str>, name: Arc<str>, run: Arc<str>) -> Self {
        let groups = Arc::default();
        Self { id, name, groups, run, trace_context: None, credentials: vec![], asker: None, observer: None }
    }
}

/// A caller's own credential for an API.
#[derive(Clone)]
pub struct UpstreamCredential {
    /// Needed where several APIs are served.
    pub api: Option<String>,
    /// A token or key, or a whole `Authorization` value such as `Basic …`.
    pub secret: SecretString,
}

/// A call as a script asked for it, and how it ended.
#[derive(Debug, serde::Serialize)]
pub struct ScriptCall {
    pub operation: String,
    pub arguments: Value,
    pub outcome: Outcome,
}

/// Shows a line for each write that a tool call has sent by the time that it is shown.
pub type SentWrites = Arc<dyn Display + Send + Sync>;

/// A way to have a person approve a write.
pub trait Ask: Send + Sync {
    /// `request` is the exact request, with secrets hidden.
    fn confirm<'a>(&'a self, request: &'a str) -> BoxFuture<'a, Answer>;

    /// The same within a call that may write several times, and so must not be made again to bring the answer.
    fn confirm_one_of_several<'a>(&'a self, request: &'a str, _: SentWrites) -> BoxFuture<'a, Answer> {
        self.confirm(request)
    }
}

/// What a person said to a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    /// No answer came, or none can come until the call is made again.
    Unavailable,
    /// Nobody was asked, since the call would have to wait here and the answer may reach another replica.
    OnlySingleWrites,
    /// Nobody was asked, since no more calls can be kept waiting.
    TooManyWaiting,
}
