//! Gets an operation's whole answer, over as many pages as were asked for.

use std::collections::HashSet;

use apilens_shape::{Body, Media};
use apilens_spec::SchemeKind;
use reqwest::header::{LOCATION, RETRY_AFTER, SET_COOKIE};
use reqwest::{Method, StatusCode};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::paging::{self, Page, Progress, Step};
use super::send::Line;
use super::{Content, Ending, More, Scope};
use crate::Entry;
use crate::bind::{self, Bound};
use crate::error::Fault;
use crate::wire::{Request, Response};

const MAX_PAGES: usize = 1000;

/// An answer before it is shaped.
pub(crate) struct Fetched<'e> {
    /// `None` for what a script returned.
    pub status: Option<StatusCode>,
    pub content: Content,
    /// Bytes from the API, over all pages.
    pub received: usize,
    pub notes: Vec<String>,
    extent: Extent<'e>,
}

enum Extent<'e> {
    /// Worked out when the body is parsed for showing, so that a large one is parsed once.
    OnePage(Box<Page<'e>>),
    Known(Ending),
}

impl Fetched<'_> {
    pub fn made(
        status: Option<StatusCode>,
        content: Content,
        received: usize,
        notes: Vec<String>,
        ending: Ending,
    ) -> Self {
        Self { status, content, received, notes, extent: Extent::Known(ending) }
    }

    /// A redirect that was not followed is one too, unless it may be a write's way of saying that it is done.
    pub fn is_failure(&self) -> bool {
        self.status.is_some_and(|status| !status.is_success() && ![302, 303, 304].contains(&status.as_u16()))
    }

    /// How much of its collection the answer holds. `body` is its content, parsed.
    pub fn ending(&self, body: Option<&Body>) -> Ending {
        match &self.extent {
            Extent::Known(ending) => ending.clone(),
            Extent::OnePage(page) => {
                let list = body.filter(|_| !self.is_failure()).and_then(Body::list);
                let mut progress = Progress::default();
                let ending = list
                    .map(|list| (page.next(&list, &mut progress), progress))
                    .map(|(next, progress)| progress.ending(next.as_ref(), page));
                ending.unwrap_or_default()
            }
        }
    }

    /// The status and the start of the body, for a script or a view that cannot go on.
    pub fn failure(&self, name: &str) -> Fault {
        let status = self.status.map(|status| status.to_string()).unwrap_or_default();
        let body = self.content.media.map(|_| String::from_utf8_lossy(&self.content.bytes)).unwrap_or_default();
        let message = format!("{name} answered {status} {} {}", self.notes.join("; "), apilens_shape::clip(&body, 200));
        Fault { outcome: apilens_store::Outcome::ApiError, message: message.replace("  ", " ").trim().into() }
    }
}

impl Scope<'_> {
    fn prepare(&self, entry: &Entry, arguments: &Map<String, Value>) -> Result<(Bound, Request), Fault> {
        if !entry.is_read {
            bind::refuse_marks(&entry.name, arguments)?;
        }
        let mut bound = bind::bind(&entry.name, entry.operation(), arguments, &entry.api.options)?;
        paging::cap_page_size(entry, &mut bound);
        let (request, path) = bind::request(entry, &bound)?;
        match self.registry.stricter_match(entry, &path) {
            Some(other) => Err(Fault::refused(format!(
                "{} was not called: these values address {} instead.",
                entry.name,
                other.head().route()
            ))),
            None => Ok((bound, request)),
        }
    }

    /// The request that would be sent, with its secrets hidden.
    pub(super) async fn dry_run(&self, entry: &Entry, arguments: &Map<String, Value>) -> Result<String, Fault> {
        let (entry, arguments) = match &entry.view {
            Some(view) => view.inner_call(&self.registry, entry, arguments)?,
            None => (entry, arguments.clone()),
        };
        let (_, request) = self.prepare(entry, &arguments)?;
        Ok(Line::open(self, entry, &request).await?.proof.show(&request))
    }

    pub(crate) async fn fetch<'e>(
        &self,
        entry: &'e Entry,
        arguments: &Map<String, Value>,
        pages: usize,
    ) -> Result<Fetched<'e>, Fault> {
        let (mut bound, request) = self.prepare(entry, arguments)?;
        let mut line = Line::open(self, entry, &request).await?;
        if entry.api.options.confirm && !entry.is_read {
            line.confirm(&request).await?;
        }
        let response = line.send(&request, entry.api.options.response_limit()).await?;
        let content = Content::decode(&response, &line.proof.redactor);
        let mut notes = std::mem::take(&mut bound.notes);
        notes.extend(
            self.notes(entry, &request, &response).iter().map(|note| line.proof.redactor.text(note).into_owned()),
        );
        if pages > 1 && !entry.is_read {
            notes.push("sent once: only reads are paged".into());
        }
        let page = Page::new(entry, bound, request, &response, &line.proof);
        let (status, received) = (Some(response.status), response.body.len());
        let extent = match response.cut_short {
            Some(_) if entry.is_read => Extent::Known(Ending { more: More::Yes, ..Ending::default() }),
            _ if pages > 1 && entry.is_read && response.status.is_success() => {
                let (content, received, ending) = follow(&mut line, page, content, pages.min(MAX_PAGES)).await;
                return Ok(Fetched::made(status, content, received, notes, ending));
            }
            _ => Extent::OnePage(page.into()),
        };
        Ok(Fetched { status, content, received, notes, extent })
    }

    /// What the headers say that the body does not.
    fn notes(&self, entry: &Entry, request: &Request, response: &Response) -> Vec<String> {
        let header = |label: &str, name| response.header(name).map(|value| format!("{label}: {value}"));
        let mut notes: Vec<_> =
            [header("Location", LOCATION), header("Retry-After", RETRY_AFTER)].into_iter().flatten().collect();
        notes.extend(response.cut_short.as_ref().map(|fault| format!("incomplete: {fault}")));
        if matches!(request.method, Method::HEAD | Method::OPTIONS) {
            let headers =
                response.headers.iter().filter(|(name, _)| ![SET_COOKIE, LOCATION, RETRY_AFTER].contains(name));
            notes.extend(headers.map(|(name, value)| format!("{name}: {}", String::from_utf8_lossy(value.as_bytes()))));
        }
        let takes_login =
            || entry.api.catalog.outline().schemes.iter().any(|scheme| matches!(scheme.kind, SchemeKind::OAuth { .. }));
        match response.status.as_u16() {
            301 | 302 | 502 | 504 if !entry.is_read => {
                notes.push("the outcome is unknown: check whether it took effect before you repeat it".into())
            }
            401 if self.caller.credentials.is_empty()
                && !entry.api.credentials.has_authorization()
                && (takes_login() || entry.api.options.oauth_client_id.is_some()) =>
            {
                notes.push(self.login_advice(entry));
            }
            _ => {}
        }
        notes
    }
}

