//! A handler's `c` and `c.req`.

use super::middleware::place_of;
use crate::eval::schema::{Kind, Schema};
use crate::eval::{Call, Native, Site, Value};
use crate::exchange::{Evidence, Fact, Place, Read, TEXT, Tracer};
use crate::platform::web;

pub(super) struct Context<'a>(web::Request<'a>);

struct Request<'a>(web::Request<'a>);

/// `c.var`.
struct Variables<'a>(&'a Tracer<'a>);

impl<'a> Context<'a> {
    pub fn at(cx: &'a Tracer<'a>, site: Site<'a>) -> Value<'a> {
        cx.native(Self(web::Request { cx, site }))
    }
}

impl<'a> Native<'a> for Context<'a> {
    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        let cx = self.0.cx;
        match key {
            "req" => Some(cx.native(Request(self.0))),
            "var" => Some(cx.native(Variables(cx))),
            "env" => Some(cx.member(cx.package("", self.0.site.module), key)),
            "get" | "set" | "json" | "text" | "html" | "body" | "redirect" | "status" | "header" | "notFound" => None,
            _ => Some(Value::Unknown),
        }
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site, first) = (self.0.cx, call.site, call.arg(0));
        let text =
            |media_type| cx.reply(web::status_in(cx, call.arg(1)), 200, Some((media_type, Schema::STRING)), site);
        match name {
            "json" => return Some(web::respond_with_json(cx, call)),
            "text" => return Some(text(TEXT)),
            "html" | "render" => return Some(text("text/html")),
            "body" | "newResponse" => return Some(web::respond(cx, first, call.arg(1), call.arg(2), site)),
            "redirect" => return Some(cx.reply(call.arg(1), 302, None, site)),
            "notFound" => return Some(cx.reply(Value::Number(404.0), 404, None, site)),
            "get" => return Some(first.as_str().map_or(Value::Unknown, |name| cx.service(name))),
            "set" => cx.provide(first.as_str()?, call.arg(1)),
            "status" => cx.set_status(first, site),
            "header" => cx.set_header(first, call.arg(1)),
            _ => return None,
        }
        Some(Value::Undefined)
    }
}

impl<'a> Native<'a> for Variables<'a> {
    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        Some(self.0.service(key))
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        Some(self.0.call(self.0.service(name), call))
    }
}

impl<'a> Native<'a> for Request<'a> {
    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        match key {
            "param" | "query" | "queries" | "header" | "valid" | "json" | "text" | "parseBody" => None,
            "raw" => Some(self.0.cx.native(self.0)),
            "path" => Some(self.0.cx.fact(Fact::Path)),
            _ => self.0.member(key),
        }
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site) = (self.0.cx, call.site);
        let named = |place| cx.read_named(place, call.arg(0), site);
        Some(match name {
            "param" => named(Place::Path),
            "query" => named(Place::Query),
            "header" => named(Place::Header),
            "queries" => {
                if let name @ Some(_) = call.arg(0).as_str() {
                    let schema = cx.alloc(Schema { optional: true, ..Schema::of(Kind::Array(Schema::STRING)) });
                    cx.record(Read {
                        place: Place::Query,
                        name,
                        schema,
                        evidence: Evidence::Type,
                        is_certain: false,
                        site,
                    });
                }
                named(Place::Query)
            }
            "valid" => Value::Typed(cx.validated(place_of(call.arg(0))?)?),
            _ => return self.0.call_method(name, call),
        })
    }
}
