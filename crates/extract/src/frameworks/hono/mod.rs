//! Hono, with its own helpers and the packages that document its routes.

mod app;
mod context;
mod middleware;

use std::path::Path as FilePath;

use crate::eval::schema::Schema;
use crate::eval::{Call, Foreign, Package, Registry, Site, Value};
use crate::exchange::{Credential, Place, TEXT, Tracer};
use crate::platform::web;
use crate::platform::worker::Worker;
use crate::routing::{Framework, Routers, Serving, Stage};
use app::App;
use context::Context;

pub struct Hono<'a> {
    cx: &'a Tracer<'a>,
    routers: &'a Routers<'a>,
    worker: &'a Worker<'a>,
    apps: Registry<&'a App<'a>>,
}

impl<'a> Hono<'a> {
    pub fn new(cx: &'a Tracer<'a>, routers: &'a Routers<'a>, worker: &'a Worker<'a>) -> Self {
        Self { cx, routers, worker, apps: Registry::default() }
    }

    /// What `createFactory(options)` returns.
    fn factory(&'a self, options: Value<'a>) -> Value<'a> {
        let cx = self.cx;
        let create_app = move |call: &Call<'a>| {
            let app = App::create(self, Value::Undefined, call.site);
            cx.call(cx.option(options, "initApp"), &Call::at(call.site, [app]));
            app
        };
        cx.record_of([
            ("createApp", cx.function(create_app)),
            ("createMiddleware", cx.function(|call| call.arg(0))),
            ("createHandlers", cx.function(move |call| cx.array(call.args.clone(), true))),
        ])
    }
}

fn is_hono(foreign: &Foreign<'_>) -> bool {
    matches!(foreign.package.split('/').next(), Some("hono" | "@hono" | "hono-openapi" | "honox"))
}

impl<'a> Framework<'a> for Hono<'a> {
    fn is_mentioned(&self, _: &FilePath, text: &str) -> bool {
        ["Hono", "\"hono", "'hono", "@hono/", ".route("].iter().any(|sign| text.contains(sign))
    }

    fn may_build_app(&self, code: &str) -> bool {
        ["Hono", ".route(", ".fetch"].iter().any(|sign| code.contains(sign))
    }

    fn matches_in_order(&self) -> bool {
        true
    }

    fn run(&'a self, handler: Value<'a>, _: Stage, site: Site<'a>) -> Value<'a> {
        let cx = self.cx;
        let next = cx.function(move |_| {
            cx.pass_on();
            Value::Undefined
        });
        let call = Call::at(site, [Context::at(cx, site), next]);
        match handler {
            Value::Foreign(made) if made.package.starts_with("hono/") && !made.name.starts_with("upgrade") => {
                cx.call(next, &call)
            }
            // A package's wrapper, such as a tracer's, around the project's handler.
            Value::Foreign(made) if let Some([.., inner @ Value::Function(_)]) = made.args => cx.call(*inner, &call),
            // An endpoint class of `chanfana`, which sends whatever is not a response as JSON.
            Value::Class(class) => {
                let instance = cx.typical_instance(class);
                middleware::declare(cx, cx.member(instance, "schema"), Value::Undefined, site);
                super::common::send_result(cx, cx.call_method(instance, "handle", &call), 200, TEXT, site)
            }
            _ => cx.call(handler, &call),
        }
    }

    fn answer_error(&'a self, error: Value<'a>, handler: Option<Value<'a>>, site: Site<'a>) {
        let cx = self.cx;
        match handler {
            Some(handler) => _ = cx.call(handler, &Call::at(site, [error, Context::at(cx, site)])),
            None if matches!(cx.member(error, "getResponse"), Value::Native(_) | Value::Function(_)) => {
                cx.reply(cx.member(error, "status"), 500, Some((TEXT, Schema::STRING)), site);
            }
            None => {}
        }
    }
}

