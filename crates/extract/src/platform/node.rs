//! The request and the response of Node's servers, with what Express, Fastify and Next.js add to them.

use std::cell::Cell;

use crate::eval::schema::{Field, Kind, Rest, Schema};
use crate::eval::{Call, Native, Site, Value};
use crate::exchange::{Credential, Evidence, Fact, Place, Read, TEXT, Tracer, status};

/// A handler's `req`.
pub struct Incoming<'a> {
    cx: &'a Tracer<'a>,
    site: Site<'a>,
    /// What its `path` and `url` are.
    path: Fact,
    /// The object whose fields are the types of `body` and `query`.
    stated: Cell<Option<&'a Schema<'a>>>,
    /// What it has besides: for any other name, what this answers.
    extras: Value<'a>,
}

/// A handler's `res` or `reply`.
#[derive(Clone, Copy)]
pub struct Outgoing<'a> {
    cx: &'a Tracer<'a>,
    /// The media type of a string that is sent without one.
    text_type: &'static str,
    /// The status that was set earlier in the same chain of calls.
    status: Value<'a>,
    extras: Value<'a>,
}

pub fn incoming<'a>(cx: &'a Tracer<'a>, site: Site<'a>, path: Fact, extras: Value<'a>) -> Value<'a> {
    cx.native(Incoming { cx, site, path, stated: Cell::new(None), extras })
}

pub fn outgoing<'a>(cx: &'a Tracer<'a>, text_type: &'static str, extras: Value<'a>) -> Value<'a> {
    cx.native(Outgoing { cx, text_type, status: Value::Undefined, extras })
}

/// The type to annotate an [`Incoming`] with.
pub fn request_type<'a>(
    cx: &Tracer<'a>,
    body: Option<&'a Schema<'a>>,
    query: Option<&'a Schema<'a>>,
) -> &'a Schema<'a> {
    let fields =
        [("body", body), ("query", query)].into_iter().filter_map(|(name, it)| Some(Field { name, schema: it? }));
    cx.alloc(Schema::of(Kind::Object { fields: cx.slice(&fields.collect::<Vec<_>>()), rest: Rest::Ignored }))
}

/// Records the files that multer is told to take: under one name, or as a list of `{ name, maxCount }`.
pub fn uploads<'a>(cx: &Tracer<'a>, fields: Value<'a>, is_list: bool, site: Site<'a>) {
    for field in cx.listed(fields) {
        match (field, cx.option(field, "name")) {
            (Value::Str(name), _) => upload(cx, name, is_list, site),
            (_, Value::Str(name)) => upload(cx, name, cx.option(field, "maxCount").as_number() != Some(1.0), site),
            _ => {}
        }
    }
}

fn upload<'a>(cx: &Tracer<'a>, name: &'a str, is_list: bool, site: Site<'a>) {
    let file = Schema::of(Kind::File);
    let schema =
        cx.alloc(Schema { optional: true, ..if is_list { Schema::of(Kind::Array(cx.alloc(file))) } else { file } });
    let (place, evidence) = (Place::Multipart, Evidence::Validator);
    cx.record(Read { place, name: Some(name), schema, evidence, is_certain: false, site });
}

impl<'a> Incoming<'a> {
    fn part(&self, place: Place, key: &'a str) -> Value<'a> {
        let cx = self.cx;
        let stated = self.stated.get().and_then(|stated| match cx.member(Value::Typed(stated), key) {
            Value::Typed(part) => Some(part),
            _ => None,
        });
        cx.annotated(cx.read(place, None, cx.running().unwrap_or(self.site)), stated)
    }

    /// What middleware has left on the request, or else what the app has added to every one.
    fn added(&self, key: &'a str) -> Value<'a> {
        match (self.cx.service(key), self.cx.option(self.extras, key)) {
            (Value::Unknown, extra) if !extra.is_nullish() => extra,
            (service, _) => service,
        }
    }
}

impl<'a> Native<'a> for Incoming<'a> {
    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        Some(match key {
            "body" => self.part(Place::Json, key),
            "query" => self.part(Place::Query, key),
            "params" => self.part(Place::Path, key),
            "headers" => self.part(Place::Header, key),
            "cookies" | "signedCookies" => self.part(Place::Cookie, key),
            "method" => self.cx.fact(Fact::Method),
            "originalUrl" | "routerPath" => self.cx.fact(Fact::Path),
            "path" | "url" => self.cx.fact(self.path),
            "routeOptions" => self.cx.native(RouteOptions(self.cx)),
            "routeConfig" => RouteOptions(self.cx).config(),
            "raw" => Value::Native(self),
            "get" | "header" => return None,
            _ => self.added(key),
        })
    }

