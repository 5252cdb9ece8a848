//! Turns a table into endpoints, by running for each route the handlers that its framework would.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::api::{Endpoint, METHODS};
use super::errors::{Errors, signature};
use super::framework::Stage;
use super::guards::{self, Fate};
use super::path::{self, Segment};
use super::progress::{Progress, Step};
use super::table::Row;
use crate::eval::Value;
use crate::exchange::{Handover, Place, Reply, Route, Tracer, has_code};

/// What a route for every method is documented for.
const COMMON_METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

pub(super) fn endpoints<'a>(cx: &Tracer<'a>, rows: &[Row<'a>]) -> Vec<Endpoint<'a>> {
    let mut runner =
        Runner { cx, earlier: FxHashMap::default(), steps: FxHashMap::default(), errors: Errors::default() };
    let mut endpoints = Vec::new();
    let routes = rows.iter().enumerate().filter(|(_, row)| !row.entry.is_middleware);
    let last_of_its_kind: FxHashMap<_, _> =
        routes.map(|(index, it)| ((it.entry.method, it.path.rest), index)).collect();
    for (index, row) in rows.iter().enumerate() {
        let (entry, segments) = (&row.entry, row.path.rest);
        let mut passes_on = entry.is_middleware;
        if !entry.is_middleware {
            let methods: Vec<_> = METHODS
                .into_iter()
                .filter(|it| entry.method.map_or(COMMON_METHODS.contains(it), |own| own == *it))
                .collect();
            if methods.is_empty() {
                cx.gap(entry.site, "this route is left out: OpenAPI 3.1 has no place for its method");
            }
            let is_repeated = last_of_its_kind[&(entry.method, segments)] != index;
            for (method, variant) in
                methods.into_iter().flat_map(|method| path::variants(segments).map(move |it| (method, it)))
            {
                match runner.endpoint(row, method, variant, is_repeated) {
                    Outcome::Endpoint(endpoint) => endpoints.push(*endpoint),
                    Outcome::PassesOn => passes_on = true,
                    Outcome::LeftOut => {}
                }
            }
        }
        runner.earlier.entry(literal_prefix(segments).collect()).or_default().push(Earlier { index, row, passes_on });
    }
    endpoints
}

fn literal_prefix<'a>(path: &[Segment<'a>]) -> impl Iterator<Item = &'a str> {
    path.iter().map_while(|segment| if let Segment::Literal(text) = segment { Some(*text) } else { None })
}

#[derive(Clone, Copy)]
struct Earlier<'t, 'a> {
    index: usize,
    row: &'t Row<'a>,
    passes_on: bool,
}

enum Outcome<'a> {
    Endpoint(Box<Endpoint<'a>>),
    /// It is middleware, though it was not added as such.
    PassesOn,
    LeftOut,
}

struct Runner<'t, 'a> {
    cx: &'t Tracer<'a>,
    /// The rows so far, by the literal segments that their paths begin with.
    earlier: FxHashMap<Vec<&'a str>, Vec<Earlier<'t, 'a>>>,
    /// By the identities of the middleware and of the error handler.
    steps: FxHashMap<(usize, Option<usize>), Vec<Rc<Step<'a>>>>,
    errors: Errors<'a>,
}

impl<'t, 'a> Runner<'t, 'a> {
    /// `is_repeated` says that a later row has the same method and path.
    fn endpoint(
        &mut self,
        row: &Row<'a>,
        method: &'static str,
        path: &[Segment<'a>],
        is_repeated: bool,
    ) -> Outcome<'a> {
        let (cx, entry) = (self.cx, &row.entry);
        let Some((&handler, own)) = entry.handlers.split_last() else { return Outcome::PassesOn };
        let below = |depth: usize| cx.text(&path::write(path.get(depth..).unwrap_or_default(), ":", ""));
        let route = Route {
            method: cx.text(&method.to_uppercase()),
            path: below(0),
            local_path: below(row.around.prefix.length()),
            settings: (!entry.settings.is_nullish()).then(|| (entry.settings, signature(entry.settings))),
        };
        let earlier = self.matching(method, path);
        let mut progress = Progress::new(row, method, path);
        for source in earlier.iter().filter(|it| it.passes_on).map(|it| it.row) {
            let route = Route { local_path: below(source.path.length().saturating_sub(1)), ..route };
            source.entry.handlers.iter().for_each(|it| self.pass(&mut progress, *it, source, route, true));
        }
        row.around.hooks.iter().chain(entry.shared).for_each(|it| self.pass(&mut progress, *it, row, route, true));
        own.iter().for_each(|it| self.pass(&mut progress, *it, row, route, false));

        let handover = Handover { reads: progress.endpoint.reads.clone(), services: progress.services.clone() };
        let step = self.step(handler, Stage::Handler, row, route, &handover);
        let answers = step.replies.iter().any(|reply| reply.status.is_none_or(|status| status < 400));
        let is_wildcard = path.iter().any(|segment| matches!(segment, Segment::Wildcard(_)));
        let only_passes_on =
            step.trace.continues && (entry.method.is_none() || step.replies.is_empty() && own.is_empty());
        if only_passes_on && !answers || step.trace.continues && (is_wildcard || is_repeated) || is_repeated && !answers
        {
            return Outcome::PassesOn;
        }
        if is_wildcard && !progress.name_wildcard(path, &step, cx) {
            cx.gap(entry.site, format!("the wildcard route {} is left out: OpenAPI has no such paths", name(row)));
            return Outcome::LeftOut;
        }
        if entry.method.is_none() && !is_meant_for(method, &step, entry.picks_methods)
            || self.is_shadowed(row, path, &earlier)
        {
            return Outcome::LeftOut;
        }
        Outcome::Endpoint(Box::new(progress.finish(step, is_lost(handler))))
    }

