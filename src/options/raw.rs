//! Every option, defined once for the command line and for the `.toml` file.

use std::path::PathBuf;

use apilens_gateway::settings::Mode;
use apilens_oauth::Flow;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use super::shorthand::{lines, list, pairs};

const HEADER_VARIABLE: &str = "APILENS_HEADER";
const PARAMETER_VARIABLE: &str = "APILENS_OAUTH_PARAM";

const UPSTREAM: &str = "Upstream";
const CREDENTIALS: &str = "Credentials";
const SELECTION: &str = "Selection";
const CALLS: &str = "Calls";
const MODELS: &str = "Models";
const LIMITS: &str = "Limits";

/// The options that `-h` shows. `--help` shows all.
const USUAL: [&str; 8] = ["base_url", "header", "mock", "verbose", "bearer_token", "api_key", "read_only", "budget"];

fn hide_unless_usual(argument: clap::Arg) -> clap::Arg {
    let is_shared = |heading| [UPSTREAM, CREDENTIALS, SELECTION, CALLS, MODELS, LIMITS].contains(&heading);
    match argument.get_help_heading().is_some_and(is_shared) && !USUAL.contains(&argument.get_id().as_str()) {
        true => argument.hide_short_help(true),
        false => argument,
    }
}

/// A [`Mode`] as the command line and the file spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModeName {
    /// `direct` for a small API, else `meta`
    Auto,
    /// One tool per operation
    Direct,
    /// A few tools, and the tags as a table of contents
    Meta,
    /// The same tools, and one line per operation
    Catalog,
}

impl From<ModeName> for Mode {
    fn from(name: ModeName) -> Self {
        match name {
            ModeName::Auto => Self::Auto,
            ModeName::Direct => Self::Direct,
            ModeName::Meta => Self::Meta,
            ModeName::Catalog => Self::Catalog,
        }
    }
}

/// For a command to which some of the other options are usual: `-h` shows those whose ids start with `prefix`.
pub fn also_usual(prefix: &'static str) -> impl Fn(clap::Arg) -> clap::Arg {
    move |argument| {
        if argument.get_id().as_str().starts_with(prefix) { argument.hide_short_help(false) } else { argument }
    }
}

