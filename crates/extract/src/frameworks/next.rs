//! Next.js: the route handlers under `app`, the API routes under `pages/api`, and the middleware before both.

use std::path::{Path as FilePath, PathBuf};

use indexmap::IndexMap;

use crate::eval::{Call, Foreign, Module, Native, Package, Regex, Site, Value};
use crate::exchange::{Fact, Place, TEXT, Test, Tracer};
use crate::platform::{node, web};
use crate::routing::path::{self, Segment, Syntax};
use crate::routing::{Entry, Framework, METHODS, Path, Router, Routers, Serving, Stage, comment_on};

pub struct Next<'a> {
    pub cx: &'a Tracer<'a>,
    pub routers: &'a Routers<'a>,
}

/// A file whose place makes it a route.
struct RouteFile<'p> {
    /// The folder that holds `app` or `pages`.
    home: &'p FilePath,
    /// The names of the folders below that, and for an API route of the file too.
    names: Vec<&'p str>,
    is_api_route: bool,
}

/// What `NextResponse.next()` gives.
struct Onward<'a>(&'a Tracer<'a>);

impl<'a> Native<'a> for Onward<'a> {
    fn member(&'a self, _: &'a str) -> Option<Value<'a>> {
        Some(self.0.open_object([]))
    }
}

impl<'a> Next<'a> {
    fn route_file<'p>(&self, file: &'p FilePath) -> Option<RouteFile<'p>> {
        let stem = file.file_stem()?.to_str()?;
        if stem != "route" && !file.iter().any(|name| name == "pages") {
            return None;
        }
        let package = self.cx.project.package_folder_of(file);
        let is_top = |home: &FilePath| package.is_none_or(|package| home == package || home == package.join("src"));
        let is_root = |folder: &&FilePath| {
            (folder.ends_with("app") && stem == "route"
                || folder.ends_with("pages") && file.starts_with(folder.join("api")))
                && folder.parent().is_some_and(is_top)
        };
        let root = file.ancestors().find(is_root)?;
        if package.is_some() && !self.cx.project.may_depend_on(file, "next") {
            return None;
        }
        let mut names: Vec<_> =
            file.parent()?.strip_prefix(root).ok()?.iter().filter_map(|name| name.to_str()).collect();
        let is_api_route = root.ends_with("pages");
        names.extend((is_api_route && stem != "index").then_some(stem));
        let is_private = !is_api_route && names.iter().any(|name| name.starts_with('_'));
        (!is_private).then_some(RouteFile { home: root.parent()?, names, is_api_route })
    }

    fn routes(&self, module: &'a Module<'a>, file: &RouteFile<'a>) -> Vec<Entry<'a>> {
        let cx = self.cx;
        let names = cx.export_names(module);
        let entry = |method: &str, name: &'a str, wrap: &dyn Fn(Value<'a>) -> Value<'a>| {
            let (handler, site) = (cx.export(module, name), module.export_site(name));
            // An app of another framework is documented by itself.
            if !self.routers.in_value(handler).is_empty() || matches!(handler, Value::Undefined) {
                self.routers.serve(&[handler], Serving::BesideOthers);
                return None;
            }
            let comment = comment_on(cx, None, Some(handler)).or_else(|| Some(cx.text(&site.comment_above_line()?)));
            Some(Entry {
                comment,
                picks_methods: file.is_api_route,
                ..Entry::route(cx, method, &[wrap(handler)], site)
            })
        };
        if file.is_api_route {
            return Vec::from_iter(entry("all", "default", &|handler| self.api_route(handler)));
        }
        let exported = |method: &str| names.iter().copied().find(|name| *name == method.to_uppercase());
        METHODS.into_iter().filter_map(|method| entry(method, exported(method)?, &|handler| handler)).collect()
    }

    /// An API route takes Node's request and response.
    fn api_route(&self, handler: Value<'a>) -> Value<'a> {
        let cx = self.cx;
        cx.function(move |call| {
            let request = node::incoming(cx, call.site, Fact::Path, Value::Undefined);
            cx.call(unwrapped(handler), &Call::at(call.site, [request, node::outgoing(cx, TEXT, Value::Undefined)]));
            Value::Unknown
        })
    }

    /// The module that one of `names` is in `folder`.
    fn module_in(&self, folder: &FilePath, names: &[&str]) -> Option<&'a Module<'a>> {
        names.iter().find_map(|name| crate::project::source_file(&folder.join(name))).map(|file| self.cx.load(&file))
    }

    fn add_middleware(&self, router: &Router<'a>, home: &FilePath) -> Option<()> {
        let cx = self.cx;
        let module =
            self.module_in(home, &["proxy.ts", "middleware.ts"]).filter(|it| it.path.parent() == Some(home))?;
        let names = cx.export_names(module);
        let name = ["proxy", "middleware", "default"].into_iter().find(|name| names.contains(name))?;
        let middleware = unwrapped(cx.export(module, name));
        let matchers = cx.slice(&cx.listed(cx.option(cx.export(module, "config"), "matcher")));
        let hook = cx.named_function(module.path.file_stem()?.to_str()?, move |call| {
            let applies = matchers.is_empty() || matchers.iter().any(|matcher| matches(cx, *matcher));
            if applies { cx.call(middleware, call) } else { Value::Undefined }
        });
        router.hooks.borrow_mut().push(hook);
        Some(())
    }

    /// Applies `basePath`, and adds the paths that `rewrites` give to `routes`.
    fn configure(
        &self,
        router: &Router<'a>,
        home: &FilePath,
        routes: &mut Vec<(Vec<Segment<'a>>, Entry<'a>)>,
    ) -> Option<()> {
        let cx = self.cx;
        let module = self.module_in(if home.ends_with("src") { home.parent()? } else { home }, &["next.config.ts"])?;
        let site = module.site();
        let config = cx.apart(site, || configuration(cx, cx.export(module, "default"), site, 0))?;
        let base = cx.option(config, "basePath");
        if !base.is_nullish() {
            let known =
                cx.either(base.alternatives().iter().map(|&it| if it.is_nullish() { Value::Str("") } else { it }));
            router.stripped.set(Path::read(cx, known, Syntax::Parentheses, crate::routing::Subject::Prefix, site));
        }
        let rewrites = cx.apart(site, || cx.call_method(config, "rewrites", &Call::at(site, [])));
        let lists = ["beforeFiles", "afterFiles", "fallback"].map(|key| cx.option(rewrites, key));
        let own = routes.clone();
        for rewrite in lists.into_iter().chain([rewrites]).flat_map(|list| cx.listed(list)) {
            let path = |key| cx.option(rewrite, key).as_str().filter(|it| it.starts_with('/') && !it.contains('?'));
            let is_conditional = !cx.option(rewrite, "has").is_nullish();
            if let (Some(source), Some(destination), false) = (path("source"), path("destination"), is_conditional) {
                let [source, destination] = [source, destination].map(|it| Syntax::Parentheses.parse(it));
                routes.extend(
                    own.iter().filter_map(|(path, entry)| Some((rewritten(&source, &destination, path)?, *entry))),
                );
            }
        }
        Some(())
    }
}

