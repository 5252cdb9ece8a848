//! What stands around the rows of any list: their extent, the way to the next ones, and the envelope.

use super::frame::Frame;
use super::omitted::Omitted;
use super::record::Pruned;
use super::value::{Place, write_name};
use crate::path;
use crate::records::{Records, Row};
use crate::selection::{ROOT, unrooted};
use crate::size::Size;
use crate::tokens::{count_tokens, fits, most_bytes};

pub(crate) struct Listing<'l> {
    pub frame: &'l Frame<'l>,
    pub records: &'l Records<'l>,
    /// They lie within a record or within a value that was asked for.
    pub is_inner: bool,
    pub size: Size,
    /// What is shown of the body beside the rows.
    pub envelope: Pruned,
    /// Where that lies in the body, as a path that cannot be taken for a field of the rows.
    pub envelope_path: &'l str,
}

impl<'l> Listing<'l> {
    pub fn offset(&self) -> usize {
        self.frame.request.offset
    }

    /// The rows from the offset on.
    pub fn rows(&self) -> impl Iterator<Item = Row<'l>> + use<'l> {
        self.records.rows(self.offset())
    }

    pub fn remaining(&self) -> usize {
        self.records.len - self.offset()
    }

    /// Whether a view of this many whole rows leaves anything out.
    pub fn is_lossy(&self, shown: usize) -> bool {
        shown < self.records.len || self.envelope.is_lossy()
    }

    /// The lines before the rows. `example` is a field that was cut or left out.
    pub fn opening(&self, shown: usize, lossy: bool, example: Option<String>) -> String {
        let (len, end) = (self.records.len, self.offset() + shown);
        let example = example.or_else(|| self.envelope.cut.as_ref().map(|field| path::join(self.envelope_path, field)));
        let extent = self.size.extent(self.offset(), shown, len);
        let mut lines = self.frame.opening(&extent, lossy, (end < len).then_some(end), example);

        let has_envelope = self.envelope.has_values;
        if !self.records.path.is_empty() {
            lines.push_str("rows at: ");
            write_name(&mut lines, &self.records.path, Place::Note);
            lines.push_str(if self.records.heading.is_empty() { "" } else { ", each an array" });
            lines.push_str(if has_envelope { " · " } else { "\n" });
        }
        if has_envelope {
            let label = if self.is_inner { "rest of the record: " } else { "envelope: " };
            lines.extend([label, &self.envelope.json, "\n"]);
        }
        lines
    }

    /// `opening`, a header and rows that each end in a line break, and the closing line.
    pub fn table(&self, opening: &str, header: &str, rows: &str, omitted: Omitted) -> String {
        let mut text = [opening, header, rows].concat();
        text.pop();
        text + &self.closing(omitted)
    }

    /// The line after the rows, of which `omitted` is left out.
    pub fn closing(&self, omitted: Omitted) -> String {
        omitted.and(&self.envelope.omitted, self.envelope_path).line(self.frame.budget)
    }

    /// The path from the body's root to `field` of one of the rows shown, which are counted from 0.
    pub fn path_in_row(&self, row: usize, field: &str) -> String {
        let key = self.rows().nth(row).and_then(|row| row.key);
        let step = key.map_or_else(|| (self.offset() + row).to_string(), |key| key.text().into_owned());
        [unrooted(&self.records.path), &step, field]
            .into_iter()
            .fold(ROOT.to_owned(), |path, step| path::join(&path, step))
    }

    /// How to ask for `field` of every row, unless its bare name serves, as it does for the list that the body is.
    pub fn path_in_each_row(&self, field: String) -> Option<String> {
        self.is_inner.then(|| path::join(&self.records.path, &field))
    }
}

/// The draft with as many of `lines` as fit in `budget`, if they are at least `least`.
///
/// `compose` is given their number and their text, in which each ends in a line break.
pub(crate) fn fill<T: AsRef<str>>(
    budget: usize,
    lines: impl Iterator<Item = String>,
    least: usize,
    compose: impl Fn(usize, &str) -> T,
) -> Option<T> {
    // The text around the lines hardly depends on how many they are; the last step makes up for it.
    let mut spare = budget.checked_sub(count_tokens(compose(1, "\n").as_ref()))?;
    let (mut text, mut ends) = (String::new(), Vec::new());
    for line in lines {
        let cost = if line.len() <= most_bytes(spare) { count_tokens(&line) } else { usize::MAX };
        let Some(left) = spare.checked_sub(cost) else { break };
        spare = left;
        text.push_str(&line);
        ends.push(text.len());
    }
    let mut drafts = (least..=ends.len()).rev().map(|shown| compose(shown, &text[..ends[shown - 1]]));
    drafts.find(|draft| fits(draft.as_ref(), budget))
}
