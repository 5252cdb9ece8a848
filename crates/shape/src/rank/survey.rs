//! Gathers the fields of some rows, with their values. A single record is one row.

use std::borrow::Cow;

use indexmap::IndexMap;

use crate::goal::Source;
use crate::json::{Kind, Node};
use crate::path;
use crate::records::{Records, Row, is_map};
use crate::selection::KEY_COLUMN;

/// Anything deeper counts as one value.
const DEEPEST: usize = 8;

/// These bound the work on a body whose keys are data. What lies beyond them is declared as left out.
const MOST_MEMBERS: usize = 400;
const LONGEST_KEY: usize = 1000;
const MOST_FIELDS: usize = 2000;
const MOST_VALUES: usize = 50_000;

/// A row's own fields and their members are still taken in until there are this many, whatever deeper ones used up.
const MOST_SHALLOW_FIELDS: usize = 2 * MOST_FIELDS;

/// A position in [`Survey::fields`]. A field comes after its parent, and the row itself is first.
pub(crate) type FieldId = usize;

pub(crate) const ROW: FieldId = 0;

/// One value of a field.
#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    pub row: usize,
    pub node: Node<'a>,
    /// Within an array: how many of its items were not looked at.
    pub unseen: Option<usize>,
    /// The position of its item in the outermost array around it.
    pub item: usize,
}

/// A path within a row, passing through arrays.
#[derive(Default)]
pub(crate) struct Field<'a> {
    pub key: Cow<'a, str>,
    pub parent: FieldId,
    pub depth: usize,
    pub children: IndexMap<Cow<'a, str>, FieldId>,
    /// Its values that were not taken apart, in order of row.
    pub leaves: Vec<Leaf<'a>>,
    /// It is an array of objects.
    pub repeats: bool,
    /// It has members that were not looked at.
    pub overflows: bool,
}

impl Field<'_> {
    /// How many rows have a value for it.
    pub fn rows(&self) -> usize {
        self.leaves.chunk_by(|a, b| a.row == b.row).count()
    }
}

/// What a survey looks at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope<'a> {
    /// How many items of an array of objects. With 0, every array is one value.
    pub items: usize,
    /// A value to pass over.
    pub except: Option<Node<'a>>,
    pub empty_values: EmptyValues,
    /// An array within an array is one value. A cell could not show which item each of its values is from.
    pub outer_arrays_only: bool,
    pub source: Source<'a>,
}

/// Which empty values count.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum EmptyValues {
    /// Empty objects, items, entries of maps, and fields that a filter or script names.
    #[default]
    Meaningful,
    /// Those, and a row's own members.
    Own,
    All,
}

/// How a survey treats a value.
pub(crate) enum Treatment {
    Excepted,
    Empty,
    Members,
    Items,
    Leaf,
}

impl Scope<'_> {
    /// `is_entry` says that `node` is an item of an array or a value of a map.
    pub fn treatment(&self, node: Node, depth: usize, is_entry: bool) -> Treatment {
        let all_objects = || node.items().take(self.items).all(|item| item.kind() == Kind::Object);
        match node.kind() {
            _ if self.except.is_some_and(|except| except.is(node)) => Treatment::Excepted,
            // An empty selector selects everything, and an empty label is still a label.
            kind if node.is_empty() && (kind == Kind::Object || is_entry) => Treatment::Leaf,
            _ if node.is_empty() => match (self.empty_values, depth) {
                (EmptyValues::All, _) | (EmptyValues::Own, 1) => Treatment::Leaf,
                _ => Treatment::Empty,
            },
            Kind::Object if depth < DEEPEST => Treatment::Members,
            Kind::Array if depth < DEEPEST && depth > 0 && self.items > 0 && all_objects() => Treatment::Items,
            _ => Treatment::Leaf,
        }
    }
}

/// Tells whether an object's empty values say something by being there: as entries of a map, or by being asked for.
pub(crate) struct Entries<'a> {
    object: Node<'a>,
    source: Source<'a>,
    is_map: Option<bool>,
}

impl<'a> Entries<'a> {
    pub fn of(object: Node<'a>, scope: Scope<'a>) -> Self {
        Self { object, source: scope.source, is_map: None }
    }

    /// A map's values are all of one kind, where a record's are of several.
    pub fn includes(&mut self, key: &str, value: Node) -> bool {
        let is_map = || {
            let mut kinds = self.object.entries().map(|(_, value)| value.kind()).filter(|&kind| kind != Kind::Null);
            kinds.next().is_none_or(|first| kinds.all(|kind| kind == first))
        };
        value.is_empty() && (self.source.names(key) || *self.is_map.get_or_insert_with(is_map))
    }
}

pub(crate) struct Survey<'a> {
    pub scope: Scope<'a>,
    pub fields: Vec<Field<'a>>,
    pub rows: usize,
    /// Empty values were passed over.
    pub saw_empty: bool,
    /// The most items that an array of objects has, whether they were looked at or not.
    pub longest_array: usize,
    values: usize,
}

impl<'a> Survey<'a> {
    pub fn of_record(node: Node<'a>, scope: Scope<'a>) -> Self {
        let mut survey = Self { rows: 1, ..Self::empty(scope) };
        survey.visit(ROW, Leaf { row: 0, node, unseen: None, item: 0 }, true);
        survey
    }

