//! An app, and the table of routes that its methods fill.

use std::cell::{Cell, RefCell};

use oxc_ast::ast::{Argument, Expression};
use oxc_span::{GetSpan, Span};

use super::middleware::Middleware;
use super::{Part, path};
use crate::eval::{Call, Evaluator, Moment, Site, Value};
use crate::libraries::Native;
use crate::openapi::METHODS;

/// Entries in one table. Mounting an app on itself doubles them.
const MAX_ENTRIES: usize = 50_000;

/// The table that an app shares with the views that `basePath` makes of it.
pub struct Router<'a> {
    pub(super) entries: RefCell<Vec<Entry<'a>>>,
    pub(super) site: Site<'a>,
    born: Moment,
    /// `OpenAPIHono`'s answer to invalid input.
    default_hook: Value<'a>,
    pub(super) on_error: Cell<Option<Value<'a>>>,
    pub(super) declared: RefCell<Vec<(Value<'a>, Site<'a>)>>,
    pub(super) serving: Cell<Serving>,
    pub(super) is_mounted: Cell<bool>,
    /// Whether something that could not be followed is mounted on it.
    pub(super) has_lost_child: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Serving {
    NotSeen,
    Alone,
    /// As one of several route files of a Next.js or Vercel project.
    BesideOthers,
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    /// In lower case. Absent for `use` and `all`.
    pub method: Option<&'a str>,
    pub path: &'a str,
    pub handlers: &'a [Value<'a>],
    /// Added by `use`.
    pub is_middleware: bool,
    pub is_conditional: bool,
    pub comment: Option<&'a str>,
    /// That of the innermost app that has one.
    pub on_error: Option<Value<'a>>,
    pub site: Site<'a>,
}

pub struct App<'a> {
    pub(super) router: &'a Router<'a>,
    /// Absent when it is not known.
    base: Option<&'a str>,
    /// What `.post(handler)` reuses after `.get(path, handler)`.
    last_path: Cell<Value<'a>>,
}

impl<'a> Router<'a> {
    pub(super) fn serve(&self, how: Serving) {
        self.serving.set(self.serving.get().max(how));
    }

    pub(super) fn declare(&self, part: Value<'a>, site: Site<'a>) {
        self.declared.borrow_mut().push((part, site));
    }

    pub(super) fn routes(&self) -> Vec<Entry<'a>> {
        self.entries.borrow().iter().filter(|entry| !entry.is_middleware).copied().collect()
    }
}

impl<'a> App<'a> {
    pub(super) fn create(ev: &Evaluator<'a>, options: Value<'a>, site: Site<'a>) -> Value<'a> {
        let router = &*ev.heap.models.routers.alloc(Router {
            entries: RefCell::default(),
            site,
            born: ev.now(),
            default_hook: ev.option(options, "defaultHook"),
            on_error: Cell::new(None),
            declared: RefCell::default(),
            serving: Cell::new(Serving::NotSeen),
            is_mounted: Cell::new(false),
            has_lost_child: Cell::new(false),
        });
        ev.models.routers.borrow_mut().push(router);
        ev.effect();
        Self::view(ev, router, Some("/"))
    }

    fn view(ev: &Evaluator<'a>, router: &'a Router<'a>, base: Option<&'a str>) -> Value<'a> {
        Part::App(ev.alloc(Self { router, base, last_path: Cell::new(Value::Str("/")) })).into()
    }

