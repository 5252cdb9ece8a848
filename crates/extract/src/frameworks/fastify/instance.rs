//! An instance: the app, or the scope that a plugin is given.

use super::{Fastify, autoload, route};
use crate::eval::{Call, Foreign, Native, Reach, Site, Value};
use crate::exchange::Credential;
use crate::frameworks::common::{methods, report_computed_method};
use crate::routing::path::Syntax;
use crate::routing::{METHODS, Mounting, Path, Router, Serving, Subject};

pub(super) struct Instance<'a> {
    pub fastify: &'a Fastify<'a>,
    pub router: &'a Router<'a>,
}

impl<'a> Instance<'a> {
    pub fn root(fastify: &'a Fastify<'a>, site: Site<'a>) -> &'a Self {
        let instance = fastify.cx.alloc(Self { fastify, router: fastify.routers.create(fastify, site) });
        instance.router.known_as(Value::Native(instance));
        instance
    }

    /// A scope of its own below `prefix`.
    pub fn child(&self, prefix: Value<'a>, site: Site<'a>) -> &'a Self {
        let (cx, child) = (self.fastify.cx, Self::root(self.fastify, site));
        let prefix =
            cx.either(prefix.alternatives().iter().map(|&it| if it.is_nullish() { Value::Str("") } else { it }));
        self.router.mount(
            Path::read(cx, prefix, Syntax::Parentheses, Subject::Mount, site),
            &[child.router],
            Mounting::Linked,
        );
        child
    }

    pub fn register(&'a self, plugin: Value<'a>, options: Value<'a>, site: Site<'a>) {
        let cx = self.fastify.cx;
        let options = match options {
            Value::Function(_) => cx.call(options, &Call::at(site, [Value::Native(self)])),
            Value::Undefined => cx.record_of([]),
            given => given,
        };
        let run = |plugin, instance: &'a Self| {
            let call = Call::at(site, [Value::Native(instance), options, cx.function(|_| Value::Undefined)]);
            cx.call(plugin, &call);
        };
        let prefix = cx.option(options, "prefix");
        match plugin {
            Value::Module(_) | Value::Object(_) => match cx.member(plugin, "default") {
                Value::Module(_) | Value::Object(_) => self.router.lose(plugin, site),
                default => self.register(default, options, site),
            },
            Value::Function(_) | Value::Native(_) => run(plugin, self.child(prefix, site)),
            Value::Either(each) => cx.in_doubt(|| each.iter().for_each(|plugin| self.register(*plugin, options, site))),
            // Such a plugin shares the scope that it is registered in, and so has no prefix.
            Value::Foreign(wrapped @ Foreign { package: "fastify-plugin", .. }) => {
                let is_encapsulated = cx.option(wrapped.arg(1), "encapsulate").truthiness() == Some(true);
                run(wrapped.arg(0), if is_encapsulated { self.child(prefix, site) } else { self });
            }
            Value::Foreign(package) if !package.package.starts_with('.') => {
                self.register_package(package.package, options, site)
            }
            Value::Undefined | Value::Null => {}
            _ => self.router.lose(plugin, site),
        }
    }

    fn register_package(&'a self, package: &str, options: Value<'a>, site: Site<'a>) {
        let cx = self.fastify.cx;
        let guard = |name, credential| {
            cx.named_function(name, move |_| {
                if cx.authenticate(&[credential], site) { Value::Undefined } else { Value::Response }
            })
        };
        match package.trim_start_matches("@fastify/").trim_start_matches("fastify-") {
            "autoload" => autoload::load(self, options, site),
            "swagger" => self.router.declare(cx.option(options, "openapi"), site),
            "basic-auth" => self.set("basicAuth", guard("basicAuth", Credential::Basic)),
            "bearer-auth" if cx.option(options, "addHook").is_same(Value::Bool(false)) => {
                self.set("verifyBearerAuth", guard("verifyBearerAuth", Credential::Bearer));
            }
            "bearer-auth" => self.router.hooks.borrow_mut().push(guard("bearerAuth", Credential::Bearer)),
            _ => {}
        }
    }

    /// `fastify.auth([…])`, which lets a request through if any of the hooks does, or with `and` if all do.
    fn combined(&self, call: &Call<'a>) -> Value<'a> {
        let (fastify, cx) = (self.fastify, self.fastify.cx);
        let (hooks, needs_all) =
            (cx.slice(&cx.listed(call.arg(0))), cx.option(call.arg(1), "relation").as_str() == Some("and"));
        cx.function(move |call| {
            let passed = hooks.iter().filter(|hook| cx.in_doubt(|| fastify.run_hook(**hook, call.site))).count();
            if passed == hooks.len() || passed > 0 && !needs_all { Value::Undefined } else { Value::Response }
        })
    }

    /// `fastify.get(path, options?, handler?)`.
    fn add_shorthand(&self, method: &str, call: &Call<'a>) {
        let cx = self.fastify.cx;
        let (options, handler) = match call.args[..] {
            [_, options, handler, ..] => (options, handler),
            [_, options @ Value::Object(_)] => (options, cx.option(options, "handler")),
            _ => (Value::Undefined, call.arg(1)),
        };
        route::add(self, method, call.arg(0), options, handler, call);
    }
}

