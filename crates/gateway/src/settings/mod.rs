//! What to serve and how, after flags, variables and the `.toml` file have been checked and settled into one.

mod callers;
mod tables;

use std::path::PathBuf;
use std::time::Duration;

use apilens_ai::EndpointSettings;
use apilens_http::{ClientSettings, CredentialSettings};
use apilens_load::DocumentSettings;
use indexmap::IndexMap;
use url::Url;

pub use callers::{CallerGroup, Proof};
pub use tables::{PagingRule, Tuning, ViewDefinition};

/// All that a gateway is opened with.
#[derive(Clone)]
pub struct Settings {
    /// `SOURCE` as it was given.
    pub source: String,
    /// The `.toml` file, whose change outdates these settings.
    pub file: Option<PathBuf>,
    pub server: ServerSettings,
    pub apis: Vec<ApiSettings>,
    /// How many more APIs the file lists, whose tables are faulty.
    pub left_out: usize,
    /// What the operator should know of what they wrote.
    pub warnings: Vec<String>,
}

/// What holds for the server as a whole.
#[derive(Clone)]
pub struct ServerSettings {
    pub mode: Mode,
    /// The most operations that [`Mode::Auto`] lists as tools.
    pub threshold: usize,
    pub scripts: Scripts,
    /// The most writes that a model's script may make.
    pub script_writes: usize,
    pub worker_limits: apilens_worker::Limits,
    /// For results that are no one API's, such as a script's.
    pub results: ResultSettings,
    pub keeps_history: bool,
    /// The file that writes and refusals are recorded in.
    pub audit: Option<apilens_store::AuditFile>,
    /// Empty except on a team's server.
    pub callers: Vec<CallerGroup>,
    /// For requests that are no one API's, such as those to the embedding model.
    pub ca_cert: Option<PathBuf>,
    pub ai: AiSettings,
    pub embedding_model: Option<String>,
    /// What the user runs to log in, with no secret in it.
    pub login_command: String,
    /// Whether that command needs a client secret from the environment.
    pub login_needs_secret: bool,
}

/// What holds for one API.
#[derive(Clone)]
pub struct ApiSettings {
    /// Its name in the `.toml` file.
    pub name: Option<String>,
    pub document: DocumentSettings,
    /// The site whose catalog named the document.
    pub site: Option<url::Origin>,
    pub base_url: Option<Url>,
    pub client: ClientSettings,
    /// For one call, with its retries and pages.
    pub timeout: Duration,
    /// Requests a minute for each caller. Zero is no limit.
    pub rate_limit: u32,
    /// Bytes of a response after decompression, over all its pages.
    pub max_response: usize,
    /// Set when the mock answers in the API's place.
    pub mock: Option<apilens_mock::Settings>,
    pub credentials: CredentialSettings,
    /// Whether the credentials go with the request for the document, wherever that is.
    pub document_credentials: bool,
    pub login: apilens_signin::Settings,
    pub selection: Selection,
    pub results: ResultSettings,
    /// Paths of the response fields that nobody is shown.
    pub hide: Vec<String>,
    pub confirms_writes: bool,
    pub validates: bool,
    pub keeps_history: bool,
    pub ai: AiSettings,
    pub operations: IndexMap<String, Tuning>,
    pub views: IndexMap<String, ViewDefinition>,
}

/// What stays in the model's context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// `Direct` for a small API, else `Meta`.
    #[default]
    Auto,
    /// One tool per operation.
    Direct,
    /// A few tools, and the tags as a table of contents.
    Meta,
    /// The same tools, and one line per operation.
    Catalog,
}

impl std::fmt::Display for Mode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Whether the script tools are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scripts {
    On,
    Off,
    /// Only where the operating system confines the worker.
    WhereConfined,
}

/// How results are shown and saved.
#[derive(Clone)]
pub struct ResultSettings {
    /// Without one, the shaper's own defaults apply.
    pub budget: Option<usize>,
    pub max_budget: usize,
    /// The only folder that files are uploaded from and saved to.
    pub files: Option<PathBuf>,
}

/// Which operations are served.
#[derive(Clone, Default)]
pub struct Selection {
    /// From the command line. It binds views too.
    pub flags: Filter,
    /// From the file's top level and the API's table. An operation must pass each, and a view need not.
    pub file: Vec<Filter>,
    pub read_only: bool,
    pub views_only: bool,
    /// Patterns of the operations that are listed as tools in any mode.
    pub pin: Vec<String>,
    /// Patterns of the operations that are reads whatever their method.
    pub safe: Vec<String>,
}

impl Selection {
    /// Those of every layer.
    pub(crate) fn filters(&self) -> impl Iterator<Item = &Filter> {
        self.file.iter().chain([&self.flags])
    }

    /// Whether any layer denies this very name, as against a pattern that matches it.
    pub(crate) fn denies_by_name(&self, name: &str) -> bool {
        self.filters().flat_map(|filter| &filter.deny).any(|denied| denied.trim() == name)
    }
}

/// One layer's `tag`, `allow` and `deny`.
#[derive(Clone, Default)]
pub struct Filter {
    pub tags: Vec<String>,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
}

/// Where language models are reached, and what they are asked to do.
#[derive(Clone)]
pub struct AiSettings {
    pub endpoint: EndpointSettings,
    pub chat_model: Option<String>,
    /// Where rewrites and vectors are kept, if not in the home.
    pub folder: Option<PathBuf>,
    pub batch_size: usize,
    pub keeps_names: bool,
}
