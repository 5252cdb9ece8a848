//! The pool's handle on one worker process.

use std::ffi::OsString;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use std::{env, io};

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use crate::Error;
use crate::error::abridge;
use crate::protocol::{self, Header, OUT_OF_MEMORY, Request, Response};

/// How long a worker whose pipe broke gets to finish dying, which tells why it did.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// In the usual 64 KB, a large body would cross in many turns. A system that refuses this much keeps to that.
#[cfg(target_os = "linux")]
const PIPE_BYTES: usize = 1 << 20;

/// A running worker. Dropping this kills it.
pub struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    errors: ChildStderr,
}

impl Process {
    pub fn start(program: &Path, arguments: &[OsString]) -> Result<Self, Error> {
        let mut child = Command::new(program)
            .args(arguments)
            .env_clear()
            // Windows loads its own libraries by way of this one.
            .envs(env::var_os("SystemRoot").map(|root| ("SystemRoot", root)))
            .env("TZ", "UTC0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(|error| Error::Worker(format!("cannot start {}: {error}", program.display())))?;
        let input = child.stdin.take().expect("stdin is piped");
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&input, PIPE_BYTES);
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let errors = child.stderr.take().expect("stderr is piped");
        Ok(Self { child, input, output, errors })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Sends a request and waits for its response. After an error or a cancellation the process must be dropped.
    pub async fn exchange(&mut self, request: &Request, payload: &str) -> Result<(Response, String), Error> {
        match self.converse(request, payload).await {
            Ok(response) => Ok(response),
            Err(error) => Err(timeout(LAST_WORDS, self.cause_of_death(request.memory))
                .await
                .ok()
                .and_then(Result::ok)
                .unwrap_or_else(|| Error::Worker(error.to_string()))),
        }
    }

    async fn converse(&mut self, request: &Request, payload: &str) -> io::Result<(Response, String)> {
        self.input.write_all(&protocol::encode(request, payload)?).await?;
        self.input.write_all(payload.as_bytes()).await?;
        self.input.flush().await?;

        let mut header = Header::default();
        self.output.read_exact(header.0.as_flattened_mut()).await?;
        if header.remaining() > request.memory {
            return Err(io::Error::other("its response is larger than its memory"));
        }
        let mut parts = header.buffers();
        for part in &mut parts {
            self.output.read_exact(part).await?;
        }
        protocol::decode(parts)
    }

    async fn cause_of_death(&mut self, memory: usize) -> io::Result<Error> {
        let mut said = String::new();
        self.errors.read_to_string(&mut said).await?;
        let status = self.child.wait().await?;
        // Rust's runtime aborts on a refused allocation and on a full stack alike, and only its message tells which.
        let refused = said.contains("memory allocation of") || said.contains("capacity overflow");
        Ok(if refused || status.code() == Some(OUT_OF_MEMORY) {
            Error::Memory(memory)
        } else if said.contains("overflowed its stack") {
            Error::Recursion
        } else {
            Error::Worker(format!("{status} {}", abridge(said.trim(), 300)).trim_end().to_owned())
        })
    }
}
