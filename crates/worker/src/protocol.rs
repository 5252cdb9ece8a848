//! What the pool and a worker say to each other.
//!
//! They take strict turns: every [`Request`] gets exactly one [`Response`]. So neither can block the other on a full
//! pipe, and the pool knows when the worker is computing. A frame is a header, a postcard message and a raw payload.
//! Bodies travel as the payload, which spares the sender a copy.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The exit code of a worker that went over its memory limit.
pub const OUT_OF_MEMORY: i32 = 75;

/// One turn of the pool.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub task: Task,
    /// The most that the worker may hold during its turn, in bytes.
    pub memory: usize,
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
    /// Go on with the script. The payload is the body of its call `id`, or the message of that call's failure.
    Answer { id: u32, succeeded: bool },
}

/// One turn of the worker.
#[derive(Serialize, Deserialize)]
pub enum Response {
    /// The script makes these further calls, and cannot go on until some call is answered.
    Waiting(Vec<Call>),
    /// The job is over, and the payload is its output.
    Finished {
        outcome: Result<(), Error>,
        /// The bytes of memory that the worker still holds.
        resident: usize,
    },
}

/// A script's use of `call`, with `arguments` and `options` as JSON.
#[derive(Serialize, Deserialize)]
pub struct Call {
    pub id: u32,
    pub operation: String,
    pub arguments: String,
    pub options: String,
}

/// The lengths of a frame's message and payload.
#[derive(Default)]
pub struct Header(pub [[u8; 4]; 2]);

impl Header {
    /// How many bytes of the frame follow.
    pub fn remaining(&self) -> usize {
        self.0.iter().map(|length| u32::from_le_bytes(*length) as usize).sum()
    }

    /// Splits the rest of the frame into its message and payload.
    pub fn decode<T: DeserializeOwned>(&self, mut rest: Vec<u8>) -> io::Result<(T, String)> {
        let length = u32::from_le_bytes(self.0[0]) as usize;
        let message = postcard::from_bytes(&rest).map_err(io::Error::other)?;
        rest.drain(..length);
        Ok((message, String::from_utf8(rest).map_err(io::Error::other)?))
    }
}

/// The bytes of a frame up to its payload.
pub fn encode(message: &impl Serialize, payload: &str) -> io::Result<Vec<u8>> {
    let message = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let length = |bytes: &[u8]| u32::try_from(bytes.len()).map(u32::to_le_bytes).map_err(io::Error::other);
    Ok([&length(&message)?[..], &length(payload.as_bytes())?, &message].concat())
}
