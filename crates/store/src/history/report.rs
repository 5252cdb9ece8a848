//! Sums of the history: by operation, by run and over time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::call::{field_names, from_millis, signed, to_millis};
use super::{Outcome, Row};

/// Which calls to sum up, and how finely.
#[derive(Clone, Debug)]
pub struct Query {
    /// Leaves out earlier calls.
    pub since: Option<SystemTime>,
    /// Leaves out the calls of other APIs.
    pub api: Option<String>,
    /// How many of the latest runs to list: 100 by default. Each command may be a run, so there can be millions.
    pub runs: usize,
    /// The step of the timeline, counted from midnight UTC: an hour by default.
    pub period: Duration,
}

impl Default for Query {
    fn default() -> Self {
        Query { since: None, api: None, runs: 100, period: Duration::from_secs(3600) }
    }
}

/// Where the tokens went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// All calls that the query admits.
    pub total: Usage,
    /// Every operation, with the most shown tokens first.
    pub operations: Vec<OperationUsage>,
    /// The latest runs, latest first.
    pub runs: Vec<RunUsage>,
    /// Whether there are more runs than the query asked for.
    pub more_runs: bool,
    /// The periods that had calls, oldest first.
    pub timeline: Vec<PeriodUsage>,
}

/// Sums over some calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    /// How many there were.
    pub calls: u64,
    /// The context that they used.
    pub shown_tokens: u64,
    /// What the API sent.
    pub raw_bytes: u64,
    /// The time that they took, in microseconds.
    pub duration_us: u64,
    /// How many had to be cut to fit.
    pub over_budget: u64,
    /// How many ended in [`Outcome::BadArguments`].
    pub bad_arguments: u64,
    /// How many ended in [`Outcome::Refused`].
    pub refused: u64,
    /// How many ended in [`Outcome::ApiError`].
    pub api_errors: u64,
    /// How many ended in [`Outcome::Failed`].
    pub failed: u64,
}

/// The calls of one operation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct OperationUsage {
    /// The API's name.
    pub api: String,
    /// The operation's name.
    pub operation: String,
    /// Their sums.
    pub usage: Usage,
    /// How many successful calls asked for fields.
    pub calls_with_fields: u64,
    /// The fields that those asked for, the most wanted first.
    pub fields: Vec<FieldUsage>,
}

/// A field that callers asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FieldUsage {
    /// Its path, as they wrote it.
    pub name: String,
    /// How many calls asked for it.
    pub calls: u64,
}

/// The calls of one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunUsage {
    /// The run's name.
    pub run: String,
    /// When its first call began.
    pub first: SystemTime,
    /// When its last call began.
    pub last: SystemTime,
    /// Their sums.
    pub usage: Usage,
}

/// The calls of one step of the timeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PeriodUsage {
    /// When the period began.
    pub start: SystemTime,
    /// Their sums.
    pub usage: Usage,
}

impl Usage {
    fn add(&mut self, row: &Row<'_>) {
        self.calls += 1;
        self.shown_tokens = self.shown_tokens.saturating_add_signed(row.shown_tokens);
        self.raw_bytes = self.raw_bytes.saturating_add_signed(row.raw_bytes);
        self.duration_us = self.duration_us.saturating_add_signed(row.duration_us);
        self.over_budget += u64::from(row.over_budget);
        match row.outcome {
            Outcome::Ok => {}
            Outcome::BadArguments => self.bad_arguments += 1,
            Outcome::Refused => self.refused += 1,
            Outcome::ApiError => self.api_errors += 1,
            Outcome::Failed => self.failed += 1,
        }
    }
}

/// A report in the making, fed with the latest rows first.
pub(crate) struct Summary {
    query: Query,
    since_ms: i64,
    period_ms: i64,
    total: Usage,
    apis: HashMap<String, HashMap<String, OperationSums>>,
    runs: HashMap<String, RunSums>,
    more_runs: bool,
    periods: BTreeMap<i64, Usage>,
}

