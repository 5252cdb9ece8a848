//! Tells an answer from a failure, which a status of success does not rule out.

use apilens_http::{Request, Response, StatusCode};
use apilens_shape::Media;
use apilens_spec::{MediaKind, Operation};
use apilens_words::{Name, Vocabulary};
use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Content;

/// No bare error is larger, and reading a larger body twice would slow every call.
const LARGEST_ERROR: usize = 16 << 10;
/// What an error says of itself and of the request. A record has other things to say too.
const OF_AN_ERROR: Vocabulary = Vocabulary::new(
    "ok success is has status code error err errcode errmsg errno message msg detail description reason type title \
     request trace correlation id warning response meta metadata timestamp path doc documentation url uri help info \
     needed provided extension jsonrpc exception api version servedby param parameter field more http",
);

/// How a call failed, although the API answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ApiFailure {
    Status,
    /// The body is the API's way of reporting an error.
    InBody,
    /// A web page came in the place of data.
    WebPage {
        is_sign_in: bool,
    },
}

/// A redirect that was not followed is a failure too, unless it may be a write's way of saying that it is done.
pub(super) fn is_failing(status: StatusCode) -> bool {
    !status.is_success() && !matches!(status, StatusCode::FOUND | StatusCode::SEE_OTHER | StatusCode::NOT_MODIFIED)
}

pub(super) fn judge(
    operation: &Operation,
    request: &Request,
    response: &Response,
    content: &Content,
) -> Option<ApiFailure> {
    let text = || str::from_utf8(&content.bytes).unwrap_or("");
    match content.media {
        _ if is_failing(response.status) => Some(ApiFailure::Status),
        // A list of errors is an answer where errors were asked for.
        _ if request.url.path().trim_end_matches('/').ends_with("errors") => None,
        Some(Media::Json | Media::GuessedJson) => reports_error(&content.bytes).then_some(ApiFailure::InBody),
        Some(Media::Html) => web_page(
            operation,
            response.url.path() != request.url.path() || response.url.origin() != request.url.origin(),
            response,
            text(),
        ),
        _ => None,
    }
}

fn web_page(operation: &Operation, is_redirected: bool, response: &Response, page: &str) -> Option<ApiFailure> {
    const SIGN_IN: Vocabulary = Vocabulary::new("login signin logon sign auth authorize authenticate oauth sso saml");
    let offered = operation.success().map_or(&[][..], |success| &success.media_types);
    let offers = |is_it: fn(&String) -> bool| offered.iter().any(is_it);
    if offers(|media| media.contains("html")) {
        return None;
    }
    let page = page.to_ascii_lowercase();
    let asks_for_password =
        ["type=\"password\"", "type='password'", "type=password"].iter().any(|input| page.contains(input));
    let is_sign_in = is_redirected && (asks_for_password || Name::new(response.url.path()).any(SIGN_IN));
    let declares_only_json = !offered.is_empty() && !offers(|media| MediaKind::of(media) != MediaKind::Json);
    // Some servers label everything as HTML, and some operations return a piece of it.
    let is_whole_page = page.contains("<html") || page.contains("<!doctype html");
    (is_sign_in || declares_only_json && is_whole_page)
        .then_some(ApiFailure::WebPage { is_sign_in: is_sign_in || asks_for_password })
}

fn reports_error(json: &[u8]) -> bool {
    let opening = json.trim_ascii_start().strip_prefix(b"{").map(<[u8]>::trim_ascii_start);
    let may_be_graphql = opening.is_some_and(|rest| {
        [&b"\"data\""[..], b"\"errors\"", b"\"extensions\""].iter().any(|key| rest.starts_with(key))
    });
    let holds = |word: &[u8]| memchr::memmem::find(json, word).is_some();
    let is_worth_reading = match json.len() {
        ..=LARGEST_ERROR => opening.is_some() && [&b"rr"[..], b"false", b"fail", b"ERROR"].into_iter().any(holds),
        _ => may_be_graphql && holds(b"\"errors\""),
    };
    let members = is_worth_reading.then(|| serde_json::from_slice::<IndexMap<String, &RawValue>>(json).ok()).flatten();
    members.is_some_and(|members| is_graphql_error(&members) || json.len() <= LARGEST_ERROR && is_bare_error(&members))
}

/// The GraphQL specification allows only these three members, and gives every error a message.
fn is_graphql_error(members: &IndexMap<String, &RawValue>) -> bool {
    let errors = members
        .get("errors")
        .and_then(|errors| serde_json::from_str::<Vec<Value>>(errors.get()).ok())
        .unwrap_or_default();
    members.keys().all(|key| ["data", "errors", "extensions"].contains(&key.as_str()))
        && !errors.is_empty()
        && errors.iter().all(|error| error["message"].is_string() && error.get("id").is_none())
}

/// Whether the object says that the request failed and little else, as against describing something that failed.
fn is_bare_error(members: &IndexMap<String, &RawValue>) -> bool {
    let is_empty = |json: &str| ["null", "\"\"", "[]", "{}", "0"].contains(&json);
    let members: Vec<_> = members
        .iter()
        .map(|(key, value)| (apilens_words::folded(key), Name::new(key), value.get()))
        .filter(|(.., json)| !is_empty(json))
        .collect();
    let get = |keys: &[&str]| {
        members.iter().find(|(key, ..)| keys.contains(&key.as_str())).map(|(.., json)| json.to_ascii_lowercase())
    };
    let (flag, status) = (get(&["ok", "success", "issuccess"]), get(&["status", "stat", "state"]));
    let says_failed = flag.as_deref() == Some("false") || matches!(status.as_deref(), Some("\"error\"" | "\"fail\""));
    let has_error = get(&["error", "errors", "errcode", "errorcode", "errormessage"])
        .is_some_and(|error| error != "false" && error != "\"0\"");
    let has_other_state = flag.as_deref() == Some("true")
        || !says_failed && status.is_some_and(|status| !status.contains(|c: char| c.is_ascii_digit()));
    let is_rpc = get(&["jsonrpc"]).is_some();
    let identifies_record = |key: &str, name: &Name| {
        !is_rpc && (key == "id" || key == "name" || name.mentions("id") && !name.all(OF_AN_ERROR))
    };
    let others =
        members.iter().filter(|(key, name, _)| !(name.all(OF_AN_ERROR) || says_failed && key == "data")).count();
    // An API that has a flag for success may add a detail of its own to an error.
    let allowed = usize::from(flag.is_some() && says_failed && has_error);
    (says_failed || has_error)
        && !has_other_state
        && others <= allowed
        && !members.iter().any(|(key, name, _)| identifies_record(key, name))
}
