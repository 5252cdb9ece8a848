//! Where a call finds what answers it: an API, a view of an operation, or a script.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::fetch::fetch;
use super::script::{Rights, Script, Writing};
use super::send::Sender;
use super::writes::Allowance;
use super::{Call, Context, Fetched, view};
use crate::catalog::{Access, View};
use crate::note::Note;
use crate::{Fault, ScriptRights};

/// The whole answer of an operation or a view, before any shaping. Boxed, since a script may call a view that is a script.
pub(crate) fn answer<'c>(context: &'c Context<'c>, call: Call<'c>) -> BoxFuture<'c, Result<Fetched<'c>, Fault>> {
    async move {
        match &call.entry.view {
            Some(view) => answer_view(context, &call, view).await,
            None => fetch(context, &call).await,
        }
    }
    .boxed()
}

async fn answer_view(context: &Context<'_>, call: &Call<'_>, view: &View) -> Result<Fetched<'static>, Fault> {
    let (entry, values) = (call.entry, view::values(call)?);
    // What a view does within is the operator's to judge, so it counts as one write.
    call.allowance.filter(|_| !entry.is_read).map_or(Ok(()), |allowance| allowance.take(&entry.name))?;
    let fetched = match &view.definition.script {
        Some(code) => {
            let writing = if entry.is_read { Writing::NotInThisView } else { Writing::Freely };
            let rights = Rights { access: Access::Views, writing, home: Some(&entry.api) };
            Script::new(context, rights, answer).run(code, &values.clone().into()).await?
        }
        None => {
            let inner = view::inner_call(&context.registry, view, &values)?;
            fetch(context, &Call { is_scripted: call.is_scripted, ..inner }).await?
        }
    };
    view::compute(context, entry, view, &fetched, &values).await
}

/// What a caller's own script returns.
pub(crate) async fn run_script(
    context: &Context<'_>,
    code: &str,
    rights: ScriptRights,
) -> Result<Fetched<'static>, Fault> {
    let allowance = Allowance::new(context.registry.settings.script_writes);
    let writing = match rights {
        ScriptRights::ReadOnly => Writing::NotWithThisTool,
        ScriptRights::FewWrites => Writing::Within(&allowance),
        ScriptRights::Unlimited => Writing::Freely,
    };
    let rights = Rights { access: Access::Callers, writing, home: None };
    let mut fetched = Script::new(context, rights, answer).run(code, &Value::Null).await?;
    fetched.notes.extend((!context.writes.is_empty()).then(|| Note::Writes(context.writes.summary())));
    fetched.notes.extend(allowance.note());
    Ok(fetched)
}

/// The request that would be sent, with its secrets hidden.
pub(crate) async fn dry_run(context: &Context<'_>, call: Call<'_>) -> Result<String, Fault> {
    let call = match &call.entry.view {
        Some(view) => view::inner_call(&context.registry, view, &view::values(&call)?)?,
        None => call,
    };
    let request = call.prepare(&context.registry)?.request;
    Ok(Sender::open(context, &call, &request).await?.signer().show(&request))
}
