//! Joi, and the middleware that takes its schemas: celebrate, express-validation and express-joi-validation.

use super::parts;
use super::validator_js::among;
use crate::eval::schema::{Field, Kind, Library, Rest, Schema};
use crate::eval::{Call, Foreign, Package, Site, Value};
use crate::exchange::Tracer;

static JOI: Library = Library("joi");
/// A union of a schema and the values that `allow` adds to it. Further rules are for the schema alone.
static ALLOWING: Library = Library("joi, after allow");

/// Methods that do not change which requests are accepted, or only add to them.
const WITHOUT_RULE: &[&str] = &[
    "label",
    "messages",
    "message",
    "error",
    "meta",
    "tag",
    "note",
    "unit",
    "id",
    "raw",
    "cast",
    "strict",
    "strip",
    "trim",
    "lowercase",
    "uppercase",
    "case",
    "normalize",
    "replace",
    "truncate",
    "precision",
    "unsafe",
    "sparse",
    "sort",
    "single",
    "truthy",
    "falsy",
    "sensitive",
    "insensitive",
    "iso",
    "rename",
    "failover",
    "warning",
    "warn",
    "rule",
];

pub struct Joi<'a> {
    cx: &'a Tracer<'a>,
}

impl<'a> Package<'a> for Joi<'a> {
    fn replaces(&self, specifier: &str) -> bool {
        matches!(specifier, "joi" | "@hapi/joi" | "celebrate")
    }

    fn member(&'a self, owner: &'a Foreign<'a>, name: &'a str) -> Option<Value<'a>> {
        let segment = || if name == "SIGNEDCOOKIES" { "signedCookies" } else { self.cx.text(&name.to_lowercase()) };
        (owner.package == "celebrate" && owner.name == "Segments").then(|| Value::Str(segment()))
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site, first) = (self.cx, call.site, call.arg(0));
        let middleware = |parts, options| {
            parts::validator(cx, parts, site, move |part| self.whole(self.compile(part, site), options))
        };
        let is_joi = matches!(callee.package, "joi" | "@hapi/joi") || callee.chain().any(|link| link.name == "Joi");
        let start = |kind| cx.alloc(Schema { optional: true, library: Some(&JOI), ..Schema::of(kind) });
        Some(match (callee.package, callee.name) {
            ("celebrate", "celebrate") => middleware(first, call.arg(1)),
            ("express-validation", "validate") => middleware(first, call.arg(2)),
            ("express-joi-validation", part) if parts::place(part).is_some() => {
                let options = cx.record_of([("allowUnknown", Value::Bool(part == "headers"))]);
                middleware(cx.record_of([(part, first)]), options)
            }
            _ if !is_joi => return None,
            (_, "string") => Value::Schema(start(Kind::String)),
            (_, "number") => Value::Schema(start(Kind::Number)),
            (_, "boolean" | "bool") => Value::Schema(start(Kind::Boolean)),
            (_, "date") => Value::Schema(start(Kind::Date)),
            (_, "binary") => Value::Schema(start(Kind::File)),
            (_, "any" | "link") => Value::Schema(start(Kind::Any)),
            (_, "array") => Value::Schema(start(Kind::Array(Schema::ANY))),
            (_, "object") if first.is_nullish() => {
                Value::Schema(start(Kind::Object { fields: &[], rest: Rest::Ignored }))
            }
            (_, "object" | "compile") => cx.schema(Schema { library: Some(&JOI), ..*self.compile(first, site) }),
            (_, "alternatives" | "alt") => cx.schema(self.rule(start(Kind::Any), "try", call)),
            (_, "attempt" | "assert") => {
                cx.parse(self.whole(self.compile(call.arg(1), site), call.arg(2)), first, "ValidationError", site)
            }
            (_, "validate") => self.validate(self.compile(call.arg(1), site), first, call.arg(2)),
            (_, "valid" | "equal" | "allow" | "required" | "optional" | "forbidden" | "custom" | "when" | "exist") => {
                cx.schema(self.rule(start(Kind::Any), callee.name, call))
            }
            _ => return None,
        })
    }

    fn schema_method(&'a self, schema: &'a Schema<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let cx = self.cx;
        if schema.library != Some(&JOI) && schema.library != Some(&ALLOWING) {
            return None;
        }
        Some(match name {
            "validate" => self.validate(schema, call.arg(0), call.arg(1)),
            "validateAsync" => cx.parse(self.whole(schema, call.arg(1)), call.arg(0), "ValidationError", call.site),
            "describe" => Value::Unknown,
            "extract" => call.arg(0).as_str().map_or(Value::Unknown, |key| cx.member(cx.shape_of(schema), key)),
            _ => cx.schema(self.rule(schema, name, call)),
        })
    }
}

