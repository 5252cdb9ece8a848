//! Names the cells of records that are arrays.

use std::collections::HashSet;

use apilens_words::{Name, Vocabulary};

use crate::json::{Kind, Node, is_literal};

const HEADING: Vocabulary = Vocabulary::new("column col field header heading");
const NAMING: Vocabulary = Vocabulary::new("name label title id");

/// With no names, an array of another length is more likely one value, such as a point or a vector.
const UNNAMED_WIDTHS: std::ops::RangeInclusive<usize> = 3..=60;

/// These bound the search for names, and the work of matching cells to them.
const DEEPEST: usize = 3;
const MOST_MEMBERS: usize = 100;
const MOST_NAMES: usize = 1000;
const LONGEST_NAME: usize = 1000;

/// The names that `root` lists for the cells of `rows`, such as its `columns`. Those nearest to the rows win.
pub(super) fn stated(root: Node, rows: Node) -> Option<Vec<String>> {
    let width = width(rows)?;
    let inward = |outer: &_| values(*outer).find(|value| value.holds(rows));
    let around: Vec<_> = std::iter::successors(Some(root), inward).take_while(|outer| !outer.is(rows)).collect();
    around.into_iter().rev().find_map(|outer| search(outer, rows, width, DEEPEST))
}

fn values(container: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    container.items().chain(container.entries().map(|(_, value)| value))
}

/// The first row if it reads as a heading, or else the cells' positions. Nothing if `rows` are not arrays of cells.
pub(super) fn implied(rows: Node) -> Vec<String> {
    let Some(width) = width(rows).filter(|width| UNNAMED_WIDTHS.contains(width)) else { return Vec::new() };
    let is_figure = |cell: Node| cell.kind() != Kind::String || is_literal(&cell.text_within(40));
    let mut first_rows = rows.items();
    let first = first_rows.next().filter(|first| !first.items().any(is_figure));
    let above_figures = first.filter(|_| first_rows.take(3).all(|row| row.items().any(is_figure)));
    above_figures.and_then(|first| names(first, width)).unwrap_or_else(|| (0..width).map(|at| at.to_string()).collect())
}

/// The length of the longest of the first rows, if they are all arrays.
fn width(rows: Node) -> Option<usize> {
    let longest =
        rows.items().take(20).try_fold(0, |most, row| (row.kind() == Kind::Array).then(|| row.len().max(most)));
    longest.filter(|width| (1..=MOST_NAMES).contains(width))
}

fn search(object: Node, rows: Node, width: usize, depth: usize) -> Option<Vec<String>> {
    object.members().take(MOST_MEMBERS).filter(|(_, value)| !value.holds(rows)).find_map(|(key, value)| {
        match value.kind() {
            Kind::Array if Name::new(&key).any(HEADING) => names(value, width),
            Kind::Object if depth > 0 => search(value, rows, width, depth - 1),
            _ => None,
        }
    })
}

/// The names in `array`, if it has `width` different ones, bare or each in an object.
fn names(array: Node, width: usize) -> Option<Vec<String>> {
    let name = |column: Node| {
        let within = || column.members().find(|(key, _)| Name::new(key).ends_with(NAMING)).map(|(_, name)| name);
        let name = column.get("name").or_else(within).unwrap_or(column);
        let is_name = name.kind() == Kind::String && !name.is_empty() && name.raw().len() <= LONGEST_NAME;
        is_name.then(|| name.text().into_owned())
    };
    let names: Vec<_> = array.items().take(width + 1).map(name).collect::<Option<_>>()?;
    (names.len() == width && names.iter().collect::<HashSet<_>>().len() == width).then_some(names)
}
