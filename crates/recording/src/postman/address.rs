//! A request's URL, which is text or an object of parts.

use serde_json::Value;

use super::variables::{Variables, replace};
use crate::call::{Address, Field, decoded, items, text};
use crate::privacy::words::{is_common, is_name, is_version};

/// How often the variable that a URL opens with may stand for another.
const MAX_OPENINGS: usize = 8;

pub(super) fn address(url: &Value, variables: &Variables) -> Option<Address> {
    let written = without_query(url);
    if written.is_empty() {
        return None;
    }
    // A variable at the start stands for the base URL, path and all, unless it is the whole URL.
    let written_length = split(&written).1.map_or(0, |path| segments(path, variables).len());
    let mut opened = written;
    for _ in 0..MAX_OPENINGS {
        let (origin, path) = split(&opened);
        let origin = replace(origin, |name| variables.open_value(name).map(|value| value.trim().into()));
        opened = path.map_or(origin.clone(), |path| format!("{}/{path}", origin.trim_end_matches('/')));
    }
    let (origin, path) = split(opened.split(['?', '#']).next().unwrap_or(""));
    let segments = segments(path.unwrap_or(""), variables);
    Some(Address {
        origin: self::origin(origin),
        base_length: if written_length == 0 { 0 } else { segments.len().saturating_sub(written_length) },
        segments,
        variables: super::fields(&url["variable"], variables),
    })
}

/// Disabled parameters are only in the list, and they show what else a request takes.
pub(super) fn query(url: &Value, variables: &Variables) -> Vec<Field> {
    if url["query"].is_array() {
        let decode = |field: Field| Field { name: decoded(&field.name), value: decoded(&field.value), ..field };
        return super::fields(&url["query"], variables).into_iter().map(decode).collect();
    }
    let raw = variables.fill(&text(url.get("raw").unwrap_or(url)));
    Field::of_pairs(raw.split('#').next().and_then(|url| url.split_once('?')).map_or("", |(_, query)| query))
}

/// Postman sends the parts, where there are any, whatever `raw` says.
fn without_query(url: &Value) -> String {
    let joined = |parts: &Value, joint| match parts.is_array() {
        true => items(parts).iter().map(|part| text(part.get("value").unwrap_or(part))).collect::<Vec<_>>().join(joint),
        false => text(parts),
    };
    let (host, path) = (joined(&url["host"], "."), joined(&url["path"], "/"));
    let whole = if host.is_empty() && (path.is_empty() || url["raw"].is_string()) {
        text(url.get("raw").unwrap_or(url))
    } else {
        let scheme = url["protocol"].as_str().map(|scheme| format!("{scheme}://")).unwrap_or_default();
        let port = Some(text(&url["port"])).filter(|port| !port.is_empty()).map(|port| format!(":{port}"));
        let slash = if path.is_empty() { "" } else { "/" };
        format!("{scheme}{host}{}{slash}{}", port.unwrap_or_default(), path.trim_start_matches('/'))
    };
    let whole = whole.split(['?', '#']).next().unwrap_or("").trim();
    // In `{{base}}users`, the variable ends in the slash.
    match whole.strip_prefix("{{").and_then(|rest| rest.split_once("}}")) {
        Some((name, rest)) if rest.starts_with(char::is_alphabetic) && !split(rest).0.contains('.') => {
            format!("{{{{{name}}}}}/{rest}")
        }
        _ => whole.into(),
    }
}

/// What stands before the path, and the path without its first slash.
fn split(url: &str) -> (&str, Option<&str>) {
    let host = url.find("://").filter(|end| !url[..*end].contains('/')).map_or(0, |end| end + 3);
    url[host..].find('/').map_or((url, None), |slash| (&url[..host + slash], Some(&url[host + slash + 1..])))
}

fn origin(written: &str) -> String {
    let (scheme, authority) = written.split_once("://").map_or((None, written), |(scheme, rest)| (Some(scheme), rest));
    let host = replace(authority.rsplit('@').next().unwrap_or(""), |name| Some(marked(name)));
    match scheme {
        _ if host.is_empty() => marked("baseUrl"),
        Some(scheme) => format!("{}://{host}", replace(scheme, |name| Some(marked(name)))),
        None if host.starts_with('{') => host,
        // As Postman does.
        None => format!("http://{host}"),
    }
}

fn segments(path: &str, variables: &Variables) -> Vec<String> {
    let path = replace(path, |name| {
        let value = variables.fill_openly(&format!("{{{{{name}}}}}"));
        Some(if is_part_of_route(name, &value) { value.trim_matches('/').into() } else { marked(name) })
    });
    let last = path.matches('/').count();
    let written = path.split('/').enumerate().filter(|(index, segment)| !segment.is_empty() || *index == last);
    written.map(|(_, segment)| segment_of(&decoded(segment))).collect()
}

/// `{{version}}` and `{{apiPath}}` are the same for every caller, and `{{userId}}` is not.
fn is_part_of_route(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut segments = value.split('/').filter(|segment| !segment.is_empty());
    let is_number = |segment: &str| segment.chars().all(|c| c.is_ascii_digit() || ".-".contains(c));
    let names_api_version = name == "version" || name.contains("api") && name.contains("ver");
    let names_route = value.contains('/') || ["path", "prefix", "base", "api"].iter().any(|word| name.contains(word));
    segments.all(|one| is_version(one) || names_route && is_common(one) || names_api_version && is_number(one))
}

/// Postman marks a variable as `:id`, up to a dot. Authors also write `{id}` and `<id>`.
fn segment_of(written: &str) -> String {
    if let Some(rest) = written.strip_prefix(':').filter(|rest| !rest.is_empty()) {
        let (name, ending) = rest.split_at(rest.find(['.', ':']).unwrap_or(rest.len()));
        return format!("{}{ending}", marked(name));
    }
    let enclosed = |open, close| written.strip_prefix(open)?.strip_suffix(close).filter(|name| !name.contains(close));
    enclosed('<', '>').or_else(|| enclosed('{', '}')).map_or_else(|| written.into(), marked)
}

fn marked(name: &str) -> String {
    let plain: String = name.trim().replace(' ', "_").replace(|c: char| !c.is_alphanumeric() && !"_-.".contains(c), "");
    format!("{{{}}}", if is_name(name.trim()) && !plain.is_empty() { &plain } else { "id" })
}