/// Follows up to `limit` pages and joins their records. A failure midway keeps what there is.
async fn follow(line: &mut Line<'_>, mut page: Page<'_>, first: Content, limit: usize) -> (Content, usize, Ending) {
    let mut received = first.raw.len();
    let Some(mut list) = first.parse().and_then(|body| body.list()) else {
        return (first, received, Ending::default());
    };
    let mut seen = HashSet::from([page.fingerprint(), records_fingerprint(&list)]);
    let mut contents = vec![first];
    let mut progress = Progress::default();
    let (next, stop) = loop {
        let next = page.next(&list, &mut progress);
        let Some(step) = next.as_ref().filter(|_| contents.len() < limit) else { break (next, None) };
        let room = page.entry.api.options.response_limit().saturating_sub(received);
        match next_page(line, &page, step, room).await {
            Ok((following, content, records)) => {
                if !seen.insert(following.fingerprint())
                    || records.len > 0 && !seen.insert(records_fingerprint(&records))
                {
                    progress.is_stuck = true;
                    break (
                        None,
                        Some(format!(
                            "stopped after page {}: the API repeats itself, so the end was not seen",
                            contents.len()
                        )),
                    );
                }
                received += content.raw.len();
                contents.push(content);
                (page, list) = (following, records);
            }
            Err(fault) => {
                break (
                    next,
                    Some(format!("stopped: page {} failed ({})", contents.len() + 1, apilens_shape::clip(&fault, 60))),
                );
            }
        }
    };
    let mut ending = progress.ending(next.as_ref(), &page);
    let count = contents.len();
    let state = match ending.more {
        More::No => "reached the end",
        More::Maybe | More::Yes => "not the end",
    };
    ending
        .notes
        .insert(0, stop.unwrap_or_else(|| format!("{count} page{}, {state}", if count == 1 { "" } else { "s" })));
    let joined =
        (count > 1).then(|| apilens_shape::join(&contents.iter().filter_map(Content::parse).collect::<Vec<_>>()));
    let content = match joined {
        Some(Some(json)) => Content::made(json, Media::Json),
        Some(None) => {
            ending = Ending {
                more: More::Yes,
                notes: vec!["only the first page: the others have another shape".into()],
                ..Ending::default()
            };
            contents.swap_remove(0)
        }
        None => contents.swap_remove(0),
    };
    (content, received, ending)
}

async fn next_page<'e>(
    line: &mut Line<'_>,
    page: &Page<'e>,
    step: &Step,
    room: usize,
) -> Result<(Page<'e>, Content, apilens_shape::List), String> {
    let (bound, request) = page.after(step, &line.proof).map_err(|fault| fault.message)?;
    let response = line.send(&request, room).await.map_err(|fault| fault.message)?;
    if !response.status.is_success() || response.cut_short.is_some() {
        return Err(response.cut_short.unwrap_or_else(|| response.status.to_string()));
    }
    let content = Content::decode(&response, &line.proof.redactor);
    let list =
        content.parse().and_then(|body| body.list()).or_else(|| without_records(&content)).ok_or("it is not a list")?;
    Ok((Page::new(page.entry, bound, request, &response, &line.proof), content, list))
}

/// Some APIs leave the records' key out of a page that has none.
fn without_records(content: &Content) -> Option<apilens_shape::List> {
    let envelope: Value = serde_json::from_slice(&content.bytes).ok()?;
    let is_refusal = ["error", "errors"].iter().any(|key| !envelope[key].is_null()) || envelope["ok"] == false;
    (envelope.is_object() && !is_refusal).then_some(apilens_shape::List { len: 0, last: None, envelope, total: None })
}

/// Envelopes hold request ids and times, so a repeated page is known by its last record and its length.
fn records_fingerprint(list: &apilens_shape::List) -> u64 {
    xxh3_64(format!("{} {:?}", list.len, list.last).as_bytes())
}
