//! Records what one handler reads from a request and what it answers, for any framework.

use std::cell::Cell;

use super::Native;
use crate::eval::{Call, Evaluator, Foreign, Regex, Site, Value};
use crate::schema::{Field, Kind, Rest, Schema};

pub const JSON: &str = "application/json";
pub const TEXT: &str = "text/plain";

/// A part of a request.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Path,
    Query,
    Header,
    Cookie,
    Json,
    Form,
    Text,
    Bytes,
}

impl Place {
    pub fn is_body(self) -> bool {
        matches!(self, Self::Json | Self::Form | Self::Text | Self::Bytes)
    }
}

/// A whole part of the request, or one named value in it.
pub struct Input<'a> {
    place: Place,
    name: Option<&'a str>,
    site: Site<'a>,
    stated: Cell<Option<&'a Schema<'a>>>,
}

/// How the source shows what an input is, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It is only read.
    Use,
    /// It is cast or converted.
    Type,
    Validator,
}

#[derive(Clone, Copy)]
pub struct Read<'a> {
    pub place: Place,
    pub name: Option<&'a str>,
    pub schema: &'a Schema<'a>,
    pub evidence: Evidence,
    /// Whether every request that succeeds has passed this validator.
    pub is_certain: bool,
    pub site: Site<'a>,
}

#[derive(Clone, Copy)]
pub struct Reply<'a> {
    /// Absent when it is computed.
    pub status: Option<u16>,
    /// The media type and the schema.
    pub content: Option<(&'a str, &'a Schema<'a>)>,
    pub site: Site<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Credential<'a> {
    Bearer,
    Basic,
    Header(&'a str),
    Cookie(&'a str),
}

/// What a route decides about every request that reaches it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    Method,
    Path,
    Url,
}

/// A question that a handler asks about a [`Fact`].
#[derive(Clone, Copy)]
pub enum Test<'a> {
    Equals(&'a str),
    StartsWith(&'a str),
    EndsWith(&'a str),
    Contains(&'a str),
    Matches(&'a Regex<'a>),
}

/// The route that a handler is run for.
#[derive(Clone, Copy, Default)]
pub struct Route<'a> {
    /// In upper case.
    pub method: &'a str,
    /// With `:name` for each parameter.
    pub path: &'a str,
    /// Whether the request is taken to have no credentials, to see if it gets through.
    pub is_anonymous: bool,
}

/// What one handler did.
#[derive(Default)]
pub struct Trace<'a> {
    pub reads: Vec<Read<'a>>,
    pub replies: Vec<Reply<'a>>,
    pub thrown: Vec<Value<'a>>,
    pub credentials: Vec<Credential<'a>>,
    pub declared: Vec<Value<'a>>,
    /// What it leaves for later handlers to call, by name.
    pub services: Vec<(&'a str, Value<'a>)>,
    /// Whether it may pass the request on.
    pub continues: bool,
    /// Whether every response that it returns is among `replies`.
    pub is_complete: bool,
    /// The trace holds for any route that gives the same answers, so shared middleware need not run for each.
    answers: Vec<(Fact, Test<'a>, Option<bool>)>,
}

/// What a handler gets from the middleware before it.
#[derive(Default)]
pub struct Handover<'a> {
    pub reads: Vec<Read<'a>>,
    pub services: Vec<(&'a str, Value<'a>)>,
}

/// How far the answer had got when a branch was entered.
pub struct Checkpoint<'a> {
    status: Option<(Value<'a>, u32)>,
    replies: usize,
}

/// The request that is being served.
#[derive(Default)]
pub struct Exchange<'a> {
    pub route: Route<'a>,
    pub trace: Trace<'a>,
    pub earlier: Handover<'a>,
    /// A status set for the next response, and how much in doubt that was.
    pub status: Option<(Value<'a>, u32)>,
    /// A media type set for the next response.
    pub media_type: Option<&'a str>,
}

impl<'a> Route<'a> {
    fn answer(self, ev: &Evaluator<'a>, fact: Fact, test: Test<'a>) -> Option<bool> {
        let subject = match fact {
            Fact::Method => self.method,
            Fact::Path => self.path,
            Fact::Url => return None,
        };
        match test {
            Test::Equals(text) => Some(subject == text),
            Test::StartsWith(text) => Some(subject.starts_with(text)),
            Test::EndsWith(text) => Some(subject.ends_with(text)),
            Test::Contains(text) => Some(subject.contains(text)),
            // A parameter's real value may match where its name does not.
            Test::Matches(regex) => {
                Some(ev.compile(regex)?.is_match(subject)).filter(|found| *found || !subject.contains(':'))
            }
        }
    }
}

impl<'a> Trace<'a> {
    pub fn holds_for(&self, ev: &Evaluator<'a>, route: Route<'a>) -> bool {
        self.answers.iter().all(|&(fact, test, answer)| route.answer(ev, fact, test) == answer)
    }
}

/// Records what `handler` does with a request for `route`.
pub fn trace<'a>(
    ev: &Evaluator<'a>,
    route: Route<'a>,
    earlier: Handover<'a>,
    site: Site<'a>,
    handler: impl FnOnce() -> Value<'a>,
) -> Trace<'a> {
    ev.models.exchange.replace(Exchange { route, earlier, ..Exchange::default() });
    let mut result = Value::Unknown;
    let thrown = ev.serve(site, || result = handler());
    let is_complete = result.alternatives().iter().all(|it| matches!(it, Value::Native(Native::Response)));
    Trace { thrown, is_complete, ..ev.models.exchange.take().trace }
}

