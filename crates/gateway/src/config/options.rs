//! Every option, defined once for the command line and for the `.toml` file.

use std::path::PathBuf;
use std::time::Duration;

use apilens_oauth::Flow;
use indexmap::IndexMap;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use super::tables::{Tuning, ViewDefinition, lines, list, pairs};

const HEADER_VARIABLE: &str = "APILENS_HEADER";

const UPSTREAM: &str = "Upstream";
const CREDENTIALS: &str = "Credentials";
const SELECTION: &str = "Selection";
const CALLS: &str = "Calls";
const MODELS: &str = "Models";
const LIMITS: &str = "Limits";

/// What stays in the model's context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// `direct` for a small API, else `meta`
    #[default]
    Auto,
    /// One tool per operation
    Direct,
    /// Five tools, and the tags as a table of contents
    Meta,
    /// Five tools, and one line per operation
    Catalog,
}

// Not a doc comment: clap would print it as each command's description.
#[derive(Clone, Debug, Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Replace every server URL of the document, whole
    #[arg(long, value_name = "URL", help_heading = UPSTREAM)]
    pub base_url: Option<Url>,
    /// Send 'Name: value' with every request (repeatable; one a line in the variable)
    #[arg(long, short = 'H', env = HEADER_VARIABLE, hide_env_values = true, value_delimiter = '\n', help_heading = UPSTREAM)]
    #[serde(deserialize_with = "lines", alias = "headers")]
    pub header: Vec<SecretString>,
    /// Seconds that one call may take, with its retries and pages [default: 30]
    #[arg(long, value_name = "SECONDS", help_heading = UPSTREAM)]
    pub timeout: Option<f64>,
    /// Requests a minute per API and caller; 0 lifts the limit [default: 600]
    #[arg(long, value_name = "N", help_heading = UPSTREAM)]
    pub rate_limit: Option<u32>,
    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE", env = "APILENS_CA_CERT", help_heading = UPSTREAM)]
    pub ca_cert: Option<PathBuf>,
    /// Answer from the document's examples and schemas, and send nothing
    #[arg(long, help_heading = UPSTREAM)]
    pub mock: bool,
    /// How many records a mocked list has, over all its pages
    #[arg(long, value_name = "N", help_heading = UPSTREAM)]
    pub mock_size: Option<usize>,

    /// Send as 'Authorization: Bearer'
    #[arg(long, value_name = "TOKEN", env = "APILENS_BEARER_TOKEN", hide_env_values = true, help_heading = CREDENTIALS)]
    pub bearer_token: Option<SecretString>,
    /// Send where the document's API-key scheme says
    #[arg(long, value_name = "KEY", env = "APILENS_API_KEY", hide_env_values = true, help_heading = CREDENTIALS)]
    pub api_key: Option<SecretString>,
    /// Where the API key goes: a header, or the name of one of the document's schemes
    #[arg(long, value_name = "NAME", help_heading = CREDENTIALS)]
    pub api_key_header: Option<String>,
    /// Send as 'Authorization: Basic'
    #[arg(long, value_name = "USER:PASSWORD", env = "APILENS_BASIC_AUTH", hide_env_values = true, help_heading = CREDENTIALS)]
    pub basic_auth: Option<SecretString>,
    /// The secret for one API-key scheme, where several are needed together (repeatable)
    #[arg(long, value_name = "SCHEME=KEY", env = "APILENS_CREDENTIAL", hide_env_values = true, value_delimiter = '\n', help_heading = CREDENTIALS)]
    #[serde(deserialize_with = "pairs")]
    pub credential: Vec<SecretString>,
    /// Send the credentials with the request for the document too
    #[arg(long, help_heading = CREDENTIALS)]
    pub document_credentials: bool,
    /// [default: from the document or the provider's metadata]
    #[arg(long, value_name = "URL", help_heading = CREDENTIALS)]
    pub oauth_authorization_endpoint: Option<Url>,
    /// [default: from the document or the provider's metadata]
    #[arg(long, value_name = "URL", help_heading = CREDENTIALS)]
    pub oauth_token_endpoint: Option<Url>,
    /// [default: from the document or the provider's metadata]
    #[arg(long, value_name = "URL", help_heading = CREDENTIALS)]
    pub oauth_device_endpoint: Option<Url>,
    /// The OAuth 2 application's id
    #[arg(long, value_name = "ID", env = "APILENS_OAUTH_CLIENT_ID", help_heading = CREDENTIALS)]
    pub oauth_client_id: Option<String>,
    /// The OAuth 2 application's secret, if it has one
    #[arg(long, value_name = "SECRET", env = "APILENS_OAUTH_CLIENT_SECRET", hide_env_values = true, help_heading = CREDENTIALS)]
    pub oauth_client_secret: Option<SecretString>,
    /// [default: those that the selected operations need]
    #[arg(long, value_name = "SCOPES", value_delimiter = ',', help_heading = CREDENTIALS)]
    #[serde(deserialize_with = "list")]
    pub oauth_scope: Vec<String>,
    /// code, device or client-credentials [default: what the document offers]
    #[arg(long, value_name = "FLOW", help_heading = CREDENTIALS)]
    pub oauth_flow: Option<Flow>,
    /// The loopback port that a login returns to [default: any free one]
    #[arg(long, value_name = "PORT", help_heading = CREDENTIALS)]
    pub oauth_redirect_port: Option<u16>,
    /// Print the login address, and do not open it
    #[arg(long, help_heading = CREDENTIALS)]
    pub no_browser: bool,
    /// Keep logins in this folder
    #[arg(long, value_name = "DIR", help_heading = CREDENTIALS)]
    pub token_dir: Option<PathBuf>,

    /// What stays in the model's context [default: auto]
    #[arg(long, help_heading = SELECTION)]
    pub mode: Option<Mode>,
    /// The most operations that `auto` lists as tools [default: 30]
    #[arg(long, value_name = "N", help_heading = SELECTION)]
    pub threshold: Option<usize>,
    /// Only operations with one of these tags
    #[arg(long, value_name = "TAGS", value_delimiter = ',', help_heading = SELECTION)]
    #[serde(deserialize_with = "list")]
    pub tag: Vec<String>,
    /// Only operations with one of these names or ids; * is a wildcard
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = SELECTION)]
    #[serde(deserialize_with = "list")]
    pub allow: Vec<String>,
    /// No operation with one of these names or ids; * is a wildcard
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = SELECTION)]
    #[serde(deserialize_with = "list")]
    pub deny: Vec<String>,
    /// Only operations that change nothing
    #[arg(long, help_heading = SELECTION)]
    pub read_only: bool,
    /// Only views, and not the operations behind them
    #[arg(long, help_heading = SELECTION)]
    pub views_only: bool,
    /// List these operations as tools beside the five
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = SELECTION)]
    #[serde(deserialize_with = "list")]
    pub pin: Vec<String>,
    /// Apply an OpenAPI Overlay to the document (repeatable)
    #[arg(long, value_name = "FILE", help_heading = SELECTION)]
    #[serde(deserialize_with = "list")]
    pub overlay: Vec<PathBuf>,

    /// Tokens that a result may take [default: 1000 for a record or text, 2000 for a list]
    #[arg(long, value_name = "TOKENS", help_heading = CALLS)]
    pub budget: Option<usize>,
    /// The largest budget that a call may ask for [default: 8000]
    #[arg(long, value_name = "TOKENS", help_heading = CALLS)]
    pub max_budget: Option<usize>,
    /// The only folder that files are uploaded from and saved to
    #[arg(long, value_name = "DIR", help_heading = CALLS)]
    pub files: Option<PathBuf>,
    /// Ask the person before each write
    #[arg(long, help_heading = CALLS)]
    pub confirm: bool,
    /// Send arguments that the document's schemas refuse
    #[arg(long, help_heading = CALLS)]
    pub no_validate: bool,
    /// Add the run_script tool
    #[arg(long, help_heading = CALLS)]
    pub scripts: bool,
    /// Do not record calls for `apilens stats`
    #[arg(long, help_heading = CALLS)]
    pub no_history: bool,

    /// Rewrite names and descriptions with this chat model
    #[arg(long, value_name = "MODEL", help_heading = MODELS)]
    pub ai_model: Option<String>,
    /// Add semantic search with this embedding model
    #[arg(long, value_name = "MODEL", help_heading = MODELS)]
    pub ai_embedding_model: Option<String>,
    /// An OpenAI-compatible API [default: https://api.openai.com/v1]
    #[arg(long, value_name = "URL", help_heading = MODELS)]
    pub ai_endpoint: Option<Url>,
    /// The key for that API
    #[arg(long, value_name = "KEY", env = "APILENS_AI_API_KEY", hide_env_values = true, help_heading = MODELS)]
    pub ai_api_key: Option<SecretString>,
    /// Keep rewritten descriptions and vectors in this folder
    #[arg(long, value_name = "DIR", help_heading = MODELS)]
    pub ai_cache: Option<PathBuf>,
    /// Operations in one request to the chat model [default: 10]
    #[arg(long, value_name = "N", help_heading = MODELS)]
    pub ai_batch_size: Option<usize>,
    /// Seconds that one request to a model may take [default: 300]
    #[arg(long, value_name = "SECONDS", help_heading = MODELS)]
    pub ai_timeout: Option<f64>,
    /// Rewrite descriptions only
    #[arg(long, help_heading = MODELS)]
    pub ai_keep_names: bool,

    /// The largest document [default: 256]
    #[arg(long, value_name = "MB", help_heading = LIMITS)]
    pub max_document: Option<usize>,
    /// The deepest nesting of a document, up to 1024 [default: 256]
    #[arg(long, value_name = "LEVELS", help_heading = LIMITS)]
    pub max_nesting: Option<usize>,
    /// The largest response, after decompression, and the largest upload [default: 64]
    #[arg(long, value_name = "MB", help_heading = LIMITS)]
    pub max_response: Option<usize>,
    /// Seconds that a jq filter or a script may run
    #[arg(long, value_name = "SECONDS", help_heading = LIMITS)]
    pub script_timeout: Option<f64>,
    /// The most calls that one script may make
    #[arg(long, value_name = "N", help_heading = LIMITS)]
    pub script_calls: Option<usize>,

    // The rest has a meaning only in the file.
    #[arg(skip)]
    pub(crate) version: Option<u32>,
    #[arg(skip)]
    pub(crate) api: IndexMap<String, Options>,
    #[arg(skip)]
    pub(crate) source: Option<String>,
    #[arg(skip)]
    pub(crate) operation: IndexMap<String, Tuning>,
    #[arg(skip)]
    pub(crate) view: IndexMap<String, ViewDefinition>,
}

