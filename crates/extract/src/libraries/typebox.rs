//! TypeBox, whose functions build JSON Schema and take any of its keywords as their last argument.

use super::json_schema::{rest_of, with_keywords};
use crate::eval::schema::{Field, Kind, Library, Rest, Schema};
use crate::eval::{Call, Foreign, Package, Site, Value};
use crate::exchange::Tracer;

static TYPEBOX: Library = Library("typebox");

pub struct TypeBox<'a> {
    cx: &'a Tracer<'a>,
}

impl<'a> Package<'a> for TypeBox<'a> {
    fn replaces(&self, specifier: &str) -> bool {
        specifier.trim_start_matches("@sinclair/").split('/').next() == Some("typebox")
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site) = (self.cx, call.site);
        // Type providers pass it on.
        if !callee.package.contains("typebox") {
            return None;
        }
        if callee.owner_name() == "Value" || callee.package.ends_with("/value") {
            let data = call.args.last().copied().unwrap_or(Value::Undefined);
            return self.check(callee.name, || cx.schema_in(call.arg(0), site), data, site);
        }
        let (schema, options_at) = self.build(callee.name, call)?;
        let options = call.arg(options_at);
        let schema = match cx.option(options, "additionalProperties") {
            Value::Undefined => schema,
            more => schema.with_rest(rest_of(cx, more, site)),
        };
        let schema = Schema { library: Some(&TYPEBOX), ..with_keywords(cx, schema, options, site) };
        let Some(id) = cx.option(options, "$id").as_str() else { return Some(cx.schema(schema)) };
        let is_named = schema.named.is_some_and(|named| named.name == id);
        let named = cx.schema(if is_named { schema } else { schema.renamed(cx, id) });
        cx.call_unknown("addSchema", &Call::at(site, [named]));
        Some(named)
    }

    fn schema_member(&'a self, schema: &'a Schema<'a>, key: &'a str) -> Option<Value<'a>> {
        let cx = self.cx;
        Some(match (key, cx.resolved(schema).kind) {
            // These are also asked of any schema that was converted to JSON Schema.
            ("properties", Kind::Object { .. }) => cx.shape_of(schema),
            ("$id", _) => schema.named.map_or(Value::Undefined, |named| Value::Str(named.name)),
            _ if schema.library != Some(&TYPEBOX) => return None,
            ("items", Kind::Array(item)) => Value::Schema(item),
            ("anyOf", Kind::Union { options, .. }) => {
                cx.array(options.iter().map(|it| Value::Schema(it)).collect(), true)
            }
            ("description", _) => schema.description.map_or(Value::Undefined, Value::Str),
            ("default", _) => schema.default.unwrap_or(Value::Undefined),
            _ => Value::Unknown,
        })
    }

    fn schema_method(&'a self, schema: &'a Schema<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let cx = self.cx;
        (schema.library == Some(&TYPEBOX)).then(|| match (name, call.arg(0)) {
            ("Decode", Value::Function(_)) => cx.schema(schema.piped(cx, Schema::ANY)),
            ("Encode", Value::Function(_)) => Value::Schema(schema),
            (_, data) => self.check(name, || schema, data, call.site).unwrap_or(Value::Unknown),
        })
    }
}

