//! Handlers that packages provide. Each is called with the context and `next`.

use super::context::Context;
use crate::eval::{Call, Foreign, Regex, Site, Value};
use crate::exchange::{Credential, Fact, JSON, Place, Test, Tracer};
use crate::routing::path::{self, Syntax};

/// The part of a request that a validator's target names.
pub(super) fn place_of(target: Value<'_>) -> Option<Place> {
    Some(match target.as_str()? {
        "json" => Place::Json,
        "form" => Place::Multipart,
        "query" => Place::Query,
        "param" | "params" | "path" => Place::Path,
        "header" | "headers" => Place::Header,
        "cookie" | "cookies" => Place::Cookie,
        _ => return None,
    })
}

pub(super) fn create<'a>(cx: &'a Tracer<'a>, callee: &Foreign<'a>, made: &Call<'a>) -> Option<Value<'a>> {
    let (name, site, arguments) = (callee.name, made.site, cx.slice(&made.args));
    let [first, second, hook] = [0, 1, 2].map(|index| made.arg(index));
    let run_all =
        move |handlers: &[Value<'a>], call: &Call<'a>| cx.either(handlers.iter().map(|it| cx.call(*it, call)));
    let authenticate = |credential| {
        cx.named_function(
            name,
            move |call| if cx.authenticate(&[credential], site) { next(cx, call) } else { Value::Response },
        )
    };
    Some(match name {
        "validator" if !callee.package.starts_with("hono-openapi") => cx.function(move |call| {
            let input = place_of(first).map_or(Value::Unknown, |place| cx.read(place, None, site));
            cx.call(second, &Call::at(site, [input, call.arg(0)]));
            next(cx, call)
        }),
        "validator" | "zValidator" | "sValidator" | "vValidator" | "tbValidator" | "arktypeValidator"
        | "effectValidator" => cx.function(move |call| {
            match place_of(first) {
                Some(place) => cx.require(place, None, cx.schema_in(second, site), site),
                None => cx
                    .gap(site, format!("this validator is left out, for its target is unknown: {}", cx.explain(first))),
            }
            refuse_invalid(cx, hook, call.site);
            next(cx, call)
        }),
        "describeRoute" => declaring(cx, first, Value::Undefined),
        "describeResponse" => first,
        "basicAuth" => authenticate(Credential::Basic),
        "bearerAuth" | "jwt" | "jwk" => authenticate(match cx.option(first, "headerName").as_str() {
            Some(header) if !header.eq_ignore_ascii_case("authorization") => Credential::Header(header),
            _ => Credential::Bearer,
        }),
        "every" => cx.function(move |call| run_all(arguments, call)),
        "some" => cx.function(move |call| cx.in_doubt(|| run_all(arguments, call))),
        "except" => cx.function(move |call| {
            if is_excepted(cx, first, call) {
                next(cx, call)
            } else {
                run_all(arguments.get(1..).unwrap_or_default(), call)
            }
        }),
        _ => return None,
    })
}

/// Inside a project's own middleware, `next` may be a function of that project.
fn next<'a>(cx: &Tracer<'a>, call: &Call<'a>) -> Value<'a> {
    cx.call(call.arg(1), &Call::at(call.site, []))
}

/// `describeRoute(route)`, and what `app.openapi(route, …, hook)` puts before the handler.
pub(super) fn declaring<'a>(cx: &'a Tracer<'a>, route: Value<'a>, hook: Value<'a>) -> Value<'a> {
    cx.function(move |call| {
        declare(cx, route, hook, call.site);
        next(cx, call)
    })
}

pub(super) fn declare<'a>(cx: &'a Tracer<'a>, route: Value<'a>, hook: Value<'a>, site: Site<'a>) {
    let request = cx.option(route, "request");
    cx.recording().declared.push(route);
    let (parts, _) = cx.entries(request);
    for (key, part) in parts.iter().filter(|(_, part)| !part.value.is_nullish()) {
        let site = part.site.unwrap_or(site);
        if let Some(place) = place_of(Value::Str(key)) {
            cx.listed(part.value)
                .into_iter()
                .for_each(|schema| cx.require(place, None, cx.schema_in(schema, site), site));
        } else if *key == "body" {
            let body = cx.record_of([("requestBody", part.value)]);
            cx.recording().declared.push(body);
            if let media @ Value::Object(_) = cx.option(cx.option(part.value, "content"), JSON)
                && let schema = cx.member(media, "schema")
                && !matches!(schema, Value::Object(_))
            {
                cx.require(Place::Json, None, cx.schema_in(schema, site), site);
            }
        }
    }
    if !parts.is_empty() {
        refuse_invalid(cx, hook, site);
    }
}

/// Records the answer to invalid input: the hook's, or else the validator's own.
fn refuse_invalid<'a>(cx: &'a Tracer<'a>, hook: Value<'a>, site: Site<'a>) {
    let failure = cx.open_object([("success", Value::Bool(false))]);
    if hook.is_nullish()
        || cx.in_doubt(|| cx.call(hook, &Call::at(site, [failure, Context::at(cx, site)]))).is_nullish()
    {
        cx.reply(Value::Undefined, 400, None, site);
    }
}

fn is_excepted<'a>(cx: &Tracer<'a>, conditions: Value<'a>, call: &Call<'a>) -> bool {
    cx.listed(conditions).into_iter().any(|condition| match condition {
        Value::Str(pattern) => {
            let regex = cx.alloc(Regex { source: cx.text(&path::regex(&Syntax::Braces.parse(pattern))), flags: "" });
            cx.decide(Fact::Path, Test::Matches(regex)) == Some(true)
        }
        function => cx.call(function, &Call::at(call.site, [call.arg(0)])).truthiness() == Some(true),
    })
}
