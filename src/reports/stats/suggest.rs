//! Configuration that the history speaks for.

use std::cmp::Reverse;
use std::path::Path;
use std::process::ExitCode;

use crate::options::Options;
use anyhow::ensure;
use apilens_gateway::Registry;
use apilens_store::{OperationUsage, Report};
use indexmap::IndexMap;
use serde::Serialize;
use toml_edit::{Array, Key, Value};

use super::errors;
use crate::app::units::{count, counted, some_of};
use crate::app::{Outcome, SourceArgs, files, print, print_json};
use apilens_http::urls::{web_url, without_secrets};

/// A pinned tool is paid for in every conversation, so it must be in steady use and have a good share of the calls.
const PIN_CALLS: u64 = 5;
const PIN_ONE_IN: u64 = 10;
const MAX_PINS: usize = 5;
/// Fields become the default when at least this many calls, and half of all that succeeded, name some.
const FIELD_CALLS: u64 = 3;

#[derive(Serialize)]
struct Advice<'a> {
    api: &'a str,
    /// `None` where the user has to fill it in: the history does not know it.
    source: Option<String>,
    calls: u64,
    pin: Vec<Pin<'a>>,
    fields: Vec<Fields<'a>>,
}

#[derive(Serialize)]
struct Pin<'a> {
    operation: &'a str,
    calls: u64,
}

#[derive(Serialize)]
struct Fields<'a> {
    operation: &'a str,
    fields: Vec<&'a str>,
    calls_with_fields: u64,
    successful_calls: u64,
}

pub async fn run(report: &Report, source: Option<&str>, as_json: bool) -> Outcome {
    let registry = match source {
        Some(source) => Some(SourceArgs::new(source, Options::default()).open().await?.registry()),
        None => None,
    };
    let mut apis: IndexMap<&str, Vec<_>> = IndexMap::new();
    for operation in report.operations.iter().filter(|it| !it.api.is_empty()) {
        apis.entry(&operation.api).or_default().push(operation);
    }
    if let Some(registry) = &registry {
        let recorded: Vec<_> = apis.keys().copied().collect();
        apis.retain(|name, _| registry.apis.iter().any(|api| api.name == *name));
        ensure!(
            recorded.is_empty() || !apis.is_empty(),
            "the history has calls of {}, and none of SOURCE; name the source that was served, or none",
            some_of(&recorded, 5),
        );
    }
    let advice = apis.into_iter().map(|(api, operations)| Advice::new(api, &operations, registry.as_deref()));
    let advice: Vec<_> = advice.filter(|advice| !advice.pin.is_empty() || !advice.fields.is_empty()).collect();
    match advice.as_slice() {
        _ if as_json => print_json(&advice),
        [] => {
            tracing::info!("nothing to suggest: no operation has {PIN_CALLS} calls, or {FIELD_CALLS} that name fields");
            Ok(ExitCode::SUCCESS)
        }
        _ => print(advice.iter().map(Advice::toml).collect::<Vec<_>>().join("\n\n")),
    }
}

impl<'a> Advice<'a> {
    fn new(api: &'a str, operations: &[&'a OperationUsage], registry: Option<&'a Registry>) -> Self {
        // Beside other APIs, names start with their API's. A table takes the name without that either way.
        let unprefixed = |it: &'a OperationUsage| it.operation.strip_prefix(api)?.strip_prefix('_');
        let are_prefixed = operations.iter().all(|it| unprefixed(it).is_some());
        let name = |it: &'a OperationUsage| match registry {
            Some(registry) => {
                let entry = registry.find(&it.operation).ok().filter(|entry| entry.api.name == api)?;
                Some((&*entry.head().name, entry.is_view()))
            }
            None => Some((unprefixed(it).filter(|_| are_prefixed).unwrap_or(&it.operation), false)),
        };
        let named: Vec<_> = operations.iter().filter_map(|&it| Some((name(it)?, it))).collect();

        let calls = operations.iter().map(|it| it.usage.calls).sum();
        let pins =
            named.iter().map(|&((operation, _), it)| Pin { operation, calls: it.usage.calls - it.usage.refused });
        let mut pin: Vec<_> = pins.filter(|pin| pin.calls >= PIN_CALLS && pin.calls * PIN_ONE_IN >= calls).collect();
        pin.sort_by_key(|pin| Reverse(pin.calls));
        pin.truncate(MAX_PINS);

        // A view has its fields in its own definition.
        let fields =
            named.iter().filter(|((_, is_view), _)| !is_view).filter_map(|&((name, _), it)| Fields::new(name, it));
        let fields =
            fields.map(|fields| (fields.operation, fields)).collect::<IndexMap<_, _>>().into_values().collect();
        Self { api, source: registry.and_then(document), calls, pin, fields }
    }

    fn toml(&self) -> String {
        let api = Key::new(self.api);
        let mut lines = vec![format!("[api.{api}]")];
        lines.push(match &self.source {
            Some(source) => format!("source = {}", literal(source)),
            None => {
                let variable = format!("{}_SOURCE", self.api.to_uppercase().replace('-', "_"));
                format!("source = {}  # or write its path or URL here", Value::from(format!("${{{variable}}}")))
            }
        });
        if !self.pin.is_empty() {
            let calls = self.pin.iter().map(|pin| pin.calls).sum::<u64>();
            lines.push(format!("# {} of {} went to these.", count(calls), counted(self.calls, "call")));
            lines.push(format!("pin = {}", Array::from_iter(self.pin.iter().map(|pin| literal(pin.operation)))));
        }
        for Fields { operation, fields, calls_with_fields, successful_calls } in &self.fields {
            lines.extend([
                format!("\n[api.{api}.operation.{}]", Key::new(*operation)),
                format!(
                    "# {} of {} named fields.",
                    count(*calls_with_fields),
                    counted(*successful_calls, "successful call")
                ),
                format!("fields = {}", Array::from_iter(fields.iter().copied().map(literal))),
            ]);
        }
        lines.join("\n")
    }
}

impl<'a> Fields<'a> {
    /// The fields that at least half of the calls which name any ask for.
    fn new(operation: &'a str, usage: &'a OperationUsage) -> Option<Self> {
        let (calls_with_fields, successful_calls) = (usage.calls_with_fields, usage.usage.calls - errors(&usage.usage));
        let wanted = usage.fields.iter().filter(|field| 2 * field.calls >= calls_with_fields);
        let fields: Vec<_> = wanted.map(|field| &*field.name).collect();
        let is_habit = calls_with_fields >= FIELD_CALLS && 2 * calls_with_fields >= successful_calls;
        (is_habit && !fields.is_empty()).then_some(Self { operation, fields, calls_with_fields, successful_calls })
    }
}

/// SOURCE as a file anywhere can name it, when it is the document of one API and holds no secret.
fn document(registry: &Registry) -> Option<String> {
    let source = &registry.source;
    match web_url(source) {
        _ if registry.apis.len() > 1 => None,
        Some(url) => (without_secrets(&url) == url).then(|| source.clone()),
        None if files::has_ending(Path::new(source), &["toml"]) => None,
        None => Some(std::path::absolute(source).ok()?.to_string_lossy().into_owned()),
    }
}

/// Text in which the file's reader finds no variable to expand.
fn literal(text: &str) -> Value {
    text.replace("${", "$${").into()
}
