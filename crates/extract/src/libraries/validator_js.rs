//! The rules of validator.js, which express-validator and class-validator both offer under its names.

use crate::eval::schema::{Kind, Schema, escape};
use crate::eval::{Evaluator, Site, Value};

/// `schema` as text that passes a rule, if `name` is one. Its case does not matter.
pub(super) fn text_rule<'a>(
    ev: &Evaluator<'a>,
    schema: &Schema<'a>,
    name: &str,
    args: &[Value<'a>],
    site: Site<'a>,
) -> Option<Schema<'a>> {
    let arg = |index: usize| args.get(index).copied().unwrap_or(Value::Undefined);
    let text = if matches!(schema.kind, Kind::Enum(_)) { *schema } else { Schema { kind: Kind::String, ..*schema } };
    let format = |format| text.with(ev, "format", Value::Str(format));
    let pattern = |pattern| text.with(ev, "pattern", Value::Str(pattern));
    // A locale or options widen some rules.
    let is_plain = arg(0).is_nullish();
    Some(match &*name.to_ascii_lowercase() {
        "isstring" => text,
        "isemail" => format("email"),
        "isurl" => format("uri"),
        "isuuid" => format("uuid"),
        "isfqdn" => format("hostname"),
        "isrfc3339" => format("date-time"),
        "isdate" if is_plain => format("date"),
        "isiso8601" | "isdatestring" => text.noting(ev, Some("An ISO 8601 date, with or without a time.")),
        "isjson" => text.noting(ev, Some("JSON as text.")),
        "isbase64" if is_plain => text.with(ev, "contentEncoding", Value::Str("base64")),
        "ismongoid" => pattern("^[0-9a-fA-F]{24}$"),
        "isalpha" if is_plain && arg(1).is_nullish() => pattern("^[A-Za-z]+$"),
        "isalphanumeric" if is_plain && arg(1).is_nullish() => pattern("^[0-9A-Za-z]+$"),
        "islowercase" => pattern("^[^A-Z]*$"),
        "isuppercase" => pattern("^[^a-z]*$"),
        "contains" if let (Value::Str(part), Value::Undefined) = (arg(0), ev.option(arg(1), "ignoreCase")) => {
            pattern(ev.text(&escape(part)))
        }
        "matches" => match (arg(0), arg(1)) {
            (Value::Str(source), flags) if flags.as_str().is_none_or(str::is_empty) => pattern(source),
            (Value::Str(_), _) => text.unexpressed(ev, site, name),
            (regex, _) => text.matching(ev, site, regex),
        },
        other if other.starts_with("is") => {
            text.noting(ev, Some(ev.text(&format!("Must pass `{name}`.")))).unexpressed(ev, site, name)
        }
        _ => return None,
    })
}

/// `schema` with the `min` and `max` that are given.
pub(super) fn between<'a>(
    ev: &Evaluator<'a>,
    schema: Schema<'a>,
    [min, max]: [Value<'a>; 2],
    site: Site<'a>,
) -> Schema<'a> {
    let given = [("min", min), ("max", max)].into_iter().filter(|(_, bound)| !bound.is_nullish());
    given.fold(schema, |schema, (end, bound)| schema.bounded(ev, site, end, bound))
}

/// `schema`, held to a list of values.
pub(super) fn among<'a>(ev: &Evaluator<'a>, schema: &Schema<'a>, values: Value<'a>, site: Site<'a>) -> Schema<'a> {
    match ev.enum_of(values) {
        Some(listed) => Schema { kind: listed.kind, named: None, ..schema.noting(ev, listed.notes.first().copied()) },
        None => ev.enum_schema(values, schema, site),
    }
}
