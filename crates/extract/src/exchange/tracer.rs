//! The evaluator, with the request that it is serving.

use std::cell::{RefCell, RefMut};
use std::ops::Deref;

use super::credential::{self, Credential, Sent};
use super::reply::has_code;
use super::route::{Fact, Route, Test};
use super::trace::{Evidence, Handover, Place, Read, Reply, Trace};
use crate::eval::schema::Schema;
use crate::eval::{Answer, Evaluator, Observer, Probe, Reach, Registry, Site, Value};

pub struct Tracer<'a> {
    ev: &'a Evaluator<'a>,
    pub(super) current: RefCell<Exchange<'a>>,
    pub(super) inputs: Registry<&'a super::input::Input<'a>>,
    pub(super) facts: Registry<Fact>,
}

/// The request that is being served.
#[derive(Default)]
pub(super) struct Exchange<'a> {
    route: Route<'a>,
    sent: Sent<'a>,
    earlier: Handover<'a>,
    pub trace: Trace<'a>,
    /// A status set for the next response.
    pub status: Option<Preset<'a>>,
    /// A media type set for the next response.
    pub media_type: Option<&'a str>,
    pub has_answered: bool,
    /// The function that first read the `Authorization` header.
    authorization_reader: Option<Site<'a>>,
    /// How far the answer had got when each of the enclosing branches was entered.
    checkpoints: Vec<(Option<Preset<'a>>, usize)>,
}

#[derive(Clone, Copy)]
pub(super) struct Preset<'a> {
    pub status: Value<'a>,
    pub doubt: u32,
    pub site: Site<'a>,
}

impl<'a> Deref for Tracer<'a> {
    type Target = Evaluator<'a>;

    fn deref(&self) -> &Evaluator<'a> {
        self.ev
    }
}

impl<'a> Tracer<'a> {
    pub fn new(ev: &'a Evaluator<'a>) -> Self {
        Self { ev, current: RefCell::default(), inputs: Registry::default(), facts: Registry::default() }
    }

    /// Records what `handler` does with a request for `route`. A probe says which credentials the request has.
    pub fn trace(
        &self,
        route: Route<'a>,
        probe: Option<(Sent<'a>, Probe)>,
        earlier: Handover<'a>,
        site: Site<'a>,
        handler: impl FnOnce() -> Value<'a>,
    ) -> Trace<'a> {
        let sent = probe.map(|(sent, _)| sent).unwrap_or_default();
        self.current.replace(Exchange { route, sent, earlier, ..Exchange::default() });
        let mut result = Value::Unknown;
        let thrown = self.serve(site, probe.map(|(_, probe)| probe), || {
            result = handler();
            if !self.current.borrow().trace.declared.is_empty() {
                self.keep_leftovers();
            }
            self.recording().may_read_more |= self.is_spent();
        });
        self.inputs.clear();
        self.facts.clear();
        let Exchange { mut trace, authorization_reader, .. } = self.current.take();
        if let Some(reader) = authorization_reader {
            let at = trace.credentials.iter().position(|it| *it == Credential::AUTHORIZATION).unwrap_or_default();
            trace.credentials.splice(at..=at, credential::schemes(reader, &trace.functions));
        }
        let has_all_replies = result.alternatives().iter().all(|it| matches!(it, Value::Response));
        Trace { thrown, has_all_replies, ..trace }
    }

    /// The trace so far, to add to. It must be let go before anything is evaluated.
    pub fn recording(&self) -> RefMut<'_, Trace<'a>> {
        self.effect();
        RefMut::map(self.current.borrow_mut(), |exchange| &mut exchange.trace)
    }

    /// Notes that the request may go on to the next handler.
    pub fn pass_on(&self) {
        self.recording().continues |= !self.is_unwinding();
    }

    /// Whether the request is sure to have been answered, or to have failed.
    pub fn has_ended(&self) -> bool {
        self.current.borrow().has_answered || self.is_unwinding()
    }

