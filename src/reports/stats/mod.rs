//! `stats`: where the tokens of recorded calls went.

mod advice;
mod audit;
mod filters;
mod html;
mod json;
mod suggest;
mod text;

use std::cmp::Reverse;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use apilens_store::{AuditFile, Home, OperationUsage, Query, Report, Store, Usage};
use secrecy::{ExposeSecret, SecretString};

use crate::app::progress::spinner;
use crate::app::{Outcome, files, print, print_json, usage};
use filters::Filters;

const USUAL_TOP: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
    /// The rows of each ranking [default: 10], or the last lines of the audit file [default: all]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// List the writes and refusals in this audit file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["html", "suggest"])]
    audit: Option<PathBuf>,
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
        if let Some(file) = self.audit {
            return audit::run(&AuditFile::new(file), &self.filters, self.top, self.json);
        }
        let store = match &self.redis {
            Some(url) => Store::redis(url.expose_secret()).await?,
            None => Store::local(Home::locate()?),
        };
        if let Some(run) = &self.filters.run {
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
                files::replace(file, html::page(&report, &self.filters, self.top()).into_string().as_bytes())?;
                tracing::info!("Wrote {}.", file.display());
                Ok(ExitCode::SUCCESS)
            }
            _ if self.json => print_json(&json::report(&report)),
            _ if report.total.calls > 0 => print(text::report(&report, &self.filters, self.top())),
            _ if let Some(filters) = self.filters.named() => print(format!("No recorded call matches {filters}.")),
            _ => print("No call has been recorded yet. `apilens mcp`, `serve` and `call` record theirs."),
        }
    }

    async fn report(&self, store: &Store) -> anyhow::Result<Report> {
        let _progress = spinner("reading the history");
        let usual = Query::default();
        let (since, api) = (self.filters.earliest(), self.filters.api.clone());
        Ok(store.report(Query { since, api, runs: usual.runs.max(self.top()), ..usual }).await?)
    }

    fn top(&self) -> usize {
        self.top.unwrap_or(USUAL_TOP)
    }

    async fn list_calls(&self, store: &Store, run: &str) -> Outcome {
        if self.filters.earliest().is_some() || self.filters.api.is_some() {
            return Err(usage("--run lists a whole run of the history, so it takes neither --since nor --api"));
        }
        let run = match self.filters.wants_latest_run() {
            true => self.report(store).await?.runs.into_iter().next().context("no call has been recorded yet")?.run,
            false => run.to_owned(),
        };
        let calls = store.calls(&run).await?;
        ensure!(!calls.is_empty(), "the history has no run {run}; `apilens stats` lists the latest ones");
        if self.json { print_json(&json::calls(&run, &calls)) } else { print(text::calls(&run, &calls)) }
    }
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
