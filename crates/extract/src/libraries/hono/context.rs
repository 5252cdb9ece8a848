//! A handler's `c` and `c.req`.

use super::Part;
use super::middleware::place_of;
use crate::eval::{Call, Evaluator, Value};
use crate::libraries::exchange::{self, Evidence, Fact, Place, Read, TEXT};
use crate::libraries::{Native, web};
use crate::schema::{Kind, Schema};

pub(super) fn member<'a>(ev: &Evaluator<'a>, part: Part<'a>, key: &str) -> Option<Value<'a>> {
    match (part, key) {
        (Part::Context, "var") => Some(services(ev)),
        (Part::Context, "get" | "set") => None,
        (Part::Context, "req") => Some(Part::Request.into()),
        (Part::Context, "json" | "text" | "html" | "body" | "redirect" | "status" | "header" | "notFound") => None,
        (Part::Request, "param" | "query" | "queries" | "header" | "valid" | "json" | "text" | "parseBody") => None,
        (Part::Request, "raw") => Some(Value::Native(Native::Request)),
        (Part::Request, "path") => Some(Value::Native(Native::Fact(Fact::Path))),
        (Part::Request, "url" | "method") => web::member(ev, Native::Request, key),
        _ => Some(Value::Unknown),
    }
}

/// Whether a context variable is there to be called. Data is not carried over, since any handler may replace it.
fn is_service(value: Value<'_>) -> bool {
    let Value::Object(object) = value else { return false };
    let properties = object.properties.borrow();
    matches!(object.class.get(), Some(Value::Class(_)))
        || !properties.is_empty() && properties.values().all(|it| matches!(it.value, Value::Function(_)))
}

/// `c.var`.
fn services<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    let exchange = ev.models.exchange.borrow();
    let variables = ev.object(exchange.earlier.services.iter().chain(&exchange.trace.services).copied());
    variables.rest.set(Some(Value::Unknown));
    Value::Object(variables)
}

/// The methods of `c`.
pub(super) fn respond<'a>(ev: &Evaluator<'a>, method: &str, call: &Call<'a>) -> Option<Value<'a>> {
    let text = |media_type| {
        exchange::reply(ev, web::status_in(ev, call.arg(1)), 200, Some((media_type, Schema::STRING)), call.site)
    };
    Some(match method {
        "json" => web::respond_with_json(ev, call),
        "text" => text(TEXT),
        "html" | "render" => text("text/html"),
        "body" | "newResponse" => web::respond(ev, call.arg(0), call.arg(1), call.arg(2), call.site),
        "redirect" => exchange::reply(ev, call.arg(1), 302, None, call.site),
        "notFound" => exchange::reply(ev, Value::Number(404.0), 404, None, call.site),
        "status" => {
            let earlier = ev.models.exchange.borrow().status.map(|(status, _)| status);
            let status = ev.either(earlier.into_iter().chain([call.arg(0)]));
            ev.models.exchange.borrow_mut().status = Some((status, ev.now().doubt));
            Value::Undefined
        }
        "header" => {
            if call.arg(0).as_str().is_some_and(|name| name.eq_ignore_ascii_case("content-type")) {
                ev.models.exchange.borrow_mut().media_type = call.arg(1).as_str();
            }
            Value::Undefined
        }
        "get" => call.arg(0).as_str().map_or(Value::Unknown, |name| ev.member(services(ev), name)),
        "set" => {
            if let Value::Str(name) = call.arg(0) {
                let service = if is_service(call.arg(1)) { call.arg(1) } else { Value::Unknown };
                ev.models.exchange.borrow_mut().trace.services.push((name, service));
            }
            Value::Undefined
        }
        _ => return None,
    })
}

/// The methods of `c.req`.
pub(super) fn read<'a>(ev: &Evaluator<'a>, method: &str, call: &Call<'a>) -> Option<Value<'a>> {
    let named = |place| exchange::read_named(ev, place, call.arg(0), call.site);
    Some(match method {
        "param" => named(Place::Path),
        "query" => named(Place::Query),
        "header" => named(Place::Header),
        "queries" => {
            let Value::Str(name) = call.arg(0) else { return Some(named(Place::Query)) };
            let schema = ev.alloc(Schema { optional: true, ..Schema::of(Kind::Array(Schema::STRING)) });
            exchange::record(
                ev,
                Read {
                    place: Place::Query,
                    name: Some(name),
                    schema,
                    evidence: Evidence::Type,
                    is_certain: false,
                    site: call.site,
                },
            );
            named(Place::Query)
        }
        "valid" => {
            let place = place_of(call.arg(0))?;
            let exchange = ev.models.exchange.borrow();
            let mut reads = exchange.earlier.reads.iter().chain(&exchange.trace.reads);
            Value::Typed(
                reads.rfind(|it| it.place == place && it.name.is_none() && it.evidence == Evidence::Validator)?.schema,
            )
        }
        _ => return web::read_body(ev, method, call),
    })
}
