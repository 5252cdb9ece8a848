//! Pages that are asked for by a number or an offset, where the API often does not say which is the last.

use apilens_spec::{Argument, Side, Type};

use super::next::{Evidence, Step};
use super::progress::Progress;
use super::{first_offset, first_page};
use crate::config::PagingStyle;

/// Where a counter stands after a page.
struct Count<'a> {
    style: PagingStyle,
    argument: &'a Argument,
    /// What asks for the next page.
    next: u64,
    /// How many of the collection's records lie before the next page.
    reached: u64,
}

impl<'a> Evidence<'a> {
    pub fn by_counting(&self, progress: &Progress) -> Option<Step> {
        let has_more = self.signs.has_more() == Some(true);
        let has_ended = self.says_no_next() || progress.style.is_none() && self.has_opaque_counter();
        if self.list.len == 0 || has_ended && !has_more {
            return None;
        }
        let count = self.count_rows(progress).or_else(|| self.count_pages(progress, has_more))?;
        // Without the size of the earlier pages, the rows before a later page are only a lower bound.
        let is_exact = count.style == PagingStyle::Offset || !progress.starts_late || self.page_size().is_some();
        let is_certain = has_more
            || count.style == PagingStyle::Page && self.signs.page_count().is_some()
            || is_exact && progress.total.is_some_and(|total| count.reached < total);
        let is_over = progress.total.map_or_else(|| self.is_short(progress), |total| count.reached >= total);
        (is_certain || !is_over).then(|| Step::setting(count.style, count.argument, count.next.into(), is_certain))
    }

    /// Whether `offset` or `page` takes a cursor: it was given one, or it is text that the response hands back.
    fn has_opaque_counter(&self) -> bool {
        let Some(offset) = self.controls.offset.or(self.controls.page) else { return false };
        let is_handed_back = || {
            let schema = self.page.entry.operation().success().and_then(|success| success.schema.as_ref());
            let fields = schema.map(|schema| schema.fields(Side::Response)).unwrap_or_default();
            fields.iter().any(|field| field.name == offset.name && field.schema.is(Type::String))
        };
        let is_absent = self.signs.at(&offset.name).is_none();
        match self.page.bound.get(offset) {
            Some(_) => self.page.sent_number(Some(offset)).is_none(),
            None => offset.schema.is(Type::String) && is_absent && is_handed_back(),
        }
    }

    fn count_rows(&self, progress: &Progress) -> Option<Count<'a>> {
        let argument = self.controls.offset?;
        let (sent, first) = (self.page.sent_number(Some(argument)), first_offset(Some(argument)));
        let is_chosen = match progress.style {
            Some(style) => style == PagingStyle::Offset,
            None => self.controls.page.is_none() || sent.is_some(),
        };
        let next = sent.unwrap_or(first).saturating_add(self.list.len as u64);
        is_chosen.then_some(Count { style: PagingStyle::Offset, argument, next, reached: next - first })
    }

    /// `None` on the last of a stated number of pages.
    fn count_pages(&self, progress: &Progress, has_more: bool) -> Option<Count<'a>> {
        let argument = self.controls.page?;
        let first = first_page(Some(argument));
        let number = self.page.sent_number(Some(argument)).or_else(|| self.signs.page_number()).unwrap_or(first);
        let ordinal = number.saturating_add(u64::from(first == 0 || number == 0 || progress.counts_from_zero));
        let rows = progress.rows as u64;
        let lacks_rows = !progress.starts_late && progress.total.is_some_and(|total| rows < total);
        if !has_more && !lacks_rows && self.signs.page_count().is_some_and(|count| ordinal >= count) {
            return None;
        }
        let reached = if progress.starts_late {
            let size = self.page_size().unwrap_or(progress.longest_page as u64);
            ordinal.saturating_sub(1).saturating_mul(size).saturating_add(self.list.len as u64)
        } else {
            rows
        };
        Some(Count { style: PagingStyle::Page, argument, next: number.saturating_add(1), reached })
    }

    fn is_short(&self, progress: &Progress) -> bool {
        let len = self.list.len;
        // A server may cap the size without saying so, and its caps are round numbers.
        let may_be_capped = len >= 10 && len.is_multiple_of(5) && self.page.sent_number(self.controls.size).is_some();
        len < progress.longest_page || self.page_size().is_some_and(|size| (len as u64) < size) && !may_be_capped
    }
}
