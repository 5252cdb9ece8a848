//! Objects of plain JSON Schema, the validators that take them, and the converters that give them.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::eval::schema::{Field, Kind, Rest, Schema};
use crate::eval::{Call, Evaluator, Foreign, Package, Site, Value};
use crate::exchange::Tracer;

const LIMITS: &[&str] = &[
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];
const COPIED: &[&str] = &[
    "format",
    "pattern",
    "uniqueItems",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
    "contentEncoding",
    "contentMediaType",
];
const UNEXPRESSED: &[&str] = &["if", "not", "contains", "dependencies", "dependentRequired", "dependentSchemas"];
const COMBINERS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// Of an object, and of the root that its references start from.
type Identities = (Option<usize>, Option<usize>);

pub struct JsonSchema<'a> {
    cx: &'a Tracer<'a>,
    /// What `addSchema` was given, by `$id`.
    added: RefCell<FxHashMap<&'a str, Value<'a>>>,
    read: RefCell<FxHashMap<Identities, &'a Schema<'a>>>,
}

impl<'a> Package<'a> for JsonSchema<'a> {
    fn schema_for(&'a self, value: Value<'a>, site: Site<'a>) -> Option<&'a Schema<'a>> {
        let (Value::Object(_), (entries, rest)) = (value, self.cx.entries(value)) else { return None };
        if is_schema(self.cx, value) || matches!(rest, Some(Value::Schema(_))) || entries.is_empty() && rest.is_none() {
            return Some(self.cx.resolved(self.schema(value, value, site)));
        }
        // Fastify lets the properties stand for the object.
        let is_property = |value| matches!(value, Value::Schema(_)) || is_schema(self.cx, value);
        let object = self.cx.record_of([("type", Value::Str("object")), ("properties", value)]);
        entries.iter().any(|(_, it)| is_property(it.value)).then(|| self.cx.resolved(self.schema(object, value, site)))
    }

    fn unseen_call(&'a self, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        for schema in if name == "addSchema" { self.cx.listed(call.arg(0)) } else { vec![] } {
            let id = call.arg(1).as_str().or_else(|| self.cx.member(schema, "$id").as_str());
            self.added.borrow_mut().extend(id.map(|id| (id.trim_end_matches('#'), schema)));
        }
        None
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site, first) = (self.cx, call.site, call.arg(0));
        let is_ajv = callee.package.split('/').next() == Some("ajv");
        let schema = move || match first {
            Value::Str(id) => self.referred(id, Value::Undefined, site),
            _ => cx.schema_in(first, site),
        };
        let check = move |data| {
            cx.try_parse(schema(), data);
            Value::BOOLEAN
        };
        Some(match callee.name {
            "compile" | "getSchema" if is_ajv => cx.function(move |call| check(call.arg(0))),
            "validate" if is_ajv => check(call.arg(1)),
            "validate" if callee.package == "jsonschema" => {
                cx.try_parse(cx.schema_in(call.arg(1), site), first);
                cx.open_object([("valid", Value::BOOLEAN)])
            }
            "validate" if callee.package == "express-json-validator-middleware" => {
                super::parts::validator(cx, first, site, move |part| cx.schema_in(part, site))
            }
            "zodToJsonSchema" | "toJSONSchema" | "toJsonSchema" if matches!(first, Value::Schema(_)) => first,
            _ if callee.package == "zod-to-json-schema" && callee.is_main() => first,
            "buildJsonSchemas" => {
                let refer =
                    cx.function(move |call| call.arg(0).as_str().map_or(Value::Unknown, |it| cx.member(first, it)));
                cx.record_of([("schemas", cx.array(vec![], true)), ("$ref", refer)])
            }
            _ => return None,
        })
    }
}

