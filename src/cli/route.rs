//! Takes a command to where its work is done, here or on a team's server, and prints what comes of it.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use apilens_gateway::{Files, Gateway, ScriptRights};

use super::ask::caller;
use super::perform::perform;
use crate::app::given::{Given, GivenSource};
use crate::app::{Outcome, print, print_bytes};
use crate::team::wire::{Command, Output};
use crate::team::{Reached, Team, reach};

pub async fn run(source: &GivenSource, mut command: Command) -> Outcome {
    let (is_search, saves) = (matches!(command, Command::Search { .. }), command.shaping().map(|it| it.save.is_some()));
    let options = &source.parsed.options;
    let is_taken = |option: &Given| match option.flag.as_str() {
        "budget" => saves.is_some(),
        "files" => saves == Some(true),
        "tag" => is_search && options.tag.len() == 1,
        _ => false,
    };
    show(match reach(source, is_taken).await? {
        Reached::Here(gateway) => here(&gateway, command).await,
        Reached::Team(team) => {
            if let Command::Search { tag, .. } = &mut command {
                *tag = options.tag.first().cloned();
            }
            through(&team, command, options.files.as_deref()).await?
        }
    })
}

pub async fn here(gateway: &Gateway, command: Command) -> Output {
    let output = perform(gateway, &caller(), command, Some(ScriptRights::Unlimited)).await;
    gateway.close().await;
    output
}

/// A file is saved on this machine, in `folder`.
pub async fn through(team: &Team, mut command: Command, folder: Option<&Path>) -> Result<Output> {
    let files = Files::in_folder(folder);
    let saved = command.shaping().and_then(|shaping| {
        shaping.caller_saves = shaping.save.is_some();
        shaping.save.clone()
    });
    // Better to refuse now than when a write is done.
    saved.as_ref().map(|path| files.destination(path)).transpose()?;
    let mut output = team.perform(command, caller().asker.as_deref()).await?;
    if let Some((path, bytes)) = saved.and_then(|path| Some((path, output.raw.take()?))) {
        files.write(&path, &bytes).context("the server has made the call, but its answer was not saved")?;
    }
    Ok(output)
}

pub fn show(output: Output) -> Outcome {
    let printed = match (&output.raw, &output.text) {
        (Some(bytes), _) => print_bytes(bytes),
        (None, Some(text)) => print(text),
        (None, None) => Ok(ExitCode::SUCCESS),
    };
    output.remarks.iter().for_each(|remark| tracing::info!("{remark}"));
    match output.failure {
        Some(failure) => bail!(failure),
        None => printed,
    }
}