impl Options {
    /// These options, with what they leave unsaid taken from `base`.
    pub(super) fn or(self, base: &Self) -> Self {
        macro_rules! merged {
            (first: $($first:ident)*; either: $($either:ident)*; both: $($both:ident)*;) => {
                Self {
                    $($first: self.$first.or_else(|| base.$first.clone()),)*
                    $($either: self.$either || base.$either,)*
                    $($both: base.$both.clone().into_iter().chain(self.$both).collect(),)*
                    api: IndexMap::new(),
                }
            };
        }
        merged! {
            first: base_url timeout rate_limit ca_cert mock_size bearer_token api_key api_key_header basic_auth
                oauth_authorization_endpoint oauth_token_endpoint oauth_device_endpoint oauth_client_id
                oauth_client_secret oauth_flow oauth_redirect_port token_dir mode threshold budget max_budget files
                ai_model ai_embedding_model ai_endpoint ai_api_key ai_cache ai_batch_size max_document max_nesting
                ai_timeout max_response script_timeout script_calls version source;
            either: mock document_credentials no_browser read_only views_only confirm no_validate scripts no_history
                ai_keep_names;
            both: header credential oauth_scope tag allow deny pin overlay operation view;
        }
    }

    /// Secret headers are kept in the variable and plain ones in flags, so a flag must not hide the variable.
    pub(super) fn add_headers_from_environment(&mut self) {
        let lines = std::env::var(HEADER_VARIABLE).unwrap_or_default();
        let is_new = |line: &&str| self.header.iter().all(|known| known.expose_secret() != *line);
        let new: Vec<SecretString> =
            lines.split('\n').filter(|line| !line.is_empty()).filter(is_new).map(Into::into).collect();
        self.header.splice(..0, new);
    }

