//! `stoker`, the helpers that many `@hono/zod-openapi` projects write their routes with.

use crate::eval::schema::{Field, Kind, Rest, Schema};
use crate::eval::{Call, Evaluator, Foreign, Package, Value};

pub struct Stoker<'a>(pub &'a Evaluator<'a>);

impl<'a> Package<'a> for Stoker<'a> {
    fn member(&'a self, owner: &'a Foreign<'a>, name: &'a str) -> Option<Value<'a>> {
        let ev = self.0;
        let (field, schema) = match name {
            _ if !owner.package.starts_with("stoker") => return None,
            "IdParamsSchema" => ("id", *Schema::NUMBER),
            "IdUUIDParamsSchema" => ("id", Schema::STRING.with(ev, "format", Value::Str("uuid"))),
            "SlugParamsSchema" => ("slug", *Schema::STRING),
            _ => return None,
        };
        Some(object_with(ev, &[(field, schema)]))
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let ev = self.0;
        if !callee.package.starts_with("stoker") {
            return None;
        }
        let object = |properties: &[_]| Value::Object(ev.object(properties.iter().copied()));
        let content = |schema, required| {
            let content = object(&[("application/json", object(&[("schema", schema)]))]);
            object(&[("content", content), ("description", call.arg(1)), ("required", required)])
        };
        Some(match callee.name {
            "jsonContent" => content(call.arg(0), Value::Undefined),
            "jsonContentRequired" => content(call.arg(0), Value::Bool(true)),
            "jsonContentOneOf" => {
                let union =
                    ev.schema_of_list(call.arg(0), call.site, |options| Kind::Union { options, discriminator: None });
                content(ev.schema(union), Value::Undefined)
            }
            "createMessageObjectSchema" => object_with(ev, &[("message", *Schema::STRING)]),
            "createErrorSchema" => object_with(ev, &[("success", *Schema::BOOLEAN), ("error", *Schema::ANY)]),
            _ => return None,
        })
    }
}

fn object_with<'a>(ev: &Evaluator<'a>, fields: &[(&'a str, Schema<'a>)]) -> Value<'a> {
    let fields: Vec<_> = fields.iter().map(|&(name, schema)| Field { name, schema: ev.alloc(schema) }).collect();
    ev.schema(Schema::of(Kind::Object { fields: ev.slice(&fields), rest: Rest::Ignored }))
}
