//! Why one call gave no answer, in words that let the next try succeed.

use apilens_http::{CredentialError, Failure};
use apilens_spec::UnknownField;
use apilens_store::Outcome;

use crate::bind::{FileError, Problem};
use crate::error::ServerUrlError;
use crate::names::{CALL, READ, SCRIPT, SEARCH};

/// Why one call gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("There is no operation {name}.{hint} Find one with {SEARCH}.")]
    NoOperation { name: String, hint: String },
    #[error("{0} is not available: this server's selection leaves it out.")]
    Hidden(String),
    #[error("{name} could be {}. Use one of these names.", .choices.join(" or "))]
    Ambiguous { name: String, choices: Vec<String> },
    #[error("{name} does not say which API is meant. Use a name that starts with its API's, such as {example}.")]
    NoApiNamed { name: String, example: String },
    #[error("There is no tag {tag}.{hint} Tags: {known}")]
    NoTag { tag: String, hint: String, known: String },
    #[error(transparent)]
    NoField(#[from] UnknownField),
    #[error("There is no result {0}. Results expire after a day; call the operation again.")]
    NoResult(String),

    #[error("{}", .0.join("\n"))]
    ToolArguments(Vec<String>),
    #[error("{operation} was not called:{}", .problems.iter().map(|problem| format!("\n- {problem}")).collect::<String>())]
    Arguments { operation: String, problems: Vec<Problem> },
    #[error("{key} is {in_path} in the path and {given} in the arguments. Give it once.")]
    GivenTwice { key: String, in_path: String, given: String },
    #[error("budget must be at least {}", apilens_shape::MIN_BUDGET)]
    SmallBudget,
    #[error("{operation} needs `fields`. {choice}")]
    FieldsRequired { operation: String, choice: String },
    #[error("{operation} was not called: {cause}")]
    FaultyFilter { operation: String, cause: apilens_worker::Error },
    #[error(transparent)]
    File(#[from] FileError),
    #[error("a script has no one request to show")]
    DryRunOfScript,
    #[error("call's arguments must be an object")]
    ScriptArguments,
    #[error("call's only option is {{pages: N}} or {{pages: \"all\"}}")]
    ScriptOptions,

    #[error("{0} can change data, so it was not called. Use {CALL}.")]
    WriteAsRead(String),
    #[error("{0} can change data, so it was not called. Use {SCRIPT}.")]
    WriteInReadScript(String),
    #[error("{0} can change data, and this view's script may only read; see `safe = false`")]
    WriteInReadView(String),
    #[error(
        "{operation} was not called: one script may make {limit} writes (--script-writes). Make the rest in another."
    )]
    TooManyWrites { operation: String, limit: usize },
    #[error("{operation} was not called: these values address {route} instead.")]
    Misaddressed { operation: String, route: String },
    #[error("{0} was not called: writes need the user's confirmation (--confirm), and this client cannot ask for it.")]
    CannotAsk(String),
    #[error("{0} was not called: the user declined it. Do not try again unless they ask.")]
    Declined(String),
    #[error("{0} was not called: the user's confirmation could not be had.")]
    Unconfirmed(String),
    #[error(
        "{0} was not called: this call could make several writes, and this client's confirmations (--confirm) may each reach another replica. Make each write as a call of its own, without a script or `pages`."
    )]
    OnlySingleWrites(String),
    #[error(
        "{0} was not called: too many calls are waiting for a confirmation (--confirm). Try later, or make each write as a call of its own."
    )]
    TooManyWaiting(String),
    #[error(
        "Not sent: the limit of {per_minute} requests a minute is used up (--rate-limit). Try again in {seconds} s."
    )]
    RateLimited { per_minute: u32, seconds: u64 },
    #[error(transparent)]
    NoServer(#[from] ServerUrlError),
    #[error("Not called: {0}")]
    Credentials(#[from] CredentialError),
    #[error("Not called: {cause}. {advice}")]
    LoginNeeded { cause: apilens_oauth::Error, advice: String },

    #[error("Not called, since it could not be signed in: {0}")]
    NotSignedIn(apilens_signin::Error),
    #[error("Not sent, since the rate limit cannot be checked: {0}")]
    RateUnchecked(apilens_store::Error),
    #[error("{0} was not sent, since the audit file cannot record it. Tell the server's operator.")]
    NotAudited(String),
    #[error("{operation} was not sent: {cause}")]
    NotSent { operation: String, cause: Failure },
    #[error("{operation} failed: {cause}")]
    ReadFailed { operation: String, cause: String },
    #[error("{operation}: {cause}. Its outcome is unknown: check whether it took effect before you repeat it.")]
    OutcomeUnknown { operation: String, cause: String },
    #[error("{operation} answered {summary}")]
    Answered { operation: String, summary: String },
    #[error("{operation} gave nothing that a script can read: {cause}")]
    Unreadable { operation: String, cause: apilens_shape::Malformed },
    #[error("{}{cause}{}", .before.iter().map(|line| format!("{line}\n")).collect::<String>(), .after.iter().map(|line| format!("\n{line}")).collect::<String>())]
    Script { before: Vec<String>, cause: apilens_worker::Error, after: Vec<String> },
    #[error("{view} has no answer, because it could not see every page ({extent}).")]
    PartialView { view: String, extent: String },
    #[error("the view {view} is faulty: {cause}")]
    FaultyView { view: String, cause: Box<ShapingError> },
    #[error("{}{cause}", .stored.as_ref().map(|(status, handle)| format!("{status} · result {handle} (try again with {READ})\n")).unwrap_or_default())]
    Shaping { stored: Option<(String, String)>, cause: Box<ShapingError> },
    #[error("The result cannot be read now: {0}")]
    Store(apilens_store::Error),
}

/// Why a body could not be shown as it was asked for.
#[derive(Debug, thiserror::Error)]
pub enum ShapingError {
    #[error("{tool} needs text, and this is {media_type}")]
    NotText { tool: &'static str, media_type: String },
    #[error(transparent)]
    Malformed(#[from] apilens_shape::Malformed),
    #[error("{cause}{}", .missing_keys.iter().map(|key| format!("\n{key}")).collect::<String>())]
    Filter { cause: apilens_worker::Error, missing_keys: Vec<apilens_worker::MissingKey> },
    #[error(transparent)]
    Shape(#[from] apilens_shape::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{size} bytes of {media_type} could not be stored: {cause}")]
    NotStored { size: usize, media_type: String, cause: apilens_store::Error },
}

impl Fault {
    /// How the history counts it.
    pub fn outcome(&self) -> Outcome {
        use Fault::*;
        match self {
            Arguments { problems, .. } if problems.iter().any(Problem::would_lose_data) => Outcome::Refused,
            NoOperation { .. }
            | Ambiguous { .. }
            | NoApiNamed { .. }
            | NoTag { .. }
            | NoField(_)
            | NoResult(_)
            | ToolArguments(_)
            | Arguments { .. }
            | GivenTwice { .. }
            | SmallBudget
            | FieldsRequired { .. }
            | FaultyFilter { .. }
            | File(_)
            | DryRunOfScript
            | ScriptArguments
            | ScriptOptions
            | Shaping { .. } => Outcome::BadArguments,
            Hidden(_)
            | WriteAsRead(_)
            | WriteInReadScript(_)
            | WriteInReadView(_)
            | TooManyWrites { .. }
            | Misaddressed { .. }
            | CannotAsk(_)
            | Declined(_)
            | Unconfirmed(_)
            | OnlySingleWrites(_)
            | TooManyWaiting(_)
            | RateLimited { .. }
            | NoServer(_)
            | Credentials(_)
            | LoginNeeded { .. } => Outcome::Refused,
            Answered { .. } => Outcome::ApiError,
            NotSignedIn(_)
            | RateUnchecked(_)
            | NotAudited(_)
            | NotSent { .. }
            | ReadFailed { .. }
            | OutcomeUnknown { .. }
            | Unreadable { .. }
            | Script { .. }
            | PartialView { .. }
            | FaultyView { .. }
            | Store(_) => Outcome::Failed,
        }
    }
}