#[derive(Default)]
struct OperationSums {
    usage: Usage,
    /// Calls by their whole list of fields, so that each list is parsed once.
    selections: HashMap<String, u64>,
}

struct RunSums {
    first_ms: i64,
    last_ms: i64,
    usage: Usage,
}

impl Summary {
    pub(crate) fn new(query: Query) -> Summary {
        Summary {
            since_ms: query.since.map_or(0, to_millis),
            period_ms: signed(query.period.as_millis()).max(1),
            query,
            total: Usage::default(),
            apis: HashMap::new(),
            runs: HashMap::new(),
            more_runs: false,
            periods: BTreeMap::new(),
        }
    }

    pub(crate) fn add(&mut self, row: &Row<'_>) {
        if row.at_ms < self.since_ms || self.query.api.as_deref().is_some_and(|api| api != row.api) {
            return;
        }
        self.total.add(row);
        self.periods.entry(row.at_ms - row.at_ms % self.period_ms).or_default().add(row);
        update(&mut self.apis, row.api, |operations| update(operations, row.operation, |sums| sums.add(row)));

        if let Some(run) = self.runs.get_mut(row.run) {
            run.add(row);
        } else if self.runs.len() < self.query.runs {
            let run = RunSums { first_ms: row.at_ms, last_ms: row.at_ms, usage: Usage::default() };
            self.runs.entry(row.run.to_owned()).or_insert(run).add(row);
        } else {
            self.more_runs = true;
        }
    }

    pub(crate) fn finish(self) -> Report {
        let mut operations = Vec::new();
        for (api, sums) in self.apis {
            operations.extend(sums.into_iter().map(|(operation, sums)| sums.finish(api.clone(), operation)));
        }
        operations.sort_by_cached_key(|it| (Reverse(it.usage.shown_tokens), it.api.clone(), it.operation.clone()));

        let mut runs: Vec<_> = self.runs.into_iter().map(|(run, sums)| sums.finish(run)).collect();
        runs.sort_unstable_by(|a, b| b.last.cmp(&a.last).then_with(|| a.run.cmp(&b.run)));

        let timeline = self.periods.into_iter().map(|(start, usage)| PeriodUsage { start: from_millis(start), usage });
        Report { total: self.total, operations, runs, more_runs: self.more_runs, timeline: timeline.collect() }
    }
}

impl OperationSums {
    fn add(&mut self, row: &Row<'_>) {
        self.usage.add(row);
        // The fields of a call that went wrong may not exist.
        if row.outcome == Outcome::Ok && !row.fields.is_empty() {
            update(&mut self.selections, &row.fields, |calls| *calls += 1);
        }
    }

    fn finish(self, api: String, operation: String) -> OperationUsage {
        let mut counts = BTreeMap::<String, u64>::new();
        for (selection, calls) in &self.selections {
            for name in BTreeSet::from_iter(field_names(selection)) {
                *counts.entry(name).or_default() += calls;
            }
        }
        let mut fields: Vec<_> = counts.into_iter().map(|(name, calls)| FieldUsage { name, calls }).collect();
        fields.sort_by_key(|field| Reverse(field.calls));
        OperationUsage { api, operation, usage: self.usage, calls_with_fields: self.selections.values().sum(), fields }
    }
}

impl RunSums {
    fn add(&mut self, row: &Row<'_>) {
        self.first_ms = self.first_ms.min(row.at_ms);
        self.last_ms = self.last_ms.max(row.at_ms);
        self.usage.add(row);
    }

    fn finish(self, run: String) -> RunUsage {
        RunUsage { run, first: from_millis(self.first_ms), last: from_millis(self.last_ms), usage: self.usage }
    }
}

/// Like the entry API, but copies the key only when it is new.
fn update<V: Default>(map: &mut HashMap<String, V>, key: &str, change: impl FnOnce(&mut V)) {
    match map.get_mut(key) {
        Some(value) => change(value),
        None => change(map.entry(key.to_owned()).or_default()),
    }
}
