//! A body as one page of a collection.

mod join;

pub use join::join;
use serde_json::Value;

use crate::body::{Body, Content};
use crate::json::{Document, Kind, Node};
use crate::path::{self, Found};
use crate::records::{Records, Row, holds_objects};

/// A larger array or record is no paging detail, and as a [`Value`] would take many times its size.
const LARGEST_VALUE: usize = 256 << 10;

/// An object with more members is no envelope.
const WIDEST: usize = 1000;
const ID_KEYS: [&str; 7] = ["id", "Id", "ID", "_id", "uuid", "uid", "sid"];

/// What paging needs to know of a list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct List {
    /// How many records the body has.
    pub len: usize,
    /// The last of them, without any array over 256 KB.
    pub last: Option<Value>,
    /// The body without its records or any array over 256 KB. Null when there is nothing but records.
    pub envelope: Value,
    /// The size of the whole collection, when the envelope states it.
    pub total: Option<u64>,
}

/// A [`List`], and where in its body the records are.
#[derive(Clone, Debug, PartialEq)]
pub struct Page<'b> {
    /// The records and their envelope.
    pub list: List,
    /// The dot path to the records. `None` when the body has no place for any.
    pub path: Option<String>,
    /// The text of the records.
    records: &'b str,
    /// Whether the body would be taken for a list even if nothing else were known of it.
    pub is_list: bool,
}

impl Body<'_> {
    /// The list of records that the body is, bare or in an envelope. It may be empty.
    pub fn list(&self) -> Option<List> {
        self.page(|| false).map(|page| page.list)
    }

    /// The body as a page. One that does not look like a list is a page too if `is_paged` says so: its records are
    /// then its largest array, or it has none.
    pub fn page(&self, is_paged: impl FnOnce() -> bool) -> Option<Page<'_>> {
        if let Content::Rows(rows) = &self.content {
            let last = rows.last.as_deref().and_then(Document::parse).map(|row| to_value(row.root(), None));
            let list = List { len: rows.len, last, envelope: Value::Null, total: None };
            return Some(Page { list, path: Some(String::new()), records: self.text, is_list: true });
        }
        let root = self.root()?;
        if let Some(records) = Records::find(root) {
            return Some(Page::of(root, records));
        } else if root.kind() != Kind::Object || !is_paged() {
            return None;
        }
        // In XML the largest array may lie within a page's only record.
        let held = Records::largest(root).filter(|held| held.node.kind() == Kind::Array && !self.is_xml());
        Some(Page { is_list: false, ..held.map_or_else(|| Page::empty(root), |held| Page::of(root, held)) })
    }

    /// The body as a later page, whose records are at the [`path`](Page::path) of an earlier one's.
    /// `None` if it has another shape.
    pub fn page_at(&self, path: &str) -> Option<Page<'_>> {
        let Some(root) = self.root() else { return self.page(|| false) };
        match path::follow(root, path) {
            Found::One(node) if node.is_empty() => Some(Page { path: Some(path.into()), ..Page::empty(root) }),
            // XML cannot tell a list of one from a lone element.
            Found::One(node) if self.is_xml() && node.kind() != Kind::Array => {
                let mut page = Page::of(root, Records { len: 1, ..Records::new(root, path.into(), node) });
                page.list.last = Some(to_value(node, None));
                Some(page)
            }
            // An object where the whole body was a list is more likely an error than a map of records.
            Found::One(node) if path.is_empty() => {
                Records::find(root).filter(|own| own.node.is(node)).map(|own| Page::of(root, own))
            }
            Found::One(node) if node.is_container() => Some(Page::of(root, Records::new(root, path.into(), node))),
            Found::Nothing if Records::find(root).is_none_or(|other| other.len == 0) => Some(Page::empty(root)),
            _ => None,
        }
    }

    /// The other arrays of records in the object that holds those at `path`, with their paths and lengths.
    pub fn lists_beside(&self, path: &str) -> Vec<(String, usize)> {
        let (holder, own) = path.rsplit_once('.').unwrap_or(("", path));
        let Some(Found::One(object)) = self.root().map(|root| path::follow(root, holder)) else { return vec![] };
        let lists = object.members().take(WIDEST).filter(|(key, value)| key != own && holds_objects(*value));
        lists.map(|(key, list)| (path::join(holder, &key), list.len())).collect()
    }

    /// Visits the text of each record at `path`, with the text of its id or key if it has one.
    pub fn for_each_row(&self, path: &str, mut visit: impl FnMut(&str, Option<&str>)) {
        self.with_rows(path, |rows| {
            for Row { key, value } in rows {
                let id = key.or_else(|| ID_KEYS.iter().find_map(|key| value.get(key))).filter(|id| !id.is_empty());
                visit(value.raw(), id.map(Node::raw));
            }
        });
    }

    /// The first record at `path`, without any array over 256 KB.
    pub fn first_row(&self, path: &str) -> Option<Value> {
        self.with_rows(path, |rows| rows.next().map(|row| to_value(row.value, None)))?
    }

    fn with_rows<T>(&self, path: &str, read: impl FnOnce(&mut dyn Iterator<Item = Row>) -> T) -> Option<T> {
        let converted = self.rows_as_document();
        let root = converted.as_ref().map(Document::root).or(self.root())?;
        let Found::One(node) = path::follow(root, path) else { return None };
        Some(match node.kind() {
            _ if node.is_empty() => read(&mut std::iter::empty()),
            Kind::Object if self.is_xml() => read(&mut std::iter::once(Row { key: None, value: node })),
            _ => read(&mut Records::new(root, path.into(), node).rows(0)),
        })
    }

    /// A body that is read row by row, as one array.
    fn rows_as_document(&self) -> Option<Document<'_>> {
        let Content::Rows(rows) = &self.content else { return None };
        Document::parse(rows.json(0, |_, _| true))
    }

    fn is_xml(&self) -> bool {
        matches!(self.content, Content::Xml(_))
    }
}

impl<'b> Page<'b> {
    fn of(root: Node<'b>, records: Records<'b>) -> Self {
        let list = List {
            len: records.len,
            last: records.node.last().map(|record| to_value(record, None)),
            envelope: records.envelope(root).map_or(Value::Null, |(_, object)| to_value(object, Some(records.node))),
            total: records.total(root),
        };
        Self { list, records: records.node.raw(), path: Some(records.path), is_list: true }
    }

    fn empty(root: Node<'b>) -> Self {
        let list = List { len: 0, last: None, envelope: to_value(root, None), total: None };
        Self { list, path: None, records: "", is_list: true }
    }
}

fn to_value(node: Node, without: Option<Node>) -> Value {
    if node.raw().len() <= LARGEST_VALUE && without.is_none_or(|without| !node.holds(without)) {
        return serde_json::from_str(node.raw()).unwrap_or_default();
    }
    let is_kept = |value: Node| {
        without.is_none_or(|without| !value.is(without))
            && (value.raw().len() <= LARGEST_VALUE || value.kind() == Kind::Object)
    };
    let members = node.members().take(WIDEST).filter(|(_, value)| is_kept(*value));
    Value::Object(members.map(|(key, value)| (key.into_owned(), to_value(value, without))).collect())
}
