//! Writes bound arguments out as an HTTP request.

use apilens_http::Request;
use apilens_http::header::{ACCEPT, CONTENT_TYPE, COOKIE, HeaderMap, HeaderName, HeaderValue};
use apilens_spec::template::{Piece, has_form, parameter_names, pieces};
use apilens_spec::{Head, Location, Operation, Parameter, Serialization, Style, Type, scalar};
use apilens_words::folded;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::Url;

use super::style::{self, Escape};
use super::{Bound, Files, Problem, body};

/// A request, and what of its arguments it does not hold.
pub(crate) struct Written {
    pub request: Request,
    /// Below the base URL.
    pub path: String,
    /// Parameters that were given as an empty list or object, which a URL or a header has no spelling for.
    pub unsent_parameters: Vec<String>,
    /// The same, in a form.
    pub unsent_fields: Vec<String>,
}

pub(super) fn write(
    head: &Head,
    operation: &Operation,
    base: Url,
    bound: &Bound,
    files: Files,
) -> Result<Written, Vec<Problem>> {
    let (mut given, mut undeclared, mut unsent_parameters, mut problems) = (vec![], vec![], vec![], vec![]);
    for (index, value) in &bound.parameters {
        let parameter = &operation.parameters[*index];
        let sent = if parameter.location == Location::Path || parameter.serialization.is_json() {
            Some(value.clone())
        } else {
            without_empty_parts(&parameter.name, value, &mut unsent_parameters)
        };
        given.extend(sent.map(|value| (parameter, value)));
    }
    for (name, value) in &bound.undeclared {
        undeclared.extend(without_empty_parts(name, value, &mut unsent_parameters).map(|value| (name.clone(), value)));
    }
    let target = target(head, &given, &mut problems);
    let (path, literal_query) = target.split_once('?').unwrap_or((&target, ""));
    let query = query([base.query().unwrap_or(""), literal_query], &given, &undeclared);
    let mut headers = headers(&given, &mut problems);
    headers.insert(ACCEPT, accept(operation, bound));
    let (mut content, mut unsent_fields) = (None, vec![]);
    if let (Some(body), Some(value)) = (bound.media.body.as_ref().or(operation.body.as_ref()), &bound.body) {
        unsent_fields = body::unsent_fields(body, value);
        match body::encode(body, value, files) {
            Ok((media_type, bytes)) => {
                headers.extend(HeaderValue::from_str(&media_type).map(|media_type| (CONTENT_TYPE, media_type)));
                content = Some(bytes.into());
            }
            Err(problem) => problems.push(problem),
        }
    }
    if !problems.is_empty() {
        return Err(problems);
    }
    let method = head.method.parse().map_err(|_| vec![Problem::Method(head.method.clone())])?;
    let request = Request { method, url: url(base, path, &query), headers, body: content };
    Ok(Written { request, path: path.into(), unsent_parameters, unsent_fields })
}

/// `value` without the lists and objects that hold nothing, whose paths go to `unsent`. No style has a spelling for
/// them: servers read `ids=` as no filter.
fn without_empty_parts(path: &str, value: &Value, unsent: &mut Vec<String>) -> Option<Value> {
    match value {
        Value::Array(items) if items.iter().all(|item| item.is_null() || item == "") => unsent.push(path.into()),
        Value::Object(members) if members.values().all(Value::is_null) => unsent.push(path.into()),
        Value::Object(members) => {
            let kept = members.iter().filter_map(|(name, value)| {
                Some((name.clone(), without_empty_parts(&format!("{path}.{name}"), value, unsent)?))
            });
            return Some(kept.collect::<Map<_, _>>()).filter(|kept| !kept.is_empty()).map(Value::Object);
        }
        _ => return Some(value.clone()),
    }
    None
}

/// Only the path and query of `base` change, so no value can lead to another host.
fn url(mut base: Url, path: &str, query: &str) -> Url {
    base.set_path(&format!("{}{path}", base.path().trim_end_matches('/')));
    base.set_query(Some(query).filter(|query| !query.is_empty()));
    base.set_fragment(None);
    base
}

