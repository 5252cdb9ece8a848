//! Reads one level of a schema, in any dialect, into [`Facts`].

use std::sync::Arc;

use serde_json::Value;

use crate::MediaKind;
use crate::document::{Document, Span};
use crate::json::{Json, Object};
use crate::schema::{Bound, Extra, Facts, Link, Type};

/// How many references and `allOf`s may lead into one another.
const MAX_CHAIN: usize = 64;

pub(crate) fn facts(document: &Document, link: &Link) -> Arc<Facts> {
    Lowering { document, in_progress: vec![] }.link(link)
}

struct Lowering<'a> {
    document: &'a Document,
    in_progress: Vec<Span>,
}

impl<'a> Lowering<'a> {
    fn link(&mut self, link: &Link) -> Arc<Facts> {
        match link {
            Link::At(span) => self.node(self.document.at(*span)),
            Link::Made(facts) => Arc::clone(facts),
            Link::Both(both) => Facts::clone(&self.link(&both[0])).and(&self.link(&both[1])).into(),
        }
    }

    fn node(&mut self, node: Json<'a>) -> Arc<Facts> {
        let span = self.document.span(node);
        if let Some(facts) = self.document.lowered().get(&span) {
            return Arc::clone(facts);
        }
        if self.in_progress.len() == MAX_CHAIN || self.in_progress.contains(&span) {
            return Arc::default();
        }
        self.in_progress.push(span);
        let facts = self.object(&node.object());
        self.in_progress.pop();
        Arc::clone(self.document.lowered().entry(span).or_insert(facts))
    }

    fn object(&mut self, schema: &Object<'a>) -> Arc<Facts> {
        let mut parents: Vec<_> = schema.text("$ref").and_then(|to| self.document.target(&to)).into_iter().collect();
        parents.extend(schema.array("allOf"));
        let mut facts = self.keywords(schema);

        for key in ["oneOf", "anyOf"] {
            let (nulls, variants): (Vec<_>, Vec<_>) =
                schema.array(key).into_iter().partition(|one| only_adds_null(*one));
            facts.nullable |= !nulls.is_empty();
            match variants.as_slice() {
                [only] => parents.push(*only),
                several => facts = facts.and(&Facts { variants: self.links(several), ..Facts::default() }),
            }
        }
        if let ([parent], 1) = (parents.as_slice(), schema.len())
            && !facts.nullable
        {
            return self.node(*parent);
        }
        let own = (facts.has_properties() && !parents.is_empty()).then(|| std::mem::take(&mut facts.properties));
        for parent in parents {
            let parent = self.node(parent);
            facts = facts.and(&self.without_children(&parent));
        }
        // Inherited properties such as `id` come first.
        if let Some(properties) = own {
            facts = facts.and(&Facts { properties, ..Facts::default() });
        }
        facts.into()
    }

    /// A parent that lists its children in `oneOf` does not pass that list on to them.
    fn without_children(&self, parent: &Arc<Facts>) -> Arc<Facts> {
        let is_in_progress = |variant: &Link| match variant {
            Link::At(span) => (self.document.follow(self.document.at(*span)))
                .is_some_and(|(node, _)| self.in_progress.contains(&self.document.span(node))),
            _ => false,
        };
        if parent.variants.iter().any(is_in_progress) {
            Facts { variants: vec![], ..Facts::clone(parent) }.into()
        } else {
            Arc::clone(parent)
        }
    }

    fn at(&self, node: Json) -> Link {
        Link::At(self.document.span(node))
    }

    fn links(&self, nodes: &[Json]) -> Vec<Link> {
        nodes.iter().map(|node| self.at(*node)).collect()
    }

    fn keywords(&self, schema: &Object<'a>) -> Facts {
        let count = |key| schema.get(key)?.number()?.as_u64();
        let example = schema.get("example").or_else(|| schema.array("examples").first().copied());
        let properties = schema.object("properties");
        let mut facts = Facts {
            nullable: schema.is_true("nullable") || schema.is_true("x-nullable"),
            format: schema.string("format"),
            content_type: schema.string("contentMediaType").filter(|_| schema.get("contentEncoding").is_none()),
            title: schema.string("title"),
            description: schema.prose("description"),
            values_are_open: schema.object("x-ms-enum").is_true("modelAsString")
                || schema.get("x-extensible-enum").is_some(),
            default: schema.get("default").and_then(Json::value).filter(|default| !default.is_null()),
            minimum: bound(schema, "minimum", "exclusiveMinimum"),
            maximum: bound(schema, "maximum", "exclusiveMaximum"),
            min_length: count("minLength"),
            max_length: count("maxLength"),
            min_items: count("minItems"),
            max_items: count("maxItems"),
            pattern: schema.string("pattern"),
            read_only: schema.is_true("readOnly"),
            write_only: schema.is_true("writeOnly"),
            deprecated: schema.is_true("deprecated"),
            required: schema.array("required").into_iter().filter_map(Json::text).map(Into::into).collect(),
            example: example.map(|example| self.document.span(example)),
            properties: (properties.iter().filter(|(name, node)| is_property(name, *node)))
                .map(|(name, node)| (name.to_owned(), self.at(node)))
                .collect(),
            extra: self.extra(schema),
            items: self.items(schema),
            discriminator: schema.get("discriminator").map(|node| self.document.span(node)),
            ..Facts::default()
        };
        for name in self.conditional_properties(schema) {
            facts.properties.entry(name).or_insert_with(Link::any);
        }
        read_types(schema, &mut facts);
        read_values(schema, &mut facts);
        facts
    }

