//! class-validator, and what class-transformer says about types.

use super::classes::kind_named;
use super::validator_js::{among, between, text_rule};
use crate::eval::schema::{Kind, Rest, Schema};
use crate::eval::{Call, Decorator, Evaluator, Foreign, Package, Site, Value};
use crate::exchange::Tracer;

/// Those that say what a value is. They are applied first, since a bound means nothing without them.
const TYPES: &[&str] = &["Type", "IsArray", "IsString", "IsInt", "IsNumber", "IsBoolean", "IsDate", "IsObject"];

/// Outside NestJS, a handler makes an instance of the request's data in order to validate it.
pub struct ClassValidator<'a>(pub &'a Tracer<'a>);

impl<'a> Package<'a> for ClassValidator<'a> {
    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let is_conversion = matches!(callee.name, "plainToInstance" | "plainToClass" | "transformAndValidate");
        let Value::Class(class) = call.arg(0) else { return None };
        let schema =
            (is_conversion && callee.package.contains("class-transformer")).then(|| self.0.class_schema(class))??;
        self.0.try_parse(schema, call.arg(1));
        Some(Value::Typed(schema))
    }
}

/// The schema of a field, from the one that its type gives and all of its decorators.
pub fn field<'a>(ev: &Evaluator<'a>, typed: Schema<'a>, decorators: &[Decorator<'a>]) -> Schema<'a> {
    let is_ours = |it: &&Decorator<'a>| it.call.package.ends_with("class-validator") || it.call.name == "Type";
    let mut ours: Vec<_> = decorators.iter().filter(is_ours).collect();
    ours.sort_by_key(|it| (it.call.name != "IsArray", !TYPES.contains(&it.call.name)));
    ours.into_iter().fold(typed, |schema, &Decorator { call, site }| {
        let is_for_each =
            call.args.unwrap_or_default().iter().any(|it| ev.option(*it, "each").truthiness() == Some(true));
        match schema.kind {
            Kind::Array(item) if is_for_each && call.name != "IsOptional" || call.name == "Type" => {
                Schema { kind: Kind::Array(ev.alloc(apply(ev, *ev.resolved(item), call, site))), ..schema }
            }
            _ => apply(ev, schema, call, site),
        }
    })
}

fn apply<'a>(ev: &Evaluator<'a>, schema: Schema<'a>, call: &Foreign<'a>, site: Site<'a>) -> Schema<'a> {
    let (first, is_open) = (call.arg(0), matches!(schema.kind, Kind::Any));
    // A type such as `1 | 2` says more than the decorator does.
    let of = |kind| if matches!(schema.kind, Kind::Enum(_)) { schema } else { Schema { kind, named: None, ..schema } };
    let or_else = |kind| if is_open { of(kind) } else { schema };
    let (text, number) = (or_else(Kind::String), or_else(Kind::Number));
    let list = or_else(Kind::Array(Schema::ANY));
    match call.name {
        // It skips the other rules for null too.
        "IsOptional" => Schema { optional: true, nullable: true, ..schema },
        "ValidateIf" => Schema { optional: true, ..schema },
        "IsDefined" => Schema { optional: false, nullable: false, ..schema },
        "Allow" | "ValidateNested" | "ValidatePromise" | "IsInstance" | "IsNotEmptyObject" => schema,
        "Type" => kind_named(ev, first, site).filter(|_| is_open).map_or(schema, of),
        "IsInt" => of(Kind::Integer),
        "IsNumber" if !matches!(schema.kind, Kind::Integer) => of(Kind::Number),
        "IsNumber" => schema,
        "IsBoolean" => of(Kind::Boolean),
        "IsDate" => of(Kind::Date),
        "IsArray" if matches!(schema.kind, Kind::Array(_) | Kind::Tuple { .. }) => schema,
        "IsArray" => Schema { kind: Kind::Array(Schema::ANY), named: None, ..schema },
        "IsObject" => or_else(Kind::Object { fields: &[], rest: Rest::Ignored }),
        "IsEnum" | "IsIn" if !matches!(schema.kind, Kind::Array(_)) => among(ev, &schema, first, site),
        "Equals" => among(ev, &schema, ev.array(vec![first], true), site),
        "IsBooleanString" => {
            among(ev, &schema, ev.array(["true", "false", "1", "0"].map(Value::Str).into(), true), site)
        }
        "IsNumberString" => text.noting(ev, matches!(text.kind, Kind::String).then_some("A number as text.")),
        "IsNotEmpty" if matches!(schema.kind, Kind::String) => schema.with(ev, "minLength", Value::Number(1.0)),
        "IsNotEmpty" => schema,
        "IsEmpty" | "IsNotIn" => schema.unexpressed(ev, site, call.name),
        "Length" => between(ev, text, [first, call.arg(1)], site),
        "MinLength" => text.bounded(ev, site, "min", first),
        "MaxLength" => text.bounded(ev, site, "max", first),
        "Min" => number.bounded(ev, site, "min", first),
        "Max" => number.bounded(ev, site, "max", first),
        "IsPositive" => number.with(ev, "exclusiveMinimum", Value::Number(0.0)),
        "IsNegative" => number.with(ev, "exclusiveMaximum", Value::Number(0.0)),
        "IsDivisibleBy" => number.limited(ev, site, "multipleOf", first),
        "ArrayMinSize" => list.bounded(ev, site, "min", first),
        "ArrayMaxSize" => list.bounded(ev, site, "max", first),
        "ArrayNotEmpty" => list.bounded(ev, site, "min", Value::Number(1.0)),
        "ArrayUnique" => list.with(ev, "uniqueItems", Value::Bool(true)),
        // Some rules, such as `IsLatitude`, take other types too.
        name => text_rule(ev, &text, name, call.args.unwrap_or_default(), site)
            .filter(|_| matches!(text.kind, Kind::String | Kind::Enum(_) | Kind::Date) || name == "IsString")
            .unwrap_or_else(|| schema.unexpressed(ev, site, name)),
    }
}
