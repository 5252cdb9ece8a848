//! Handlers that packages provide.

use super::{Part, path};
use crate::eval::{Call, Evaluator, Foreign, Regex, Site, Value};
use crate::libraries::exchange::{self, Credential, Evidence, JSON, Place, Read, TEXT};
use crate::schema::Schema;

pub enum Middleware<'a> {
    /// `zValidator(target, schema, hook)` and its kin.
    Validate {
        target: Value<'a>,
        schema: Value<'a>,
        hook: Value<'a>,
        site: Site<'a>,
    },
    /// Hono's own `validator(target, function)`.
    Check {
        target: Value<'a>,
        function: Value<'a>,
    },
    /// `describeRoute(route)`, and what `app.openapi(route, …, hook)` puts before the handler.
    Declare {
        route: Value<'a>,
        hook: Value<'a>,
    },
    Authenticate {
        name: &'a str,
        credential: Credential<'a>,
    },
    /// `every(…)`.
    Group(&'a [Value<'a>]),
    /// `some(…)`.
    Choice(&'a [Value<'a>]),
    /// `except(paths, …)`.
    Except {
        paths: Value<'a>,
        handlers: &'a [Value<'a>],
    },
    /// What `app.doc()` serves.
    Document,
    /// An `HTTPException`'s `getResponse`.
    ErrorResponse(Value<'a>),
}

/// The part of a request that a validator's target names.
pub(super) fn place_of(target: Value<'_>) -> Option<Place> {
    Some(match target.as_str()? {
        "json" => Place::Json,
        "form" => Place::Form,
        "query" => Place::Query,
        "param" | "params" | "path" => Place::Path,
        "header" | "headers" => Place::Header,
        "cookie" | "cookies" => Place::Cookie,
        _ => return None,
    })
}

impl<'a> Middleware<'a> {
    pub(super) fn create(ev: &Evaluator<'a>, callee: &Foreign<'a>, call: &Call<'a>) -> Option<Self> {
        let (first, name) = (call.arg(0), callee.name);
        let option = |key| ev.option(first, key).as_str();
        let authenticate = |credential| Self::Authenticate { name, credential };
        Some(match name {
            "validator" if !callee.package.starts_with("hono-openapi") => {
                Self::Check { target: first, function: call.arg(1) }
            }
            "validator" | "zValidator" | "sValidator" | "vValidator" | "tbValidator" | "arktypeValidator"
            | "effectValidator" => {
                Self::Validate { target: first, schema: call.arg(1), hook: call.arg(2), site: call.site }
            }
            "describeRoute" => Self::Declare { route: first, hook: Value::Undefined },
            "describeResponse" => Self::Group(ev.slice(&[first])),
            "basicAuth" => authenticate(Credential::Basic),
            "bearerAuth" | "jwt" | "jwk" => authenticate(match option("headerName") {
                Some(header) if !header.eq_ignore_ascii_case("authorization") => Credential::Header(header),
                _ => Credential::Bearer,
            }),
            "every" => Self::Group(ev.slice(&call.args)),
            "some" => Self::Choice(ev.slice(&call.args)),
            "except" => Self::Except { paths: first, handlers: ev.slice(call.args.get(1..)?) },
            _ => return None,
        })
    }

    pub(super) fn run(&self, ev: &Evaluator<'a>, call: &Call<'a>) {
        let site = call.site;
        match *self {
            Self::Validate { target, schema, hook, site } => {
                match place_of(target) {
                    Some(place) => validate(ev, place, schema, site),
                    None => ev.gap(
                        site,
                        format!("this validator is left out, for its target is unknown: {}", ev.explain(target)),
                    ),
                }
                refuse_invalid(ev, hook, site);
            }
            Self::Check { target, function } => {
                let input = place_of(target).map_or(Value::Unknown, |place| exchange::read(ev, place, None, site));
                ev.call(function, &Call::at(site, [input, Part::Context.into()]));
            }
            Self::Declare { route, hook } => declare(ev, route, hook, site),
            Self::Authenticate { credential, .. } => {
                ev.models.exchange.borrow_mut().trace.credentials.push(credential);
                exchange::reply(ev, Value::Undefined, 401, None, site);
                if crate::libraries::is_anonymous(ev) {
                    return;
                }
            }
            Self::Except { paths, .. } if is_excepted(ev, paths, site) => {}
            Self::Group(handlers) | Self::Except { handlers, .. } => {
                handlers.iter().for_each(|handler| _ = ev.call(*handler, call));
                return;
            }
            Self::Choice(handlers) => return ev.in_doubt(|| Self::Group(handlers).run(ev, call)),
            Self::Document => {
                exchange::reply(ev, Value::Undefined, 200, Some((JSON, Schema::ANY)), site);
                return;
            }
            Self::ErrorResponse(status) => {
                exchange::reply(ev, status, 500, Some((TEXT, Schema::STRING)), site);
                return;
            }
        }
        // Called inside a project's own middleware, `next` may be a function of that project.
        ev.call(call.arg(1), &Call::at(site, []));
    }
}

fn validate<'a>(ev: &Evaluator<'a>, place: Place, schema: Value<'a>, site: Site<'a>) {
    let (schema, is_certain) = (ev.schema_in(schema, site), ev.now().doubt == 0);
    exchange::record(ev, Read { place, name: None, schema, evidence: Evidence::Validator, is_certain, site });
}

/// Records the answer to invalid input: the hook's, or else the validator's own.
fn refuse_invalid<'a>(ev: &Evaluator<'a>, hook: Value<'a>, site: Site<'a>) {
    let failure = ev.object([("success", Value::Bool(false))]);
    failure.rest.set(Some(Value::Unknown));
    let answer = match hook {
        Value::Undefined => hook,
        _ => ev.call(hook, &Call::at(site, [Value::Object(failure), Part::Context.into()])),
    };
    if answer.is_nullish() {
        exchange::reply(ev, Value::Undefined, 400, None, site);
    }
}

pub(super) fn declare<'a>(ev: &Evaluator<'a>, route: Value<'a>, hook: Value<'a>, site: Site<'a>) {
    ev.models.exchange.borrow_mut().trace.declared.push(route);
    let (parts, _) = ev.entries(ev.option(route, "request"));
    for (key, part) in parts.iter().filter(|(_, part)| !part.value.is_nullish()) {
        if let Some(place) = place_of(Value::Str(key)) {
            let schemas = if let Value::Array(_) = part.value { ev.items(part.value).0 } else { vec![part.value] };
            schemas.into_iter().for_each(|schema| validate(ev, place, schema, part.site.unwrap_or(site)));
        } else if let Value::Object(media) = ev.option(ev.option(part.value, "content"), JSON) {
            let schema = ev.member(Value::Object(media), "schema");
            if !matches!(schema, Value::Object(_)) {
                validate(ev, Place::Json, schema, part.site.unwrap_or(site));
            }
        }
    }
    if !parts.is_empty() {
        refuse_invalid(ev, hook, site);
    }
}

fn is_excepted<'a>(ev: &Evaluator<'a>, conditions: Value<'a>, site: Site<'a>) -> bool {
    let conditions = if let Value::Array(_) = conditions { ev.items(conditions).0 } else { vec![conditions] };
    conditions.into_iter().any(|condition| match condition {
        Value::Str(pattern) => {
            let regex = ev.alloc(Regex { source: ev.text(&path::regex(pattern)), flags: "" });
            exchange::decide(ev, exchange::Fact::Path, exchange::Test::Matches(regex)) == Some(true)
        }
        function => ev.call(function, &Call::at(site, [Part::Context.into()])).truthiness() == Some(true),
    })
}
