//! `stats --audit`: the writes and refusals in an audit file.

use std::collections::HashMap;
use std::time::{SystemTime, UNIX_EPOCH};

use apilens_store::{AuditEvent, AuditFile, AuditLine, AuditOutcome};

use super::filters::Filters;
use crate::app::table::{Table, sections};
use crate::app::units::{counted, moment};
use crate::app::{Outcome, print, print_json};

pub fn run(file: &AuditFile, filters: &Filters, top: Option<usize>, as_json: bool) -> Outcome {
    let mut lines = read(file, filters)?;
    if filters.wants_latest_run() {
        let latest = lines.last().and_then(|line| line.run.clone());
        lines.retain(|line| line.run == latest);
    }
    let writes = lines.iter().filter(|line| line.event == AuditEvent::Write).count();
    let totals = format!("{} and {}", counted(writes, "write"), counted(lines.len() - writes, "refusal"));
    let shown = &lines[lines.len().saturating_sub(top.unwrap_or(usize::MAX))..];
    if as_json {
        return print_json(&shown);
    }
    let table = Table::new(["at (UTC)", "caller", "api", "outcome", "operation", "request"], 0, shown.iter().map(row));
    let title = match shown.len() < lines.len() {
        true => format!("The last {}; --json has their bodies", shown.len()),
        false => "Oldest first; --json has their bodies".into(),
    };
    print(sections([Some(format!("{totals}{}", filters.clause())), table.titled(&title)]))
}

/// The writes and refusals that pass the filters. Each write has its result's outcome and status.
fn read(file: &AuditFile, filters: &Filters) -> anyhow::Result<Vec<AuditLine>> {
    let (mut lines, mut awaiting, since) = (Vec::<AuditLine>::new(), HashMap::new(), filters.earliest());
    let unread = file.read(|mut line| match line.event {
        AuditEvent::Result => {
            if let Some(write) = awaiting.remove(&line.id).and_then(|position: usize| lines.get_mut(position)) {
                (write.outcome, write.status) = (line.outcome, line.status);
            }
        }
        _ if time(&line) < since || !filters.admits(&line) => {}
        AuditEvent::Refusal => lines.push(line),
        AuditEvent::Write => {
            line.outcome = Some(AuditOutcome::Unknown);
            awaiting.insert(line.id.clone(), lines.len());
            lines.push(line);
        }
    })?;
    if unread > 0 {
        tracing::warn!(
            "left out, as damaged or not from apilens: {} of {}",
            counted(unread, "line"),
            file.path().display()
        );
    }
    Ok(lines)
}

fn time(line: &AuditLine) -> Option<SystemTime> {
    UNIX_EPOCH.checked_add(line.time.parse::<jiff::Timestamp>().ok()?.as_duration().try_into().ok()?)
}

fn row(line: &AuditLine) -> [String; 6] {
    let text = |text: &Option<String>| text.clone().unwrap_or_default();
    let status = line.status.map(|status| status.to_string()).unwrap_or_default();
    let outcome = match line.outcome {
        None => "refused".into(),
        Some(AuditOutcome::Answered) => status,
        Some(AuditOutcome::ErrorInBody) => format!("{status} with an error"),
        Some(AuditOutcome::NotSent) => "not sent".into(),
        Some(AuditOutcome::Unknown) => "unknown".into(),
    };
    let reason = line.reason.as_ref().map(|reason| format!("  ({reason})")).unwrap_or_default();
    [
        time(line).map_or_else(|| line.time.clone(), moment),
        text(&line.caller),
        text(&line.api),
        if line.mocked { format!("{outcome}, mocked") } else { outcome },
        text(&line.operation),
        format!("{} {}{reason}", text(&line.method), text(&line.url)),
    ]
}
