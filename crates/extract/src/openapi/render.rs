//! Writes schemas as JSON Schema 2020-12. Declared objects and unions become components.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value as Json, json};

use crate::eval::schema::{Field, Kind, Named, Rest, Schema};
use crate::eval::{Evaluator, Site, Value};

/// Schemas without a name that nest deeper than this are recursive.
const MAX_DEPTH: usize = 24;
/// Subschemas written for one body or parameter, with the components that it is the first to need.
const MAX_NODES: usize = 50_000;

/// A validator describes two sets of values: those that it accepts, and those that it gives back.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Input,
    Output,
}

pub struct Renderer<'e, 'a> {
    ev: &'e Evaluator<'a>,
    pub components: BTreeMap<String, Json>,
    names: FxHashMap<(usize, Side), String>,
    /// For each name, the highest number that is known to be taken.
    last_numbers: FxHashMap<String, usize>,
    /// The places where a written schema is unresolved.
    pub unresolved: FxHashSet<(usize, u32)>,
    depth: usize,
    nodes_left: usize,
}

impl<'e, 'a> Renderer<'e, 'a> {
    pub fn new(ev: &'e Evaluator<'a>) -> Self {
        Self {
            ev,
            components: BTreeMap::new(),
            names: FxHashMap::default(),
            last_numbers: FxHashMap::default(),
            unresolved: FxHashSet::default(),
            depth: 0,
            nodes_left: 0,
        }
    }

    /// A request's schema is written in place; a response's may be a reference.
    pub fn render(&mut self, schema: &'a Schema<'a>, side: Side, site: Site<'a>) -> Json {
        self.nodes_left = MAX_NODES;
        let schema = self.ev.as_data(schema);
        let json = self
            .schema(if side == Side::Input { self.ev.alloc(Schema { named: None, ..*schema }) } else { schema }, side);
        if self.nodes_left == 0 {
            self.ev.gap(site, format!("this schema has more than {MAX_NODES} parts, and the rest are left out"));
        }
        json
    }

    /// The JSON for a constant that may hold schemas, less the properties that are unknown.
    pub fn constant(&mut self, value: Value<'a>, side: Side, site: Site<'a>) -> Option<Json> {
        self.nodes_left = MAX_NODES;
        self.json(value, Some((side, site)), 0)
    }

