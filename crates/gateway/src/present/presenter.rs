//! Filters a body, and saves it, passes it on or renders it.

use apilens_shape::{Body, Media};
use apilens_store::Outcome;
use serde_json::{Map, json};

use super::stored::store;
use super::{Label, Labelled};
use crate::bind::Files;
use crate::call::{Content, Context, Coverage, Fetched, MESSAGE_BUDGET, Trace};
use crate::catalog::{Entry, Registry};
use crate::fault::ShapingError;
use crate::names::READ;
use crate::note::Note;
use crate::settings::ResultSettings;
use crate::{Attachment, Fault, Output, Reply, Shaping};

const CERTAINLY_CUT_BYTES: usize = 128 << 10;
const MAX_IMAGE_BYTES: usize = 1 << 20;
/// How much of a fault's message a note has room for.
const FAULT_TOKENS: usize = 150;

/// Whether models take this as an image.
pub(crate) fn is_viewable(media_type: &str, size: usize) -> bool {
    size <= MAX_IMAGE_BYTES && ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&media_type)
}

/// Those of the API that a result came from, or else the server's.
pub(crate) fn settings_for<'r>(registry: &'r Registry, label: &Label) -> &'r ResultSettings {
    let api = registry.apis.iter().find(|api| Some(&api.name) == label.api.as_ref());
    api.map_or(&registry.settings.results, |api| &api.settings.results)
}

/// Shows the result of one tool call.
pub(crate) struct Presenter<'a> {
    pub context: &'a Context<'a>,
    pub trace: &'a mut Trace,
}

