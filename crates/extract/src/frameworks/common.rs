//! What several frameworks do alike.

use crate::eval::{Call, Evaluator, Package, Site, Value};
use crate::exchange::Tracer;
use crate::routing::{METHODS, Routers, Serving};

/// What setup hands to code that cannot be seen.
pub(super) struct Unseen<'a> {
    pub cx: &'a Tracer<'a>,
    pub routers: &'a Routers<'a>,
}

impl<'a> Package<'a> for Unseen<'a> {
    fn unseen_call(&'a self, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let cx = self.cx;
        if cx.now().serving {
            return None;
        }
        let has_path = call.arg(0).as_str().is_some_and(|path| path.starts_with('/'));
        match call.args.last() {
            Some(Value::Function(_)) if has_path && METHODS.contains(&name) => {
                cx.gap(call.site, "this route is left out: the app that it is registered on could not be followed");
            }
            // An app may be built once a database has answered.
            Some(&callback @ Value::Function(function))
                if [".listen(", ".use(", ".register("].iter().any(|sign| function.site().source().contains(sign)) =>
            {
                cx.call(callback, &Call::at(call.site, function.unknown_arguments()));
            }
            _ if !matches!(name, "route" | "use" | "register") => self.routers.serve(&call.args, Serving::Alone),
            _ => {}
        }
        None
    }
}

/// Whether a call's first argument is a path and not a handler.
pub(super) fn is_path(call: &Call<'_>) -> bool {
    call.arg(0).alternatives().iter().any(|first| match first {
        Value::Str(_) | Value::Regex(_) => true,
        Value::Array(list) => matches!(list.items.borrow().first(), Some(Value::Str(_) | Value::Regex(_))),
        // Middleware from a package is a call's result, or an import used as it is.
        Value::Foreign(foreign) => (foreign.package.is_empty() || foreign.name == "get") && call.args.len() > 1,
        Value::Typed(_) | Value::Unknown => call.args.len() > 1,
        _ => false,
    })
}

/// One method or a list of them, less those that are unknown, which are reported.
pub(super) fn methods<'a>(ev: &Evaluator<'a>, methods: Value<'a>, site: Site<'a>) -> Vec<&'a str> {
    let known = |method: Value<'a>| {
        if method.as_str().is_none() {
            ev.gap(site, format!("this route is left out, for its method is unknown: {}", ev.explain(method)));
        }
        method.as_str()
    };
    ev.listed(methods).into_iter().filter_map(known).collect()
}

pub(super) fn report_computed_method<'a>(ev: &Evaluator<'a>, call: &Call<'a>) {
    if !ev.now().serving {
        ev.gap(call.site, "this route is left out: its method is computed when the program runs");
    }
}

/// Answers with what a handler has returned, unless that is a response already.
pub(super) fn send_result<'a>(
    cx: &Tracer<'a>,
    result: Value<'a>,
    status: u16,
    text_type: &'a str,
    site: Site<'a>,
) -> Value<'a> {
    let is_data = |it: &Value<'a>| match it {
        Value::Native(native) => native.data_type().is_some(),
        other => !matches!(other, Value::Response),
    };
    match cx.either(cx.awaited(result).alternatives().iter().copied().filter(is_data)) {
        Value::Either([]) => Value::Response,
        body => cx.reply(Value::Undefined, status, cx.content(body, text_type), site),
    }
}
