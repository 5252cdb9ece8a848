//! The history for scripts.

use apilens_store::{Call, Report};
use serde_json::{Value, json};

use crate::app::units::timestamp;

pub fn report(report: &Report) -> Value {
    let runs = report.runs.iter().map(
        |run| json!({"run": run.run, "first": timestamp(run.first), "last": timestamp(run.last), "usage": run.usage}),
    );
    let timeline = report.timeline.iter().map(|hour| json!({"start": timestamp(hour.start), "usage": hour.usage}));
    json!({
        "total": report.total,
        "operations": report.operations,
        "runs": runs.collect::<Value>(),
        "more_runs": report.more_runs,
        "timeline": timeline.collect::<Value>(),
    })
}

pub fn calls(run: &str, calls: &[Call]) -> Value {
    let calls = calls.iter().map(|call| {
        json!({
            "at": timestamp(call.at),
            "api": call.api,
            "operation": call.operation,
            "outcome": call.outcome,
            "status": call.status,
            "duration_us": call.duration.as_micros(),
            "raw_bytes": call.raw_bytes,
            "shown_tokens": call.shown_tokens,
            "over_budget": call.over_budget,
            "result": call.result,
            "fields": call.fields,
        })
    });
    json!({"run": run, "calls": calls.collect::<Value>()})
}
