//! What is recorded of a handler.

use super::credential::Credential;
use super::route::{Fact, Route, Test};
use crate::eval::schema::Schema;
use crate::eval::{Evaluator, Site, Value};

pub const JSON: &str = "application/json";
pub const TEXT: &str = "text/plain";

/// A part of a request.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Path,
    Query,
    Header,
    Cookie,
    /// Also a body that middleware has parsed, until a [`BodyFormat`] says how.
    Json,
    Multipart,
    UrlEncoded,
    Text,
    Bytes,
}

impl Place {
    pub fn is_body(self) -> bool {
        !matches!(self, Self::Path | Self::Query | Self::Header | Self::Cookie)
    }
}

/// A kind of body that middleware parses for the handlers after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum BodyFormat {
    Bytes,
    Text,
    UrlEncoded,
    Json,
    /// Such middleware is put on the routes that need it, so it outranks the others.
    Multipart,
}

impl BodyFormat {
    pub fn of(media_type: &str) -> Option<Self> {
        match media_type {
            JSON => Some(Self::Json),
            "multipart/form-data" => Some(Self::Multipart),
            "application/x-www-form-urlencoded" => Some(Self::UrlEncoded),
            _ => None,
        }
    }

    pub fn place(self) -> Place {
        match self {
            Self::Bytes => Place::Bytes,
            Self::Text => Place::Text,
            Self::UrlEncoded => Place::UrlEncoded,
            Self::Json => Place::Json,
            Self::Multipart => Place::Multipart,
        }
    }
}

/// How the source shows what an input is, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It is only read.
    Use,
    /// It is cast or converted, which nothing enforces.
    Type,
    Validator,
}

#[derive(Clone, Copy)]
pub struct Read<'a> {
    pub place: Place,
    /// Absent for the whole of `place`.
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

/// What one handler did.
#[derive(Default)]
pub struct Trace<'a> {
    pub reads: Vec<Read<'a>>,
    /// The values without which it answers with an error.
    pub demands: Vec<(Place, &'a str)>,
    pub body_formats: Vec<BodyFormat>,
    pub replies: Vec<Reply<'a>>,
    pub thrown: Vec<Value<'a>>,
    pub credentials: Vec<Credential<'a>>,
    /// Parts of an OpenAPI operation.
    pub declared: Vec<Value<'a>>,
    /// What it leaves for later handlers to call, by name.
    pub services: Vec<(&'a str, Value<'a>)>,
    /// The functions that were given the request, outermost first.
    pub functions: Vec<Site<'a>>,
    /// Whether it may pass the request on.
    pub continues: bool,
    /// Whether it may answer 401 before it has looked at the body, and so for who the caller is.
    pub challenges: bool,
    /// Whether every response that it returns is among `replies`.
    pub has_all_replies: bool,
    /// Whether code that could not be followed has had the request, and may have read more of it.
    pub may_read_more: bool,
    /// The trace holds for any route that gives the same answers, so shared middleware need not run for each.
    pub answers: Vec<(Fact, Test<'a>, Option<bool>)>,
}

impl<'a> Trace<'a> {
    pub fn holds_for(&self, ev: &Evaluator<'a>, route: Route<'a>) -> bool {
        self.answers.iter().all(|&(fact, test, answer)| route.answer(ev, fact, test) == answer)
    }

    pub fn asks_for_method(&self) -> bool {
        self.answers.iter().any(|(fact, ..)| *fact == Fact::Method)
    }
}

/// What a handler gets from the middleware before it.
#[derive(Default, Clone)]
pub struct Handover<'a> {
    pub reads: Vec<Read<'a>>,
    pub services: Vec<(&'a str, Value<'a>)>,
}
