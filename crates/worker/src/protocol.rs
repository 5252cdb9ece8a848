//! What the pool and a worker say to each other.
//!
//! They take strict turns: every [`Request`] gets exactly one [`Response`]. So neither can block the other on a full
//! pipe, and the pool knows when the worker is computing. A frame is a header, a postcard message and a raw payload.
//! Bodies travel as the payload, which spares the sender a copy.

use std::io;
use std::mem::take;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Confinement, Error, MissingKey};

/// The exit code of a worker that went over its memory limit.
pub const OUT_OF_MEMORY: i32 = 75;

/// One turn of the pool.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub task: Task,
    /// The most that the worker may hold during its turn, in bytes.
    pub memory: usize,
    /// Whether a worker that is not confined must refuse the task.
    pub needs_confinement: bool,
}

/// What the worker is to do.
#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Compile a filter that may use these variables.
    CheckFilter { filter: String, variables: Vec<String> },
    /// Run a filter on the payload. Each variable is a name and its value as JSON.
    Filter { filter: String, variables: Vec<(String, String)> },
    /// Compile a script.
    CheckScript { code: String },
    /// Start a script, whose `args` are the payload.
    Script { code: String },
    /// Go on with the script, whose call `id` has this answer. The answer's body is the payload.
    Answer { id: u32, answer: Answer },
    /// Go on with the script, whose first timer is due.
    Wake,
    /// Say how the process is confined.
    TellConfinement,
}

/// One turn of the worker.
#[derive(Serialize, Deserialize)]
pub struct Response {
    pub state: State,
    /// What the script logged in this turn. It is sent at once, since the next turn may be killed.
    pub log: Vec<String>,
}

/// Where the worker stands after its turn.
#[derive(Serialize, Deserialize)]
pub enum State {
    Waiting(Wait),
    /// The job is over, and the payload is its output.
    Finished {
        outcome: Result<(), Error>,
        missing_keys: Vec<MissingKey>,
        /// The bytes of memory that the worker still holds.
        resident: usize,
    },
    Confinement(Confinement),
}

/// A script cannot go on until some call is answered or its first timer is due.
#[derive(Serialize, Deserialize)]
pub struct Wait {
    /// The calls that it made in this turn.
    pub calls: Vec<EncodedCall>,
    pub timer: Option<Duration>,
}

/// A [`Call`](crate::Call) with `arguments` and `options` as JSON.
#[derive(Serialize, Deserialize)]
pub struct EncodedCall {
    pub id: u32,
    pub operation: String,
    pub arguments: String,
    pub options: String,
    pub wants: Wants,
}

/// Which of its two functions a script used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wants {
    /// `call`, which gives the body.
    Body,
    /// `request`, which gives the status, the headers and the body.
    Response,
}

/// What became of a [`Call`](crate::Call).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    /// The API responded.
    Response {
        /// The HTTP status.
        status: u16,
        /// Names and values. Only `request` shows them.
        headers: Vec<(String, String)>,
        /// JSON text.
        body: String,
        /// Why the response is an error, if it is one. `call` throws this, and `request` does not.
        failure: Option<String>,
    },
    /// There is no response, since the call was refused or did not get through. Both functions throw this message.
    Failed(String),
}

impl Answer {
    /// A response with status 200, no headers and this JSON text.
    pub fn ok(body: String) -> Self {
        Self::Response { status: 200, headers: Vec::new(), body, failure: None }
    }

    pub(crate) fn take_body(&mut self) -> String {
        match self {
            Self::Response { body, .. } => take(body),
            Self::Failed(_) => String::new(),
        }
    }
}

/// The lengths of a frame's message and payload.
#[derive(Default)]
pub struct Header(pub [[u8; 4]; 2]);

impl Header {
    /// How many bytes of the frame follow.
    pub fn remaining(&self) -> usize {
        self.0.iter().map(|length| u32::from_le_bytes(*length) as usize).sum()
    }

    /// Room for the message and for the payload.
    pub fn buffers(&self) -> [Vec<u8>; 2] {
        self.0.map(|length| vec![0; u32::from_le_bytes(length) as usize])
    }
}

/// The message and the payload in a frame's [buffers](Header::buffers).
pub fn decode<T: DeserializeOwned>([message, payload]: [Vec<u8>; 2]) -> io::Result<(T, String)> {
    let message = postcard::from_bytes(&message).map_err(io::Error::other)?;
    Ok((message, String::from_utf8(payload).map_err(io::Error::other)?))
}

/// The bytes of a frame up to its payload.
pub fn encode(message: &impl Serialize, payload: &str) -> io::Result<Vec<u8>> {
    let message = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let length = |bytes: &[u8]| u32::try_from(bytes.len()).map(u32::to_le_bytes).map_err(io::Error::other);
    Ok([&length(&message)?[..], &length(payload.as_bytes())?, &message].concat())
}
