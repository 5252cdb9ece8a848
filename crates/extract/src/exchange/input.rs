//! The values that a handler takes from a request.

use std::cell::Cell;

use super::credential::Credential;
use super::route::{Fact, Test};
use super::trace::{Evidence, Place, Read};
use super::tracer::Tracer;
use crate::eval::schema::{Kind, Schema};
use crate::eval::{Call, Native, Nature, Reach, Regex, Site, Value};

/// Beginnings of headers that clients and proxies set by themselves.
const TRANSPORT_HEADERS: &[&str] = &[
    "accept-",
    "cf-",
    "connection",
    "content-",
    "cookie",
    "fly-",
    "forwarded",
    "host",
    "origin",
    "referer",
    "sec-",
    "transfer-encoding",
    "true-client-ip",
    "upgrade",
    "user-agent",
    "x-forwarded-",
    "x-real-ip",
    "x-vercel-",
];

/// A whole part of the request, or one named value in it, not yet validated.
pub struct Input<'a> {
    cx: &'a Tracer<'a>,
    pub place: Place,
    pub name: Option<&'a str>,
    site: Site<'a>,
    stated: Cell<Option<&'a Schema<'a>>>,
}

impl<'a> Tracer<'a> {
    pub fn record(&self, read: Read<'a>) {
        self.recording().reads.push(read);
    }

    /// Records that a validator holds `place`, or the value called `name` in it, to `schema`.
    pub fn require(&self, place: Place, name: Option<&'a str>, schema: &'a Schema<'a>, site: Site<'a>) {
        let is_certain = self.now().doubt == 0;
        self.record(Read { place, name, schema, evidence: Evidence::Validator, is_certain, site });
    }

    /// Reads a part of the request, or the value called `name` in it.
    pub fn read(&'a self, place: Place, name: Option<&'a str>, site: Site<'a>) -> Value<'a> {
        let input = self.alloc(Input { cx: self, place, name, site, stated: Cell::new(None) });
        input.record(Schema::ANY, Evidence::Use);
        let credential = name.and_then(|name| match place {
            Place::Header => Credential::in_header(name),
            Place::Cookie => Credential::in_cookie(name),
            Place::Query => Credential::in_query(name),
            _ => None,
        });
        if credential.is_some_and(|credential| !self.present_credential(credential, site)) {
            return Value::Undefined;
        }
        input.value()
    }

    /// [`Self::read`] for a call that takes an optional name.
    pub fn read_named(&'a self, place: Place, name: Value<'a>, site: Site<'a>) -> Value<'a> {
        match name {
            Value::Undefined => self.read(place, None, site),
            Value::Str(name) => self.read(place, Some(name), site),
            _ => Value::Unknown,
        }
    }

    /// The part of the request that `value` may be.
    pub fn input(&self, value: Value<'a>) -> Option<&'a Input<'a>> {
        value.alternatives().iter().find_map(|it| self.inputs.get(*it))
    }

    pub fn fact(&'a self, fact: Fact) -> Value<'a> {
        self.facts.insert(self.native(FactValue { cx: self, fact }), fact)
    }

    /// The fact that `value` is.
    pub fn fact_in(&self, value: Value<'a>) -> Option<Fact> {
        self.facts.get(value)
    }
}

impl<'a> Input<'a> {
    fn value(&'a self) -> Value<'a> {
        self.cx.inputs.insert(Value::Native(self), self)
    }

    pub(super) fn record(&self, schema: &'a Schema<'a>, evidence: Evidence) {
        let is_transport = |name: &str| {
            TRANSPORT_HEADERS
                .iter()
                .any(|start| name.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)))
        };
        if self.place == Place::Header && evidence < Evidence::Validator && self.name.is_none_or(is_transport) {
            return;
        }
        let is_certain = self.cx.now().doubt == 0;
        self.cx.record(Read { place: self.place, name: self.name, schema, evidence, is_certain, site: self.site });
    }

    pub fn is_whole(&self, place: Place) -> bool {
        self.place == place && self.name.is_none()
    }

    /// `Number(input)` shows that a parameter is meant to be one.
    pub fn converted(&self, to: &'a Schema<'a>) -> Value<'a> {
        if self.name.is_none() {
            return Value::NUMBER;
        }
        let input = self.cx.alloc(Input { stated: Cell::new(Some(to)), ..*self });
        input.record(self.cx.alloc(Schema { optional: true, ..*to }), Evidence::Type);
        input.value()
    }

    fn schema(&self) -> &'a Schema<'a> {
        match (self.stated.get(), self.place, self.name) {
            (Some(stated), ..) => stated,
            (_, Place::Path, Some(_)) | (_, Place::Text, None) => Schema::STRING,
            (_, Place::Query | Place::Header | Place::Cookie, Some(_)) => {
                const { &Schema { optional: true, ..Schema::of(Kind::String) } }
            }
            _ => Schema::ANY,
        }
    }
}

impl<'a> Native<'a> for Input<'a> {
    fn nature(&self) -> Nature {
        Nature::Data
    }

