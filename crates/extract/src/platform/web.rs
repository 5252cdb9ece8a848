//! The web platform's `Request`, `Response` and `URL`, and the globals that request data passes through.

use crate::eval::schema::Schema;
use crate::eval::{Call, Foreign, Native, Package, Site, Value};
use crate::exchange::{Fact, Place, Tracer};

pub struct Web<'a>(pub &'a Tracer<'a>);

/// The standard `Request`, with what Next.js adds to it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub cx: &'a Tracer<'a>,
    pub site: Site<'a>,
}

/// The request's `URL`.
struct Url<'a>(Request<'a>);

impl<'a> Request<'a> {
    fn read(&self, place: Place) -> Value<'a> {
        self.cx.read(place, None, self.cx.running().unwrap_or(self.site))
    }
}

impl<'a> Native<'a> for Request<'a> {
    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        Some(match key {
            "url" => self.cx.fact(Fact::Url),
            "method" => self.cx.fact(Fact::Method),
            "headers" => self.read(Place::Header),
            "cookies" => self.read(Place::Cookie),
            "nextUrl" => self.cx.native(Url(*self)),
            _ => Value::Unknown,
        })
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let place = match name {
            "json" => Place::Json,
            // A form may be URL-encoded as well, unless it has a file.
            "formData" | "parseBody" => Place::Multipart,
            "text" => Place::Text,
            "arrayBuffer" | "blob" | "bytes" => Place::Bytes,
            "clone" => return Some(Value::Native(self)),
            _ => return None,
        };
        Some(self.cx.annotated(self.cx.read(place, None, call.site), self.cx.type_argument(call, 0)))
    }
}

impl<'a> Native<'a> for Url<'a> {
    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        Some(match key {
            "href" => self.0.cx.fact(Fact::Url),
            "pathname" => self.0.cx.fact(Fact::Path),
            "searchParams" => self.0.read(Place::Query),
            _ => Value::STRING,
        })
    }

    fn call_method(&'a self, name: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        Some(if name == "clone" { Value::Native(self) } else { self.0.cx.fact(Fact::Url) })
    }
}

impl<'a> Package<'a> for Web<'a> {
    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, first) = (self.0, call.arg(0));
        if !callee.package.is_empty() {
            return None;
        }
        let converted = |to| {
            // `Number(c.req.query("page") ?? 1)` needs no value from the caller.
            let fallback = first.alternatives().iter().any(|it| it.is_primitive()).then_some(Value::Number(0.0));
            Some(cx.either([cx.input(first)?.converted(to)].into_iter().chain(fallback)))
        };
        match (callee.owner_name(), callee.name) {
            ("Response", "json") => Some(respond_with_json(cx, call)),
            ("Response", "redirect") => Some(cx.reply(call.arg(1), 302, None, call.site)),
            ("JSON", "parse") if cx.input(first)?.is_whole(Place::Text) => Some(cx.read(Place::Json, None, call.site)),
            ("Object", "fromEntries") | ("", "decodeURIComponent") => cx.input(first).map(|_| first),
            ("", "Number") | ("" | "Number", "parseFloat") => converted(Schema::NUMBER),
            ("" | "Number", "parseInt") => converted(Schema::INTEGER),
            _ => None,
        }
    }

    fn construct(&'a self, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, first, site) = (self.0, call.arg(0), call.site);
        match class.name {
            _ if !matches!(class.package, "" | "url" | "node:url") => None,
            "URL" if first.alternatives().iter().any(|it| cx.fact_in(*it).is_some()) => {
                Some(cx.native(Url(Request { cx, site })))
            }
            "URLSearchParams" if cx.input(first)?.is_whole(Place::Text) => Some(cx.read(Place::UrlEncoded, None, site)),
            "URLSearchParams" if cx.input(first)?.is_whole(Place::Query) => Some(first),
            "Headers" if matches!(first, Value::Object(_)) => Some(first),
            "Response" => Some(respond(cx, first, call.arg(1), Value::Undefined, site)),
            _ => None,
        }
    }

    fn unseen_call(&'a self, _: &str, call: &Call<'a>) -> Option<Value<'a>> {
        self.0.hand_to_unseen_code(&call.args);
        None
    }
}

/// The status in an argument that is either one or a `ResponseInit`.
pub fn status_in<'a>(cx: &Tracer<'a>, init: Value<'a>) -> Value<'a> {
    cx.either(
        init.alternatives().iter().map(|&it| if let Value::Object(_) = it { cx.member(it, "status") } else { it }),
    )
}

/// `json(body, init)`.
pub fn respond_with_json<'a>(cx: &Tracer<'a>, call: &Call<'a>) -> Value<'a> {
    cx.reply_with_json(cx.annotated(call.arg(0), cx.type_argument(call, 0)), status_in(cx, call.arg(1)), 200, call.site)
}

/// A response whose media type is in its headers, if anywhere.
pub fn respond<'a>(cx: &Tracer<'a>, body: Value<'a>, init: Value<'a>, headers: Value<'a>, site: Site<'a>) -> Value<'a> {
    let headers = [cx.option(init, "headers"), headers].into_iter().flat_map(|headers| cx.entries(headers).0);
    let stated =
        headers.filter(|(name, _)| name.eq_ignore_ascii_case("content-type")).find_map(|(_, it)| it.value.as_str());
    cx.reply(status_in(cx, init), 200, cx.raw_content(body, stated), site)
}
