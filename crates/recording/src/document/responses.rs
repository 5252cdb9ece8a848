//! The responses of an operation.

use std::collections::BTreeMap;

use apilens_words::paging::Role;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::Samples;
use super::inputs::body_schema;
use crate::call::{Answer, Body};
use crate::privacy::RecordedValues;
use crate::schema::Side;

pub(super) fn responses(samples: &Samples, values: &RecordedValues) -> Value {
    let mut by_status: BTreeMap<u16, Vec<&Answer>> = BTreeMap::new();
    for answer in samples.iter().flat_map(|(call, _)| &call.answers) {
        by_status.entry(answer.status).or_default().push(answer);
    }
    by_status.into_iter().map(|(status, answers)| (status.to_string(), response(&answers, values))).collect()
}

fn response(answers: &[&Answer], values: &RecordedValues) -> Value {
    let description = match values.scrub(&answers[0].name) {
        name if !name.is_empty() => name,
        _ => if answers[0].is_success() { "Success" } else { "Error" }.into(),
    };
    let mut response = json!({"description": description});
    for name in answers.iter().flat_map(|answer| &answer.headers).map(|header| header.name.to_ascii_lowercase()) {
        if (name == "link" || Role::of_header(&name).is_some()) && values.admits_name(&name) {
            response["headers"][name] = json!({"schema": {"type": "string"}});
        }
    }
    let mut by_type: IndexMap<&str, Vec<&Body>> = IndexMap::new();
    for body in answers.iter().filter_map(|answer| answer.body.as_ref()) {
        by_type.entry(&body.media_type).or_default().push(body);
    }
    for (media_type, bodies) in by_type {
        response["content"][media_type]["schema"] = body_schema(&bodies, Side::Response, values);
    }
    response
}
