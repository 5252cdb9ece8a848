//! `@nestjs/swagger`: what its decorators and its `DocumentBuilder` declare, as parts of OpenAPI.

use indexmap::IndexMap;

use super::controller::Action;
use super::{arguments_of, named};
use crate::eval::schema::{Kind, Schema};
use crate::eval::{Foreign, Site, Value};
use crate::exchange::{JSON, Tracer, status};
use crate::libraries::classes;

/// The document that a chain of calls on a `DocumentBuilder` describes.
pub(super) fn document<'a>(cx: &Tracer<'a>, builder: &'a Foreign<'a>) -> Value<'a> {
    let (mut info, mut schemes, mut security) = (Vec::new(), Vec::new(), Vec::new());
    let scheme = |usual: &[(&'a str, &'a str)], options: Value<'a>| {
        let given = cx.entries(options).0.into_iter().map(|(key, it)| (key, it.value));
        let all: IndexMap<_, _> = usual.iter().map(|&(key, text)| (key, Value::Str(text))).chain(given).collect();
        // A name and a place mean nothing to an HTTP scheme, and are often given all the same.
        let is_http = all.get("type").is_some_and(|it| it.as_str() == Some("http"));
        cx.record_of(all.into_iter().filter(|(key, _)| !is_http || !matches!(*key, "name" | "in")))
    };
    for call in builder.chain().filter(|link| link.args.is_some()) {
        let (first, name) = (call.arg(0), |index, usual| call.arg(index).as_str().unwrap_or(usual));
        match call.name {
            "setTitle" => info.push(("title", first)),
            "setDescription" => info.push(("description", first)),
            "setVersion" => info.push(("version", first)),
            "addBearerAuth" => {
                schemes.push((name(1, "bearer"), scheme(&[("type", "http"), ("scheme", "bearer")], first)))
            }
            "addBasicAuth" => schemes.push((name(1, "basic"), scheme(&[("type", "http"), ("scheme", "basic")], first))),
            "addOAuth2" => schemes.push((name(1, "oauth2"), scheme(&[("type", "oauth2")], first))),
            "addApiKey" => {
                let usual = [("type", "apiKey"), ("in", "header"), ("name", name(1, "api_key"))];
                schemes.push((name(1, "api_key"), scheme(&usual, first)));
            }
            "addCookieAuth" => {
                let usual = [("type", "apiKey"), ("in", "cookie"), ("name", name(0, "connect.sid"))];
                schemes.push((name(2, "cookie"), scheme(&usual, call.arg(1))));
            }
            "addSecurity" => schemes.push((name(0, "security"), call.arg(1))),
            "addSecurityRequirements" => security.push(requirement(cx, first)),
            _ => {}
        }
    }
    let components = cx.record_of([("securitySchemes", cx.record_of(schemes))]);
    cx.record_of([("info", cx.record_of(info)), ("components", components), ("security", list(cx, security))])
}

fn requirement<'a>(cx: &Tracer<'a>, scheme: Value<'a>) -> Value<'a> {
    scheme.as_str().map_or(scheme, |name| cx.record_of([(name, cx.array(Vec::new(), true))]))
}

/// Undefined when there are no items.
fn list<'a>(cx: &Tracer<'a>, items: Vec<Value<'a>>) -> Value<'a> {
    if items.is_empty() { Value::Undefined } else { cx.array(items, true) }
}

/// The operation that the decorators of a method and its class describe.
pub(super) fn operation<'a>(cx: &Tracer<'a>, action: &Action<'a>, site: Site<'a>) -> Value<'a> {
    let (mut parameters, mut responses, mut security, mut body) =
        (Vec::new(), Vec::new(), Vec::new(), Value::Undefined);
    let consumes = arguments_of(action.decorators, "ApiConsumes").first().and_then(|it| it.as_str()).unwrap_or(JSON);
    for call in action.decorators.iter().map(|it| it.call) {
        let options = call.arg(0);
        let scheme = |usual| requirement(cx, if options.is_nullish() { Value::Str(usual) } else { options });
        match call.name {
            "ApiQuery" => parameters.extend(parameter(cx, action, "query", options, site)),
            "ApiParam" => parameters.extend(parameter(cx, action, "path", options, site)),
            "ApiHeader" | "ApiHeaders" => {
                parameters
                    .extend(cx.listed(options).into_iter().filter_map(|it| parameter(cx, action, "header", it, site)));
            }
            "ApiBody" => body = described(cx, options, consumes, ("required", cx.option(options, "required")), site),
            "ApiBearerAuth" => security.push(scheme("bearer")),
            "ApiBasicAuth" => security.push(scheme("basic")),
            "ApiCookieAuth" => security.push(scheme("cookie")),
            "ApiSecurity" => security.push(scheme("")),
            "ApiOAuth2" => security.push(cx.record_of([(call.arg(1).as_str().unwrap_or("oauth2"), options)])),
            name if let Some(status) = response_status(cx, name, options, action.status) => {
                responses.push((status, described(cx, options, JSON, ("headers", Value::Undefined), site)));
            }
            _ => {}
        }
    }
    let prose = named(action.decorators, "ApiOperation").map(|it| cx.entries(it.arg(0)).0).unwrap_or_default();
    let parts = [
        ("tags", list(cx, arguments_of(action.decorators, "ApiTags"))),
        ("parameters", list(cx, parameters)),
        ("requestBody", body),
        ("responses", cx.record_of(responses)),
        ("security", list(cx, security)),
    ];
    cx.record_of(parts.into_iter().chain(prose.into_iter().map(|(key, it)| (key, it.value))))
}

