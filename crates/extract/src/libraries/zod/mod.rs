//! zod 3 and 4: the functions that make schemas.

mod methods;
mod strings;

pub(super) use methods::pipe;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::eval::schema::{Kind, Rest, Schema};
use crate::eval::{Call, Evaluator, Foreign, Package, Value};
use crate::exchange::Tracer;

/// Functions of the package that do not make a schema.
const UTILITIES: &[&str] = &[
    "config",
    "setErrorMap",
    "extendZodWithOpenApi",
    "registry",
    "toJSONSchema",
    "treeifyError",
    "flattenError",
    "prettifyError",
    "formatError",
    "ZodError",
];

pub struct Zod<'a> {
    cx: &'a Tracer<'a>,
    /// For each module and the package that it takes zod from, whether it gets version 3.
    is_legacy: RefCell<FxHashMap<(usize, &'a str), bool>>,
}

impl<'a> Package<'a> for Zod<'a> {
    fn replaces(&self, specifier: &str) -> bool {
        specifier.split('/').next() == Some("zod")
    }

    fn schema_member(&'a self, schema: &'a Schema<'a>, key: &'a str) -> Option<Value<'a>> {
        Some(methods::member(self.cx, schema, key).unwrap_or_else(|| self.cx.method(Value::Schema(schema), key)))
    }

    fn schema_method(&'a self, schema: &'a Schema<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        (!name.is_empty()).then(|| methods::call_method(self.cx, schema, name, call))
    }

    /// A schema that could not be evaluated still shows which part of the request it checks.
    fn unseen_call(&'a self, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        if methods::is_parse(name) && self.cx.input(call.arg(0)).is_none_or(|input| input.name.is_none()) {
            self.cx.validate(self.cx.schema_in(Value::Unknown, call.site), call.arg(0));
        }
        None
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let ev = self.cx;
        // Other packages pass zod on under its usual name.
        let is_zod = callee.package.split('/').next() == Some("zod") || callee.chain().any(|link| link.name == "z");
        if !is_zod
            || UTILITIES.contains(&callee.name)
            || callee.owner.is_some_and(|owner| owner.chain().any(|link| link.args.is_some()))
        {
            return None;
        }
        let is_legacy = self.is_legacy(callee);
        if let Some(schema) = construct(ev, callee, call, is_legacy) {
            return Some(ev.schema(Schema { is_legacy, ..schema }));
        }
        // `z.optional(schema)` is `schema.optional()`.
        let receiver = ev.alloc(Schema { is_legacy, ..*ev.schema_in(call.arg(0), call.site) });
        Some(methods::call_method(
            ev,
            receiver,
            callee.name,
            &Call::at(call.site, call.args.get(1..).unwrap_or_default()),
        ))
    }
}

impl<'a> Zod<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { cx, is_legacy: RefCell::default() }
    }

    fn is_legacy(&self, callee: &Foreign<'a>) -> bool {
        let key = (std::ptr::from_ref(callee.importer).addr(), callee.package);
        let major = |package| self.cx.project.major_version(&callee.importer.path, package);
        *self.is_legacy.borrow_mut().entry(key).or_insert_with(|| match callee.package {
            "zod/v3" => true,
            "@hono/zod-openapi" if let Some(major) = major("@hono/zod-openapi") => major == 0,
            package => !package.starts_with("zod/") && major("zod") == Some(3),
        })
    }
}

