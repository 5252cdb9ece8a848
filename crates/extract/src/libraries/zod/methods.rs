//! The methods and properties of a zod schema.

use super::strings;
use crate::eval::schema::{Kind, Rest, Schema};
use crate::eval::{Call, Evaluator, Value};
use crate::exchange::Tracer;

/// What `.meta()` and `.openapi()` may say that changes nothing about validation.
const ANNOTATIONS: [&str; 5] = ["title", "examples", "deprecated", "readOnly", "writeOnly"];

pub fn member<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>, key: &str) -> Option<Value<'a>> {
    let wrapped = Value::Schema;
    let with_notes = |constant: Value<'a>| {
        constant.notes()?.comment.set(schema.notes.first().copied());
        Some(constant)
    };
    match (key, schema.kind) {
        // `entries` is Valibot's word for it, and `properties` that of a schema converted to JSON Schema.
        ("shape" | "entries" | "properties", _) => Some(ev.shape_of(schema)),
        ("element", Kind::Array(item))
        | ("in", Kind::Pipe { input: item, .. })
        | ("out", Kind::Pipe { output: item, .. }) => Some(wrapped(item)),
        ("options", Kind::Union { options, .. }) => {
            Some(ev.array(options.iter().map(|option| wrapped(option)).collect(), true))
        }
        ("options", Kind::Enum(values)) => with_notes(ev.array(values.to_vec(), true)),
        ("value", Kind::Enum([only])) => Some(*only),
        ("enum" | "Enum" | "Values", Kind::Enum(values)) => {
            with_notes(Value::Object(ev.object(values.iter().filter_map(|value| Some((value.as_str()?, *value))))))
        }
        ("description", _) => Some(schema.description.map_or(Value::Undefined, Value::Str)),
        // `schema` is what a class made from a schema calls it.
        ("~standard" | "schema", _) => Some(wrapped(schema)),
        _ if is_parse(key) => None,
        _ => Some(Value::Unknown),
    }
}

/// Whether a method of this name validates its argument.
pub fn is_parse(method: &str) -> bool {
    matches!(method, "parse" | "parseAsync" | "safeParse" | "safeParseAsync" | "spa")
}

pub fn call_method<'a>(ev: &'a Tracer<'a>, schema: &'a Schema<'a>, name: &'a str, call: &Call<'a>) -> Value<'a> {
    match name {
        "parse" | "parseAsync" | "decode" => ev.parse(schema, call.arg(0), "ZodError", call.site),
        _ if is_parse(name) || name == "validate" => {
            ev.try_parse(schema, call.arg(0));
            let result = ev.object([
                ("success", Value::BOOLEAN),
                ("data", Value::Typed(schema)),
                ("value", Value::Typed(schema)),
            ]);
            result.rest.set(Some(Value::Unknown));
            Value::Object(result)
        }
        "isOptional" => Value::Bool(schema.optional || schema.default.is_some()),
        "isNullable" => Value::Bool(schema.nullable),
        "toJSONSchema" | "encode" => Value::Unknown,
        _ => {
            let derived = wrap(ev, schema, name, call)
                .or_else(|| check(ev, schema, name, call))
                .or_else(|| reshape(ev, schema, name, call))
                .or_else(|| strings::format(ev, schema, name, call))
                .unwrap_or_else(|| {
                    schema.inexact(ev, call.site, &format!("`{name}` is not understood, so what it adds is left out"))
                });
            ev.schema(Schema { is_legacy: schema.is_legacy, ..derived })
        }
    }
}

