//! The history as one page, which has no script and fetches nothing.

use std::time::{Duration, UNIX_EPOCH};

use apilens_store::{OperationUsage, Report, Usage};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::advice::{self, Advice};
use super::filters::Filters;
use super::{errors, namer, ranked};
use crate::app::units::{bytes, count, counted, moment, percent, share, unix_seconds};

const MAX_COLUMNS: u64 = 60;
const MIN_COLUMNS: u64 = 12;
const HOUR: u64 = 3600;

/// One row of a bar chart.
struct Bar {
    label: String,
    value: u64,
    remark: String,
}

pub fn page(report: &Report, filters: &Filters, top: usize) -> Markup {
    let (total, name) = (&report.total, namer(report));
    let operations = |measure: fn(&Usage) -> u64, remark: fn(&Usage) -> String| {
        let ranked = ranked(report, measure, top).into_iter();
        ranked.map(|it| Bar { label: name(it), value: measure(&it.usage), remark: remark(&it.usage) }).collect()
    };
    let in_calls = |usage: &Usage| format!("in {}", counted(usage.calls, "call"));
    let of_calls = |usage: &Usage| format!("of {}", counted(usage.calls, "call"));
    let runs = report.runs.iter().take(top);
    let runs = runs.map(|it| Bar {
        label: format!("{} UTC", moment(it.first)),
        value: it.usage.shown_tokens,
        remark: format!("{} · {}", in_calls(&it.usage), it.run),
    });
    let advised = |measure, advice: fn(&OperationUsage) -> Option<Advice>| {
        let advice = ranked(report, measure, top).into_iter().find_map(advice);
        html! { @if let Some(Advice { how, toml }) = advice { p { (with_code(how)) } pre { (toml) } } }
    };
    let figures = [
        (count(total.calls), "calls"),
        (count(total.shown_tokens), "tokens shown"),
        (bytes(total.raw_bytes), "received"),
        (percent(share(total.over_budget, total.calls)), "over budget"),
        (percent(share(errors(total), total.calls)), "did not succeed"),
    ];
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "apilens stats" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "Where the tokens went" }
                p { @if let Some(named) = filters.named() { "Only the calls that match " code { (named) } "." } @else { "All recorded calls." } }
                dl { @for (figure, meaning) in figures { div { dt { (meaning) } dd { (figure) } } } }
                (timeline(report).unwrap_or_else(|| html! { p { "No call has been recorded." } }))
                (bars("Most tokens", html! {}, operations(|usage| usage.shown_tokens, in_calls)))
                (bars("Most often over budget", advised(|usage| usage.over_budget, advice::on_budget), operations(|usage| usage.over_budget, of_calls)))
                (bars("Most argument errors", advised(|usage| usage.bad_arguments, advice::on_arguments), operations(|usage| usage.bad_arguments, of_calls)))
                (bars("Context used by the latest runs", html! { p { (with_code("Each run by when it began. `apilens stats --run RUN` lists the calls of one.")) } }, runs.collect()))
                (bars("How calls ended", html! {}, outcomes(total)))
            }
        }
    }
}

/// A sentence whose commands stand between backticks.
fn with_code(sentence: &str) -> Markup {
    html! { @for (part, is_code) in sentence.split('`').zip([false, true].into_iter().cycle()) { @if is_code { code { (part) } } @else { (part) } } }
}

fn outcomes(total: &Usage) -> Vec<Bar> {
    let outcomes = [
        ("Succeeded", total.calls - errors(total)),
        ("Wrong arguments", total.bad_arguments),
        ("Refused", total.refused),
        ("The API answered with an error", total.api_errors),
        ("No whole answer came", total.failed),
    ];
    let bar =
        |(label, value): (&str, u64)| Bar { label: label.into(), value, remark: percent(share(value, total.calls)) };
    outcomes.into_iter().filter(|&(_, calls)| calls > 0).map(bar).collect()
}

fn bars(title: &str, advice: Markup, bars: Vec<Bar>) -> Markup {
    html! {
        @if let Some(longest) = bars.iter().map(|bar| bar.value).max() {
            section {
                h2 { (title) }
                (advice)
                table {
                    @for bar in &bars {
                        tr {
                            th scope="row" { (bar.label) }
                            td.track { div.bar style=(length("width", bar.value, longest)) {} }
                            td.figure { (count(bar.value)) }
                            td.remark { (bar.remark) }
                        }
                    }
                }
            }
        }
    }
}

/// Columns of equal time, also where nothing was called, up to the last call.
fn timeline(report: &Report) -> Option<Markup> {
    let (first, last) = (unix_seconds(report.timeline.first()?.start), unix_seconds(report.timeline.last()?.start));
    let needed = (last - first) / HOUR / (MAX_COLUMNS - 1) + 1;
    let hours = [1, 3, 6, 12].into_iter().find(|&hours| hours >= needed).unwrap_or(needed.next_multiple_of(24));
    let step = hours * HOUR;
    let start = (first / step).min((last / step).saturating_sub(MIN_COLUMNS - 1));
    let mut columns = vec![(0_u64, 0); usize::try_from(last / step - start + 1).ok()?];
    for period in &report.timeline {
        let (tokens, calls) = columns.get_mut(usize::try_from(unix_seconds(period.start) / step - start).ok()?)?;
        (*tokens, *calls) = (tokens.saturating_add(period.usage.shown_tokens), *calls + period.usage.calls);
    }
    let tallest = columns.iter().map(|&(tokens, _)| tokens).max()?;
    let time = |column: u64| moment(UNIX_EPOCH + Duration::from_secs(column * step)).replace(":00:00", ":00 UTC");
    let width = if hours < 24 { counted(hours, "hour") } else { counted(hours / 24, "day") };
    Some(html! {
        section {
            h2 { "Tokens over time" }
            p { "A column is " (width) "; the tallest has " (counted(tallest, "token")) "." }
            div.columns role="img" aria-label="Tokens shown in each period" {
                @for (&(tokens, calls), column) in columns.iter().zip(start..) {
                    div title={ (time(column)) ": " (counted(tokens, "token")) " in " (counted(calls, "call")) } {
                        @if tokens > 0 { div.bar style=(length("height", tokens, tallest)) {} }
                    }
                }
            }
            div.axis { span { (time(start)) } span { (time(last / step + 1)) } }
        }
    })
}

fn length(property: &str, value: u64, most: u64) -> String {
    format!("{property}:{:.1}%", 100.0 * share(value, most))
}