    /// A whole part is more than one piece of text, and so may yet be given to a schema.
    fn reach(&self, _: bool) -> Reach {
        if self.name.is_none() { Reach::Input } else { Reach::Result }
    }

    fn data_type(&self) -> Option<&'a Schema<'a>> {
        Some(self.schema())
    }

    fn peek(&'a self, key: &'a str) -> Option<Value<'a>> {
        self.name.is_none().then(|| self.cx.alloc(Input { name: Some(key), stated: Cell::new(None), ..*self }).value())
    }

    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        let cx = self.cx;
        let stated = self.stated.get().map(|stated| cx.member(Value::Typed(stated), key));
        Some(match (self.name, stated) {
            (_, None | Some(Value::Unknown | Value::Typed(Schema { kind: Kind::Number, .. }))) if key == "length" => {
                Value::NUMBER
            }
            // An index names a group of the path, and elsewhere an item of a list.
            _ if key.starts_with(|c: char| c.is_ascii_digit()) && key.len() == 1 && self.place != Place::Path => {
                Value::Unknown
            }
            (None, Some(Value::Typed(field))) => {
                cx.alloc(Input { name: Some(key), stated: Cell::new(Some(field)), ..*self }).value()
            }
            (Some(_), Some(member @ Value::Typed(_))) => member,
            (Some(_), _) if self.place == Place::Cookie && key == "value" => self.value(),
            (None, _) if !matches!(self.place, Place::Text | Place::Bytes) => cx.read(self.place, Some(key), self.site),
            _ => Value::Unknown,
        })
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let cx = self.cx;
        match (self.name, name) {
            (None, "get" | "has") => Some(cx.read_named(self.place, call.arg(0), call.site)),
            (None, "getAll") => Some(cx.array(vec![cx.read_named(self.place, call.arg(0), call.site)], false)),
            (None, "entries") | (_, "trim" | "toString") => Some(self.value()),
            (Some(_), "arrayBuffer" | "stream" | "bytes") if self.place == Place::Multipart => {
                self.record(cx.alloc(Schema { optional: true, ..Schema::of(Kind::File) }), Evidence::Type);
                None
            }
            _ => Some(cx.call_method(Value::Typed(self.schema()), name, call)),
        }
    }

    /// A cast says what a body or a query, or a field in one, is meant to be.
    fn annotate(&'a self, stated: &'a Schema<'a>) {
        let cx = self.cx;
        let resolved = cx.as_data(stated);
        let informs = match resolved.kind {
            Kind::Any | Kind::Never | Kind::Record { .. } | Kind::Object { fields: [], .. } => false,
            Kind::Enum(_) | Kind::File => self.name.is_some(),
            Kind::Object { .. } if self.name.is_none() => matches!(self.place, Place::Json | Place::Query),
            _ => self.place == Place::Json,
        };
        let is_known = self.stated.get().is_some() || self.name.is_none() && cx.validated(self.place).is_some();
        if informs && !is_known {
            self.stated.set(Some(resolved));
            let optional = self.name.is_some();
            self.record(cx.alloc(Schema { optional, nullable: false, ..*resolved }), Evidence::Type);
        }
    }

    fn demand(&'a self) {
        self.cx.recording().demands.extend(self.name.map(|name| (self.place, name)));
    }
}

struct FactValue<'a> {
    cx: &'a Tracer<'a>,
    fact: Fact,
}

impl<'a> Native<'a> for FactValue<'a> {
    fn nature(&self) -> Nature {
        Nature::Data
    }

    fn reach(&self, _: bool) -> Reach {
        Reach::Input
    }

    fn data_type(&self) -> Option<&'a Schema<'a>> {
        Some(Schema::STRING)
    }

    fn member(&'a self, _: &'a str) -> Option<Value<'a>> {
        Some(Value::Unknown)
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let test = match (name, call.arg(0)) {
            ("startsWith", Value::Str(text)) => Test::StartsWith(text),
            ("endsWith", Value::Str(text)) => Test::EndsWith(text),
            ("includes", Value::Str(text)) => Test::Contains(text),
            ("toUpperCase", _) if self.fact == Fact::Method => return Some(Value::Native(self)),
            ("toLowerCase", _) if let Some(method) = self.text() => {
                return Some(self.cx.string(&method.to_lowercase()));
            }
            ("split", Value::Str("?")) => return Some(self.cx.array(vec![Value::Native(self), Value::STRING], true)),
            _ => return Some(self.cx.call_method(Value::STRING, name, call)),
        };
        Some(Value::answer(self.cx.decide(self.fact, test)))
    }

    fn text(&'a self) -> Option<&'a str> {
        (self.fact == Fact::Method).then(|| self.cx.request_method())
    }

    fn equals(&'a self, text: &'a str) -> Option<bool> {
        self.cx.decide(self.fact, Test::Equals(text))
    }

    fn matches(&'a self, regex: &'a Regex<'a>) -> Option<bool> {
        self.cx.decide(self.fact, Test::Matches(regex))
    }
}
