use std::path::PathBuf;
use std::process::ExitStatus;

use apilens_http::{CredentialError, StatusCode};

/// Why a call could not be signed in. No message holds a secret.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Credentials(#[from] CredentialError),
    #[error("{0}{advice}", advice = advice(.0))]
    OAuth(#[from] apilens_oauth::Error),
    #[error("signing in did not end in time; see --timeout")]
    Late,
    #[error(
        "the last sign-in was refused, and the next waits {seconds} s so that the account is not locked; \
         the user must check the name and password"
    )]
    BackingOff { seconds: u64 },

    #[error("{0}")]
    TokenFile(std::io::Error),
    #[error("{} must hold one token and nothing else", .0.display())]
    NoTokenInFile(PathBuf),
    #[error("the token command of a .toml file runs only if the user passes --allow-commands")]
    CommandNotAllowed,
    #[error("the token command cannot run `{program}`: {cause}")]
    CommandNotRun { program: String, cause: std::io::Error },
    #[error("the token command failed ({0}); what it said is in the log")]
    CommandFailed(ExitStatus),
    #[error("the token command must print one token and nothing else")]
    NoTokenFromCommand,

    #[error("the login's `operation` must be an operation of the API, or `METHOD /path` on its origin")]
    NoRoute,
    #[error("the login's `csrf.from` must be an address on the API's origin")]
    ForeignCsrfPage,
    #[error("the login operation failed: {0}")]
    LoginUnanswered(String),
    #[error("the login operation answered {0}; the user must check its table in the .toml file")]
    LoginRefused(StatusCode),
    #[error(
        "the login operation answered {status} with no token at `{path}`; the user must check its table in the .toml file"
    )]
    LoginWithoutToken { status: StatusCode, path: String },
    #[error(
        "the login operation answered {0} and set no session cookie; the user must check its table in the .toml file"
    )]
    LoginWithoutCookie(StatusCode),
}

/// Names the option that mends a fault.
fn advice(error: &apilens_oauth::Error) -> String {
    match error {
        apilens_oauth::Error::Missing(setting) => format!("; the user must give --oauth-{}", setting.replace(' ', "-")),
        apilens_oauth::Error::Discovery(_) => "; the user must give --oauth-token-endpoint".into(),
        _ => String::new(),
    }
}

impl Error {
    /// Whether the server may have counted it as a wrong password.
    pub(crate) fn counts_against_account(&self) -> bool {
        match self {
            Self::LoginRefused(status) => !status.is_server_error(),
            Self::LoginWithoutToken { .. } | Self::LoginWithoutCookie(_) => true,
            Self::OAuth(cause) => matches!(cause, apilens_oauth::Error::Refused { .. }),
            _ => false,
        }
    }
}
