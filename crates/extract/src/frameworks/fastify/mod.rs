//! Fastify: plugins, each a router of its own, and the `schema` of a route.

mod autoload;
mod instance;
mod route;

use std::cell::Cell;
use std::path::Path as FilePath;

use super::common::send_result;
use crate::eval::schema::Schema;
use crate::eval::{Call, Foreign, Module, Package, Site, Value};
use crate::exchange::{Fact, TEXT, Tracer};
use crate::platform::node;
use crate::routing::{Framework, Routers, Serving, Stage};
use instance::Instance;

pub struct Fastify<'a> {
    cx: &'a Tracer<'a>,
    routers: &'a Routers<'a>,
    /// What `decorate`, `decorateRequest` and `decorateReply` have added. Code uses none outside its scope, so all
    /// instances can share them.
    decorations: Value<'a>,
    request_decorations: Value<'a>,
    reply_decorations: Value<'a>,
    /// What `this` is in a handler.
    latest: Cell<Option<Value<'a>>>,
}

impl<'a> Fastify<'a> {
    pub fn new(cx: &'a Tracer<'a>, routers: &'a Routers<'a>) -> Self {
        let [decorations, request_decorations, reply_decorations] = [(); 3].map(|()| cx.open_object([]));
        Self { cx, routers, decorations, request_decorations, reply_decorations, latest: Cell::new(None) }
    }

    fn create(&'a self, site: Site<'a>) -> &'a Instance<'a> {
        let instance = Instance::root(self, site);
        self.latest.set(Some(Value::Native(instance)));
        instance
    }

    fn request_and_reply(&self, site: Site<'a>) -> [Value<'a>; 2] {
        let request = node::incoming(self.cx, site, Fact::Path, self.request_decorations);
        [request, node::outgoing(self.cx, TEXT, self.reply_decorations)]
    }

    fn invoke(&self, function: Value<'a>, call: &Call<'a>) -> Value<'a> {
        match function {
            Value::Function(function) => self.cx.invoke(function, self.latest.get().unwrap_or(Value::Unknown), call),
            other => self.cx.call(other, call),
        }
    }

    /// Runs a hook, and says whether the request may go on after it.
    fn run_hook(&self, hook: Value<'a>, site: Site<'a>) -> bool {
        let cx = self.cx;
        let is_done = cx.alloc(Cell::new(false));
        let done = cx.function(move |call| {
            is_done.set(is_done.get() || call.arg(0).alternatives().iter().any(|it| it.is_nullish()));
            cx.throw(call.arg(0));
            Value::Undefined
        });
        let [request, reply] = self.request_and_reply(site);
        let result = self.invoke(hook, &Call::at(site, [request, reply, done]));
        let takes_done = matches!(hook, Value::Function(function) if function.arity() > 2 && !function.is_async());
        let returns = result.alternatives().iter().any(|it| !matches!(it, Value::Response)) && !cx.has_ended();
        is_done.get() || !takes_done && returns
    }
}

impl<'a> Framework<'a> for Fastify<'a> {
    fn is_mentioned(&self, _: &FilePath, text: &str) -> bool {
        self.may_build_app(text)
    }

    fn may_build_app(&self, code: &str) -> bool {
        ["fastify(", "Fastify(", "fastify<", "fastify\")(", "fastify')("].iter().any(|sign| code.contains(sign))
    }

    /// `fastify start` makes the instance, and registers the entry file as a plugin.
    fn gather(&'a self, modules: &[&'a Module<'a>]) {
        let cx = self.cx;
        let is_plugin = |module: &&&'a Module<'a>| {
            cx.project.depends_on(&module.path, "fastify") && module.program.source_text.contains(".register(")
        };
        let mut plugins = modules.iter().filter(is_plugin).map(|module| (cx.export(module, "default"), module.site()));
        if self.latest.get().is_none()
            && let Some((plugin, site)) = plugins.find(|(it, _)| matches!(it, Value::Function(_) | Value::Foreign(_)))
        {
            cx.apart(site, || {
                let instance = self.create(site);
                instance.register(plugin, Value::Undefined, site);
                instance.router.serve(Serving::Alone);
            });
        }
    }

    fn run(&'a self, handler: Value<'a>, stage: Stage, site: Site<'a>) -> Value<'a> {
        let cx = self.cx;
        if stage == Stage::Middleware {
            if self.run_hook(handler, site) {
                cx.pass_on();
            }
            return Value::Unknown;
        }
        let result = self.invoke(handler, &Call::at(site, self.request_and_reply(site)));
        // A handler that returns nothing has answered through `reply`.
        let returned = cx.either(result.alternatives().iter().copied().filter(|it| !matches!(it, Value::Undefined)));
        if !matches!(handler, Value::Foreign(_) | Value::Unknown) && !cx.has_ended() {
            send_result(cx, returned, 200, TEXT, site);
        }
        Value::Unknown
    }

    fn answer_error(&'a self, error: Value<'a>, handler: Option<Value<'a>>, site: Site<'a>) {
        let cx = self.cx;
        let Some(handler) = handler else {
            return cx
                .statuses_of_error(error)
                .into_iter()
                .for_each(|it| _ = cx.reply(Value::Undefined, it, None, site));
        };
        let [request, reply] = self.request_and_reply(site);
        send_result(cx, self.invoke(handler, &Call::at(site, [error, request, reply])), 200, TEXT, site);
    }
}

impl<'a> Package<'a> for Fastify<'a> {
    fn replaces(&self, specifier: &str) -> bool {
        matches!(specifier, "fastify" | "fastify-plugin")
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        match callee.package {
            "fastify" if callee.args.is_none() && (callee.is_main() || callee.name == "fastify") => {
                Some(Value::Native(self.create(call.site)))
            }
            // The project itself calls what `fastify-plugin` has wrapped.
            "fastify-plugin" if callee.args.is_some() => Some(self.cx.call(callee.arg(0), call)),
            _ => None,
        }
    }

    fn generic_type(&'a self, name: &'a Foreign<'a>, arguments: &[&'a Schema<'a>]) -> Option<&'a Schema<'a>> {
        (name.name == "FastifyRequest").then(|| Some(route::request_type(self.cx, arguments.first()?)))?
    }
}
