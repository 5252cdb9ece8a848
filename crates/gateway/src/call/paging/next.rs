//! Decides whether a page has a next one, and how that is asked for.

use apilens_shape::List;
use apilens_spec::{Argument, Location, Place};
use serde_json::Value;
use url::Url;

use super::controls::{rule, typed};
use super::progress::Progress;
use super::signs::{Signs, is_blank, linked};
use super::{Controls, More, Page, first_offset, first_page, folded};
use crate::bind::scalar;
use crate::config::PagingStyle;

/// What follows a page.
pub(super) enum Next {
    Step(Step),
    /// Nothing can be asked for, whether or not there is more.
    Stop(More),
}

/// The way to the next page.
pub(super) struct Step {
    pub style: PagingStyle,
    /// Followed in preference to `changes`, which then only tell the caller.
    pub link: Option<Url>,
    /// By the argument's name.
    pub changes: Vec<(String, Value)>,
    /// Whether the API said that there is more.
    pub is_certain: bool,
}

impl Step {
    pub fn setting(style: PagingStyle, argument: &Argument, value: Value, is_certain: bool) -> Self {
        Self { style, link: None, changes: vec![(argument.name.clone(), typed(argument, value))], is_certain }
    }
}

/// All that is known when a page has come.
pub(super) struct Evidence<'a> {
    pub page: &'a Page<'a>,
    pub list: &'a List,
    pub signs: Signs,
    pub controls: Controls<'a>,
}

impl Page<'_> {
    /// Adds this page, whose body is `part`, to `progress`.
    pub(super) fn next(&self, part: &apilens_shape::Page, progress: &mut Progress) -> Next {
        let signs = Signs::of(&part.list.envelope, &self.headers);
        let evidence = Evidence { page: self, list: &part.list, signs, controls: Controls::of_entry(self.entry) };
        if progress.pages == 0 {
            progress.starts_late = evidence.is_later_page();
            progress.style = rule(self.entry).map(|rule| rule.style);
        }
        progress.add(&part.list, &evidence.signs);
        if evidence.is_last(progress) {
            return Next::Stop(More::No);
        }
        // What may be a lone record has more only if the API says so.
        let may_guess = part.is_list || progress.style.is_some();
        match evidence.step(progress).filter(|step| step.is_certain || may_guess) {
            Some(step) => {
                progress.style = Some(step.style);
                Next::Step(step)
            }
            None => Next::Stop(evidence.out_of_reach(progress, may_guess)),
        }
    }
}

