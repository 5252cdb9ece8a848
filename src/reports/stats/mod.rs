//! `stats`: where the tokens of recorded calls went.

mod html;
mod json;
mod suggest;
mod text;

use std::cmp::Reverse;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, ensure};
use apilens_store::{Home, OperationUsage, Query, Report, Store, Usage};
use secrecy::{ExposeSecret, SecretString};

use crate::app::progress::spinner;
use crate::app::{Outcome, files, print, print_json, usage};

/// What `--run` takes for the run that called last.
const LATEST: &str = "latest";

#[derive(clap::Args)]
pub struct Args {
    /// Only the calls of this long ago and since, such as 30m, 12h or 7d
    #[arg(long, value_name = "AGE", value_parser = age)]
    since: Option<Duration>,
    /// Only the calls of this API
    #[arg(long, value_name = "NAME")]
    api: Option<String>,
    /// The rows of each ranking
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// List the calls of this run, or of the `latest`
    #[arg(long, value_name = "RUN", conflicts_with_all = ["since", "api", "html", "suggest"])]
    run: Option<String>,
    /// Write a self-contained page with charts
    #[arg(long, value_name = "FILE", conflicts_with_all = ["json", "suggest"])]
    html: Option<PathBuf>,
    /// Print a .toml source with the operations worth pinning and default fields, checked against SOURCE if it is given
    #[arg(long, value_name = "SOURCE")]
    suggest: Option<Option<String>>,
    /// Read the history that team servers keep in this Redis
    #[arg(long, value_name = "URL", env = "APILENS_REDIS", hide_env_values = true)]
    redis: Option<SecretString>,
    /// Print JSON, with every operation
    #[arg(long)]
    json: bool,
}

impl Args {
    pub async fn run(self) -> Outcome {
        let store = match &self.redis {
            Some(url) => Store::redis(url.expose_secret()).await?,
            None => Store::local(Home::locate()?),
        };
        if let Some(run) = &self.run {
            return self.list_calls(&store, run).await;
        }
        let report = self.report(&store).await?;
        match (&self.suggest, &self.html) {
            (Some(source), _) => suggest::run(&report, source.as_deref(), self.json).await,
            // The other reports take SOURCE here, so a document is easily named by mistake.
            (_, Some(file)) if files::holds_another_kind(file, &["html", "htm"]) => {
                Err(usage(format!("--html would replace {}; name a file such as usage.html", file.display())))
            }
            (_, Some(file)) => {
                files::replace(file, html::page(&report, self.top).into_string().as_bytes())?;
                tracing::info!("Wrote {}.", file.display());
                Ok(ExitCode::SUCCESS)
            }
            _ if self.json => print_json(&json::report(&report)),
            _ if report.total.calls > 0 => print(text::report(&report, self.top)),
            _ if self.since.is_some() || self.api.is_some() => print("No recorded call matches --since and --api."),
            _ => print("No call has been recorded yet. `apilens mcp`, `serve` and `call` record theirs."),
        }
    }

    async fn report(&self, store: &Store) -> anyhow::Result<Report> {
        let _progress = spinner("reading the history");
        let usual = Query::default();
        let since = self.since.map(|age| SystemTime::now().checked_sub(age).unwrap_or(UNIX_EPOCH));
        Ok(store.report(Query { since, api: self.api.clone(), runs: usual.runs.max(self.top), ..usual }).await?)
    }

    async fn list_calls(&self, store: &Store, run: &str) -> Outcome {
        let run = match run {
            LATEST => self.report(store).await?.runs.into_iter().next().context("no call has been recorded yet")?.run,
            named => named.to_owned(),
        };
        let calls = store.calls(&run).await?;
        ensure!(!calls.is_empty(), "the history has no run {run}; `apilens stats` lists the latest ones");
        if self.json { print_json(&json::calls(&run, &calls)) } else { print(text::calls(&run, &calls)) }
    }
}

fn age(text: &str) -> Result<Duration, String> {
    let units = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 7 * 86_400)];
    let seconds =
        |(unit, seconds): (char, u64)| Some(text.strip_suffix(unit)?.parse::<u64>().ok()?.saturating_mul(seconds));
    units
        .into_iter()
        .find_map(seconds)
        .map(Duration::from_secs)
        .ok_or_else(|| "write a whole number and s, m, h, d or w".into())
}

/// The operations that have most of something, and some of it.
fn ranked(report: &Report, measure: fn(&Usage) -> u64, top: usize) -> Vec<&OperationUsage> {
    let mut operations: Vec<_> = report.operations.iter().filter(|it| measure(&it.usage) > 0).collect();
    operations.sort_by_key(|it| Reverse(measure(&it.usage)));
    operations.truncate(top);
    operations
}

/// The calls that did not succeed.
fn errors(usage: &Usage) -> u64 {
    usage.bad_arguments + usage.refused + usage.api_errors + usage.failed
}

/// Names operations, with their API where the history has several. The gateway's own tools have none.
fn namer(report: &Report) -> impl Fn(&OperationUsage) -> String {
    let mut apis = report.operations.iter().map(|it| &it.api).filter(|api| !api.is_empty());
    let has_several = apis.next().is_some_and(|first| apis.any(|api| api != first));
    move |it| match has_several && !it.api.is_empty() {
        true => format!("{} ({})", it.operation, it.api),
        false => it.operation.clone(),
    }
}
