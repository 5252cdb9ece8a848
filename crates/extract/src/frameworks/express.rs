//! Express 4 and 5.

use std::path::Path as FilePath;

use super::common::{is_path, report_computed_method};
use crate::eval::schema::Schema;
use crate::eval::{Call, Foreign, Native, Package, Reach, Site, Value};
use crate::exchange::{BodyFormat, Fact, Tracer};
use crate::platform::node;
use crate::routing::path::{REST, Syntax};
use crate::routing::{Entry, Framework, METHODS, Mounting, Path, Router, Routers, Serving, Stage, Subject};
use crate::routing::{comment_on, is_lost};

pub(super) const HTML: &str = "text/html";

pub struct Express<'a> {
    pub cx: &'a Tracer<'a>,
    pub routers: &'a Routers<'a>,
}

/// An app or a `Router`.
struct App<'a> {
    express: &'a Express<'a>,
    router: &'a Router<'a>,
    /// What `set` and assignments have given it.
    settings: Value<'a>,
}

/// What `app.route(path)` returns.
struct Chain<'a> {
    app: &'a App<'a>,
    path: Value<'a>,
}

impl<'a> Express<'a> {
    fn create(&'a self, is_app: bool, site: Site<'a>) -> Value<'a> {
        let router = self.routers.create(self, site);
        if !is_app {
            // This counts only if the router turns out to be mounted nowhere.
            router.stripped.set(Some(Path::unknown(
                self.cx,
                None,
                "the code that mounts this router was not found",
                site,
            )));
        }
        router.known_as(self.cx.native(App { express: self, router, settings: self.cx.open_object([]) }))
    }

    /// `use(path?, …)`, which takes middleware, routers and error handlers alike.
    pub(super) fn mount(&self, router: &'a Router<'a>, call: &Call<'a>) {
        let (cx, site, has_path) = (self.cx, call.site, is_path(call));
        let paths = if has_path { cx.listed(call.arg(0)) } else { vec![Value::Str("/")] };
        let parts: Vec<_> = call.args.iter().skip(has_path.into()).flat_map(|part| cx.listed(*part)).collect();
        let has_routes = parts.iter().any(|part| !self.routers.in_value(*part).is_empty());
        let subject = if has_routes { Subject::Mount } else { Subject::Middleware };
        for prefix in paths.into_iter().map(|path| Path::read(cx, path, Syntax::Parentheses, subject, site)) {
            for (index, &part) in parts.iter().enumerate() {
                match &self.routers.in_value(part)[..] {
                    [] if is_error_handler(part) => {
                        let earlier = router.on_error.get().map(|it| cx.listed(it)).unwrap_or_default();
                        router.on_error.set(Some(cx.array([earlier, vec![part]].concat(), true)));
                    }
                    [] if is_lost(part) && has_path && index + 1 == parts.len() => router.lose(part, site),
                    [] if let Some(prefix) = prefix => {
                        router.add(prefix.followed_by(cx, &[REST]), Entry::middleware(cx, &[part], site));
                    }
                    children => router.mount(prefix, children, Mounting::Linked),
                }
            }
        }
    }

    /// A handler's `req`, `res` and `next`.
    pub(super) fn arguments(&self, site: Site<'a>) -> [Value<'a>; 3] {
        let cx = self.cx;
        let next = cx.function(move |call| {
            let is_no_error =
                |it: &Value<'a>| it.truthiness() == Some(false) || matches!(it, Value::Str("route" | "router"));
            if call.arg(0).alternatives().iter().any(is_no_error) {
                cx.pass_on();
            }
            cx.throw(call.arg(0));
            Value::Undefined
        });
        [node::incoming(cx, site, Fact::LocalPath, Value::Undefined), node::outgoing(cx, HTML, Value::Undefined), next]
    }

    fn answer_through(&'a self, handlers: &'a [Value<'a>], error: Value<'a>, site: Site<'a>) {
        let cx = self.cx;
        let Some((&handler, later)) = handlers.split_first() else {
            let statuses = cx.statuses_of_error(error).into_iter();
            return statuses.for_each(|status| _ = cx.reply(Value::Undefined, status, None, site));
        };
        let next = cx.function(move |call| {
            self.answer_through(later, call.arg(0), site);
            Value::Undefined
        });
        let [request, response, _] = self.arguments(site);
        cx.call(handler, &Call::at(site, [error, request, response, next]));
    }
}

/// Express tells one by the number of its parameters.
fn is_error_handler(handler: Value<'_>) -> bool {
    matches!(handler, Value::Function(function) if function.arity() == 4)
}

