//! A value as XML nodes, by the `xml` keywords of its schema.
//!
//! The keywords are read here and not with a schema's other facts, so that an API without XML pays nothing for them.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;

use crate::document::{Document, Span};
use crate::json::{Json, Object, unescape_step};
use crate::{Schema, Side, Type, scalar};

/// How many schemas may make up one through references, `allOf` and unions.
const MAX_PARTS: usize = 64;
/// Many servers do not look at the outermost name.
const UNNAMED_ROOT: &str = "root";
const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// A part of an XML document.
#[derive(Debug)]
pub enum XmlNode {
    /// Its attributes are among its children.
    Element(XmlName, Vec<XmlNode>),
    Attribute(XmlName, String),
    Text(String),
    CData(String),
}

/// The name of an element or an attribute.
#[derive(Debug, Default)]
pub struct XmlName {
    pub local: String,
    pub prefix: Option<String>,
    pub namespace: Option<String>,
}

/// The schema of an XML body.
#[derive(Clone)]
pub struct XmlSchema {
    document: Arc<Document>,
    span: Span,
    /// It has no name, and its one property is the outermost element.
    is_envelope: bool,
}

impl XmlSchema {
    /// `None` when the schema does not describe a document, which the caller must then write as text.
    pub(super) fn new(document: &Arc<Document>, node: Json, schema: &Schema) -> Option<Self> {
        let parts = Parts::of(document, Some(node), &Value::Null);
        let is_named = parts.keyword("name").is_some() || parts.component.is_some();
        let fields = schema.fields(Side::Request);
        let is_envelope = !is_named && matches!(&fields[..], [only] if only.schema.has_properties());
        // Documents made from other formats list a raw payload as a field, which must not be put into an element.
        let is_payload = |name: &str| fields.len() == 1 || name.eq_ignore_ascii_case("body");
        let holds_payload = !is_named && !is_envelope && fields.iter().any(|field| is_payload(&field.name));
        let has_structure = !fields.is_empty() || schema.is(Type::Array);
        (has_structure && !holds_payload).then(|| Self {
            document: Arc::clone(document),
            span: document.span(node),
            is_envelope,
        })
    }

    /// What is at the top of the document. Only a single element makes a well-formed one.
    pub fn nodes(&self, value: &Value) -> Vec<XmlNode> {
        let version = self.document.root("openapi").and_then(Json::text).unwrap_or_default();
        let builder = Builder {
            document: &self.document,
            components_name_elements: &*version >= "3.2",
            wraps_named_items: self.is_envelope,
        };
        let schema = Some(self.document.at(self.span));
        if self.is_envelope {
            return builder.content(&Parts::of(&self.document, schema, value), Place::Root, value);
        }
        builder.nodes(schema, Place::Root, value)
    }
}

/// Where a value stands, which names it when its schema does not.
#[derive(Clone, Copy)]
enum Place<'a> {
    Root,
    /// Within the element that a reference makes, or in a list that no property holds.
    Component(&'a str),
    Property(&'a str),
}

struct Builder<'d> {
    document: &'d Document,
    /// From OpenAPI 3.2 on, a component's name counts for more than that of the property which refers to it.
    components_name_elements: bool,
    /// Envelopes come from formats such as Smithy, where a list is wrapped unless it says otherwise, and then gives its
    /// name to its items.
    wraps_named_items: bool,
}

impl<'d> Builder<'d> {
    fn nodes(&self, schema: Option<Json<'d>>, place: Place, value: &Value) -> Vec<XmlNode> {
        let mut parts = Parts::of(self.document, schema, value);
        let own = schema.map(Json::object).unwrap_or_default();
        if own.get("$ref").is_none() || own.object("xml").text("nodeType").as_deref() != Some("element") {
            return self.node(&parts, place, value);
        }
        // A reference that is an element itself holds whatever its target makes.
        parts.objects[0] = Object::default();
        let wrapper = self.name(&Parts { objects: vec![own], ..Parts::default() }, place);
        let inner = self.node(&parts, Place::Component(&wrapper.local), value);
        vec![XmlNode::Element(wrapper, inner)]
    }

    fn node(&self, parts: &Parts<'d>, place: Place, value: &Value) -> Vec<XmlNode> {
        let is_set = |key| parts.keyword(key).and_then(Json::flag) == Some(true);
        let names_items = || Parts::of(self.document, parts.get("items"), &Value::Null).keyword("name").is_some();
        let stated = parts.keyword("nodeType").and_then(Json::text);
        let kind = stated.as_deref().unwrap_or(match () {
            () if is_set("attribute") => "attribute",
            () if self.wraps_named_items && parts.keyword("wrapped").is_none() && names_items() => "element",
            () if value.is_array() && !is_set("wrapped") && !matches!(place, Place::Root) => "none",
            () => "element",
        });
        let node = match kind {
            "none" if self.wraps_named_items => {
                return self.content(parts, Place::Property(&self.name(parts, place).local), value);
            }
            "none" => return self.content(parts, place, value),
            "attribute" | "text" | "cdata" if value.is_null() => return vec![],
            "attribute" => XmlNode::Attribute(self.name(parts, place), text(value)),
            "text" => XmlNode::Text(text(value)),
            "cdata" => XmlNode::CData(text(value)),
            _ if value.is_null() => XmlNode::Element(self.name(parts, place), vec![nil()]),
            _ => {
                let name = self.name(parts, place);
                let within = match place {
                    Place::Property(_) => Place::Property(&name.local),
                    Place::Root | Place::Component(_) => Place::Component(&name.local),
                };
                let children = self.content(parts, within, value);
                XmlNode::Element(name, children)
            }
        };
        vec![node]
    }