    /// A survey of some of the `rows` of `records`.
    pub fn of_rows(records: &'a Records<'a>, rows: impl Iterator<Item = Row<'a>>, scope: Scope<'a>) -> Self {
        let mut survey = Self::empty(scope);
        for (index, row) in rows.enumerate() {
            let leaf = |node| Leaf { row: index, node, unseen: None, item: 0 };
            if let Some(key) = row.key {
                let field = survey.child(ROW, KEY_COLUMN.into());
                survey.fields[field].leaves.push(leaf(key));
            }
            match records.cells(row) {
                Some(cells) => cells.for_each(|(name, cell)| survey.visit_member(ROW, name.into(), leaf(cell), false)),
                None => survey.visit(ROW, leaf(row.value), true),
            }
            survey.rows += 1;
        }
        survey
    }

    fn empty(scope: Scope<'a>) -> Self {
        Self { scope, fields: vec![Field::default()], rows: 0, saw_empty: false, longest_array: 0, values: 0 }
    }

    pub fn path(&self, field: FieldId) -> String {
        match &self.fields[field] {
            Field { depth: 0 | 1, key, .. } => key.to_string(),
            Field { parent, key, .. } => path::join(&self.path(*parent), key),
        }
    }

    /// Whether the field is the first member of its parent.
    pub fn is_first(&self, field: FieldId) -> bool {
        self.fields[self.fields[field].parent].children.first().is_some_and(|(_, &first)| first == field)
    }

    /// The field's parent, its parent and so on, short of the row.
    pub fn ancestors(&self, field: FieldId) -> impl Iterator<Item = FieldId> {
        std::iter::successors(Some(self.fields[field].parent), |&field| Some(self.fields[field].parent))
            .take_while(|&field| field != ROW)
    }

    /// For each field, the result of combining `own` over it and all that lie within it.
    pub fn roll_up<T: Copy>(&self, own: impl Fn(FieldId) -> T, combine: impl Fn(T, T) -> T) -> Vec<T> {
        let mut totals: Vec<T> = (0..self.fields.len()).map(own).collect();
        for (id, field) in self.fields.iter().enumerate().skip(1).rev() {
            totals[field.parent] = combine(totals[field.parent], totals[id]);
        }
        totals
    }

    fn visit(&mut self, field: FieldId, value: Leaf<'a>, is_entry: bool) {
        match self.scope.treatment(value.node, self.fields[field].depth, is_entry) {
            Treatment::Excepted => {}
            Treatment::Empty => self.saw_empty = true,
            Treatment::Members => self.visit_members(field, value),
            Treatment::Items if !(self.scope.outer_arrays_only && value.unseen.is_some()) => {
                let unseen = value.node.len().saturating_sub(self.scope.items);
                self.longest_array = self.longest_array.max(value.node.len());
                self.fields[field].repeats = true;
                for (index, node) in value.node.items().take(self.scope.items).enumerate() {
                    let item = if value.unseen.is_some() { value.item } else { index };
                    self.visit(
                        field,
                        Leaf { node, item, unseen: Some(unseen + value.unseen.unwrap_or(0)), ..value },
                        true,
                    );
                }
            }
            Treatment::Items | Treatment::Leaf => {
                self.values += 1;
                self.fields[field].leaves.push(value);
            }
        }
    }

    fn visit_members(&mut self, field: FieldId, object: Leaf<'a>) {
        // A long map within a row is sampled, as an array is.
        let is_long_map =
            field != ROW && object.node.raw().len() > 1000 && object.node.len() > 40 && is_map(object.node);
        let most = if is_long_map { self.scope.items.max(3) } else { MOST_MEMBERS };
        let mut entries = Entries::of(object.node, self.scope);
        for (index, (key, node)) in object.node.members().enumerate() {
            let is_full = self.fields.len() >= MOST_FIELDS || self.values >= MOST_VALUES;
            if index == most || (is_full && self.fields[field].depth > 1) {
                self.fields[field].overflows = true;
                return;
            }
            let is_entry = entries.includes(&key, node);
            // Rows mostly have their members in one order, which spares looking each one up.
            match self.fields[field].children.get_index(index) {
                Some((known, &child)) if *known == key => self.visit(child, Leaf { node, ..object }, is_entry),
                _ => self.visit_member(field, key, Leaf { node, ..object }, is_entry),
            }
        }
    }

    fn visit_member(&mut self, parent: FieldId, key: Cow<'a, str>, value: Leaf<'a>, is_entry: bool) {
        let has_room = self.fields.len() < MOST_SHALLOW_FIELDS || self.fields[parent].children.contains_key(&key);
        if has_room && key.len() <= LONGEST_KEY {
            let child = self.child(parent, key);
            self.visit(child, value, is_entry);
        } else {
            self.fields[parent].overflows = true;
        }
    }

    fn child(&mut self, parent: FieldId, key: Cow<'a, str>) -> FieldId {
        if let Some(&child) = self.fields[parent].children.get(&key) {
            return child;
        }
        let child = self.fields.len();
        self.fields[parent].children.insert(key.clone(), child);
        self.fields.push(Field { key, parent, depth: self.fields[parent].depth + 1, ..Field::default() });
        child
    }
}
