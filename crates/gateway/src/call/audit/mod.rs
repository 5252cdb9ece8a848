//! `--audit`: records each write before it is sent, how it ended, and each refusal.

mod keys;
mod masking;

use apilens_http::Request;
use apilens_store::{AuditEvent, AuditFile, AuditLine, AuditOutcome};
use serde_json::{Map, Value};

use super::writes::WriteOutcome;
use super::{Call, Context, view};
use crate::Fault;
use crate::catalog::{Access, Entry};

/// A write that is in the audit file. Its result is added when this is dropped, so also when its call is cut off.
pub(super) struct AuditedWrite {
    file: AuditFile,
    id: String,
    pub outcome: WriteOutcome,
}

impl AuditedWrite {
    /// `None` when there is no audit file. After an error, the write must not be sent.
    pub async fn begin(context: &Context<'_>, entry: &Entry, request: &Request) -> Result<Option<Self>, Fault> {
        let Some(file) = context.registry.settings.audit.clone() else { return Ok(None) };
        let line = describe(context, AuditEvent::Write, entry, Some(request));
        let id = line.id.clone();
        if let Err(cause) = file.append_durably(line).await {
            // The path is the operator's to know.
            tracing::error!("{} was not sent: {cause}", entry.name);
            return Err(Fault::NotAudited(entry.name.clone()));
        }
        Ok(Some(Self { file, id, outcome: WriteOutcome::NotSent }))
    }
}

impl Drop for AuditedWrite {
    fn drop(&mut self) {
        let (outcome, status) = match self.outcome {
            WriteOutcome::Unknown => (AuditOutcome::Unknown, None),
            WriteOutcome::NotSent => (AuditOutcome::NotSent, None),
            WriteOutcome::Answered(status) => (AuditOutcome::Answered, Some(status.as_u16())),
            WriteOutcome::ErrorInBody(status) => (AuditOutcome::ErrorInBody, Some(status.as_u16())),
        };
        let id = std::mem::take(&mut self.id);
        append(&self.file, &AuditLine { id, outcome: Some(outcome), status, ..AuditLine::new(AuditEvent::Result) });
    }
}

/// A call as its caller spelt it, kept in case it is refused.
pub(crate) struct Asked {
    pub operation: String,
    pub arguments: Map<String, Value>,
    pub untyped: Vec<String>,
}

/// Records that a call was refused, with the request that it would have made where that can be told.
pub(crate) fn record_refusal(context: &Context, asked: Asked, fault: &Fault) {
    let Some(file) = &context.registry.settings.audit else { return };
    let Asked { operation, arguments, mut untyped } = asked;
    let line = match Call::by_name(&context.registry, &operation, arguments, Access::Nobody, None) {
        Ok(mut call) => {
            call.untyped.append(&mut untyped);
            describe(context, AuditEvent::Refusal, call.entry, request_of(context, &call).as_ref())
        }
        Err(_) => AuditLine {
            operation: Some(masking::text(&operation, &context.redactor())),
            ..by_caller(context, AuditEvent::Refusal)
        },
    };
    append(file, &AuditLine { reason: Some(masking::text(&fault.to_string(), &context.redactor())), ..line });
}

fn request_of(context: &Context, call: &Call) -> Option<Request> {
    let inner = |view| view::inner_call(&context.registry, view, &view::values(call).ok()?).ok();
    match &call.entry.view {
        Some(view) => request_of(context, &inner(view)?),
        None => Some(call.write(&call.bind().ok()?).ok()?.request),
    }
}

fn by_caller(context: &Context, event: AuditEvent) -> AuditLine {
    let caller = context.caller;
    AuditLine { caller: Some(caller.name.to_string()), run: Some(caller.run.to_string()), ..AuditLine::new(event) }
}

fn describe(context: &Context, event: AuditEvent, entry: &Entry, request: Option<&Request>) -> AuditLine {
    let (head, redactor) = (entry.head(), context.redactor());
    AuditLine {
        api: Some(entry.api.name.clone()),
        operation: Some(entry.name.clone()),
        method: Some(request.map_or_else(|| head.method.to_string(), |request| request.method.to_string())),
        url: Some(
            request.map_or_else(|| head.path.to_string(), |request| masking::url(&request.url, entry, &redactor)),
        ),
        body: request.and_then(|request| masking::body(request, entry, &redactor)),
        body_bytes: request.and_then(|request| Some(request.body.as_ref()?.len())),
        mocked: event == AuditEvent::Write && entry.api.settings.mock.is_some(),
        ..by_caller(context, event)
    }
}

/// For a line whose event cannot be held back.
fn append(file: &AuditFile, line: &AuditLine) {
    if let Err(cause) = file.append(line) {
        tracing::error!("a line is missing from the audit file: {cause}");
    }
}
