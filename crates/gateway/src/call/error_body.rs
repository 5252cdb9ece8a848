//! Tells a JSON body that reports an error from one that describes something which failed.

use apilens_words::{Name, Vocabulary, folded};
use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;

use super::report::Report;

/// No bare error is larger, and reading a larger body twice would slow every call.
const LARGEST_ERROR: usize = 16 << 10;
/// What an error says of itself and of the request. A record has other things to say too.
const OF_AN_ERROR: Vocabulary = Vocabulary::new(
    "ok success is has status stat code error err errcode errmsg errno message msg detail description reason type title \
     request trace correlation id warning response meta metadata timestamp path doc documentation url uri help info \
     needed provided extension jsonrpc exception api version servedby param parameter field more http retry after hint",
);
/// Names under which a record says which one it is.
const IDENTIFIERS: Vocabulary = Vocabulary::new("id name uuid guid job task run build");
/// Words of a status that is about the request. A job is `failed` or `cancelled`.
const REFUSALS: Vocabulary = Vocabulary::new("error fail failure denied unauthorized forbidden nok request limit");
/// Values of an error's field that say that there is none.
const NO_ERROR: Vocabulary = Vocabulary::new("none no null nil ok success successful noerror noerrors false na");
/// Words of an error that is about the caller's access, whatever the operation reports on.
const OF_ACCESS: Vocabulary = Vocabulary::new(
    "auth authed authentication unauthenticated unauthorized forbidden denied scope credential session ratelimited",
);
const OF_THE_REQUEST: [&str; 6] = ["notfound", "invalidtoken", "tokenexpired", "invalidkey", "apikey", "limitexceeded"];
const ERROR_CODES: [&str; 3] = ["error", "errcode", "errorcode"];

/// Whose error a body tells of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Told {
    OfTheRequest,
    OfSomethingElse,
}

type Members<'a> = IndexMap<String, &'a RawValue>;

/// `None` unless the body holds little but an error. `report` says what the operation reports on.
pub(super) fn tells_of_error(json: &[u8], report: impl FnOnce() -> Option<Report>) -> Option<Told> {
    let opening = json.trim_ascii_start().strip_prefix(b"{")?.trim_ascii_start();
    let is_small = json.len() <= LARGEST_ERROR;
    let may_be_graphql = || {
        [&b"\"data\""[..], b"\"errors\"", b"\"extensions\""].iter().any(|key| opening.starts_with(key))
            && memchr::memmem::find(json, b"\"errors\"").is_some()
    };
    let members = (is_small || may_be_graphql()).then(|| serde_json::from_slice::<Members>(json).ok())??;
    let is_graphql = is_graphql_error(&members);
    // Most bodies are records, which their first few members show.
    let mut others = members.iter().filter(|(name, value)| !is_blank(value.get()) && !may_be_of_an_error(name));
    if !is_graphql && others.nth(1).is_some() {
        return None;
    }
    let envelope = Envelope::new(&members);
    if !(is_graphql || is_small && envelope.is_bare_error()) {
        return None;
    }
    let (lists_errors, has_no_flag) = (members.contains_key("errors"), envelope.flag().is_none());
    let is_report = match report() {
        _ if members.contains_key("data") && is_graphql || envelope.is_about_the_request() => false,
        Some(Report::Validation) => true,
        Some(Report::Check) => lists_errors || has_no_flag && envelope.status().is_some(),
        Some(Report::Job) => envelope.status().is_some() || has_no_flag && lists_errors,
        None => false,
    };
    Some(if is_report { Told::OfSomethingElse } else { Told::OfTheRequest })
}

fn is_blank(json: &str) -> bool {
    ["null", "", "[]", "{}", "0"].contains(&json.trim_matches('"'))
}

fn may_be_of_an_error(name: &str) -> bool {
    Name::new(name).all(OF_AN_ERROR) || ["data", "result"].contains(&&*folded(name))
}

/// Whether the value of a field for an error says that there is none, as `"None"`, `0` and `{"code": 0}` do.
fn says_no_error(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Bool(true) => false,
        Value::Array(items) => items.iter().all(says_no_error),
        Value::Object(members) => members.values().all(says_no_error),
        Value::Number(_) | Value::String(_) => {
            let text = folded(&apilens_spec::scalar(value));
            text.bytes().all(|digit| digit == b'0') || text == "200" || NO_ERROR.has(&text)
        }
    }
}

/// The GraphQL specification allows only these three members, and gives every error a message.
fn is_graphql_error(members: &Members) -> bool {
    let errors = members
        .get("errors")
        .and_then(|errors| serde_json::from_str::<Vec<Value>>(errors.get()).ok())
        .unwrap_or_default();
    members.keys().all(|key| ["data", "errors", "extensions"].contains(&key.as_str()))
        && !errors.is_empty()
        && errors.iter().all(|error| error["message"].is_string() && error.get("id").is_none())
}

