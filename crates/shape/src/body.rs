//! A response body, and the list that it may be.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::{Document, Kind, Node, quote};
use crate::media::rows::Rows;
use crate::media::xml;
use crate::path::{self, Found};
use crate::records::Records;

/// A larger array or record is no paging detail, and as a [`Value`] would take many times its size.
const LARGEST_VALUE: usize = 256 << 10;

/// What a body claims to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Media {
    /// One JSON value.
    Json,
    /// A JSON value on each line.
    JsonLines,
    /// Server-sent events.
    EventStream,
    /// Rows under a header line, separated by commas, semicolons or tabs.
    Csv,
    /// Read as fields when it is over budget or fields are asked for.
    Xml,
    /// Read as Markdown when it is over budget.
    Html,
    /// Anything else.
    Text,
}

/// A body that has been checked, and is read as slices of its text.
#[derive(Debug)]
pub struct Body<'a> {
    pub(crate) text: &'a str,
    pub(crate) content: Content<'a>,
}

#[derive(Debug)]
pub(crate) enum Content<'a> {
    Json(Document<'a>),
    Rows(Rows<'a>),
    Xml(OnceLock<Option<Document<'a>>>),
    Html,
    Text,
}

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

impl<'a> Body<'a> {
    /// Never fails: what does not parse as `media`, or nests deeper than 256 levels, is text.
    pub fn parse(text: &'a str, media: Media) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let content = match media {
            Media::Json => Document::parse(text.trim_ascii()).map(Content::Json),
            Media::JsonLines | Media::EventStream | Media::Csv => Rows::parse(text, media).map(Content::Rows),
            Media::Xml => Some(Content::Xml(OnceLock::new())),
            Media::Html => Some(Content::Html),
            Media::Text => None,
        };
        Self { text, content: content.unwrap_or(Content::Text) }
    }

    /// The body as one JSON value: JSON as it was sent, rows and events as an array, and other text as a string.
    pub fn json(&self) -> Cow<'a, str> {
        match &self.content {
            Content::Json(_) => self.text.into(),
            Content::Rows(rows) => rows.json(0, |_, _| true).into(),
            Content::Xml(_) | Content::Html | Content::Text => quote(self.text).into(),
        }
    }

    /// The list of records that the body is, bare or in an envelope. It may be empty.
    pub fn list(&self) -> Option<List> {
        if let Content::Rows(rows) = &self.content {
            let last = rows.last.as_deref().and_then(Document::parse).map(|row| to_value(row.root(), None));
            return Some(List { len: rows.len, last, envelope: Value::Null, total: None });
        }
        let root = self.root()?;
        let records = Records::find(root)?;
        Some(List {
            len: records.len,
            last: records.node.last().map(|record| to_value(record, None)),
            envelope: records.envelope(root).map_or(Value::Null, |(_, object)| to_value(object, Some(records.node))),
            total: records.total(root),
        })
    }

    /// The top of a body that is one tree.
    pub(crate) fn root(&self) -> Option<Node<'_>> {
        match &self.content {
            Content::Json(document) => Some(document.root()),
            Content::Xml(tree) => {
                tree.get_or_init(|| xml::to_json(self.text).and_then(Document::parse)).as_ref().map(Document::root)
            }
            Content::Rows(_) | Content::Html | Content::Text => None,
        }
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

/// JSON for the last page's envelope holding the records of all `pages`, or `None` if they are not lists alike.
///
/// A page that leaves its records out, as some APIs do when there are none, adds none.
pub fn join(pages: &[Body]) -> Option<String> {
    let converted: Vec<_> = pages
        .iter()
        .map(|page| matches!(page.content, Content::Rows(_)).then(|| Document::parse(page.json())).flatten())
        .collect();
    let roots = pages.iter().zip(&converted).map(|(page, rows)| rows.as_ref().map(Document::root).or(page.root()));
    let roots: Vec<Node> = roots.collect::<Option<_>>()?;
    let first = Records::find(*roots.first()?)?;

    let mut lists = Vec::new();
    for root in roots {
        match path::follow(root, &first.path) {
            Found::One(list) if list.kind() == first.node.kind() => lists.push((root, list)),
            Found::One(list) if list.is_empty() => {}
            Found::Nothing if Records::find(root).is_none_or(|other| other.len == 0) => {}
            _ => return None,
        }
    }
    let &(root, last) = lists.last()?;
    let (before, after) = last.surroundings_in(root);
    let (opening, closing) = if last.kind() == Kind::Array { ("[", "]") } else { ("{", "}") };
    let mut parts = vec![before, opening];
    for (index, list) in lists.iter().map(|(_, list)| list).filter(|list| !list.is_empty()).enumerate() {
        parts.extend([if index > 0 { "," } else { "" }, &list.raw()[1..list.raw().len() - 1]]);
    }
    parts.extend([closing, after]);
    Some(parts.concat())
}