/// The status that `@ApiResponse`, or one such as `@ApiNotFoundResponse`, is about.
fn response_status<'a>(cx: &Tracer<'a>, name: &str, options: Value<'a>, success: u16) -> Option<&'a str> {
    let status = match (name.strip_suffix("Response")?, cx.option(options, "status")) {
        ("Api" | "Zod", Value::Number(status)) => status as u16,
        ("Zod", _) => success,
        ("Api" | "ApiDefault", _) => return Some("default"),
        (name, _) => status::named(name.strip_prefix("Api")?)?,
    };
    Some(cx.text(&status.to_string()))
}

/// A body or a response, with one `extra` property.
fn described<'a>(
    cx: &Tracer<'a>,
    options: Value<'a>,
    media_type: &'a str,
    extra: (&'a str, Value<'a>),
    site: Site<'a>,
) -> Value<'a> {
    let content =
        schema(cx, options, site).map(|schema| cx.record_of([(media_type, cx.record_of([("schema", schema)]))]));
    cx.record_of([
        ("description", cx.option(options, "description")),
        ("content", content.unwrap_or(Value::Undefined)),
        extra,
    ])
}

/// What `schema`, or `type` and its neighbours, say.
fn schema<'a>(cx: &Tracer<'a>, options: Value<'a>, site: Site<'a>) -> Option<Value<'a>> {
    if let given @ Value::Object(_) = cx.option(options, "schema") {
        return Some(with_models(cx, given, 0));
    }
    let schema = Schema { description: None, optional: false, ..classes::documented(cx, *Schema::ANY, options, site) };
    (!matches!(schema.kind, Kind::Any)).then(|| cx.schema(schema))
}

/// A schema that is written out, with each `{ $ref: getSchemaPath(Model) }` replaced by that model's.
fn with_models<'a>(cx: &Tracer<'a>, written: Value<'a>, depth: usize) -> Value<'a> {
    let inner = |part| with_models(cx, part, depth + 1);
    match (written, cx.option(written, "$ref")) {
        _ if depth > 16 || cx.is_spent() => Value::Unknown,
        (_, Value::Foreign(path)) if let Value::Class(model) = path.arg(0) => {
            cx.schema(Schema::of(Kind::Instance(model)))
        }
        (Value::Object(_), Value::Undefined) => {
            cx.record_of(cx.entries(written).0.into_iter().map(|(key, it)| (key, inner(it.value))).collect::<Vec<_>>())
        }
        (Value::Object(_), _) => cx.record_of([]),
        (Value::Array(_), _) if let Some(items) = written.exact_items() => {
            cx.array(items.into_iter().map(inner).collect(), true)
        }
        _ => written,
    }
}

fn parameter<'a>(
    cx: &Tracer<'a>,
    action: &Action<'a>,
    place: &'a str,
    options: Value<'a>,
    site: Site<'a>,
) -> Option<Value<'a>> {
    let name = cx.option(options, "name").as_str()?;
    // The package takes a query for required unless it is told otherwise, but not against what the method says.
    let is_taken_as_optional = action.method.parameters.iter().any(|it| {
        (it.is_optional || it.default.is_some()) && it.decorators.iter().any(|it| it.call.arg(0).as_str() == Some(name))
    });
    let required = match cx.option(options, "required") {
        Value::Undefined if place == "query" && !is_taken_as_optional => Value::Bool(true),
        given => given,
    };
    Some(cx.record_of([
        ("name", Value::Str(name)),
        ("in", Value::Str(place)),
        ("description", cx.option(options, "description")),
        ("required", required),
        ("schema", schema(cx, options, site).unwrap_or(Value::Undefined)),
    ]))
}