    fn set(&'a self, key: &'a str, value: Value<'a>) {
        self.cx.provide(key, value);
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let cx = self.cx;
        Some(match name {
            "get" | "header" => cx.read_named(Place::Header, call.arg(0), call.site),
            "param" => cx.read_named(Place::Query, call.arg(0), call.site),
            // `@fastify/multipart`.
            "file" | "files" | "parts" | "saveRequestFiles" => {
                cx.read(Place::Multipart, None, call.site);
                Value::Unknown
            }
            // `@fastify/jwt`.
            "jwtVerify" => {
                if !cx.present_credential(Credential::Bearer, call.site) {
                    cx.unwind();
                }
                cx.recording().challenges = true;
                cx.throw(cx.http_error(Value::Number(401.0), None));
                Value::Unknown
            }
            _ => match self.added(name) {
                Value::Function(method) => cx.invoke(method, Value::Native(self), call),
                _ => return None,
            },
        })
    }

    fn annotate(&'a self, stated: &'a Schema<'a>) {
        if self.stated.get().is_none_or(|known| self.cx.resolved(known).fields().is_none()) {
            self.stated.set(Some(stated));
        }
    }
}

impl<'a> Outgoing<'a> {
    fn with_status(&self, status: Value<'a>, site: Site<'a>) -> Value<'a> {
        self.cx.set_status(status, site);
        self.cx.native(Self { status, ..*self })
    }
}

impl<'a> Native<'a> for Outgoing<'a> {
    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        match key {
            "raw" => Some(Value::Native(self)),
            "json" | "send" | "status" | "code" | "end" => None,
            _ => Some(Value::Unknown),
        }
    }

    fn set(&'a self, key: &'a str, value: Value<'a>) {
        match (key, self.cx.running()) {
            ("statusCode", Some(site)) => self.cx.set_status(value, site),
            _ => self.cx.provide(key, value),
        }
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site, first) = (self.cx, call.site, call.arg(0));
        let reply = |content| cx.reply(self.status, 200, content, site);
        Some(match name {
            "status" | "code" => self.with_status(first, site),
            "writeHead" => {
                cx.set_headers(call.args.last().copied().unwrap_or(Value::Undefined));
                self.with_status(first, site)
            }
            "json" | "jsonp" => cx.reply_with_json(first, self.status, 200, site),
            "send" if first.alternatives().iter().any(|it| is_error(cx, *it)) => {
                cx.throw(first);
                cx.reply(self.status, 500, None, site)
            }
            "send" => reply(cx.content(first, self.text_type)),
            "end" | "write" => reply(cx.raw_content(first, None)),
            "sendFile" | "download" => reply(cx.raw_content(Value::Unknown, None)),
            "render" | "view" => reply(Some(("text/html", Schema::STRING))),
            "sendStatus" => cx.reply(first, 200, None, site),
            "redirect" => {
                let status = call.args.iter().copied().find(|it| it.as_number().is_some());
                cx.reply(status.unwrap_or(self.status), 302, None, site)
            }
            "type" | "contentType" => {
                cx.set_header(
                    Value::Str("content-type"),
                    first.as_str().map_or(first, |it| Value::Str(media_type(it))),
                );
                Value::Native(self)
            }
            "set" | "header" | "headers" | "setHeader" | "append" => {
                cx.set_header(first, call.arg(1));
                cx.set_headers(first);
                Value::Native(self)
            }
            "cookie" | "setCookie" | "clearCookie" | "location" | "attachment" | "vary" | "links" => {
                Value::Native(self)
            }
            _ => match [cx.service(name), cx.option(self.extras, name)]
                .into_iter()
                .find(|it| matches!(it, Value::Function(_)))
            {
                Some(Value::Function(method)) => cx.invoke(method, Value::Native(self), call),
                // `reply.notFound()`, of `@fastify/sensible`.
                _ => cx.reply(Value::Undefined, status::named(name)?, None, site),
            },
        })
    }
}

/// Fastify answers with an error's status when it is sent one.
fn is_error<'a>(cx: &Tracer<'a>, value: Value<'a>) -> bool {
    matches!(value, Value::Object(object) if object.class.get().is_some()) && !cx.statuses_of_error(value).is_empty()
}

/// Fastify's `request.routeOptions`.
struct RouteOptions<'a>(&'a Tracer<'a>);

impl<'a> RouteOptions<'a> {
    /// A copy, since nothing is taken for certain about an object that requests share.
    fn config(&self) -> Value<'a> {
        self.0.record_of(self.0.entries(self.0.route_settings()).0.into_iter().map(|(key, it)| (key, it.value)))
    }
}

impl<'a> Native<'a> for RouteOptions<'a> {
    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        Some(match key {
            "url" => self.0.fact(Fact::Path),
            "method" => self.0.fact(Fact::Method),
            "config" => self.config(),
            _ => Value::Unknown,
        })
    }
}

/// `res.type` also takes a file's extension.
fn media_type(given: &str) -> &str {
    match given.trim_start_matches('.') {
        _ if given.contains('/') => given,
        "json" => crate::exchange::JSON,
        "html" => "text/html",
        "text" | "txt" => TEXT,
        _ => "*/*",
    }
}
