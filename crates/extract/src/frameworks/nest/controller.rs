//! The routes of one controller.

use rustc_hash::FxHashSet;

use super::app::{App, names_route};
use super::{Nest, arguments_of, context, named, parameters, swagger};
use crate::eval::schema::Schema;
use crate::eval::{Call, Class, Decorator, Member, Site, Value};
use crate::exchange::BodyFormat;
use crate::frameworks::common::send_result;
use crate::frameworks::express::HTML;
use crate::platform::node;
use crate::routing::path::{self, REST, Segment, Syntax};
use crate::routing::{Entry, METHODS, Path, Subject, comment_on};

pub(super) struct Controller<'c, 'a> {
    pub class: &'a Class<'a>,
    /// That of its module.
    pub prefix: &'c [Segment<'a>],
    pub is_conditional: bool,
    pub bindings: &'c [Binding<'a>],
}

/// Middleware that a module applies to some routes.
#[derive(Clone, Copy, Default)]
pub(super) struct Binding<'a> {
    pub middleware: &'a [Value<'a>],
    /// Controllers, paths, and `{ path, method }`.
    pub routes: &'a [Value<'a>],
    pub excluded: &'a [Value<'a>],
}

/// A method that answers requests.
#[derive(Clone, Copy)]
pub(super) struct Action<'a> {
    pub class: &'a Class<'a>,
    pub method: &'a Member<'a>,
    /// Those of the class, and then the method's own.
    pub decorators: &'a [Decorator<'a>],
    /// What it answers with when it succeeds.
    pub status: u16,
    interceptors: &'a [Value<'a>],
}

pub(super) fn add<'a>(nest: &'a Nest<'a>, app: &'a App<'a>, controller: &Controller<'_, 'a>) {
    let (cx, class) = (nest.cx, controller.class);
    let of_class = nest.decorators(class);
    let Some(options) = named(&of_class, "Controller").map(|it| it.arg(0)) else {
        return cx.gap(class.site(), "this controller is left out: its decorator could not be followed");
    };
    let bases =
        paths(nest, if let Value::Object(_) = options { cx.option(options, "path") } else { options }, class.site());
    let mut seen = FxHashSet::default();
    for method in class.lineage().flat_map(|class| cx.decorated_methods(class)).filter(|it| seen.insert(it.name)) {
        let Some((verb, route)) = method.decorators.iter().find_map(|it| Some((verb(it)?, it))) else { continue };
        let decorators = cx.slice(&[&of_class[..], method.decorators].concat());
        let version = named(decorators, "Version").map_or(cx.option(options, "version"), |it| it.arg(0));
        let stated = named(decorators, "HttpCode").and_then(|it| it.arg(0).as_number());
        let status = stated.map_or(if verb == "post" { 201 } else { 200 }, |status| status as u16);
        let interceptors =
            cx.slice(&[app.interceptors.get(), &arguments_of(decorators, "UseInterceptors")[..]].concat());
        let action = Action { class, method, decorators, status, interceptors };

        let settings = context::metadata(cx, &of_class, method.decorators);
        let guards = app.guards.get().iter().copied().chain(arguments_of(decorators, "UseGuards"));
        let guards: Vec<_> = guards.map(|guard| context::guard(nest, guard, settings)).collect();
        let handler = cx.function(move |call| action.run(nest, call));
        let own = cx.member(cx.typical_instance(class), method.name);
        for own_path in paths(nest, route.call.arg(0), route.site) {
            for path in bases.iter().map(|base| path::join(&path::join(controller.prefix, base), &own_path)) {
                let bound = controller.bindings.iter().filter(|it| it.applies(nest, class, verb, &path));
                let shared: Vec<_> = bound.flat_map(|it| it.middleware).chain(&guards).copied().collect();
                let entry = Entry {
                    comment: comment_on(cx, None, Some(own)),
                    is_conditional: controller.is_conditional,
                    settings,
                    shared: cx.slice(&shared),
                    ..Entry::route(cx, verb, &[handler], route.site)
                };
                app.paths(verb, &path, version).into_iter().for_each(|path| app.router.add(path, entry));
            }
        }
    }
}