pub fn checkpoint<'a>(ev: &Evaluator<'a>) -> Checkpoint<'a> {
    let exchange = ev.models.exchange.borrow();
    Checkpoint { status: exchange.status, replies: exchange.trace.replies.len() }
}

/// Gives back the status that a reply since `checkpoint` has used, since that reply is on another path.
pub fn return_to<'a>(ev: &Evaluator<'a>, checkpoint: Checkpoint<'a>) {
    let mut exchange = ev.models.exchange.borrow_mut();
    if exchange.trace.replies.len() > checkpoint.replies {
        exchange.status = checkpoint.status;
    }
}

pub fn decide<'a>(ev: &Evaluator<'a>, fact: Fact, test: Test<'a>) -> Option<bool> {
    let mut exchange = ev.models.exchange.borrow_mut();
    let answer = exchange.route.answer(ev, fact, test);
    exchange.trace.answers.push((fact, test, answer));
    answer
}

pub fn record<'a>(ev: &Evaluator<'a>, read: Read<'a>) {
    ev.effect();
    ev.models.exchange.borrow_mut().trace.reads.push(read);
}

/// Reads a part of the request, or the value called `name` in it.
pub fn read<'a>(ev: &Evaluator<'a>, place: Place, name: Option<&'a str>, site: Site<'a>) -> Value<'a> {
    let input = ev.alloc(Input { place, name, site, stated: Cell::new(None) });
    input.record(ev, Schema::ANY, Evidence::Use);
    if let Some(credential) = name.and_then(|name| credential(ev, place, name, site)) {
        ev.models.exchange.borrow_mut().trace.credentials.push(credential);
        if super::is_anonymous(ev) {
            return Value::Undefined;
        }
    }
    Value::Native(Native::Input(input))
}

/// [`read`] for a call that takes an optional name.
pub fn read_named<'a>(ev: &Evaluator<'a>, place: Place, name: Value<'a>, site: Site<'a>) -> Value<'a> {
    match name {
        Value::Undefined => read(ev, place, None, site),
        Value::Str(name) => read(ev, place, Some(name), site),
        _ => Value::Unknown,
    }
}

fn credential<'a>(ev: &Evaluator<'a>, place: Place, name: &'a str, site: Site<'a>) -> Option<Credential<'a>> {
    let lower = name.to_ascii_lowercase();
    let says = |words: &[&str]| {
        words.iter().any(|word| lower.contains(word)) && !lower.contains("srf") && !lower.contains("idempot")
    };
    // The scheme's name is wherever the header is taken apart, which may be in the caller.
    let file_has = |words: &[&str]| {
        let mut sites = ev.callers().into_iter().rev().skip(1).chain([site]);
        sites.any(|site| words.iter().any(|word| site.module.program.source_text.contains(word)))
    };
    match place {
        Place::Header if lower == "authorization" && file_has(&["Bearer", "bearer"]) => Some(Credential::Bearer),
        Place::Header if lower == "authorization" && file_has(&["Basic "]) => Some(Credential::Basic),
        Place::Header if says(&["auth", "key", "token", "secret"]) && !lower.starts_with("sec-") => {
            Some(Credential::Header(name))
        }
        Place::Cookie if says(&["auth", "session", "token", "sid", "jwt"]) => Some(Credential::Cookie(name)),
        _ => None,
    }
}

