//! The packages that name HTTP statuses, and those that make errors of them.

use crate::eval::{Call, Foreign, Package, Value};
use crate::exchange::{Tracer, status};

pub struct Errors<'a>(pub &'a Tracer<'a>);

impl<'a> Package<'a> for Errors<'a> {
    /// `StatusCodes.NOT_FOUND` and `ReasonPhrases.NOT_FOUND`.
    fn member(&'a self, owner: &'a Foreign<'a>, name: &'a str) -> Option<Value<'a>> {
        if owner.name != "HttpStatus" && !owner.package.contains("http-status") {
            return None;
        }
        let code = status::named(name)?;
        let is_phrase = owner.package.ends_with("phrases") || owner.name == "ReasonPhrases";
        Some(if is_phrase { Value::Str(status::phrase(code)?) } else { Value::Number(code.into()) })
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let status = match callee.package {
            "http-errors" if callee.is_main() => call.arg(0),
            "http-errors" | "@hapi/boom" | "boom" | "@fastify/sensible" => {
                Value::Number(status::named(callee.name)?.into())
            }
            // What `createError(code, message, status)` has made.
            "@fastify/error" if callee.args.is_some() => callee.arg(2),
            _ => return None,
        };
        Some(self.0.http_error(status, Some(callee)))
    }

    fn construct(&'a self, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        self.call(class, call)
    }
}
