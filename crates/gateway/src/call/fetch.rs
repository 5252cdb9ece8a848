//! Gets an operation's whole answer, over as many pages as were asked for.

use apilens_shape::Body;
use apilens_spec::SchemeKind;
use reqwest::header::{LOCATION, RETRY_AFTER, SET_COOKIE};
use reqwest::{Method, StatusCode};
use serde_json::{Map, Value};

use super::paging::{self, Page};
use super::send::Line;
use super::{Content, Ending, More, Scope};
use crate::Entry;
use crate::bind::{self, Bound};
use crate::error::Fault;
use crate::wire::{Request, Response};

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
    /// An answer whose ending is already known.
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
                body.filter(|_| !self.is_failure()).map(|body| page.ending(body)).unwrap_or_default()
            }
        }
    }

    /// The status and the start of the body, for a script or a view that cannot go on.
    pub fn failure(&self, name: &str) -> Fault {
        let status = self.status.map(|status| status.to_string()).unwrap_or_default();
        let message = format!("{name} answered {status} {} {}", self.notes.join("; "), self.content.opening());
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

    /// The one way to an API.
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
        let response = line.send(&request, 0).await?;
        let content = Content::decode(&response, &line.proof.redactor);
        let mut notes = std::mem::take(&mut bound.notes);
        notes.extend(self.notes(entry, &request, &response));
        if pages > 1 && !entry.is_read {
            notes.push("sent once: only reads are paged".into());
        }
        let page = Page::new(entry, bound, request, &response);
        let (status, received) = (Some(response.status), response.body.len());
        let extent = match response.cut_short {
            Some(_) if entry.is_read => Extent::Known(Ending { more: More::Yes, ..Ending::default() }),
            _ if pages > 1 && entry.is_read && response.status.is_success() => {
                let mut followed = paging::follow(&mut line, page, response.status, content, pages).await;
                followed.notes.splice(..0, notes);
                return Ok(followed);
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
