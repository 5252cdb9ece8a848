//! Finds the app that a project serves, among all those that it builds.

use std::collections::BTreeSet;
use std::ops::Range;
use std::ptr;

use rustc_hash::FxHashSet;

use super::api::Api;
use super::endpoints::endpoints;
use super::framework::Framework;
use super::router::{Item, Router, Routers, Serving};
use super::table::Table;
use crate::Gap;
use crate::eval::{Call, Function, Module, Value};
use crate::exchange::Tracer;
use crate::project::{Role, Start};
use crate::report::counted;

/// Evaluates a program from `starts`, and describes the app that it serves. `prefix` is the user's.
///
/// `incoming` makes the request that a worker's `fetch` is tried with.
pub fn discover<'a>(
    cx: &'a Tracer<'a>,
    routers: &'a Routers<'a>,
    frameworks: &[&'a dyn Framework<'a>],
    starts: &[Start],
    incoming: &dyn Fn() -> Value<'a>,
    prefix: Option<&str>,
) -> Api<'a> {
    let mut search = Search { cx, routers, incoming, trials: Vec::new() };
    let (entries, others) = starts.split_at(starts.partition_point(|start| start.role != Role::Mention));
    let entries: Vec<_> = entries.iter().map(|start| cx.load(&start.path)).collect();
    for &module in &entries {
        cx.run_for_effect(Value::Module(module));
        routers.serve(&[cx.export(module, "default")], Serving::Alone);
    }
    if search.served().is_empty() || entries.len() > 1 {
        entries.iter().for_each(|module| search.call_exports(module, &|_| true));
    }
    // Files that the entry does not reach may still add to its app when they run, but nothing runs them.
    let (reached, reached_at) = (search.served(), routers.clock.get());
    let others: Vec<_> = others.iter().map(|start| cx.load(&start.path)).collect();
    others.iter().for_each(|module| cx.run(module));
    for module in &others {
        search.call_exports(module, &|code| frameworks.iter().any(|it| it.may_build_app(code)));
    }
    reached.iter().for_each(|root| root.is_mounted.set(false));
    let unreached = reached_at..routers.clock.get();
    let modules = [entries, others].concat();
    frameworks.iter().for_each(|framework| framework.gather(&modules));

    let chosen = search.choose(starts.iter().any(|start| start.role == Role::Named));
    search.report_trials(&chosen);
    let (mut api, mut documented) = (Api::default(), FxHashSet::default());
    for &root in &chosen {
        let mut table = Table::of(cx, root, if includes(&reached, root) { unreached.clone() } else { 0..0 });
        let (outer, is_open) = table.settle(cx, root.stripped.get(), prefix);
        api.endpoints.extend(endpoints(cx, &table.rows).into_iter().map(|mut endpoint| {
            endpoint.path =
                if endpoint.path == "/" && !outer.is_empty() { outer.clone() } else { outer.clone() + &endpoint.path };
            endpoint
        }));
        api.has_open_prefix |= is_open;
        api.site.get_or_insert(root.site);
        documented.extend(table.routes().map(|row| row.entry.site.key()));
        api.declared.extend(table.declared);
    }
    search.report_unserved(&chosen, documented);
    api
}

fn includes<'a>(routers: &[&'a Router<'a>], router: &'a Router<'a>) -> bool {
    routers.iter().any(|it| ptr::eq(*it, router))
}

struct Search<'s, 'a> {
    cx: &'a Tracer<'a>,
    routers: &'a Routers<'a>,
    incoming: &'s dyn Fn() -> Value<'a>,
    trials: Vec<Trial>,
}

/// A call that the source does not show. Its gaps come from its unknown arguments, and count only if it made the app.
struct Trial {
    /// The indexes of the routers that it made.
    routers: Range<usize>,
    gaps: BTreeSet<Gap>,
}

/// A router that has routes and is mounted on no other.
struct Root<'a> {
    router: &'a Router<'a>,
    table: Table<'a>,
}

impl Root<'_> {
    fn is_served(&self) -> bool {
        self.router.serving.get() != Serving::NotSeen
    }

    fn size(&self) -> usize {
        self.table.routes().count()
    }
}