/// The top of a body.
struct Envelope<'a> {
    /// Those that are not empty.
    members: Vec<Member<'a>>,
    /// A report lists its errors beside its warnings, even when it has none of those.
    lists_warnings: bool,
    /// Its code for an error is one for success, so a message beside that is no error either.
    has_code_of_success: bool,
}

struct Member<'a> {
    /// In lower case, without separators.
    key: String,
    name: &'a str,
    /// JSON, with a text's quotes removed.
    value: &'a str,
    json: &'a str,
}

impl Member<'_> {
    fn says_no_error(&self) -> bool {
        serde_json::from_str(self.json).is_ok_and(|value| says_no_error(&value))
    }
}

impl<'a> Envelope<'a> {
    fn new(all: &'a Members) -> Self {
        let members = all.iter().map(|(name, value)| {
            let json = value.get();
            Member { key: folded(name), name, value: json.trim_matches('"'), json }
        });
        let mut members: Vec<_> = members.filter(|member| !["null", "", "[]", "{}"].contains(&member.value)).collect();
        let codes = || members.iter().filter(|member| ERROR_CODES.contains(&&*member.key));
        let has_code_of_success = codes().next().is_some() && codes().all(Member::says_no_error);
        members.retain(|member| member.value != "0");
        Self { members, lists_warnings: all.contains_key("warnings"), has_code_of_success }
    }

    fn get(&self, keys: &[&str]) -> Option<&'a str> {
        self.members.iter().find(|member| keys.contains(&member.key.as_str())).map(|member| member.value)
    }

    fn flag(&self) -> Option<bool> {
        self.get(&["ok", "success", "issuccess"])?.to_ascii_lowercase().parse().ok()
    }

    fn status(&self) -> Option<&'a str> {
        self.get(&["status", "stat", "state"]).or(self.get(&["result"]).filter(|result| *result == "error"))
    }

    fn has_error(&self) -> bool {
        let is_error = |member: &Member| match &*member.key {
            // A number of errors is a statistic.
            "errors" => member.value.parse::<u64>().is_err() && !self.lists_warnings && !member.says_no_error(),
            "errormessage" => !self.has_code_of_success && !member.says_no_error(),
            key => ERROR_CODES.contains(&key) && !member.says_no_error(),
        };
        self.members.iter().any(is_error)
    }

    /// Whether it refuses the caller, or does not know what was asked for.
    fn is_about_the_request(&self) -> bool {
        let keys = ["error", "errcode", "errorcode", "errormessage", "message", "msg", "code", "statuscode", "status"];
        self.members.iter().filter(|member| keys.contains(&&*member.key)).any(|member| {
            let text = folded(member.value);
            member.value.parse::<u16>().is_ok_and(|code| matches!(code, 401 | 403 | 404 | 429))
                || Name::new(member.value).any(OF_ACCESS)
                || OF_THE_REQUEST.iter().any(|phrase| text.contains(phrase))
        })
    }

    fn says_failed(&self) -> bool {
        const LONGEST_STATUS: usize = 32;
        let is_refusal = |status: &str| status.len() <= LONGEST_STATUS && Name::new(status).ends_with(REFUSALS);
        let http_code = self.get(&["code", "statuscode", "status"]).and_then(|code| code.parse::<u16>().ok());
        let has_failing_code =
            http_code.is_some_and(|code| (400..600).contains(&code)) || self.status() == Some("false");
        self.flag() == Some(false)
            || self.status().is_some_and(is_refusal)
            || has_failing_code && self.get(&["message", "msg"]).is_some()
    }

    fn identifies_record(&self) -> bool {
        let is_identifier = |member: &Member| {
            let name = Name::new(member.name);
            IDENTIFIERS.has(&member.key) || name.mentions("id") && !name.all(OF_AN_ERROR)
        };
        self.get(&["jsonrpc"]).is_none() && self.members.iter().any(is_identifier)
    }

    /// Whether it says that the request failed, and little else.
    fn is_bare_error(&self) -> bool {
        let (says_failed, has_error) = (self.says_failed(), self.has_error());
        let names_a_state = self.status().is_some_and(|status| !status.contains(|c: char| c.is_ascii_digit()));
        if self.flag() == Some(true) || !(says_failed || has_error && !names_a_state) || self.identifies_record() {
            return false;
        }
        let belongs = |member: &&Member| {
            Name::new(member.name).all(OF_AN_ERROR) || says_failed && ["data", "result"].contains(&&*member.key)
        };
        // An API that has a flag for success may add a detail of its own to an error.
        let allowed = usize::from(self.flag() == Some(false) && has_error);
        self.members.len() - self.members.iter().filter(belongs).count() <= allowed
    }
}
