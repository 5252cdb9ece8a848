//! What the command line and a team's server say to each other.
//!
//! `GET` gives a [`Greeting`]. `POST` takes a [`Message`], and answers a command with lines of JSON: any number of
//! questions and empty lines, then [`Event::Ended`], and after that line the raw bytes that it announces.

use apilens_gateway::{CallRequest, ReadRequest, Shaping};
use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// Below the server's address.
pub const PATH: &str = "apilens-commands";
/// Holds a caller's own credential for the API. With several APIs it ends in `-` and an API's name.
pub const UPSTREAM_HEADER: &str = "X-Upstream-Authorization";
/// Lets a client group its calls in the history.
pub const RUN_HEADER: &str = "x-apilens-run";

/// How a server says that it is apilens, to anyone.
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    /// Its version.
    pub apilens: String,
    pub admits: Admission,
}

/// Whom a server admits.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Admission {
    Anyone,
    /// Those with a token that the operator gave out.
    Token,
    /// Only those with a token from an issuer, which a host gets by signing in.
    SignIn,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Message {
    Command { command: Box<Command>, can_ask: bool },
    Answer { question: String, accepts: bool },
}

/// What is asked of a gateway, here or on a server. A server refuses what it does not know, and never passes it over.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    Search { query: String, tag: Option<String>, limit: Option<usize>, json: bool },
    Describe { operation: String, field: Option<String>, json: bool },
    Call(CallRequest),
    Read(ReadRequest),
    Run { code: String, shaping: Shaping },
}

impl Command {
    pub fn shaping(&mut self) -> Option<&mut Shaping> {
        match self {
            Self::Search { .. } | Self::Describe { .. } => None,
            Self::Call(CallRequest { shaping, .. })
            | Self::Read(ReadRequest { shaping, .. })
            | Self::Run { shaping, .. } => Some(shaping),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A write waits for the person.
    Question {
        id: String,
        request: String,
    },
    Ended {
        output: Output,
        raw_bytes: Option<usize>,
    },
}

/// What a command prints, and how it ends.
#[derive(Default, Serialize, Deserialize)]
pub struct Output {
    /// For standard output.
    pub text: Option<String>,
    /// The API's own bytes, which take the text's place there unless they are to be saved.
    #[serde(skip)]
    pub raw: Option<Bytes>,
    pub remarks: Vec<String>,
    /// Why the command failed.
    pub failure: Option<String>,
    /// Whether it failed because the result that it was to read is not there.
    pub lacks_result: bool,
}

impl Output {
    pub fn failed(cause: impl ToString) -> Self {
        Self { failure: Some(cause.to_string()), ..Self::default() }
    }
}