    /// `place` is that of a list's items.
    fn content(&self, parts: &Parts<'d>, place: Place, value: &Value) -> Vec<XmlNode> {
        match value {
            Value::Null => vec![],
            Value::Array(items) => {
                let first = parts.get("prefixItems").map(Json::array).unwrap_or_default();
                let schemas = first.into_iter().map(Some).chain(std::iter::repeat(parts.get("items")));
                items.iter().zip(schemas).flat_map(|(item, schema)| self.nodes(schema, place, item)).collect()
            }
            Value::Object(members) => {
                // Servers that validate want the elements in the schema's order.
                let properties = parts.properties();
                let declared =
                    properties.iter().filter_map(|(name, schema)| Some((name, Some(*schema), members.get(name)?)));
                let others = members.iter().filter(|(name, _)| !properties.contains_key(*name));
                let others = others.map(|(name, value)| (name, parts.get("additionalProperties"), value));
                declared.chain(others).flat_map(|(name, schema, value)| self.member(name, schema, value)).collect()
            }
            plain => vec![XmlNode::Text(text(plain))],
        }
    }

    /// `@name` and `#text` mean what they do in a result.
    fn member(&self, name: &str, schema: Option<Json<'d>>, value: &Value) -> Vec<XmlNode> {
        match name.strip_prefix('@') {
            Some(_) if value.is_null() => vec![],
            Some(local) => vec![XmlNode::Attribute(XmlName { local: local.into(), ..XmlName::default() }, text(value))],
            None if name == "#text" => vec![XmlNode::Text(text(value))],
            None => self.nodes(schema, Place::Property(name), value),
        }
    }

    fn name(&self, parts: &Parts, place: Place) -> XmlName {
        let stated = |key| Some(parts.keyword(key)?.text()?.into_owned()).filter(|text| !text.is_empty());
        let inferred = || match place {
            Place::Property(name) if !self.components_name_elements => name.into(),
            Place::Property(name) | Place::Component(name) => parts.component.as_deref().unwrap_or(name).into(),
            Place::Root => parts.component.as_deref().unwrap_or(UNNAMED_ROOT).into(),
        };
        XmlName {
            local: stated("name").unwrap_or_else(inferred),
            prefix: stated("prefix"),
            namespace: stated("namespace"),
        }
    }
}

/// The schemas that together describe one value, the nearest first.
#[derive(Default)]
struct Parts<'d> {
    objects: Vec<Object<'d>>,
    /// For each of them, where those that it is made of are.
    members: Vec<Range<usize>>,
    /// The name of the first component among them.
    component: Option<String>,
}

impl<'d> Parts<'d> {
    /// Of a union, the member that has most of the value's fields is taken.
    fn of(document: &'d Document, schema: Option<Json<'d>>, value: &Value) -> Self {
        let mut parts = Self { objects: Vec::from_iter(schema.map(Json::object)), ..Self::default() };
        while let Some(object) = parts.objects.get(parts.members.len()).filter(|_| parts.objects.len() < MAX_PARTS) {
            let reference = object.string("$ref");
            let mut members = object.array("allOf");
            members.extend(reference.as_ref().and_then(|reference| document.target(reference)));
            let variants = object.array("oneOf").into_iter().chain(object.array("anyOf"));
            members.extend(variants.min_by_key(|variant| unknown_fields(document, *variant, value)));
            parts.component = parts.component.or_else(|| component_name(&reference?));
            parts.members.push(parts.objects.len()..parts.objects.len() + members.len());
            parts.objects.extend(members.into_iter().map(Json::object));
        }
        parts
    }

    fn get(&self, key: &str) -> Option<Json<'d>> {
        self.objects.iter().find_map(|object| object.get(key))
    }

    fn keyword(&self, key: &str) -> Option<Json<'d>> {
        self.objects.iter().find_map(|object| object.object("xml").get(key))
    }

    /// Inherited ones first, each with its nearest schema.
    fn properties(&self) -> IndexMap<String, Json<'d>> {
        let mut properties = IndexMap::new();
        self.add_properties(0, &mut properties);
        properties
    }

    fn add_properties(&self, at: usize, properties: &mut IndexMap<String, Json<'d>>) {
        self.members.get(at).cloned().into_iter().flatten().for_each(|member| self.add_properties(member, properties));
        let own = self.objects.get(at).map(|object| object.object("properties")).unwrap_or_default();
        properties.extend(own.iter().map(|(name, schema)| (name.to_owned(), schema)));
    }
}

/// How many of the value's fields a member of a union does not have.
fn unknown_fields(document: &Document, variant: Json, value: &Value) -> usize {
    let Some(members) = value.as_object() else { return 0 };
    let known = Parts::of(document, Some(variant), &Value::Null).properties();
    members.keys().filter(|name| !known.contains_key(*name)).count()
}

fn component_name(reference: &str) -> Option<String> {
    let (table, name) = reference.rsplit_once('/')?;
    matches!(table, "#/components/schemas" | "#/definitions").then(|| unescape_step(name))
}

/// A list of plain values is parted by spaces, as in XML Schema.
fn text(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(scalar).collect::<Vec<_>>().join(" "),
        other => scalar(other).into(),
    }
}

fn nil() -> XmlNode {
    let name = XmlName { local: "nil".into(), prefix: Some("xsi".into()), namespace: Some(SCHEMA_INSTANCE.into()) };
    XmlNode::Attribute(name, "true".into())
}
