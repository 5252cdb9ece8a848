//! Stand-ins for packages. The evaluator calls the functions of this file and knows nothing else about them.
//!
//! A framework records what handlers read and answer through [`exchange`], and ends in an [`Api`]. A schema library
//! builds [`Schema`]s. Neither knows the other.

mod drizzle;
pub mod exchange;
pub mod hono;
mod prisma;
pub mod status;
mod stoker;
mod valibot;
mod web;
mod zod;

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use typed_arena::Arena;

use crate::eval::{Call, Evaluator, Foreign, Regex, Site, Value};
use crate::schema::Schema;
use exchange::{Credential, Exchange, Fact, Input, Read, Reply, Test};
pub use exchange::{checkpoint, return_to};

/// A value that belongs to a model.
#[derive(Clone, Copy)]
pub enum Native<'a> {
    Schema(&'a Schema<'a>),
    /// Data from the request, not yet validated.
    Input(&'a Input<'a>),
    /// Something about the request that its route decides.
    Fact(Fact),
    /// The request's `URL`.
    Url,
    /// The standard `Request`.
    Request,
    /// A response. What it holds was recorded when it was made.
    Response,
    Hono(hono::Part<'a>),
    Middleware(&'a hono::Middleware<'a>),
}

impl Native<'_> {
    /// Whether it stands for a value that only a real request would decide.
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Input(_) | Self::Fact(_))
    }

    pub fn identity(self) -> Option<usize> {
        match self {
            Self::Schema(schema) => Some(std::ptr::from_ref(schema).addr()),
            Self::Input(input) => Some(std::ptr::from_ref(input).addr()),
            Self::Middleware(middleware) => Some(std::ptr::from_ref(middleware).addr()),
            Self::Hono(hono::Part::App(app)) => Some(std::ptr::from_ref(app).addr()),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Heap<'a> {
    routers: Arena<hono::Router<'a>>,
}

#[derive(Default)]
pub struct State<'a> {
    routers: RefCell<Vec<&'a hono::Router<'a>>>,
    exchange: RefCell<Exchange<'a>>,
    /// For each module that uses zod, whether it gets version 3.
    legacy_zod: RefCell<FxHashMap<(usize, &'a str), bool>>,
    prisma_enums: OnceCell<FxHashMap<&'a str, Option<Vec<&'a str>>>>,
}

/// What a framework found.
#[derive(Default)]
pub struct Api<'a> {
    pub endpoints: Vec<Endpoint<'a>>,
    /// Parts of an OpenAPI document that the source declares, such as `info` and `components`.
    pub declared: Vec<(Value<'a>, Site<'a>)>,
    /// Where the app is created.
    pub site: Option<Site<'a>>,
}

/// One method on one path.
pub struct Endpoint<'a> {
    /// In lower case.
    pub method: &'static str,
    /// An OpenAPI path template.
    pub path: String,
    /// Its parameters in order, each with the pattern that the router holds it to.
    pub parameters: Vec<(String, Option<String>)>,
    pub site: Site<'a>,
    pub comment: Option<&'a str>,
    /// Registered only under a condition that the source does not decide.
    pub is_conditional: bool,
    /// Parts of an OpenAPI operation that the source declares.
    pub declared: Vec<Value<'a>>,
    pub reads: Vec<Read<'a>>,
    pub replies: Vec<Reply<'a>>,
    /// False when the handler may return a response that could not be followed.
    pub has_all_replies: bool,
    /// The sets of credentials, any one of which lets a caller in.
    pub credentials: Vec<Vec<Credential<'a>>>,
    /// The middleware that can refuse a caller, as the source names it.
    pub guards: Vec<String>,
}

/// Whether imports of this package are never looked for in the project.
pub fn stands_in_for(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("hono" | "@hono" | "hono-openapi" | "zod" | "valibot"))
}

/// A property of a native value. Any other name is taken for a method.
pub fn member<'a>(ev: &Evaluator<'a>, native: Native<'a>, key: &'a str) -> Option<Value<'a>> {
    match native {
        Native::Schema(schema) => zod::member(ev, schema, key),
        Native::Input(input) => Some(input.member(ev, key)),
        Native::Hono(part) => hono::member(ev, part, key),
        _ => web::member(ev, native, key),
    }
}

