//! What the parameters of a controller's method take from the request.

use super::controller::Action;
use super::{Nest, arguments_of, context};
use crate::eval::schema::{Kind, Schema};
use crate::eval::{Call, Class, Foreign, Member, Site, Value};
use crate::exchange::{Evidence, Place, Read, Tracer};
use crate::libraries::classes;

/// The value that `parameter` is given. `call` has the request, the response and `next`.
pub(super) fn argument<'a>(
    nest: &'a Nest<'a>,
    action: &Action<'a>,
    parameter: &Member<'a>,
    call: &Call<'a>,
) -> Value<'a> {
    let cx = nest.cx;
    for decorator in parameter.decorators {
        let place = match decorator.call.name {
            "Body" | "TypedBody" => Place::Json,
            "Query" | "TypedQuery" => Place::Query,
            "Param" | "TypedParam" => Place::Path,
            "Headers" => Place::Header,
            "Req" | "Request" => return call.arg(0),
            "Res" | "Response" => return call.arg(1),
            "Next" => return call.arg(2),
            // What `createParamDecorator(factory)` has made.
            "" if let Some(made @ Foreign { name: "createParamDecorator", .. }) = decorator.call.owner => {
                let arguments = [decorator.call.arg(0), context::execution(nest, call)];
                return cx.call(made.arg(0), &Call::at(decorator.site, arguments));
            }
            _ => continue,
        };
        let own = decorator.call.args.unwrap_or_default();
        let name = decorator.call.arg(0).as_str();
        let mut pipes = own[usize::from(name.is_some())..].to_vec();
        if name.is_none() && (place == Place::Json || place == Place::Query && !takes_body(action)) {
            pipes.extend(arguments_of(action.decorators, "UsePipes"));
        }
        return Source { cx, place, name, site: decorator.site }.read(parameter, &pipes);
    }
    Value::Unknown
}

fn takes_body(action: &Action<'_>) -> bool {
    action.method.parameters.iter().flat_map(|it| it.decorators).any(|it| it.call.name == "Body")
}

/// A part of the request, or one value in it.
struct Source<'a> {
    cx: &'a Tracer<'a>,
    place: Place,
    name: Option<&'a str>,
    site: Site<'a>,
}

impl<'a> Source<'a> {
    fn read(&self, parameter: &Member<'a>, pipes: &[Value<'a>]) -> Value<'a> {
        let Self { cx, place, name, site } = *self;
        let input = cx.read(place, name, site);
        for &pipe in pipes {
            match pipe {
                Value::Object(_) => _ = cx.call_method(pipe, "transform", &Call::at(site, [input, self.description()])),
                Value::Foreign(made) if let schema @ Value::Schema(_) = made.arg(0) => {
                    _ = cx.validate(cx.schema_in(schema, site), input)
                }
                _ => {}
            }
        }
        let typed = classes::typed(cx, parameter);
        if name.is_some() {
            let (schema, evidence) = self.parsed(typed, pipes);
            cx.record(Read { place, name, schema: cx.alloc(schema), evidence, is_certain: true, site });
            return cx.either([input].into_iter().chain(schema.default));
        }
        match typed.kind {
            _ if let Some(validated) = cx.validated(place) => Value::Typed(validated),
            Kind::Instance(class) if is_described(cx, class) => {
                let schema = cx.as_data(cx.alloc(typed));
                cx.require(place, None, schema, site);
                cx.reply(Value::Undefined, 400, None, site);
                Value::Typed(schema)
            }
            _ => cx.annotated(input, parameter.stated),
        }
    }

    /// What a pipe is told about the value.
    fn description(&self) -> Value<'a> {
        let kind = match self.place {
            Place::Json => "body",
            Place::Query => "query",
            _ => "param",
        };
        self.cx.open_object([("type", Value::Str(kind))])
    }

    /// A single value, as the pipes that come with NestJS hold it. Without them nothing insists on it.
    fn parsed(&self, typed: Schema<'a>, pipes: &[Value<'a>]) -> (Schema<'a>, Evidence) {
        let cx = self.cx;
        let (mut schema, mut evidence) = (Schema { nullable: false, ..typed }, Evidence::Type);
        for pipe in pipes.iter().filter_map(|it| if let Value::Foreign(pipe) = it { Some(*pipe) } else { None }) {
            let parsed = match pipe.name {
                "DefaultValuePipe" => {
                    schema.default = Some(pipe.arg(0));
                    continue;
                }
                "ParseIntPipe" => *Schema::INTEGER,
                "ParseFloatPipe" => *Schema::NUMBER,
                "ParseBoolPipe" => *Schema::BOOLEAN,
                "ParseDatePipe" => *Schema::DATE,
                "ParseUUIDPipe" => Schema::STRING.with(cx, "format", Value::Str("uuid")),
                "ParseEnumPipe" => cx.enum_schema(pipe.arg(0), Schema::STRING, self.site),
                "ParseArrayPipe" if matches!(schema.kind, Kind::Array(_)) => schema,
                _ => continue,
            };
            let optional =
                pipe.args.unwrap_or_default().iter().any(|it| cx.option(*it, "optional").truthiness() == Some(true));
            (schema, evidence) = (Schema { optional, default: schema.default, ..parsed }, Evidence::Validator);
        }
        (schema, evidence)
    }
}

/// Whether a class says more than a cast does: it has decorators, or is made from a schema.
fn is_described<'a>(cx: &Tracer<'a>, class: &'a Class<'a>) -> bool {
    class.lineage().any(|class| {
        matches!(class.parent, Some(Value::Schema(_) | Value::Foreign(_)))
            || cx.fields(class).iter().any(|it| !it.decorators.is_empty())
    })
}
