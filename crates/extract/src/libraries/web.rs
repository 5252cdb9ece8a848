//! The web platform's `Request`, `Response` and `URL`, and the globals that request data passes through.

use super::Native;
use super::exchange::{self, Fact, JSON, Place, TEXT, Test};
use crate::eval::{Call, Evaluator, Foreign, Site, Value};
use crate::schema::{Kind, Schema};

pub(super) fn member<'a>(ev: &Evaluator<'a>, native: Native<'a>, key: &str) -> Option<Value<'a>> {
    let read = |place| Some(exchange::read(ev, place, None, *ev.callers().first()?));
    match (native, key) {
        (Native::Request, "url") | (Native::Url, "href") => Some(Value::Native(Native::Fact(Fact::Url))),
        (Native::Request, "method") => Some(Value::Native(Native::Fact(Fact::Method))),
        (Native::Request, "headers") => read(Place::Header),
        (Native::Url, "pathname") => Some(Value::Native(Native::Fact(Fact::Path))),
        (Native::Url, "searchParams") => read(Place::Query),
        (Native::Url, _) => Some(Value::STRING),
        _ => Some(Value::Unknown),
    }
}

pub(super) fn call_method<'a>(
    ev: &Evaluator<'a>,
    native: Native<'a>,
    name: &'a str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let Native::Fact(fact) = native else {
        return matches!(native, Native::Request).then(|| read_body(ev, name, call))?;
    };
    let test = match (name, call.arg(0)) {
        ("startsWith", Value::Str(text)) => Test::StartsWith(text),
        ("endsWith", Value::Str(text)) => Test::EndsWith(text),
        ("includes", Value::Str(text)) => Test::Contains(text),
        ("toUpperCase", _) if fact == Fact::Method => return Some(Value::Native(native)),
        _ => return Some(ev.call_method(Value::STRING, name, call)),
    };
    Some(Value::answer(exchange::decide(ev, fact, test)))
}

/// The methods of a request that give its body.
pub(super) fn read_body<'a>(ev: &Evaluator<'a>, method: &str, call: &Call<'a>) -> Option<Value<'a>> {
    let place = match method {
        "json" => Place::Json,
        "formData" | "parseBody" => Place::Form,
        "text" => Place::Text,
        "arrayBuffer" | "blob" | "bytes" => Place::Bytes,
        "clone" => return Some(Value::Native(Native::Request)),
        _ => return None,
    };
    Some(ev.annotated(exchange::read(ev, place, None, call.site), ev.type_argument(call, 0)))
}

pub(super) fn call_global<'a>(ev: &Evaluator<'a>, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
    let first = call.arg(0);
    let input = first
        .alternatives()
        .iter()
        .find_map(|it| if let Value::Native(Native::Input(input)) = it { Some(*input) } else { None });
    let converted = |to| {
        // `Number(c.req.query("page") ?? 1)` needs no value from the caller.
        let fallback = first.alternatives().iter().any(|it| it.is_primitive()).then_some(Value::Number(0.0));
        Some(ev.either([input?.converted(ev, to)].into_iter().chain(fallback)))
    };
    match (callee.owner_name(), callee.name) {
        ("Response", "json") => Some(respond_with_json(ev, call)),
        ("Response", "redirect") => Some(exchange::reply(ev, call.arg(1), 302, None, call.site)),
        ("JSON", "parse") if input?.is_whole(Place::Text) => Some(exchange::read(ev, Place::Json, None, call.site)),
        ("Object", "fromEntries") | ("", "decodeURIComponent") => input.map(|_| first),
        ("", "Number") | ("" | "Number", "parseFloat") => converted(Schema::NUMBER),
        ("" | "Number", "parseInt") => converted(Schema::INTEGER),
        _ => None,
    }
}

pub(super) fn construct<'a>(ev: &Evaluator<'a>, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
    match (class.name, call.arg(0)) {
        ("URL", Value::Native(Native::Fact(Fact::Url))) => Some(Value::Native(Native::Url)),
        ("URLSearchParams", Value::Native(Native::Input(input))) if input.is_whole(Place::Text) => {
            Some(exchange::read(ev, Place::Form, None, call.site))
        }
        ("Headers", given @ Value::Object(_)) => Some(given),
        ("Response", body) => Some(respond(ev, body, call.arg(1), Value::Undefined, call.site)),
        _ => None,
    }
}

/// The status in an argument that is either one or a `ResponseInit`.
pub(super) fn status_in<'a>(ev: &Evaluator<'a>, init: Value<'a>) -> Value<'a> {
    if let Value::Object(_) = init { ev.member(init, "status") } else { init }
}

/// `json(body, init)`.
pub(super) fn respond_with_json<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let body = ev.type_of(ev.annotated(call.arg(0), ev.type_argument(call, 0)));
    exchange::reply(ev, status_in(ev, call.arg(1)), 200, Some((JSON, body)), call.site)
}

/// A response whose media type is in its headers, if anywhere.
pub(super) fn respond<'a>(
    ev: &Evaluator<'a>,
    body: Value<'a>,
    init: Value<'a>,
    headers: Value<'a>,
    site: Site<'a>,
) -> Value<'a> {
    let headers = [ev.option(init, "headers"), headers].into_iter().flat_map(|headers| ev.entries(headers).0);
    let stated =
        headers.filter(|(name, _)| name.eq_ignore_ascii_case("content-type")).find_map(|(_, it)| it.value.as_str());
    let stated = stated.or(ev.models.exchange.borrow_mut().media_type.take());
    let media_type = stated.and_then(|stated| stated.split(';').next()).map(str::trim);
    let content = match (body, media_type) {
        (Value::Null | Value::Undefined, _) => None,
        (Value::Foreign(text @ Foreign { package: "", name: "stringify", .. }), Some(JSON)) => {
            Some((JSON, ev.type_of(text.arg(0))))
        }
        (_, Some(media_type)) => {
            Some((media_type, if media_type.starts_with("text/") { Schema::STRING } else { Schema::ANY }))
        }
        _ if matches!(ev.type_of(body).kind, Kind::String) => Some((TEXT, Schema::STRING)),
        _ => Some(("*/*", Schema::ANY)),
    };
    exchange::reply(ev, status_in(ev, init), 200, content, site)
}