    /// Without `context` the value is data, and is given whole or not at all.
    fn json(&mut self, value: Value<'a>, context: Option<(Side, Site<'a>)>, depth: usize) -> Option<Json> {
        self.nodes_left = self.nodes_left.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        Some(match value {
            Value::Null => Json::Null,
            Value::Bool(flag) => flag.into(),
            Value::Str(text) => text.into(),
            Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e18 => (number as i64).into(),
            Value::Number(number) => serde_json::Number::from_f64(number)?.into(),
            Value::Schema(schema) => {
                let (side, site) = context?;
                self.render(schema, side, site)
            }
            Value::Array(_) => {
                value.exact_items()?.into_iter().map(|it| self.json(it, context, depth + 1)).collect::<Option<_>>()?
            }
            Value::Object(_) => {
                let mut map = Map::new();
                for (key, property) in self.ev.entries(value).0 {
                    let value = match (key, property.value, context) {
                        (_, Value::Undefined, _) => continue,
                        ("schema", unknown, Some((_, site)))
                            if unknown.is_opaque() || matches!(unknown, Value::Native(_) | Value::Class(_)) =>
                        {
                            Value::Schema(self.ev.schema_in(unknown, property.site.unwrap_or(site)))
                        }
                        (_, value, _) => value,
                    };
                    match self.json(value, context, depth + 1) {
                        Some(json) => _ = map.insert(key.to_owned(), json),
                        None => _ = context?,
                    }
                }
                Json::Object(map)
            }
            _ => return None,
        })
    }

    fn schema(&mut self, schema: &'a Schema<'a>, side: Side) -> Json {
        if self.depth >= MAX_DEPTH || self.nodes_left == 0 {
            return json!({});
        }
        self.nodes_left -= 1;
        self.depth += 1;
        let schema = self.ev.as_data(schema);
        let is_structured =
            matches!(schema.kind, Kind::Object { fields: [_, ..], .. } | Kind::Union { .. } | Kind::Intersection(_));
        let named = schema.named.filter(|_| is_structured);
        let mut json = match named {
            Some(named) => json!({ "$ref": format!("#/components/schemas/{}", self.component(named, side)) }),
            None => self.structure(schema, side),
        };
        if schema.nullable {
            json = or_null(json);
        }
        if let (Side::Input, Some(default)) = (side, schema.default.and_then(|default| self.json(default, None, 0))) {
            json["default"] = default;
        }
        if let Some(text) =
            prose(schema).filter(|text| named.and_then(|it| prose(self.ev.resolved(&it.schema))).as_ref() != Some(text))
        {
            json["description"] = text.into();
        }
        self.depth -= 1;
        json
    }

    /// The component's name. Both sides share one unless they differ.
    fn component(&mut self, named: &'a Named<'a>, side: Side) -> String {
        let address = std::ptr::from_ref(named).addr();
        if let Some(name) = self.names.get(&(address, side)) {
            return name.clone();
        }
        let (other_side, suffix) = if side == Side::Input { (Side::Output, "Input") } else { (Side::Input, "Output") };
        let twin = self.names.get(&(address, other_side)).cloned();
        let plain = named.name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
        let stem = if twin.is_some() { plain + suffix } else { plain };
        let name = self.free_name(&stem);
        self.names.insert((address, side), name.clone());
        self.components.insert(name.clone(), Json::Null);

        let depth = std::mem::take(&mut self.depth);
        let body = Schema { named: None, nullable: false, ..*self.ev.resolved(&named.schema) };
        let json = self.schema(self.ev.alloc(body), side);
        self.depth = depth;
        if let Some(twin) = twin.filter(|twin| self.components.get(twin) == Some(&json)) {
            self.components.remove(&name);
            self.names.insert((address, side), twin.clone());
            return twin;
        }
        self.components.insert(name.clone(), json);
        name
    }

    /// `stem`, with a number if it is taken. Every file of a project may well call its schema `Input`.
    fn free_name(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        let number = self.last_numbers.entry(stem.to_owned()).or_insert(1);
        while self.components.contains_key(&name) {
            name = format!("{stem}{}", *number + 1);
            *number += usize::from(self.components.contains_key(&name));
        }
        name
    }

    /// Reports what a schema lacks. Rules that are merely not expressed matter only to a caller, and so only on input.
    pub fn report(&mut self, schema: &Schema<'a>, side: Side) {
        for flaw in schema.flaws.iter().filter(|flaw| flaw.is_unresolved || side == Side::Input) {
            self.ev.gap(flaw.site, flaw.reason);
            self.unresolved.extend(flaw.is_unresolved.then(|| flaw.site.key()));
        }
    }

    fn structure(&mut self, schema: &'a Schema<'a>, side: Side) -> Json {
        self.report(schema, side);
        let mut all =
            |schemas: &[&'a Schema<'a>]| schemas.iter().map(|schema| self.schema(schema, side)).collect::<Vec<_>>();
        let mut json = match schema.kind {
            Kind::Any | Kind::Deferred(_) | Kind::Function { .. } | Kind::Instance(_) => json!({}),
            Kind::Never | Kind::Union { options: [], .. } if side == Side::Input => json!({ "not": {} }),
            Kind::Never | Kind::Union { options: [], .. } | Kind::Intersection([]) => json!({}),
            Kind::Null => json!({ "type": "null" }),
            Kind::Boolean => json!({ "type": "boolean" }),
            Kind::Number => json!({ "type": "number" }),
            Kind::Integer => json!({ "type": "integer" }),
            Kind::String => json!({ "type": "string" }),
            Kind::Date => json!({ "type": "string", "format": "date-time" }),
            Kind::File => json!({ "type": "string", "format": "binary" }),
            Kind::Enum(values) => one_of_these(values.iter().filter_map(|value| self.json(*value, None, 0)).collect()),
            Kind::Array(item) => object([("type", "array".into()), ("items", self.schema(item, side))]),
            Kind::Tuple { items: [], rest: None } => json!({ "type": "array", "maxItems": 0 }),
            Kind::Tuple { items, rest } => {
                let required = items.iter().rposition(|item| !item.optional).map_or(0, |last| last + 1);
                let mut json = json!({ "type": "array", "prefixItems": all(items), "minItems": required });
                match rest {
                    Some(rest) => json["items"] = self.schema(rest, side),
                    None => json["maxItems"] = items.len().into(),
                }
                json
            }
            Kind::Object { fields, rest } => self.object(fields, rest, side),
            Kind::Record { key, value, exhaustive } => self.record(key, value, exhaustive, side),
            Kind::Union { options, discriminator } => {
                let rendered = all(options);
                let is_tagged = |option: &&'a Schema<'a>| {
                    let mut fields = self.ev.resolved(option).fields().unwrap_or_default().iter();
                    fields.any(|it| Some(it.name) == discriminator && matches!(it.schema.kind, Kind::Enum(_)))
                };
                any_of(rendered, if options.iter().all(is_tagged) { "oneOf" } else { "anyOf" })
            }
            Kind::Intersection(parts) => object([("allOf", all(parts).into())]),
            Kind::Pipe { input, output } => self.schema(if side == Side::Input { input } else { output }, side),
        };
        for (keyword, value) in schema.keywords {
            if let Some(value) = self.json(*value, None, 0) {
                constrain(&mut json, keyword, value);
            }
        }
        json
    }

    /// Whether a field must be there.
    pub fn is_required(&self, field: &'a Schema<'a>, side: Side) -> bool {
        let field = self.ev.resolved(field);
        match (side, field.kind) {
            (Side::Input, _) => !field.optional && field.default.is_none(),
            (Side::Output, Kind::Any) => false,
            (Side::Output, Kind::Pipe { output, .. }) => !field.optional && self.is_required(output, side),
            (Side::Output, _) => !field.optional || field.default.is_some(),
        }
    }

    fn object(&mut self, fields: &[Field<'a>], rest: Rest<'a>, side: Side) -> Json {
        let ev = self.ev;
        let is_data = |field: &&Field<'a>| match ev.resolved(field.schema).kind {
            Kind::Function { .. } => false,
            Kind::Never => side == Side::Input,
            _ => true,
        };
        let fields: Vec<_> = fields.iter().filter(is_data).collect();
        let mut json = json!({ "type": "object" });
        if !fields.is_empty() {
            json["properties"] = fields.iter().map(|field| (field.name, self.schema(field.schema, side))).collect();
        }
        let required: Vec<_> = fields.iter().filter(|it| self.is_required(it.schema, side)).map(|it| it.name).collect();
        if !required.is_empty() {
            json["required"] = required.into();
        }
        match rest {
            Rest::Ignored | Rest::Unknown => {}
            Rest::Refused => json["additionalProperties"] = false.into(),
            Rest::Typed(value) => json["additionalProperties"] = self.additional(value, side),
        }
        json
    }

    fn additional(&mut self, value: &'a Schema<'a>, side: Side) -> Json {
        Some(self.schema(value, side)).filter(|json| *json != json!({})).unwrap_or(Json::Bool(true))
    }

    fn record(&mut self, key: &'a Schema<'a>, value: &'a Schema<'a>, exhaustive: bool, side: Side) -> Json {
        if let (Kind::Enum(keys), true) = (key.kind, exhaustive) {
            let fields: Vec<_> = keys
                .iter()
                .filter_map(|key| Some(Field { name: self.ev.text(&key.to_text()?), schema: value }))
                .collect();
            return self.object(&fields, Rest::Refused, side);
        }
        let mut json = object([("type", "object".into()), ("additionalProperties", self.additional(value, side))]);
        let names = self.schema(key, side);
        if names["type"] == "string" && names != json!({ "type": "string" }) {
            json["propertyNames"] = names;
        }
        json
    }
}

