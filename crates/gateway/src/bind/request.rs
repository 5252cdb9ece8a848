//! Writes bound arguments out as an HTTP request.

use apilens_spec::template::{Piece, pieces};
use apilens_spec::{Head, Location, Operation, Parameter, Serialization, Style};
use percent_encoding::percent_decode_str;
use reqwest::header::{ACCEPT, CONTENT_TYPE, COOKIE, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use url::Url;

use super::style::{self, Escape};
use super::{Bound, Files, body, refusal};
use crate::Entry;
use crate::error::Fault;
use crate::wire::Request;

/// The request, and its path below the base URL.
pub(crate) fn request(entry: &Entry, bound: &Bound) -> Result<(Request, String), Fault> {
    let (head, operation) = (entry.head(), entry.operation());
    let base = entry.api.base_url(Some(operation)).map_err(Fault::refused)?;
    let given: Vec<_> = bound.parameters.iter().map(|(index, value)| (&operation.parameters[*index], value)).collect();

    let mut faults = vec![];
    let target = target(head, &given, &mut faults);
    let (path, literal_query) = target.split_once('?').unwrap_or((&target, ""));
    let query = query([base.query().unwrap_or(""), literal_query], &given, &bound.undeclared);
    let mut headers = headers(operation, &given, &mut faults);
    let mut content = None;
    if let (Some(body), Some(value)) = (&operation.body, &bound.body) {
        match body::encode(body, value, Files::new(&entry.api.options)) {
            Ok((media_type, bytes)) => {
                headers.extend(HeaderValue::from_str(&media_type).map(|media_type| (CONTENT_TYPE, media_type)));
                content = Some(bytes.into());
            }
            Err(fault) => faults.push(fault),
        }
    }
    if !faults.is_empty() {
        return Err(refusal(&entry.name, &faults));
    }
    let method = head.method.parse().map_err(|_| Fault::refused(format!("{} is not an HTTP method", head.method)))?;
    Ok((Request { method, url: url(base, path, &query), headers, body: content }, path.into()))
}

/// Only the path and query of `base` change, so no value can lead to another host.
fn url(mut base: Url, path: &str, query: &str) -> Url {
    base.set_path(&format!("{}{path}", base.path().trim_end_matches('/')));
    base.set_query(Some(query).filter(|query| !query.is_empty()));
    base.set_fragment(None);
    base
}

fn target(head: &Head, given: &[(&Parameter, &Value)], faults: &mut Vec<String>) -> String {
    let mut target = String::new();
    for piece in pieces(&head.path) {
        let name = match piece {
            Piece::Literal(text) => {
                target.push_str(text);
                continue;
            }
            Piece::Variable { name, .. } => name,
        };
        let Some((parameter, value)) = given.iter().find(|(one, _)| one.location == Location::Path && one.name == name)
        else {
            // Only a variable in the template's own query can be optional, and its pair goes with it.
            target.truncate(target.rfind(['?', '&']).map_or(target.len(), |separator| separator + 1));
            continue;
        };
        let how = &parameter.serialization;
        let text =
            style::single(name, value, how, if how.allow_reserved { Escape::ReservedInPath } else { Escape::Strict });
        let text = if target.ends_with('/') { text.trim_start_matches('/') } else { &text };
        let decoded = percent_decode_str(text).decode_utf8_lossy();
        let leads_away =
            decoded.trim().is_empty() || decoded == "." || decoded.split(['/', '\\']).any(|segment| segment == "..");
        if leads_away && !target.contains('?') {
            faults.push(format!("{name}: an empty value, `.` or `..` would address another resource"));
        }
        target.push_str(text);
    }
    target
}

fn query(fixed: [&str; 2], given: &[(&Parameter, &Value)], undeclared: &[(String, Value)]) -> String {
    let exploded = Serialization { explode: true, ..Serialization::default() };
    let mut pairs = vec![];
    for (parameter, value) in given {
        let how = &parameter.serialization;
        let escape = if how.allow_reserved { Escape::ReservedInQuery } else { Escape::Strict };
        match parameter.location {
            Location::Query => style::pairs(&parameter.name, value, how, escape, &mut pairs),
            Location::QueryString if value.is_object() && !how.is_json() => {
                style::pairs("", value, &exploded, escape, &mut pairs);
            }
            Location::QueryString => pairs.push(style::single("", value, how, Escape::Strict)),
            _ => {}
        }
    }
    for (name, value) in undeclared {
        style::pairs(name, value, &exploded, Escape::Strict, &mut pairs);
    }
    // A pair that is written into the path is often declared as a parameter as well.
    let name_of = |pair: &str| pair.split('=').next().unwrap_or("").to_owned();
    let fixed = fixed.into_iter().flat_map(|query| query.split('&')).filter(|pair| !pair.is_empty());
    let fixed = fixed.filter(|pair| pairs.iter().all(|given| name_of(given) != name_of(pair)));
    fixed.chain(pairs.iter().map(String::as_str)).collect::<Vec<_>>().join("&")
}

fn headers(operation: &Operation, given: &[(&Parameter, &Value)], faults: &mut Vec<String>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    let preferred =
        operation.success().and_then(|success| success.media_types.first()).filter(|media| !media.contains('*'));
    let accept = preferred.and_then(|media| format!("{media}, */*;q=0.5").parse().ok());
    headers.insert(ACCEPT, accept.unwrap_or(HeaderValue::from_static("application/json, */*;q=0.5")));

    let mut cookies = vec![];
    for (Parameter { name, location, serialization: how, .. }, value) in given {
        let is_cookie_line = *location == Location::Header && name.eq_ignore_ascii_case("cookie");
        let mut texts = vec![];
        match location {
            Location::Header if !style::is_absent(value, how) => {
                texts.push(style::single(name, value, how, Escape::None))
            }
            Location::Cookie if how.style == Style::Cookie => style::pairs(name, value, how, Escape::None, &mut texts),
            Location::Cookie => style::pairs(name, value, how, Escape::Strict, &mut texts),
            _ => {}
        }
        for text in texts {
            match (HeaderName::try_from(name), HeaderValue::from_bytes(text.as_bytes())) {
                (_, Err(_)) => faults.push(format!("{name}: a header cannot hold a line break or control character")),
                _ if *location == Location::Cookie && text.contains(';') => {
                    faults.push(format!("{name}: a cookie cannot hold `;`"))
                }
                _ if *location == Location::Cookie || is_cookie_line => cookies.push(text),
                (Ok(name), Ok(value)) => drop(headers.insert(name, value)),
                (Err(_), _) => faults.push(format!("{name}: HTTP allows no header of this name")),
            }
        }
    }
    if !cookies.is_empty() {
        headers.extend(HeaderValue::from_bytes(cookies.join("; ").as_bytes()).map(|line| (COOKIE, line)));
    }
    headers
}
