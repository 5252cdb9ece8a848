//! One call from its arguments to its reply: bind, confirm, send, page, store, shape.

mod content;
mod fetch;
mod hints;
mod login;
pub(crate) mod paging;
mod present;
mod read;
mod request;
mod script;
mod send;
mod trace;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use apilens_store::Outcome;
use serde_json::{Map, Value};

pub(crate) use content::{Content, media_of};
pub(crate) use fetch::Fetched;
pub(crate) use hints::record_fields;
pub(crate) use paging::{Ending, More, is_pageable};
pub use request::{CallRequest, Output, ReadRequest, Shaping};
pub(crate) use script::Rights;

use crate::entry::Access;
use crate::error::Fault;
use crate::tools::names;
use crate::{Caller, Entry, Gateway, Options, Registry, Reply};
use present::Subject;
use trace::Trace;

/// The budget for a message, unless the caller set one.
const MESSAGE_BUDGET: usize = 1000;

/// One tool call in progress.
pub(crate) struct Scope<'a> {
    pub gateway: &'a Gateway,
    pub registry: Arc<Registry>,
    pub caller: &'a Caller,
    /// A line for each write that has left.
    writes: Mutex<Vec<String>>,
}

impl Gateway {
    pub(crate) fn scope<'a>(&'a self, caller: &'a Caller) -> Scope<'a> {
        Scope { gateway: self, registry: self.registry(), caller, writes: Mutex::default() }
    }

    /// `call_operation`
    pub async fn call(&self, caller: &Caller, request: CallRequest) -> Reply {
        let scope = self.scope(caller);
        let mut trace = scope.trace(names::CALL);
        let mut budget = request.shaping.budget.or(scope.registry.config.options.budget);
        let outcome = scope.call(request, &mut budget, &mut trace).await;
        scope.finish(trace, outcome, budget)
    }
}

impl Scope<'_> {
    async fn call(&self, request: CallRequest, budget: &mut Option<usize>, trace: &mut Trace) -> Result<Reply, Fault> {
        let CallRequest { operation, arguments, mut shaping, pages, reads_only, dry_run } = request;
        let (entry, arguments) = self.select(&operation, arguments, Access::Callers, None, trace)?;
        if reads_only && !entry.is_read {
            return Err(Fault::refused(format!(
                "{} can change data, so it was not called. Use {}.",
                entry.name,
                names::CALL
            )));
        }
        trace.call.fields.clone_from(&shaping.fields);
        let notes = shaping.settle(entry)?;
        *budget = shaping.budget;
        if dry_run {
            return self.dry_run(entry, &arguments).await.map(Reply::ok);
        }
        if let Some(path) = &shaping.save {
            crate::bind::Files::new(&entry.api.options).destination(path).map_err(Fault::arguments)?;
        }
        // Better to refuse now than to find the fault when the write is done.
        if let Some(filter) = shaping.jq.as_ref().filter(|_| !entry.is_read) {
            let checked = self.gateway.environment.workers.check_jq(filter).await;
            checked.map_err(|error| Fault::arguments(format!("{} was not called: {error}", entry.name)))?;
        }
        let mut fetched = self.answer(entry, &arguments, pages, trace).await?;
        fetched.notes.extend(notes);
        self.show(Some(entry), fetched, &shaping, trace).await
    }

    /// The operation that a name stands for, and all its arguments.
    fn select(
        &self,
        name: &str,
        mut arguments: Map<String, Value>,
        access: Access,
        preferred: Option<&Arc<crate::Api>>,
        trace: &mut Trace,
    ) -> Result<(&Entry, Map<String, Value>), Fault> {
        let (entry, from_route) = self.registry.resolve(name, access, preferred)?;
        (trace.call.api, trace.call.operation) = (entry.api.name.clone(), entry.name.clone());
        for (key, value) in from_route {
            let given = arguments.entry(&key).or_insert_with(|| value.clone());
            if crate::bind::scalar(given) != crate::bind::scalar(&value) {
                return Err(Fault::arguments(format!(
                    "{key} is {value} in the path and {given} in the arguments. Give it once."
                )));
            }
        }
        Ok((entry, arguments))
    }

    /// The whole answer of an operation or a view, before any shaping.
    async fn answer<'e>(
        &self,
        entry: &'e Entry,
        arguments: &Map<String, Value>,
        pages: Option<usize>,
        trace: &mut Trace,
    ) -> Result<Fetched<'e>, Fault> {
        let fetched = match &entry.view {
            Some(view) => view.run(self, entry, arguments).await,
            None => self.fetch(entry, arguments, pages.unwrap_or(1)).await,
        };
        let fetched = fetched.map_err(|fault| Fault { message: entry.api.redact(&fault.message).into(), ..fault })?;
        (trace.call.status, trace.call.raw_bytes) =
            (fetched.status.map(|status| status.as_u16()), fetched.received as u64);
        Ok(fetched)
    }

    async fn show(
        &self,
        entry: Option<&Entry>,
        fetched: Fetched<'_>,
        shaping: &Shaping,
        trace: &mut Trace,
    ) -> Result<Reply, Fault> {
        let body = fetched.content.parse();
        let ending = fetched.ending(body.as_ref());
        let subject = Subject::new(&fetched, body.as_ref(), ending, entry);
        if !fetched.is_failure() {
            return self.present(subject, shaping, trace).await;
        }
        // `fields` and `jq` were written for the answer, not for an error.
        let plain = Shaping {
            budget: shaping.budget.or(Some(MESSAGE_BUDGET)),
            output: shaping.output.for_errors(),
            ..Shaping::default()
        };
        let status = Some(subject.label.status.clone());
        Ok(Reply { outcome: Outcome::ApiError, status, ..self.present(subject, &plain, trace).await? })
    }

    pub fn options(&self) -> &Options {
        &self.registry.config.options
    }

    fn writes(&self) -> MutexGuard<'_, Vec<String>> {
        self.writes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Begins the history's record of a call.
    pub fn trace(&self, name: &str) -> Trace {
        Trace::new(self, name)
    }

    /// Turns a fault into a reply within the budget, and records the call.
    pub fn finish(&self, trace: Trace, outcome: Result<Reply, Fault>, budget: Option<usize>) -> Reply {
        let budget =
            budget.unwrap_or(MESSAGE_BUDGET).min(self.options().budget_limit()).max(apilens_shape::MIN_BUDGET / 5);
        let mut reply = outcome.unwrap_or_else(|fault| Reply::fault(fault, budget));
        reply.wrote = !self.writes().is_empty();
        trace.end(reply.outcome, &reply.text);
        reply
    }
}
