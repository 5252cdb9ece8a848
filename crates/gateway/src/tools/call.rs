//! `call_operation` and `run_script`.

use crate::bind::Files;
use crate::call::{Call, Context, Trace, answer, dry_run};
use crate::catalog::Access;
use crate::present::{Presenter, settle, settle_budget};
use crate::{CallRequest, Fault, Reply, ScriptRequest, ScriptRights, names};

/// `call_operation`
pub(crate) async fn call(context: &Context<'_>, mut request: CallRequest) -> Reply {
    let mut trace = context.trace(names::CALL);
    let outcome = try_call(context, &mut request, &mut trace).await;
    context.finish(trace, outcome, request.shaping.budget.or(context.registry.settings.results.budget))
}

async fn try_call(context: &Context<'_>, request: &mut CallRequest, trace: &mut Trace) -> Result<Reply, Fault> {
    let CallRequest { operation, arguments, untyped, shaping, pages, reads_only, dry_run: is_dry_run } = request;
    trace.asks(operation, arguments, untyped);
    let mut call = Call::by_name(&context.registry, operation, std::mem::take(arguments), Access::Callers, None)?;
    call.untyped.append(untyped);
    call.pages = *pages;
    let entry = call.entry;
    trace.calls(entry);
    if *reads_only && !entry.is_read {
        return Err(Fault::WriteAsRead(entry.name.clone()));
    }
    trace.call.fields.clone_from(&shaping.fields);
    let note = settle(shaping, entry)?;
    if *is_dry_run {
        return dry_run(context, call).await.map(Reply::ok);
    }
    // Better to refuse now than to find these faults when a write is done.
    if let Some(path) = shaping.save.as_ref().filter(|_| !shaping.caller_saves) {
        Files::for_saving(&entry.api.settings.results).destination(path)?;
    }
    if let Some(filter) = shaping.jq.as_ref().filter(|_| !entry.is_read) {
        let checked = context.environment.workers.check_jq(filter).await;
        checked.map_err(|cause| Fault::FaultyFilter { operation: entry.name.clone(), cause })?;
    }
    let mut fetched = answer(context, call).await?;
    trace.answered(&fetched);
    fetched.notes.extend(note);
    Presenter { context, trace }.fresh(Some(entry), None, &fetched, shaping).await
}

/// `run_script` and `run_read_script`
pub(crate) async fn run_script(
    context: &Context<'_>,
    ScriptRequest { code, rights, mut shaping }: ScriptRequest,
) -> Reply {
    let mut trace = context.trace(if rights == ScriptRights::ReadOnly { names::READ_SCRIPT } else { names::SCRIPT });
    let run = async {
        let note = settle_budget(&mut shaping, None, &context.registry.settings.results)?;
        let mut fetched = crate::call::run_script(context, &code, rights).await?;
        fetched.notes.extend(note);
        Presenter { context, trace: &mut trace }.fresh(None, Some(code), &fetched, &shaping).await
    };
    let outcome = run.await;
    context.finish(trace, outcome, shaping.budget)
}
