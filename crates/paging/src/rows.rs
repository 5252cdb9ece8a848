//! Recognises the rows that come again.

use std::collections::{HashMap, HashSet};

use apilens_shape::Body;
use serde::Deserialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A row, by hashes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Row {
    /// Of its type and id, or else of its text.
    identity: u64,
    text: u64,
    has_id: bool,
}

impl Row {
    /// The rows of the list at `path`. Ids count only where they tell the rows apart.
    pub fn all(body: &Body, path: &str) -> Vec<Self> {
        let mut rows = vec![];
        body.for_each_row(path, |text, id| {
            let identity = id.map(|id| xxh3_64_with_seed(id.as_bytes(), type_of(text)));
            let text = xxh3_64(text.as_bytes());
            rows.push(Self { identity: identity.unwrap_or(text), text, has_id: id.is_some() });
        });
        let mut texts = HashMap::new();
        if rows.iter().any(|row| *texts.entry(row.identity).or_insert(row.text) != row.text) {
            rows.iter_mut().for_each(|row| (row.identity, row.has_id) = (row.text, false));
        }
        rows
    }

    pub fn is(self, other: Self) -> bool {
        self.identity == other.identity
    }
}

/// The hash of a row's `type`. In a list of several types, each may have ids of its own.
fn type_of(row: &str) -> u64 {
    #[derive(Deserialize)]
    struct Typed<'a> {
        r#type: &'a str,
    }
    let typed = row.contains("\"type\"").then(|| serde_json::from_str::<Typed>(row).ok()).flatten();
    typed.map_or(0, |typed| xxh3_64(typed.r#type.as_bytes()))
}

/// How a page repeats the rows before it.
#[derive(Default)]
pub(crate) struct Overlap {
    /// The positions of the rows that have come before.
    pub repeated: Vec<usize>,
    /// Whether those are just the last rows so far, at the start of this page.
    pub is_at_seam: bool,
    /// Whether they came again unchanged and are known to be the same records, so that leaving them out loses nothing.
    pub is_exact: bool,
}

/// The rows that have been kept, in order.
#[derive(Default)]
pub(crate) struct Seen {
    pub rows: Vec<Row>,
    texts: HashMap<u64, u64>,
    /// Whether rows without ids were alike within one page, as plain values may be. Likeness then shows no repeat.
    has_equal_rows: bool,
    latest_page: Vec<Row>,
}

impl Seen {
    pub fn compare(&mut self, page: &[Row]) -> Overlap {
        let mut within = HashSet::new();
        let twice_within: Vec<_> = page.iter().map(|row| !within.insert(row.identity)).collect();
        self.has_equal_rows |= page.iter().zip(&twice_within).any(|(row, is_twice)| *is_twice && !row.has_id);
        if self.has_equal_rows {
            let repeated = if page == self.latest_page { (0..page.len()).collect() } else { vec![] };
            return Overlap { repeated, ..Overlap::default() };
        }
        let is_repeated = |at: &usize| twice_within[*at] || self.texts.contains_key(&page[*at].identity);
        let repeated: Vec<_> = (0..page.len()).filter(is_repeated).collect();
        let tail = self.rows.len().checked_sub(repeated.len()).map(|start| &self.rows[start..]);
        let is_at_seam = tail.is_some_and(|tail| tail.iter().zip(page).all(|(old, new)| old.is(*new)));
        let is_same =
            |row: Row| (row.has_id || is_at_seam) && self.texts.get(&row.identity).is_none_or(|text| *text == row.text);
        Overlap { is_exact: repeated.iter().all(|at| is_same(page[*at])), repeated, is_at_seam }
    }

    /// Adds a page without the rows at the sorted positions `left_out`.
    pub fn add(&mut self, page: Vec<Row>, left_out: &[usize]) {
        for (_, row) in page.iter().enumerate().filter(|(at, _)| left_out.binary_search(at).is_err()) {
            self.texts.insert(row.identity, row.text);
            self.rows.push(*row);
        }
        self.latest_page = page;
    }
}
