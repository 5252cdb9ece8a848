//! The two ends of a view's call: what it asks its operation for, and what it makes of the answer.

use apilens_paging::Extent;
use apilens_shape::{Completeness, Format, Media};
use apilens_spec::Argument;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Call, Content, Context, Coverage, Fetched};
use crate::catalog::{Entry, Registry, View, fill};
use crate::fault::ShapingError;
use crate::note::Note;
use crate::settings::ViewDefinition;
use crate::{Fault, Pages};

/// How many pages a view with `jq` follows unless it says: an answer computed from one page would mislead.
const USUAL_PAGES: usize = 100;

/// The view's own arguments, checked. One that was left out has its default, or else is null.
pub(super) fn values(call: &Call) -> Result<Map<String, Value>, Fault> {
    let bound = call.bind()?;
    let value =
        |argument: &Argument| bound.get(argument).or(argument.schema.default.as_ref()).cloned().unwrap_or_default();
    Ok(call.entry.operation().arguments.iter().map(|argument| (argument.name.clone(), value(argument))).collect())
}

/// The call of the operation behind the view.
pub(super) fn inner_call<'r>(
    registry: &'r Registry,
    view: &View,
    values: &Map<String, Value>,
) -> Result<Call<'r>, Fault> {
    let ViewDefinition { arguments, jq, pages, partial, .. } = &view.definition;
    let target = &registry.all[view.target.ok_or(Fault::DryRunOfScript)?];
    let is_passed_on = |name: &String| target.operation().arguments.iter().any(|argument| argument.name == *name);
    let passed =
        values.iter().filter(|(name, _)| is_passed_on(name)).map(|(name, value)| (name.clone(), value.clone()));
    let fixed = arguments.iter().map(|(name, template)| (name.clone(), fill(template, values)));
    let usual = (jq.is_some() && !partial && target.is_read).then_some(USUAL_PAGES);
    let arguments = passed.chain(fixed).filter(|(_, value)| !value.is_null()).collect();
    Ok(Call { pages: pages.or(usual).map(Pages::AtMost), ..Call::new(target, arguments) })
}

/// The view's answer. One that was computed from part of a collection is refused, unless the view allows that.
pub(super) async fn compute(
    context: &Context<'_>,
    entry: &Entry,
    view: &View,
    fetched: &Fetched<'_>,
    values: &Map<String, Value>,
) -> Result<Fetched<'static>, Fault> {
    let ViewDefinition { script, jq, partial, .. } = &view.definition;
    if fetched.is_failure() {
        return Err(fetched.fault(&entry.name));
    }
    // The operation's own arguments are of no use to the view's caller, and a view that is whole needs no word.
    let coverage = match fetched.coverage(fetched.content.parse().as_ref()) {
        Coverage::Rows(extent) if extent.completeness() == Completeness::Complete => Coverage::Whole,
        Coverage::Rows(extent) => Coverage::Computed(Extent { next: None, can_follow: false, ..extent }),
        coverage => coverage,
    };
    let has_failed_page =
        matches!(&coverage, Coverage::Computed(Extent { obstacle: Some(apilens_paging::Obstacle::Failed { .. }), .. }));
    let is_refused = (jq.is_some() || script.is_some()) && !partial && entry.is_read;
    if is_refused && (coverage.completeness() == Completeness::Partial || has_failed_page) {
        return Err(Fault::PartialView { view: entry.name.clone(), extent: coverage.note().unwrap_or_default() });
    }
    // Nor can the caller follow the pages of what a script called.
    let coverage = match coverage {
        Coverage::Script { .. } => Coverage::Computed(Extent { onward: coverage.completeness(), ..Extent::default() }),
        coverage => coverage,
    };
    let mut notes = fetched.notes.clone();
    let content = match narrow(context, &view.definition, fetched.content.clone(), values).await {
        Ok(content) => content,
        Err(cause) if entry.is_read => return Err(Fault::FaultyView { view: entry.name.clone(), cause: cause.into() }),
        Err(cause) => {
            notes.push(Note::AfterWrite(format!("the view is faulty: {cause}")));
            Content::made(String::new(), Media::Text)
        }
    };
    Ok(Fetched {
        holds_secrets: fetched.holds_secrets,
        ..Fetched::made(fetched.status, content, fetched.received, notes, coverage)
    })
}

/// Applies `jq` and `fields` for good: a caller's own filter sees only what they leave.
async fn narrow(
    context: &Context<'_>,
    definition: &ViewDefinition,
    mut content: Content,
    values: &Map<String, Value>,
) -> Result<Content, ShapingError> {
    #[derive(serde::Deserialize)]
    struct Exported {
        data: Box<RawValue>,
    }
    if let Some(filter) = &definition.jq {
        let report = context.environment.workers.jq(filter, &content.parse_for("jq")?.json()?, values).await;
        // The keys that records do have are not the caller's to learn.
        content =
            Content::of_values(report.output.map_err(|cause| ShapingError::Filter { cause, missing_keys: vec![] })?);
    }
    if definition.fields.is_empty() {
        return Ok(content);
    }
    let request = apilens_shape::Request { fields: &definition.fields, ..Default::default() };
    let exported = apilens_shape::export(&content.parse_for("`fields`")?, &request, Format::Json)?;
    let data = serde_json::from_str::<Exported>(&exported.text)
        .map_or_else(|_| "null".into(), |exported| exported.data.to_string());
    Ok(Content::made(data, Media::Json))
}
