//! zod's string formats, which are both functions (`z.email()`) and methods (`z.string().email()`).

use crate::eval::schema::{Schema, escape};
use crate::eval::{Call, Evaluator, Value};

pub(super) fn format<'a>(
    ev: &Evaluator<'a>,
    schema: &Schema<'a>,
    name: &'a str,
    call: &Call<'a>,
) -> Option<Schema<'a>> {
    let format = |format| schema.with(ev, "format", Value::Str(format));
    let pattern = |pattern| schema.with(ev, "pattern", Value::Str(pattern));
    let is_set = |option| ev.option(call.arg(0), option).truthiness() != Some(false);
    Some(match name {
        "email" | "date" | "duration" | "ipv4" | "ipv6" | "hostname" => format(name),
        "url" | "httpUrl" => format("uri"),
        "uuid" | "guid" | "uuidv4" | "uuidv6" | "uuidv7" => format("uuid"),
        "datetime" if is_set("local") => pattern(r"^\d{4}-\d\d-\d\dT\d\d:\d\d"),
        "datetime" if is_set("offset") => format("date-time"),
        // zod takes UTC alone unless it is told otherwise, and `date-time` does not say so.
        "datetime" => format("date-time").with(ev, "pattern", Value::Str("Z$")),
        "time" => pattern(r"^([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?$"),
        "cuid" => pattern(r"^[cC][^\s-]{6,}$"),
        "cuid2" => pattern("^[0-9a-z]+$"),
        "ulid" => pattern("^[0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{26}$"),
        "nanoid" => pattern("^[a-zA-Z0-9_-]{21}$"),
        "hex" => pattern("^[0-9a-fA-F]*$"),
        "lowercase" => pattern("^[^A-Z]*$"),
        "uppercase" => pattern("^[^a-z]*$"),
        "base64" | "base64url" => schema.with(ev, "contentEncoding", Value::Str(name)),
        "ip" | "cidr" | "cidrv4" | "cidrv6" | "jwt" | "emoji" | "e164" | "mac" | "xid" | "ksuid" | "hash" => {
            format(name)
        }
        "regex" => schema.matching(ev, call.site, call.arg(0)),
        "startsWith" | "endsWith" | "includes" => match call.arg(0) {
            Value::Str(text) => {
                let (start, end) =
                    (if name == "startsWith" { "^" } else { "" }, if name == "endsWith" { "$" } else { "" });
                pattern(ev.text(&format!("{start}{}{end}", escape(text))))
            }
            unknown => schema.lacking(ev, call.site, &format!("the text for `{name}`"), unknown),
        },
        _ => return None,
    })
}
