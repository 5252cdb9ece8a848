//! The gateway's side of a script. Each of its calls takes the same path as any other call.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use apilens_paging::Extent;
use apilens_shape::{Completeness, Media};
use apilens_spec::scalar;
use apilens_store::Outcome;
use apilens_worker::{Answer, Report, Wants};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::coverage::Unfinished;
use super::writes::Allowance;
use super::{Call, Content, Context, Coverage, Fetched, Trace};
use crate::catalog::{Access, Api};
use crate::note::Note;
use crate::{Fault, Pages, ScriptCall, names};

/// How much of its log a script's failure has room for.
const LOG_TOKENS: usize = 300;

/// What gives a call its answer.
pub(super) type Answerer = for<'c> fn(&'c Context<'c>, Call<'c>) -> BoxFuture<'c, Result<Fetched<'c>, Fault>>;

/// What a script may call.
#[derive(Clone, Copy)]
pub(super) struct Rights<'a> {
    pub access: Access,
    pub writing: Writing<'a>,
    /// Whose operations may go without their API's name.
    pub home: Option<&'a Arc<Api>>,
}

/// Whether a script may write.
#[derive(Clone, Copy)]
pub(super) enum Writing<'a> {
    Freely,
    Within(&'a Allowance),
    NotWithThisTool,
    NotInThisView,
}

/// One run of a script.
pub(super) struct Script<'a> {
    context: &'a Context<'a>,
    rights: Rights<'a>,
    answer: Answerer,
    tally: Mutex<Tally>,
}

/// What the script's calls have brought.
#[derive(Default)]
struct Tally {
    received: usize,
    holds_secrets: bool,
    notes: Vec<Note>,
    /// For each operation and collection, its pages by their arguments.
    collections: IndexMap<(String, String), HashMap<String, Extent>>,
}

impl<'a> Script<'a> {
    pub fn new(context: &'a Context<'a>, rights: Rights<'a>, answer: Answerer) -> Self {
        Self { context, rights, answer, tally: Mutex::default() }
    }

    pub async fn run(self, code: &str, args: &Value) -> Result<Fetched<'static>, Fault> {
        let report = self.context.environment.workers.script(code, args, |call| self.serve(call).boxed()).await;
        let advice = report.advice();
        let Report { output, missing_keys, log } = report;
        let tally = std::mem::take(&mut *self.tally());
        let coverage = tally.coverage();
        let mut notes = tally.notes;
        notes.extend(missing_keys.into_iter().map(Note::MissingKey));
        let content = match output {
            Ok(Some(returned)) => Content::of_values(vec![returned]),
            Ok(None) => {
                notes.extend(
                    advice.filter(|_| log.is_empty() && self.context.writes.is_empty()).map(Note::NothingReturned),
                );
                Content::made(log.join("\n"), Media::Text)
            }
            Err(cause) => {
                // The writes come first, so that a small budget cuts the error and not the list.
                let mut before = self.context.writes.lines();
                before.splice(..0, (!before.is_empty()).then(|| "These writes had already been sent:".to_owned()));
                let log =
                    (!log.is_empty()).then(|| format!("log: {}", apilens_shape::clip(&log.join("\n"), LOG_TOKENS)));
                let notes: IndexSet<_> = notes.iter().map(ToString::to_string).collect();
                return Err(Fault::Script { before, cause, after: notes.into_iter().chain(log).collect() });
            }
        };
        Ok(Fetched {
            holds_secrets: tally.holds_secrets,
            ..Fetched::made(None, content, tally.received, notes, coverage)
        })
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn serve(&self, asked: apilens_worker::Call) -> Answer {
        let mut trace = self.context.trace(names::CALL);
        // What a view calls within is not its caller's doing.
        let observer = self.context.caller.observer.as_ref().filter(|_| matches!(self.rights.access, Access::Callers));
        let observed = observer.map(|observer| (observer, asked.operation.clone(), asked.arguments.clone()));
        let answer = self.respond(asked, &mut trace).await;
        let outcome = match &answer {
            Ok(Answer::Response { failure: None, .. }) => Outcome::Ok,
            Ok(_) => Outcome::ApiError,
            Err(fault) => {
                self.context.audit(&mut trace, fault);
                fault.outcome()
            }
        };
        trace.end(outcome, "");
        if let Some((observer, operation, arguments)) = observed {
            let _ = observer.send(ScriptCall { operation, arguments, outcome });
        }
        answer.unwrap_or_else(|fault| Answer::Failed(self.context.message(&fault)))
    }

