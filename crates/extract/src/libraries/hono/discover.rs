//! Finds the app that a project serves, among all those that it builds.

use std::collections::BTreeSet;
use std::ops::Range;
use std::ptr;

use rustc_hash::FxHashSet;

use super::app::{App, Entry, Router, Serving};
use super::endpoints::endpoints;
use crate::Gap;
use crate::eval::{Call, Evaluator, Function, Module, Value};
use crate::libraries::Api;
use crate::project::{Role, Start};
use crate::report::counted;

pub fn discover<'a>(ev: &Evaluator<'a>, starts: &[Start]) -> Api<'a> {
    let (entries, others) = starts.split_at(starts.partition_point(|start| start.role != Role::Mention));
    let run = |start: &Start| {
        let module = ev.load(&start.path);
        if start.role == Role::Mention {
            ev.run(module)
        } else {
            ev.run_for_effect(Value::Module(module))
        }
        module
    };
    let served = || roots(ev).into_iter().filter(|root| root.serving.get() != Serving::NotSeen);

    let modules: Vec<_> = entries.iter().map(run).collect();
    for &module in &modules {
        App::of(ev.export(module, "default")).iter().for_each(|app| app.router.serve(Serving::Alone));
    }
    let mut trials = Vec::new();
    if served().next().is_none() || entries.len() > 1 {
        modules.iter().for_each(|module| call_exports(ev, module, |_| true, &mut trials));
    }
    // Files that the entry does not reach may still add to its app when they run, but nothing runs them.
    let reached: Vec<_> = served().map(|root| (root, root.entries.borrow().len())).collect();
    for module in others.iter().map(run).collect::<Vec<_>>() {
        let builds_app = |code: &str| ["Hono", ".route(", ".fetch"].iter().any(|sign| code.contains(sign));
        call_exports(ev, module, builds_app, &mut trials);
    }
    reached.iter().for_each(|(root, _)| root.is_mounted.set(false));

    let chosen = choose(roots(ev), starts);
    for trial in trials {
        let made = &ev.models.routers.borrow()[trial.routers];
        if chosen.is_empty() || chosen.iter().any(|root| made.iter().any(|it| ptr::eq(*it, *root))) {
            ev.report(trial.gaps);
        }
    }
    let mut api = Api::default();
    let mut table = Vec::new();
    for &root in &chosen {
        let all = root.entries.borrow().clone();
        let length = reached.iter().find(|(it, _)| ptr::eq(*it, root)).map_or(all.len(), |(_, length)| *length);
        let own: Vec<_> =
            all[..length].iter().map(|it| Entry { on_error: it.on_error.or(root.on_error.get()), ..*it }).collect();
        api.endpoints.extend(endpoints(ev, &own));
        api.declared.extend(root.declared.borrow().iter());
        api.site.get_or_insert(root.site);
        table.extend(own);
    }
    report_unserved(ev, &chosen, &table);
    api
}

/// A call that the source does not show. Its gaps come from its unknown arguments, and count only if it made the app.
struct Trial {
    /// The indexes of the routers that it made.
    routers: Range<usize>,
    gaps: BTreeSet<Gap>,
}

/// The apps that have routes and are mounted on no other.
fn roots<'a>(ev: &Evaluator<'a>) -> Vec<&'a Router<'a>> {
    let routers = ev.models.routers.borrow();
    routers.iter().copied().filter(|router| !router.is_mounted.get() && !router.routes().is_empty()).collect()
}

/// Calls what a module exports for something else to call: factories, `start` functions, a worker's `fetch`.
fn call_exports<'a>(
    ev: &Evaluator<'a>,
    module: &'a Module<'a>,
    is_promising: impl Fn(&str) -> bool,
    trials: &mut Vec<Trial>,
) {
    let call = |function: &'a Function<'a>, target: &dyn Fn(&Call<'a>) -> Value<'a>| {
        let site = function.site();
        if !ev.was_entered(function) && is_promising(site.span.source_text(site.module.program.source_text)) {
            ev.apart(site, || ev.in_doubt(|| target(&Call::at(site, function.unknown_arguments()))));
        }
    };
    let mut exports = ev.own_exports(module);
    let mut opened = FxHashSet::default();
    while let Some(export) = exports.pop() {
        let first = ev.models.routers.borrow().len();
        let gaps = ev.withholding_gaps(|| match export {
            Value::Function(function) => call(function, &|call| ev.call(export, call)),
            Value::Object(_) if let Value::Function(fetch) = ev.option(export, "fetch") => {
                call(fetch, &|call| ev.call_method(export, "fetch", call));
            }
            Value::Class(class) if super::is_mentioned(class.source()) => {
                let instance = ev.typical_instance(class);
                for (name, method, is_static) in class.functions() {
                    call(method, &|call| ev.call_method(if is_static { export } else { instance }, name, call));
                }
            }
            Value::Namespace(scope) if opened.insert(ptr::from_ref(scope)) => {
                exports.extend(ev.entries(export).0.into_iter().map(|(_, property)| property.value));
            }
            _ => {}
        });
        trials.push(Trial { routers: first..ev.models.routers.borrow().len(), gaps });
    }
}

/// The largest app, unless a smaller one is plainly the one that is served.
fn choose<'a>(roots: Vec<&'a Router<'a>>, starts: &[Start]) -> Vec<&'a Router<'a>> {
    let is_named = starts.iter().any(|start| start.role == Role::Named);
    let rank = |root: &&'a Router<'a>| {
        let is_served = root.serving.get() != Serving::NotSeen;
        // A larger app beside a served one that lost a child is probably that child, without its prefix.
        (is_served && (is_named || root.has_lost_child.get()), root.routes().len(), is_served)
    };
    let largest_served = roots
        .iter()
        .copied()
        .rev()
        .filter(|it| it.serving.get() != Serving::NotSeen)
        .max_by_key(|it| it.routes().len());
    let unserved = roots.iter().copied().rev().filter(|it| it.serving.get() == Serving::NotSeen);
    match unserved.chain(largest_served).max_by_key(rank) {
        Some(best) if best.serving.get() == Serving::BesideOthers => {
            roots.into_iter().filter(|root| root.serving.get() == Serving::BesideOthers).collect()
        }
        best => best.into_iter().collect(),
    }
}

/// Reports every route that was registered somewhere and is not in `table`.
fn report_unserved<'a>(ev: &Evaluator<'a>, chosen: &[&'a Router<'a>], table: &[Entry<'a>]) {
    let mut accounted: FxHashSet<_> = table.iter().map(|entry| entry.site.key()).collect();
    let mut roots = roots(ev);
    roots.retain(|root| !chosen.iter().any(|it| ptr::eq(*it, *root)));
    roots.sort_by_cached_key(|root| std::cmp::Reverse(root.routes().len()));
    for root in roots {
        let missing = root.routes().iter().filter(|route| accounted.insert(route.site.key())).count();
        if missing > 0 {
            let routes = counted(missing, "route");
            ev.gap(
                root.site,
                format!("this app, with {routes}, is left out: it is not mounted on the one that is documented"),
            );
        }
    }
    for router in ev.models.routers.borrow().iter() {
        for route in router.routes().iter().filter(|route| accounted.insert(route.site.key())) {
            ev.gap(route.site, "this route is left out: it is not yet registered when its app is mounted or served");
        }
    }
}
