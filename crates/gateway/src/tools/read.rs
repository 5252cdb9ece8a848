//! `read_result`: more of a stored body, with no second request.

use crate::call::{Context, Trace};
use crate::present::{LARGEST_DEFAULT, Labelled, Presenter, is_viewable, recall, settings_for, settle_budget};
use crate::{Attachment, Fault, Output, ReadRequest, Reply, names};

/// `read_result`
pub(crate) async fn read(context: &Context<'_>, request: ReadRequest) -> Reply {
    let mut trace = context.trace(names::READ);
    let budget = request.shaping.budget.or(context.registry.settings.results.budget);
    let outcome = try_read(context, request, &mut trace).await;
    context.finish(trace, outcome, budget)
}

async fn try_read(
    context: &Context<'_>,
    ReadRequest { result, mut shaping }: ReadRequest,
    trace: &mut Trace,
) -> Result<Reply, Fault> {
    let handle = result.trim().rsplit('/').next().unwrap_or("");
    let (mut label, content) = recall(context, handle).await?;
    let settings = settings_for(&context.registry, &label);
    label.add(settle_budget(&mut shaping, None, settings)?);
    // Whoever comes back for fields wants them whole, so the budget is there to be used.
    if shaping.output == Output::View && !shaping.fields.is_empty() {
        shaping.budget.get_or_insert(LARGEST_DEFAULT);
    }
    let size = content.bytes.len();
    if content.media.is_none()
        && is_viewable(&content.media_type, size)
        && shaping.output == Output::View
        && shaping.save.is_none()
    {
        let text = format!("{} · {}, {size} bytes", label.status, content.media_type);
        let image = Attachment::Image { media_type: content.media_type, bytes: content.bytes };
        return Ok(Reply { attachment: Some(image), ..Reply::ok(text) });
    }
    let body = content.parse();
    let result = Labelled { label, content: &content, body: body.as_ref(), handle: Some(handle.into()), entry: None };
    Presenter { context, trace }.present(result, &shaping).await
}
