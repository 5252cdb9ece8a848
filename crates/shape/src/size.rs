//! How the rows of a body relate to the whole collection.

use crate::request::{Completeness, Request};

#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    /// How many rows the collection has, if that is known.
    pub total: Option<u64>,
    completeness: Option<Completeness>,
}

impl Size {
    /// What the request says, and failing that the total that is `stated` in the body.
    pub fn new(request: &Request, stated: impl FnOnce() -> Option<u64>) -> Self {
        // What a filter or script makes may copy a total, which does not count the rows that it kept.
        let total = request.total.or_else(|| request.source.is_none().then(stated).flatten());
        Self { total, completeness: request.completeness }
    }

    /// The same for other rows than those that the total counts.
    pub fn without_total(self) -> Self {
        Self { total: None, ..self }
    }

    /// The total, if it shows that there are more than `len` rows. The caller's evidence outweighs it.
    pub fn total_beyond(self, len: usize) -> Option<u64> {
        self.total.filter(|&total| total > len as u64 && self.completeness != Some(Completeness::Complete))
    }

    /// Whether `len` rows are the whole collection, if that is known.
    pub fn is_complete(self, len: Option<usize>) -> Option<bool> {
        match self.completeness {
            Some(Completeness::Complete) => Some(true),
            Some(Completeness::Partial) => Some(false),
            Some(Completeness::Unknown) | None => self.total_beyond(len?).map(|_| false),
        }
    }

    /// Such as `rows 1-20 of 50 fetched, 312 in all`.
    pub fn extent(self, offset: usize, shown: usize, len: usize) -> String {
        let rows = if shown == 0 { "no rows".to_owned() } else { range(offset, offset + shown) };
        let may_have_more = matches!(self.completeness, Some(Completeness::Partial | Completeness::Unknown));
        match self.total_beyond(len) {
            Some(total) => format!("{rows} of {len} fetched, {total} in all"),
            None if len == 0 && may_have_more => format!("{rows} fetched"),
            None if len == 0 => rows,
            None if may_have_more => format!("{rows} of {len} fetched"),
            None => format!("{rows} of {len}"),
        }
    }
}

fn range(start: usize, end: usize) -> String {
    if start + 1 == end { format!("row {end}") } else { format!("rows {}-{end}", start + 1) }
}