    /// Reports a route that an earlier one always matches first, and says whether it is an exact repeat.
    fn is_shadowed(&self, row: &Row<'a>, path: &[Segment<'a>], earlier: &[Earlier<'t, 'a>]) -> bool {
        let first = earlier.iter().find(|it| !it.passes_on && !it.row.entry.is_conditional);
        let Some(first) = first.map(|it| it.row).filter(|_| row.around.framework.matches_in_order()) else {
            return false;
        };
        let is_repeat = path::covers(path, first.path.rest);
        if first.entry.site.key() != row.entry.site.key() && (row.entry.method.is_some() || !is_repeat) {
            let (name, other) = (name(row), path::write(first.path.rest, ":", ""));
            self.cx.gap(
                row.entry.site,
                format!("{name} is never reached: {other} is registered earlier and matches first"),
            );
        }
        is_repeat
    }

    /// The earlier rows that every request for this route passes, in order.
    fn matching(&self, method: &str, route: &[Segment<'a>]) -> Vec<Earlier<'t, 'a>> {
        let prefix: Vec<_> = literal_prefix(route).collect();
        let candidates = (0..=prefix.len()).filter_map(|length| self.earlier.get(&prefix[..length])).flatten();
        let applies = |it: &&Earlier<'t, 'a>| {
            it.row.entry.method.is_none_or(|own| own == method)
                && path::variants(it.row.path.rest).any(|it| path::covers(it, route))
        };
        let mut found: Vec<_> = candidates.filter(applies).copied().collect();
        found.sort_by_key(|it| it.index);
        found
    }

    /// Takes a request through `middleware`, which `source` has added.
    fn pass(
        &mut self,
        progress: &mut Progress<'a>,
        middleware: Value<'a>,
        source: &Row<'a>,
        route: Route<'a>,
        is_shared: bool,
    ) {
        let cx = self.cx;
        if is_lost(middleware) {
            let reason = cx.explain(middleware);
            cx.gap(source.entry.site, format!("what a middleware here validates or guards is left out: {reason}"));
            progress.endpoint.may_read_more = true;
        }
        let key = middleware.identity().map(|identity| (identity, source.around.on_error.and_then(Value::identity)));
        let known = key.and_then(|key| self.steps.get(&key)?.iter().find(|step| step.trace.holds_for(cx, route)));
        let step = known.cloned().unwrap_or_else(|| {
            let step = Rc::new(self.step(middleware, Stage::Middleware, source, route, &Handover::default()));
            key.into_iter().for_each(|key| self.steps.entry(key).or_default().push(Rc::clone(&step)));
            step
        });
        // A route that only sometimes passes requests on picks those that it answers by its own parameters.
        let dispatches = !source.entry.is_middleware
            && source.entry.site.key() != progress.endpoint.site.key()
            && step.trace.reads.iter().any(|read| read.place == Place::Path && read.name.is_some());
        let is_conditional = dispatches || source.entry.is_conditional && !progress.endpoint.is_conditional;
        progress.add(middleware, &step, is_shared, is_conditional);
    }

    fn step(
        &mut self,
        handler: Value<'a>,
        stage: Stage,
        row: &Row<'a>,
        route: Route<'a>,
        earlier: &Handover<'a>,
    ) -> Step<'a> {
        let (cx, site) = (self.cx, row.entry.site);
        let mut run = |probe| {
            let trace =
                cx.trace(route, probe, earlier.clone(), site, || row.around.framework.run(handler, stage, site));
            let replies = self.errors.replies(cx, &trace, row, route);
            let succeeds = |reply: &Reply<'a>| reply.status.is_none_or(|status| status < 300);
            let fate = Fate {
                may_pass: trace.continues || stage == Stage::Handler && trace.replies.iter().any(succeeds),
                may_be_refused: replies.iter().any(|reply| matches!(reply.status, Some(401 | 403)))
                    || trace.thrown.iter().any(|error| has_code(*error, 401) || has_code(*error, 403)),
            };
            (trace, replies, fate)
        };
        let (mut trace, replies, usual) = run(None);
        // A handler has other reasons than who the caller is to want a key or a token.
        let is_candidate = stage == Stage::Middleware || replies.iter().any(|reply| reply.status == Some(401));
        let verdict = (is_candidate && !trace.credentials.is_empty()).then(|| {
            guards::judge(&trace.credentials, usual, |sent, probe| {
                let (probed, _, fate) = run(Some((sent, probe)));
                trace.answers.extend(probed.answers);
                fate
            })
        });
        Step { trace, replies, verdict }
    }
}

/// Whether a handler for every method has anything to do for this one.
fn is_meant_for(method: &str, step: &Step<'_>, picks_methods: bool) -> bool {
    let answers = step.replies.iter().any(|reply| reply.status.is_none_or(|status| status < 400));
    let succeeds = step.replies.iter().any(|reply| reply.status.is_some_and(|status| status < 300));
    match step.trace.asks_for_method() {
        true if picks_methods => succeeds || !step.answers_with(405) && (answers || step.trace.may_read_more),
        true => answers || !step.answers_with(405),
        false if picks_methods => {
            method == if step.trace.reads.iter().any(|read| read.place.is_body()) { "post" } else { "get" }
        }
        false => true,
    }
}

fn name(row: &Row<'_>) -> String {
    format!("{} {}", row.entry.method.unwrap_or("all").to_uppercase(), path::write(row.path.rest, ":", ""))
}

/// Whether a handler is the project's own and yet could not be evaluated.
pub fn is_lost(handler: Value<'_>) -> bool {
    match handler {
        Value::Foreign(foreign) => foreign.package.starts_with(['.', '/']),
        other => matches!(other, Value::Unknown | Value::Typed(_)),
    }
}