impl<'a> Native<'a> for Instance<'a> {
    fn reach(&self, is_serving: bool) -> Reach {
        if is_serving { Reach::Result } else { Reach::Framework }
    }

    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        let cx = self.fastify.cx;
        match key {
            "httpErrors" => Some(cx.package("@fastify/sensible", self.router.site.module)),
            "register" | "route" | "all" | "addHook" => None,
            _ if METHODS.contains(&key) => None,
            _ => Some(cx.member(self.fastify.decorations, key)),
        }
    }

    fn set(&'a self, key: &'a str, value: Value<'a>) {
        self.fastify.cx.define_property(self.fastify.decorations, key, value);
    }

    fn call_computed_method(&'a self, call: &Call<'a>) {
        report_computed_method(self.fastify.cx, call);
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (fastify, site, first) = (self.fastify, call.site, call.arg(0));
        let cx = fastify.cx;
        match name {
            _ if let decoration @ (Value::Function(_) | Value::Native(_)) = cx.option(fastify.decorations, name) => {
                return Some(fastify.invoke(decoration, call));
            }
            _ if cx.now().serving => return None,
            "register" => self.register(first, call.arg(1), site),
            "route" => {
                let path = [cx.option(first, "url"), cx.option(first, "path")].into_iter().find(|it| !it.is_nullish());
                for method in methods(cx, cx.member(first, "method"), site) {
                    route::add(self, method, path.unwrap_or(Value::Unknown), first, cx.member(first, "handler"), call);
                }
            }
            _ if name == "all" || METHODS.contains(&name) => self.add_shorthand(name, call),
            "addHook" if first.as_str().is_some_and(|hook| route::HOOKS.contains(&hook)) => {
                self.router.hooks.borrow_mut().push(call.arg(1));
            }
            "decorate" => self.set(first.as_str()?, call.arg(1)),
            "decorateRequest" => cx.define_property(fastify.request_decorations, first.as_str()?, call.arg(1)),
            "decorateReply" => cx.define_property(fastify.reply_decorations, first.as_str()?, call.arg(1)),
            "auth" => return Some(self.combined(call)),
            "setErrorHandler" => self.router.on_error.set(Some(first)),
            "addSchema" => _ = cx.call_unknown(name, call),
            "after" => _ = cx.call(first, &Call::at(site, [])),
            "listen" | "ready" => {
                self.router.serve(Serving::Alone);
                return Some(Value::Unknown);
            }
            "addHook" | "withTypeProvider" | "addContentTypeParser" => {}
            _ if name.starts_with("set") => {}
            _ => return None,
        }
        Some(Value::Native(self))
    }
}
