//! Tables for a terminal.

use std::fmt;

use apilens_spec::prose::one_line;

/// Figures stand to the right of their column and words to the left. Names go last, where their width moves nothing.
pub struct Table<const COLUMNS: usize> {
    rows: Vec<[String; COLUMNS]>,
    figures: usize,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    /// The first `figures` columns hold figures.
    pub fn new(headings: [&str; COLUMNS], figures: usize, rows: impl IntoIterator<Item = [String; COLUMNS]>) -> Self {
        let rows = rows.into_iter().map(|row| row.map(|cell| one_line(&cell)));
        Self { rows: [headings.map(String::from)].into_iter().chain(rows).collect(), figures }
    }

    /// The table under a title, or nothing when it has no rows.
    pub fn titled(&self, title: &str) -> Option<String> {
        (self.rows.len() > 1).then(|| format!("{title}\n{self}"))
    }
}

impl<const COLUMNS: usize> fmt::Display for Table<COLUMNS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// A longer cell pushes its own row aside, and not the whole table.
        const WIDEST: usize = 70;
        let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
            self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST)
        });
        let line = |row: &[String; COLUMNS]| {
            let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| match column < self.figures {
                true => format!("  {cell:>width$}"),
                false => format!("  {cell:<width$}"),
            });
            cells.collect::<String>().trim_end().to_owned()
        };
        f.write_str(&self.rows.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

/// The parts of a report that have something to say, with an empty line between them.
pub fn sections(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}
