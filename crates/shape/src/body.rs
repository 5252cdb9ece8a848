//! A response body.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::json::{Document, Node, quote};
use crate::media::rows::Rows;
use crate::media::xml;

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
