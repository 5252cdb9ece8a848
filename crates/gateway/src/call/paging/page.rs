//! One page: how it was asked for, and the headers that came with it.

use apilens_shape::Body;
use apilens_spec::Argument;
use reqwest::header::HeaderMap;
use url::Url;

use super::controls::rule;
use super::next::Step;
use super::progress::Progress;
use super::{Controls, Ending, More};
use crate::Entry;
use crate::bind::{self, Bound, scalar};
use crate::error::Fault;
use crate::wire::{Proof, Request, Response};

const TELLING_HEADERS: [&str; 9] =
    ["link", "next", "total", "count", "page", "more", "cursor", "continuation", "range"];

/// A request for a page, and what its response said beside the body.
pub(crate) struct Page<'e> {
    pub(super) entry: &'e Entry,
    pub(super) bound: Bound,
    pub(super) request: Request,
    /// After redirects.
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
}

impl<'e> Page<'e> {
    pub fn new(entry: &'e Entry, bound: Bound, request: Request, response: &Response) -> Self {
        let named = rule(entry).and_then(|rule| rule.from.as_deref()).unwrap_or("");
        let is_telling =
            |name: &str| name.eq_ignore_ascii_case(named) || TELLING_HEADERS.iter().any(|word| name.contains(word));
        let headers = response.headers.iter().filter(|(name, _)| is_telling(name.as_str()));
        let headers = headers.map(|(name, value)| (name.clone(), value.clone())).collect();
        Self { entry, bound, request, url: response.url.clone(), headers }
    }

    /// How much of its collection `body` holds, when no further page is fetched.
    pub fn ending(&self, body: &Body) -> Ending {
        let Some(part) = self.first_part(body) else { return Ending::default() };
        let mut progress = Progress::default();
        let next = self.next(&part, &mut progress);
        let ending = progress.ending(&next, self.entry.is_read);
        match ending.more {
            More::No if !part.is_list => Ending::default(),
            _ => ending,
        }
    }

    /// A body that does not look like a list is a page only where the operation is known to have pages.
    pub(super) fn first_part<'b>(&self, body: &'b Body) -> Option<apilens_shape::Page<'b>> {
        body.page(|| Controls::of_entry(self.entry).can_turn() || rule(self.entry).is_some())
    }

    /// The number that was sent for an argument.
    pub(super) fn sent_number(&self, argument: Option<&Argument>) -> Option<u64> {
        scalar(self.bound.get(argument?)?).parse().ok()
    }

    /// The request for the page that `step` leads to.
    pub(super) fn after(&self, step: &Step, proof: &Proof) -> Result<(Bound, Request), Fault> {
        let mut bound = self.bound.clone();
        for argument in &self.entry.operation().arguments {
            if let Some((_, value)) = step.changes.iter().find(|(name, _)| *name == argument.name) {
                bound.set(argument, value.clone());
            }
        }
        let request = match step.link.clone() {
            Some(mut link) => {
                proof.clean(&mut link);
                self.request.clone().moved_to(link, proof)
            }
            None => bind::request(self.entry, &bound)?.0,
        };
        Ok((bound, request))
    }
}
