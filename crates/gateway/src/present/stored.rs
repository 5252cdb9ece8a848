//! Results in the store, where `read_result` finds them.

use apilens_shape::Media;
use serde::{Deserialize, Serialize};

use super::Label;
use crate::Fault;
use crate::call::{Content, Context};

/// All that is stored beside a body.
#[derive(Serialize, Deserialize)]
struct Stored {
    label: Label,
    media: Option<Media>,
    media_type: String,
    charset: Option<String>,
}

pub(super) async fn store(
    context: &Context<'_>,
    handle: &str,
    label: &Label,
    content: &Content,
) -> Result<(), apilens_store::Error> {
    let Content { raw, media, media_type, charset, .. } = content.clone();
    let stored = Stored { label: label.clone(), media, media_type, charset: Some(charset.name().into()) };
    context
        .environment
        .store
        .put(&context.caller.id, handle, serde_json::to_string(&stored).unwrap_or_default(), raw)
        .await
}

/// One of the caller's own results.
pub(crate) async fn recall(context: &Context<'_>, handle: &str) -> Result<(Label, Content), Fault> {
    let stored = context.environment.store.get(&context.caller.id, handle).await.map_err(Fault::Store)?;
    let found = stored.and_then(|(label, bytes)| Some((serde_json::from_str::<Stored>(&label).ok()?, bytes)));
    let (Stored { label, media, media_type, charset }, bytes) = found.ok_or_else(|| Fault::NoResult(handle.into()))?;
    Ok((label, Content::from_store(bytes, media, media_type, charset.as_deref())))
}