/// Records a response with each status that `status` may be, or `default` if it is not given.
pub fn reply<'a>(
    ev: &Evaluator<'a>,
    status: Value<'a>,
    default: u16,
    content: Option<(&'a str, &'a Schema<'a>)>,
    site: Site<'a>,
) -> Value<'a> {
    if ev.now().serving {
        ev.effect();
        let preset = ev.models.exchange.borrow_mut().status.take();
        let status = match (status, preset) {
            (Value::Undefined, Some((preset, doubt))) if doubt <= ev.now().doubt => preset,
            (Value::Undefined, Some((preset, _))) => ev.either([preset, Value::Undefined]),
            _ => status,
        };
        let replies: Vec<_> =
            statuses(ev, status, default).into_iter().map(|status| Reply { status, content, site }).collect();
        ev.models.exchange.borrow_mut().trace.replies.extend(replies);
    }
    Value::Native(Native::Response)
}

pub fn statuses<'a>(ev: &Evaluator<'a>, status: Value<'a>, default: u16) -> Vec<Option<u16>> {
    let each = status.alternatives().iter().flat_map(|status| match *status {
        Value::Undefined => vec![Some(default)],
        Value::Number(code) if (100.0..600.0).contains(&code) => vec![Some(code as u16)],
        Value::Typed(schema) if let Kind::Enum(codes) = ev.resolved(schema).kind => {
            statuses(ev, Value::Either(codes), default)
        }
        _ => vec![None],
    });
    each.collect()
}

/// Records that `value` must satisfy `schema`, for whatever parts of it come from the request. Says whether any do.
pub fn validate<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>, value: Value<'a>) -> bool {
    if !ev.now().serving {
        return false;
    }
    let has_fallback = value.alternatives().iter().any(|it| it.is_primitive() && !it.is_nullish());
    let is_empty = |it: &Value<'a>| matches!(it, Value::Object(object) if object.properties.borrow().is_empty() && object.rest.get().is_none());
    let falls_back_to_empty = value.alternatives().iter().any(is_empty);
    let mut is_from_request = false;
    for &value in value.alternatives() {
        is_from_request |= match value {
            Value::Native(Native::Input(input)) => {
                let schema = if ev.now().in_branch || has_fallback && input.name.is_some() {
                    input.loosened(ev, schema)
                } else if falls_back_to_empty && input.is_whole(Place::Json) && requires_no_field(ev, schema) {
                    ev.alloc(Schema { optional: true, ..*schema })
                } else {
                    schema
                };
                input.record(ev, schema, Evidence::Validator);
                true
            }
            Value::Object(_) => validate_assembled(ev, schema, value),
            _ => false,
        };
    }
    is_from_request
}

/// Whether `schema` is sure to accept `{}`. A refinement may well ask for one field of several.
fn requires_no_field<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>) -> bool {
    let schema = ev.resolved(schema);
    let is_optional = |field: &Field<'a>| field.schema.optional || field.schema.default.is_some();
    schema.flaws.is_empty() && schema.fields().is_some_and(|fields| fields.iter().all(is_optional))
}

/// `schema.parse({ ...body, id: c.req.param("id") })`.
fn validate_assembled<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>, object: Value<'a>) -> bool {
    let (given, rest) = ev.entries(object);
    let mut whole = ev.resolved(schema);
    while let Kind::Pipe { input, .. } = whole.kind {
        whole = ev.resolved(input);
    }
    let Some(fields) = whole.fields() else { return rest.is_some_and(|rest| validate(ev, schema, rest)) };
    let value_of = |field: &Field<'a>| given.iter().find(|(name, _)| *name == field.name).map(|(_, it)| it.value);
    let found =
        fields.iter().filter(|field| value_of(field).is_some_and(|value| validate(ev, field.schema, value))).count();
    let Some(rest) = rest else { return found > 0 };

    // With `{ ...params, ...body }` a field may come from either, so neither can be said to require it.
    let is_mixed = rest.alternatives().iter().filter(|it| matches!(it, Value::Native(_))).count() > 1;
    let others = whole.with_fields(ev, |field| {
        value_of(field).is_none().then_some(Schema { optional: field.schema.optional || is_mixed, ..*field.schema })
    });
    validate(ev, ev.alloc(if is_mixed { others.with_rest(Rest::Ignored) } else { others }), rest) || found > 0
}

/// [`validate`] for `safeParse`. The code may well do without a single value that fails, so that one is not required.
pub fn try_parse<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>, value: Value<'a>) {
    ev.in_doubt(|| match value {
        Value::Native(Native::Input(input)) if input.name.is_some() => validate(ev, input.loosened(ev, schema), value),
        _ => validate(ev, schema, value),
    });
}

/// What `schema.parse(value)` gives, after noting the error that it throws for bad input.
pub fn parse<'a>(
    ev: &Evaluator<'a>,
    schema: &'a Schema<'a>,
    value: Value<'a>,
    error: &'a str,
    site: Site<'a>,
) -> Value<'a> {
    if validate(ev, schema, value) {
        let class = Foreign { package: "zod", name: error, owner: None, args: None, importer: site.module };
        let thrown = ev.object([("name", Value::Str(error)), ("message", Value::STRING)]);
        thrown.class.set(Some(Value::Foreign(ev.alloc(class))));
        ev.throw(Value::Object(thrown));
    }
    Value::Typed(schema)
}

