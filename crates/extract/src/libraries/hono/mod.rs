//! Hono, with its own helpers and the packages that document its routes.

mod app;
mod context;
mod discover;
mod endpoints;
mod guards;
mod middleware;
mod path;

pub use app::Router;
pub use discover::discover;
pub use middleware::Middleware;

use super::Native;
use super::exchange::{self, Place, TEXT};
use crate::eval::{Call, Evaluator, Foreign, Value};
use crate::schema::Schema;
use app::{App, Serving};

/// One of the framework's objects.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    App(&'a App<'a>),
    /// `app.openAPIRegistry`.
    Registry(&'a Router<'a>),
    /// What `createFactory(options)` returns.
    Factory(&'a Value<'a>),
    /// A handler's `c`.
    Context,
    /// `c.req`.
    Request,
    /// A handler's `next`.
    Next,
}

impl<'a> From<Part<'a>> for Value<'a> {
    fn from(part: Part<'a>) -> Self {
        Value::Native(Native::Hono(part))
    }
}

/// Whether a file's text suggests that it builds or serves an app.
pub fn is_mentioned(text: &str) -> bool {
    ["Hono", "\"hono", "'hono", "@hono/", ".route("].iter().any(|sign| text.contains(sign))
}

fn is_hono(foreign: &Foreign<'_>) -> bool {
    matches!(foreign.package.split('/').next(), Some("hono" | "@hono" | "hono-openapi" | "honox"))
}

pub(super) fn member<'a>(ev: &Evaluator<'a>, part: Part<'a>, key: &'a str) -> Option<Value<'a>> {
    match (part, key) {
        (Part::App(app), "fetch") => {
            app.router.serve(Serving::Alone);
            None
        }
        (Part::App(app), "openAPIRegistry") => Some(Part::Registry(app.router).into()),
        (Part::App(_), "routes" | "router") => Some(Value::Unknown),
        (Part::Context | Part::Request, _) => context::member(ev, part, key),
        _ => None,
    }
}

pub(super) fn call_method<'a>(ev: &Evaluator<'a>, part: Part<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
    match (part, name) {
        (Part::App(app), _) => app.call_method(ev, name, call),
        (Part::Context, _) => context::respond(ev, name, call),
        (Part::Request, _) => context::read(ev, name, call),
        (Part::Registry(router), "registerComponent") => {
            let within = |key: Value<'a>, value| Some(Value::Object(ev.object([(key.as_str()?, value)])));
            router.declare(
                within(Value::Str("components"), within(call.arg(0), within(call.arg(1), call.arg(2))?)?)?,
                call.site,
            );
            None
        }
        (Part::Registry(_), "register") => Some(call.arg(1)),
        (Part::Factory(options), "createApp") => {
            let app = App::create(ev, Value::Undefined, call.site);
            ev.call(ev.option(*options, "initApp"), &Call::at(call.site, [app]));
            Some(app)
        }
        (Part::Factory(_), "createMiddleware") => Some(call.arg(0)),
        (Part::Factory(_), "createHandlers") => Some(ev.array(call.args.clone(), true)),
        _ => None,
    }
}

pub(super) fn call<'a>(ev: &Evaluator<'a>, callee: Native<'a>, call: &Call<'a>) {
    match callee {
        Native::Hono(Part::Next) => ev.models.exchange.borrow_mut().trace.continues = true,
        Native::Middleware(middleware) => middleware.run(ev, call),
        _ => {}
    }
}

pub(super) fn construct<'a>(ev: &Evaluator<'a>, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
    match class.name {
        "Hono" | "OpenAPIHono" | "HonoBase" => Some(App::create(ev, call.arg(0), call.site)),
        "HTTPException" => {
            let status = if call.args.is_empty() { Value::Number(500.0) } else { call.arg(0) };
            let error = ev.object([("status", status), ("message", Value::STRING), ("name", Value::STRING)]);
            let respond = ev.alloc(Middleware::ErrorResponse(status));
            error.properties.borrow_mut().insert("getResponse", Value::Native(Native::Middleware(respond)).into());
            error.class.set(Some(Value::Foreign(class)));
            Some(Value::Object(error))
        }
        _ => None,
    }
}

pub(super) fn call_foreign<'a>(ev: &Evaluator<'a>, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
    if (callee.package, callee.name) == ("chanfana", "fromHono") {
        return Some(call.arg(0));
    }
    if !is_hono(callee) {
        return None;
    }
    let stream =
        |media_type, body| Some(exchange::reply(ev, Value::Undefined, 200, Some((media_type, body)), call.site));
    match callee.name {
        "createRoute" | "defineOpenAPIRoute" | "createMiddleware" | "resolver" | "$" => Some(call.arg(0)),
        "createFactory" => Some(Part::Factory(ev.alloc(call.arg(0))).into()),
        "getContext" if ev.now().serving => Some(Part::Context.into()),
        "getCookie" => Some(exchange::read_named(ev, Place::Cookie, call.arg(1), call.site)),
        "getSignedCookie" => Some(exchange::read_named(ev, Place::Cookie, call.arg(2), call.site)),
        "streamSSE" => stream("text/event-stream", Schema::STRING),
        "streamText" => stream(TEXT, Schema::STRING),
        "stream" => Some(super::web::respond(ev, Value::Unknown, Value::Undefined, Value::Undefined, call.site)),
        "handle" if callee.package == "hono/vercel" => {
            App::of(call.arg(0))?.router.serve(Serving::BesideOthers);
            Some(Value::Unknown)
        }
        "openAPISpecs" | "openAPIRouteHandler" => {
            App::of(call.arg(0))?.router.declare(ev.option(call.arg(1), "documentation"), call.site);
            Some(Value::Unknown)
        }
        _ => Middleware::create(ev, callee, call)
            .map(|middleware| Value::Native(Native::Middleware(ev.alloc(middleware)))),
    }
}

/// Notes an app that is handed to a server, and a route that is registered on something unknown.
pub(super) fn escape<'a>(ev: &Evaluator<'a>, name: &str, call: &Call<'a>) {
    let has_path = call.arg(0).as_str().is_some_and(|path| path.starts_with('/'));
    let has_handler = matches!(call.args.last(), Some(Value::Function(_)));
    if has_path
        && has_handler
        && crate::openapi::METHODS.contains(&name)
        && is_mentioned(call.site.module.program.source_text)
    {
        ev.gap(call.site, "this route is left out: the app that it is registered on could not be followed");
    } else if name != "route" {
        call.args.iter().filter_map(|argument| App::of(*argument)).for_each(|app| app.router.serve(Serving::Alone));
    }
}
