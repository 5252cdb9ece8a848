//! `eval`: does a model get its tasks done with these tools, and at what cost?

mod agent;
mod judge;
mod report;
mod tasks;
mod trial;

use std::ffi::OsString;
use std::mem::discriminant;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use apilens_store::Home;
use clap::FromArgMatches;
use serde_json::{Value, json};

use crate::app::{Outcome, SourceArgs, print, print_json, usage};
use trial::{Player, Trial};

const EVALUATION: &str = "Evaluation";

#[derive(clap::Args)]
#[command(mut_args = crate::options::also_usual("ai_"))]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// A YAML file of tasks
    tasks: PathBuf,
    /// The model that does the tasks [default: --ai-model; with neither, search is scored alone]
    #[arg(long, value_name = "MODEL", help_heading = EVALUATION)]
    agent_model: Option<String>,
    /// Set a field in each request to that model, such as reasoning_effort=none; VALUE is JSON or text, and null takes the field out
    #[arg(long, value_name = "NAME=VALUE", value_parser = request_field, help_heading = EVALUATION)]
    agent_field: Vec<(String, Value)>,
    /// Score search alone, even though a model is named
    #[arg(long, help_heading = EVALUATION)]
    search_only: bool,
    /// Test the tasks themselves: make their expected calls, and look for their answers in the results
    #[arg(long, conflicts_with = "search_only", help_heading = EVALUATION)]
    check: bool,
    /// Send calls, writes included, to the real API and not to the mock
    #[arg(long, conflicts_with = "mock", help_heading = EVALUATION)]
    live: bool,
    /// Only the tasks with these ids
    #[arg(long, value_name = "IDS", value_delimiter = ',', help_heading = EVALUATION)]
    only: Vec<String>,
    /// The most requests to the model for one task
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u32).range(1..), help_heading = EVALUATION)]
    max_turns: u32,
    /// Compare with a second run, which has the rest of the line added: another SOURCE, options, or both
    #[arg(long, value_name = "CHANGES", num_args = 1.., allow_hyphen_values = true, help_heading = EVALUATION)]
    against: Vec<String>,
    /// Keep transcripts in a new folder under this one [default: `evals` in the data folder]
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    transcripts: Option<PathBuf>,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

fn request_field(text: &str) -> Result<(String, Value)> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).context("it must be NAME=VALUE")?;
    ensure!(!["model", "messages", "tools", "stream"].contains(&name), "eval decides `{name}` itself");
    Ok((name.into(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}

impl Args {
    pub async fn run(self) -> Outcome {
        let changed = self.changed()?;
        // What is about the evaluation as a whole may stand on either side of --against.
        let whole = changed.as_ref().unwrap_or(&self);
        let tasks = tasks::read(&self.tasks, &whole.only)?;
        let mut trials = vec![];
        for args in [&self].into_iter().chain(&changed) {
            trials.push(Trial::open(args, &tasks).await?);
        }
        if trials.iter().any(|trial| discriminant(&trial.player) != discriminant(&trials[0].player)) {
            return Err(usage(
                "both runs must be of one kind: put --agent-model, --search-only or --check before --against",
            ));
        }

        let folder = whole.new_folder()?;
        let mut runs = vec![];
        for (trial, label) in trials.iter_mut().zip(["a", "b"]) {
            runs.push(trial.run(&tasks, folder.join(label)).await?);
        }
        let report = json!({"version": report::FORMAT_VERSION, "runs": runs});
        if whole.json { print_json(&report) } else { print(report::text(&runs)) }?;
        if matches!(trials[0].player, Player::Model(_)) {
            trial::keep(&folder.join("report.json"), &report)?;
        }
        ensure!(trials.iter().all(|trial| !trial.is_disturbed), "the model's endpoint failed during some tasks");
        let is_sound = || runs.iter().flat_map(|run| &run.tasks).all(|row| row.faults.is_empty());
        ensure!(!self.check || is_sound(), "the expected calls of some tasks do not give their answers");
        Ok(ExitCode::SUCCESS)
    }

    /// The second configuration: this command line without the word `--against`, where a later option wins.
    fn changed(&self) -> Result<Option<Self>> {
        let Some(first) = self.against.first() else { return Ok(None) };
        let other_source = (!first.starts_with('-')).then_some(first);
        let mut line: Vec<OsString> = std::env::args_os().skip(1).collect();
        let is_flag = |word: &OsString| word.to_string_lossy().split('=').next() == Some("--against");
        let at = line.iter().position(is_flag).unwrap_or(0);
        let taken = if line[at] == "--against" { line.len() } else { at + 1 };
        line.drain(at..taken);
        line.extend(self.against.iter().skip(other_source.iter().len()).map(Into::into));

        let command = <Self as clap::Args>::augment_args(clap::Command::new("eval")).args_override_self(true);
        let parsed = command.try_get_matches_from(line).and_then(|matches| Self::from_arg_matches(&matches));
        let mut changed = parsed.map_err(|error| {
            usage(format!(
                "after --against: {}",
                error.to_string().trim_start_matches("error: ").lines().next().unwrap_or("")
            ))
        })?;
        if !changed.against.is_empty() {
            return Err(usage("--against can be given only once"));
        }
        changed.source.source = other_source.unwrap_or(&self.source.source).clone();
        Ok(Some(changed))
    }

    /// Named so that runs sort by time and never share one.
    fn new_folder(&self) -> Result<PathBuf> {
        let parent = match &self.transcripts {
            Some(folder) => folder.clone(),
            None => Home::locate()?.data().join("evals"),
        };
        Ok(parent.join(format!("{}-{}", SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs(), std::process::id())))
    }
}
