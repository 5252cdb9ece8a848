//! What `NestFactory.create` returns, and how setup configures it.

use std::cell::Cell;

use super::{Nest, config};
use crate::eval::{Call, Native, Site, Value};
use crate::routing::path::{self, Segment, Syntax};
use crate::routing::{Path, Router, Serving, Subject};

pub(super) struct App<'a> {
    nest: &'a Nest<'a>,
    pub router: &'a Router<'a>,
    pub module: Value<'a>,
    prefix: Cell<Path<'a>>,
    /// The routes that do without the prefix.
    unprefixed: Cell<Value<'a>>,
    /// The options of `enableVersioning`, if versions are part of the path.
    versioning: Cell<Option<Value<'a>>>,
    pub guards: Cell<&'a [Value<'a>]>,
    pub interceptors: Cell<&'a [Value<'a>]>,
}

impl<'a> App<'a> {
    pub fn create(nest: &'a Nest<'a>, module: Value<'a>, site: Site<'a>) -> &'a Self {
        let app = nest.cx.alloc(Self {
            nest,
            router: nest.routers.create(nest, site),
            module,
            prefix: Cell::default(),
            unprefixed: Cell::new(Value::Undefined),
            versioning: Cell::new(None),
            guards: Cell::default(),
            interceptors: Cell::default(),
        });
        app.router.known_as(Value::Native(app));
        app.router.serve(Serving::Alone);
        nest.apps.borrow_mut().push(app);
        app
    }

    /// Where a route is served that its module, controller and method put at `path`, for each of its versions.
    pub fn paths(&self, method: &str, path: &[Segment<'a>], version: Value<'a>) -> Vec<Path<'a>> {
        let cx = self.nest.cx;
        let is_excluded =
            cx.listed(self.unprefixed.get()).into_iter().any(|it| names_route(self.nest, it, method, path));
        let prefix = if is_excluded { Path::default() } else { self.prefix.get() };
        let Some(options) = self.versioning.get() else { return vec![prefix.followed_by(cx, path)] };
        let word = match cx.option(options, "prefix") {
            Value::Bool(false) => "",
            other => other.as_str().unwrap_or("v"),
        };
        let mut versions = cx.listed(if version.is_nullish() { cx.option(options, "defaultVersion") } else { version });
        versions.resize(versions.len().max(1), Value::Undefined);
        let versioned = |version: Value<'a>| {
            let segment = version.as_str().map(|version| Segment::Literal(cx.text(&format!("{word}{version}"))));
            prefix.followed_by(cx, segment.as_slice()).followed_by(cx, path)
        };
        versions.into_iter().map(versioned).collect()
    }

    pub fn add_to(&self, list: &Cell<&'a [Value<'a>]>, more: &[Value<'a>]) {
        list.set(self.nest.cx.slice(&[list.get(), more].concat()));
    }

    fn set_prefix(&self, call: &Call<'a>) {
        let cx = self.nest.cx;
        let given = Path::read(cx, call.arg(0), Syntax::Parentheses, Subject::Prefix, call.site).unwrap_or_default();
        self.prefix.set(match cx.condition().filter(|_| self.router.is_in_doubt()) {
            Some(condition) => Path::undecided(cx, condition),
            None => given,
        });
        self.unprefixed.set(cx.option(call.arg(1), "exclude"));
    }
}

/// Whether `pattern`, a path or `{ path, method }`, covers a route.
pub(super) fn names_route<'a>(nest: &Nest<'a>, pattern: Value<'a>, method: &str, route: &[Segment<'a>]) -> bool {
    let is_for_method = match nest.cx.option(pattern, "method") {
        Value::Foreign(own) => own.name == "ALL" || own.name.eq_ignore_ascii_case(method),
        _ => true,
    };
    let path = pattern.as_str().or(nest.cx.option(pattern, "path").as_str());
    is_for_method && path.is_some_and(|path| path::covers(&Syntax::Parentheses.parse(path), route))
}

impl<'a> Native<'a> for App<'a> {
    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, first) = (self.nest.cx, call.arg(0));
        match name {
            "setGlobalPrefix" => self.set_prefix(call),
            "enableVersioning" => match cx.option(first, "type") {
                Value::Foreign(kind) if kind.name != "URI" => {
                    cx.gap(
                        call.site,
                        "versions are left out: they are not part of the path, so the first of each route is given",
                    );
                }
                _ => self.versioning.set(Some(first)),
            },
            "useGlobalGuards" => self.add_to(&self.guards, &call.args),
            "useGlobalInterceptors" => self.add_to(&self.interceptors, &call.args),
            "use" => self.nest.express.mount(self.router, call),
            "get" | "resolve" if matches!(first, Value::Foreign(it) if it.name == "ConfigService") => {
                return Some(config::service(self.nest, self.module));
            }
            // Services do much at start-up, and none of it adds a route.
            "get" | "resolve" => return Some(Value::Unknown),
            "listen" | "init" | "select" => {}
            _ if name.starts_with("use") || name.starts_with("enable") => {}
            _ => return None,
        }
        Some(Value::Native(self))
    }
}