    /// The app that `value` is, or that its class extends.
    pub(super) fn of(value: Value<'a>) -> Option<&'a Self> {
        value.alternatives().iter().find_map(|value| match value {
            Value::Native(Native::Hono(Part::App(app))) => Some(*app),
            Value::Object(object) if let Some(Value::Native(Native::Hono(Part::App(app)))) = object.rest.get() => {
                Some(app)
            }
            _ => None,
        })
    }

    pub(super) fn call_method(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (site, first) = (call.site, call.arg(0));
        if ev.now().serving {
            return None;
        }
        ev.effect();
        match name {
            "basePath" => {
                return Some(Self::view(
                    ev,
                    self.router,
                    self.full_path(ev, first, "everything under this base path", site),
                ));
            }
            "route" => self.mount(ev, call),
            "use" => {
                let has_path = is_path(call);
                self.last_path.set(if has_path { first } else { Value::Str("*") });
                let entry =
                    Entry { is_middleware: true, ..self.entry(ev, None, &call.args[usize::from(has_path)..], call) };
                self.add(ev, self.last_path.get(), entry);
            }
            _ if name == "all" || METHODS.contains(&name) => {
                let has_path = is_path(call) || first.is_opaque() && call.args.len() > 1;
                if has_path {
                    self.last_path.set(first);
                }
                let entry = self.entry(ev, Some(name), &call.args[usize::from(has_path)..], call);
                self.add(ev, self.last_path.get(), entry);
            }
            "on" => {
                for path in listed(ev, call.arg(1)) {
                    self.add_for(ev, first, path, call.args.get(2..).unwrap_or_default(), None, call);
                    self.last_path.set(path);
                }
            }
            "openapi" => self.add_declared(ev, first, call.arg(1), call.arg(2), call),
            "openapiRoutes" => {
                for each in ev
                    .items(first)
                    .0
                    .into_iter()
                    .filter(|each| !matches!(ev.option(*each, "addRoute"), Value::Bool(false)))
                {
                    self.add_declared(
                        ev,
                        ev.member(each, "route"),
                        ev.member(each, "handler"),
                        ev.option(each, "hook"),
                        call,
                    );
                }
            }
            "doc" | "doc31" => {
                let given = call.arg(1);
                let config = if let Value::Function(_) = given {
                    ev.call(given, &Call::at(site, [Value::Unknown]))
                } else {
                    given
                };
                self.router.declare(config, site);
                let handler = Value::Native(Native::Middleware(ev.alloc(Middleware::Document)));
                self.add(ev, first, self.entry(ev, Some("get"), &[handler], call));
            }
            "onError" => self.router.on_error.set(Some(first)),
            "mount" => ev.gap(site, "what `mount` serves here is left out: it belongs to another framework"),
            "fetch" | "fire" => {
                self.router.serve(Serving::Alone);
                return Some(Value::Unknown);
            }
            "notFound" => {}
            _ => return None,
        }
        Some(Part::App(self).into())
    }

    fn entry(&self, ev: &Evaluator<'a>, method: Option<&'a str>, handlers: &[Value<'a>], call: &Call<'a>) -> Entry<'a> {
        let handlers: Vec<_> = handlers.iter().flat_map(|handler| listed(ev, *handler)).collect();
        Entry {
            method: method.filter(|method| *method != "all"),
            path: "",
            comment: comment(ev, call).or_else(|| handlers.last()?.comment()),
            handlers: ev.slice(&handlers),
            is_middleware: false,
            is_conditional: ev.doubts(self.router.born),
            on_error: None,
            site: call.site,
        }
    }

    fn add(&self, ev: &Evaluator<'a>, path: Value<'a>, entry: Entry<'a>) {
        let what = if entry.is_middleware { "this middleware" } else { "this route" };
        if let Some(path) = self.full_path(ev, path, what, entry.site) {
            self.router.entries.borrow_mut().push(Entry { path, ..entry });
        }
    }

    /// Adds an entry for one method or for a list of them.
    fn add_for(
        &self,
        ev: &Evaluator<'a>,
        methods: Value<'a>,
        path: Value<'a>,
        handlers: &[Value<'a>],
        comment: Option<&'a str>,
        call: &Call<'a>,
    ) {
        for method in listed(ev, methods) {
            let Value::Str(method) = method else {
                ev.gap(call.site, format!("this route is left out, for its method is unknown: {}", ev.explain(method)));
                continue;
            };
            let entry = self.entry(ev, Some(ev.text(&method.to_lowercase())), handlers, call);
            self.add(ev, path, Entry { comment: comment.or(entry.comment), ..entry });
        }
    }

    /// `app.openapi(route, handler, hook)`.
    fn add_declared(&self, ev: &Evaluator<'a>, route: Value<'a>, handler: Value<'a>, hook: Value<'a>, call: &Call<'a>) {
        let path = ev.member(route, "path");
        let path = path.as_str().map_or(path, |template| Value::Str(ev.text(&path::from_template(template))));
        let hook = if hook.is_nullish() { self.router.default_hook } else { hook };
        let declaration = Value::Native(Native::Middleware(ev.alloc(Middleware::Declare { route, hook })));
        let handlers = [ev.option(route, "middleware"), declaration, handler];
        self.add_for(ev, ev.member(route, "method"), path, &handlers, route.comment(), call);
    }

    /// Copies the entries that the child has at this moment, as Hono does.
    fn mount(&self, ev: &Evaluator<'a>, call: &Call<'a>) {
        let children: Vec<_> = call.arg(1).alternatives().iter().filter_map(|child| Self::of(*child)).collect();
        if children.is_empty() {
            self.router.has_lost_child.set(true);
            return ev.gap(call.site, format!("the routes mounted here are left out: {}", ev.explain(call.arg(1))));
        }
        let prefix = self.full_path(ev, call.arg(0), "everything mounted here", call.site);
        let is_conditional = ev.doubts(self.router.born) || children.len() > 1;
        for child in children.into_iter().map(|child| child.router) {
            child.is_mounted.set(child.is_mounted.get() || !std::ptr::eq(child, self.router));
            let Some(prefix) = prefix else { continue };
            let (entries, declared) = (child.entries.borrow().clone(), child.declared.borrow().clone());
            if self.router.entries.borrow().len() + entries.len() > MAX_ENTRIES {
                return ev
                    .gap(call.site, format!("the routes mounted here are left out: an app may have {MAX_ENTRIES}"));
            }
            self.router.entries.borrow_mut().extend(entries.into_iter().map(|entry| Entry {
                path: ev.text(&path::join(prefix, entry.path)),
                is_conditional: entry.is_conditional || is_conditional,
                on_error: entry.on_error.or(child.on_error.get()),
                ..entry
            }));
            let mut own = self.router.declared.borrow_mut();
            let new: Vec<_> = declared
                .into_iter()
                .filter(|(_, site)| own.iter().all(|(_, known)| known.key() != site.key()))
                .collect();
            own.extend(new);
        }
    }

    /// `path` below this app's base. When it is unknown, reports that `what` is left out.
    fn full_path(&self, ev: &Evaluator<'a>, path: Value<'a>, what: &str, site: Site<'a>) -> Option<&'a str> {
        let known: Vec<_> = path.alternatives().iter().filter_map(|each| each.as_str()).collect();
        let [text] = known[..] else {
            ev.gap(site, format!("{what} is left out, for its path is unknown: {}", ev.explain(path)));
            return None;
        };
        if path.as_str().is_none() {
            ev.gap(site, format!("this path can be set when the program runs; its default, \"{text}\", is used"));
        }
        Some(ev.text(&path::join(self.base?, text)))
    }
}

/// Whether a call's first argument is a path and not a handler.
fn is_path(call: &Call<'_>) -> bool {
    call.arg(0).alternatives().iter().any(|first| match first {
        Value::Str(_) => true,
        // Middleware from a package is a call's result, or an import used as it is.
        Value::Foreign(foreign) => foreign.package.is_empty() && call.args.len() > 1,
        Value::Typed(_) | Value::Unknown => call.args.len() > 1,
        _ => false,
    })
}

/// One value or an array of them, less those that are absent.
fn listed<'a>(ev: &Evaluator<'a>, value: Value<'a>) -> Vec<Value<'a>> {
    let items = if let Value::Array(_) = value { ev.items(value).0 } else { vec![value] };
    items.into_iter().filter(|item| !item.is_nullish()).collect()
}

/// The comment on the call that registers a route.
fn comment<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Option<&'a str> {
    let (node, scope) = call.syntax?;
    let receiver = node.callee.as_member_expression().map(|member| member.object());
    let starts_chain = !matches!(receiver, Some(Expression::CallExpression(_) | Expression::NewExpression(_)));
    // A project's own wrapper is given the path, and the comment is above the call to it.
    let is_wrapped = matches!(node.arguments.first(), Some(Argument::Identifier(_))) && call.arg(0).as_str().is_some();
    let found = call
        .site
        .comment_above_line()
        .or_else(|| scope.site(node.span()).comment_above_line().filter(|_| starts_chain));
    let found = found.or_else(|| ev.callers().first().filter(|_| is_wrapped)?.comment_above_line());
    let found = found.or_else(|| scope.site(Span::new(call.site.span.start, node.span.end)).comment_beside());
    found.map(|comment| ev.text(&comment))
}
