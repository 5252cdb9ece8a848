//! Guards and interceptors, and the `ExecutionContext` and metadata that they are given.

use super::Nest;
use crate::eval::{Call, Decorator, Foreign, Native, Reach, Value};
use crate::exchange::Tracer;
use crate::routing::with_rights;

/// What `SetMetadata` and its kin have put on a route, as `{ class, handler }`.
pub(super) fn metadata<'a>(cx: &Tracer<'a>, class: &[Decorator<'a>], handler: &[Decorator<'a>]) -> Value<'a> {
    let entry = |decorator: &Decorator<'a>| match (decorator.call.name, decorator.call.owner) {
        ("SetMetadata", _) => Some((key(cx, decorator.call.arg(0))?, decorator.call.arg(1))),
        ("", Some(made @ Foreign { name: "createDecorator", .. })) => {
            let given = decorator.call.arg(0);
            Some((key(cx, Value::Foreign(made))?, if given.is_nullish() { cx.record_of([]) } else { given }))
        }
        _ => None,
    };
    let of = |decorators: &[Decorator<'a>]| cx.record_of(decorators.iter().filter_map(entry).collect::<Vec<_>>());
    cx.record_of([("class", of(class)), ("handler", of(handler))])
}

/// A key may be a symbol or a decorator.
fn key<'a>(cx: &Tracer<'a>, key: Value<'a>) -> Option<&'a str> {
    key.as_str().or_else(|| Some(cx.text(&format!("\0{}", key.identity()?))))
}

/// A guard as middleware. It is named with the rights in `metadata`, if it is the kind of guard that reads them.
pub(super) fn guard<'a>(nest: &'a Nest<'a>, guard: Value<'a>, metadata: Value<'a>) -> Value<'a> {
    let cx = nest.cx;
    let class = if let Value::Object(instance) = guard { instance.class.get().unwrap_or(guard) } else { guard };
    let (name, code) = match class {
        Value::Class(class) => (class.name().unwrap_or("guard"), class.site().source()),
        Value::Foreign(made) if made.name == "AuthGuard" => (made.name, ""),
        // Other packages' guards, such as rate limits, are not followed.
        _ => return guard,
    };
    let values =
        ["class", "handler"].into_iter().flat_map(|key| cx.entries(cx.option(metadata, key)).0).map(|(_, it)| it.value);
    let name =
        with_rights(name, &values.collect::<Vec<_>>()).filter(|_| code.contains("eflect")).unwrap_or(name.to_owned());
    // Passport's guard refuses in `handleRequest`, which is replaced to let anyone in.
    let is_lenient =
        code.split_once("handleRequest").is_some_and(|(_, rest)| !rest.contains("throw") && !rest.contains("super."));
    let identity =
        if let Value::Foreign(made) = guard { made.arg(0).as_str().map(|it| it.as_ptr().addr()) } else { None };
    *nest.guards.borrow_mut().entry((identity.or(guard.identity()), name)).or_insert_with_key(|(_, name)| {
        cx.named_function(cx.text(name), move |call| {
            let ask = || {
                cx.call_method(
                    nest.instance(guard, call.site),
                    "canActivate",
                    &Call::at(call.site, [execution(nest, call)]),
                )
            };
            let verdict = if is_lenient { Value::Bool(true) } else { ask() };
            if verdict.alternatives().iter().any(|it| it.truthiness() != Some(false)) && !cx.has_ended() {
                cx.pass_on();
            }
            let has_refused = cx.recording().challenges;
            if verdict.alternatives().iter().any(|it| it.truthiness() != Some(true)) && !has_refused {
                cx.reply(Value::Undefined, 403, None, call.site);
            }
            Value::Undefined
        })
    })
}

/// The `ExecutionContext` of the request and response in `call`.
pub(super) fn execution<'a>(nest: &'a Nest<'a>, call: &Call<'a>) -> Value<'a> {
    nest.cx.native(Execution { nest, request: call.arg(0), response: call.arg(1) })
}

struct Execution<'a> {
    nest: &'a Nest<'a>,
    request: Value<'a>,
    response: Value<'a>,
}

/// A handler or its class, which is of use only for its metadata.
struct Target<'a>(&'a Tracer<'a>);

impl<'a> Native<'a> for Target<'a> {
    fn member(&'a self, _: &'a str) -> Option<Value<'a>> {
        Some(self.0.open_object([]))
    }
}

impl<'a> Native<'a> for Execution<'a> {
    fn call_method(&'a self, name: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        let cx = self.nest.cx;
        let target = |key| self.nest.metadata.insert(cx.native(Target(cx)), cx.option(cx.route_settings(), key));
        Some(match name {
            "switchToHttp" => Value::Native(self),
            "getRequest" => self.request,
            "getResponse" => self.response,
            "getArgs" => cx.array(vec![self.request, self.response], true),
            "getType" => Value::Str("http"),
            "getHandler" => target("handler"),
            "getClass" => target("class"),
            _ => return None,
        })
    }
}

/// `reflector.get(key, target)` and its kin.
pub(super) fn reflect<'a>(nest: &Nest<'a>, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
    let cx = nest.cx;
    if !matches!(name, "get" | "getMetadata" | "getAllAndOverride" | "getAllAndMerge") || call.args.len() != 2 {
        return None;
    }
    let targets: Vec<_> = cx.listed(call.arg(1)).into_iter().map(|it| nest.metadata.get(it)).collect::<Option<_>>()?;
    let key = key(cx, call.arg(0)).filter(|_| !targets.is_empty())?;
    let mut found =
        targets.into_iter().flat_map(|it| cx.entries(it).0).filter(|(own, _)| *own == key).map(|(_, it)| it.value);
    Some(match name {
        "getAllAndMerge" => cx.array(found.flat_map(|it| cx.listed(it)).collect(), true),
        _ => found.next().unwrap_or(Value::Undefined),
    })
}

/// What an interceptor makes of the `body` that a handler has returned.
pub(super) fn intercept<'a>(nest: &'a Nest<'a>, interceptor: Value<'a>, body: Value<'a>, call: &Call<'a>) -> Value<'a> {
    let cx = nest.cx;
    let class = if let Value::Object(instance) = interceptor { instance.class.get() } else { Some(interceptor) };
    if !matches!(class, Some(Value::Class(class)) if class.site().source().contains("map("))
        || matches!(body, Value::Response)
    {
        return body;
    }
    let stream = cx.alloc(Stream { cx, body: body.into() });
    // What it looks at in the request is not an input of every route that it wraps.
    let context = cx.native(Execution { nest, request: Value::Unknown, response: Value::Unknown });
    let handler = cx.record_of([("handle", cx.function(move |_| Value::Native(stream)))]);
    cx.call_method(nest.instance(interceptor, call.site), "intercept", &Call::at(call.site, [context, handler]));
    stream.body.get()
}

/// The observable of a handler's result.
struct Stream<'a> {
    cx: &'a Tracer<'a>,
    body: std::cell::Cell<Value<'a>>,
}

impl<'a> Native<'a> for Stream<'a> {
    fn reach(&self, _: bool) -> Reach {
        Reach::Input
    }

    fn call_method(&'a self, _: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        for operator in &call.args {
            if let Value::Foreign(map @ Foreign { name: "map", .. }) = operator {
                self.body.set(self.cx.call(map.arg(0), &Call::at(call.site, [self.body.get()])));
            }
        }
        Some(Value::Native(self))
    }
}
