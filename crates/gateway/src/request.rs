//! What a caller asks for.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The arguments of `call_operation`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CallRequest {
    /// Any spelling of its name.
    pub operation: String,
    /// The operation's own, as one flat object.
    pub arguments: Map<String, Value>,
    /// The names of those that were written as bare text, as on a command line, and are read as their declared types.
    pub untyped: Vec<String>,
    pub shaping: Shaping,
    pub pages: Option<Pages>,
    /// Refuse an operation that can change data.
    pub reads_only: bool,
    /// Answer with the request, and do not send it.
    pub dry_run: bool,
}

/// The arguments of `read_result`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadRequest {
    /// A handle, or the URI of its resource.
    pub result: String,
    pub shaping: Shaping,
}

/// How a body is shown.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shaping {
    /// Dot paths within each record or the envelope.
    pub fields: Vec<String>,
    /// Runs before `fields`.
    pub jq: Option<String>,
    /// Words to look for in long text.
    pub find: Option<String>,
    /// Rows of a list, or characters of a text, to pass over.
    pub offset: usize,
    /// In tokens.
    pub budget: Option<usize>,
    /// A path under `--files` to write the body to.
    pub save: Option<String>,
    /// Whether that path is on the caller's machine, so that the reply brings the bytes and nothing is written here.
    pub caller_saves: bool,
    pub output: Output,
}

/// The form of a reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Output {
    /// For a model, within the budget.
    #[default]
    View,
    /// For scripts, and cut only when the call names a budget.
    Json,
    /// The same, as rows under a header line.
    Csv,
    /// The API's own bytes.
    Raw,
}

/// How many pages to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pages {
    AtMost(usize),
    /// To the end, within the limits.
    All,
}

#[derive(Debug, thiserror::Error)]
#[error("pages must be a whole number, or all")]
pub struct NotPages;

impl Pages {
    pub(crate) fn limit(self) -> usize {
        const MOST: usize = 1000;
        match self {
            Self::AtMost(count) => count.clamp(1, MOST),
            Self::All => MOST,
        }
    }
}

impl FromStr for Pages {
    type Err = NotPages;

    fn from_str(text: &str) -> Result<Self, NotPages> {
        match text.trim() {
            all if all.eq_ignore_ascii_case("all") => Ok(Self::All),
            count => count.trim_end_matches(".0").parse().map(Self::AtMost).map_err(|_| NotPages),
        }
    }
}

/// The arguments of `search_operations`.
#[derive(Clone, Debug, Default)]
pub struct SearchRequest {
    /// Each gets hits of its own. With none, a tag is listed.
    pub queries: Vec<String>,
    /// A tag, or the name of one of several APIs.
    pub tag: Option<String>,
    /// The most hits to give for each query.
    pub limit: Option<usize>,
}

/// The arguments of `run_script`.
#[derive(Clone, Debug)]
pub struct ScriptRequest {
    pub code: String,
    pub rights: ScriptRights,
    pub shaping: Shaping,
}

/// How much a script may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptRights {
    ReadOnly,
    /// As many writes as one approval of a model's script may cover.
    FewWrites,
    /// The user's own script.
    Unlimited,
}
