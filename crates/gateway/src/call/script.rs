//! `run_script`: the gateway's side of a script. Each of its calls takes the same path as any other call.

use std::sync::{Arc, Mutex, PoisonError};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::paging::Controls;
use super::{Content, Ending, Fetched, More, Scope, Shaping, Trace};
use crate::entry::Access;
use crate::error::Fault;
use crate::tools::names;
use crate::{Api, Caller, Entry, Gateway, Reply};

/// What a script may call.
#[derive(Clone, Copy)]
pub(crate) struct Rights<'a> {
    pub access: Access,
    pub may_write: bool,
    /// Whose operations may go without their API's name.
    pub home: Option<&'a Arc<Api>>,
}

#[derive(Default)]
struct Tally {
    received: usize,
    /// The furthest ending of each collection, so that a script which turns the pages itself is seen to finish.
    endings: IndexMap<String, (String, More)>,
}

impl Gateway {
    /// `run_script`
    pub async fn run_script(&self, caller: &Caller, code: &str, mut shaping: Shaping) -> Reply {
        let scope = self.scope(caller);
        let mut trace = scope.trace(names::SCRIPT);
        let run = async {
            let notes = shaping.settle_budget(None, scope.options())?;
            let rights = Rights { access: Access::Callers, may_write: true, home: None };
            let mut fetched = scope.script(code, &Value::Null, rights).await?;
            fetched.notes.extend(notes);
            scope.show(None, fetched, &shaping, &mut trace).await
        };
        let outcome = run.await;
        scope.finish(trace, outcome, shaping.budget)
    }
}

impl Scope<'_> {
    /// Boxed, since a script may call a view that is a script.
    pub(crate) fn script<'a>(
        &'a self,
        code: &'a str,
        args: &'a Value,
        rights: Rights<'a>,
    ) -> BoxFuture<'a, Result<Fetched<'static>, Fault>> {
        async move {
            let tally = Mutex::new(Tally::default());
            let call = |name: String, arguments, options| {
                self.call_for_script(name, arguments, options, rights, &tally).boxed()
            };
            let returned = self.gateway.environment.workers.script(code, args, call).await.map_err(|error| {
                let writes = self.writes();
                // First, so that a small budget cuts the error and not the list.
                let done = (!writes.is_empty())
                    .then(|| format!("These writes had already been sent:\n- {}\n", writes.join("\n- ")));
                Fault::failed(format!("{}{error}", done.unwrap_or_default()))
            })?;

            let Tally { received, endings } = tally.into_inner().unwrap_or_else(PoisonError::into_inner);
            let mut ending = Ending::default();
            for (level, words) in [(More::Maybe, "may have"), (More::Yes, "has")] {
                let names: indexmap::IndexSet<_> =
                    endings.values().filter(|(_, more)| *more == level).map(|(name, _)| &**name).collect();
                if !names.is_empty() {
                    let names = names.into_iter().collect::<Vec<_>>().join(", ");
                    ending
                        .notes
                        .push(format!("partial: {names} {words} more pages than the script saw; see {{pages: N}}"));
                    ending.more = level;
                }
            }
            Ok(Fetched::made(None, Content::of_values(vec![returned]), received, vec![], ending))
        }
        .boxed()
    }

    async fn call_for_script(
        &self,
        name: String,
        arguments: Value,
        options: Value,
        rights: Rights<'_>,
        tally: &Mutex<Tally>,
    ) -> Result<String, String> {
        let mut trace = self.trace(names::CALL);
        let outcome = self.body_for_script(&name, arguments, &options, rights, tally, &mut trace).await;
        trace.end(outcome.as_ref().map_or_else(|fault| fault.outcome, |_| apilens_store::Outcome::Ok), "");
        outcome.map_err(|fault| fault.message)
    }

    async fn body_for_script(
        &self,
        name: &str,
        arguments: Value,
        options: &Value,
        rights: Rights<'_>,
        tally: &Mutex<Tally>,
        trace: &mut Trace,
    ) -> Result<String, Fault> {
        let Value::Object(arguments) = arguments else {
            return Err(Fault::arguments("call's arguments must be an object"));
        };
        let pages =
            match options.as_object().map(|options| (options.len(), options.get("pages").and_then(Value::as_u64))) {
                None if options.is_null() => None,
                Some((0, _)) => None,
                Some((1, Some(pages))) => usize::try_from(pages).ok(),
                _ => return Err(Fault::arguments("call's only option is {pages: N}")),
            };
        let (entry, arguments) = self.select(name, arguments, rights.access, rights.home, trace)?;
        if !entry.is_read && !rights.may_write {
            return Err(Fault::refused(format!(
                "{} can change data, and this view's script may only read; see `safe = false`",
                entry.name
            )));
        }
        let fetched = self.answer(entry, &arguments, pages, trace).await?;
        if fetched.is_failure() {
            return Err(fetched.failure(&entry.name));
        }
        let body = fetched.content.parse();
        let more = fetched.ending(body.as_ref()).more;
        let collection = collection(entry, arguments);
        let mut tally = tally.lock().unwrap_or_else(PoisonError::into_inner);
        tally.received += fetched.received;
        let (_, furthest) = tally.endings.entry(collection).or_insert((entry.name.clone(), more));
        *furthest = more.min(*furthest);
        Ok(match body {
            _ if fetched.content.bytes.is_empty() => "null".into(),
            Some(body) => body.json().into(),
            None => serde_json::json!({"media_type": fetched.content.media_type, "size": fetched.content.bytes.len()})
                .to_string(),
        })
    }
}

/// Names the collection that a call reads, whichever page of it that is.
fn collection(entry: &Entry, mut arguments: Map<String, Value>) -> String {
    let controls = Controls::of_entry(entry);
    for control in entry.operation().arguments.iter().filter(|argument| controls.includes(argument)) {
        arguments.retain(|name, _| *name != control.name && *name != control.alias);
    }
    arguments.retain(|_, value| !value.is_null());
    arguments.sort_keys();
    format!("{} {}", entry.name, Value::Object(arguments))
}
