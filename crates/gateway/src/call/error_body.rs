//! Tells a JSON body that reports an error from one that describes something which failed.

use apilens_words::{Name, Vocabulary, folded, words};
use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;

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
/// The last word of a path that is called for its list of errors.
const ASKS_FOR_ERRORS: Vocabulary = Vocabulary::new("error validate validation lint check verify");

type Members<'a> = IndexMap<String, &'a RawValue>;

/// `path` is that of the request.
pub(super) fn reports_error(json: &[u8], path: &str) -> bool {
    let Some(opening) = json.trim_ascii_start().strip_prefix(b"{").map(<[u8]>::trim_ascii_start) else { return false };
    let is_small = json.len() <= LARGEST_ERROR;
    let may_be_graphql = || {
        [&b"\"data\""[..], b"\"errors\"", b"\"extensions\""].iter().any(|key| opening.starts_with(key))
            && memchr::memmem::find(json, b"\"errors\"").is_some()
    };
    let members = (is_small || may_be_graphql()).then(|| serde_json::from_slice::<Members>(json).ok()).flatten();
    let asks_for_errors = || words(path).last().is_some_and(|word| ASKS_FOR_ERRORS.has_any_form(word));
    members
        .filter(|members| !(members.contains_key("errors") && asks_for_errors()))
        .is_some_and(|members| is_graphql_error(&members) || is_small && Envelope::new(&members).is_bare_error())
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
}

struct Member<'a> {
    /// In lower case, without separators.
    key: String,
    name: &'a str,
    /// JSON, with a text's quotes removed.
    value: &'a str,
}

impl<'a> Envelope<'a> {
    fn new(all: &'a Members) -> Self {
        let members =
            all.iter().map(|(name, value)| Member { key: folded(name), name, value: value.get().trim_matches('"') });
        let members = members.filter(|member| !["null", "", "[]", "{}", "0"].contains(&member.value)).collect();
        Self { members, lists_warnings: all.contains_key("warnings") }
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
        // A number of errors is a statistic.
        let several = self.get(&["errors"]).filter(|errors| errors.parse::<u64>().is_err() && !self.lists_warnings);
        self.get(&["error", "errcode", "errorcode", "errormessage"]).or(several).is_some_and(|error| error != "false")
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