/// The methods of every schema.
fn wrap<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>, name: &str, call: &Call<'a>) -> Option<Schema<'a>> {
    let (site, first) = (call.site, call.arg(0));
    let pair = || ev.slice(&[schema, ev.schema_in(first, site)]);
    Some(match name {
        "optional" | "exactOptional" => optional(schema),
        "nullable" => Schema { nullable: true, ..*schema },
        "nullish" => Schema { nullable: true, ..optional(schema) },
        "nonoptional" => Schema { optional: false, ..*schema },
        "default" | "prefault" | "catch" => {
            let default =
                if let Value::Function(_) = first { ev.call(first, &Call::at(site, [Value::Unknown])) } else { first };
            // In zod 4 a default is a result, which need not be something that the caller could send.
            let is_sendable = schema.is_legacy || name == "prefault" || !matches!(schema.kind, Kind::Pipe { .. });
            let default = if is_sendable { default } else { Value::Unknown };
            Schema { optional: matches!(first, Value::Undefined), default: Some(default), ..*schema }
        }
        "removeDefault" => Schema { default: None, ..*schema },
        "unwrap" => match schema.kind {
            _ if schema.default.is_some() => Schema { default: None, ..*schema },
            _ if schema.optional => Schema { optional: false, ..*schema },
            Kind::Array(item) if !schema.nullable => *item,
            _ => Schema { nullable: false, ..*schema },
        },
        "innerType" | "sourceType" => {
            if let Kind::Pipe { input, .. } = schema.kind {
                *input
            } else {
                *schema
            }
        }
        "array" => Schema::of(Kind::Array(schema)),
        "or" => super::union(Schema::of(Kind::Union { options: pair(), discriminator: None })),
        "and" => Schema::of(Kind::Intersection(pair())),
        "transform" => schema.piped(ev, Schema::ANY),
        "pipe" => pipe(ev, schema, ev.schema_in(first, site)),
        "refine" | "superRefine" | "check" => {
            let options = call.arg(1);
            let message = [options, ev.option(options, "message"), ev.option(options, "error")]
                .into_iter()
                .find_map(Value::as_str);
            let noted = schema.noting(ev, message.map(|message| ev.text(&format!("Also checked: {message}"))));
            noted.inexact(ev, site, &format!("the rule in `{name}` is not expressed in the schema"))
        }
        "describe" => Schema { description: first.as_str().or(schema.description), ..*schema },
        "meta" | "openapi" | "register" => annotate(ev, schema, call),
        "brand" | "readonly" | "clone" | "trim" | "toLowerCase" | "toUpperCase" | "normalize" | "overwrite"
        | "slugify" | "finite" => *schema,
        _ => return None,
    })
}

/// zod 4 still applies a default inside `optional`; zod 3 does not.
fn optional<'a>(schema: &Schema<'a>) -> Schema<'a> {
    Schema { optional: true, default: schema.default.filter(|_| !schema.is_legacy), ..*schema }
}

/// `first`, and then `second` on its result.
pub fn pipe<'a>(ev: &Evaluator<'a>, first: &Schema<'a>, second: &'a Schema<'a>) -> Schema<'a> {
    match (first.kind, second.kind) {
        // Nothing is converted, so the caller's value has to satisfy both.
        (Kind::Any, _)
        | (Kind::String, Kind::String | Kind::Enum(_))
        | (Kind::Number, Kind::Number | Kind::Integer) => *Schema { named: None, ..*first }.around(ev, second),
        _ => first.piped(ev, second),
    }
}

/// `.meta({…})`, `.openapi({…})` and `.openapi("Name", {…})`.
fn annotate<'a>(ev: &Evaluator<'a>, schema: &Schema<'a>, call: &Call<'a>) -> Schema<'a> {
    let options = call.args.last().copied().unwrap_or(Value::Undefined);
    let option = |key| Some(ev.option(options, key)).filter(|value| !matches!(value, Value::Undefined));
    let described =
        [options, ev.option(options, "param")].into_iter().find_map(|it| ev.option(it, "description").as_str());
    let mut schema = Schema { description: described.or(schema.description), ..*schema };
    let example = option("example").map(|example| ("examples", ev.array(vec![example], true)));
    // A type is taken on trust only where zod itself says nothing.
    let overrides = if matches!(schema.kind, Kind::Any) { &["type", "format", "enum"][..] } else { &[] };
    for (keyword, value) in
        ANNOTATIONS.iter().chain(overrides).filter_map(|key| Some((*key, option(key)?))).chain(example)
    {
        if keyword != "examples" || matches!(value, Value::Array(_)) {
            schema = schema.with(ev, keyword, value);
        }
    }
    let name = [Some(call.arg(0)), option("id"), option("ref")].into_iter().flatten().find_map(Value::as_str);
    name.map_or(schema, |name| schema.renamed(ev, name))
}

