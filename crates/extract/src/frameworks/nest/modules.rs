//! Walks an app's modules, to find its controllers, its global providers and its middleware.

use std::cell::Cell;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::app::App;
use super::controller::{self, Binding, Controller};
use super::{Nest, named};
use crate::eval::{Call, Class, Foreign, Module, Native, Site, Value};
use crate::routing::is_lost;
use crate::routing::path::{self, Segment, Syntax};

/// Adds the routes of every app, and reports the controllers among `files` that belong to none.
pub(super) fn gather<'a>(nest: &'a Nest<'a>, files: &[&'a Module<'a>]) {
    let cx = nest.cx;
    let exports =
        files.iter().filter(|file| file.program.source_text.contains("@nestjs/")).flat_map(|it| cx.own_exports(it));
    let classes: Vec<_> =
        exports.filter_map(|it| if let Value::Class(class) = it { Some(class) } else { None }).collect();
    let with =
        |decorator| classes.iter().copied().filter(move |it| named(cx.class_decorators(it), decorator).is_some());
    if nest.apps.borrow().is_empty()
        && let Some(first) = with("Controller").chain(with("Module")).next()
    {
        let list = |decorator| cx.array(with(decorator).map(Value::Class).collect(), true);
        App::create(
            nest,
            cx.record_of([("controllers", list("Controller")), ("imports", list("Module"))]),
            first.site(),
        );
        cx.gap(first.site(), "any global prefix and guards are left out: the code that creates the app was not found");
    }
    let mut reached = FxHashSet::default();
    for app in nest.apps.take() {
        let mut walk = Walk {
            nest,
            app,
            seen: FxHashSet::default(),
            controllers: IndexMap::new(),
            prefixes: FxHashMap::default(),
            bindings: Vec::new(),
        };
        cx.apart(app.router.site, || walk.visit(app.module, false, app.router.site));
        for (identity, (class, module, is_conditional)) in walk.controllers {
            reached.insert(identity);
            let prefix = walk.prefixes.get(&module).map_or(&[][..], Vec::as_slice);
            let controller = Controller { class, prefix, is_conditional, bindings: &walk.bindings };
            cx.apart(class.site(), || controller::add(nest, app, &controller));
        }
    }
    for class in with("Controller").filter(|class| !reached.contains(&Value::Class(class).identity())) {
        cx.gap(class.site(), "this controller is left out: no module of the app lists it");
    }
}

