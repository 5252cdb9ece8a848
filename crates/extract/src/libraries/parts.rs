//! Middleware that is given a schema for each part of a request, as `{ body, query, params }`.

use crate::eval::schema::Schema;
use crate::eval::{Site, Value};
use crate::exchange::{Place, Tracer};

/// The part that Express keeps under this name.
pub(super) fn place(name: &str) -> Option<Place> {
    Some(match name {
        "body" => Place::Json,
        "query" => Place::Query,
        "params" => Place::Path,
        "headers" => Place::Header,
        "cookies" | "signedCookies" => Place::Cookie,
        _ => return None,
    })
}

/// Middleware that holds each part to what `schema` makes of its entry in `parts`, and answers 400 otherwise.
pub(super) fn validator<'a>(
    cx: &'a Tracer<'a>,
    parts: Value<'a>,
    site: Site<'a>,
    schema: impl Fn(Value<'a>) -> &'a Schema<'a> + Copy + 'a,
) -> Value<'a> {
    cx.function(move |_| {
        let (entries, unknown) = cx.entries(parts);
        for (name, part) in entries {
            place(name).inspect(|place| cx.require(*place, None, schema(part.value), site));
        }
        if let Some(unknown) = unknown {
            cx.gap(site, format!("a part of this validator is left out: {}", cx.explain(unknown)));
        }
        cx.reply(Value::Undefined, 400, None, site);
        cx.pass_on();
        Value::Undefined
    })
}
