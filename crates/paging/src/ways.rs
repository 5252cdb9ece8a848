//! The requests that may lead from a page to the next, the surest first.

use apilens_spec::{PagingStyle, scalar};
use apilens_words::paging::{Purpose, Role};
use serde_json::Value;
use url::Url;

use crate::controls::Control;
use crate::cursors::Certainty;
use crate::page::{Cursor, Page};
use crate::pager::Repeating;
use crate::progress::Progress;
use crate::step::{End, Step, Way};

/// Each guess costs a request.
const MOST_GUESSED_CURSORS: usize = 2;

impl Page<'_, '_> {
    /// Every step but the last is a trial.
    pub fn steps(&self, progress: &Progress, cursors: &[Cursor]) -> Vec<Step> {
        let allows = |style| self.pager.style().is_none_or(|stated| stated == style);
        let link =
            self.link(progress).filter(|_| allows(PagingStyle::Link) && !matches!(progress.way, Some(Way::Cursor(_))));
        if let Some(link) = link {
            return vec![self.by_link(link)];
        }
        let cursors = if allows(PagingStyle::Cursor) { cursors } else { &[] };
        if let Some(sure) = cursors.first().filter(|cursor| cursor.certainty > Certainty::Possible) {
            return vec![self.by_cursor(sure, cursors)];
        }
        let mut steps = match &progress.way {
            Some(Way::Link | Way::Cursor(_)) => return vec![],
            Some(Way::RowId(control, end)) => return self.by_row_id(*control, *end, false).into_iter().collect(),
            _ => self.by_counter(progress),
        };
        if steps.is_empty() && allows(PagingStyle::LastId) {
            steps = self.guessed_row_ids();
        }
        // A counter is better understood than a value that only looks like a cursor.
        if steps.is_empty() || steps.iter().all(|step| step.is_trial) {
            steps.splice(..0, cursors.iter().take(MOST_GUESSED_CURSORS).map(|cursor| self.by_cursor(cursor, &[])));
        }
        steps
    }

    /// Whether the operation may be sent again for this step.
    pub fn may_take(&self, step: &Step) -> bool {
        let changes_cursor = || {
            let is_changed = |control: &&Control| control.value(&step.arguments) != control.value(self.sent);
            let is_opaque = |control: &Control| !control.is_counter() || control.number(&step.arguments).is_none();
            self.pager.controls.0.iter().filter(is_changed).any(is_opaque)
        };
        match self.pager.repeating {
            Repeating::Freely => true,
            Repeating::WithCursor => {
                self.answer.is_plain_success()
                    && self.path.is_some()
                    && matches!(step.way, Way::Cursor(_) | Way::Link)
                    && !step.is_trial
                    && changes_cursor()
            }
            Repeating::Never => false,
        }
    }

    /// The same request with these controls changed.
    pub fn setting(&self, way: Way, changes: &[(&Control, Value)]) -> Step {
        let mut arguments = self.sent.clone();
        changes.iter().for_each(|(control, value)| control.set(&mut arguments, value.clone()));
        let spelt = changes
            .iter()
            .filter_map(|(control, _)| Some(format!("{}={}", control.label(), control.value(&arguments)?)));
        let advice = Some(spelt.collect::<Vec<_>>().join(" ")).filter(|advice| !advice.is_empty());
        Step { arguments, link: None, way, is_trial: false, advice }
    }

    fn by_link(&self, link: Url) -> Step {
        let asked: Vec<_> = self.answer.url.query_pairs().collect();
        let (mut changes, mut has_unknown) = (vec![], false);
        for (name, value) in
            link.query_pairs().filter(|pair| !asked.contains(pair) && !pair.1.contains(apilens_http::REDACTED))
        {
            match self.pager.controls.0.iter().find(|control| control.is_in_query() && control.name == name) {
                Some(control) => changes.push((control, value.into())),
                None => has_unknown = true,
            }
        }
        let mut step = self.setting(Way::Link, &changes);
        // Pairs that no argument sets can be done without only beside a counter, which names the page by itself.
        step.advice.take_if(|_| has_unknown && !changes.iter().any(|(control, _)| control.is_counter()));
        // The link of a POST may lead to any operation, so only its cursor is taken.
        Step { link: Some(link).filter(|_| self.pager.repeating == Repeating::Freely), ..step }
    }

