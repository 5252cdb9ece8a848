//! Follows pages and joins their records.

use std::collections::HashSet;

use apilens_shape::Media;
use reqwest::StatusCode;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::next::{Next, Step};
use super::progress::Progress;
use super::signs::is_blank;
use super::{Ending, More, Page, Role, folded};
use crate::call::send::Line;
use crate::call::{Content, Fetched};

const MAX_PAGES: usize = 1000;

/// A walk through a collection.
struct Walk<'e> {
    /// The latest.
    page: Page<'e>,
    contents: Vec<Content>,
    received: usize,
    progress: Progress,
    /// Where the records are, once a page has had any.
    path: Option<String>,
    /// The latest page's.
    envelope: Value,
    /// Hashes of the requests and of the pages' records. Envelopes hold request ids and times.
    seen: HashSet<u64>,
}

/// Why a walk ends before its pages do.
enum Halt {
    Repeats,
    Failed(String),
}

/// Follows up to `limit` pages, of which `page` and `first` are the first. A failure midway keeps what there is.
pub(crate) async fn follow(
    line: &mut Line<'_>,
    page: Page<'_>,
    status: StatusCode,
    first: Content,
    limit: usize,
) -> Fetched<'static> {
    let mut walk = Walk {
        seen: HashSet::from([xxh3_64(page.request.to_text().as_bytes())]),
        page,
        contents: vec![],
        received: first.raw.len(),
        progress: Progress::default(),
        path: None,
        envelope: Value::Null,
    };
    let body = first.parse();
    let Some(part) = body.as_ref().and_then(|body| walk.page.first_part(body)) else {
        let notes = vec!["no pages were followed: this is not a list".into()];
        return Fetched::made(Some(status), first.clone(), walk.received, notes, Ending::default());
    };
    walk.seen.insert(xxh3_64(part.records.as_bytes()));
    let mut next = walk.take(part, &first);
    drop(body);

    let mut halt = None;
    while let Next::Step(step) = &next
        && walk.contents.len() < limit.min(MAX_PAGES)
        && halt.is_none()
    {
        match walk.advance(line, step).await {
            Ok(following) => next = following,
            Err(cause) => halt = Some(cause),
        }
    }
    let (ending, received) = (walk.ending(&next, halt), walk.received);
    let (content, ending) = match walk.joined() {
        Some(content) => (content, ending),
        None => {
            let notes = vec!["only the first page: the others have another shape".into()];
            (first, Ending { more: More::Yes, notes, ..Ending::default() })
        }
    };
    Fetched::made(Some(status), content, received, vec![], ending)
}

impl Walk<'_> {
    /// Keeps the latest page's body, and tells what follows it.
    fn take(&mut self, part: apilens_shape::Page, content: &Content) -> Next {
        let next = self.page.next(&part, &mut self.progress);
        self.path = self.path.take().or(part.path.filter(|_| part.list.len > 0));
        self.envelope = part.list.envelope;
        self.contents.push(content.clone());
        next
    }

    async fn advance(&mut self, line: &mut Line<'_>, step: &Step) -> Result<Next, Halt> {
        let entry = self.page.entry;
        let (bound, request) = self.page.after(step, &line.proof).map_err(|fault| Halt::Failed(fault.message))?;
        if !self.seen.insert(xxh3_64(request.to_text().as_bytes())) {
            return Err(Halt::Repeats);
        }
        let response = line.send(&request, self.received).await.map_err(|fault| Halt::Failed(fault.message))?;
        if let Some(fault) = &response.cut_short {
            return Err(Halt::Failed(fault.clone()));
        }
        match response.status {
            StatusCode::NO_CONTENT => return Ok(Next::Stop(More::No)),
            // A guess at a page past the last.
            StatusCode::NOT_FOUND | StatusCode::RANGE_NOT_SATISFIABLE if !step.is_certain => {
                return Ok(Next::Stop(More::No));
            }
            status if !status.is_success() => return Err(Halt::Failed(status.to_string())),
            _ if response.body.is_empty() && !step.is_certain => return Ok(Next::Stop(More::No)),
            _ => {}
        }
        let content = Content::decode(&response, &line.proof.redactor);
        let body = content.parse();
        let part = body.as_ref().and_then(|body| match &self.path {
            Some(path) => body.page_at(path),
            None => body.page(|| true),
        });
        let Some(part) = part.filter(|part| !self.is_refusal(part)) else {
            return Err(Halt::Failed(format!("it is not a list: {}", content.opening())));
        };
        if part.list.len > 0 && !self.seen.insert(xxh3_64(part.records.as_bytes())) {
            return Err(Halt::Repeats);
        }
        self.received += content.raw.len();
        self.page = Page::new(entry, bound, request, &response);
        Ok(self.take(part, &content))
    }

    /// Some APIs leave the records' key out of a page that has none, and some answer an error with 200.
    fn is_refusal(&self, part: &apilens_shape::Page) -> bool {
        let mut members = part.list.envelope.as_object().into_iter().flatten();
        let is_empty = |value: &Value| is_blank(value) || value.as_array().is_some_and(Vec::is_empty);
        part.list.len == 0
            && members.any(|(key, value)| {
                let name = folded(key);
                let is_foreign = part.path.is_none() && self.envelope.get(key).is_none() && Role::of(key, "").is_none();
                (name.starts_with("error") || is_foreign) && !is_empty(value)
                    || matches!(&*name, "ok" | "success") && value == false
            })
    }

    fn ending(&self, next: &Next, halt: Option<Halt>) -> Ending {
        let count = self.contents.len();
        let mut ending = self.progress.ending(next, true);
        let note = match halt {
            Some(Halt::Repeats) => {
                (ending.more, ending.hint) = (More::Yes, None);
                format!("stopped after page {count}: the API repeats itself, so the end was not seen")
            }
            Some(Halt::Failed(fault)) => {
                format!("stopped: page {} failed ({})", count + 1, apilens_shape::clip(&fault, 60))
            }
            None => {
                let state = match ending.more {
                    More::No => "reached the end",
                    More::Maybe => "perhaps not the end",
                    More::Yes => "not the end",
                };
                format!("{count} page{}, {state}", if count == 1 { "" } else { "s" })
            }
        };
        Ending { notes: vec![note], ..ending }
    }

    fn joined(&self) -> Option<Content> {
        if let [only] = &self.contents[..] {
            return Some(only.clone());
        }
        let bodies: Vec<_> = self.contents.iter().filter_map(Content::parse).collect();
        apilens_shape::join(&bodies).map(|json| Content::made(json, Media::Json))
    }
}
