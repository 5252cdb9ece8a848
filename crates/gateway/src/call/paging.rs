//! Decides whether a page has a next one, and how that is asked for.

use apilens_shape::List;
use apilens_spec::{Argument, Location, Operation, Place, Type};
use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::Value;
use url::Url;

use super::signs::{Controls, Signs, first_offset, first_page, is_blank, linked};
use crate::Entry;
use crate::bind::{self, Bound, scalar};
use crate::config::{PagingRule, PagingStyle};
use crate::error::Fault;
use crate::wire::{Proof, Request, Response};

/// How much of its collection an answer holds.
#[derive(Clone, Default)]
pub(crate) struct Ending {
    pub more: More,
    pub rows: Option<usize>,
    pub total: Option<u64>,
    pub notes: Vec<String>,
    /// Whether the first page was a later one.
    pub starts_late: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum More {
    #[default]
    No,
    Maybe,
    Yes,
}

impl Ending {
    /// A warning for output that no longer shows the rows, such as a count.
    pub fn partiality(&self) -> Option<String> {
        let rows = self.rows.map_or_else(|| "what was".into(), |rows| format!("the {rows} rows"));
        match (self.more, self.total.filter(|total| Some(*total as usize) > self.rows)) {
            (_, Some(total)) => Some(format!("partial: covers only {rows} fetched, of {total} in all")),
            (More::Maybe, None) if !self.starts_late => Some(format!("may be partial: covers {rows} fetched")),
            (More::No, None) if !self.starts_late => None,
            _ => Some(format!("partial: covers only {rows} fetched")),
        }
    }
}

/// The way to the next page.
pub(super) struct Step {
    style: PagingStyle,
    /// Followed in preference to `changes`, which then only tell the caller.
    link: Option<Url>,
    /// By the argument's name.
    changes: Vec<(String, Value)>,
    is_certain: bool,
}

/// What the pages so far have shown.
#[derive(Default)]
pub(super) struct Progress {
    pages: usize,
    rows: usize,
    longest_page: usize,
    total: Option<u64>,
    starts_late: bool,
    counts_from_zero: bool,
    /// An API keeps to one style, so where its sign is missing the pages have ended.
    style: Option<PagingStyle>,
    /// There is more, and no way to ask for it.
    pub is_stuck: bool,
}

impl Progress {
    pub fn ending(&self, next: Option<&Step>, page: &Page) -> Ending {
        let is_short_of_total = !self.starts_late && self.total.is_some_and(|total| total > self.rows as u64);
        let more = match next {
            Some(step) if !step.is_certain => More::Maybe,
            None if !self.is_stuck && !is_short_of_total => More::No,
            _ => More::Yes,
        };
        let how = |step: &Step| {
            let changes: Vec<_> = step.changes.iter().map(|(name, value)| format!("{name}={value}")).collect();
            match changes.is_empty() {
                false => Some(changes.join(" ")),
                true => page.entry.is_read.then(|| format!("pages={}", self.pages + 1)),
            }
        };
        let doubt = if more == More::Maybe { ", if any" } else { "" };
        let note = next.and_then(how).map(|how| format!("after row {}{doubt}: call again with {how}", self.rows));
        Ending {
            more,
            rows: Some(self.rows),
            total: self.total,
            notes: note.into_iter().collect(),
            starts_late: self.starts_late,
        }
    }
}

/// One page: how it was asked for, and the headers that came with it.
pub(super) struct Page<'e> {
    pub entry: &'e Entry,
    bound: Bound,
    request: Request,
    url: Url,
    headers: HeaderMap,
}

impl<'e> Page<'e> {
    pub fn new(entry: &'e Entry, bound: Bound, request: Request, response: &Response, proof: &Proof) -> Self {
        let rule_header = rule(entry).and_then(|rule| rule.from.as_deref()).unwrap_or("");
        let is_telling = |name: &str| {
            name.eq_ignore_ascii_case(rule_header)
                || ["link", "next", "total", "count", "page", "more", "cursor", "continuation", "range"]
                    .iter()
                    .any(|word| name.contains(word))
        };
        let hidden = |value: &HeaderValue| {
            HeaderValue::from_maybe_shared(proof.redactor.bytes(value.as_bytes().to_vec().into())).ok()
        };
        let mut headers = HeaderMap::new();
        for (name, value) in response.headers.iter().filter(|(name, _)| is_telling(name.as_str())) {
            hidden(value).map(|value| headers.append(name, value));
        }
        Self { entry, bound, request, url: response.url.clone(), headers }
    }

