//! The field by which an object says which of several schemas it follows.

use serde_json::Value;

use crate::document::{Document, Span};
use crate::json::{Json, escape_step};

pub(crate) struct Discriminator<'a> {
    document: &'a Document,
    pub property: String,
    mapping: Option<Json<'a>>,
}

impl<'a> Discriminator<'a> {
    pub fn at(document: &'a Document, span: Span) -> Option<Self> {
        let node = document.at(span);
        // Swagger 2 gives only the field's name.
        let property = document.child(node, "propertyName").unwrap_or(node).text()?.into();
        Some(Self { document, property, mapping: document.child(node, "mapping") })
    }

    /// The values that the mapping lists.
    pub fn tags(&self) -> Vec<Value> {
        self.mapping.map(Json::object).unwrap_or_default().iter().map(|(tag, _)| tag.into()).collect()
    }

    /// The schema that the mapping gives for a value, by reference or by name.
    pub fn mapped(&self, tag: &str) -> Option<Span> {
        let target = self.document.child(self.mapping?, tag)?.text()?;
        self.place(&target).or_else(|| self.named(&target))
    }

    /// The document's schema of this name.
    pub fn named(&self, name: &str) -> Option<Span> {
        let tables = ["#/components/schemas", "#/definitions"];
        tables.into_iter().find_map(|table| self.place(&format!("{table}/{}", escape_step(name))))
    }

    fn place(&self, reference: &str) -> Option<Span> {
        self.document.target(reference).map(|node| self.document.span(node))
    }
}