impl Evidence<'_> {
    /// Whether the request named its place by something that only the API can read.
    fn sent_a_cursor(&self) -> bool {
        let sent = |argument| self.page.bound.get(argument).filter(|value| !is_blank(value) && *value != "*");
        let mut counters = self.controls.page.into_iter().chain(self.controls.offset);
        self.controls.cursors.iter().copied().any(|cursor| sent(cursor).is_some())
            || counters.any(|counter| sent(counter).is_some() && self.page.sent_number(Some(counter)).is_none())
    }

    fn is_later_page(&self) -> bool {
        let Controls { page, offset, .. } = self.controls;
        self.sent_a_cursor()
            || self.page.sent_number(page).is_some_and(|number| number > first_page(page))
            || self.page.sent_number(offset).is_some_and(|number| number > first_offset(offset))
    }

    /// Whether the end is stated, which outweighs any link or cursor.
    fn is_last(&self, progress: &Progress) -> bool {
        let has_all = !progress.starts_late
            && self.signs.total() == Some(progress.rows as u64)
            && !self.signs.total_is_doubtful();
        progress.style == Some(PagingStyle::None) || self.signs.has_more().map_or(has_all, |has_more| !has_more)
    }

    /// The surest way on.
    fn step(&self, progress: &Progress) -> Option<Step> {
        let allowed = |step: Option<Step>| step.filter(|step| progress.may_be(step.style));
        allowed(self.by_link())
            .or_else(|| allowed(self.by_cursor()))
            .or_else(|| allowed(self.by_last_id(progress)))
            .or_else(|| allowed(self.by_counting(progress)))
    }

    /// Whether there is more although nothing can ask for it.
    fn out_of_reach(&self, progress: &Progress, may_guess: bool) -> More {
        let Self { list, signs, controls, .. } = self;
        let is_uncounted = controls.page.or(controls.offset).is_none();
        let has_later_pages = signs.page_count().zip(signs.page_number()).is_some_and(|(count, number)| {
            is_uncounted && progress.style.is_none() && number + u64::from(progress.counts_from_zero) < count
        });
        if signs.has_more() == Some(true) || signs.says_cut() || has_later_pages || list.len > 0 && signs.names_a_next()
        {
            return More::Yes;
        }
        let has_said_end =
            progress.style.is_some() || progress.total.is_some() || signs.page_count().is_some() || self.says_no_next();
        if has_said_end || !may_guess || list.len == 0 {
            return More::No;
        }
        // An API that takes cursors ends by giving none, provided that it has somewhere to give them.
        let declared = self.page.entry.operation().success().map_or(&[][..], |success| &success.headers);
        let has_place = !list.envelope.is_null() || declared.iter().any(|name| name.eq_ignore_ascii_case("link"));
        let would_say = has_place && !controls.cursors.is_empty();
        let is_full = self.page_size().is_some_and(|size| size == list.len as u64);
        let has_unused_cursor = signs.cursors().any(|(key, value)| controls.taker(key, value).is_none());
        if has_unused_cursor || is_full && !would_say { More::Maybe } else { More::No }
    }

    /// Whether the API points to other pages, or has a place for the next, and names none.
    pub fn says_no_next(&self) -> bool {
        self.signs.says_no_next() || linked(&self.page.headers, "prev first last previous").next().is_some()
    }

    /// As it was asked for, or else by default.
    pub fn page_size(&self) -> Option<u64> {
        self.page.sent_number(self.controls.size).or_else(|| self.controls.size?.schema.default.as_ref()?.as_u64())
    }

    /// The operator's `paging.from`.
    fn stated_path(&self) -> Option<&str> {
        rule(self.page.entry)?.from.as_deref()
    }

    fn by_link(&self) -> Option<Step> {
        let stated = self.stated_path().and_then(|path| self.signs.at(path)?.as_str()).filter(|link| !link.is_empty());
        let link = stated.or_else(|| linked(&self.page.headers, "next").next()).or_else(|| self.signs.next_link())?;
        let link = self.page.url.join(link).ok()?;
        let changes = self.changes_for(&link);
        Some(Step { style: PagingStyle::Link, link: Some(link), changes, is_certain: true })
    }

    /// The arguments that ask for the same page as `link`. Empty where there are none.
    fn changes_for(&self, link: &Url) -> Vec<(String, Value)> {
        let asked: Vec<_> = self.page.request.url.query_pairs().collect();
        let (mut changes, mut has_unknown) = (vec![], false);
        for (name, value) in
            link.query_pairs().filter(|pair| !asked.contains(pair) && !pair.1.contains(crate::REDACTED))
        {
            match self.query_argument(&name) {
                Some(argument) => changes.push((argument.name.clone(), typed(argument, value.into()))),
                None => has_unknown = true,
            }
        }
        // Pairs that no argument sets can be done without only beside a counter, which names the page by itself.
        let mut counters = self.controls.page.into_iter().chain(self.controls.offset);
        let has_counter = counters.any(|counter| changes.iter().any(|(name, _)| *name == counter.name));
        if has_unknown && !has_counter { vec![] } else { changes }
    }

    fn query_argument(&self, name: &str) -> Option<&Argument> {
        let operation = self.page.entry.operation();
        let index = operation.parameters.iter().position(|one| one.location == Location::Query && one.name == name)?;
        operation.arguments.iter().find(|argument| matches!(argument.place, Place::Parameter(at) if at == index))
    }

    fn by_cursor(&self) -> Option<Step> {
        let (argument, value) = match self.stated_path() {
            Some(path) => (*self.controls.cursors.first()?, self.signs.at(path).filter(|value| !is_blank(value))?),
            None => self.signs.cursors().find_map(|(key, value)| {
                let argument = self.controls.taker(key, value)?;
                // A bare `cursor` may only echo the one that was sent, and a feed that is read out gives it back.
                let is_same = self.page.bound.get(argument).is_some_and(|sent| scalar(sent) == scalar(value));
                let is_echo = is_same && (self.list.len == 0 || !folded(key).contains("next"));
                (!is_echo).then_some((argument, value))
            })?,
        };
        Some(Step::setting(PagingStyle::Cursor, argument, value.clone(), true))
    }

    fn by_last_id(&self, progress: &Progress) -> Option<Step> {
        let has_more = self.signs.has_more() == Some(true);
        let last = self.list.last.as_ref().filter(|_| has_more || progress.style == Some(PagingStyle::LastId))?;
        let named = |name| last.as_object()?.iter().find(|(key, _)| folded(key) == name).map(|(_, value)| value);
        let id = match self.stated_path() {
            Some(path) => path.split('.').try_fold(last, |value, key| value.get(key)),
            None => named("id").or_else(|| named("key")),
        };
        Some(Step::setting(PagingStyle::LastId, self.controls.last_id?, id?.clone(), has_more))
    }
}