    pub fn fingerprint(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.request.to_text().as_bytes())
    }

    fn operation(&self) -> &'e Operation {
        self.entry.operation()
    }

    fn number(&self, argument: Option<&Argument>) -> Option<u64> {
        scalar(self.bound.get(argument?)?).parse().ok()
    }

    /// The request for the page that `step` leads to.
    pub fn after(&self, step: &Step, proof: &Proof) -> Result<(Bound, Request), Fault> {
        let mut bound = self.bound.clone();
        for (name, value) in &step.changes {
            self.operation()
                .arguments
                .iter()
                .filter(|one| one.name == *name)
                .for_each(|argument| bound.set(argument, value.clone()));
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

    pub fn next(&self, list: &List, progress: &mut Progress) -> Option<Step> {
        let (signs, controls) = (Signs::of(&list.envelope, &self.headers), controls(self.entry));
        if progress.pages == 0 {
            let cursor = controls
                .cursors
                .iter()
                .any(|cursor| self.bound.get(cursor).is_some_and(|value| !is_blank(value) && value != "*"));
            let is_later_page = self.number(controls.page).is_some_and(|page| page > first_page(controls.page));
            progress.starts_late = cursor
                || is_later_page
                || self.number(controls.offset).is_some_and(|offset| offset > first_offset(controls.offset));
            progress.counts_from_zero = signs.page_number() == Some(0);
            progress.style = rule(self.entry).map(|rule| rule.style);
        }
        progress.pages += 1;
        progress.rows += list.len;
        progress.longest_page = progress.longest_page.max(list.len);
        progress.total = signs.total().or(list.total).or(progress.total);

        let has_more = signs.has_more();
        let is_complete = !progress.starts_late
            && has_more.is_none()
            && signs.total().is_some_and(|total| total == progress.rows as u64);
        if has_more == Some(false) || is_complete || progress.style == Some(PagingStyle::None) {
            return None;
        }
        let may_be = |style| progress.style.is_none_or(|known| known == style);
        let step = (may_be(PagingStyle::Link).then(|| self.by_link(&signs, &controls)).flatten())
            .or_else(|| may_be(PagingStyle::Cursor).then(|| self.by_cursor(&signs, &controls))?)
            .or_else(|| {
                let is_asked = progress.style == Some(PagingStyle::LastId)
                    || may_be(PagingStyle::LastId) && has_more == Some(true);
                let key = rule(self.entry).and_then(|rule| rule.from.as_deref()).unwrap_or("id");
                let id =
                    key.split('.').try_fold(list.last.as_ref().filter(|_| is_asked)?, |value, key| value.get(key))?;
                Some(Step::setting(PagingStyle::LastId, controls.last_id?, id.clone(), has_more.is_some()))
            })
            .or_else(|| self.by_counting(list, &signs, &controls, progress).filter(|step| may_be(step.style)));
        progress.is_stuck = step.is_none() && list.len > 0 && signs.points_on();
        progress.style = step.as_ref().map(|step| step.style).or(progress.style);
        step
    }

    fn by_link(&self, signs: &Signs, controls: &Controls) -> Option<Step> {
        let stated =
            rule(self.entry).and_then(|rule| signs.at(rule.from.as_ref()?)?.as_str()).filter(|link| !link.is_empty());
        let link = self
            .url
            .join(stated.or_else(|| linked(&self.headers, "next").next()).or_else(|| signs.next_link())?)
            .ok()?;
        let asked: Vec<_> = self.request.url.query_pairs().collect();
        let changed = link.query_pairs().filter(|pair| !asked.contains(pair) && !pair.1.contains(crate::REDACTED));
        let argument = |name: &str| {
            let parameters = &self.operation().parameters;
            let is_it = |index: usize| parameters[index].location == Location::Query && parameters[index].name == name;
            self.operation().arguments.iter().find(|one| matches!(one.place, Place::Parameter(index) if is_it(index)))
        };
        let changes = changed.map(|(name, value)| {
            argument(&name).map(|argument| (argument.name.clone(), typed(argument, value.into())))
        });
        let changes: Vec<_> = changes.collect();
        // Pairs that no argument sets can be done without only beside a counter, which names the page by itself.
        let counts = |name: &String| controls.page.iter().chain(&controls.offset).any(|counter| counter.name == *name);
        let is_enough = changes.iter().all(Option::is_some) || changes.iter().flatten().any(|(name, _)| counts(name));
        let changes = changes.into_iter().flatten().filter(|_| is_enough).collect();
        Some(Step { style: PagingStyle::Link, link: Some(link), changes, is_certain: true })
    }

    fn by_cursor(&self, signs: &Signs, controls: &Controls) -> Option<Step> {
        let (argument, value) = match rule(self.entry).and_then(|rule| rule.from.as_ref()) {
            Some(path) => (*controls.cursors.first()?, signs.at(path).filter(|value| !is_blank(value))?),
            None => signs.cursors().find_map(|(key, value)| {
                let argument = controls.taker(key, value)?;
                // A bare `cursor` may only echo the one that was sent.
                let is_echo = self.bound.get(argument).is_some_and(|sent| scalar(sent) == scalar(value))
                    && !key.to_lowercase().contains("next");
                (!is_echo).then_some((argument, value))
            })?,
        };
        Some(Step::setting(PagingStyle::Cursor, argument, value.clone(), true))
    }

    fn by_counting(&self, list: &List, signs: &Signs, controls: &Controls, progress: &Progress) -> Option<Step> {
        let has_more = signs.has_more() == Some(true);
        let has_said_end = signs.says_no_next() || linked(&self.headers, "prev first last previous").next().is_some();
        if list.len == 0 || has_said_end && !has_more {
            return None;
        }
        let (len, rows) = (list.len as u64, progress.rows as u64);
        let size = self.number(controls.size).or_else(|| controls.size?.schema.default.as_ref()?.as_u64());
        let by_offset = controls.offset.filter(|_| {
            controls.page.is_none()
                || self.number(controls.offset).is_some()
                || progress.style == Some(PagingStyle::Offset)
        });
        let (style, argument, next, reached) = match by_offset {
            Some(argument) => {
                let next = self.number(by_offset).unwrap_or(first_offset(by_offset)).saturating_add(len);
                (PagingStyle::Offset, argument, next, next - first_offset(by_offset))
            }
            None => {
                let first = first_page(controls.page);
                let page = self.number(controls.page).or_else(|| signs.page_number()).unwrap_or(first);
                let ordinal = page.saturating_add(u64::from(first == 0 || page == 0 || progress.counts_from_zero));
                if !has_more
                    && signs.page_count().is_some_and(|count| {
                        ordinal >= count && (progress.starts_late || progress.total.is_none_or(|total| rows >= total))
                    })
                {
                    return None;
                }
                let before = if progress.starts_late {
                    ordinal.saturating_sub(1).saturating_mul(size.unwrap_or(progress.longest_page as u64))
                } else {
                    rows - len
                };
                (PagingStyle::Page, controls.page?, page.saturating_add(1), before.saturating_add(len))
            }
        };
        // A server may cap the size without saying so, and its caps are round numbers.
        let may_be_capped = len >= 10 && len.is_multiple_of(5) && self.number(controls.size).is_some();
        let is_short = list.len < progress.longest_page || size.is_some_and(|size| len < size) && !may_be_capped;
        // Without the size of the earlier pages, the rows before a later page are only a lower bound.
        let is_counted = style == PagingStyle::Offset || !progress.starts_late || size.is_some();
        let is_certain = has_more
            || signs.page_count().is_some()
            || is_counted && progress.total.is_some_and(|total| reached < total);
        let is_over = progress.total.map_or(is_short, |total| reached >= total);
        (is_certain || !is_over).then(|| Step::setting(style, argument, next.into(), is_certain))
    }
}

impl Step {
    fn setting(style: PagingStyle, argument: &Argument, value: Value, is_certain: bool) -> Self {
        Self { style, link: None, changes: vec![(argument.name.clone(), typed(argument, value))], is_certain }
    }
}

/// Digits as the type that the argument declares.
fn typed(argument: &Argument, value: Value) -> Value {
    match &value {
        Value::String(text) if argument.schema.is(Type::Integer) || argument.schema.is(Type::Number) => {
            text.parse().map_or(value, Value::Number)
        }
        Value::Number(number) if argument.schema.types == [Type::String] => number.to_string().into(),
        _ => value,
    }
}

fn rule(entry: &Entry) -> Option<&PagingRule> {
    entry.tuning.as_ref()?.paging.as_ref()
}

/// The paging arguments, with those that the operator named in place of those that were recognised.
fn controls(entry: &Entry) -> Controls<'_> {
    let mut controls = Controls::of(entry.operation());
    let Some(rule) = rule(entry) else { return controls };
    let named = |name: &Option<String>| {
        entry.operation().arguments.iter().find(|argument| Some(&argument.name) == name.as_ref())
    };
    controls.size = named(&rule.size).or(controls.size);
    match (rule.style, named(&rule.argument)) {
        (PagingStyle::Cursor, Some(argument)) => controls.cursors = vec![argument],
        (PagingStyle::LastId, Some(argument)) => controls.last_id = Some(argument),
        (PagingStyle::Page, Some(argument)) => controls.page = Some(argument),
        (PagingStyle::Offset, Some(argument)) => controls.offset = Some(argument),
        _ => {}
    }
    controls
}

/// Whether an operation's arguments suggest that it answers in pages.
pub(crate) fn is_pageable(operation: &Operation) -> bool {
    let Controls { page, offset, size, cursors, .. } = Controls::of(operation);
    page.or(offset).or(size).is_some() || !cursors.is_empty()
}

/// Applies the operator's `max_page_size`, also where the API's default is above it.
pub(super) fn cap_page_size(entry: &Entry, bound: &mut Bound) {
    let Some(cap) = entry.tuning.as_ref().and_then(|tuning| tuning.max_page_size) else { return };
    let Some(argument) = controls(entry).size else { return };
    let size =
        bound.get(argument).or(argument.schema.default.as_ref()).and_then(|size| scalar(size).parse::<f64>().ok());
    // APIs take zero or less for "all".
    if size.is_some_and(|size| size > cap as f64 || size <= 0.0) {
        bound.set(argument, typed(argument, cap.into()));
        bound.notes.push(format!("{} was capped at {cap}", argument.name));
    }
}
