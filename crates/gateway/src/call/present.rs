//! Turns a body into a reply: filtered, fitted to the budget, and stored when anything was left out.

use apilens_shape::{Body, Format, Media, View};
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::{Content, Ending, Fetched, Output, Scope, Shaping, Trace, hints};
use crate::bind::Files;
use crate::error::Fault;
use crate::tools::names;
use crate::{Attachment, Entry, Reply};

const CERTAINLY_CUT_BYTES: usize = 128 << 10;

/// What is said of a body.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Label {
    pub status: String,
    pub notes: Vec<String>,
    pub total: Option<u64>,
    /// The warning for output that no longer shows which rows there were.
    pub partiality: Option<String>,
    /// Whose settings apply to it.
    pub api: Option<String>,
}

/// All that is stored beside a body.
#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    pub label: Label,
    pub media: Option<Media>,
    pub media_type: String,
    pub charset: Option<String>,
}

/// A body to show, and what is said of it.
#[derive(Clone)]
pub(super) struct Subject<'a> {
    pub label: Label,
    pub content: &'a Content,
    /// `None` for bytes that are not text.
    pub body: Option<&'a Body<'a>>,
    /// Set once it is stored.
    pub handle: Option<String>,
    /// For its response schema.
    pub entry: Option<&'a Entry>,
}

impl<'a> Subject<'a> {
    pub fn new(fetched: &'a Fetched, body: Option<&'a Body<'a>>, ending: Ending, entry: Option<&'a Entry>) -> Self {
        let label = Label {
            status: fetched.status.map_or_else(
                || "OK".into(),
                |status| format!("{} {}", status.as_u16(), status.canonical_reason().unwrap_or("")).trim().into(),
            ),
            partiality: ending.partiality(),
            notes: fetched.notes.iter().cloned().chain(ending.notes).chain(ending.hint).collect(),
            total: ending.total,
            api: entry.map(|entry| entry.api.name.clone()),
        };
        Self { label, content: &fetched.content, body, handle: None, entry }
    }

    /// The status line with the notes below it.
    fn heading(&self, more: &str, shaping: &Shaping) -> String {
        let first =
            [&*self.label.status, more].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ");
        let lines = [first].into_iter().chain(self.label.notes.iter().map(|note| apilens_spec::prose::one_line(note)));
        apilens_shape::clip(&lines.collect::<Vec<_>>().join("\n"), shaping.budget.unwrap_or(super::MESSAGE_BUDGET))
            .into()
    }

    fn render(&self, body: &Body, shaping: &Shaping, handle: &str) -> Result<View, apilens_shape::Error> {
        let hints = || self.entry.map(|entry| hints::hints(entry.operation())).unwrap_or_default();
        let request = apilens_shape::Request {
            status: &self.label.status,
            notes: &self.label.notes,
            handle,
            budget: shaping.budget,
            fields: &shaping.fields,
            offset: shaping.offset,
            total: self.label.total,
            hints: Some(&hints),
        };
        match shaping.output {
            Output::View | Output::Raw => apilens_shape::view(body, &request),
            Output::Json => apilens_shape::export(body, &request, Format::Json),
            Output::Csv => apilens_shape::export(body, &request, Format::Csv),
        }
    }
}

