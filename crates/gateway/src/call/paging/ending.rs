//! How much of its collection an answer holds.

/// Where an answer stands in its collection, and what the reader is told of that.
#[derive(Clone, Default)]
pub(crate) struct Ending {
    pub more: More,
    pub rows: Option<usize>,
    pub total: Option<u64>,
    /// Why it ends where it does.
    pub notes: Vec<String>,
    /// How to go on.
    pub hint: Option<String>,
    /// Whether the first page was a later one.
    pub starts_late: bool,
}

/// Whether records follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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
