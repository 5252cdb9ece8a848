//! A bounded partial evaluator for TypeScript.
//!
//! It computes what the text decides and carries everything else as [`Value::Unknown`], or as a type where one is
//! stated. When a condition is unknown it takes both branches *in doubt*: what they assign joins the old value instead
//! of replacing it. Packages are never read; whatever comes from one is offered to each [`Package`].
//!
//! There are two phases. *Setup* runs modules, and so registers routes. *Serving* runs one handler at a time, and
//! neither changes nor trusts the mutable state that setup left.

mod absence;
mod arrays;
mod call;
mod class;
mod declare;
mod decorators;
mod expression;
mod globals;
mod invoke;
mod leftovers;
mod member;
mod module;
mod native;
mod nesting;
mod operators;
mod repeats;
pub mod schema;
mod scope;
mod statement;
mod strings;
mod types;
mod value;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::PathBuf;

use oxc_allocator::Allocator;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

pub use call::Call;
pub use class::Class;
pub use decorators::{Decorator, Member};
pub use module::{Module, Site};
pub use native::{Answer, Native, Nature, Observer, Package, Reach, Registry};
pub use scope::Scope;
pub use types::Deferred;
pub use value::{Array, Foreign, Function, Object, Property, Regex, Value};

use crate::Gap;
use crate::project::Project;
use schema::Schema;

/// Steps for one top-level statement, with all that it calls.
const FUEL: u32 = 2_000_000;
/// Steps for one handler.
const REQUEST_FUEL: u32 = 200_000;
/// Steps for a whole project.
const TOTAL_FUEL: u32 = 40_000_000;
/// Nested expressions and statements, across calls. A chain of calls nests once for each link.
const MAX_DEPTH: u32 = 10_000;

/// Owns the values that need dropping. Values refer to each other freely, and are all freed together.
#[derive(Default)]
pub struct Heap<'a> {
    modules: Arena<Module<'a>>,
    scopes: Arena<Scope<'a>>,
    objects: Arena<Object<'a>>,
    arrays: Arena<Array<'a>>,
    regexes: Arena<regex_lite::Regex>,
}

/// The circumstances in which something is evaluated or created.
#[derive(Clone, Copy, Default)]
pub struct Moment {
    /// How many undecided conditions enclose it.
    pub doubt: u32,
    /// Whether one of them is a branch, and not just an earlier `return` or a `try`.
    pub in_branch: bool,
    /// Whether an earlier `return` may have skipped it without answering the request.
    pub is_skippable: bool,
    pub serving: bool,
    pub probe: Option<Probe>,
}

/// A request that is served only to see whether it gets through. A call that is sure to throw then ends its caller.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Probe {
    /// Secrets in the environment are taken to be set.
    WithSettings,
    /// A condition on the environment finds it empty.
    WithoutSettings,
}

/// The gaps found so far, sorted.
pub struct Findings {
    pub gaps: Vec<Gap>,
    pub syntax_errors: Vec<Gap>,
}