impl<'a> JsonSchema<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { cx, added: RefCell::default(), read: RefCell::default() }
    }

    /// An object is read when it is needed, so that it may refer to itself and to what is added later.
    fn schema(&'a self, value: Value<'a>, root: Value<'a>, site: Site<'a>) -> &'a Schema<'a> {
        match value {
            Value::Bool(true) => Schema::ANY,
            Value::Bool(false) => self.cx.alloc(Schema::of(Kind::Never)),
            Value::Object(_) => {
                let root = if self.cx.option(value, "$id").as_str().is_some_and(|id| !id.starts_with('#')) {
                    value
                } else {
                    root
                };
                let deferred = || self.cx.deferred(site, move || self.cx.alloc(self.read(value, root, site)));
                self.read.borrow_mut().entry((value.identity(), root.identity())).or_insert_with(deferred)
            }
            _ => self.cx.schema_in(value, site),
        }
    }

    fn read(&'a self, object: Value<'a>, root: Value<'a>, site: Site<'a>) -> Schema<'a> {
        let cx = self.cx;
        let mut types: Vec<_> = cx.listed(cx.option(object, "type")).into_iter().filter_map(Value::as_str).collect();
        let nullable = types.len() > 1 && types.contains(&"null");
        types.retain(|name| !nullable || *name != "null");
        let has = |key| !matches!(cx.option(object, key), Value::Undefined);
        let of_type = |name| self.of_type(name, object, root, site);

        let own = match (cx.option(object, "$ref").as_str(), cx.entries(object).1, &types[..]) {
            (Some(reference), ..) => Some(*cx.resolved(self.referred(reference, root, site))),
            (_, Some(Value::Schema(spread)), _) if !has("properties") => Some(*cx.resolved(spread)),
            (_, _, [only]) => Some(of_type(only)),
            (_, _, []) if has("properties") || has("required") => Some(of_type("object")),
            (_, _, []) => has("items").then(|| of_type("array")),
            (_, _, several) => {
                let options: Vec<_> = several.iter().map(|name| cx.alloc(of_type(name))).collect();
                Some(Schema::of(Kind::Union { options: cx.slice(&options), discriminator: None }))
            }
        };
        let combined: Vec<_> =
            COMBINERS.into_iter().filter(|key| has(key)).map(|key| self.combination(key, object, root, site)).collect();
        let says_nothing = |own: &Schema<'a>| !combined.is_empty() && own.fields().is_some_and(<[_]>::is_empty);
        let parts: Vec<_> = own.filter(|own| !says_nothing(own)).into_iter().chain(combined.iter().copied()).collect();
        let schema = match parts[..] {
            [] => *Schema::ANY,
            [only] => only,
            _ => Schema::of(Kind::Intersection(cx.slice(&parts.iter().map(|it| cx.alloc(*it)).collect::<Vec<_>>()))),
        };
        let schema = match cx.entries(object).1 {
            None | Some(Value::Schema(_)) => schema,
            Some(unknown) => schema.with_rest(Rest::Unknown).lacking(cx, site, "part of this schema", unknown),
        };
        with_keywords(cx, Schema { nullable: nullable || schema.nullable, ..schema }, object, site)
    }

    fn combination(&'a self, keyword: &'a str, object: Value<'a>, root: Value<'a>, site: Site<'a>) -> Schema<'a> {
        let discriminator = self.cx.option(self.cx.option(object, "discriminator"), "propertyName").as_str();
        self.cx.schema_of_list(self.list(self.cx.option(object, keyword), root, site), site, |options| match keyword {
            "allOf" => Kind::Intersection(options),
            _ => Kind::Union { options, discriminator },
        })
    }

    fn list(&'a self, list: Value<'a>, root: Value<'a>, site: Site<'a>) -> Value<'a> {
        let Some(items) = list.exact_items() else { return list };
        self.cx.array(items.into_iter().map(|item| Value::Schema(self.schema(item, root, site))).collect(), true)
    }

    fn of_type(&'a self, name: &str, object: Value<'a>, root: Value<'a>, site: Site<'a>) -> Schema<'a> {
        let cx = self.cx;
        let part = |key| match cx.option(object, key) {
            Value::Undefined => Some(Schema::ANY),
            Value::Bool(false) => None,
            part => Some(self.schema(part, root, site)),
        };
        let tuple = |key, rest| {
            cx.schema_of_list(self.list(cx.option(object, key), root, site), site, |items| Kind::Tuple { items, rest })
        };
        match name {
            "string" => *Schema::STRING,
            "number" => *Schema::NUMBER,
            "integer" => *Schema::INTEGER,
            "boolean" => *Schema::BOOLEAN,
            "null" => Schema::of(Kind::Null),
            "file" => Schema::of(Kind::File),
            "array" if !cx.option(object, "prefixItems").is_nullish() => tuple("prefixItems", part("items")),
            "array" if matches!(cx.option(object, "items"), Value::Array(_)) => tuple("items", part("additionalItems")),
            "array" => Schema::of(Kind::Array(part("items").unwrap_or(Schema::ANY))),
            "object" => self.object(object, root, site),
            _ => *Schema::ANY,
        }
    }

    fn object(&'a self, object: Value<'a>, root: Value<'a>, site: Site<'a>) -> Schema<'a> {
        let cx = self.cx;
        let (properties, listed) = (cx.option(object, "properties"), cx.option(object, "required"));
        let required: Vec<_> = cx.listed(listed).into_iter().filter_map(Value::as_str).collect();
        let (entries, unknown) = if properties.is_nullish() { (vec![], None) } else { cx.entries(properties) };
        let field = |name, schema: &Schema<'a>, comment: Option<&'a str>| {
            let (optional, comment) = (!required.contains(&name), comment.or(schema.comment));
            Field { name, schema: cx.alloc(Schema { optional, comment, ..*schema }) }
        };
        let described = entries.iter().map(|(name, property)| {
            let comment = property.site.and_then(Site::comment).map(|comment| cx.text(&comment));
            field(name, self.schema(property.value, root, property.site.unwrap_or(site)), comment)
        });
        let undescribed = required.iter().filter(|name| entries.iter().all(|(known, _)| known != *name));
        let fields: Vec<_> = described.chain(undescribed.map(|name| field(name, Schema::ANY, None))).collect();

        let patterns = cx.entries(cx.option(object, "patternProperties")).0;
        let rest = match (&patterns[..], cx.option(object, "additionalProperties")) {
            _ if unknown.is_some() => Rest::Unknown,
            ([(_, only)], _) => Rest::Typed(self.schema(only.value, root, site)),
            ([_, ..], _) => Rest::Unknown,
            (_, more @ Value::Object(_)) => Rest::Typed(self.schema(more, root, site)),
            (_, more) => rest_of(cx, more, site),
        };
        let schema = Schema::of(Kind::Object { fields: cx.slice(&fields), rest });
        match unknown {
            Some(source) => schema.lacking(cx, site, "part of this object", source),
            None if listed.is_opaque() => schema.lacking(cx, site, "the list of required fields", listed),
            None => schema,
        }
    }

    /// What `User#`, `User#/properties/id` or `#/definitions/id` names.
    fn referred(&'a self, reference: &'a str, root: Value<'a>, site: Site<'a>) -> &'a Schema<'a> {
        let cx = self.cx;
        let (id, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let added = |id: &str| self.added.borrow().get(id).copied();
        let root = if id.is_empty() { root } else { added(id).unwrap_or(Value::Undefined) };
        let steps = pointer.split('/').skip(1).map(|step| cx.text(&step.replace("~1", "/").replace("~0", "~")));
        let target = steps.fold(root, |place, step| cx.member(place, step));
        let name = reference.trim_end_matches('#').rsplit(['/', '#']).next().unwrap_or(id);
        // Swagger's spelling of a reference to what was added.
        match Some(target).filter(|it| matches!(it, Value::Object(_) | Value::Schema(_))).or_else(|| added(name)) {
            Some(target) => self.named(target, root, name, site),
            None => cx.alloc(Schema::ANY.lacking(cx, site, &format!("the schema \"{reference}\""), Value::Unknown)),
        }
    }

    /// The same schema for each reference to `target`, so that it is written once.
    fn named(&'a self, target: Value<'a>, root: Value<'a>, name: &'a str, site: Site<'a>) -> &'a Schema<'a> {
        let schema = self.schema(target, root, site);
        let name = if name.is_empty() { "Schema" } else { name };
        let named = || if schema.named.is_some() { schema } else { self.cx.alloc(schema.renamed(self.cx, name)) };
        self.read.borrow_mut().entry((target.identity(), None)).or_insert_with(named)
    }
}

