//! Turns a table of entries into endpoints, by running for each route the handlers that Hono would.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::app::Entry;
use super::middleware;
use super::path::{self, Segment};
use super::{Part, guards, is_hono};
use crate::eval::{Call, Evaluator, Site, Value};
use crate::libraries::exchange::{self, Credential, Evidence, Handover, Place, Read, Reply, Route, TEXT, Trace};
use crate::libraries::{Endpoint, Native};
use crate::openapi::METHODS;
use crate::schema::Schema;

/// What `app.all` is documented for.
const COMMON_METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

/// Guards that each take several credentials multiply the sets of them.
const MAX_WAYS_IN: usize = 64;

pub(super) fn endpoints<'a>(ev: &Evaluator<'a>, entries: &[Entry<'a>]) -> Vec<Endpoint<'a>> {
    let mut table =
        Table { ev, earlier: FxHashMap::default(), traces: FxHashMap::default(), errors: FxHashMap::default() };
    let mut endpoints = Vec::new();
    let routes = entries.iter().enumerate().filter(|(_, entry)| !entry.is_middleware);
    let last_of_its_kind: FxHashMap<_, _> = routes.map(|(index, entry)| ((entry.method, entry.path), index)).collect();
    for (index, entry) in entries.iter().enumerate() {
        let segments = ev.slice(&path::segments(entry.path));
        let mut passes_on = entry.is_middleware;
        if !entry.is_middleware {
            let methods: Vec<_> = METHODS
                .into_iter()
                .filter(|it| entry.method.map_or(COMMON_METHODS.contains(it), |own| own == *it))
                .collect();
            if methods.is_empty() {
                ev.gap(entry.site, "this route is left out: OpenAPI 3.1 has no place for its method");
            }
            for (method, variant) in
                methods.into_iter().flat_map(|method| path::variants(segments).map(move |it| (method, it)))
            {
                let is_repeated = last_of_its_kind[&(entry.method, entry.path)] != index;
                match table.endpoint(entry, method, variant, is_repeated) {
                    Outcome::Endpoint(endpoint) => endpoints.push(*endpoint),
                    Outcome::PassesOn => passes_on = true,
                    Outcome::LeftOut => {}
                }
            }
        }
        table.earlier.entry(literal_prefix(segments).collect()).or_default().push(Earlier {
            index,
            entry: *entry,
            segments,
            passes_on,
        });
    }
    endpoints
}

fn literal_prefix<'a>(path: &[Segment<'a>]) -> impl Iterator<Item = &'a str> {
    path.iter().map_while(|segment| if let Segment::Literal(text) = segment { Some(*text) } else { None })
}

#[derive(Clone, Copy)]
struct Earlier<'a> {
    index: usize,
    entry: Entry<'a>,
    segments: &'a [Segment<'a>],
    passes_on: bool,
}

enum Outcome<'a> {
    Endpoint(Box<Endpoint<'a>>),
    /// It is middleware, though it was not added by `use`.
    PassesOn,
    LeftOut,
}

struct Table<'e, 'a> {
    ev: &'e Evaluator<'a>,
    /// The entries so far, by the literal segments that their paths begin with.
    earlier: FxHashMap<Vec<&'a str>, Vec<Earlier<'a>>>,
    /// By the middleware's identity, and whether the request is anonymous.
    traces: FxHashMap<(usize, bool), Vec<Rc<Trace<'a>>>>,
    /// By the error handler's identity and the error's signature.
    errors: FxHashMap<(Option<usize>, u64), Vec<Reply<'a>>>,
}

