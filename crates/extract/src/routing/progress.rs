//! Puts an endpoint together from what each function on its route does.

use rustc_hash::FxHashSet;

use super::api::{Endpoint, Guard};
use super::guards::{Admission, Verdict};
use super::path::{self, Segment};
use super::rights;
use super::table::Row;
use crate::eval::Value;
use crate::exchange::{BodyFormat, Evidence, Place, Read, Reply, Trace, Tracer};

/// What one function does with the requests of a route.
pub(super) struct Step<'a> {
    pub trace: Trace<'a>,
    /// With those for the errors that it throws.
    pub replies: Vec<Reply<'a>>,
    /// Absent when it reads no credential.
    pub verdict: Option<Verdict<'a>>,
}

impl Step<'_> {
    /// Whether middleware that is called `name` turns callers away for who they are. A 403 or a redirect has other
    /// causes too, so these count only where a name says so.
    fn challenges(&self, name: Option<&str>) -> bool {
        const WHO: &[&str] =
            &["auth", "login", "logged", "signed", "session", "user", "admin", "role", "perm", "protect", "jwt"];
        let redirects = self.replies.iter().any(|reply| matches!(reply.status, Some(301..=308)));
        let leads_to_login =
            || self.trace.functions.iter().any(|it| rights::mentions(it.source(), &["login", "signin", "sign-in"]));
        let is_named_so = || name.is_some_and(|name| rights::mentions(name, WHO) && !rights::mentions(name, &["srf"]));
        self.answers_with(401)
            || self.trace.challenges
            || self.answers_with(403) && is_named_so()
            || redirects && self.trace.continues && (is_named_so() || leads_to_login())
    }

    pub fn answers_with(&self, status: u16) -> bool {
        self.replies.iter().any(|reply| reply.status == Some(status))
    }
}

/// A route, as far as its middleware has been run.
pub(super) struct Progress<'a> {
    pub endpoint: Endpoint<'a>,
    admission: Admission<'a>,
    pub services: Vec<(&'a str, Value<'a>)>,
    body_formats: Vec<BodyFormat>,
}

impl<'a> Progress<'a> {
    pub fn new(row: &Row<'a>, method: &'static str, path: &[Segment<'a>]) -> Self {
        let endpoint = Endpoint {
            method,
            path: path::write(path, "{", "}"),
            parameters: path::parameters(path),
            site: row.entry.site,
            functions: Vec::new(),
            comment: row.entry.comment,
            is_conditional: row.entry.is_conditional,
            declared: Vec::from_iter(row.around.security),
            reads: Vec::new(),
            demands: Vec::new(),
            may_read_more: false,
            replies: Vec::new(),
            has_all_replies: false,
            credentials: Vec::new(),
            has_unknown_credential: false,
            guards: Vec::new(),
        };
        Self { endpoint, admission: Admission::default(), services: Vec::new(), body_formats: Vec::new() }
    }

    pub fn add(&mut self, middleware: Value<'a>, step: &Step<'a>, is_shared: bool, is_conditional: bool) {
        let (endpoint, trace) = (&mut self.endpoint, &step.trace);
        let (name, mut asks_for_more) = (rights::name(middleware), false);
        match &step.verdict {
            Some(verdict) => self.admission.add(&trace.credentials, verdict, is_conditional),
            None if step.challenges(name.as_deref()) && !is_conditional => {
                asks_for_more = self.admission.challenge() && step.answers_with(401)
            }
            None => {}
        }
        if let Some(name) = name
            && (step.answers_with(401) || step.answers_with(403) || matches!(step.verdict, Some(Verdict::Required(_))))
            && endpoint.guards.iter().all(|guard| guard.name != name)
        {
            endpoint.guards.push(Guard { is_telling: asks_for_more || name.ends_with(')'), name });
        }
        // What shared middleware merely glances at, or answers by itself, says little about this route.
        let is_answer = |reply: &&Reply<'a>| reply.status.is_some_and(|it| it >= 400) || !is_shared && !trace.continues;
        endpoint.replies.extend(step.replies.iter().filter(is_answer));
        let is_input = |read: &&Read<'a>| match read.name {
            _ if read.evidence == Evidence::Validator => true,
            Some(name) => !is_shared || trace.demands.contains(&(read.place, name)),
            None => !is_shared && (read.place != Place::Json || read.evidence > Evidence::Use),
        };
        endpoint.reads.extend(trace.reads.iter().filter(is_input));
        endpoint.demands.extend(trace.demands.iter().filter(|_| !is_conditional));
        endpoint.declared.extend(&trace.declared);
        endpoint.functions.extend(&trace.functions);
        self.services.extend(&trace.services);
        self.body_formats.extend(&trace.body_formats);
    }

    /// Makes a parameter of the `*` that ends `path`, if the handler takes it for one. Any other is a fallback.
    pub fn name_wildcard(&mut self, path: &[Segment<'a>], handler: &Step<'a>, cx: &Tracer<'a>) -> bool {
        let endpoint = &mut self.endpoint;
        let Some((Segment::Wildcard("*"), start @ [_, ..])) = path.split_last() else { return false };
        let in_path = handler.trace.reads.iter().chain(&endpoint.reads).filter(|read| read.place == Place::Path);
        let mut names = in_path.flat_map(|read| match (read.name, cx.resolved(read.schema).fields()) {
            (None, Some(fields)) => fields.iter().map(|field| field.name).collect(),
            (name, _) => Vec::from_iter(name),
        });
        let is_new = |name: &&str| endpoint.parameters.iter().all(|(known, _)| known != name);
        let Some(name) = names.find(is_new).filter(|_| !start.iter().any(|it| matches!(it, Segment::Wildcard(_))))
        else {
            return false;
        };
        let name = if matches!(name, "*" | "0") { "wildcard" } else { name };
        let path = [start, &[Segment::Parameter { name, pattern: Some(".+"), is_optional: false }]].concat();
        (endpoint.path, endpoint.parameters) = (path::write(&path, "{", "}"), path::parameters(&path));
        true
    }

    pub fn finish(mut self, handler: Step<'a>, is_lost: bool) -> Endpoint<'a> {
        let Step { trace, replies, verdict } = handler;
        match verdict {
            Some(verdict) => self.admission.add(&trace.credentials, &verdict, false),
            None if trace.challenges => _ = self.admission.challenge(),
            None => {}
        }
        let mut endpoint = self.endpoint;
        endpoint.credentials = self.admission.ways_in();
        endpoint.has_unknown_credential = self.admission.has_unknown_credential();
        endpoint.has_all_replies = trace.has_all_replies;
        endpoint.may_read_more |= trace.may_read_more || is_lost;
        endpoint.reads.extend(trace.reads);
        endpoint.demands.extend(trace.demands);
        endpoint.declared.extend(trace.declared);
        endpoint.functions.extend(trace.functions);
        endpoint.replies.splice(..0, replies);
        let mut seen = FxHashSet::default();
        endpoint.replies.retain(|it| {
            seen.insert((it.status, it.site.key(), it.content.map(|(_, schema)| std::ptr::from_ref(schema))))
        });
        endpoint.replies.shrink_to_fit();
        if let Some(format) = self.body_formats.into_iter().chain(trace.body_formats).max() {
            let places = endpoint.reads.iter_mut().map(|read| &mut read.place);
            let places = places.chain(endpoint.demands.iter_mut().map(|(place, _)| place));
            places.filter(|place| **place == Place::Json).for_each(|place| *place = format.place());
        }
        endpoint
    }
}