struct Walk<'a> {
    nest: &'a Nest<'a>,
    app: &'a App<'a>,
    seen: FxHashSet<Option<usize>>,
    /// By identity: each with the identity of its module, and whether it may not be there.
    controllers: IndexMap<Option<usize>, (&'a Class<'a>, Option<usize>, bool)>,
    /// What `RouterModule` puts before the routes of each module.
    prefixes: FxHashMap<Option<usize>, Vec<Segment<'a>>>,
    bindings: Vec<Binding<'a>>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, module: Value<'a>, is_conditional: bool, site: Site<'a>) {
        let cx = self.nest.cx;
        match module {
            Value::Either(each) => {
                let has_choice = each.iter().filter(|it| !is_lost(**it)).count() > 1;
                each.iter().for_each(|it| self.visit(*it, is_conditional || has_choice, site));
            }
            _ if is_lost(module) => self.app.router.lose(module, site),
            _ if !self.seen.insert(module.identity()) => {}
            Value::Class(class) => {
                if let Some(decorator) = named(&self.nest.decorators(class), "Module") {
                    self.read(decorator.arg(0), module, is_conditional, class.site());
                }
                self.configure(class);
            }
            // A dynamic module adds to what its class declares.
            Value::Object(_) => {
                self.visit(cx.option(module, "module"), is_conditional, site);
                self.read(module, cx.option(module, "module"), is_conditional, site);
            }
            Value::Foreign(call) => match (call.owner_name(), call.name) {
                (_, "forwardRef") => self.visit(cx.call(call.arg(0), &Call::at(site, [])), is_conditional, site),
                ("ConditionalModule", _) => self.visit(call.arg(0), true, site),
                ("RouterModule", _) => self.place(call.arg(0), &[], 0),
                _ => {}
            },
            _ => {}
        }
    }

    fn read(&mut self, lists: Value<'a>, module: Value<'a>, is_conditional: bool, site: Site<'a>) {
        let cx = self.nest.cx;
        let list = |key| cx.listed(if lists.is_opaque() { Value::Unknown } else { cx.option(lists, key) });
        for listed in list("controllers") {
            for &controller in listed.alternatives() {
                let is_conditional = is_conditional || listed.alternatives().len() > 1;
                match controller {
                    Value::Class(class) => {
                        _ = self.controllers.entry(controller.identity()).or_insert((
                            class,
                            module.identity(),
                            is_conditional,
                        ))
                    }
                    _ if is_lost(controller) => self.app.router.lose(controller, site),
                    _ => {}
                }
            }
        }
        list("providers").iter().flat_map(Value::alternatives).for_each(|provider| self.provide(*provider));
        list("imports").into_iter().for_each(|import| self.visit(import, is_conditional, site));
    }

    fn provide(&self, provider: Value<'a>) {
        let (cx, app) = (self.nest.cx, self.app);
        let made = ["useClass", "useExisting", "useValue"]
            .into_iter()
            .map(|key| cx.option(provider, key))
            .find(|it| !it.is_nullish());
        match (provider, cx.option(provider, "provide")) {
            (_, Value::Foreign(Foreign { name: "APP_GUARD", .. })) => {
                app.add_to(&app.guards, &[made.unwrap_or(Value::Unknown)])
            }
            (_, Value::Foreign(Foreign { name: "APP_INTERCEPTOR", .. })) => {
                app.add_to(&app.interceptors, made.as_slice())
            }
            // A strategy tells Passport of itself when it is made.
            (Value::Class(class), _)
                if matches!(class.parent, Some(Value::Foreign(Foreign { name: "PassportStrategy", .. }))) =>
            {
                cx.typical_instance(class);
            }
            _ => {}
        }
    }

    /// `RouterModule.register([{ path, module, children }])`.
    fn place(&mut self, routes: Value<'a>, outer: &[Segment<'a>], depth: usize) {
        let cx = self.nest.cx;
        for route in cx.listed(routes).into_iter().filter(|_| depth < 16) {
            let prefix = path::join(outer, &Syntax::Parentheses.parse(cx.option(route, "path").as_str().unwrap_or("")));
            let module = if let Value::Class(_) = route { route } else { cx.option(route, "module") };
            self.place(cx.option(route, "children"), &prefix, depth + 1);
            self.prefixes.insert(module.identity(), prefix);
        }
    }

    /// Calls a module's `configure(consumer)`.
    fn configure(&mut self, module: &'a Class<'a>) {
        let cx = self.nest.cx;
        if module.functions().iter().any(|(name, ..)| *name == "configure") {
            let consumer = cx.alloc(Consumer { nest: self.nest, pending: Cell::default(), bindings: Cell::default() });
            cx.call_method(
                cx.typical_instance(module),
                "configure",
                &Call::at(module.site(), [Value::Native(consumer)]),
            );
            self.bindings.extend(consumer.bindings.get());
        }
    }
}

/// `consumer.apply(…).exclude(…).forRoutes(…)`.
struct Consumer<'a> {
    nest: &'a Nest<'a>,
    pending: Cell<Binding<'a>>,
    bindings: Cell<&'a [Binding<'a>]>,
}

impl<'a> Consumer<'a> {
    /// A class is middleware by its `use`.
    fn middleware(&self, given: Value<'a>) -> Value<'a> {
        let (cx, Value::Class(class)) = (self.nest.cx, given) else { return given };
        cx.named_function(class.name().unwrap_or("middleware"), move |call| {
            cx.call_method(cx.typical_instance(class), "use", call)
        })
    }
}

impl<'a> Native<'a> for Consumer<'a> {
    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let cx = self.nest.cx;
        let given: Vec<_> = call.args.iter().flat_map(|it| cx.listed(*it)).collect();
        match name {
            "apply" => {
                let middleware = cx.slice(&given.into_iter().map(|it| self.middleware(it)).collect::<Vec<_>>());
                self.pending.set(Binding { middleware, ..Binding::default() });
            }
            "exclude" => self.pending.set(Binding { excluded: cx.slice(&given), ..self.pending.get() }),
            "forRoutes" => {
                let binding = Binding { routes: cx.slice(&given), ..self.pending.get() };
                self.bindings.set(cx.slice(&[self.bindings.get(), &[binding]].concat()));
            }
            _ => return None,
        }
        Some(Value::Native(self))
    }
}