impl Scope<'_> {
    /// A fault in the shaping loses nothing: a read's body is stored for another try, and a write still shows as done.
    pub(super) async fn present(
        &self,
        mut subject: Subject<'_>,
        shaping: &Shaping,
        trace: &mut Trace,
    ) -> Result<Reply, Fault> {
        let fault = match self.shape(&subject, shaping, trace).await {
            Ok(reply) => return Ok(reply),
            Err(fault) => fault,
        };
        if !self.has_written(&subject) {
            let handle = if subject.handle.is_some() {
                None
            } else {
                self.keep(&subject, apilens_store::new_handle(), trace).await.ok()
            };
            let opening = handle
                .map(|handle| format!("{} · result {handle} (try again with {})\n", subject.label.status, names::READ));
            return Err(Fault::arguments(format!("{}{fault}", opening.unwrap_or_default())));
        }
        subject
            .label
            .notes
            .push(format!("the call succeeded, so do not repeat it; but {}", apilens_shape::clip(&fault, 150)));
        let plain = Shaping { budget: shaping.budget, output: shaping.output, ..Shaping::default() };
        let shown = self.shape(&subject, &plain, trace).await;
        Ok(shown.unwrap_or_else(|_| Reply::ok(subject.heading("", shaping))))
    }

    fn has_written(&self, subject: &Subject) -> bool {
        !self.writes().is_empty() || subject.entry.is_some_and(|entry| !entry.is_read)
    }

    /// Applies `jq`, if there is one, before the output.
    async fn shape(&self, subject: &Subject<'_>, shaping: &Shaping, trace: &mut Trace) -> Result<Reply, String> {
        let Some(filter) = shaping.jq.as_ref().filter(|_| !subject.content.bytes.is_empty()) else {
            return self.output(subject, shaping, trace).await;
        };
        let body = subject.body.ok_or_else(|| format!("jq needs text, and this is {}", subject.content.media_type))?;
        let values = self
            .gateway
            .environment
            .workers
            .jq(filter, &body.json(), &Map::new())
            .await
            .map_err(|error| error.to_string())?;
        let mut label = Label { total: None, ..subject.label.clone() };
        let is_said = label.notes.iter().any(|note| note.contains("partial: "));
        let warnings =
            [label.partiality.take().filter(|_| !is_said), values.is_empty().then(|| "jq gave no output".into())];
        label.notes.splice(..0, warnings.into_iter().flatten());
        let content = match shaping.output {
            Output::Raw => Content::made(
                values.iter().map(|json| serde_json::from_str(json).unwrap_or_else(|_| json.clone()) + "\n").collect(),
                Media::Text,
            ),
            _ => Content::of_values(values),
        };
        let body = content.parse();
        self.output(
            &Subject { label, content: &content, body: body.as_ref(), handle: None, entry: None },
            shaping,
            trace,
        )
        .await
    }

    /// Saves the body, passes it on raw, or renders it.
    async fn output(&self, subject: &Subject<'_>, shaping: &Shaping, trace: &mut Trace) -> Result<Reply, String> {
        let Content { raw, media_type, .. } = subject.content;
        if let Some(path) = &shaping.save {
            Files::new(self.options_for(&subject.label)).write(path, raw)?;
            return Ok(Reply::ok(
                subject.heading(&format!("saved {} bytes of {media_type} to {path}", raw.len()), shaping),
            ));
        }
        if shaping.output == Output::Raw {
            return Ok(Reply {
                attachment: Some(Attachment::Raw(raw.clone())),
                remarks: subject.label.notes.clone(),
                ..Reply::ok("")
            });
        }
        let handle = subject.handle.clone().unwrap_or_else(apilens_store::new_handle);
        let body = match subject.body {
            _ if raw.is_empty() && shaping.output == Output::View => {
                return Ok(Reply::ok(subject.heading("", shaping)));
            }
            None if !raw.is_empty() => return self.reference(subject, shaping, handle, trace).await,
            Some(body) if !raw.is_empty() => body,
            _ => &Body::parse("null", Media::Json),
        };
        // A body this large cannot fit, so it is written out while its view is being made.
        let is_large = raw.len() > CERTAINLY_CUT_BYTES && shaping.output == Output::View;
        let early = async { if is_large { Some(self.keep(subject, handle.clone(), trace).await) } else { None } };
        let (early, view) = tokio::join!(biased; early, async { subject.render(body, shaping, &handle) });
        let mut view = view.map_err(|error| error.to_string())?;
        trace.call.over_budget = view.over_budget;
        let kept = match early {
            None if view.truncated => Some(self.keep(subject, handle, trace).await),
            kept => kept,
        };
        if let Some(Err(error)) = kept {
            tracing::warn!("a result was not stored: {error}");
            let way =
                if self.has_written(subject) { "do not repeat the write" } else { "call again with fields or jq" };
            let mut subject = subject.clone();
            subject.label.notes.insert(0, format!("{} cannot show the rest; {way}", names::READ));
            view = subject.render(body, shaping, "not stored").map_err(|error| error.to_string())?;
        }
        Ok(Reply { remarks: view.remarks, ..Reply::ok(view.text) })
    }

    /// Bytes that are not text are stored, and only named.
    async fn reference(
        &self,
        subject: &Subject<'_>,
        shaping: &Shaping,
        handle: String,
        trace: &mut Trace,
    ) -> Result<Reply, String> {
        let (media_type, size) = (subject.content.media_type.clone(), subject.content.raw.len());
        let handle = self
            .keep(subject, handle, trace)
            .await
            .map_err(|error| format!("{size} bytes of {media_type} could not be stored: {error}"))?;
        let text = if shaping.output == Output::Json {
            json!({"status": subject.label.status, "media_type": media_type, "size": size, "result": handle})
                .to_string()
        } else {
            let mut line = format!("{media_type}, {size} bytes, not text · result {handle}");
            if super::read::is_viewable(&media_type, size) {
                line += &format!(" · {} shows it", names::READ);
            }
            if self.options_for(&subject.label).files.is_some() {
                line += &format!(" · {} save=PATH keeps it", names::READ);
            }
            subject.heading(&line, shaping)
        };
        Ok(Reply { attachment: Some(Attachment::Stored { handle, media_type, size }), ..Reply::ok(text) })
    }

    /// Stores the body under `handle`, unless it came from the store.
    async fn keep(
        &self,
        subject: &Subject<'_>,
        handle: String,
        trace: &mut Trace,
    ) -> Result<String, apilens_store::Error> {
        if subject.handle.is_none() {
            let Content { media, media_type, charset, .. } = subject.content.clone();
            let stored =
                Stored { label: subject.label.clone(), media, media_type, charset: Some(charset.name().into()) };
            let label = serde_json::to_string(&stored).unwrap_or_default();
            self.gateway.environment.store.put(&self.caller.id, &handle, label, subject.content.raw.clone()).await?;
        }
        trace.call.result = Some(handle.clone());
        Ok(handle)
    }

    pub(super) fn options_for(&self, label: &Label) -> &crate::Options {
        let api = self.registry.apis.iter().find(|api| Some(&api.name) == label.api.as_ref());
        api.map_or(self.options(), |api| &api.options)
    }
}