pub fn call_method<'a>(ev: &Evaluator<'a>, native: Native<'a>, name: &'a str, call: &Call<'a>) -> Value<'a> {
    let result = match native {
        Native::Schema(schema) => Some(zod::call_method(ev, schema, name, call)),
        Native::Input(input) => input.call_method(ev, name, call),
        Native::Hono(part) => hono::call_method(ev, part, name, call),
        _ => web::call_method(ev, native, name, call),
    };
    result.unwrap_or_else(|| ev.call_unknown(name, call))
}

/// `native[unknown](…)`.
pub fn call_unknown_method<'a>(ev: &Evaluator<'a>, native: Native<'a>, call: &Call<'a>) -> Value<'a> {
    if let Native::Hono(hono::Part::App(_)) = native {
        ev.gap(call.site, "this route is left out: its method is computed when the program runs");
    }
    Value::Unknown
}

pub fn call<'a>(ev: &Evaluator<'a>, native: Native<'a>, call: &Call<'a>) -> Value<'a> {
    hono::call(ev, native, call);
    Value::Undefined
}

pub fn foreign_member<'a>(ev: &Evaluator<'a>, owner: &'a Foreign<'a>, name: &'a str) -> Option<Value<'a>> {
    if owner.package.is_empty() {
        return None;
    }
    status::constant(owner, name)
        .or_else(|| drizzle::member(ev, owner, name))
        .or_else(|| prisma::member(ev, owner, name))
        .or_else(|| stoker::member(ev, owner, name))
}

pub fn call_foreign<'a>(ev: &Evaluator<'a>, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
    if callee.package.is_empty() {
        return web::call_global(ev, callee, call);
    }
    [hono::call_foreign, zod::call_foreign, valibot::call_foreign, drizzle::call_foreign, stoker::call_foreign]
        .iter()
        .find_map(|model| model(ev, callee, call))
}

pub fn construct<'a>(ev: &Evaluator<'a>, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
    if class.package.is_empty() { web::construct(ev, class, call) } else { hono::construct(ev, class, call) }
}

/// Notes what is passed to a function or method, called `name`, whose code cannot be seen.
pub fn escape<'a>(ev: &Evaluator<'a>, name: &str, call: &Call<'a>) {
    if !ev.now().serving {
        hono::escape(ev, name, call);
    } else if zod::is_parse(name) {
        exchange::validate(ev, ev.schema_in(Value::Unknown, call.site), call.arg(0));
    }
}

/// What a promise from a package resolves to.
pub fn awaited<'a>(ev: &Evaluator<'a>, promise: Value<'a>) -> Value<'a> {
    match promise {
        Value::Foreign(query) => drizzle::rows(ev, query).unwrap_or(promise),
        _ => promise,
    }
}

/// Notes the type that an annotation gives a native value.
pub fn annotate<'a>(ev: &Evaluator<'a>, native: Native<'a>, stated: &'a Schema<'a>) {
    if let Native::Input(input) = native {
        input.annotate(ev, stated);
    }
}

/// What a caller may send as `key`, if `whole` is a part of the request. It does not count as read.
pub fn sent_in<'a>(ev: &Evaluator<'a>, whole: Value<'a>, key: &'a str) -> Option<Value<'a>> {
    let Value::Native(Native::Input(input)) = whole else { return None };
    input.is_structured().then(|| input.unread(ev, key))
}

/// Whether the request that is being served has no credentials.
pub fn is_anonymous(ev: &Evaluator<'_>) -> bool {
    ev.models.exchange.borrow().route.is_anonymous
}

pub fn equals<'a>(ev: &Evaluator<'a>, native: Native<'a>, text: &'a str) -> Option<bool> {
    if let Native::Fact(fact) = native { exchange::decide(ev, fact, Test::Equals(text)) } else { None }
}

pub fn matches<'a>(ev: &Evaluator<'a>, native: Native<'a>, regex: &'a Regex<'a>) -> Option<bool> {
    if let Native::Fact(fact) = native { exchange::decide(ev, fact, Test::Matches(regex)) } else { None }
}
