//! An app, and the methods that add to it.

use std::cell::Cell;

use super::{Hono, middleware};
use crate::eval::schema::Schema;
use crate::eval::{Call, Native, Reach, Site, Value};
use crate::exchange::JSON;
use crate::frameworks::common::{is_path, methods, report_computed_method};
use crate::platform::worker::Rewrite;
use crate::routing::path::Syntax;
use crate::routing::{Entry, METHODS, Mounting, Path, Router, Serving, Subject, comment_on};

/// An app, or the view of one that `basePath` makes.
pub(super) struct App<'a> {
    hono: &'a Hono<'a>,
    router: &'a Router<'a>,
    /// Absent when it is not known.
    base: Option<Path<'a>>,
    /// The undecided condition under which it was made.
    condition: Option<Site<'a>>,
    /// `OpenAPIHono`'s answer to invalid input.
    default_hook: Value<'a>,
    /// What `.post(handler)` reuses after `.get(path, handler)`.
    last_path: Cell<Value<'a>>,
}

impl<'a> App<'a> {
    pub fn create(hono: &'a Hono<'a>, options: Value<'a>, site: Site<'a>) -> Value<'a> {
        let cx = hono.cx;
        let router = hono.routers.create(hono, site);
        if !cx.option(options, "getPath").is_nullish() {
            router.stripped.set(Some(Path::unknown(cx, None, "`getPath` decides what the app sees of it", site)));
        }
        let (default_hook, last_path) = (cx.option(options, "defaultHook"), Cell::new(Value::Str("/")));
        Self { hono, router, base: None, condition: None, default_hook, last_path }.view(Some(Path::default()))
    }

    fn view(&self, base: Option<Path<'a>>) -> Value<'a> {
        let cx = self.hono.cx;
        let app = cx.alloc(Self { base, condition: cx.condition(), last_path: Cell::new(Value::Str("/")), ..*self });
        self.hono.apps.insert(self.router.known_as(Value::Native(app)), app)
    }

    /// One app for several that differ in nothing but their base path. Each would get every route otherwise.
    pub fn settle(apps: &[&'a Self]) -> Option<Value<'a>> {
        let length = |app: &Self| app.base.map_or(usize::MAX, Path::length);
        let (plain, prefixed) = (apps.iter().min_by_key(|it| length(it))?, apps.iter().max_by_key(|it| length(it))?);
        let are_alike = apps.iter().all(|app| app.router.is_empty() || std::ptr::eq(app.router, plain.router));
        let condition =
            prefixed.condition.or(plain.condition).filter(|_| are_alike && length(plain) < length(prefixed))?;
        let cx = plain.hono.cx;
        Some(plain.view(Path::undecided(cx, condition).then(cx, plain.base?)))
    }

    /// `path` below this app's base.
    fn below(&self, path: Value<'a>, syntax: Syntax, subject: Subject, site: Site<'a>) -> Option<Path<'a>> {
        let cx = self.hono.cx;
        self.base?.then(cx, Path::read(cx, path, syntax, subject, site)?)
    }

    fn add(&self, path: Value<'a>, syntax: Syntax, entry: Entry<'a>) {
        let subject = if entry.is_middleware { Subject::Middleware } else { Subject::Route };
        self.below(path, syntax, subject, entry.site).into_iter().for_each(|path| self.router.add(path, entry));
    }

    fn route(&self, method: &str, handlers: &[Value<'a>], call: &Call<'a>) -> Entry<'a> {
        let entry = Entry::route(self.hono.cx, method, handlers, call.site);
        Entry { comment: comment_on(self.hono.cx, Some(call), entry.handlers.last().copied()), ..entry }
    }

    /// `app.openapi(route, handler, hook)`.
    fn add_declared(&self, route: Value<'a>, handler: Value<'a>, hook: Value<'a>, call: &Call<'a>) {
        let cx = self.hono.cx;
        let hook = if hook.is_nullish() { self.default_hook } else { hook };
        let handlers = [cx.option(route, "middleware"), middleware::declaring(cx, route, hook), handler];
        for method in methods(cx, cx.member(route, "method"), call.site) {
            let entry = self.route(method, &handlers, call);
            self.add(
                cx.member(route, "path"),
                Syntax::Template,
                Entry { comment: route.comment().or(entry.comment), ..entry },
            );
        }
    }

    /// `app.doc(path, config)`.
    fn add_document(&self, call: &Call<'a>) {
        let (cx, site) = (self.hono.cx, call.site);
        let config = match call.arg(1) {
            make @ Value::Function(_) => cx.call(make, &Call::at(site, [Value::Unknown])),
            given => given,
        };
        self.router.declare(config, site);
        let handler = cx.function(move |_| cx.reply(Value::Undefined, 200, Some((JSON, Schema::ANY)), site));
        self.add(call.arg(0), Syntax::Braces, self.route("get", &[handler], call));
    }

    /// `app.openAPIRegistry`.
    fn registry(&'a self) -> Value<'a> {
        let cx = self.hono.cx;
        let register_component = move |call: &Call<'a>| {
            if let (Value::Str(kind), Value::Str(name)) = (call.arg(0), call.arg(1)) {
                let components = cx.record_of([(kind, cx.record_of([(name, call.arg(2))]))]);
                self.router.declare(cx.record_of([("components", components)]), call.site);
            }
            Value::Unknown
        };
        cx.open_object([
            ("registerComponent", cx.function(register_component)),
            ("register", cx.function(|call| call.arg(1))),
        ])
    }

    /// `app.fetch(request)`, in a worker that may have changed the request's path.
    fn fetch(&self, call: &Call<'a>) {
        let cx = self.hono.cx;
        self.router.serve(Serving::Alone);
        let stripped = match self.hono.worker.rewrite(call.arg(0)) {
            None | Some(Rewrite::Strips("")) => return,
            Some(Rewrite::Strips(prefix)) => Path::of(cx, &Syntax::Parentheses.parse(prefix)),
            Some(Rewrite::Unknown) => {
                Path::unknown(cx, None, "the request is rewritten before `fetch` gets it", call.site)
            }
        };
        self.router.stripped.set(Some(stripped));
    }
}

impl<'a> Native<'a> for App<'a> {
    fn reach(&self, is_serving: bool) -> Reach {
        if is_serving { Reach::Result } else { Reach::Framework }
    }

    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        match key {
            "fetch" => self.router.serve(Serving::Alone),
            "openAPIRegistry" => return Some(self.registry()),
            "routes" | "router" => return Some(Value::Unknown),
            _ => {}
        }
        None
    }

    fn call_computed_method(&'a self, call: &Call<'a>) {
        report_computed_method(self.hono.cx, call);
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site, first) = (self.hono.cx, call.site, call.arg(0));
        if cx.now().serving {
            return None;
        }
        match name {
            "basePath" => return Some(self.view(self.below(first, Syntax::Braces, Subject::Prefix, site))),
            "route" => match &self.hono.routers.in_value(call.arg(1))[..] {
                [] => self.router.lose(call.arg(1), site),
                children => self.router.mount(
                    self.below(first, Syntax::Braces, Subject::Mount, site),
                    children,
                    Mounting::Copied,
                ),
            },
            "use" => {
                let has_path = is_path(call);
                self.last_path.set(if has_path { first } else { Value::Str("*") });
                let entry = Entry::middleware(cx, &call.args[usize::from(has_path)..], site);
                self.add(self.last_path.get(), Syntax::Braces, entry);
            }
            _ if name == "all" || METHODS.contains(&name) => {
                let has_path = is_path(call) || first.is_opaque() && call.args.len() > 1;
                if has_path {
                    self.last_path.set(first);
                }
                self.add(
                    self.last_path.get(),
                    Syntax::Braces,
                    self.route(name, &call.args[usize::from(has_path)..], call),
                );
            }
            "on" => {
                for path in cx.listed(call.arg(1)) {
                    for method in methods(cx, first, site) {
                        self.add(
                            path,
                            Syntax::Braces,
                            self.route(method, call.args.get(2..).unwrap_or_default(), call),
                        );
                    }
                    self.last_path.set(path);
                }
            }
            "openapi" => self.add_declared(first, call.arg(1), call.arg(2), call),
            "openapiRoutes" => {
                for each in
                    cx.listed(first).into_iter().filter(|it| !cx.option(*it, "addRoute").is_same(Value::Bool(false)))
                {
                    self.add_declared(
                        cx.member(each, "route"),
                        cx.member(each, "handler"),
                        cx.option(each, "hook"),
                        call,
                    );
                }
            }
            "doc" | "doc31" => self.add_document(call),
            "onError" => self.router.on_error.set(Some(first)),
            "mount" => cx.gap(site, "what `mount` serves here is left out: it belongs to another framework"),
            "fetch" | "fire" => {
                self.fetch(call);
                return Some(Value::Unknown);
            }
            "notFound" => {}
            _ => return None,
        }
        Some(Value::Native(self))
    }
}