impl<'a> Joi<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { cx }
    }

    fn validate(&self, schema: &'a Schema<'a>, value: Value<'a>, options: Value<'a>) -> Value<'a> {
        self.cx.try_parse(self.whole(schema, options), value);
        self.cx.record_of([("value", Value::Typed(schema)), ("error", Value::Unknown)])
    }

    /// A schema as it is applied under `options`. Joi accepts an absent object, but a parsed request always has one.
    fn whole(&self, schema: &'a Schema<'a>, options: Value<'a>) -> &'a Schema<'a> {
        let cx = self.cx;
        let present = |schema: &Schema<'a>| {
            let needs_field = schema.fields().is_some_and(|fields| fields.iter().any(|it| !it.schema.optional));
            Schema { optional: schema.optional && !needs_field, ..*schema }
        };
        let schema = self.under(schema, options);
        let body = schema.fields().unwrap_or_default().iter().find(|field| field.name == "body");
        let body = body.map(|field| Field { schema: cx.alloc(present(field.schema)), ..*field });
        cx.alloc(present(&body.map_or(schema, |body| schema.extended(cx, &[body]))))
    }

    /// `schema`, with the options that let unlisted keys pass at any depth.
    fn under(&self, schema: &'a Schema<'a>, options: Value<'a>) -> Schema<'a> {
        let cx = self.cx;
        let is_set = |key| cx.option(options, key).truthiness() != Some(false);
        if !options.is_opaque() && !is_set("allowUnknown") && !is_set("stripUnknown") || cx.is_spent() {
            return *schema;
        }
        let kind = match schema.kind {
            Kind::Object { rest, .. } => {
                let inner = schema.with_fields(cx, |field| Some(self.under(field.schema, options)));
                inner.with_rest(if matches!(rest, Rest::Refused) { Rest::Ignored } else { rest }).kind
            }
            Kind::Array(item) => Kind::Array(cx.alloc(self.under(item, options))),
            _ => return *schema,
        };
        Schema { kind, named: None, ..*schema }
    }

    /// Where Joi wants a schema it also takes a literal, a pattern, a list of alternatives or an object of keys.
    fn compile(&self, value: Value<'a>, site: Site<'a>) -> &'a Schema<'a> {
        let cx = self.cx;
        let schema = match value {
            Value::Schema(schema) => return self.simplified(schema),
            Value::Object(_) => {
                let object = cx.object_schema(value, site);
                let own = |field: &Field<'a>| match cx.option(value, field.name) {
                    Value::Either(_) => *field.schema,
                    given => Schema { comment: field.schema.comment, ..*self.compile(given, site) },
                };
                object.with_fields(cx, |field| Some(own(field))).with_rest(Rest::Refused)
            }
            Value::Array(_) => self.alternatives(&[value], site),
            Value::Regex(_) => Schema::STRING.matching(cx, site, value),
            _ if value.is_primitive() => among(cx, Schema::ANY, cx.array(vec![value], true), site),
            _ => *cx.schema_in(value, site),
        };
        cx.alloc(Schema { optional: true, ..schema })
    }

    /// Any text allows the empty one, since its refusal is not stated.
    fn simplified(&self, schema: &'a Schema<'a>) -> &'a Schema<'a> {
        let is_no_bar = |(keyword, _): &(&str, _)| matches!(*keyword, "maxLength" | "examples");
        match (schema.library == Some(&ALLOWING), schema.kind) {
            (true, Kind::Union { options: [own, Schema { kind: Kind::Enum([Value::Str("")]), .. }], .. })
                if matches!(own.kind, Kind::String) && own.keywords.iter().all(is_no_bar) =>
            {
                self.cx.alloc(Schema {
                    kind: own.kind,
                    keywords: own.keywords,
                    flaws: own.flaws,
                    library: Some(&JOI),
                    ..*schema
                })
            }
            _ => schema,
        }
    }

    fn alternatives(&self, given: &[Value<'a>], site: Site<'a>) -> Schema<'a> {
        let all = given.iter().flat_map(|it| self.cx.listed(*it));
        match all.map(|it| self.compile(it, site)).collect::<Vec<_>>()[..] {
            [] => *Schema::ANY,
            [only] => *only,
            ref options => Schema::of(Kind::Union { options: self.cx.slice(options), discriminator: None }),
        }
    }

    /// The rules of any schema.
    fn rule(&self, schema: &'a Schema<'a>, name: &'a str, call: &Call<'a>) -> Schema<'a> {
        let (cx, site, first) = (self.cx, call.site, call.arg(0));
        match (name, schema.kind) {
            // A default does not satisfy it.
            ("required" | "exist", _) => Schema { optional: false, default: None, ..*schema },
            ("optional", _) => Schema { optional: true, ..*schema },
            ("presence", _) => Schema { optional: first.as_str() != Some("required"), ..*schema },
            ("forbidden", _) => Schema { library: Some(&JOI), ..*Schema::ABSENT },
            ("default", _) => Schema {
                default: schema.optional.then_some(first).filter(|it| !matches!(it, Value::Undefined)),
                ..*schema
            },
            ("description", _) => Schema { description: first.as_str(), ..*schema },
            ("example", _) => schema.with(cx, "examples", cx.array(vec![first], true)),
            ("allow" | "empty", _) => self.allowing(schema, &call.args),
            ("prefs" | "options" | "preferences", _) if cx.option(first, "presence").is_nullish() => {
                self.under(schema, first)
            }
            ("when" | "conditional", _) => Schema { optional: true, ..schema.unexpressed(cx, site, name) },
            (_, Kind::Union { options: [own, more], .. }) if schema.library == Some(&ALLOWING) => {
                let options = cx.slice(&[cx.alloc(self.rule(own, name, call)), *more]);
                Schema { kind: Kind::Union { options, discriminator: None }, named: None, ..*schema }
            }
            ("valid" | "equal", _) => {
                let earlier = if let Kind::Enum(earlier) = schema.kind { earlier } else { &[] };
                let values = earlier
                    .iter()
                    .copied()
                    .chain(call.args.iter().flat_map(|it| it.exact_items().unwrap_or(vec![*it])));
                among(cx, schema, cx.array(values.collect(), true), site)
            }
            ("try", _) => Schema { kind: self.alternatives(&call.args, site).kind, ..*schema },
            ("concat", _) => Schema { library: schema.library, ..schema.combined(cx, self.compile(first, site)) },
            (_, Kind::Object { .. }) if let Some(schema) = self.object_rule(schema, name, call) => schema,
            _ if WITHOUT_RULE.contains(&name) => *schema,
            _ => self.typed_rule(schema, name, call).unwrap_or_else(|| schema.unexpressed(cx, site, name)),
        }
    }

    fn allowing(&self, schema: &'a Schema<'a>, given: &[Value<'a>]) -> Schema<'a> {
        let cx = self.cx;
        let all: Vec<_> = given.iter().flat_map(|it| it.exact_items().unwrap_or(vec![*it])).collect();
        let nullable = schema.nullable || all.iter().any(|it| matches!(it, Value::Null));
        let more: Vec<_> = all.into_iter().filter(|it| it.is_primitive() && !it.is_nullish()).collect();
        let kind = match schema.kind {
            kind if more.is_empty() || matches!(kind, Kind::Any) => return Schema { nullable, ..*schema },
            Kind::Enum(values) => Kind::Enum(cx.slice(&[values, &more].concat())),
            kind => {
                let own = Schema { keywords: schema.keywords, library: schema.library, ..Schema::of(kind) };
                let options = cx.slice(&[cx.alloc(own), cx.alloc(Schema::of(Kind::Enum(cx.slice(&more))))]);
                let kind = Kind::Union { options, discriminator: None };
                return Schema { kind, nullable, keywords: &[], named: None, library: Some(&ALLOWING), ..*schema };
            }
        };
        Schema { kind, nullable, named: None, ..*schema }
    }

    fn object_rule(&self, schema: &'a Schema<'a>, name: &str, call: &Call<'a>) -> Option<Schema<'a>> {
        let (cx, site, first) = (self.cx, call.site, call.arg(0));
        let names = || call.args.iter().flat_map(|it| cx.listed(*it)).filter_map(Value::as_str).collect::<Vec<_>>();
        let needing =
            |amount: &str| schema.noting(cx, Some(cx.text(&format!("Needs {amount} of: {}.", names().join(", ")))));
        Some(match name {
            "keys" | "append" if first.is_nullish() => *schema,
            "keys" | "append" => {
                let more = self.compile(first, site);
                let Kind::Object { fields, rest } = more.kind else {
                    return Some(Schema { library: schema.library, ..*more });
                };
                let is_first = matches!(schema.kind, Kind::Object { fields: [], rest: Rest::Ignored });
                let all = Schema {
                    optional: schema.optional,
                    flaws: cx.slice(&[schema.flaws, more.flaws].concat()),
                    ..schema.extended(cx, fields)
                };
                if is_first || matches!(rest, Rest::Unknown) { all.with_rest(rest) } else { all }
            }
            "unknown" if matches!(first, Value::Bool(false)) => schema.with_rest(Rest::Refused),
            "unknown" => schema.with_rest(Rest::Typed(Schema::ANY)),
            "pattern" => schema.with_rest(Rest::Typed(self.compile(call.arg(1), site))),
            "fork" => schema.with_fields(cx, |field| {
                let adjusted =
                    || *self.compile(cx.call(call.arg(1), &Call::at(site, [Value::Schema(field.schema)])), site);
                Some(if names().contains(&field.name) { adjusted() } else { *field.schema })
            }),
            "min" => schema.limited(cx, site, "minProperties", first),
            "max" => schema.limited(cx, site, "maxProperties", first),
            "or" => needing("at least one"),
            "xor" => needing("exactly one"),
            "oxor" => needing("at most one"),
            "and" => needing("all or none"),
            _ => return None,
        })
    }

    /// The rules of text, numbers and lists.
    fn typed_rule(&self, schema: &'a Schema<'a>, name: &'a str, call: &Call<'a>) -> Option<Schema<'a>> {
        let (cx, site, first) = (self.cx, call.site, call.arg(0));
        let format = |format| schema.with(cx, "format", Value::Str(format));
        let pattern = |pattern| schema.with(cx, "pattern", Value::Str(pattern));
        Some(match (name, schema.kind) {
            // A reference to another field, or a date.
            (_, Kind::Date) | ("min" | "max" | "greater" | "less", _) if first.as_number().is_none() => return None,
            ("min" | "max", _) => schema.bounded(cx, site, name, first),
            ("length", _) => schema.bounded(cx, site, "min", first).bounded(cx, site, "max", first),
            ("greater", _) => schema.limited(cx, site, "exclusiveMinimum", first),
            ("less", _) => schema.limited(cx, site, "exclusiveMaximum", first),
            ("positive", _) => schema.with(cx, "exclusiveMinimum", Value::Number(0.0)),
            ("negative", _) => schema.with(cx, "exclusiveMaximum", Value::Number(0.0)),
            ("multiple", _) => schema.limited(cx, site, "multipleOf", first),
            ("integer", Kind::Number) => Schema { kind: Kind::Integer, ..*schema },
            ("integer", _) => *schema,
            ("port", _) => Schema { kind: Kind::Integer, ..*schema }.with(cx, "minimum", Value::Number(0.0)).with(
                cx,
                "maximum",
                Value::Number(65535.0),
            ),
            ("items", _) => {
                Schema { kind: Kind::Array(cx.alloc(self.alternatives(&call.args, site))), named: None, ..*schema }
            }
            ("unique", _) => schema.with(cx, "uniqueItems", Value::Bool(true)),
            ("email", _) => format("email"),
            ("uri", _) => format("uri"),
            ("guid" | "uuid", _) => format("uuid"),
            ("hostname" | "domain", _) => format("hostname"),
            ("isoDate", _) => schema.noting(cx, Some("An ISO 8601 date, with or without a time.")),
            ("base64", _) => schema.with(cx, "contentEncoding", Value::Str("base64")),
            ("alphanum", _) => pattern("^[a-zA-Z0-9]+$"),
            ("token", _) => pattern(r"^\w+$"),
            ("hex", _) if first.is_nullish() => pattern("^[0-9a-fA-F]+$"),
            ("pattern" | "regex", _) if cx.option(call.arg(1), "invert").is_nullish() => {
                schema.matching(cx, site, first)
            }
            _ => return None,
        })
    }
}
