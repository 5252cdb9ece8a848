//! Checks the operator's definitions at start, and makes operations of them.

use std::sync::Arc;

use apilens_spec::names::{Names, portable};
use apilens_spec::{Argument, Catalog, Operation, Place};
use apilens_worker::Pool;
use serde_json::{Value, json};

use super::View;
use super::template::placeholder;
use crate::bind::bind;
use crate::config::{Tuning, ViewDefinition};
use crate::entry::Access;
use crate::error::suggestion;
use crate::select::{Filter, is_named};
use crate::{Api, Entry, Registry};

const PARAMETER_KEYS: [&str; 12] = [
    "type",
    "description",
    "required",
    "default",
    "enum",
    "items",
    "format",
    "pattern",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
];

/// Adds the views of every API. A faulty one is left out, with a warning.
pub(crate) async fn add_all(registry: &mut Registry, names: &mut Names, workers: &Pool) {
    let flags = Filter::new(&registry.config.flags);
    for api in registry.apis.clone() {
        for (name, definition) in &api.options.view {
            let mut entry = match define(registry, &api, name, definition, workers).await {
                Ok(entry) => entry,
                Err(fault) => {
                    registry.warnings.push(format!("view {name} is not served: {fault}"));
                    continue;
                }
            };
            entry.name = registry.claim(names, &api, name);
            entry.is_pinned = is_named(&entry, &api.options.pin);
            if is_denied(registry, &entry, name) || !flags.admits(&entry) {
                entry.access = Access::Nobody;
            }
            registry.all.push(entry);
        }
    }
}

/// Whether the API's own settings rule out the view that they call `name`.
fn is_denied(registry: &Registry, entry: &Entry, name: &str) -> bool {
    let options = &entry.api.options;
    let target = entry.view.as_ref().and_then(|view| view.target);
    target.is_some_and(|target| registry.all[target].access == Access::Nobody)
        // `deny = ["*"]` in the file hides the operations, and so must not hide the views of them.
        || options.deny.iter().any(|pattern| pattern == name || *pattern == entry.name)
        || options.read_only && !entry.is_read
}

async fn define(
    registry: &Registry,
    api: &Arc<Api>,
    name: &str,
    definition: &ViewDefinition,
    workers: &Pool,
) -> Result<Entry, String> {
    let version = definition.version.ok_or("it needs a `version`")?;
    if portable(name) != name
        || registry.all.iter().any(|entry| Arc::ptr_eq(&entry.api, api) && entry.spellings().any(|taken| taken == name))
    {
        return Err("its name must hold only A-Z, a-z, 0-9, _ and -, and be no operation's".into());
    }
    let target = match (&definition.operation, &definition.script) {
        (Some(operation), None) => {
            Some(registry.resolve(operation, Access::Nobody, Some(api)).map_err(|fault| fault.message)?.0)
        }
        (None, Some(script)) if definition.arguments.is_empty() && definition.pages.is_none() => {
            workers.check_script(script).await.map_err(|error| error.to_string())?;
            None
        }
        _ => return Err("it needs either an `operation`, or a `script` with no `arguments` or `pages`".into()),
    };
    let inherited = target.map(|target| open_arguments(target, definition)).transpose()?.unwrap_or_default();
    if let Some(filter) = &definition.jq {
        let variables =
            definition.parameters.keys().cloned().chain(inherited.iter().map(|argument| argument.name.clone()));
        workers.check_jq_with(filter, variables.collect()).await.map_err(|error| error.to_string())?;
    }

    let tags = target.filter(|_| definition.tags.is_empty()).map_or(&definition.tags, |target| &target.head().tags);
    let catalog = Catalog::new(document(name, definition, tags)?.to_string(), vec![], api.options.document_limits())
        .map_err(|error| error.to_string())?;
    let mut entry = Entry::new(name.into(), api, &catalog.into(), 0);
    entry.is_read = target.is_none_or(|target| target.is_read) && definition.safe != Some(false);
    entry.tuning = Some(Tuning { budget: definition.budget, ..Tuning::default() }.into());
    let target = target.and_then(|target| registry.all.iter().position(|entry| std::ptr::eq(entry, target)));
    entry.view = Some(View { version, definition: definition.clone(), target, inherited }.into());
    Ok(entry)
}

