//! One route, and what its options say.

use super::instance::Instance;
use crate::eval::schema::Schema;
use crate::eval::{Call, Site, Value};
use crate::exchange::{BodyFormat, JSON, Place, Tracer};
use crate::platform::node;
use crate::routing::path::Syntax;
use crate::routing::{Entry, Path, Subject, comment_on};

/// The hooks that come before the handler, in their order.
pub(super) const HOOKS: [&str; 4] = ["onRequest", "preParsing", "preValidation", "preHandler"];

const PARTS: [(&str, Place); 5] = [
    ("body", Place::Json),
    ("querystring", Place::Query),
    ("query", Place::Query),
    ("params", Place::Path),
    ("headers", Place::Header),
];

/// What `@fastify/swagger` copies from a route's schema to its operation.
const PROSE: [&str; 6] = ["summary", "description", "tags", "operationId", "deprecated", "security"];

pub(super) fn add<'a>(
    instance: &Instance<'a>,
    method: &str,
    path: Value<'a>,
    options: Value<'a>,
    handler: Value<'a>,
    call: &Call<'a>,
) {
    let (cx, site) = (instance.fastify.cx, call.site);
    if cx.option(options, "websocket").truthiness() == Some(true) {
        return cx.gap(site, "this route is left out: it is a WebSocket");
    }
    let Some(path) = Path::read(cx, path, Syntax::Parentheses, Subject::Route, site) else { return };
    let schema = if options.is_opaque() { options } else { cx.option(options, "schema") };
    let stated = cx.type_argument(call, 0);
    let validation = cx.function(move |call| {
        check(cx, schema, site);
        if let Some(stated) = stated {
            let request = cx.annotated(call.arg(0), Some(request_type(cx, stated)));
            for (part, key) in [("Body", "body"), ("Querystring", "query")] {
                if let Value::Typed(_) = cx.member(Value::Typed(stated), part) {
                    cx.member(request, key);
                }
            }
        }
        Value::Undefined
    });
    let [on_request, pre_parsing, pre_validation, pre_handler] = HOOKS.map(|hook| cx.option(options, hook));
    let handlers = [on_request, pre_parsing, pre_validation, validation, pre_handler, handler];
    let entry = Entry {
        comment: comment_on(cx, Some(call), Some(handler)),
        settings: cx.option(options, "config"),
        ..Entry::route(cx, method, &handlers, site)
    };
    instance.router.add(path, entry);
}

/// The type of a request, from `{ Body, Querystring }`.
pub(super) fn request_type<'a>(cx: &Tracer<'a>, generic: &'a Schema<'a>) -> &'a Schema<'a> {
    let part = |key| if let Value::Typed(part) = cx.member(Value::Typed(generic), key) { Some(part) } else { None };
    node::request_type(cx, part("Body"), part("Querystring"))
}

/// Records what a route's `schema` option checks and declares.
fn check<'a>(cx: &Tracer<'a>, schema: Value<'a>, site: Site<'a>) {
    if schema.is_opaque() {
        cx.gap(site, format!("this route's schema is left out: {}", cx.explain(schema)));
        cx.recording().may_read_more = true;
    }
    for (key, place) in PARTS {
        let part = cx.option(schema, key);
        if !part.is_nullish() {
            cx.require(place, None, cx.schema_in(json_part(cx, part), site), site);
            cx.reply(Value::Undefined, 400, None, site);
        }
    }
    let format =
        cx.listed(cx.option(schema, "consumes")).into_iter().filter_map(|it| BodyFormat::of(it.as_str()?)).next();
    let responses = cx.entries(cx.option(schema, "response")).0.into_iter().map(|(status, it)| {
        let status = if status == "default" { status } else { cx.text(&status.to_uppercase()) };
        (status, response(cx, status, it.value, site))
    });
    let prose = PROSE.map(|key| (key, cx.option(schema, key)));
    let declared = cx.record_of(prose.into_iter().chain([("responses", cx.record_of(responses.collect::<Vec<_>>()))]));
    let mut trace = cx.recording();
    trace.body_formats.extend(format);
    trace.declared.push(declared);
}

/// A schema may be given for each media type.
fn json_part<'a>(cx: &Tracer<'a>, part: Value<'a>) -> Value<'a> {
    let content = cx.option(part, "content");
    let media = cx.entries(content).0.into_iter().min_by_key(|(media_type, _)| *media_type != JSON);
    media.map(|(_, it)| cx.option(it.value, "schema")).filter(|it| !it.is_nullish()).unwrap_or(part)
}

fn response<'a>(cx: &Tracer<'a>, status: &str, given: Value<'a>, site: Site<'a>) -> Value<'a> {
    let schema = Value::Schema(cx.schema_in(json_part(cx, given), site));
    let content = cx.record_of([(JSON, cx.record_of([("schema", schema)]))]);
    let description = Some(cx.option(given, "description")).filter(|it| it.as_str().is_some());
    let content = if status == "204" { Value::Undefined } else { content };
    cx.record_of([("description", description.unwrap_or(Value::Undefined)), ("content", content)])
}