/// Bounds on numbers, strings and arrays.
fn check<'a>(ev: &Evaluator<'a>, schema: &Schema<'a>, name: &str, call: &Call<'a>) -> Option<Schema<'a>> {
    let (site, first, zero) = (call.site, call.arg(0), Value::Number(0.0));
    Some(match name {
        "min" | "gte" => schema.bounded(ev, site, "min", first),
        "max" | "lte" => schema.bounded(ev, site, "max", first),
        "length" => schema.bounded(ev, site, "min", first).bounded(ev, site, "max", first),
        "nonempty" => schema.bounded(ev, site, "min", Value::Number(1.0)),
        "gt" => schema.limited(ev, site, "exclusiveMinimum", first),
        "lt" => schema.limited(ev, site, "exclusiveMaximum", first),
        "multipleOf" | "step" => schema.limited(ev, site, "multipleOf", first),
        "positive" => schema.with(ev, "exclusiveMinimum", zero),
        "negative" => schema.with(ev, "exclusiveMaximum", zero),
        "nonnegative" => schema.with(ev, "minimum", zero),
        "nonpositive" => schema.with(ev, "maximum", zero),
        "safe" if schema.is_legacy => *schema,
        "int" | "safe" => Schema { kind: Kind::Integer, named: None, ..*schema },
        _ => return None,
    })
}

/// The methods of objects, enums and tuples.
fn reshape<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>, name: &str, call: &Call<'a>) -> Option<Schema<'a>> {
    let (site, first) = (call.site, call.arg(0));
    let is_masked = |field| matches!(first, Value::Undefined) || ev.option(first, field).truthiness() == Some(true);
    let takes_mask = matches!(name, "pick" | "omit" | "partial" | "required" | "extract" | "exclude");
    if takes_mask && (ev.entries(first).1.is_some() || matches!(first, Value::Array(list) if !list.exact.get())) {
        return Some(Schema::ANY.lacking(ev, site, &format!("the result of `{name}`"), first));
    }
    Some(match (name, schema.kind) {
        ("extend" | "safeExtend" | "augment", _) => combine(ev, schema, &ev.object_schema(first, site)),
        ("merge", _) => {
            let other = ev.resolved(ev.schema_in(first, site));
            combine(ev, schema, other).with_rest(if let Kind::Object { rest, .. } = other.kind {
                rest
            } else {
                Rest::Unknown
            })
        }
        ("pick" | "omit", _) => {
            schema.with_fields(ev, |field| (is_masked(field.name) == (name == "pick")).then_some(*field.schema))
        }
        ("partial", _) => {
            schema.with_fields(ev, |it| Some(if is_masked(it.name) { optional(it.schema) } else { *it.schema }))
        }
        ("required", _) => schema
            .with_fields(ev, |it| Some(Schema { optional: it.schema.optional && !is_masked(it.name), ..*it.schema })),
        ("deepPartial", _) => deep_partial(ev, schema, 0),
        ("strict", _) => schema.with_rest(Rest::Refused),
        ("strip", _) => schema.with_rest(Rest::Ignored),
        ("passthrough" | "loose", _) => schema.with_rest(Rest::Typed(Schema::ANY)),
        ("catchall", _) => schema.with_rest(Rest::Typed(ev.schema_in(first, site))),
        ("keyof", _) => schema.keys(ev),
        ("rest", Kind::Tuple { items, .. }) => {
            schema.changed(Kind::Tuple { items, rest: Some(ev.schema_in(first, site)) })
        }
        ("extract" | "exclude", Kind::Enum(values)) => {
            let listed = ev.items(first).0;
            let kept = values
                .iter()
                .copied()
                .filter(|value| listed.iter().any(|it| it.is_same(*value)) == (name == "extract"));
            schema.changed(Kind::Enum(ev.slice(&kept.collect::<Vec<_>>())))
        }
        _ => return None,
    })
}

fn combine<'a>(ev: &Evaluator<'a>, base: &Schema<'a>, more: &Schema<'a>) -> Schema<'a> {
    let all = Schema {
        flaws: ev.slice(&[base.flaws, more.flaws].concat()),
        ..base.extended(ev, more.fields().unwrap_or_default())
    };
    if let Kind::Object { rest: Rest::Unknown, .. } = more.kind { all.with_rest(Rest::Unknown) } else { all }
}

fn deep_partial<'a>(ev: &Evaluator<'a>, schema: &Schema<'a>, depth: usize) -> Schema<'a> {
    match schema.kind {
        Kind::Object { .. } | Kind::Array(_) if depth > 6 => schema.changed(Kind::Any),
        Kind::Object { .. } => {
            schema.with_fields(ev, |field| Some(optional(&deep_partial(ev, field.schema, depth + 1))))
        }
        Kind::Array(item) => schema.changed(Kind::Array(ev.alloc(deep_partial(ev, item, depth + 1)))),
        _ => *schema,
    }
}
