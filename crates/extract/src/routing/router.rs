//! The routers that a program builds.

use std::cell::{Cell, RefCell};

use typed_arena::Arena;

use super::framework::Framework;
use super::prefix::Path;
use crate::eval::{Evaluator, Moment, Registry, Site, Value};

/// Every router, in the order of their creation.
pub struct Routers<'a> {
    ev: &'a Evaluator<'a>,
    arena: Arena<Router<'a>>,
    pub(super) all: RefCell<Vec<&'a Router<'a>>>,
    by_value: Registry<&'a Router<'a>>,
    /// Those whose mount has been reported as left out.
    pub(super) dropped: RefCell<Vec<&'a Router<'a>>>,
    /// How many items have been added to any of them.
    pub(super) clock: Cell<usize>,
}

/// An app, or any other group of routes.
pub struct Router<'a> {
    routers: &'a Routers<'a>,
    pub(super) framework: &'a dyn Framework<'a>,
    pub site: Site<'a>,
    born: Moment,
    /// Each with the time at which it was added.
    pub(super) items: RefCell<Vec<(usize, Item<'a>)>>,
    /// Middleware for everything in it, whenever that was added.
    pub hooks: RefCell<Vec<Value<'a>>>,
    pub on_error: Cell<Option<Value<'a>>>,
    pub(super) declared: RefCell<Vec<(Value<'a>, Site<'a>)>>,
    /// What is taken off a request's path before it gets here.
    pub stripped: Cell<Option<Path<'a>>>,
    pub(super) serving: Cell<Serving>,
    pub(super) is_mounted: Cell<bool>,
    /// Whether something that could not be followed is mounted on it.
    pub(super) has_lost_child: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Serving {
    NotSeen,
    Alone,
    /// As one of several route files of a Next.js or Vercel project.
    BesideOthers,
}

/// Which of a child's routes its parent gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mounting {
    /// Those that it has at that moment.
    Copied,
    /// Also those that are added later.
    Linked,
}

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Entry(Path<'a>, Entry<'a>),
    Mount { prefix: Path<'a>, child: &'a Router<'a>, mounting: Mounting, is_conditional: bool },
}

/// A route, or middleware for the routes after it.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// In lower case. Absent for every method.
    pub method: Option<&'a str>,
    /// Middleware that many routes have, before its own.
    pub shared: &'a [Value<'a>],
    pub handlers: &'a [Value<'a>],
    pub is_middleware: bool,
    pub is_conditional: bool,
    /// Whether it is one handler for all methods, and nothing but its own code says which it is meant for.
    pub picks_methods: bool,
    pub comment: Option<&'a str>,
    /// What it tells its guards about itself.
    pub settings: Value<'a>,
    pub site: Site<'a>,
}

impl<'a> Entry<'a> {
    pub fn route(ev: &Evaluator<'a>, method: &str, handlers: &[Value<'a>], site: Site<'a>) -> Self {
        let method = method.to_lowercase();
        Self {
            method: (method != "all").then(|| ev.text(&method)),
            handlers: ev.slice(&handlers.iter().flat_map(|handler| ev.listed(*handler)).collect::<Vec<_>>()),
            shared: &[],
            is_middleware: false,
            is_conditional: false,
            picks_methods: false,
            comment: None,
            settings: Value::Undefined,
            site,
        }
    }

    pub fn middleware(ev: &Evaluator<'a>, handlers: &[Value<'a>], site: Site<'a>) -> Self {
        Self { is_middleware: true, ..Self::route(ev, "all", handlers, site) }
    }
}

impl<'a> Routers<'a> {
    pub fn new(ev: &'a Evaluator<'a>) -> Self {
        Self {
            ev,
            arena: Arena::new(),
            all: RefCell::default(),
            dropped: RefCell::default(),
            by_value: Registry::default(),
            clock: Cell::new(0),
        }
    }

    pub fn create(&'a self, framework: &'a dyn Framework<'a>, site: Site<'a>) -> &'a Router<'a> {
        let router = &*self.arena.alloc(Router {
            routers: self,
            framework,
            site,
            born: self.ev.now(),
            items: RefCell::default(),
            hooks: RefCell::default(),
            on_error: Cell::new(None),
            declared: RefCell::default(),
            stripped: Cell::new(None),
            serving: Cell::new(Serving::NotSeen),
            is_mounted: Cell::new(false),
            has_lost_child: Cell::new(false),
        });
        self.all.borrow_mut().push(router);
        self.ev.effect();
        router
    }

    /// The routers that `value` may be, or that its class extends.
    pub fn in_value(&self, value: Value<'a>) -> Vec<&'a Router<'a>> {
        let own = |value: &Value<'a>| match value {
            Value::Object(object) => self.by_value.get(object.rest.get()?),
            Value::Method((owner, "fetch" | "handle")) => self.by_value.get(*owner),
            other => self.by_value.get(*other),
        };
        value.alternatives().iter().filter_map(own).collect()
    }

    /// Notes that the apps among `values` are handed to a server.
    pub fn serve(&self, values: &[Value<'a>], how: Serving) {
        values.iter().flat_map(|value| self.in_value(*value)).for_each(|router| router.serve(how));
    }
}

impl<'a> Router<'a> {
    /// Makes `value` stand for this router in the program.
    pub fn known_as(&'a self, value: Value<'a>) -> Value<'a> {
        self.routers.by_value.insert(value, self)
    }

    pub fn serve(&self, how: Serving) {
        self.serving.set(self.serving.get().max(how));
    }

    /// Notes a part of an OpenAPI document. Its `security` covers the routes of this router alone.
    pub fn declare(&self, part: Value<'a>, site: Site<'a>) {
        self.declared.borrow_mut().push((part, site));
    }

    /// Whether what is added now may not be there when the program runs.
    pub fn is_in_doubt(&self) -> bool {
        self.routers.ev.doubts(self.born)
    }

    pub fn is_empty(&self) -> bool {
        self.items.borrow().is_empty()
    }

    pub fn add(&self, path: Path<'a>, entry: Entry<'a>) {
        self.push(Item::Entry(path, Entry { is_conditional: entry.is_conditional || self.is_in_doubt(), ..entry }));
    }

    /// Mounts one of `children`. With no prefix they are left out, and that has been reported.
    pub fn mount(&self, prefix: Option<Path<'a>>, children: &[&'a Router<'a>], mounting: Mounting) {
        let is_conditional = self.is_in_doubt() || children.len() > 1;
        for &child in children {
            child.is_mounted.set(child.is_mounted.get() || !std::ptr::eq(child, self));
            match prefix {
                Some(prefix) => self.push(Item::Mount { prefix, child, mounting, is_conditional }),
                None => child.leave_out(),
            }
        }
    }

    /// Reports that `child` is mounted here, and could not be followed.
    pub fn lose(&self, child: Value<'a>, site: Site<'a>) {
        let ev = self.routers.ev;
        self.has_lost_child.set(true);
        ev.gap(site, format!("the routes mounted here are left out: {}", ev.explain(child)));
    }

    /// Notes that a gap already says why its routes are missing.
    pub(super) fn leave_out(&'a self) {
        self.routers.dropped.borrow_mut().push(self);
    }

    fn push(&self, item: Item<'a>) {
        let time = self.routers.clock.replace(self.routers.clock.get() + 1);
        self.items.borrow_mut().push((time, item));
        self.routers.ev.effect();
    }
}
