use std::sync::Arc;

use crate::document::Document;
use crate::text::{Reader, Text};
use crate::{Error, Finding, Head, Limits, Operation, Outline, lower};

/// The operations of one document.
pub struct Catalog {
    pub(crate) document: Arc<Document>,
    outline: Outline,
}

impl Catalog {
    /// Reads the outline of self-contained JSON from [`to_json`](crate::to_json). `findings` are those made so far.
    pub fn new(json: impl Into<Arc<String>>, findings: Vec<Finding>, limits: Limits) -> Result<Self, Error> {
        let (document, outline) = lower::outline(json.into(), findings, limits)?;
        Ok(Self { document: Arc::new(document), outline })
    }

    /// Puts a catalog together again from its [`json`](Self::json) and [`outline`](Self::outline).
    pub fn restore(json: String, outline: Outline) -> Self {
        Self { document: Arc::new(Document::new(json.into(), outline.anchors.clone())), outline }
    }

    /// The same, for JSON of `length` bytes of which only the parts that get used are ever read.
    pub fn restore_lazily(length: usize, reader: Reader, outline: Outline) -> Self {
        let text = Text::in_pieces(length, reader, outline.anchors.places());
        Self { document: Arc::new(Document::new(text, outline.anchors.clone())), outline }
    }

    /// The whole document as JSON, in its own dialect.
    pub fn json(&self) -> &str {
        self.document.text()
    }

    /// What is known without reading any operation.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// Lets go of the text. The outline can be [restored](Self::restore_lazily).
    pub fn into_outline(self) -> Outline {
        self.outline
    }

    /// Reads one of this catalog's operations. Whatever is broken in it is left out or takes any value.
    pub fn operation(&self, head: &Head) -> Operation {
        lower::operation(&self.document, head)
    }

    /// Reads operations as [`Self::operation`] does, for a pass over many of them. The text and the schemas that it
    /// reads go when it does, where the catalog would keep them.
    pub fn passing_reader(&self) -> impl Fn(&Head) -> Operation + use<> {
        let document = Arc::new(self.document.anew());
        move |head| lower::operation(&document, head)
    }
}
