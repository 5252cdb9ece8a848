//! Valibot, whose schemas are built by functions and narrowed by the actions of a pipe.

use super::zod;
use crate::eval::schema::{Kind, Rest, Schema};
use crate::eval::{Call, Evaluator, Foreign, Package, Site, Value};
use crate::exchange::Tracer;

pub struct Valibot<'a>(pub &'a Tracer<'a>);

impl<'a> Package<'a> for Valibot<'a> {
    fn replaces(&self, specifier: &str) -> bool {
        specifier == "valibot"
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let ev = self.0;
        if !matches!(callee.package, "valibot" | "@valibot/valibot") {
            return None;
        }
        let site = call.site;
        let inner = || ev.schema_in(call.arg(0), site);
        let object = || ev.object_schema(call.arg(0), site);
        let union =
            |list, discriminator| ev.schema_of_list(list, site, |options| Kind::Union { options, discriminator });
        let is_listed = |name| ev.items(call.arg(1)).0.iter().any(|key| key.as_str() == Some(name));
        let default = || Some(call.arg(1)).filter(|default| !matches!(default, Value::Undefined));
        Some(ev.schema(match callee.name.strip_suffix("Async").unwrap_or(callee.name) {
            "parse" => return Some(ev.parse(inner(), call.arg(1), "ValiError", site)),
            "safeParse" => {
                ev.try_parse(inner(), call.arg(1));
                let result = ev.object([("success", Value::BOOLEAN), ("output", Value::Typed(inner()))]);
                result.rest.set(Some(Value::Unknown));
                return Some(Value::Object(result));
            }
            "string" => *Schema::STRING,
            "number" => *Schema::NUMBER,
            "boolean" => *Schema::BOOLEAN,
            "date" => *Schema::DATE,
            "file" | "blob" => Schema::of(Kind::File),
            "instance" if matches!(call.arg(0), Value::Foreign(Foreign { name: "File" | "Blob", .. })) => {
                Schema::of(Kind::File)
            }
            "null" | "null_" => Schema::of(Kind::Null),
            "never" => Schema::of(Kind::Never),
            "any" | "unknown" => *Schema::ANY,
            "literal" => ev.enum_schema(ev.array(vec![call.arg(0)], true), Schema::ANY, site),
            "picklist" | "enum" | "enum_" => ev.enum_schema(call.arg(0), Schema::ANY, site),
            "array" => Schema::of(Kind::Array(inner())),
            "strictTuple" => ev.schema_of_list(call.arg(0), site, |items| Kind::Tuple { items, rest: None }),
            "tuple" | "looseTuple" => {
                ev.schema_of_list(call.arg(0), site, |items| Kind::Tuple { items, rest: Some(Schema::ANY) })
            }
            "object" => object(),
            "looseObject" => object().with_rest(Rest::Typed(Schema::ANY)),
            "strictObject" => object().with_rest(Rest::Refused),
            "objectWithRest" => object().with_rest(Rest::Typed(ev.schema_in(call.arg(1), site))),
            "record" => {
                Schema::of(Kind::Record { key: inner(), value: ev.schema_in(call.arg(1), site), exhaustive: false })
            }
            "union" => union(call.arg(0), None),
            "variant" => union(call.arg(1), call.arg(0).as_str()),
            "intersect" => ev.schema_of_list(call.arg(0), site, Kind::Intersection),
            "lazy" if let Value::Function(function) = call.arg(0) => *ev.deferred_schema(function),
            "optional" | "exactOptional" => Schema { optional: true, default: default(), ..*inner() },
            "nullable" => Schema { nullable: true, ..*inner() },
            "nullish" => Schema { optional: true, nullable: true, default: default(), ..*inner() },
            "fallback" => Schema { default: default(), ..*inner() },
            name @ ("partial" | "required") => inner().with_fields(ev, |field| {
                let applies = call.args.len() < 2 || is_listed(field.name);
                Some(if applies { Schema { optional: name == "partial", ..*field.schema } } else { *field.schema })
            }),
            name @ ("pick" | "omit") => {
                inner().with_fields(ev, |it| (is_listed(it.name) == (name == "pick")).then_some(*it.schema))
            }
            "pipe" => call.args.iter().skip(1).fold(*inner(), |schema, action| apply(ev, &schema, *action, site)),
            // An action stays a foreign value until a pipe applies it.
            _ => return None,
        }))
    }
}

fn apply<'a>(ev: &Evaluator<'a>, schema: &Schema<'a>, action: Value<'a>, site: Site<'a>) -> Schema<'a> {
    let action = match action {
        Value::Foreign(action) => action,
        Value::Schema(next) => return zod::pipe(ev, schema, next),
        unknown => return schema.lacking(ev, site, "a step of this pipe", unknown),
    };
    let first = action.arg(0);
    match (action.name, schema.kind) {
        ("description", _) => Schema { description: first.as_str(), ..*schema },
        ("trim" | "toLowerCase" | "toUpperCase" | "brand" | "readonly" | "title" | "metadata" | "finite", _) => *schema,
        ("transform" | "rawTransform" | "toNumber" | "toDate" | "toBoolean" | "parseJson", _) => {
            schema.piped(ev, Schema::ANY)
        }
        // What follows a transformation is about its result, not about the request.
        (_, Kind::Pipe { .. }) => *schema,
        ("minLength" | "minValue", _) => schema.bounded(ev, site, "min", first),
        ("maxLength" | "maxValue", _) => schema.bounded(ev, site, "max", first),
        ("length", _) => schema.bounded(ev, site, "min", first).bounded(ev, site, "max", first),
        ("nonEmpty", _) => schema.bounded(ev, site, "min", Value::Number(1.0)),
        ("gtValue", _) => schema.limited(ev, site, "exclusiveMinimum", first),
        ("ltValue", _) => schema.limited(ev, site, "exclusiveMaximum", first),
        ("multipleOf", _) => schema.limited(ev, site, "multipleOf", first),
        ("integer" | "safeInteger", _) => Schema { kind: Kind::Integer, ..*schema },
        ("regex", _) => schema.matching(ev, site, first),
        ("email" | "rfcEmail", _) => schema.with(ev, "format", Value::Str("email")),
        ("url", _) => schema.with(ev, "format", Value::Str("uri")),
        ("uuid" | "ipv4" | "ipv6", _) => schema.with(ev, "format", Value::Str(action.name)),
        ("isoDate", _) => schema.with(ev, "format", Value::Str("date")),
        ("isoTimestamp", _) => schema.with(ev, "format", Value::Str("date-time")),
        (name, _) => schema.unexpressed(ev, site, name),
    }
}