fn target(head: &Head, given: &[(&Parameter, Value)], problems: &mut Vec<Problem>) -> String {
    let (mut target, pieces, mut names) = (String::new(), pieces(&head.path), parameter_names(&head.path).into_iter());
    for (at, piece) in pieces.iter().enumerate() {
        let (name, form) = match *piece {
            Piece::Literal(text) => {
                target.push_str(text);
                continue;
            }
            Piece::Variable { form, .. } => (names.next().unwrap_or_default(), form),
        };
        let Some((parameter, value)) = given.iter().find(|(one, _)| one.location == Location::Path && one.name == name)
        else {
            // Only a variable in the template's own query can be optional, and its pair goes with it.
            target.truncate(target.rfind(['?', '&']).map_or(target.len(), |separator| separator + 1));
            continue;
        };
        let how = &parameter.serialization;
        let escape = match () {
            () if how.allow_reserved => Escape::ReservedInPath,
            () if how.resource_name.is_some() => Escape::Segments,
            () => Escape::Strict,
        };
        let text = style::single(&name, value, how, escape);
        let text = if target.ends_with('/') { text.trim_start_matches('/') } else { &text };
        // Files may be listed, and a new one made, at their root.
        let is_root = matches!(value.as_str(), Some("" | "/")) && folded(&name).ends_with("path");
        if is_root && (head.is_read || head.method == "POST") && at + 1 == pieces.len() {
            continue;
        }
        if leads_away(text) && !target.contains('?') {
            problems.push(Problem::invalid(&name, "an empty value, `.` or `..` would address another resource"));
        } else if let Some(form) = form.filter(|form| *form != "*" && !has_form(&scalar(value), form)) {
            problems.push(Problem::invalid(&name, format!("it must have the form {form}")));
        }
        target.push_str(text);
    }
    target
}

/// Whether a value, as it is written into a path, would make that the address of something else.
fn leads_away(text: &str) -> bool {
    let decoded = percent_decode_str(text).decode_utf8_lossy();
    // Some servers drop `;parameters` from a segment before they resolve it.
    let is_parent = |segment: &str| segment.split(';').next() == Some("..");
    decoded.trim().is_empty()
        || decoded.split(['/', '\\']).any(is_parent)
        || text.split('/').any(|segment| segment == "." || segment.eq_ignore_ascii_case("%2e"))
}

fn query(fixed: [&str; 2], given: &[(&Parameter, Value)], undeclared: &[(String, Value)]) -> String {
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

/// What the caller chose or the document requires is asked for exactly. A mere preference lets a server send another.
fn accept(operation: &Operation, bound: &Bound) -> HeaderValue {
    let preferred =
        operation.success().and_then(|success| success.media_types.first()).filter(|media| !media.contains('*'));
    // Servers that answer with a text, such as a log, often refuse to be asked for one.
    let is_text =
        operation.success().and_then(|success| success.schema.as_ref()).is_some_and(|schema| schema.is(Type::String));
    let lenient = |chosen: String| if is_text && chosen == "text/plain" { chosen + ", */*;q=0.5" } else { chosen };
    let stated = bound.media.accept.clone().map(lenient).or_else(|| operation.accept.required.clone());
    let accept = stated.or_else(|| Some(format!("{}, */*;q=0.5", preferred?))).and_then(|accept| accept.parse().ok());
    accept.unwrap_or(HeaderValue::from_static("application/json, */*;q=0.5"))
}

fn headers(given: &[(&Parameter, Value)], problems: &mut Vec<Problem>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    let mut cookies = vec![];
    for (Parameter { name, location, serialization: how, .. }, value) in given {
        let is_cookie_line = *location == Location::Header && name.eq_ignore_ascii_case("cookie");
        let mut texts = vec![];
        match location {
            Location::Header => texts.push(style::single(name, value, how, Escape::None)),
            Location::Cookie if how.style == Style::Cookie => style::pairs(name, value, how, Escape::None, &mut texts),
            Location::Cookie => style::pairs(name, value, how, Escape::Strict, &mut texts),
            _ => {}
        }
        for text in texts {
            match (HeaderName::try_from(name), HeaderValue::from_bytes(text.as_bytes())) {
                (_, Err(_)) => {
                    problems.push(Problem::invalid(name, "a header cannot hold a line break or control character"))
                }
                _ if *location == Location::Cookie && text.contains(';') => {
                    problems.push(Problem::invalid(name, "a cookie cannot hold `;`"))
                }
                _ if *location == Location::Cookie || is_cookie_line => cookies.push(text),
                (Ok(name), Ok(value)) => drop(headers.insert(name, value)),
                (Err(_), _) => problems.push(Problem::invalid(name, "HTTP allows no header of this name")),
            }
        }
    }
    if !cookies.is_empty() {
        headers.extend(HeaderValue::from_bytes(cookies.join("; ").as_bytes()).map(|line| (COOKIE, line)));
    }
    headers
}
