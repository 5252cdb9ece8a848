//! The history for a terminal.

use std::time::Duration;

use apilens_spec::prose::one_line;
use apilens_store::{Call, OperationUsage, Report, Usage};

use super::advice::{self, Advice};
use super::filters::Filters;
use super::{errors, namer, ranked};
use crate::app::table::{Table, sections};
use crate::app::units::{bytes, count, counted, duration, moment, percent, share};

pub fn report(report: &Report, filters: &Filters, top: usize) -> String {
    let (total, name) = (&report.total, namer(report));
    let dearest = report.operations.iter().take(top).map(|it| {
        let Usage { calls, shown_tokens, raw_bytes, duration_us, .. } = it.usage;
        [
            count(shown_tokens),
            percent(share(shown_tokens, total.shown_tokens)),
            count(calls),
            count(shown_tokens / calls.max(1)),
            bytes(raw_bytes / calls.max(1)),
            duration(Duration::from_micros(duration_us / calls.max(1))),
            name(it),
        ]
    });
    let worst = |title, heading, measure: fn(&Usage) -> u64, advice: fn(&OperationUsage) -> Option<Advice>| {
        let ranked = ranked(report, measure, top);
        let advice = ranked.iter().find_map(|it| advice(it)).map(|Advice { how, toml }| {
            format!("\n  {how}{}", toml.lines().map(|line| format!("\n    {}", one_line(line))).collect::<String>())
        });
        let rows = ranked.into_iter().map(|it| {
            let (some, all) = (measure(&it.usage), it.usage.calls);
            [count(some), count(all), percent(share(some, all)), name(it)]
        });
        Some(Table::new([heading, "calls", "share", "operation"], 3, rows).titled(title)? + &advice.unwrap_or_default())
    };
    let runs = report.runs.iter().take(top).map(|it| {
        let usage = &it.usage;
        [
            count(usage.shown_tokens),
            count(usage.calls),
            count(usage.over_budget),
            count(errors(usage)),
            moment(it.first),
            moment(it.last),
            it.run.clone(),
        ]
    });
    sections([
        Some(format!(
            "{} showed {} of {} received{}\n{} over budget, {} with wrong arguments, {} refused, {} answered with an error, {} failed",
            counted(total.calls, "call"),
            counted(total.shown_tokens, "token"),
            bytes(total.raw_bytes),
            filters.clause(),
            count(total.over_budget),
            count(total.bad_arguments),
            count(total.refused),
            count(total.api_errors),
            count(total.failed),
        )),
        Table::new(["tokens", "share", "calls", "tokens/call", "received/call", "time/call", "operation"], 6, dearest)
            .titled("Most tokens"),
        worst("Most often over budget", "over", |usage| usage.over_budget, advice::on_budget),
        worst("Most argument errors", "errors", |usage| usage.bad_arguments, advice::on_arguments),
        Table::new(["tokens", "calls", "over budget", "errors", "first call (UTC)", "last call", "run"], 4, runs)
            .titled("Context used by the latest runs: --run RUN lists the calls of one"),
    ])
}

pub fn calls(run: &str, calls: &[Call]) -> String {
    let mut so_far = 0_u64;
    let rows = calls.iter().map(|call| {
        so_far = so_far.saturating_add(call.shown_tokens);
        let outcome = [
            Some(call.outcome.as_str().replace('_', " ")),
            call.status.map(|status| status.to_string()),
            call.over_budget.then(|| "over budget".into()),
        ];
        [
            moment(call.at),
            count(call.shown_tokens),
            count(so_far),
            bytes(call.raw_bytes),
            duration(call.duration),
            outcome.into_iter().flatten().collect::<Vec<_>>().join(", "),
            call.result.clone().unwrap_or_default(),
            call.operation.clone(),
        ]
    });
    let table =
        Table::new(["at (UTC)", "tokens", "so far", "received", "time", "outcome", "result", "operation"], 5, rows);
    format!("Run {}: {} showed {}\n{table}", one_line(run), counted(calls.len(), "call"), counted(so_far, "token"))
}