impl<'a> Package<'a> for Hono<'a> {
    fn replaces(&self, specifier: &str) -> bool {
        matches!(specifier.split('/').next(), Some("hono" | "@hono" | "hono-openapi"))
    }

    fn construct(&'a self, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let cx = self.cx;
        match class.name {
            _ if class.package.is_empty() => None,
            "Hono" | "OpenAPIHono" | "HonoBase" => Some(App::create(self, call.arg(0), call.site)),
            "HTTPException" => {
                let status = if call.args.is_empty() { Value::Number(500.0) } else { call.arg(0) };
                let respond = cx.function(move |call| cx.reply(status, 500, Some((TEXT, Schema::STRING)), call.site));
                let error = cx.http_error(status, Some(class));
                cx.set(error, Some("getResponse"), respond);
                Some(error)
            }
            _ => None,
        }
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site, first) = (self.cx, call.site, call.arg(0));
        if callee.package == "chanfana" {
            return chanfana(cx, callee, call);
        }
        if !is_hono(callee) {
            return None;
        }
        let stream = |media_type| cx.reply(Value::Undefined, 200, Some((media_type, Schema::STRING)), site);
        Some(match callee.name {
            "createRoute" | "defineOpenAPIRoute" | "createMiddleware" | "resolver" | "$" => first,
            "createFactory" => self.factory(first),
            "getContext" if cx.now().serving => Context::at(cx, site),
            "env" => cx.member(first, "env"),
            "getCookie" => cx.read_named(Place::Cookie, call.arg(1), site),
            "getSignedCookie" => cx.read_named(Place::Cookie, call.arg(2), site),
            "auth" if callee.package.ends_with("basic-auth") => {
                if cx.present_credential(Credential::Basic, site) {
                    Value::Unknown
                } else {
                    Value::Undefined
                }
            }
            "streamSSE" => stream("text/event-stream"),
            "streamText" => stream(TEXT),
            "stream" => web::respond(cx, Value::Unknown, Value::Undefined, Value::Undefined, site),
            "handle" if callee.package == "hono/vercel" => {
                self.routers.serve(&[first], Serving::BesideOthers);
                first
            }
            "openAPISpecs" | "openAPIRouteHandler" => {
                self.routers.in_value(first).first()?.declare(cx.option(call.arg(1), "documentation"), site);
                Value::Unknown
            }
            _ => middleware::create(cx, callee, call)?,
        })
    }

    fn settle(&'a self, alternatives: &[Value<'a>]) -> Option<Value<'a>> {
        let apps = alternatives.iter().filter(|it| !it.is_nullish()).map(|it| self.apps.get(*it));
        App::settle(&apps.collect::<Option<Vec<_>>>()?)
    }
}

/// `fromHono`, and the short names for zod's schemas.
fn chanfana<'a>(cx: &Tracer<'a>, callee: &Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
    let (first, site) = (call.arg(0), call.site);
    let schema = match callee.name {
        "fromHono" => return Some(first),
        "contentJson" => {
            let media = cx.record_of([(crate::exchange::JSON, cx.record_of([("schema", first)]))]);
            return Some(cx.record_of([("content", media)]));
        }
        "Str" | "Email" | "Uuid" | "Hostname" | "Ip" | "Ipv4" | "Ipv6" | "Regex" | "DateOnly" => *Schema::STRING,
        "Num" => *Schema::NUMBER,
        "Int" => *Schema::INTEGER,
        "Bool" => *Schema::BOOLEAN,
        "DateTime" => *Schema::DATE,
        "Enumeration" => cx.enum_schema(cx.option(first, "values"), Schema::STRING, site),
        _ => return None,
    };
    Some(cx.schema(Schema {
        optional: cx.option(first, "required").is_same(Value::Bool(false)),
        default: Some(cx.option(first, "default")).filter(|default| !default.is_nullish()),
        description: cx.option(first, "description").as_str(),
        ..schema
    }))
}
