//! How much of its collection an answer holds, and what the reader is told of that.

use std::fmt;

use apilens_shape::Completeness;
use serde::{Deserialize, Serialize};

/// Why following pages did not settle a list, or would not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    /// The API itself says that rows are missing.
    SaidIncomplete,
    /// A page came again.
    Repeats,
    /// Rows came twice or out of turn, so others may have been passed over.
    Shifted,
    /// There are rows before the first page.
    EarlierRows,
    /// The pages cannot be joined, so the answer is the first alone.
    MixedShapes,
    /// No list was recognised in the pages, so the answer is the first alone.
    NoList,
    /// The answer is a record that holds only the start of a list, at this dot path.
    Embedded {
        path: String,
        rows: usize,
        total: Option<u64>,
    },
    Failed {
        page: usize,
        cause: String,
    },
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::SaidIncomplete => "the API says that it left rows out",
            Self::Repeats => "the API repeats itself",
            Self::Shifted => "rows moved between pages",
            Self::EarlierRows => "there are rows before the first page",
            Self::MixedShapes => "later pages have another shape",
            Self::NoList => "the pages hold no list to join",
            Self::Embedded { path, rows, total: Some(total) } => {
                return write!(formatter, "{path} has {rows} of {total} rows");
            }
            Self::Embedded { path, .. } => return write!(formatter, "{path} has more rows"),
            Self::Failed { page, cause } => return write!(formatter, "page {page} failed: {cause}"),
        })
    }
}

/// Where an answer stands in its collection.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Extent {
    /// Whether anything is missing from the first row on.
    pub onward: Completeness,
    /// Whether the caller asked for a later page first.
    pub starts_late: bool,
    pub rows: usize,
    pub total: Option<u64>,
    /// How many pages had rows, when pages were followed.
    pub followed: Option<usize>,
    pub obstacle: Option<Obstacle>,
    /// The arguments that ask for the next page, as `page=2`.
    pub next: Option<String>,
    /// Whether following pages would get further.
    pub can_follow: bool,
}

impl Extent {
    /// A caller who follows pages from a place of their choice has asked only for what comes after it.
    pub fn completeness(&self) -> Completeness {
        if self.starts_late && self.followed.is_none() { Completeness::Partial } else { self.onward }
    }

    /// How much of one collection these pages of it hold, which a script has turned itself.
    pub fn together<'a>(pages: impl Iterator<Item = &'a Self> + Clone) -> Completeness {
        let any = |is_it: fn(&Self) -> bool| pages.clone().any(is_it);
        let rows: usize = pages.clone().map(|page| page.rows).sum();
        match pages.clone().filter_map(|page| page.total).max() {
            _ if any(|page| page.obstacle == Some(Obstacle::SaidIncomplete)) => Completeness::Partial,
            _ if any(|page| page.completeness() == Completeness::Complete) => Completeness::Complete,
            _ if !any(|page| !page.starts_late) => Completeness::Partial,
            Some(total) if total > rows as u64 => Completeness::Partial,
            _ if any(|page| page.onward == Completeness::Complete) => Completeness::Complete,
            Some(total) if total == rows as u64 && any(|page| page.starts_late) => Completeness::Complete,
            _ if any(|page| page.onward == Completeness::Unknown) => Completeness::Unknown,
            _ => Completeness::Partial,
        }
    }

    /// What the reader must be told. One page that is the whole list needs no word.
    ///
    /// `with_counts` is for output that no longer shows the rows, such as a filter's.
    pub fn note(&self, with_counts: bool) -> Option<String> {
        let state = match self.completeness() {
            Completeness::Complete if self.starts_late => "reached the end from a later page",
            Completeness::Complete => self.followed.and(Some("reached the end"))?,
            Completeness::Unknown => "may be partial",
            Completeness::Partial => "partial",
        };
        let pages = self.followed.map(|count| format!("{count} page{}, ", if count == 1 { "" } else { "s" }));
        let is_counted = with_counts && self.rows > 0 && self.completeness() != Completeness::Complete;
        let counts = is_counted.then(|| match self.total.filter(|total| *total > self.rows as u64) {
            Some(total) => format!(": from {} of {total} rows", self.rows),
            None => format!(": from {} row{}", self.rows, if self.rows == 1 { "" } else { "s" }),
        });
        let is_last_page = self.starts_late && self.followed.is_none() && self.onward == Completeness::Complete;
        let cause = self
            .obstacle
            .as_ref()
            .map(|obstacle| format!(" ({obstacle})"))
            .or(is_last_page.then(|| " (the last page)".into()));
        let parts = [pages, Some(state.into()), counts, cause, self.advice().map(|advice| format!("; {advice}"))];
        Some(parts.into_iter().flatten().collect())
    }

    fn advice(&self) -> Option<String> {
        let all = (self.can_follow && self.followed.is_none()).then_some("pages=all");
        match (self.onward, &self.next, all) {
            (Completeness::Complete, ..) => None,
            (Completeness::Partial, Some(next), Some(all)) => Some(format!("next {next}, or {all}")),
            (Completeness::Partial, Some(next), None) => Some(format!("next {next}")),
            (Completeness::Unknown, _, Some(all)) if !self.starts_late => Some(format!("{all} makes sure")),
            (Completeness::Unknown, Some(next), _) => Some(format!("next, if any, {next}")),
            (_, None, all) => all.map(|all| format!("{all} gets the rest")),
        }
    }
}