    /// The request's method, for code that picks a handler by it.
    pub(super) fn request_method(&self) -> &'a str {
        let method = self.current.borrow().route.method;
        self.decide(Fact::Method, Test::Equals(method));
        method
    }

    /// What the route tells its guards about itself.
    pub fn route_settings(&self) -> Value<'a> {
        let (settings, signature) = self.current.borrow().route.settings.unwrap_or((Value::Undefined, 0));
        self.decide(Fact::Settings, Test::HasSignature(signature));
        settings
    }

    pub fn decide(&self, fact: Fact, test: Test<'a>) -> Option<bool> {
        self.effect();
        let mut exchange = self.current.borrow_mut();
        let answer = exchange.route.answer(self, fact, test);
        exchange.trace.answers.push((fact, test, answer));
        answer
    }

    /// Notes that `credential` is looked at, and says whether the request may have it.
    pub fn present_credential(&self, credential: Credential<'a>, site: Site<'a>) -> bool {
        self.effect();
        let mut exchange = self.current.borrow_mut();
        if !exchange.trace.credentials.iter().any(|known| known.shares_place_with(credential)) {
            exchange.trace.credentials.push(credential);
            if credential == Credential::AUTHORIZATION {
                exchange.authorization_reader = Some(self.running().unwrap_or(site));
            }
        }
        exchange.sent.includes(credential)
    }

    /// What a package's guard does: answers 401 unless the caller has one of `credentials`, or with none listed, some
    /// credential that is not known. Says whether the request may get through.
    pub fn authenticate(&self, credentials: &[Credential<'a>], site: Site<'a>) -> bool {
        let sent = credentials.iter().filter(|credential| self.present_credential(**credential, site)).count();
        let mut trace = self.recording();
        trace.challenges = true;
        trace.replies.push(Reply { status: Some(401), content: None, site });
        credentials.is_empty() || sent > 0
    }

    /// The schema that the whole of `place` has been validated with, here or by earlier middleware.
    pub fn validated(&self, place: Place) -> Option<&'a Schema<'a>> {
        let exchange = self.current.borrow();
        let mut reads = exchange.earlier.reads.iter().chain(&exchange.trace.reads);
        let is_it = |it: &&Read<'a>| it.place == place && it.name.is_none() && it.evidence == Evidence::Validator;
        reads.rfind(is_it).map(|read| read.schema)
    }

    /// Leaves `value` for later handlers if it is there to be called. Data is not kept: any handler may replace it.
    pub fn provide(&self, name: &'a str, value: Value<'a>) {
        let is_service = matches!(value, Value::Object(object) if matches!(object.class.get(), Some(Value::Class(_))) || {
            let properties = object.properties.borrow();
            !properties.is_empty() && properties.values().all(|it| matches!(it.value, Value::Function(_)))
        });
        let is_function = matches!(value, Value::Function(function) if !function.holds_request());
        if is_service || is_function {
            self.keep_leftovers();
        }
        self.recording().services.push((name, if is_service || is_function { value } else { Value::Unknown }));
    }

    /// What was last given to [`Self::provide`] as `name`.
    pub fn service(&self, name: &str) -> Value<'a> {
        let exchange = self.current.borrow();
        let mut services = exchange.earlier.services.iter().chain(&exchange.trace.services);
        services.rfind(|(own, _)| *own == name).map_or(Value::Unknown, |(_, service)| *service)
    }

    /// Notes that code which cannot be seen is given `arguments`.
    pub fn hand_to_unseen_code(&self, arguments: &[Value<'a>]) {
        let holds_request = |it: &Value<'a>| matches!(it, Value::Native(it) if it.reach(true) == Reach::Framework);
        if self.now().serving && arguments.iter().any(holds_request) {
            self.recording().may_read_more = true;
        }
    }
}

impl<'a> Observer<'a> for Tracer<'a> {
    fn enter_function(&self, site: Site<'a>) {
        let functions = &mut self.current.borrow_mut().trace.functions;
        if functions.iter().all(|known| known.key() != site.key()) {
            functions.push(site);
        }
    }

    fn enter_side(&self) {
        let mut exchange = self.current.borrow_mut();
        let checkpoint = (exchange.status, exchange.trace.replies.len());
        exchange.checkpoints.push(checkpoint);
    }

    fn leave_side(&'a self, has_left: bool, thrown: &[Value<'a>]) -> Answer {
        let (status_before, replies_before) = self.current.borrow_mut().checkpoints.pop().unwrap_or_default();
        let preset = self.current.borrow().status;
        // `res.status(404); throw error`.
        if let Some(Preset { status, site, doubt }) = preset
            && has_left
            && doubt >= self.now().doubt
        {
            self.reply(status, 200, None, site);
        }
        let throws_401 = thrown.iter().any(|error| has_code(*error, 401));
        let mut exchange = self.current.borrow_mut();
        let Exchange { trace, status, .. } = &mut *exchange;
        let new = trace.replies.get(replies_before..).unwrap_or_default();
        if has_left && !new.is_empty() {
            // That reply is on another path than the code after the branch.
            *status = status_before;
        }
        let answers_401 = throws_401 || new.iter().any(|reply| reply.status == Some(401));
        if answers_401 && !trace.reads.iter().any(|read| read.place.is_body()) {
            trace.challenges = true;
            self.effect();
        }
        if thrown.is_empty() && new.is_empty() {
            return Answer::Nothing;
        }
        let has_admitted = trace.continues || trace.replies.iter().any(|it| it.status.is_some_and(|it| it < 400));
        let refuses = !thrown.is_empty() || new.iter().any(|reply| reply.status.is_some());
        if has_left && refuses && !has_admitted { Answer::Refusal } else { Answer::Other }
    }
}