    /// The names that only a condition brings in. Conditions are left to the API, so these take any value.
    fn conditional_properties(&self, schema: &Object<'a>) -> Vec<String> {
        let dependent = schema.object("dependentSchemas");
        let branches =
            schema.get("then").into_iter().chain(schema.get("else")).chain(dependent.iter().map(|(_, node)| node));
        let mut names = vec![];
        for branch in branches {
            names.extend(self.document.object(branch).object("properties").iter().map(|(name, _)| name.to_owned()));
        }
        names
    }

    fn extra(&self, schema: &Object) -> Extra<Link> {
        if schema.get("patternProperties").is_some() {
            return Extra::Allowed(Link::any());
        }
        match schema.get("additionalProperties").or_else(|| schema.get("unevaluatedProperties")) {
            None => Extra::Unstated,
            Some(node) if node.flag() == Some(false) => Extra::Refused,
            Some(node) => Extra::Allowed(self.at(node)),
        }
    }

    /// A tuple is read as a list of any of its members.
    fn items(&self, schema: &Object) -> Option<Link> {
        let mut members = schema.array("prefixItems");
        members.extend(schema.array("items"));
        members.extend(schema.get("items").filter(|items| items.is_object()));
        match members.as_slice() {
            [] => None,
            [only] => Some(self.at(*only)),
            several => Some(Link::Made(Facts { variants: self.links(several), ..Facts::default() }.into())),
        }
    }
}

/// A bare `title:` or `title: string` still names a property, while a misplaced `required: [title]` does not.
fn is_property(name: &str, node: Json) -> bool {
    let names_type = || node.text().is_some_and(|text| Type::ALL.iter().any(|kind| kind.as_str() == text));
    node.is_object() || matches!(node.0, "true" | "null") || name != "type" && names_type()
}

/// Whether a member of a union is there only to allow `null`, as `{type: null}` is in 3.1 and a bare nullable in 3.0.
fn only_adds_null(variant: Json) -> bool {
    const LONGEST: usize = 200;
    let schema = if variant.0.len() < LONGEST { variant.object() } else { return false };
    let is_bare = schema.iter().all(|(key, value)| key == "nullable" || (key, value.0) == ("type", "\"object\""));
    schema.get("type").is_some_and(|kind| kind.0.trim_matches('"') == "null")
        || matches!(schema.array("enum").as_slice(), [Json("null")])
        || (is_bare && schema.is_true("nullable"))
}

fn bound(schema: &Object, inclusive: &str, exclusive: &str) -> Option<Bound> {
    match schema.get(exclusive).and_then(Json::number) {
        Some(value) => Some(Bound { value, exclusive: true }),
        None => Some(Bound { value: schema.get(inclusive)?.number()?, exclusive: schema.is_true(exclusive) }),
    }
}

fn read_types(schema: &Object, facts: &mut Facts) {
    let names = schema.strings("type");
    facts.types = Type::ALL
        .into_iter()
        .filter(|kind| names.iter().any(|name| name.eq_ignore_ascii_case(kind.as_str())))
        .collect();
    facts.nullable |= facts.is(Type::Null) || schema.array("type").iter().any(|name| name.0 == "null");
    if facts.types.len() > 1 {
        facts.types.retain(|kind| *kind != Type::Null);
    }
    let is_raw_content = facts.content_type.as_deref().map(MediaKind::of) == Some(MediaKind::Binary);
    if is_raw_content || names == ["file"] || names.is_empty() && facts.is_binary() {
        (facts.types, facts.format) = (vec![Type::String], Some("binary".into()));
    }
    if facts.types.is_empty() && (facts.has_properties() || matches!(facts.extra, Extra::Allowed(_))) {
        facts.types.push(Type::Object);
    } else if facts.types.is_empty() && facts.items.is_some() {
        facts.types.push(Type::Array);
    }
}

fn read_values(schema: &Object, facts: &mut Facts) {
    let listed = schema.get("const").into_iter().chain(schema.array("enum")).chain(schema.array("x-extensible-enum"));
    for node in listed {
        let value = match (node.value(), facts.types.as_slice()) {
            (None, _) => continue,
            (Some(Value::Null), _) => {
                facts.nullable = true;
                continue;
            }
            // The declared type wins over how the author happened to quote a value.
            (Some(Value::Number(_) | Value::Bool(_)), [Type::String]) => node.0.into(),
            (Some(Value::String(text)), [Type::Integer | Type::Number | Type::Boolean]) => {
                serde_json::from_str(&text).unwrap_or(text.into())
            }
            (Some(value), _) => value,
        };
        facts.values.push(value);
    }
    // An enum of scalars on an array is meant for its items.
    if facts.types == [Type::Array] && facts.values.first().is_some_and(|value| !value.is_array()) {
        let values = Link::Made(Facts { values: std::mem::take(&mut facts.values), ..Facts::default() }.into());
        facts.items = Some(facts.items.take().map_or(values.clone(), |items| items.and(&values)));
    }
}
