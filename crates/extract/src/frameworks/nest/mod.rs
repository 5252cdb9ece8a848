//! NestJS. Its decorators are read from the classes of the app's modules, once setup has configured the app.

mod app;
mod config;
mod context;
mod controller;
mod modules;
mod parameters;
mod swagger;

use std::cell::RefCell;
use std::path::Path as FilePath;

use rustc_hash::FxHashMap;

use super::express::Express;
use crate::eval::{Call, Class, Decorator, Foreign, Module, Package, Registry, Site, Value};
use crate::exchange::{Tracer, status};
use crate::routing::{Framework, Routers, Stage};
use app::App;

pub struct Nest<'a> {
    cx: &'a Tracer<'a>,
    routers: &'a Routers<'a>,
    /// What NestJS runs on, and whose middleware it takes.
    express: Express<'a>,
    apps: RefCell<Vec<&'a App<'a>>>,
    /// The metadata of each handler and class that a guard has been given.
    metadata: Registry<Value<'a>>,
    /// The middleware that stands for a guard, by its identity and its name.
    guards: RefCell<FxHashMap<(Option<usize>, String), Value<'a>>>,
}

impl<'a> Nest<'a> {
    pub fn new(cx: &'a Tracer<'a>, routers: &'a Routers<'a>) -> Self {
        let express = Express { cx, routers };
        Self {
            cx,
            routers,
            express,
            apps: RefCell::default(),
            metadata: Registry::default(),
            guards: RefCell::default(),
        }
    }

    /// What NestJS makes of a class, or of a provider that is already made.
    fn instance(&self, provider: Value<'a>, site: Site<'a>) -> Value<'a> {
        match provider {
            Value::Class(class) => self.cx.typical_instance(class),
            Value::Foreign(_) => self.cx.construct(provider, &Call::at(site, [])),
            made => made,
        }
    }

    /// Those of a class, after those of the classes that it extends.
    fn decorators(&self, class: &'a Class<'a>) -> Vec<Decorator<'a>> {
        let lineage: Vec<_> = class.lineage().collect();
        lineage.into_iter().rev().flat_map(|class| self.cx.class_decorators(class)).copied().collect()
    }
}

/// The last of `decorators` that is called `name`.
fn named<'a>(decorators: &[Decorator<'a>], name: &str) -> Option<&'a Foreign<'a>> {
    decorators.iter().rev().map(|it| it.call).find(|call| call.name == name)
}

/// The arguments of all the `decorators` that are called `name`.
fn arguments_of<'a>(decorators: &[Decorator<'a>], name: &str) -> Vec<Value<'a>> {
    decorators
        .iter()
        .filter(|it| it.call.name == name)
        .flat_map(|it| it.call.args.unwrap_or_default())
        .copied()
        .collect()
}

impl<'a> Framework<'a> for Nest<'a> {
    fn is_mentioned(&self, _: &FilePath, text: &str) -> bool {
        text.contains("@nestjs/") && (text.contains("NestFactory") || text.contains("@Controller("))
    }

    fn may_build_app(&self, code: &str) -> bool {
        code.contains("NestFactory.create")
    }

    fn gather(&'a self, modules: &[&'a Module<'a>]) {
        modules::gather(self, modules);
    }

    fn run(&'a self, handler: Value<'a>, stage: Stage, site: Site<'a>) -> Value<'a> {
        self.express.run(handler, stage, site)
    }

    fn answer_error(&'a self, error: Value<'a>, _: Option<Value<'a>>, site: Site<'a>) {
        self.express.answer_error(error, None, site);
    }
}

impl<'a> Package<'a> for Nest<'a> {
    fn replaces(&self, specifier: &str) -> bool {
        specifier.starts_with("@nestjs/")
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        match (callee.owner_name(), callee.name) {
            _ if !self.replaces(callee.package) => None,
            ("NestFactory", "create") => Some(Value::Native(App::create(self, call.arg(0), call.site))),
            ("SwaggerModule", "createDocument") if let Value::Foreign(builder) = call.arg(1) => {
                self.routers.in_value(call.arg(0)).first()?.declare(swagger::document(self.cx, builder), call.site);
                Some(Value::Unknown)
            }
            (_, "mixin") => Some(call.arg(0)),
            _ => None,
        }
    }

    fn construct(&'a self, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let cx = self.cx;
        let status = match class.name {
            _ if !self.replaces(class.package) => return None,
            "StreamableFile" => {
                return Some(cx.reply(Value::Undefined, 200, cx.raw_content(Value::Unknown, None), call.site));
            }
            "HttpException" => call.arg(1),
            name => Value::Number(status::named(name.strip_suffix("Exception")?)?.into()),
        };
        Some(cx.http_error(status, Some(class)))
    }

    fn unseen_call(&'a self, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        context::reflect(self, name, call)
    }
}