impl<'a> Table<'_, 'a> {
    /// `is_repeated` says that a later entry has the same method and path.
    fn endpoint(
        &mut self,
        entry: &Entry<'a>,
        method: &'static str,
        segments: &[Segment<'a>],
        is_repeated: bool,
    ) -> Outcome<'a> {
        let ev = self.ev;
        let Some((&handler, own)) = entry.handlers.split_last() else { return Outcome::PassesOn };
        let route = Route {
            method: ev.text(&method.to_uppercase()),
            path: ev.text(&path::write(segments, ":", "")),
            is_anonymous: false,
        };
        let earlier = self.matching(method, segments);
        let mut endpoint = blank(entry, method, segments);

        let shared = earlier
            .iter()
            .filter(|it| it.passes_on)
            .flat_map(|it| it.entry.handlers.iter().map(move |h| (*h, &it.entry, true)));
        let mut is_secured = false;
        let (mut services, mut credentials, mut demands) = (Vec::new(), Vec::new(), Vec::new());
        for (middleware, source, is_shared) in shared.chain(own.iter().map(|middleware| (*middleware, entry, false))) {
            if is_lost(middleware) {
                let reason = ev.explain(middleware);
                ev.gap(source.site, format!("what a middleware here validates or guards is left out: {reason}"));
            }
            let trace = self.middleware_trace(middleware, route, source.site);
            let mut replies = self.replies(&trace, source, route);
            let refuses = |status| replies.iter().any(|reply| reply.status == Some(status));
            is_secured |= refuses(401) || refuses(403) && !trace.credentials.is_empty();
            if refuses(401) || refuses(403) {
                endpoint.guards.extend(guards::name(middleware).filter(|name| !endpoint.guards.contains(name)));
                if !source.is_conditional && !trace.credentials.is_empty() {
                    let anonymous = Route { is_anonymous: true, ..route };
                    let lets_by = self.middleware_trace(middleware, anonymous, source.site).continues;
                    demands.extend((trace.continues && !lets_by).then(|| trace.credentials.clone()));
                }
            }
            // What shared middleware merely glances at, or answers by itself, says little about this route.
            replies.retain(|reply| reply.status.is_some_and(|status| status >= 400) || !is_shared && !trace.continues);
            let is_glance = |read: &Read<'a>| is_shared || read.place == Place::Json && read.evidence == Evidence::Use;
            endpoint
                .reads
                .extend(trace.reads.iter().filter(|read| read.evidence == Evidence::Validator || !is_glance(read)));
            endpoint.replies.extend(replies);
            endpoint.declared.extend(&trace.declared);
            services.extend(&trace.services);
            credentials.extend(&trace.credentials);
        }

        let trace = run(ev, handler, route, Handover { reads: endpoint.reads.clone(), services }, entry.site);
        let replies = self.replies(&trace, entry, route);
        let answers = replies.iter().any(|reply| reply.status.is_none_or(|status| status < 400));
        let is_wildcard = segments.iter().any(|segment| matches!(segment, Segment::Wildcard(_)));
        if trace.continues && (!answers || is_wildcard || is_repeated) || is_repeated && !answers {
            return Outcome::PassesOn;
        }
        let name = format!("{} {}", entry.method.unwrap_or("all").to_uppercase(), entry.path);
        if is_wildcard {
            ev.gap(entry.site, format!("the wildcard route {name} is left out: OpenAPI has no such paths"));
            return Outcome::LeftOut;
        }
        if let Some(first) = earlier.iter().find(|it| !it.passes_on && !it.entry.is_conditional) {
            let is_repeat = path::covers(segments, first.segments);
            if first.entry.site.key() != entry.site.key() && (entry.method.is_some() || !is_repeat) {
                ev.gap(
                    entry.site,
                    format!("{name} is never reached: {} is registered earlier and matches first", first.entry.path),
                );
            }
            if is_repeat {
                return Outcome::LeftOut;
            }
        }
        is_secured |= !trace.credentials.is_empty() && replies.iter().any(|reply| reply.status == Some(401));
        if is_secured {
            credentials.extend(&trace.credentials);
            endpoint.credentials = ways_in(&credentials, &demands);
        }
        endpoint.has_all_replies = trace.is_complete;
        endpoint.reads.extend(trace.reads);
        endpoint.declared.extend(trace.declared);
        endpoint.replies.splice(..0, replies);
        Outcome::Endpoint(Box::new(endpoint))
    }

    /// The earlier entries that every request for this route passes, in order.
    fn matching(&self, method: &str, route: &[Segment<'a>]) -> Vec<Earlier<'a>> {
        let prefix: Vec<_> = literal_prefix(route).collect();
        let candidates = (0..=prefix.len()).filter_map(|length| self.earlier.get(&prefix[..length])).flatten();
        let applies = |it: &&Earlier<'a>| {
            it.entry.method.is_none_or(|own| own == method)
                && path::variants(it.segments).any(|it| path::covers(it, route))
        };
        let mut found: Vec<_> = candidates.filter(applies).copied().collect();
        found.sort_by_key(|it| it.index);
        found
    }

    fn middleware_trace(&mut self, middleware: Value<'a>, route: Route<'a>, site: Site<'a>) -> Rc<Trace<'a>> {
        let fresh = || Rc::new(run(self.ev, middleware, route, Handover::default(), site));
        let Some(identity) = middleware.identity() else { return fresh() };
        let known = self.traces.entry((identity, route.is_anonymous)).or_default();
        known.iter().find(|trace| trace.holds_for(self.ev, route)).cloned().unwrap_or_else(|| {
            let trace = fresh();
            known.push(Rc::clone(&trace));
            trace
        })
    }

    /// A handler's own replies, and those that the error handler makes of what it throws.
    fn replies(&mut self, trace: &Trace<'a>, entry: &Entry<'a>, route: Route<'a>) -> Vec<Reply<'a>> {
        let mut replies = trace.replies.clone();
        for &error in &trace.thrown {
            let mut signature = DefaultHasher::new();
            sign(error, &mut signature, 0);
            let key = (entry.on_error.and_then(Value::identity), signature.finish());
            replies.extend(&*self.errors.entry(key).or_insert_with(|| error_replies(self.ev, error, entry, route)));
        }
        replies
    }
}

/// The sets of credentials that let a caller in. Each of `demands` lists those of which one guard insists on any one.
fn ways_in<'a>(read: &[Credential<'a>], demands: &[Vec<Credential<'a>>]) -> Vec<Vec<Credential<'a>>> {
    if demands.len() < 2 {
        return read.iter().map(|credential| vec![*credential]).collect();
    }
    let mut ways = vec![Vec::new()];
    for demand in demands {
        let ways_with = |way: &Vec<Credential<'a>>| match way.iter().any(|it| demand.contains(it)) {
            true => vec![way.clone()],
            false => demand.iter().map(|credential| [&way[..], &[*credential]].concat()).collect(),
        };
        ways = ways.iter().flat_map(ways_with).take(MAX_WAYS_IN).collect();
    }
    ways
}

fn blank<'a>(entry: &Entry<'a>, method: &'static str, segments: &[Segment<'a>]) -> Endpoint<'a> {
    let parameters = segments.iter().filter_map(|segment| match *segment {
        Segment::Parameter { name, pattern, .. } => Some((name.to_owned(), pattern.map(path::anchored))),
        _ => None,
    });
    Endpoint {
        method,
        path: path::write(segments, "{", "}"),
        parameters: parameters.collect(),
        site: entry.site,
        comment: entry.comment,
        is_conditional: entry.is_conditional,
        declared: Vec::new(),
        reads: Vec::new(),
        replies: Vec::new(),
        has_all_replies: false,
        credentials: Vec::new(),
        guards: Vec::new(),
    }
}

