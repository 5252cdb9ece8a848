//! A response body.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::json::{Document, Node, quote};
use crate::malformed::{Cause, Malformed, Repair};
use crate::media::rows::Rows;
use crate::media::{non_finite, xml};

/// What a body claims to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Media {
    /// One JSON value.
    Json,
    /// Labelled as something else, but it starts as JSON does. It is text if it turns out not to be JSON.
    GuessedJson,
    /// JSON values one after another, most often one on each line.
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
    repair: Option<Repair>,
}

#[derive(Debug)]
pub(crate) enum Content<'a> {
    Json(Document<'a>),
    Rows(Rows<'a>),
    Xml(OnceLock<Option<Document<'a>>>),
    Html,
    Text,
    Malformed(Malformed),
}

impl<'a> Body<'a> {
    /// Never fails: what cannot be read as `media` is still shown as text, and [`Self::json`] says why.
    pub fn parse(text: &'a str, media: Media) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let plain = |content| Self { text, content, repair: None };
        let malformed = |format, cause| plain(Content::Malformed(Malformed { format, cause }));
        match media {
            Media::Text => plain(Content::Text),
            Media::Xml => plain(Content::Xml(OnceLock::new())),
            Media::Html => plain(Content::Html),
            Media::Json | Media::GuessedJson if text.trim_ascii().is_empty() => plain(Content::Text),
            Media::Json => Self::of_json(text).unwrap_or_else(|cause| malformed("JSON", cause)),
            Media::GuessedJson => match Self::of_json(text) {
                Ok(body) => body,
                // Text does not stay valid JSON up to its very end by chance.
                Err(cause @ (Cause::CutOff { .. } | Cause::TooDeep)) if text.contains('"') => malformed("JSON", cause),
                Err(_) => plain(Content::Text),
            },
            // An indented array is a list already, and not the one row of another.
            Media::JsonLines if is_one_indented_value(text) => Self::parse(text, Media::Json),
            Media::JsonLines => Self::of_rows(text, media).unwrap_or_else(|cause| malformed("JSON Lines", cause)),
            Media::Csv => Self::of_rows(text, media).unwrap_or_else(|cause| malformed("CSV", cause)),
            Media::EventStream => Self::of_rows(text, media).unwrap_or_else(|cause| malformed("events", cause)),
        }
    }

    fn of_json(text: &'a str) -> Result<Self, Cause> {
        let json = text.trim_ascii();
        if let Some(document) = Document::parse(json) {
            return Ok(Self { text, content: Content::Json(document), repair: None });
        }
        if let Some(document) = non_finite::quoted(json).and_then(Document::parse) {
            return Ok(Self { text, content: Content::Json(document), repair: Some(Repair::NonFiniteNumbers) });
        }
        let has_lines = || Rows::parse(json.lines().next().unwrap_or_default(), Media::JsonLines).is_ok();
        let lines = Self::of_rows(text, Media::JsonLines);
        let lines = lines.map_err(|cause| if has_lines() { cause } else { Cause::in_json(text, 0) })?;
        Ok(Self { repair: lines.repair.or(Some(Repair::JsonLines)), ..lines })
    }

    fn of_rows(text: &'a str, media: Media) -> Result<Self, Cause> {
        Rows::parse(text, media).map(|rows| Self { text, repair: rows.repair, content: Content::Rows(rows) })
    }

    /// The body as one JSON value: JSON as it was sent, rows and events as an array, and other text as a string.
    ///
    /// # Errors
    ///
    /// If the body cannot be read as what it claims to be. As a string, it would give a filter wrong answers.
    pub fn json(&self) -> Result<Cow<'_, str>, Malformed> {
        match &self.content {
            Content::Json(document) => Ok(document.root().raw().into()),
            Content::Rows(rows) => Ok(rows.json(0, |_, _| true).into()),
            Content::Xml(_) | Content::Html | Content::Text => Ok(quote(self.text).into()),
            Content::Malformed(malformed) => Err(malformed.clone()),
        }
    }

    /// How the body had to be mended to be read. Views and exports say so themselves; a filter's result should too.
    pub fn repair(&self) -> Option<Repair> {
        self.repair
    }

    /// `notes`, after what is wrong with the body.
    pub(crate) fn with_own_note(&self, notes: &[String]) -> Vec<String> {
        let own = match &self.content {
            Content::Malformed(malformed) => Some(malformed.to_string()),
            _ => self.repair.map(|repair| repair.to_string()),
        };
        own.into_iter().chain(notes.iter().cloned()).collect()
    }

    /// The top of a body that is one tree.
    pub(crate) fn root(&self) -> Option<Node<'_>> {
        match &self.content {
            Content::Json(document) => Some(document.root()),
            Content::Xml(tree) => {
                tree.get_or_init(|| xml::to_json(self.text).and_then(Document::parse)).as_ref().map(Document::root)
            }
            Content::Rows(_) | Content::Html | Content::Text | Content::Malformed(_) => None,
        }
    }
}

fn is_one_indented_value(text: &str) -> bool {
    let json = text.trim_ascii();
    json.contains('\n') && Document::parse(json).is_some()
}