pub struct Evaluator<'a> {
    pub project: &'a Project,
    heap: &'a Heap<'a>,
    packages: Cell<&'a [&'a dyn Package<'a>]>,
    observer: Cell<Option<&'a dyn Observer<'a>>>,
    allocator: &'a Allocator,
    modules: RefCell<FxHashMap<PathBuf, &'a Module<'a>>>,
    now: Cell<Moment>,
    fuel: Cell<u32>,
    /// What the running calls have been denied, so that one which goes nowhere leaves its caller enough to go on.
    reserve: Cell<u32>,
    total_fuel: Cell<u32>,
    depth: Cell<u32>,
    /// How many deferred types are being worked out.
    type_nesting: Cell<u32>,
    stack: RefCell<Vec<invoke::Frame<'a>>>,
    /// What may have been thrown, and has not been caught.
    thrown: RefCell<Vec<Value<'a>>>,
    /// Whether a probe has met a call that is sure to throw, and the statement around it has yet to end.
    is_unwinding: Cell<bool>,
    /// The test of the innermost undecided branch.
    condition: Cell<Option<Site<'a>>>,
    /// What the program has put on `globalThis`.
    globals: OnceCell<Value<'a>>,
    application: RefCell<Option<decorators::Application<'a>>>,
    /// The properties of functions, by code and scope.
    function_properties: RefCell<FxHashMap<(usize, usize), &'a Object<'a>>>,
    /// How the strings end whose beginning is unknown, by the address of their type.
    endings: RefCell<FxHashMap<usize, &'a str>>,
    /// The code of every function that setup entered.
    entered: RefCell<FxHashSet<usize>>,
    /// By code and phase, the functions that need not be followed again.
    summaries: RefCell<FxHashMap<(usize, bool), invoke::Summary<'a>>>,
    repeats: RefCell<repeats::Repeats<'a>>,
    /// The members that have been taken from packages and globals, by their owner's address.
    foreign_members: RefCell<FxHashMap<(usize, &'a str), Value<'a>>>,
    /// Sets of alternatives that requests have made, by their hash. Most are made again and again.
    unions: RefCell<FxHashMap<u64, &'a [Value<'a>]>>,
    leftovers: RefCell<leftovers::Leftovers<'a>>,
    /// By node and scope, so that a function's annotations are read once and not for every call.
    annotations: RefCell<FxHashMap<(usize, usize), &'a Schema<'a>>>,
    compiled: RefCell<FxHashMap<(&'a str, bool), Option<&'a regex_lite::Regex>>>,
    /// Counts what stand-ins have recorded, to tell whether a call mattered.
    effects: Cell<u32>,
    gaps: RefCell<BTreeSet<Gap>>,
    syntax_errors: RefCell<BTreeSet<Gap>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(project: &'a Project, allocator: &'a Allocator, heap: &'a Heap<'a>) -> Self {
        Self {
            project,
            heap,
            packages: Cell::new(&[]),
            observer: Cell::new(None),
            allocator,
            modules: RefCell::default(),
            now: Cell::default(),
            fuel: Cell::new(FUEL),
            reserve: Cell::new(0),
            total_fuel: Cell::new(TOTAL_FUEL),
            depth: Cell::new(0),
            type_nesting: Cell::new(0),
            stack: RefCell::default(),
            thrown: RefCell::default(),
            is_unwinding: Cell::new(false),
            condition: Cell::new(None),
            globals: OnceCell::new(),
            application: RefCell::default(),
            function_properties: RefCell::default(),
            endings: RefCell::default(),
            entered: RefCell::default(),
            summaries: RefCell::default(),
            repeats: RefCell::default(),
            foreign_members: RefCell::default(),
            unions: RefCell::default(),
            leftovers: RefCell::default(),
            annotations: RefCell::default(),
            compiled: RefCell::default(),
            effects: Cell::new(0),
            gaps: RefCell::default(),
            syntax_errors: RefCell::default(),
        }
    }

    /// Connects the layers above, which themselves need the evaluator. Earlier packages are asked first.
    pub fn attach(&self, observer: &'a dyn Observer<'a>, packages: &[&'a dyn Package<'a>]) {
        self.observer.set(Some(observer));
        self.packages.set(self.slice(packages));
    }

    /// The undecided condition under which the current code runs.
    pub fn condition(&self) -> Option<Site<'a>> {
        self.condition.get().filter(|_| self.now().in_branch)
    }

    pub fn alloc<T>(&self, value: T) -> &'a T {
        self.allocator.alloc(value)
    }

    pub fn slice<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.allocator.alloc_slice_copy(items)
    }

    pub fn text(&self, text: &str) -> &'a str {
        self.allocator.alloc_str(text)
    }

    pub fn now(&self) -> Moment {
        self.now.get()
    }

    /// Whether the current code may or may not run, given that something created at `born` exists.
    pub fn doubts(&self, born: Moment) -> bool {
        self.now().doubt > born.doubt
    }

    /// Whether something created at `born` is shared between requests, as seen from one of them.
    fn is_shared(&self, born: Moment) -> bool {
        self.now().serving && !born.serving
    }

    /// Evaluates code that may or may not run.
    pub fn in_doubt<T>(&self, work: impl FnOnce() -> T) -> T {
        self.in_doubt_if(true, work)
    }

    /// Evaluates one side of an undecided condition.
    fn in_branch<T>(&self, work: impl FnOnce() -> T) -> T {
        self.in_doubt(|| {
            self.now.set(Moment { in_branch: true, ..self.now() });
            work()
        })
    }

    /// [`Self::in_branch`], for a condition that is written at `test`.
    fn under<T>(&self, test: Site<'a>, work: impl FnOnce() -> T) -> T {
        let outer = self.condition.replace(Some(test));
        let result = self.in_branch(work);
        self.condition.set(outer);
        result
    }

    fn in_doubt_if<T>(&self, doubtful: bool, work: impl FnOnce() -> T) -> T {
        let before = self.now();
        self.now.set(Moment { doubt: before.doubt + u32::from(doubtful), ..before });
        let was_unwinding = self.is_unwinding.get();
        let result = work();
        self.is_unwinding.set(was_unwinding || !doubtful && self.is_unwinding.get());
        self.now.set(before);
        result
    }

    /// Runs `work` as the handling of a request. Returns what it may throw.
    pub fn serve(&self, site: Site<'a>, probe: Option<Probe>, work: impl FnOnce()) -> Vec<Value<'a>> {
        self.apart(site, || {
            self.now.set(Moment { serving: true, probe, ..Moment::default() });
            self.fuel.set(REQUEST_FUEL);
            work();
            self.leftovers.borrow_mut().free();
            self.thrown.take()
        })
    }

    /// Runs `work` as setup with fuel of its own, so that its result does not depend on who asked for it first.
    pub fn apart<T>(&self, site: Site<'a>, work: impl FnOnce() -> T) -> T {
        let outer =
            (self.now.take(), self.fuel.replace(FUEL), self.stack.take(), self.thrown.take(), self.effects.get());
        let (was_unwinding, reserve) = (self.is_unwinding.take(), self.reserve.take());
        let result = work();
        self.reserve.set(reserve);
        self.is_unwinding.set(was_unwinding);
        if self.is_spent() {
            self.gap(site, "evaluation reached its step limit here, so what this code adds may be missing");
        }
        self.now.set(outer.0);
        self.fuel.set(outer.1);
        self.stack.replace(outer.2);
        self.thrown.replace(outer.3);
        self.effects.set(outer.4);
        result
    }

    pub fn is_spent(&self) -> bool {
        self.fuel.get() == 0 || self.total_fuel.get() == 0
    }

    fn spend(&self, steps: usize) {
        let steps = u32::try_from(steps).unwrap_or(u32::MAX);
        self.fuel.set(self.fuel.get().saturating_sub(steps));
        self.total_fuel.set(self.total_fuel.get().saturating_sub(steps));
    }

    /// Takes one step deeper, unless a limit has been reached.
    fn step<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let depth = self.depth.get();
        self.spend(if depth < MAX_DEPTH { 1 } else { FUEL as usize });
        if self.is_spent() || self.is_unwinding.get() {
            return None;
        }
        self.depth.set(depth + 1);
        let result = work();
        self.depth.set(depth);
        Some(result)
    }

    /// Notes that the running code may throw `error`.
    pub fn throw(&self, error: Value<'a>) {
        let known = error.alternatives().iter().filter(|error| matches!(error, Value::Object(_)));
        self.thrown.borrow_mut().extend(known.inspect(|error| leftovers::keep(**error)));
    }

    /// Notes that the running code is sure to throw. Only a probe relies on it, since it may well be mistaken.
    pub fn unwind(&self) {
        self.is_unwinding.set(self.now().probe.is_some());
    }

    pub fn is_unwinding(&self) -> bool {
        self.is_unwinding.get()
    }

    /// Notes that a stand-in has recorded something.
    pub fn effect(&self) {
        self.effects.set(self.effects.get().wrapping_add(1));
        if !self.now().serving {
            // These calls are the ones that build the app.
            self.fuel.set(self.fuel.get() + self.reserve.take());
        }
    }

    pub fn gap(&self, site: Site<'a>, reason: impl Into<String>) {
        self.gaps.borrow_mut().insert(self.gap_at(site, reason.into()));
    }

    /// Runs `work`, and returns the gaps that it finds instead of reporting them.
    pub fn withholding_gaps(&self, work: impl FnOnce()) -> BTreeSet<Gap> {
        let reported = self.gaps.take();
        work();
        self.gaps.replace(reported)
    }

    pub fn report(&self, gaps: BTreeSet<Gap>) {
        self.gaps.borrow_mut().extend(gaps);
    }

    fn gap_at(&self, site: Site<'a>, reason: String) -> Gap {
        Gap { file: self.project.relative(&site.module.path), line: site.line(), reason }
    }

    pub fn findings(&self) -> Findings {
        let syntax_errors: Vec<_> =
            self.project.broken_configs().into_iter().chain(self.syntax_errors.take()).collect();
        Findings { gaps: syntax_errors.iter().cloned().chain(self.gaps.take()).collect(), syntax_errors }
    }
}
