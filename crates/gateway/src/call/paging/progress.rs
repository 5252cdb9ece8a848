//! What the pages so far have shown.

use apilens_shape::List;

use super::next::{Next, Step};
use super::signs::Signs;
use super::{Ending, More};
use crate::config::PagingStyle;

#[derive(Default)]
pub(super) struct Progress {
    pub pages: usize,
    pub rows: usize,
    pub longest_page: usize,
    pub total: Option<u64>,
    pub starts_late: bool,
    pub counts_from_zero: bool,
    /// An API keeps to one style, so where its sign is missing the pages have ended.
    pub style: Option<PagingStyle>,
}

impl Progress {
    pub fn add(&mut self, list: &List, signs: &Signs) {
        self.pages += 1;
        self.rows += list.len;
        self.longest_page = self.longest_page.max(list.len);
        self.counts_from_zero |= signs.page_number() == Some(0);
        // A total below the rows that have come counts something else.
        let stated = signs.total().or(list.total).filter(|total| *total >= self.rows as u64);
        self.total = stated.or(self.total).filter(|total| *total >= self.rows as u64);
    }

    pub fn may_be(&self, style: PagingStyle) -> bool {
        self.style.is_none_or(|known| known == style)
    }

    /// `can_follow` is whether `pages` applies to the operation.
    pub fn ending(&self, next: &Next, can_follow: bool) -> Ending {
        let is_short_of_total = !self.starts_late && self.total.is_some_and(|total| total > self.rows as u64);
        let (more, hint) = match next {
            Next::Step(step) => (if step.is_certain { More::Yes } else { More::Maybe }, self.hint(step, can_follow)),
            Next::Stop(_) if is_short_of_total => (More::Yes, None),
            Next::Stop(more) => (*more, None),
        };
        let hint = hint.or_else(|| match more {
            More::No => None,
            More::Maybe => Some("there may be more rows".into()),
            More::Yes => Some("there are more rows".into()),
        });
        Ending { more, rows: Some(self.rows), total: self.total, notes: vec![], hint, starts_late: self.starts_late }
    }

    fn hint(&self, step: &Step, can_follow: bool) -> Option<String> {
        let changes: Vec<_> = step.changes.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let how = match changes.is_empty() {
            true => can_follow.then(|| format!("pages={}", self.pages + 1))?,
            false => changes.join(" "),
        };
        let place = if self.rows == 0 { "for more".into() } else { format!("after row {}", self.rows) };
        let doubt = if step.is_certain { "" } else { ", if any" };
        Some(format!("{place}{doubt}: call again with {how}"))
    }
}
