//! The index, through its public interface.

mod browser;
mod languages;
mod properties;
mod ranking;

use apilens_search::{Entry, Index};

/// Entries from lines of `name METHOD /path summary`.
fn entries(table: &str) -> Vec<Entry<'_>> {
    let rows = table.lines().map(str::trim).filter(|line| !line.is_empty());
    rows.map(|row| {
        let mut cells = row.splitn(4, ' ');
        let [name, method, path, summary] = std::array::from_fn(|_| cells.next().unwrap_or_default());
        Entry { name, method, path, summary, ..Entry::default() }
    })
    .collect()
}

/// The names of the hits for `query`, best first.
fn find<'a>(entries: &[Entry<'a>], query: &str) -> Vec<&'a str> {
    Index::build(entries).search(query, None).iter().map(|hit| entries[hit.entry].name).collect()
}

#[track_caller]
fn assert_first(entries: &[Entry], cases: &[(&str, &str)]) {
    let found: Vec<_> = cases.iter().map(|(query, _)| (*query, *find(entries, query).first().unwrap_or(&""))).collect();
    assert_eq!(found, cases);
}
