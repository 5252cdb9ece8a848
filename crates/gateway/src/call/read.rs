//! `read_result`: more of a stored body, with no second request.

use bytes::Bytes;

use super::present::{Label, Stored, Subject};
use super::{Content, Output, ReadRequest, Scope, Trace};
use crate::error::Fault;
use crate::tools::names;
use crate::{Attachment, Caller, Gateway, Reply};

const MAX_IMAGE_BYTES: usize = 1 << 20;

/// Whether models take this as an image.
pub(super) fn is_viewable(media_type: &str, size: usize) -> bool {
    size <= MAX_IMAGE_BYTES && ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&media_type)
}

impl Gateway {
    /// `read_result`
    pub async fn read(&self, caller: &Caller, request: ReadRequest) -> Reply {
        let scope = self.scope(caller);
        let mut trace = scope.trace(names::READ);
        let budget = request.shaping.budget.or(scope.options().budget);
        let outcome = scope.read(request, &mut trace).await;
        scope.finish(trace, outcome, budget)
    }

    /// The media type and bytes of one of the caller's stored results.
    pub async fn stored(&self, caller: &Caller, handle: &str) -> Result<(String, Bytes), String> {
        let (_, content) = self.scope(caller).recall(handle).await.map_err(|fault| fault.message)?;
        Ok((content.media_type, content.raw))
    }
}

impl Scope<'_> {
    async fn recall(&self, handle: &str) -> Result<(Label, Content), Fault> {
        let stored = self.gateway.environment.store.get(&self.caller.id, handle).await;
        let stored = stored.map_err(|error| Fault::failed(format!("The result cannot be read now: {error}")))?;
        let found = stored.and_then(|(label, bytes)| Some((serde_json::from_str::<Stored>(&label).ok()?, bytes)));
        let (Stored { label, media, media_type, charset }, bytes) = found.ok_or_else(|| {
            Fault::arguments(format!(
                "There is no result {handle}. Results expire after a day; call the operation again."
            ))
        })?;
        Ok((label, Content::from_store(bytes, media, media_type, charset.as_deref())))
    }

    async fn read(&self, ReadRequest { result, mut shaping }: ReadRequest, trace: &mut Trace) -> Result<Reply, Fault> {
        let handle = result.trim().rsplit('/').next().unwrap_or("");
        let (mut label, content) = self.recall(handle).await?;
        label.notes.extend(shaping.settle_budget(None, self.options_for(&label))?);
        let size = content.bytes.len();
        if content.media.is_none()
            && is_viewable(&content.media_type, size)
            && shaping.output == Output::View
            && shaping.save.is_none()
        {
            let text = format!("{} · {}, {size} bytes", label.status, content.media_type);
            return Ok(Reply {
                attachment: Some(Attachment::Image { media_type: content.media_type, bytes: content.bytes }),
                ..Reply::ok(text)
            });
        }
        let body = content.parse();
        let subject =
            Subject { label, content: &content, body: body.as_ref(), handle: Some(handle.into()), entry: None };
        self.present(subject, &shaping, trace).await
    }
}