impl<'a> TypeBox<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { cx }
    }

    /// The functions of `Value`, which a compiled schema has as methods.
    fn check(
        &self,
        name: &str,
        schema: impl Fn() -> &'a Schema<'a>,
        data: Value<'a>,
        site: Site<'a>,
    ) -> Option<Value<'a>> {
        Some(match name {
            "Parse" | "Decode" | "Assert" => self.cx.parse(schema(), data, "AssertError", site),
            "Check" | "Errors" => {
                self.cx.try_parse(schema(), data);
                if name == "Check" { Value::BOOLEAN } else { Value::Unknown }
            }
            "Convert" | "Clean" | "Default" | "Clone" => data,
            _ => return None,
        })
    }

    /// The schema, and which argument has its options.
    fn build(&self, name: &str, call: &Call<'a>) -> Option<(Schema<'a>, usize)> {
        let (cx, site, first) = (self.cx, call.site, call.arg(0));
        let inner = || cx.schema_in(first, site);
        let object = || self.flattened(cx.resolved(inner()));
        Some(match name {
            "String" => (*Schema::STRING, 0),
            "Number" => (*Schema::NUMBER, 0),
            "Integer" | "BigInt" => (*Schema::INTEGER, 0),
            "Boolean" => (*Schema::BOOLEAN, 0),
            "Date" => (*Schema::DATE, 0),
            "Null" => (Schema::of(Kind::Null), 0),
            "Any" | "Unknown" => (*Schema::ANY, 0),
            "Never" => (Schema::of(Kind::Never), 0),
            "Undefined" | "Void" => (*Schema::ABSENT, 0),
            "Uint8Array" => (Schema::of(Kind::File), 0),
            "Unsafe" => (*inner(), usize::MAX),
            "Literal" => (cx.enum_schema(cx.array(vec![first], true), Schema::ANY, site), 1),
            "Enum" | "LiteralUnion" | "UnionEnum" => (cx.enum_schema(first, Schema::ANY, site), 1),
            "RegExp" | "RegEx" if first.as_str().is_some() => (Schema::STRING.with(cx, "pattern", first), 1),
            "RegExp" | "RegEx" => (Schema::STRING.matching(cx, site, first), 1),
            "TemplateLiteral" => (Schema::STRING.unexpressed(cx, site, name), 1),
            "Array" => (Schema::of(Kind::Array(inner())), 1),
            "Tuple" => (cx.schema_of_list(first, site, |items| Kind::Tuple { items, rest: None }), 1),
            "Object" => (cx.object_schema(first, site), 1),
            "Record" => (self.record(inner(), cx.schema_in(call.arg(1), site)), 2),
            "Union" => (self.union(first, site), 1),
            "Intersect" => (cx.schema_of_list(first, site, Kind::Intersection), 1),
            "Composite" => (self.flattened(&cx.schema_of_list(first, site, Kind::Intersection)), 1),
            "Evaluate" => (object(), 1),
            "Interface" => {
                let own = cx.object_schema(call.arg(1), site);
                let inherited = self.flattened(&cx.schema_of_list(first, site, Kind::Intersection));
                (inherited.extended(cx, own.fields().unwrap_or_default()), 2)
            }
            "Optional" | "ReadonlyOptional" => (
                Schema { optional: call.arg(1).truthiness() != Some(false) || call.args.len() < 2, ..*inner() },
                usize::MAX,
            ),
            "Nullable" => (Schema { nullable: true, ..*inner() }, 1),
            "Readonly" | "Immutable" | "Strict" | "Compile" | "Transform" | "Codec" => (*inner(), usize::MAX),
            "Options" | "CloneType" => (*inner(), 1),
            "Partial" | "Required" => {
                (object().with_fields(cx, |field| Some(Schema { optional: name == "Partial", ..*field.schema })), 1)
            }
            "Pick" | "Omit" => match self.keys(call.arg(1)) {
                Some(keys) => (
                    object().with_fields(cx, |it| (keys.contains(&it.name) == (name == "Pick")).then_some(*it.schema)),
                    2,
                ),
                None => (Schema::ANY.lacking(cx, site, "this list of keys", call.arg(1)), 2),
            },
            "KeyOf" => (object().keys(cx), 1),
            "Index" => {
                let keys = self.keys(call.arg(1)).unwrap_or_default();
                let fields = object().fields().unwrap_or_default().iter().filter(|it| keys.contains(&it.name));
                let options: Vec<_> = fields.map(|field| field.schema).collect();
                (if options.is_empty() { *Schema::ANY } else { *cx.union_of(options) }, 2)
            }
            "Ref" if first.as_str().is_some() => {
                let reference = cx.record_of([("$ref", first)]);
                (*cx.deferred(site, move || cx.schema_in(reference, site)), 1)
            }
            "Ref" => (*inner(), 1),
            "Recursive" => (self.recursive(first, cx.option(call.arg(1), "$id").as_str().unwrap_or("Node"), site), 1),
            "Not" | "Exclude" | "Extract" | "Extends" | "Mapped" => {
                (Schema::ANY.unexpressed(cx, site, name), usize::MAX)
            }
            _ => return None,
        })
    }

    fn record(&self, key: &'a Schema<'a>, value: &'a Schema<'a>) -> Schema<'a> {
        match self.keys(Value::Schema(key)) {
            Some(keys) => {
                let fields: Vec<_> = keys.into_iter().map(|name| Field { name, schema: value }).collect();
                Schema::of(Kind::Object { fields: self.cx.slice(&fields), rest: Rest::Ignored })
            }
            None => Schema::of(Kind::Record { key, value, exhaustive: false }),
        }
    }

    fn union(&self, list: Value<'a>, site: Site<'a>) -> Schema<'a> {
        let union = self.cx.schema_of_list(list, site, |options| Kind::Union { options, discriminator: None });
        let Kind::Union { options: all, .. } = union.kind else { return union };
        let nullable = all.iter().any(|option| matches!(option.kind, Kind::Null));
        let optional = all.iter().any(|option| matches!(option.kind, Kind::Never) && option.optional);
        let options: Vec<_> = all.iter().copied().filter(|it| !matches!(it.kind, Kind::Null | Kind::Never)).collect();
        match options[..] {
            [] => union,
            [only] => Schema { nullable: nullable || only.nullable, optional, ..*only },
            _ => Schema {
                nullable,
                optional,
                ..Schema::of(Kind::Union { options: self.cx.slice(&options), discriminator: None })
            },
        }
    }

    /// The fields of an intersection as one object.
    fn flattened(&self, schema: &Schema<'a>) -> Schema<'a> {
        let cx = self.cx;
        let Kind::Intersection(parts) = schema.kind else { return *schema };
        let objects: Vec<_> = parts.iter().map(|part| self.flattened(cx.resolved(part))).collect();
        if objects.iter().any(|object| object.fields().is_none()) {
            return *schema;
        }
        let empty = Schema::of(Kind::Object { fields: &[], rest: Rest::Ignored });
        Schema { description: None, ..objects.iter().fold(empty, |all, object| all.combined(cx, object)) }
    }

    /// The texts in a list, or those that a schema of literals accepts.
    fn keys(&self, keys: Value<'a>) -> Option<Vec<&'a str>> {
        let Value::Schema(schema) = keys else { return keys.exact_items()?.into_iter().map(Value::as_str).collect() };
        match schema.kind {
            Kind::Enum(values) => values.iter().map(|value| value.as_str()).collect(),
            Kind::Union { options, .. } => {
                Some(options.iter().map(|it| self.keys(Value::Schema(it))).collect::<Option<Vec<_>>>()?.concat())
            }
            _ => None,
        }
    }

    /// `body` is given the schema that it returns.
    fn recursive(&self, body: Value<'a>, name: &'a str, site: Site<'a>) -> Schema<'a> {
        let cx = self.cx;
        let this = cx.alloc(std::cell::Cell::new(Value::Unknown));
        let schema = cx.deferred(site, move || cx.schema_in(cx.call(body, &Call::at(site, [this.get()])), site));
        let schema = schema.renamed(cx, name);
        this.set(cx.schema(schema));
        schema
    }
}
