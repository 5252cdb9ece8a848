//! Tables for a terminal.

use std::fmt;
use std::ops::Range;

use apilens_spec::prose::one_line;

/// A longer cell pushes its own row aside, and not the whole table.
const WIDEST: usize = 70;

/// Figures stand to the right of their column and words to the left.
pub struct Table {
    /// The headings come first.
    rows: Vec<Vec<String>>,
    figures: Range<usize>,
}

impl Table {
    /// The first `figures` columns hold figures. Names go last, where their width moves nothing.
    pub fn new<const COLUMNS: usize>(
        headings: [&str; COLUMNS],
        figures: usize,
        rows: impl IntoIterator<Item = [String; COLUMNS]>,
    ) -> Self {
        Self::of_rows([headings.map(String::from)].into_iter().chain(rows).map(Vec::from), 0..figures)
    }

    /// The first row holds the headings, and the columns in `figures` hold figures.
    pub fn of_rows(rows: impl IntoIterator<Item = Vec<String>>, figures: Range<usize>) -> Self {
        let rows = rows.into_iter().map(|row| row.iter().map(|cell| one_line(cell)).collect());
        Self { rows: rows.collect(), figures }
    }

    /// The table under a title, or nothing when it has no rows.
    pub fn titled(&self, title: &str) -> Option<String> {
        (self.rows.len() > 1).then(|| format!("{}\n{self}", one_line(title)))
    }

    fn width(&self, column: usize) -> usize {
        let cells = self.rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0).min(WIDEST)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let widths: Vec<_> = (0..columns).map(|column| self.width(column)).collect();
        let cell = |(column, text): (usize, &String)| match self.figures.contains(&column) {
            true => format!("  {text:>0$}", widths[column]),
            false => format!("  {text:<0$}", widths[column]),
        };
        let line = |row: &Vec<String>| row.iter().enumerate().map(cell).collect::<String>().trim_end().to_owned();
        f.write_str(&self.rows.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

/// The parts of a report that have something to say, with an empty line between them.
pub fn sections(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}
