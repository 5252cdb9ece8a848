//! A token that a program prints.

use std::io;
use std::process::Stdio;

use apilens_http::Redactor;
use futures_util::future::BoxFuture;
use secrecy::SecretString;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::sync::Mutex;

use super::{Asking, Proof, Way, token};
use crate::{Error, Refusal, TokenCommand};

pub(crate) struct CommandWay {
    /// `None` when the user has not allowed it.
    command: Option<TokenCommand>,
    /// Locked while the command runs, so that calls share one run.
    held: Mutex<Option<Proof>>,
}

impl CommandWay {
    pub fn new(command: Option<TokenCommand>) -> Self {
        Self { command, held: Mutex::default() }
    }
}

impl Way for CommandWay {
    fn proof<'a>(&'a self, asking: Asking<'a>) -> BoxFuture<'a, Result<Option<Proof>, Error>> {
        Box::pin(async move {
            let command = self.command.as_ref().ok_or(Error::CommandNotAllowed)?;
            let mut held = self.held.lock().await;
            held.take_if(|held| asking.refused == Some(held) || held.secret().is_some_and(token::is_expiring));
            if held.is_none() {
                *held = Some(Proof::bearer(run(command, &asking.credentials.redactor).await?));
            }
            Ok(held.clone())
        })
    }

    fn rejection(&self) -> Refusal {
        Refusal::Rejected("the token from --bearer-token-command")
    }
}

async fn run(
    TokenCommand { program, arguments, folder }: &TokenCommand,
    known: &Redactor,
) -> Result<SecretString, Error> {
    let not_run = |cause| Error::CommandNotRun { program: program.display().to_string(), cause };
    let mut command = Command::new(program);
    // This process's own input may be an MCP connection.
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    let mut child = command.spawn().map_err(not_run)?;
    let (output, errors) = (child.stdout.take(), child.stderr.take());
    // A helper that the command leaves running may keep its standard error open, so only a failure waits for that.
    let said = tokio::spawn(read_some(errors));
    let printed = read_some(output).await.map_err(not_run)?;
    let status = child.wait().await.map_err(not_run)?;
    if !status.success() {
        let mut redactor = known.clone();
        String::from_utf8_lossy(&printed).lines().for_each(|line| redactor.add(line));
        let said = said.await.ok().and_then(Result::ok).unwrap_or_default();
        tracing::warn!("the token command said: {}", redactor.message(String::from_utf8_lossy(&said).trim()));
        return Err(Error::CommandFailed(status));
    }
    token::read(&printed).ok_or(Error::NoTokenFromCommand)
}

/// Closes the pipe after more than any token, which ends a command that would print for ever.
async fn read_some(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![];
    if let Some(pipe) = pipe {
        pipe.take(token::MAX_BYTES).read_to_end(&mut bytes).await?;
    }
    Ok(bytes)
}
