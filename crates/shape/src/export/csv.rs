//! The result as CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::Source;
use crate::json::{Kind, Node, is_literal};
use crate::path::Found;
use crate::records::{Records, Row};
use crate::request::View;
use crate::selection::{KEY_COLUMN, VALUE_COLUMN};

/// Rows with more fields than this between them have data for keys, and each goes into one cell as JSON.
const MOST_COLUMNS: usize = 2000;

/// A field, as the keys that lead to it. A dot path would not tell `a.b` from `b` within `a`.
type Keys<'a> = Vec<Cow<'a, str>>;

pub(super) fn export(source: &Source) -> View {
    let offset = source.request.offset;
    let rows = || {
        let single = source.records.is_none().then_some(Row { key: None, value: source.root });
        source.records.iter().flat_map(move |records| records.rows(offset)).chain(single)
    };
    let (header, lines): (_, Box<dyn Iterator<Item = String>>) = match &source.selection {
        Some(selection) if selection.records.is_some() => (
            line(selection.columns.iter().map(|column| column.name.into())),
            Box::new(rows().map(|row| line(selection.columns.iter().map(|column| cell(&column.of(row)))))),
        ),
        Some(selection) => (
            line(selection.values.iter().map(|&(path, _)| path.into())),
            Box::new(rows().map(|_| line(selection.values.iter().map(|(_, value)| cell(value))))),
        ),
        None => {
            let records = source.records.as_ref();
            let (columns, nested) = match columns(records, rows(), true) {
                columns if columns.len() <= MOST_COLUMNS => (columns, true),
                _ => (columns(records, rows(), false), false),
            };
            let header = line(columns.iter().map(|keys| keys.join(".").into()));
            (header, Box::new(rows().map(move |row| flat_line(records, &columns, row, nested))))
        }
    };
    let (text, shown) = source.fill(lines, |_, lines| [&header, lines].concat()).unwrap_or_default();
    let len = source.records.as_ref().map_or(1, |records| records.len);
    let truncated = shown < len;
    View { text, truncated, over_budget: truncated, remarks: remarks(source, shown, len) }
}

fn remarks(source: &Source, shown: usize, len: usize) -> Vec<String> {
    let request = source.request;
    let extent = source.size.extent(request.offset, shown, len);
    let mut remarks = Vec::new();
    if shown < len {
        remarks.push(format!("truncated: {extent} · result {}", request.handle));
    } else if source.size.total_beyond(len).is_some() {
        remarks.push(extent);
    }
    match (&source.selection, &source.records) {
        (Some(selection), Some(_)) if !selection.values.is_empty() => {
            remarks.push(format!("envelope: {}", selection.values_json()));
        }
        (None, Some(records)) if !records.path.is_empty() => {
            remarks.push(format!("the rows are those at {}; the rest of the body is left out", records.path));
        }
        _ => {}
    }
    remarks.extend_from_slice(request.notes);
    remarks
}

fn columns<'a>(
    records: Option<&'a Records<'a>>,
    rows: impl Iterator<Item = Row<'a>>,
    nested: bool,
) -> IndexSet<Keys<'a>> {
    let mut columns = IndexSet::new();
    for row in rows {
        flatten(records, row, nested, &mut |keys, _| {
            if columns.len() <= MOST_COLUMNS && !columns.contains(keys) {
                columns.insert(keys.clone());
            }
        });
    }
    columns
}

fn flat_line<'a>(records: Option<&'a Records<'a>>, columns: &IndexSet<Keys<'a>>, row: Row<'a>, nested: bool) -> String {
    let mut cells = vec![Cow::Borrowed(""); columns.len()];
    flatten(records, row, nested, &mut |keys, value| {
        if let Some(index) = columns.get_index_of(keys) {
            cells[index] = cell(&Found::One(value));
        }
    });
    line(cells.into_iter())
}

/// Visits each value of a row that gets a cell. Objects are taken apart if `nested`, and arrays never.
fn flatten<'a>(
    records: Option<&'a Records<'a>>,
    row: Row<'a>,
    nested: bool,
    visit: &mut impl FnMut(&Keys<'a>, Node<'a>),
) {
    fn descend<'a>(keys: &mut Keys<'a>, object: Node<'a>, visit: &mut impl FnMut(&Keys<'a>, Node<'a>)) {
        for (key, value) in object.members() {
            keys.push(key);
            if value.kind() == Kind::Object && !value.is_empty() {
                descend(keys, value, visit);
            } else {
                visit(keys, value);
            }
            keys.pop();
        }
    }
    if let Some(key) = row.key {
        visit(&vec![KEY_COLUMN.into()], key);
    }
    if let Some(cells) = records.and_then(|records| records.cells(row)) {
        cells.for_each(|(name, cell)| visit(&vec![name.into()], cell));
    } else if nested && row.value.kind() == Kind::Object {
        descend(&mut Vec::new(), row.value, visit);
    } else {
        visit(&vec![VALUE_COLUMN.into()], row.value);
    }
}

fn cell<'a>(found: &Found<'a>) -> Cow<'a, str> {
    match found {
        Found::Nothing => "".into(),
        Found::One(node) if node.kind() == Kind::Null => "".into(),
        Found::One(node) if !node.is_container() => node.text(),
        _ => {
            let mut json = String::new();
            found.write(&mut json);
            json.into()
        }
    }
}

/// A line of CSV. An apostrophe keeps a spreadsheet from taking text for a formula.
fn line<'a>(cells: impl Iterator<Item = Cow<'a, str>>) -> String {
    let cells: Vec<_> = cells
        .map(|cell| {
            let is_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
            let cell = if is_formula && !is_literal(&cell) { format!("'{cell}").into() } else { cell };
            if cell.contains([',', '"', '\n', '\r']) {
                format!("\"{}\"", cell.replace('"', "\"\"")).into()
            } else {
                cell
            }
        })
        .collect();
    // Readers pass over a blank line.
    if cells == [""] { "\"\"\n".to_owned() } else { cells.join(",") + "\n" }
}