/// The object in a configuration file, inside the functions and plugins around it.
fn configuration<'a>(cx: &Tracer<'a>, exported: Value<'a>, site: Site<'a>, depth: usize) -> Option<Value<'a>> {
    let inner = |value| configuration(cx, value, site, depth + 1);
    match exported {
        _ if depth >= 8 => None,
        Value::Object(_) => Some(exported),
        Value::Function(function) => inner(cx.call(exported, &Call::at(site, function.unknown_arguments()))),
        Value::Foreign(plugin) => inner(plugin.arg(0)),
        Value::Either(each) => each.iter().find_map(|it| inner(*it)),
        _ => None,
    }
}

/// The public path of `route`, if a rewrite from `source` to `destination` leads to it. One that leads to every path
/// is meant for pages, and would only repeat the whole API.
fn rewritten<'a>(
    source: &[Segment<'a>],
    destination: &[Segment<'a>],
    route: &[Segment<'a>],
) -> Option<Vec<Segment<'a>>> {
    let is_rest = |segment: &Segment<'a>| matches!(segment, Segment::Parameter { pattern: Some(".+"), .. });
    match (source.split_last(), destination.split_last()) {
        (Some((from, source)), Some((to, destination))) if is_rest(from) && is_rest(to) && !destination.is_empty() => {
            Some([source, route.strip_prefix(destination)?].concat())
        }
        _ => (destination == route).then(|| source.to_vec()),
    }
}

/// A package's wrapper, such as a tracer's, is taken for the function that it is given.
fn unwrapped(handler: Value<'_>) -> Value<'_> {
    let Value::Foreign(Foreign { args: Some(arguments), .. }) = handler else { return handler };
    arguments.iter().map(|it| unwrapped(*it)).find(|it| matches!(it, Value::Function(_))).unwrap_or(handler)
}

/// Whether the route that is being served is among those that a middleware's `matcher` names.
fn matches<'a>(cx: &Tracer<'a>, matcher: Value<'a>) -> bool {
    let Some(matcher) = matcher.as_str().or(cx.option(matcher, "source").as_str()) else { return true };
    let decide =
        |source: String| cx.decide(Fact::Path, Test::Matches(cx.alloc(Regex { source: cx.text(&source), flags: "" })));
    match matcher.split_once("((?!").and_then(|(start, rest)| Some((start, rest.rsplit_once(").*)")?.0))) {
        Some((start, excluded)) => {
            decide(format!("^{start}")) == Some(true) && decide(format!("^{start}(?:{excluded})")) != Some(true)
        }
        None if matcher.contains('(') => decide(format!("^{matcher}$")) == Some(true),
        None => decide(path::regex(&Syntax::Parentheses.parse(matcher))) == Some(true),
    }
}

/// Absent for a group or a slot, which are not part of the path.
fn segment(name: &str) -> Option<Segment<'_>> {
    let inner = name.trim_matches(['[', ']']);
    match name.as_bytes() {
        [b'(', .., b')'] | [b'@', ..] => None,
        [b'[', .., b']'] => Some(Segment::Parameter {
            name: inner.trim_start_matches('.'),
            pattern: inner.starts_with("...").then_some(".+"),
            is_optional: name.starts_with("[["),
        }),
        _ => Some(Segment::Literal(name)),
    }
}

