//! Where a walk began, and what its pages have shown so far.

use apilens_spec::scalar;
use apilens_words::paging::Purpose;

use crate::controls::{Arguments, Control, Controls};
use crate::cursors::is_date;
use crate::metadata::is_blank;
use crate::step::Way;

#[derive(Default)]
pub(crate) struct Progress {
    pub starts_late: bool,
    /// Whether the caller asked for what comes before a place.
    pub is_backward: bool,
    pub pages: usize,
    /// Without those that came twice.
    pub rows: usize,
    pub longest_page: usize,
    pub latest_page: usize,
    /// How many of the latest pages had no rows.
    pub empty_pages: usize,
    pub total: Option<u64>,
    /// More rows came than a total had announced, so the API's totals count something else.
    total_is_refuted: bool,
    /// Whether any page said that rows are missing.
    pub is_incomplete: bool,
    /// The way that has brought new rows. An API keeps to one, so where its sign is missing the pages have ended.
    pub way: Option<Way>,
}

impl Progress {
    pub fn starting_with(controls: &Controls, arguments: &Arguments) -> Self {
        let place = |control: &Control| {
            control.value(arguments).filter(|value| !is_blank(value) && *value != "*" && !is_date(value))
        };
        let is_sent = |purpose| controls.with_purpose(purpose).any(|control| place(control).is_some());
        let has_counter = controls.known().any(Control::is_counter);
        let is_late = |control: &Control| match (control.purpose, place(control)) {
            (Some(Purpose::Size), _) | (_, None) => false,
            (Some(Purpose::PageNumber), Some(page)) => scalar(page) != "1" || control.stated_origin() == Some(0),
            (Some(Purpose::Offset), Some(offset)) => scalar(offset) != "1" || control.stated_origin() == Some(0),
            // Beside a counter these only filter.
            (Some(Purpose::After | Purpose::Before), _) => !has_counter,
            _ => true,
        };
        // GraphQL's `last` asks for the end of a list.
        let is_from_end = controls
            .with_purpose(Purpose::Size)
            .filter(|size| size.value(arguments).is_some())
            .map(|size| &size.name)
            .eq(["last"]);
        Self {
            starts_late: controls.known().any(is_late),
            is_backward: (is_sent(Purpose::Before) || is_from_end)
                && !is_sent(Purpose::After)
                && !has_counter
                && controls.get(Purpose::Cursor).is_none(),
            ..Self::default()
        }
    }

    /// Counts a page of `len` rows, of which `new` had not come before.
    pub fn add(&mut self, len: usize, new: usize, total: Option<u64>) {
        self.pages += 1;
        self.rows += new;
        self.empty_pages = if len == 0 { self.empty_pages + 1 } else { 0 };
        (self.longest_page, self.latest_page) = (self.longest_page.max(len), len);
        self.total_is_refuted |= self.total.is_some_and(|total| total + (new as u64) == self.rows as u64 && new > 0);
        // A total that shrinks tells of deleted rows, whose places others have slipped into.
        self.total = self.total.max(total).filter(|total| *total >= self.rows as u64 && !self.total_is_refuted);
    }

    /// Whether as many rows have come as the total says. `None` where there is no total to compare with.
    pub fn has_all(&self) -> Option<bool> {
        self.total.filter(|_| !self.starts_late).map(|total| total == self.rows as u64)
    }
}
