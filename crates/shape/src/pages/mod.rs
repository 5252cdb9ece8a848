//! A body as one page of a collection.

mod join;

pub use join::join;
use serde_json::Value;

use crate::body::{Body, Content};
use crate::json::{Document, Kind, Node};
use crate::path::{self, Found};
use crate::records::{Records, holds_objects};

/// A larger array or record is no paging detail, and as a [`Value`] would take many times its size.
const LARGEST_VALUE: usize = 256 << 10;

/// What paging needs to know of a list.
#[derive(Clone, Debug, PartialEq)]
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
    pub records: &'b str,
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
        let held = Records::largest(root).filter(|held| holds_objects(held.node) && !self.is_xml());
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
    let members = node.members().take(1000).filter(|(_, value)| is_kept(*value));
    Value::Object(members.map(|(key, value)| (key.into_owned(), to_value(value, without))).collect())
}