    async fn respond(&self, asked: apilens_worker::Call, trace: &mut Trace) -> Result<Answer, Fault> {
        let wants_headers = asked.wants == Wants::Response;
        let call = self.admit(asked, trace)?;
        let (entry, arguments) = (call.entry, call.arguments.clone());
        let fetched = (self.answer)(self.context, call).await?;
        trace.answered(&fetched);
        let failure = fetched.is_failure().then(|| self.context.message(&fetched.fault(&entry.name)));
        let body = fetched.content.parse();
        let json = match &body {
            _ if fetched.content.bytes.is_empty() => "null".into(),
            Some(body) => match body.json() {
                Ok(json) => json.into(),
                // A write that is done must not throw, and an error need not be well formed.
                Err(_) if failure.is_some() || !entry.is_read => {
                    Value::from(String::from_utf8_lossy(&fetched.content.bytes)).to_string()
                }
                Err(cause) => return Err(Fault::Unreadable { operation: entry.name.clone(), cause }),
            },
            None => json!({"media_type": fetched.content.media_type, "size": fetched.content.bytes.len()}).to_string(),
        };

        let coverage = fetched.coverage(body.as_ref());
        let mut tally = self.tally();
        tally.received += fetched.received;
        tally.holds_secrets |= fetched.holds_secrets;
        tally.notes.extend(fetched.notes.iter().filter(|note| note.outlives_a_script()).cloned());
        tally.notes.extend(body.as_ref().and_then(|body| body.repair()).map(Note::Repaired));
        let extent = match coverage {
            Coverage::Whole => None,
            Coverage::Rows(extent) | Coverage::Computed(extent) => Some(extent),
            Coverage::Script(_) => Some(Extent { onward: coverage.completeness(), ..Extent::default() }),
        };
        if let Some(extent) = extent {
            let collection = Value::from(entry.pager().collection(&arguments)).to_string();
            tally
                .collections
                .entry((entry.name.clone(), collection))
                .or_default()
                .insert(Value::from(arguments).to_string(), extent);
        }
        let headers = if wants_headers { fetched.headers() } else { vec![] };
        Ok(Answer::Response { status: fetched.status.unwrap_or_default().as_u16(), headers, body: json, failure })
    }

    /// The call that the script asks for, if it may make it.
    fn admit(&self, asked: apilens_worker::Call, trace: &mut Trace) -> Result<Call<'a>, Fault> {
        let Value::Object(arguments) = asked.arguments else { return Err(Fault::ScriptArguments) };
        let pages = pages_in(&asked.options)?;
        trace.asks(&asked.operation, &arguments, &[]);
        let call =
            Call::by_name(&self.context.registry, &asked.operation, arguments, self.rights.access, self.rights.home)?;
        trace.calls(call.entry);
        let allowance = match self.rights.writing {
            Writing::Within(allowance) => Some(allowance),
            Writing::NotWithThisTool if !call.entry.is_read => {
                return Err(Fault::WriteInReadScript(call.entry.name.clone()));
            }
            Writing::NotInThisView if !call.entry.is_read => {
                return Err(Fault::WriteInReadView(call.entry.name.clone()));
            }
            _ => None,
        };
        Ok(Call { pages, allowance, is_scripted: true, ..call })
    }
}

fn pages_in(options: &Value) -> Result<Option<Pages>, Fault> {
    match options {
        Value::Null => Ok(None),
        Value::Object(options) if options.keys().all(|key| key == "pages") => {
            options.get("pages").map(|pages| scalar(pages).parse().map_err(|_| Fault::ScriptOptions)).transpose()
        }
        _ => Err(Fault::ScriptOptions),
    }
}

impl Tally {
    fn coverage(&self) -> Coverage {
        let mut lists = vec![];
        for ((operation, _), pages) in &self.collections {
            let completeness = Extent::together(pages.values());
            let list = Unfinished {
                operation: operation.clone(),
                is_partial: completeness == Completeness::Partial,
                obstacle: pages.values().find_map(|page| page.obstacle.clone()),
                can_follow: pages.values().any(|page| page.can_follow),
            };
            if completeness != Completeness::Complete && !lists.contains(&list) {
                lists.push(list);
            }
        }
        Coverage::Script(lists)
    }
}