fn run<'a>(
    ev: &Evaluator<'a>,
    handler: Value<'a>,
    route: Route<'a>,
    earlier: Handover<'a>,
    site: Site<'a>,
) -> Trace<'a> {
    let call = Call::at(site, [Part::Context.into(), Part::Next.into()]);
    exchange::trace(ev, route, earlier, site, || match handler {
        Value::Foreign(made)
            if is_hono(made) && made.package.starts_with("hono/") && !made.name.starts_with("upgrade") =>
        {
            ev.call(call.arg(1), &call)
        }
        // A package's wrapper, such as a tracer's, around the project's handler.
        Value::Foreign(made) if let Some([.., inner @ Value::Function(_)]) = made.args => ev.call(*inner, &call),
        // An endpoint class of `chanfana`.
        Value::Class(class) => {
            let instance = ev.typical_instance(class);
            middleware::declare(ev, ev.member(instance, "schema"), Value::Undefined, site);
            ev.call_method(instance, "handle", &call)
        }
        _ => ev.call(handler, &call),
    })
}

/// Hashes what an error handler may tell errors apart by. Thousands of `throw`s differ in their message alone.
fn sign(value: Value<'_>, hasher: &mut DefaultHasher, depth: usize) {
    std::mem::discriminant(&value).hash(hasher);
    match value {
        Value::Number(number) => number.to_bits().hash(hasher),
        Value::Bool(flag) => flag.hash(hasher),
        Value::Str(text) => text.hash(hasher),
        Value::Foreign(foreign) => foreign.name.hash(hasher),
        Value::Native(Native::Middleware(_)) => {}
        Value::Either(each) => each.iter().for_each(|it| sign(*it, hasher, depth)),
        Value::Object(object) if depth < 3 => {
            for (key, property) in object.properties.borrow().iter() {
                key.hash(hasher);
                sign(if *key == "message" { property.value.widened() } else { property.value }, hasher, depth + 1);
            }
            object.class.get().into_iter().chain(object.rest.get()).for_each(|it| sign(it, hasher, depth + 1));
        }
        other => other.identity().hash(hasher),
    }
}

fn error_replies<'a>(ev: &Evaluator<'a>, error: Value<'a>, entry: &Entry<'a>, route: Route<'a>) -> Vec<Reply<'a>> {
    let own = ["status", "statusCode"].into_iter().flat_map(|key| exchange::statuses(ev, ev.member(error, key), 0));
    let own: Vec<_> = own.filter(|status| status.is_some_and(|status| status >= 400)).collect();
    let with_own = |content| own.iter().map(|&status| Reply { status, content, site: entry.site }).collect();
    let Some(handler) = entry.on_error else {
        let is_http_exception = matches!(ev.member(error, "getResponse"), Value::Native(_) | Value::Function(_));
        return if is_http_exception { with_own(Some((TEXT, Schema::STRING))) } else { Vec::new() };
    };
    let call = Call::at(entry.site, [error, Part::Context.into()]);
    let mut replies = exchange::trace(ev, route, Handover::default(), entry.site, || ev.call(handler, &call)).replies;
    if replies.iter().any(|reply| own.contains(&reply.status)) {
        replies.retain(|reply| own.contains(&reply.status));
    } else if replies.iter().all(|reply| reply.status.is_none()) {
        return with_own(None);
    }
    // An error with no status of its own is a fault of the server, not an answer of this route.
    replies.retain(|reply| reply.status.is_some_and(|status| status != 500 || !own.is_empty()));
    replies
}

/// Whether a handler is the project's own and yet could not be evaluated.
fn is_lost(handler: Value<'_>) -> bool {
    match handler {
        Value::Foreign(foreign) => foreign.package.starts_with('.'),
        other => matches!(other, Value::Unknown | Value::Typed(_)),
    }
}