// One layer of options, as it was written. A switch is `None` where the layer does not mention it.
// Not a doc comment: clap would print it as each command's description.
#[derive(Clone, Debug, Default, clap::Args, Deserialize)]
#[command(mut_args = hide_unless_usual)]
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
    /// Also trust the authorities, or the server's own certificate, in this PEM file
    #[arg(long, value_name = "FILE", env = "APILENS_CA_CERT", help_heading = UPSTREAM)]
    pub ca_cert: Option<PathBuf>,
    /// Accept any certificate of the server, although others could then read and change the traffic
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = UPSTREAM)]
    pub insecure: Option<bool>,
    /// Print each request and the head of its response on standard error, with secrets hidden
    #[arg(long, short, num_args = 0, default_missing_value = "true", help_heading = UPSTREAM)]
    pub verbose: Option<bool>,
    /// Answer from the document's examples and schemas, and send nothing
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = UPSTREAM)]
    pub mock: Option<bool>,
    /// How many records a mocked list has, over all its pages
    #[arg(long, value_name = "N", help_heading = UPSTREAM)]
    pub mock_size: Option<usize>,

    /// Send as 'Authorization: Bearer'
    #[arg(long, value_name = "TOKEN", env = "APILENS_BEARER_TOKEN", hide_env_values = true, help_heading = CREDENTIALS)]
    pub bearer_token: Option<SecretString>,
    /// Read the bearer token from this file, for each call
    #[arg(long, value_name = "FILE", help_heading = CREDENTIALS)]
    pub bearer_token_file: Option<PathBuf>,
    /// Run this, with no shell, for the bearer token, and again when that expires or is refused
    #[arg(long, value_name = "COMMAND", help_heading = CREDENTIALS)]
    pub bearer_token_command: Option<String>,
    /// Run the token commands of a .toml source
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = CREDENTIALS)]
    pub allow_commands: Option<bool>,
    /// Send where the document's API-key scheme says
    #[arg(long, value_name = "KEY", env = "APILENS_API_KEY", hide_env_values = true, help_heading = CREDENTIALS)]
    pub api_key: Option<SecretString>,
    /// Where the API key goes: a header, or the name of one of the document's schemes
    #[arg(long, value_name = "NAME", help_heading = CREDENTIALS)]
    pub api_key_header: Option<String>,
    /// Send as 'Authorization: Basic', or as Digest where the server asks for that
    #[arg(long, value_name = "USER:PASSWORD", env = "APILENS_BASIC_AUTH", hide_env_values = true, help_heading = CREDENTIALS)]
    pub basic_auth: Option<SecretString>,
    /// The secret for one API-key scheme, where several are needed together (repeatable)
    #[arg(long, value_name = "SCHEME=KEY", env = "APILENS_CREDENTIAL", hide_env_values = true, value_delimiter = '\n', help_heading = CREDENTIALS)]
    #[serde(deserialize_with = "pairs")]
    pub credential: Vec<SecretString>,
    /// Present the certificate in this PEM file when the API asks for one
    #[arg(long, value_name = "FILE", help_heading = CREDENTIALS)]
    pub client_cert: Option<PathBuf>,
    /// Its private key, as PEM [default: the one in the certificate's file]
    #[arg(long, value_name = "FILE", help_heading = CREDENTIALS)]
    pub client_key: Option<PathBuf>,
    /// Sign requests with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN
    #[arg(long, value_name = "REGION:SERVICE", help_heading = CREDENTIALS)]
    pub aws_sigv4: Option<String>,
    /// Send the credentials with the request for the document too
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = CREDENTIALS)]
    pub document_credentials: Option<bool>,
    /// [default: from the document or the provider's metadata]
    #[arg(long, value_name = "URL", help_heading = CREDENTIALS)]
    pub oauth_authorization_endpoint: Option<Url>,
    /// [default: from the document or the provider's metadata]
    #[arg(long, value_name = "URL", help_heading = CREDENTIALS)]
    pub oauth_token_endpoint: Option<Url>,
    /// [default: from the document or the provider's metadata]
    #[arg(long, value_name = "URL", help_heading = CREDENTIALS)]
    pub oauth_device_endpoint: Option<Url>,
    /// The provider's address, where its metadata names the endpoints
    #[arg(long, value_name = "URL", help_heading = CREDENTIALS)]
    pub oauth_issuer: Option<Url>,
    /// The OAuth 2 application's id
    #[arg(long, value_name = "ID", env = "APILENS_OAUTH_CLIENT_ID", help_heading = CREDENTIALS)]
    pub oauth_client_id: Option<String>,
    /// The OAuth 2 application's secret, if it has one
    #[arg(long, value_name = "SECRET", env = "APILENS_OAUTH_CLIENT_SECRET", hide_env_values = true, help_heading = CREDENTIALS)]
    pub oauth_client_secret: Option<SecretString>,
    /// Sign in by the OAuth 2 password flow, with no login
    #[arg(long, value_name = "USER:PASSWORD", env = "APILENS_OAUTH_USER", hide_env_values = true, help_heading = CREDENTIALS)]
    pub oauth_user: Option<SecretString>,
    /// One more field for the OAuth 2 provider, such as audience (repeatable; one a line in the variable)
    #[arg(long, value_name = "NAME=VALUE", env = PARAMETER_VARIABLE, hide_env_values = true, value_delimiter = '\n', help_heading = CREDENTIALS)]
    #[serde(deserialize_with = "pairs")]
    pub oauth_param: Vec<SecretString>,
    /// [default: those that the selected operations need]
    #[arg(long, value_name = "SCOPES", value_delimiter = ',', help_heading = CREDENTIALS)]
    #[serde(deserialize_with = "list")]
    pub oauth_scope: Vec<String>,
    /// code, device, client-credentials or password [default: what the document offers]
    #[arg(long, value_name = "FLOW", help_heading = CREDENTIALS)]
    pub oauth_flow: Option<Flow>,
    /// The loopback port that a login returns to [default: any free one]
    #[arg(long, value_name = "PORT", help_heading = CREDENTIALS)]
    pub oauth_redirect_port: Option<u16>,
    /// Print the login address, and do not open it
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = CREDENTIALS)]
    pub no_browser: Option<bool>,
    /// Keep logins in this folder
    #[arg(long, value_name = "DIR", help_heading = CREDENTIALS)]
    pub token_dir: Option<PathBuf>,

    /// What stays in the model's context [default: auto]
    #[arg(long, help_heading = SELECTION)]
    pub mode: Option<ModeName>,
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
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = SELECTION)]
    pub read_only: Option<bool>,
    /// Take operations with these names or ids for reads, such as searches sent by POST; * is a wildcard
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = SELECTION)]
    #[serde(deserialize_with = "list")]
    pub safe: Vec<String>,
    /// Only views, and not the operations behind them
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = SELECTION)]
    pub views_only: Option<bool>,
    /// List these operations as tools in any mode
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = SELECTION)]
    #[serde(deserialize_with = "list")]
    pub pin: Vec<String>,
    /// Apply an OpenAPI Overlay to the document (repeatable)
    #[arg(long, value_name = "FILE", help_heading = SELECTION)]
    #[serde(deserialize_with = "list")]
    pub overlay: Vec<PathBuf>,
    /// For a project's source: what every path begins with, where the source does not decide it
    #[arg(long, value_name = "PATH", help_heading = SELECTION)]
    pub prefix: Option<String>,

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
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = CALLS)]
    pub confirm: Option<bool>,
    /// Send arguments that the document's schemas refuse
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = CALLS)]
    pub no_validate: Option<bool>,
    /// List the script tools; --scripts=false does not [default: true]
    #[arg(long, num_args = 0..=1, require_equals = true, value_name = "BOOL", hide_possible_values = true, default_missing_value = "true", help_heading = CALLS)]
    pub scripts: Option<bool>,
    /// Do not record calls for `apilens stats`
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = CALLS)]
    pub no_history: Option<bool>,
    /// Record each write and each refusal in this file, as JSON lines
    #[arg(long, value_name = "FILE", help_heading = CALLS)]
    pub audit: Option<PathBuf>,
    /// Mask these response fields before anything else sees them; * stands for any key
    #[arg(long, value_name = "PATHS", value_delimiter = ',', help_heading = CALLS)]
    #[serde(deserialize_with = "list")]
    pub hide: Vec<String>,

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
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = MODELS)]
    pub ai_keep_names: Option<bool>,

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
    /// The most writes that one script of a model may make [default: 25]
    #[arg(long, value_name = "N", help_heading = LIMITS)]
    pub script_writes: Option<usize>,

    /// The variables that this layer's addresses and headers were made from.
    #[arg(skip)]
    #[serde(skip)]
    pub(super) variables: Vec<(String, SecretString)>,
    /// The folder of the `.toml` file, when this layer is from one.
    #[arg(skip)]
    #[serde(skip)]
    pub(super) folder: Option<PathBuf>,
}

impl Options {
    /// Secret headers and parameters are kept in a variable and plain ones in flags, so a flag must not hide it.
    pub(super) fn add_lists_from_environment(&mut self) {
        let [headers, parameters] =
            [HEADER_VARIABLE, PARAMETER_VARIABLE].map(|name| std::env::var(name).unwrap_or_default());
        let values = headers.split('\n').filter_map(|line| line.split_once(':'));
        self.variables.extend(values.map(|(_, value)| (HEADER_VARIABLE.into(), value.trim().into())));
        for (list, lines) in [(&mut self.header, headers), (&mut self.oauth_param, parameters)] {
            let is_new = |line: &&str| !line.is_empty() && list.iter().all(|known| known.expose_secret() != *line);
            let new: Vec<SecretString> = lines.split('\n').filter(is_new).map(Into::into).collect();
            list.splice(..0, new);
        }
    }
}