    /// Removes what proves an identity to one API, and says whether there was any.
    pub(crate) fn take_credentials(&mut self) -> bool {
        let headers = self.header.len();
        self.header.retain(|header| !crate::wire::is_secret_header_line(header));
        let secrets = [&mut self.bearer_token, &mut self.api_key, &mut self.basic_auth, &mut self.oauth_client_secret];
        let taken = secrets.into_iter().filter_map(Option::take).count();
        taken + self.credential.drain(..).count() + (headers - self.header.len()) > 0
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let budgets =
            self.operation.values().map(|tuning| tuning.budget).chain(self.view.values().map(|view| view.budget));
        if budgets.chain([self.budget, self.max_budget]).flatten().any(|budget| budget < apilens_shape::MIN_BUDGET) {
            return Err(format!("a budget must be at least {} tokens", apilens_shape::MIN_BUDGET));
        }
        if [self.timeout, self.script_timeout, self.ai_timeout]
            .into_iter()
            .flatten()
            .any(|seconds| !(seconds > 0.0 && seconds < 1e7))
        {
            return Err("a timeout must be above 0 and below 10,000,000 seconds".into());
        }
        if self.max_nesting.is_some_and(|levels| levels > 1024) {
            return Err("--max-nesting can be at most 1024".into());
        }
        match &self.base_url {
            Some(url) if !matches!(url.scheme(), "http" | "https") => {
                Err("--base-url must start with http:// or https://".into())
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn call_timeout(&self) -> Duration {
        Duration::from_secs_f64(self.timeout.unwrap_or(30.0))
    }

    pub(crate) fn response_limit(&self) -> usize {
        self.max_response.unwrap_or(64).saturating_mul(1 << 20)
    }

    pub(crate) fn budget_limit(&self) -> usize {
        self.max_budget.unwrap_or(8000.max(self.budget.unwrap_or(0)))
    }

    /// `--max-document` and `--max-nesting`, or their defaults.
    pub fn document_limits(&self) -> apilens_spec::Limits {
        let usual = apilens_spec::Limits::default();
        apilens_spec::Limits {
            bytes: self.max_document.map_or(usual.bytes, |megabytes| megabytes.saturating_mul(1 << 20)),
            nesting: self.max_nesting.unwrap_or(usual.nesting),
        }
    }
}