/// Whether an object has a keyword, and not a property of that name.
fn is_schema<'a>(ev: &Evaluator<'a>, object: Value<'a>) -> bool {
    let is_text = |key| ev.option(object, key).as_str().is_some();
    let is_list = |key| matches!(ev.option(object, key), Value::Array(_));
    let properties = ev.option(object, "properties");
    ["type", "$ref", "$id", "description"].into_iter().any(is_text)
        || ["type", "enum", "required"].into_iter().chain(COMBINERS).any(is_list)
        || matches!(properties, Value::Object(_)) && ev.option(properties, "type").as_str().is_none()
}

/// What `additionalProperties` says.
pub(super) fn rest_of<'a>(ev: &Evaluator<'a>, additional: Value<'a>, site: Site<'a>) -> Rest<'a> {
    match additional {
        Value::Undefined => Rest::Ignored,
        Value::Bool(false) => Rest::Refused,
        Value::Bool(true) => Rest::Typed(Schema::ANY),
        schema => Rest::Typed(ev.schema_in(schema, site)),
    }
}

/// `schema`, with the keywords of `options` that narrow or describe it and are no schemas themselves.
pub(super) fn with_keywords<'a>(
    ev: &Evaluator<'a>,
    schema: Schema<'a>,
    options: Value<'a>,
    site: Site<'a>,
) -> Schema<'a> {
    let keywords = ev.entries(options).0.into_iter().map(|(keyword, it)| (keyword, it.value));
    keywords.fold(schema, |schema, (keyword, value)| {
        let listing = |values| match ev.enum_of(values) {
            Some(listed) => Schema { kind: listed.kind, notes: listed.notes, named: None, ..schema },
            None => ev.enum_schema(values, &schema, site),
        };
        match (keyword, value) {
            (_, Value::Undefined) => schema,
            ("description", _) => Schema { description: value.as_str(), ..schema },
            ("default", _) => Schema { default: Some(value), ..schema },
            ("nullable", Value::Bool(nullable)) => Schema { nullable, ..schema },
            ("enum", _) if !matches!(schema.kind, Kind::Array(_)) => listing(value),
            ("const", _) => listing(ev.array(vec![value], true)),
            ("isFile", Value::Bool(true)) | ("format", Value::Str("binary")) => Schema { kind: Kind::File, ..schema },
            ("example", _) => schema.with(ev, "examples", ev.array(vec![value], true)),
            ("examples", _) if !matches!(value, Value::Array(_)) => schema,
            // Before draft 6, these only modified `minimum` and `maximum`.
            ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(false)) => schema,
            ("exclusiveMinimum", Value::Bool(_)) => schema.limited(ev, site, keyword, ev.option(options, "minimum")),
            ("exclusiveMaximum", Value::Bool(_)) => schema.limited(ev, site, keyword, ev.option(options, "maximum")),
            ("pattern", _) if value.as_str().is_none() => schema.matching(ev, site, value),
            _ if LIMITS.contains(&keyword) => schema.limited(ev, site, keyword, value),
            _ if COPIED.contains(&keyword) => schema.with(ev, keyword, value),
            _ if UNEXPRESSED.contains(&keyword) => schema.unexpressed(ev, site, keyword),
            _ => schema,
        }
    })
}