/// Unlike `json!`, this moves its values instead of copying them.
fn object<const N: usize>(entries: [(&str, Json); N]) -> Json {
    entries.into_iter().collect()
}

fn prose(schema: &Schema<'_>) -> Option<String> {
    let lead = schema.description.or(schema.comment);
    let parts: indexmap::IndexSet<_> = lead.iter().chain(schema.notes).copied().collect();
    (!parts.is_empty()).then(|| Vec::from_iter(parts).join("\n"))
}

fn one_of_these(mut values: Vec<Json>) -> Json {
    let type_name = |value: &Json| match value {
        Json::String(_) => "string",
        Json::Bool(_) => "boolean",
        Json::Number(number) if number.is_i64() => "integer",
        Json::Number(_) => "number",
        _ => "null",
    };
    let mut json = json!({});
    if let Some(first) = values.first().map(type_name).filter(|first| values.iter().all(|it| type_name(it) == *first)) {
        json["type"] = first.into();
    }
    match values.len() {
        1 => json["const"] = values.remove(0),
        _ => json["enum"] = values.into(),
    }
    json
}

/// A union, as an enum when its options are bare literals.
fn any_of(options: Vec<Json>, keyword: &str) -> Json {
    let literal = |option: &Json| option.get("const").filter(|_| option.get("description").is_none()).cloned();
    match options.iter().map(literal).collect() {
        Some(values) => one_of_these(values),
        None => object([(keyword, options.into())]),
    }
}

fn or_null(mut json: Json) -> Json {
    let Some(map) = json.as_object_mut().filter(|map| !map.is_empty()) else { return json };
    if let Some(only) = map.shift_remove("const") {
        map.insert("enum".to_owned(), json!([only]));
    }
    if let Some(Json::Array(values)) =
        map.get_mut("enum").filter(|values| !values.as_array().is_some_and(|it| it.contains(&Json::Null)))
    {
        values.push(Json::Null);
    }
    let is_enum = map.contains_key("enum");
    match map.get_mut("type") {
        Some(name) if name.is_string() && *name != "null" => *name = json!([name, "null"]),
        Some(_) => {}
        None if is_enum => {}
        None => match map.get_mut("anyOf") {
            Some(Json::Array(options)) => options.push(json!({ "type": "null" })),
            _ => return object([("anyOf", vec![json, json!({ "type": "null" })].into())]),
        },
    }
    json
}

/// Adds a keyword. Every check of a validator applies, so a second bound or pattern does not replace the first.
fn constrain(json: &mut Json, keyword: &str, value: Json) {
    let (old, new) = (json[keyword].as_f64(), value.as_f64());
    let is_looser = match keyword {
        "minimum" | "exclusiveMinimum" | "minLength" | "minItems" => old > new,
        "maximum" | "exclusiveMaximum" | "maxLength" | "maxItems" => old.is_some() && old < new,
        _ => false,
    };
    if matches!(keyword, "pattern" | "multipleOf") && json.get(keyword).is_some() {
        let mut all = json["allOf"].as_array().cloned().unwrap_or_default();
        all.push(object([(keyword, value)]));
        json["allOf"] = all.into();
    } else if !is_looser {
        json[keyword] = value;
    }
}
