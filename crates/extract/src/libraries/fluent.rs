//! fluent-json-schema, whose methods each set the keyword of their name.

use super::json_schema::{rest_of, with_keywords};
use crate::eval::schema::{Field, Kind, Library, Rest, Schema};
use crate::eval::{Call, Evaluator, Foreign, Package, Value};

static FLUENT: Library = Library("fluent-json-schema");

pub struct Fluent<'a>(pub &'a Evaluator<'a>);

impl<'a> Package<'a> for Fluent<'a> {
    fn member(&'a self, owner: &'a Foreign<'a>, name: &'a str) -> Option<Value<'a>> {
        let is_format = owner.package == FLUENT.0 && owner.name == "FORMATS";
        is_format.then(|| Value::Str(self.0.text(&name.to_lowercase().replace('_', "-"))))
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let start = Schema { optional: true, library: Some(&FLUENT), ..*Schema::ANY };
        (callee.package == FLUENT.0).then(|| self.schema_method(self.0.alloc(start), callee.name, call))?
    }

    fn schema_method(&'a self, schema: &'a Schema<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        if schema.library != Some(&FLUENT) {
            return None;
        }
        let (ev, site, first) = (self.0, call.site, call.arg(0));
        let of = |kind| Schema { kind, ..*schema };
        let is_listed = |name| ev.listed(first).iter().any(|listed| listed.as_str() == Some(name));
        let required =
            |it: &Field<'a>| Some(Schema { optional: it.schema.optional && !is_listed(it.name), ..*it.schema });
        let changed = match (name, schema.fields()) {
            ("string", _) => of(Kind::String),
            ("number", _) => of(Kind::Number),
            ("integer", _) => of(Kind::Integer),
            ("boolean", _) => of(Kind::Boolean),
            ("null", _) => of(Kind::Null),
            ("array", _) => of(Kind::Array(Schema::ANY)),
            ("object", _) => of(Kind::Object { fields: &[], rest: Rest::Ignored }),
            ("items", _) if !matches!(first, Value::Array(_)) => of(Kind::Array(ev.schema_in(first, site))),
            ("anyOf" | "oneOf", None) => {
                of(ev.schema_of_list(first, site, |options| Kind::Union { options, discriminator: None }).kind)
            }
            ("allOf", None) => of(ev.schema_of_list(first, site, Kind::Intersection).kind),
            ("ref", _) => {
                let reference = ev.record_of([("$ref", first)]);
                of(ev.deferred(site, move || ev.schema_in(reference, site)).kind)
            }
            ("prop", _) if let Value::Str(name) = first => {
                let any = ev.schema(Schema { optional: true, ..*Schema::ANY });
                of(schema
                    .extended(
                        ev,
                        &[Field { name, schema: ev.schema_in(call.args.get(1).copied().unwrap_or(any), site) }],
                    )
                    .kind)
            }
            ("extend", Some(fields)) => of(ev.resolved(ev.schema_in(first, site)).extended(ev, fields).kind),
            ("only" | "without", Some(_)) => {
                schema.with_fields(ev, |it| (is_listed(it.name) == (name == "only")).then_some(*it.schema))
            }
            ("required", Some(_)) if !first.is_nullish() => of(schema.with_fields(ev, required).kind),
            ("prop" | "anyOf" | "oneOf" | "allOf" | "ifThen" | "ifThenElse", _) => schema.unexpressed(ev, site, name),
            // After `prop`, a keyword is about that property.
            (_, Some([.., last])) if !matches!(name, "id" | "valueOf" | "definition") => {
                let own = ev.alloc(Schema { library: schema.library, ..*last.schema });
                let changed = ev.schema_in(self.schema_method(own, name, call)?, site);
                of(schema.extended(ev, &[Field { name: last.name, schema: changed }]).kind)
            }
            ("required", _) => Schema { optional: false, ..*schema },
            ("additionalProperties", _) => schema.with_rest(rest_of(ev, first, site)),
            ("raw", _) => with_keywords(ev, *schema, first, site),
            ("id", _) if let Value::Str(id) = first => schema.renamed(ev, id),
            ("valueOf", _) => Schema { optional: false, ..*schema },
            _ => with_keywords(
                ev,
                *schema,
                ev.record_of([(name, call.args.first().copied().unwrap_or(Value::Bool(true)))]),
                site,
            ),
        };
        // The id is given first, and names the schema as it ends up.
        let id =
            schema.named.filter(|_| name != "id" && changed.fields().is_some() && !matches!(name, "only" | "without"));
        Some(ev.schema(id.map_or(changed, |id| changed.renamed(ev, id.name))))
    }
}