fn construct<'a>(ev: &Evaluator<'a>, callee: &Foreign<'a>, call: &Call<'a>, is_legacy: bool) -> Option<Schema<'a>> {
    let (site, first) = (call.site, call.arg(0));
    let schema_at = |index| ev.schema_in(call.arg(index), site);
    let coerces = callee.owner_name() == "coerce";
    Some(match callee.name {
        "date" if callee.owner_name() != "iso" => *Schema::DATE,
        "boolean" if coerces => {
            Schema::BOOLEAN.noting(ev, Some("Any text counts as true, even \"false\": leave it out for false."))
        }
        "string" | "templateLiteral" => *Schema::STRING,
        "number" | "float32" | "float64" => *Schema::NUMBER,
        "int" | "int32" | "bigint" | "int64" => *Schema::INTEGER,
        "uint32" | "uint64" => Schema::INTEGER.with(ev, "minimum", Value::Number(0.0)),
        "boolean" => *Schema::BOOLEAN,
        "stringbool" => Schema::STRING.noting(ev, Some("\"true\" or \"false\".")).piped(ev, Schema::BOOLEAN),
        "null" => Schema::of(Kind::Null),
        "undefined" | "void" => *Schema::ABSENT,
        "never" => Schema::of(Kind::Never),
        "any" | "unknown" => Schema { optional: is_legacy, ..*Schema::ANY },
        "json" => *Schema::ANY,
        "file" => Schema::of(Kind::File),
        "instanceof" if matches!(first, Value::Foreign(Foreign { name: "File" | "Blob", .. })) => {
            Schema::of(Kind::File)
        }
        "custom" if let Some(stated) = ev.type_argument(call, 0) => {
            ev.resolved(stated).inexact(ev, site, "the rule in `z.custom` is not expressed in the schema")
        }
        "instanceof" | "custom" | "map" | "set" | "function" | "promise" | "symbol" | "nan" => {
            Schema::ANY.inexact(ev, site, &format!("`z.{}` has no JSON Schema, so any value is allowed", callee.name))
        }
        "literal" if matches!(first, Value::Undefined) => *Schema::ABSENT,
        "literal" if !matches!(first, Value::Array(_)) => {
            ev.enum_schema(ev.array(vec![first], true), Schema::ANY, site)
        }
        "literal" | "nativeEnum" => ev.enum_schema(first, Schema::ANY, site),
        "enum" => ev.enum_schema(first, Schema::STRING, site),
        "object" => ev.object_schema(first, site),
        "strictObject" => ev.object_schema(first, site).with_rest(Rest::Refused),
        "looseObject" => ev.object_schema(first, site).with_rest(Rest::Typed(Schema::ANY)),
        "array" => Schema::of(Kind::Array(schema_at(0))),
        "tuple" => {
            let rest = matches!(call.arg(1), Value::Schema(_)).then(|| schema_at(1));
            ev.schema_of_list(first, site, |items| Kind::Tuple { items, rest })
        }
        "record" | "partialRecord" | "looseRecord" => {
            let has_key = !matches!(call.arg(1), Value::Undefined | Value::Object(_) | Value::Str(_));
            let key = if has_key && callee.name != "looseRecord" { schema_at(0) } else { Schema::STRING };
            let exhaustive = callee.name == "record" && !is_legacy;
            Schema::of(Kind::Record { key, value: schema_at(usize::from(has_key)), exhaustive })
        }
        "union" | "xor" => {
            union(ev.schema_of_list(first, site, |options| Kind::Union { options, discriminator: None }))
        }
        "discriminatedUnion" => {
            ev.schema_of_list(call.arg(1), site, |options| Kind::Union { options, discriminator: first.as_str() })
        }
        "intersection" => Schema::of(Kind::Intersection(ev.slice(&[schema_at(0), schema_at(1)]))),
        "lazy" if let Value::Function(function) = first => *ev.deferred_schema(function),
        "codec" => schema_at(0).piped(ev, schema_at(1)),
        "transform" => Schema::ANY.piped(ev, Schema::ANY),
        "preprocess" => {
            let for_absent = ev.call(first, &Call::at(site, [Value::Undefined]));
            let fills_in =
                for_absent.is_primitive() && !for_absent.is_nullish() || matches!(for_absent, Value::Array(_));
            let schema = Schema { optional: schema_at(1).optional || fills_in, ..*schema_at(1) };
            schema.inexact(ev, site, "`preprocess` may accept more than the schema after it, which is given")
        }
        name => return strings::format(ev, Schema::STRING, name, call),
    })
}

/// A union may be left out if one of its options may.
fn union(schema: Schema<'_>) -> Schema<'_> {
    let Kind::Union { options, .. } = schema.kind else { return schema };
    Schema { optional: options.iter().any(|option| option.optional || option.default.is_some()), ..schema }
}