    /// Some APIs name the next page by several cursors together.
    fn by_cursor(&self, cursor: &Cursor, others: &[Cursor]) -> Step {
        let mut changes = vec![(cursor.control, cursor.field.value.clone())];
        for other in others
            .iter()
            .filter(|other| other.field.role.is_none() && other.field.key.to_lowercase().starts_with("next"))
        {
            if changes.iter().all(|(control, _)| control.path != other.control.path) {
                changes.push((other.control, other.field.value.clone()));
            }
        }
        let step = self.setting(Way::Cursor(cursor.field.path.clone()), &changes);
        let is_trial = cursor.certainty == Certainty::Possible;
        Step { is_trial, advice: step.advice.filter(|_| !is_trial), ..step }
    }

    /// The counter that the rule names, that was sent, or else the page number.
    pub fn counter(&self) -> Option<&Control> {
        let purposes: &[_] = match self.pager.style() {
            None => &[Purpose::PageNumber, Purpose::Offset],
            Some(PagingStyle::Page) => &[Purpose::PageNumber],
            Some(PagingStyle::Offset) => &[Purpose::Offset],
            Some(_) => &[],
        };
        let counters = purposes.iter().filter_map(|purpose| self.pager.controls.get(*purpose));
        let counter = counters.min_by_key(|counter| counter.value(self.sent).is_none())?;
        counter.value(self.sent).is_none_or(|sent| scalar(sent).parse::<u64>().is_ok()).then_some(counter)
    }

    fn by_counter(&self, progress: &Progress) -> Vec<Step> {
        let Some(counter) = self.counter() else { return vec![] };
        let sent = counter.number(self.sent);
        if counter.purpose == Some(Purpose::Offset) {
            // Taking the first offset for 0 repeats a row at worst, where taking it for 1 could skip one.
            let start = sent
                .filter(|sent| *sent > 0)
                .or_else(|| self.metadata.number(Role::Offset).filter(|first| *first <= 1));
            let advance = if self.list.len > 0 { self.list.len as u64 } else { progress.longest_page as u64 };
            let next = |start: u64| self.setting(Way::Offset, &[(counter, start.saturating_add(advance).into())]);
            let advice = next(start.or(counter.stated_origin()).unwrap_or(0)).advice;
            return Vec::from_iter((advance > 0).then(|| Step { advice, ..next(start.unwrap_or(0)) }));
        }
        let page = |number: u64| self.setting(Way::PageNumber, &[(counter, number.into())]);
        match (sent, self.metadata.page_number()) {
            (Some(sent @ 1..), _) => vec![page(sent.saturating_add(1))],
            (_, Some(1)) => vec![page(2)],
            // Page 1 is the second page, or the first again: only its rows can tell.
            (_, number) => {
                let advice =
                    number.or(counter.stated_origin()).and_then(|origin| page(origin.saturating_add(1)).advice);
                vec![Step { is_trial: true, advice, ..page(1) }, page(2)]
            }
        }
    }

    /// The caller's own argument with either end of the page, or else either argument with the last row.
    fn guessed_row_ids(&self) -> Vec<Step> {
        let controls = self.pager.controls.0.iter().enumerate();
        let mut bounds: Vec<_> =
            controls.filter(|(_, control)| matches!(control.purpose, Some(Purpose::After | Purpose::Before))).collect();
        bounds
            .sort_by_key(|(_, control)| (control.value(self.sent).is_none(), control.purpose != Some(Purpose::After)));
        bounds.dedup_by_key(|(_, control)| control.purpose);
        let is_trial = self.pager.style() != Some(PagingStyle::LastId);
        let guesses = match bounds[..] {
            [(index, sent), ..] if sent.value(self.sent).is_some() => {
                let end = if sent.purpose == Some(Purpose::After) { End::Last } else { End::First };
                vec![(index, end), (index, end.opposite())]
            }
            _ => bounds.iter().map(|(index, _)| (*index, End::Last)).collect(),
        };
        guesses.into_iter().filter_map(|(index, end)| self.by_row_id(index, end, is_trial)).collect()
    }

    pub fn by_row_id(&self, index: usize, end: End, is_trial: bool) -> Option<Step> {
        let control = &self.pager.controls.0[index];
        let step = self.setting(Way::RowId(index, end), &[(control, self.row_id(end, control)?)]);
        // Where the API says that there is more, its first guess is nearly always right.
        let is_advisable = !is_trial || self.metadata.has_more(false) == Some(true);
        Some(Step { is_trial, advice: step.advice.filter(|_| is_advisable), ..step })
    }
}