impl<'a> Search<'_, 'a> {
    fn roots(&self) -> Vec<Root<'a>> {
        let (all, mut roots) = (self.routers.all.borrow().clone(), Vec::new());
        self.cx.withholding_gaps(|| {
            let unmounted = all.into_iter().filter(|router| !router.is_mounted.get());
            roots.extend(unmounted.map(|router| Root { router, table: Table::of(self.cx, router, 0..0) }));
        });
        roots.retain(|root| root.size() > 0);
        roots
    }

    fn served(&self) -> Vec<&'a Router<'a>> {
        self.roots().into_iter().filter(Root::is_served).map(|root| root.router).collect()
    }

    /// Calls what a module exports for something else to call: factories, `start` functions, a worker's `fetch`.
    fn call_exports(&mut self, module: &'a Module<'a>, is_promising: &dyn Fn(&str) -> bool) {
        let cx = self.cx;
        let call = |function: &'a Function<'a>, target: &dyn Fn(Call<'a>) -> Value<'a>| {
            let site = function.site();
            if !cx.was_entered(function) && is_promising(site.source()) {
                cx.apart(site, || cx.in_doubt(|| target(Call::at(site, function.unknown_arguments()))));
            }
        };
        let with_request = |mut call: Call<'a>| {
            call.args.first_mut().into_iter().for_each(|request| *request = (self.incoming)());
            call
        };
        let mut exports = cx.own_exports(module);
        let mut opened = FxHashSet::default();
        while let Some(export) = exports.pop() {
            let first = self.routers.all.borrow().len();
            let gaps = cx.withholding_gaps(|| match export {
                Value::Function(function) => call(function, &|call| cx.call(export, &call)),
                Value::Object(_) if let Value::Function(fetch) = cx.option(export, "fetch") => {
                    call(fetch, &|call| cx.call_method(export, "fetch", &with_request(call)));
                }
                Value::Class(class) if is_promising(class.site().source()) => {
                    let instance = cx.typical_instance(class);
                    for (name, method, is_static) in class.functions() {
                        call(method, &|call| cx.call_method(if is_static { export } else { instance }, name, &call));
                    }
                }
                Value::Namespace(scope) if opened.insert(ptr::from_ref(scope)) => {
                    exports.extend(cx.entries(export).0.into_iter().map(|(_, property)| property.value));
                }
                _ => {}
            });
            self.trials.push(Trial { routers: first..self.routers.all.borrow().len(), gaps });
        }
    }

    fn report_trials(&mut self, chosen: &[&'a Router<'a>]) {
        for trial in self.trials.drain(..) {
            let made = &self.routers.all.borrow()[trial.routers];
            if chosen.is_empty() || chosen.iter().any(|root| includes(made, root)) {
                self.cx.report(trial.gaps);
            }
        }
    }

    /// The largest app, unless a smaller one is plainly the one that is served.
    fn choose(&self, is_named: bool) -> Vec<&'a Router<'a>> {
        let roots = self.roots();
        // A larger app beside a served one that lost a child is probably that child, without its prefix.
        let rank =
            |root: &&Root<'a>| (root.is_served() && (is_named || root.table.is_partial), root.size(), root.is_served());
        let largest_served = roots.iter().rev().filter(|root| root.is_served()).max_by_key(|root| root.size());
        let unserved = roots.iter().rev().filter(|root| !root.is_served());
        let Some(best) = unserved.chain(largest_served).max_by_key(rank).map(|root| root.router) else {
            return Vec::new();
        };
        let package = |router: &Router<'a>| self.cx.project.package_of(&router.site.module.path);
        let is_beside = |router: &Router<'a>| router.serving.get() == Serving::BesideOthers;
        let is_part = |it: &&'a Router<'a>| {
            ptr::eq(*it, best) || is_beside(best) && is_beside(it) && package(it) == package(best)
        };
        roots.iter().map(|root| root.router).filter(is_part).collect()
    }

    /// Reports every route that was registered somewhere and is not among those `accounted` for.
    fn report_unserved(&self, chosen: &[&'a Router<'a>], mut accounted: FxHashSet<(usize, u32)>) {
        self.cx.withholding_gaps(|| {
            for dropped in self.routers.dropped.take() {
                accounted.extend(Table::of(self.cx, dropped, 0..0).routes().map(|row| row.entry.site.key()));
            }
        });
        let mut roots = self.roots();
        roots.retain(|root| !includes(chosen, root.router));
        roots.sort_by_cached_key(|root| std::cmp::Reverse(root.size()));
        for root in roots {
            let missing = root.table.routes().filter(|row| accounted.insert(row.entry.site.key())).count();
            if missing > 0 {
                let routes = counted(missing, "route");
                let reason =
                    format!("this app, with {routes}, is left out: it is not mounted on the one that is documented");
                self.cx.gap(root.router.site, reason);
            }
        }
        for router in self.routers.all.borrow().iter() {
            for (_, item) in router.items.borrow().iter() {
                if let Item::Entry(_, entry) = item
                    && !entry.is_middleware
                    && accounted.insert(entry.site.key())
                {
                    self.cx.gap(
                        entry.site,
                        "this route is left out: it is not yet registered when its app is mounted or served",
                    );
                }
            }
        }
    }
}