/// Checks the fixed arguments, and gives the required ones that are left.
fn open_arguments(target: &Entry, definition: &ViewDefinition) -> Result<Vec<Argument>, String> {
    if target.is_view() {
        return Err("its `operation` is a view; call that from a `script`".into());
    }
    check_names(target, definition)?;
    check_values(target, definition)?;
    let is_given = |name: &String| definition.arguments.contains_key(name) || definition.parameters.contains_key(name);
    let is_in_body = |name: &String| definition.arguments.get("body").is_some_and(|body| body.get(name).is_some());
    let is_fixed = |argument: &Argument| {
        is_given(&argument.name)
            || is_given(&argument.alias)
            || matches!(&argument.place, Place::BodyField(name) if is_in_body(name))
    };
    Ok(target
        .operation()
        .arguments
        .iter()
        .filter(|argument| argument.required && !is_fixed(argument))
        .cloned()
        .collect())
}

/// Checks that the fixed arguments, and the parameters that they name, exist.
fn check_names(target: &Entry, definition: &ViewDefinition) -> Result<(), String> {
    let operation = target.operation();
    for (name, value) in &definition.arguments {
        let known = || operation.arguments.iter().map(|argument| &*argument.name);
        if operation.body.is_none()
            && !operation.arguments.iter().any(|argument| argument.name == *name || argument.alias == *name)
        {
            return Err(format!("{} has no argument {name}.{}", target.name, suggestion(name, known())));
        }
        let placeholder = value.as_str().and_then(placeholder).filter(|_| !definition.parameters.is_empty());
        if let Some(unknown) = placeholder.filter(|name| !definition.parameters.contains_key(*name)) {
            return Err(format!("{{{unknown}}} is none of its parameters"));
        }
    }
    Ok(())
}

/// Checks the fixed values against their schemas. What callers fill in later cannot be checked now.
fn check_values(target: &Entry, definition: &ViewDefinition) -> Result<(), String> {
    let is_template =
        |value: &Value| definition.parameters.keys().any(|name| value.to_string().contains(&format!("{{{name}}}")));
    let mut literal = definition.arguments.clone();
    literal.retain(|_, value| !is_template(value));
    let mut operation = Operation::clone(target.operation());
    operation.arguments.iter_mut().for_each(|argument| argument.required = false);
    let Err(fault) = bind(&target.name, &operation, &literal, &target.api.options) else { return Ok(()) };
    let faults: Vec<_> = fault.message.lines().skip(1).filter(|line| !line.contains(" is required: ")).collect();
    if faults.is_empty() { Ok(()) } else { Err(faults.join(" ").trim_start_matches("- ").into()) }
}

/// A one-operation document, so that a view is described, searched and checked by the same code as any operation.
fn document(name: &str, definition: &ViewDefinition, tags: &[String]) -> Result<Value, String> {
    let mut parameters = vec![];
    for (parameter, schema) in &definition.parameters {
        if let Some(unknown) = schema.keys().find(|key| !PARAMETER_KEYS.contains(&key.as_str())) {
            return Err(format!(
                "parameter {parameter} has the unknown key `{unknown}`.{}",
                suggestion(unknown, PARAMETER_KEYS)
            ));
        }
        let types = apilens_spec::Type::ALL.map(apilens_spec::Type::as_str);
        if !schema.get("type").and_then(Value::as_str).is_some_and(|kind| types.contains(&kind)) {
            return Err(format!("parameter {parameter} needs a `type`: {}", types[..6].join(", ")));
        }
        let required = schema.get("required").and_then(Value::as_bool).unwrap_or(!schema.contains_key("default"));
        parameters.push(json!({"name": parameter, "in": "query", "required": required, "schema": schema}));
    }
    let view =
        json!({"operationId": name, "description": definition.description, "tags": tags, "parameters": parameters});
    Ok(json!({"openapi": "3.2.0", "paths": {format!("/{name}"): {"additionalOperations": {"VIEW": view}}}}))
}