impl<'a> Framework<'a> for Express<'a> {
    fn is_mentioned(&self, _: &FilePath, text: &str) -> bool {
        text.contains("express") && self.may_build_app(text)
    }

    fn may_build_app(&self, code: &str) -> bool {
        ["express()", "Express()", "express\")()", "express')()", "Router("].iter().any(|sign| code.contains(sign))
    }

    fn matches_in_order(&self) -> bool {
        true
    }

    fn run(&'a self, handler: Value<'a>, stage: Stage, site: Site<'a>) -> Value<'a> {
        let cx = self.cx;
        let call = Call::at(site, self.arguments(site));
        match handler {
            // A package's wrapper that catches errors. Other middleware takes functions as settings.
            Value::Foreign(made)
                if let Some([.., inner @ Value::Function(_)]) = made.args
                    && (stage == Stage::Handler
                        || ["async", "catch", "wrap"].iter().any(|it| made.package.contains(it))) =>
            {
                cx.call(*inner, &call);
            }
            Value::Foreign(_) | Value::Unknown if stage == Stage::Middleware => cx.pass_on(),
            _ => _ = cx.call(handler, &call),
        }
        // A response is sent and not returned, so nothing shows that all of them were seen.
        Value::Unknown
    }

    fn answer_error(&'a self, error: Value<'a>, handler: Option<Value<'a>>, site: Site<'a>) {
        self.answer_through(self.cx.slice(&handler.map(|it| self.cx.listed(it)).unwrap_or_default()), error, site);
    }
}

impl<'a> Package<'a> for Express<'a> {
    fn replaces(&self, specifier: &str) -> bool {
        specifier == "express"
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let cx = self.cx;
        let format = match (callee.package, callee.name) {
            _ if callee.args.is_some() => return None,
            ("express", "Router") => return Some(self.create(false, call.site)),
            ("express" | "express-promise-router" | "router", _) if callee.is_main() => {
                return Some(self.create(callee.package == "express", call.site));
            }
            ("express" | "body-parser", "json") => BodyFormat::Json,
            ("express" | "body-parser", "urlencoded") => BodyFormat::UrlEncoded,
            ("express" | "body-parser", "text") => BodyFormat::Text,
            ("express" | "body-parser", "raw") => BodyFormat::Bytes,
            ("multer", "single" | "array" | "fields" | "any" | "none") => BodyFormat::Multipart,
            _ => return None,
        };
        let (kind, fields, site) = (callee.name, call.arg(0), call.site);
        Some(cx.function(move |call| {
            cx.recording().body_formats.push(format);
            if format == BodyFormat::Multipart {
                node::uploads(cx, fields, kind == "array", site);
            }
            cx.call(call.arg(2), &Call::at(site, []))
        }))
    }

    fn construct(&'a self, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        self.call(class, call)
    }

    fn generic_type(&'a self, name: &'a Foreign<'a>, arguments: &[&'a Schema<'a>]) -> Option<&'a Schema<'a>> {
        let is_request = name.package.starts_with("express") && name.name == "Request" && arguments.len() > 2;
        is_request.then(|| node::request_type(self.cx, arguments.get(2).copied(), arguments.get(3).copied()))
    }
}

impl<'a> App<'a> {
    fn add(&self, method: &str, paths: Value<'a>, handlers: &[Value<'a>], call: &Call<'a>) {
        let cx = self.express.cx;
        let mut handlers: Vec<_> = handlers.iter().flat_map(|handler| cx.listed(*handler)).collect();
        handlers.retain(|handler| !is_error_handler(*handler));
        let comment = comment_on(cx, Some(call), handlers.last().copied());
        let entry = Entry {
            comment,
            ..Entry::route(cx, if method == "del" { "delete" } else { method }, &handlers, call.site)
        };
        let paths = cx.listed(paths).into_iter();
        for path in paths.filter_map(|path| Path::read(cx, path, Syntax::Parentheses, Subject::Route, call.site)) {
            self.router.add(path, entry);
        }
    }
}

fn is_method(name: &str) -> bool {
    matches!(name, "all" | "del") || METHODS.contains(&name)
}

impl<'a> Native<'a> for App<'a> {
    fn reach(&self, is_serving: bool) -> Reach {
        if is_serving { Reach::Result } else { Reach::Framework }
    }

    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        let is_function = is_method(key) || matches!(key, "use" | "route" | "listen");
        (!is_function).then(|| self.express.cx.member(self.settings, key))
    }

    fn set(&'a self, key: &'a str, value: Value<'a>) {
        self.express.cx.set(self.settings, Some(key), value);
    }

    fn call_computed_method(&'a self, call: &Call<'a>) {
        report_computed_method(self.express.cx, call);
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, first) = (self.express.cx, call.arg(0));
        match name {
            "get" if call.args.len() == 1 => return Some(cx.member(self.settings, first.as_str()?)),
            _ if cx.now().serving => return None,
            "use" => self.express.mount(self.router, call),
            "route" => return Some(cx.native(Chain { app: self, path: first })),
            "listen" => {
                self.router.serve(Serving::Alone);
                return None;
            }
            "set" => self.set(first.as_str()?, call.arg(1)),
            "enable" | "disable" | "engine" | "param" | "ws" => {}
            _ if is_method(name) => self.add(name, first, call.args.get(1..)?, call),
            _ => return Some(cx.call_method(self.settings, name, call)),
        }
        Some(Value::Native(self))
    }
}

impl<'a> Native<'a> for Chain<'a> {
    fn call_computed_method(&'a self, call: &Call<'a>) {
        self.app.call_computed_method(call);
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        is_method(name).then(|| {
            self.app.add(name, self.path, &call.args, call);
            Value::Native(self)
        })
    }
}