impl Presenter<'_> {
    /// An answer that has just come from an operation, or from a script with this code.
    pub async fn fresh(
        &mut self,
        entry: Option<&Entry>,
        code: Option<String>,
        fetched: &Fetched<'_>,
        shaping: &Shaping,
    ) -> Result<Reply, Fault> {
        let body = fetched.content.parse();
        let mut label = Label::new(fetched, body.as_ref(), entry);
        label.source = code;
        let result = Labelled { label, content: &fetched.content, body: body.as_ref(), handle: None, entry };
        if !fetched.is_failure() {
            return self.present(result, shaping).await;
        }
        // `fields` and `jq` were written for the answer, not for an error.
        let output = if shaping.output == Output::Csv { Output::View } else { shaping.output };
        let usual_budget = (output != Output::Json).then_some(MESSAGE_BUDGET);
        let plain = Shaping { budget: shaping.budget.or(usual_budget), output, ..Shaping::default() };
        let is_success = fetched.status.is_some_and(|status| status.is_success());
        let status = format!("{}{}", result.label.status, if is_success { ", with an error" } else { "" });
        Ok(Reply { outcome: Outcome::ApiError, status: Some(status), ..self.present(result, &plain).await? })
    }

    /// A fault in the shaping loses nothing: a read's body is stored for another try, and a write still shows as done.
    pub async fn present(&mut self, mut result: Labelled<'_>, shaping: &Shaping) -> Result<Reply, Fault> {
        let cause = match self.filter(&result, shaping).await {
            Ok(reply) => return Ok(reply),
            Err(cause) => cause,
        };
        if let (ShapingError::Shape(error), false) = (&cause, self.has_written(&result))
            && let Some(shown) = error.shown()
        {
            return Ok(Reply { outcome: Outcome::BadArguments, ..Reply::ok(format!("{error}\n{}", shown.text)) });
        }
        if !self.has_written(&result) {
            let handle = match result.handle {
                Some(_) => None,
                None => self.keep(&result, apilens_store::new_handle()).await.ok(),
            };
            return Err(Fault::Shaping {
                stored: handle.map(|handle| (result.label.status, handle)),
                cause: cause.into(),
            });
        }
        result.label.add([Note::AfterWrite(apilens_shape::clip(&cause.to_string(), FAULT_TOKENS).into())]);
        let plain = Shaping { budget: shaping.budget, output: shaping.output, ..Shaping::default() };
        Ok(self.output(&result, &plain).await.unwrap_or_else(|_| Reply::ok(result.label.heading("", shaping))))
    }

    fn has_written(&self, result: &Labelled) -> bool {
        !self.context.writes.is_empty() || result.entry.is_some_and(|entry| !entry.is_read)
    }

    /// Applies `jq`, if there is one, before the output.
    async fn filter(&mut self, result: &Labelled<'_>, shaping: &Shaping) -> Result<Reply, ShapingError> {
        let Some(filter) = shaping.jq.as_ref().filter(|_| !result.content.bytes.is_empty()) else {
            return self.output(result, shaping).await;
        };
        let body = result.body.ok_or_else(|| result.content.not_text("jq"))?;
        let report = self.context.environment.workers.jq(filter, &body.json()?, &Map::new()).await;
        let values = match report.output {
            Ok(values) => values,
            Err(cause) => return Err(ShapingError::Filter { cause, missing_keys: report.missing_keys }),
        };
        let mut label = result.label.clone();
        label.source = Some(filter.clone());
        label.coverage = label.coverage.map(Coverage::computed);
        label.add(body.repair().map(Note::Repaired));
        label.add(values.is_empty().then_some(Note::NoOutput));
        label.add(report.missing_keys.into_iter().map(Note::MissingKey));
        let unquoted = |json: &String| serde_json::from_str(json).unwrap_or_else(|_| json.clone()) + "\n";
        let content = match shaping.output {
            Output::Raw => Content::made(values.iter().map(unquoted).collect(), Media::Text),
            _ => Content::of_values(values),
        };
        let body = content.parse();
        self.output(&Labelled { label, content: &content, body: body.as_ref(), handle: None, entry: None }, shaping)
            .await
    }

    /// Saves the body, passes it on raw, or renders it.
    async fn output(&mut self, result: &Labelled<'_>, shaping: &Shaping) -> Result<Reply, ShapingError> {
        let (label, Content { raw, media_type, .. }) = (&result.label, result.content);
        if let Some(path) = &shaping.save {
            if !shaping.caller_saves {
                Files::for_saving(settings_for(&self.context.registry, label)).write(path, raw)?;
            }
            let text = label.heading(&format!("saved {} bytes of {media_type} to {path}", raw.len()), shaping);
            return Ok(Reply {
                attachment: shaping.caller_saves.then(|| Attachment::Raw(raw.clone())),
                ..Reply::ok(text)
            });
        }
        if shaping.output == Output::Raw {
            return Ok(Reply {
                attachment: Some(Attachment::Raw(raw.clone())),
                remarks: label.notes(),
                ..Reply::ok("")
            });
        }
        let handle = result.handle.clone().unwrap_or_else(apilens_store::new_handle);
        let body = match result.body {
            _ if raw.is_empty() && shaping.output == Output::View => return Ok(Reply::ok(label.heading("", shaping))),
            _ if raw.is_empty() => &Body::parse("null", Media::Json),
            Some(body) => body,
            None => return self.refer_to(result, shaping, handle).await,
        };
        // A body this large cannot fit, so it is written out while its view is being made.
        let is_large = raw.len() > CERTAINLY_CUT_BYTES && shaping.output == Output::View;
        let context = self.context;
        let early = async { if is_large { Some(self.keep(result, handle.clone()).await) } else { None } };
        let (early, view) = tokio::join!(biased; early, async { result.render(context, body, shaping, &handle) });
        let mut view = match view {
            Ok(view) => view,
            Err(error) => {
                // The values of the known fields come with the error, and may name the handle.
                let kept = match early {
                    None if error.shown().is_some_and(|shown| shown.truncated) => Some(self.keep(result, handle).await),
                    kept => kept,
                };
                let unstored = kept.and_then(Result::err).and_then(|_| result.render(context, body, shaping, "").err());
                return Err(unstored.unwrap_or(error).into());
            }
        };
        self.trace.call.over_budget = view.over_budget;
        let kept = match early {
            None if view.truncated => Some(self.keep(result, handle).await),
            kept => kept,
        };
        if let Some(Err(error)) = kept {
            tracing::warn!("a result was not stored: {error}");
            let mut unstored = result.clone();
            unstored.label.add([Note::NotStored { has_written: self.has_written(result) }]);
            view = unstored.render(context, body, shaping, "")?;
        }
        Ok(Reply { remarks: view.remarks, ..Reply::ok(view.text) })
    }

    /// Bytes that are not text are stored, and only named.
    async fn refer_to(
        &mut self,
        result: &Labelled<'_>,
        shaping: &Shaping,
        handle: String,
    ) -> Result<Reply, ShapingError> {
        let (label, media_type, size) = (&result.label, result.content.media_type.clone(), result.content.raw.len());
        let handle = match self.keep(result, handle).await {
            Ok(handle) => handle,
            Err(cause) => return Err(ShapingError::NotStored { size, media_type, cause }),
        };
        let text = if shaping.output == Output::Json {
            let (status, notes, headers) = (&label.status, label.notes(), label.headers());
            json!({"status": status, "notes": notes, "headers": headers, "media_type": media_type, "size": size, "result": handle}).to_string()
        } else {
            let mut line = format!("{media_type}, {size} bytes, not text · result {handle}");
            if is_viewable(&media_type, size) {
                line += &format!(" · {READ} shows it");
            }
            if settings_for(&self.context.registry, label).files.is_some() {
                line += &format!(" · {READ} save=PATH keeps it");
            }
            label.heading(&line, shaping)
        };
        Ok(Reply { attachment: Some(Attachment::Stored { handle, media_type, size }), ..Reply::ok(text) })
    }

    /// Stores the body under `handle`, unless it came from the store.
    async fn keep(&mut self, result: &Labelled<'_>, handle: String) -> Result<String, apilens_store::Error> {
        if result.handle.is_none() {
            store(self.context, &handle, &result.label, result.content).await?;
        }
        self.trace.call.result = Some(handle.clone());
        Ok(handle)
    }
}