impl<'a> Framework<'a> for Next<'a> {
    fn is_mentioned(&self, path: &FilePath, _: &str) -> bool {
        self.route_file(path).is_some()
    }

    fn gather(&'a self, modules: &[&'a Module<'a>]) {
        let cx = self.cx;
        let mut apps: IndexMap<PathBuf, Vec<_>> = IndexMap::new();
        for (module, file) in modules.iter().filter_map(|module| Some((*module, self.route_file(&module.path)?))) {
            let path: Vec<_> =
                file.names.iter().filter_map(|name| segment(cx.text(&name.replace("%5F", "_")))).collect();
            let routes = self.routes(module, &file).into_iter().map(|entry| (path.clone(), entry));
            apps.entry(file.home.to_owned()).or_default().extend(routes);
        }
        for (home, mut routes) in apps {
            let Some((_, first)) = routes.first() else { continue };
            let router = self.routers.create(self, first.site);
            router.serve(Serving::BesideOthers);
            self.add_middleware(router, &home);
            self.configure(router, &home, &mut routes);
            routes.into_iter().for_each(|(path, entry)| router.add(Path::of(cx, &path), entry));
        }
    }

    fn run(&'a self, handler: Value<'a>, stage: Stage, site: Site<'a>) -> Value<'a> {
        let cx = self.cx;
        let context = cx.open_object([("params", cx.read(Place::Path, None, site))]);
        let result = cx.call(unwrapped(handler), &Call::at(site, [cx.native(web::Request { cx, site }), context]));
        if stage == Stage::Middleware && result.alternatives().iter().any(|it| !matches!(it, Value::Response)) {
            cx.pass_on();
        }
        result
    }

    fn answer_error(&'a self, _: Value<'a>, _: Option<Value<'a>>, _: Site<'a>) {}
}

impl<'a> Package<'a> for Next<'a> {
    fn replaces(&self, specifier: &str) -> bool {
        specifier.split('/').next() == Some("next")
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site) = (self.cx, call.site);
        if !self.replaces(callee.package) || !cx.now().serving {
            return None;
        }
        // These throw, and Next.js answers.
        let leave = |status| {
            cx.reply(Value::Undefined, status, None, site);
            cx.unwind();
            Value::Response
        };
        Some(match (callee.owner_name(), callee.name) {
            ("NextResponse", "json") => web::respond_with_json(cx, call),
            ("NextResponse", "redirect") => cx.reply(web::status_in(cx, call.arg(1)), 307, None, site),
            ("NextResponse", "next" | "rewrite") => cx.native(Onward(cx)),
            (_, "headers") => cx.read(Place::Header, None, site),
            (_, "cookies") => cx.read(Place::Cookie, None, site),
            (_, "redirect") => leave(307),
            (_, "notFound") => leave(404),
            (_, "unauthorized") => leave(401),
            (_, "forbidden") => leave(403),
            _ => return None,
        })
    }

    fn construct(&'a self, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let respond = || web::respond(self.cx, call.arg(0), call.arg(1), Value::Undefined, call.site);
        (class.name == "NextResponse").then(respond)
    }
}
