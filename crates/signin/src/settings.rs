//! What the user said about signing in to one API.

use std::path::{Path, PathBuf};

use apilens_oauth::{Logins, Session};
use apilens_store::Home;
use apilens_words::secrets::may_name_secret;
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Origin;

/// Where the credentials come from that must be fetched, and where logins are kept.
#[derive(Clone, Default)]
pub struct Settings {
    pub token: Option<TokenSource>,
    pub operation: Option<LoginOperation>,
    pub oauth: apilens_oauth::Settings,
    pub token_dir: Option<PathBuf>,
    pub opens_browser: bool,
}

impl Settings {
    /// Whichever login `apilens login` has made for `origin`.
    pub(crate) fn stored_login(&self, home: &Home, origin: Origin) -> Session {
        Session::new(Logins::new(home, self.token_dir.as_deref()), apilens_oauth::Settings::default(), origin)
    }

    /// Removes what proves an identity, and says whether there was any.
    pub fn take_credentials(&mut self) -> bool {
        self.token.take().is_some()
            | self.operation.take().is_some()
            | self.oauth.client_secret.take().is_some()
            | self.oauth.user.take().is_some()
    }
}

/// What gives a bearer token that changes.
#[derive(Clone)]
pub enum TokenSource {
    File(PathBuf),
    Command(TokenCommand),
    /// A command in a file that the user has not vouched for.
    ForbiddenCommand,
}

/// A program and its arguments, which no shell reads.
#[derive(Clone)]
pub struct TokenCommand {
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<String>,
    pub(crate) folder: Option<PathBuf>,
}

impl TokenCommand {
    /// Splits `line` at spaces outside quotes. It runs in `folder`. `None` for an empty line or an open quote.
    pub fn new(line: &str, folder: Option<&Path>) -> Option<Self> {
        let mut words = Self::words(line)?.into_iter();
        let program = PathBuf::from(words.next()?);
        let folder = folder.and_then(|folder| std::path::absolute(folder.join(".")).ok());
        let is_path = program.components().count() > 1;
        let program = folder.as_ref().filter(|_| is_path).map_or(program.clone(), |folder| folder.join(&program));
        Some(Self { program, arguments: words.collect(), folder })
    }

    /// The words of a command line. `None` for an open quote.
    pub fn words(line: &str) -> Option<Vec<String>> {
        // There a backslash is part of a path.
        if cfg!(windows) { shlex::split(&line.replace('\\', r"\\")) } else { shlex::split(line) }
    }
}

/// `[api.NAME.login]`
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LoginOperation {
    /// An operation's name, or `METHOD /path`, which the document need not have.
    pub operation: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
    /// Whether a route that the document lacks takes a form, and not JSON.
    #[serde(default)]
    pub form: bool,
    /// The token's dot path in the answer. Without it, the answer's cookies are the session.
    pub token: Option<String>,
    /// The word before the token in `Authorization`.
    pub prefix: Option<String>,
    pub csrf: Option<CsrfSettings>,
}

/// The cookie whose value is repeated in a header.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CsrfSettings {
    pub cookie: String,
    pub header: String,
    /// The page that sets the cookie for a login that needs it, if not the login's own address.
    pub from: Option<String>,
}

impl LoginOperation {
    /// The arguments, at any depth, whose names say that they are secret.
    pub fn secrets(&self) -> Vec<SecretString> {
        fn within(fields: &Map<String, Value>) -> Vec<SecretString> {
            let of_field = |(name, value): (&String, &Value)| match value {
                Value::Object(inner) => within(inner),
                _ if may_name_secret(name) => vec![apilens_spec::scalar(value).as_ref().into()],
                _ => vec![],
            };
            fields.iter().flat_map(of_field).collect()
        }
        within(&self.arguments)
    }
}