/// The HTTP method that a decorator stands for.
fn verb(decorator: &Decorator<'_>) -> Option<&'static str> {
    match decorator.call.name {
        _ if !decorator.call.package.starts_with("@nestjs/common") && decorator.call.owner_name() != "TypedRoute" => {
            None
        }
        "Sse" => Some("get"),
        name => METHODS.into_iter().chain(["all"]).find(|method| method.eq_ignore_ascii_case(name)),
    }
}

/// What a decorator's argument gives: no path, one, or several.
fn paths<'a>(nest: &Nest<'a>, given: Value<'a>, site: Site<'a>) -> Vec<Vec<Segment<'a>>> {
    if given.is_nullish() {
        return vec![Vec::new()];
    }
    let read = |path| Path::read(nest.cx, path, Syntax::Parentheses, Subject::Route, site)?.closed(nest.cx);
    nest.cx.listed(given).into_iter().filter_map(read).collect()
}

impl<'a> Binding<'a> {
    fn applies(&self, nest: &Nest<'a>, class: &'a Class<'a>, method: &str, route: &[Segment<'a>]) -> bool {
        let covers = |pattern: &Value<'a>| match *pattern {
            Value::Class(own) => std::ptr::eq(own, class),
            // A bare path is mounted as a prefix.
            Value::Str(prefix) if path::covers(&path::join(&Syntax::Parentheses.parse(prefix), &[REST]), route) => true,
            _ => names_route(nest, *pattern, method, route),
        };
        self.routes.iter().any(covers) && !self.excluded.iter().any(|it| names_route(nest, *it, method, route))
    }
}

impl<'a> Action<'a> {
    /// `call` has the request, the response and `next`.
    fn run(&self, nest: &'a Nest<'a>, call: &Call<'a>) -> Value<'a> {
        let (cx, site) = (nest.cx, call.site);
        let declared = swagger::operation(cx, self, site);
        cx.recording().declared.push(declared);
        cx.recording().body_formats.push(BodyFormat::Json);
        self.accept_uploads(nest, site);
        for header in self.decorators.iter().filter(|it| it.call.name == "Header") {
            cx.set_header(header.call.arg(0), header.call.arg(1));
        }
        let arguments: Vec<_> =
            self.method.parameters.iter().map(|it| parameters::argument(nest, self, it, call)).collect();
        let has_response = |it: &Member<'a>| {
            let taken = named(it.decorators, "Res").or(named(it.decorators, "Response"));
            taken.is_some_and(|it| cx.option(it.arg(0), "passthrough").truthiness() != Some(true))
        };
        let result = cx.follow_method(cx.typical_instance(self.class), self.method.name, &Call::at(site, arguments));
        let find = |name| named(self.decorators, name);
        let with_content =
            |media_type| cx.reply(Value::Undefined, self.status, Some((media_type, Schema::STRING)), site);
        if let Some(redirect) = find("Redirect") {
            cx.reply(redirect.arg(1), 302, None, site)
        } else if find("Sse").is_some() {
            with_content("text/event-stream")
        } else if find("Render").is_some() {
            with_content(HTML)
        } else if self.method.parameters.iter().any(has_response) {
            Value::Unknown
        } else if self.status == 204 {
            cx.reply(Value::Undefined, 204, None, site)
        } else {
            let serialized = find("ZodSerializerDto").map(|it| Value::Typed(cx.schema_in(it.arg(0), site)));
            let wrap = |body, interceptor: &Value<'a>| context::intercept(nest, *interceptor, body, call);
            send_result(
                cx,
                self.interceptors.iter().rev().fold(serialized.unwrap_or(result), wrap),
                self.status,
                HTML,
                site,
            )
        }
    }

    fn accept_uploads(&self, nest: &Nest<'a>, site: Site<'a>) {
        for interceptor in self.interceptors {
            if let Value::Foreign(made) = interceptor
                && made.name.contains("File")
                && made.name.ends_with("Interceptor")
            {
                nest.cx.recording().body_formats.push(BodyFormat::Multipart);
                node::uploads(nest.cx, made.arg(0), made.name == "FilesInterceptor", site);
            }
        }
    }
}
