//! Works out what `fields` names: columns of a list, values elsewhere in the body, or both.

use std::borrow::Cow;

use crate::json::{Joined, Kind, Node};
use crate::path::{self, Found};
use crate::records::{Records, Row};
use crate::request::Error;

/// The column that holds the keys of a map.
pub(crate) const KEY_COLUMN: &str = "_key";

/// The column that holds rows which are not objects.
pub(crate) const VALUE_COLUMN: &str = "_value";

/// Starts a path that is meant from the body's root, and not within each record.
pub(crate) const ROOT: &str = "$";

/// How many rows lend their field names to an error.
const ROWS_FOR_NAMES: usize = 20;

/// A field of each record.
pub(crate) struct Column<'p> {
    /// As it was asked for.
    pub name: &'p str,
    /// Within a record.
    pub path: Cow<'p, str>,
}

impl<'p> Column<'p> {
    fn new(records: &Records, name: &'p str, within_record: &'p str) -> Self {
        Self { name, path: records.path_to(path::within_items(within_record)) }
    }

    pub fn of<'a>(&self, row: Row<'a>) -> Found<'a> {
        match row.key {
            Some(key) if self.name == KEY_COLUMN => Found::One(key),
            _ if self.path == VALUE_COLUMN && row.value.get(VALUE_COLUMN).is_none() => Found::One(row.value),
            _ => path::follow(row.value, &self.path),
        }
    }
}

/// Resolved `fields`.
pub(crate) struct Selection<'a, 'p> {
    /// The list that the columns belong to, if there are any.
    pub records: Option<Records<'a>>,
    pub columns: Vec<Column<'p>>,
    /// Values of a single record or of the envelope, by the paths that were asked for.
    pub values: Vec<(&'p str, Found<'a>)>,
}

impl<'a, 'p> Selection<'a, 'p> {
    pub fn new(root: Node<'a>, records: Option<&Records<'a>>, fields: &'p [String]) -> Result<Self, Error> {
        Self::sort(root, records, fields, |field| {
            let records = records.filter(|_| path::after(field, ROOT).is_none())?;
            let column = Column::new(records, field, field.strip_prefix('.').unwrap_or(field));
            // An empty list cannot show that a field is unknown.
            let unknowable = records.len == 0 && !from_root(root, records, field).exists();
            (unknowable || is_in(records, &column)).then_some(column).or_else(|| column_by_full_path(records, field))
        })
    }

    /// The fields as columns of the first array that one of them passes through.
    pub fn by_rows(root: Node<'a>, fields: &'p [String]) -> Option<Self> {
        let records = fields.iter().find_map(|field| {
            let field = unrooted(field);
            let (node, rest) = path::walk(root, field);
            (node.kind() == Kind::Array && !rest.is_empty())
                .then(|| Records::new(root, path::before(field, rest).into(), node))
        })?;
        Self::sort(root, Some(&records), fields, |field| column_by_full_path(&records, field)).ok()
    }

    /// Sorts `fields` into columns and values. A name that both the records and the envelope have is both.
    fn sort(
        root: Node<'a>,
        records: Option<&Records<'a>>,
        fields: &'p [String],
        as_column: impl Fn(&'p str) -> Option<Column<'p>>,
    ) -> Result<Self, Error> {
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for field in fields.iter().map(String::as_str).collect::<indexmap::IndexSet<_>>() {
            let column = as_column(field);
            let value = match records {
                Some(records) if column.is_some() && leads_into(root, records, field) => Found::Nothing,
                Some(records) => from_root(root, records, field),
                None => follow_loosely(root, field),
            };
            if value.exists() {
                values.push((field, value));
            } else if column.is_none() {
                let rows = records.into_iter().flat_map(|records| records.rows(0).take(ROWS_FOR_NAMES));
                let heading = records.map_or(&[][..], |records| &records.heading);
                return Err(path::unknown(field, heading, rows.map(|row| row.value).chain([root])));
            }
            columns.extend(column);
        }
        let records = records.filter(|_| !columns.is_empty()).cloned();
        let is_map = records.as_ref().is_some_and(|records| records.node.kind() == Kind::Object);
        if is_map && columns.iter().all(|column| column.name != KEY_COLUMN) {
            columns.insert(0, Column { name: KEY_COLUMN, path: "".into() });
        }
        Ok(Self { records, columns, values })
    }

    /// The values as a JSON object whose keys are their paths.
    pub fn values_json(&self) -> String {
        let mut json = String::new();
        let mut object = Joined::object(&mut json);
        self.values.iter().for_each(|(path, value)| value.write(object.member(path)));
        drop(object);
        json
    }
}

fn is_in(records: &Records, column: &Column) -> bool {
    // A null row says nothing of which fields the others have.
    records.rows(0).any(|row| (row.value.kind() != Kind::Null || row.key.is_some()) && column.of(row).exists())
}

/// The column for a path from the root through the records, such as `data.id`.
fn column_by_full_path<'p>(records: &Records, field: &'p str) -> Option<Column<'p>> {
    let rest = if records.path.is_empty() { unrooted(field) } else { path::after(unrooted(field), &records.path)? };
    let column = Column::new(records, field, rest);
    (!column.path.is_empty() && path::index(rest).is_none() && is_in(records, &column)).then_some(column)
}

fn leads_into(root: Node, records: &Records, field: &str) -> bool {
    let (reached, _) = path::walk(root, unrooted(field));
    records.node.holds(reached)
}

/// Follows `field` from the root, which may hold only the rows after `records.skipped`.
fn from_root<'a>(root: Node<'a>, records: &Records<'a>, field: &str) -> Found<'a> {
    match (root.kind(), records.envelope(root), row_index(field)) {
        (Kind::Array, Some((_, envelope)), None) => follow_loosely(envelope, field),
        (Kind::Array, None, Some((index, rest))) if index >= records.skipped => {
            records.rows(index).next().map_or(Found::Nothing, |row| path::follow(row.value, rest))
        }
        (Kind::Array, None, _) => Found::Nothing,
        _ => follow_loosely(root, field),
    }
}

/// `field` without a leading [`ROOT`].
pub(crate) fn unrooted(field: &str) -> &str {
    path::after(field, ROOT).unwrap_or(field)
}

/// The row that a path such as `$.7.body` starts with, and the rest of the path.
pub(crate) fn row_index(field: &str) -> Option<(usize, &str)> {
    path::index(unrooted(field))
}

/// Also accepts the `$.` of JSONPath and the `.` of jq.
fn follow_loosely<'a>(root: Node<'a>, field: &str) -> Found<'a> {
    let spellings = [Some(field), path::after(field, ROOT), field.strip_prefix('.')];
    spellings.into_iter().flatten().map(|path| path::follow(root, path)).find(Found::exists).unwrap_or(Found::Nothing)
}