impl<'a> Input<'a> {
    fn record(&self, ev: &Evaluator<'a>, schema: &'a Schema<'a>, evidence: Evidence) {
        let is_certain = ev.now().doubt == 0;
        record(ev, Read { place: self.place, name: self.name, schema, evidence, is_certain, site: self.site });
    }

    /// `schema`, for a caller who may leave this input out. A body's schema stays as it is: it describes one choice.
    fn loosened(&self, ev: &Evaluator<'a>, schema: &'a Schema<'a>) -> &'a Schema<'a> {
        let optional = |schema: &Schema<'a>| Schema { optional: true, ..*schema };
        match self.name {
            Some(_) => ev.alloc(optional(schema)),
            None if self.place.is_body() || schema.fields().is_none() => schema,
            None => ev.alloc(schema.with_fields(ev, |field| Some(optional(field.schema)))),
        }
    }

    /// Whether it is more than one piece of text, and so may yet be given to a schema.
    pub fn is_structured(&self) -> bool {
        self.name.is_none()
    }

    pub fn is_whole(&self, place: Place) -> bool {
        self.place == place && self.name.is_none()
    }

    /// Its type, for a handler that sends it back.
    pub fn schema(&self, ev: &Evaluator<'a>) -> &'a Schema<'a> {
        match (self.stated.get(), self.place, self.name) {
            (Some(stated), ..) => stated,
            (_, Place::Path, Some(_)) | (_, Place::Text, None) => Schema::STRING,
            (_, Place::Query | Place::Header | Place::Cookie, Some(_)) => {
                ev.alloc(Schema { optional: true, ..*Schema::STRING })
            }
            _ => Schema::ANY,
        }
    }

    /// The value called `name` in it, with no record of a read.
    pub(super) fn unread(&self, ev: &Evaluator<'a>, name: &'a str) -> Value<'a> {
        Value::Native(Native::Input(ev.alloc(Input { name: Some(name), stated: Cell::new(None), ..*self })))
    }

    pub(super) fn member(&self, ev: &Evaluator<'a>, key: &'a str) -> Value<'a> {
        match (self.name, self.stated.get()) {
            _ if key == "length" => Value::NUMBER,
            (_, Some(stated)) if let member @ Value::Typed(_) = ev.member(Value::Typed(stated), key) => member,
            (None, _) if !matches!(self.place, Place::Text | Place::Bytes) => {
                read(ev, self.place, Some(key), self.site)
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn call_method(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        match (self.name, name) {
            (None, "get" | "has") => Some(read_named(ev, self.place, call.arg(0), call.site)),
            (None, "getAll") => Some(ev.array(vec![read_named(ev, self.place, call.arg(0), call.site)], false)),
            (None, "entries") | (_, "trim" | "toString") => Some(Value::Native(Native::Input(self))),
            (Some(_), "arrayBuffer" | "stream" | "bytes") if self.place == Place::Form => {
                self.record(ev, ev.alloc(Schema { optional: true, ..Schema::of(Kind::File) }), Evidence::Type);
                None
            }
            _ => Some(ev.call_method(Value::Typed(self.schema(ev)), name, call)),
        }
    }

    /// A cast says what a body, or a field in one, is meant to be.
    pub(super) fn annotate(&self, ev: &Evaluator<'a>, stated: &'a Schema<'a>) {
        let resolved = ev.resolved(stated);
        let informs = match resolved.kind {
            Kind::Any | Kind::Record { .. } | Kind::Object { fields: [], .. } => false,
            Kind::Enum(_) | Kind::File => true,
            _ => self.place == Place::Json,
        };
        if informs && self.stated.get().is_none() {
            self.stated.set(Some(stated));
            self.record(
                ev,
                ev.alloc(Schema { optional: self.name.is_some(), nullable: false, ..*resolved }),
                Evidence::Type,
            );
        }
    }

    /// `Number(input)` shows that a parameter is meant to be one.
    pub(super) fn converted(&'a self, ev: &Evaluator<'a>, to: &'a Schema<'a>) -> Value<'a> {
        if self.name.is_none() {
            return Value::NUMBER;
        }
        let input = ev.alloc(Input { stated: Cell::new(Some(to)), ..*self });
        input.record(ev, ev.alloc(Schema { optional: true, ..*to }), Evidence::Type);
        Value::Native(Native::Input(input))
    }
}
