//! Why a job failed, in words that tell a model what to change.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Why a filter or a script gave no result. The pool stays usable after each of these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Error {
    /// The filter is not valid jq, or uses something that is not available.
    #[error("the jq filter does not compile: {0}")]
    InvalidFilter(String),
    /// The filter's input is not one JSON value.
    #[error("jq needs JSON, and the input is not: {0}")]
    InvalidInput(String),
    /// The filter raised an error on this input.
    #[error("the jq filter failed: {0}")]
    Filter(String),
    /// The script has a syntax error, or threw.
    #[error("the script failed{}: {message}", place(*line, near.as_deref()))]
    Script {
        /// Counted from 1 within the code as it was given. Thrown values other than errors carry none.
        line: Option<usize>,
        /// The code around the place, for an error whose message does not say what it is about.
        near: Option<String>,
        /// What was thrown.
        message: String,
    },
    /// The script waits although no call is under way.
    #[error(
        "the script awaits a promise that can never settle; only call, request and sleep give it something to wait for"
    )]
    NeverSettles,
    /// [`Limits::time`](crate::Limits::time) ran out.
    #[error("stopped at the time limit of {0:?}; look for an endless loop, or work on less data")]
    Time(Duration),
    /// The script's calls took too long.
    #[error("stopped at the time limit of {0:?} with calls still unanswered, whose outcome is unknown")]
    Unanswered(Duration),
    /// The script's sleeps took, or would have taken, too long. No call was under way.
    #[error("stopped because a script may last at most {0:?}, sleeps included; return, and look again in a new script")]
    Elapsed(Duration),
    /// [`Limits::memory`](crate::Limits::memory) ran out.
    #[error("stopped at the memory limit of {} MB; look for a value that grows without end, or keep less", .0 >> 20)]
    Memory(usize),
    /// The worker's stack ran out.
    #[error("stopped because the recursion or nesting is too deep; give it an end, or use a loop")]
    Recursion,
    /// [`Limits::calls`](crate::Limits::calls) would have been passed.
    #[error("stopped because a script may make at most {0} calls; ask for larger pages, or split the work")]
    Calls(usize),
    /// The result is too large to hand back.
    #[error("the output is over the limit of {} MB; select or count instead of returning everything", .0 >> 20)]
    Output(usize),
    /// Scripts called one another too deeply.
    #[error("scripts call one another more than {0} levels deep; look for one that calls itself")]
    Nesting(usize),
    /// Other jobs held every worker for too long.
    #[error("every worker was busy for {0:?}; try again")]
    Busy(Duration),
    /// The worker could not be started, or broke.
    #[error("the worker process failed: {0}")]
    Worker(String),
}

fn place(line: Option<usize>, near: Option<&str>) -> String {
    let line = line.map(|line| format!(" at line {line}"));
    line.into_iter().chain(near.map(|code| format!(", near `{code}`"))).collect()
}

/// Cuts `text` after `limit` characters, so that a message cannot carry a whole body.
pub(crate) fn abridge(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
