//! Checks the operator's definitions at start, and makes operations of them.

use std::sync::Arc;

use apilens_spec::names::{Names, portable};
use apilens_spec::{Argument, Catalog, Operation, Place, Type};
use apilens_words::suggestion;
use apilens_worker::Pool;
use serde_json::{Value, json};

use super::select::is_named;
use super::template::placeholder;
use super::{Access, Api, Entry, Registry, View};
use crate::Fault;
use crate::bind::{Binder, Given, Problem};
use crate::settings::{Tuning, ViewDefinition};

/// What is wrong with a definition.
#[derive(Debug, thiserror::Error)]
enum ViewError {
    #[error("it needs a `version`")]
    NoVersion,
    #[error("its name must hold only A-Z, a-z, 0-9, _ and -, and be no operation's")]
    Name,
    #[error("it needs either an `operation`, or a `script` with no `arguments` or `pages`")]
    NoSource,
    #[error("its `operation` is a view; call that from a `script`")]
    OfView,
    #[error(transparent)]
    Operation(#[from] Box<Fault>),
    #[error("{operation} has no argument {name}.{hint}")]
    NoArgument { operation: String, name: String, hint: String },
    #[error("{{{0}}} is none of its parameters")]
    NoParameter(String),
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    Arguments(Vec<Problem>),
    #[error("parameter {parameter} has the unknown key `{key}`.{}", suggestion(.key, PARAMETER_KEYS))]
    ParameterKey { parameter: String, key: String },
    #[error("parameter {0} needs a `type`: {types}", types = Type::ALL.map(Type::as_str)[..6].join(", "))]
    ParameterType(String),
    #[error(transparent)]
    Code(#[from] apilens_worker::Error),
    #[error(transparent)]
    Document(#[from] apilens_spec::Error),
}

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
pub(super) async fn add_all(registry: &mut Registry, names: &mut Names, workers: &Pool) {
    for api in registry.apis.clone() {
        for (name, definition) in &api.settings.views {
            let mut entry = match define(registry, &api, name, definition, workers).await {
                Ok(entry) => entry,
                Err(fault) => {
                    registry.warnings.push(format!("view {name} is not served: {fault}"));
                    continue;
                }
            };
            entry.name = registry.claim(names, &api, name);
            entry.is_pinned = is_named(&entry, &api.settings.selection.pin);
            if is_denied(registry, &entry, name) || !api.settings.selection.flags.admits(&entry) {
                entry.access = Access::Nobody;
            }
            registry.all.push(entry);
        }
    }
}

/// Whether the API's own settings rule out the view that they call `name`.
fn is_denied(registry: &Registry, entry: &Entry, name: &str) -> bool {
    let selection = &entry.api.settings.selection;
    let target = entry.view.as_ref().and_then(|view| view.target);
    target.is_some_and(|target| registry.all[target].access == Access::Nobody)
        // `deny = ["*"]` in the file hides the operations, and so must not hide the views of them.
        || selection.denies_by_name(name) || selection.denies_by_name(&entry.name)
        || selection.read_only && !entry.is_read
}

async fn define(
    registry: &Registry,
    api: &Arc<Api>,
    name: &str,
    definition: &ViewDefinition,
    workers: &Pool,
) -> Result<Entry, ViewError> {
    let version = definition.version.ok_or(ViewError::NoVersion)?;
    if portable(name) != name
        || registry.all.iter().any(|entry| entry.belongs_to(api) && entry.spellings().any(|taken| taken == name))
    {
        return Err(ViewError::Name);
    }
    let target = match (&definition.operation, &definition.script) {
        (Some(operation), None) => Some(registry.resolve(operation, Access::Nobody, Some(api)).map_err(Box::new)?.0),
        (None, Some(script)) if definition.arguments.is_empty() && definition.pages.is_none() => {
            workers.check_script(script).await?;
            None
        }
        _ => return Err(ViewError::NoSource),
    };
    let inherited = target.map(|target| open_arguments(target, definition)).transpose()?.unwrap_or_default();
    if let Some(filter) = &definition.jq {
        let variables =
            definition.parameters.keys().cloned().chain(inherited.iter().map(|argument| argument.name.clone()));
        workers.check_jq_with(filter, variables.collect()).await?;
    }

    let tags = target.filter(|_| definition.tags.is_empty()).map_or(&definition.tags, |target| &target.head().tags);
    let catalog = Catalog::new(document(name, definition, tags)?.to_string(), vec![], api.settings.document.limits)?;
    let mut entry = Entry::new(name.into(), api, &catalog.into(), 0);
    entry.is_read = target.is_none_or(|target| target.is_read) && definition.safe != Some(false);
    entry.tuning = Some(Tuning { budget: definition.budget, ..Tuning::default() }.into());
    let target = target.and_then(|target| registry.all.iter().position(|entry| std::ptr::eq(entry, target)));
    entry.view = Some(View { version, definition: definition.clone(), target, inherited }.into());
    Ok(entry)
}

/// Checks the fixed arguments, and gives the required ones that are left.
fn open_arguments(target: &Entry, definition: &ViewDefinition) -> Result<Vec<Argument>, ViewError> {
    if target.is_view() {
        return Err(ViewError::OfView);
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
fn check_names(target: &Entry, definition: &ViewDefinition) -> Result<(), ViewError> {
    let operation = target.operation();
    for (name, value) in &definition.arguments {
        let known = || operation.arguments.iter().map(|argument| &*argument.name);
        if operation.body.is_none()
            && *name != operation.accept_choice().name
            && !operation.arguments.iter().any(|argument| argument.name == *name || argument.alias == *name)
        {
            return Err(ViewError::NoArgument {
                operation: target.name.clone(),
                name: name.clone(),
                hint: suggestion(name, known()),
            });
        }
        let placeholder = value.as_str().and_then(placeholder).filter(|_| !definition.parameters.is_empty());
        if let Some(unknown) = placeholder.filter(|name| !definition.parameters.contains_key(*name)) {
            return Err(ViewError::NoParameter(unknown.into()));
        }
    }
    Ok(())
}

/// Checks the fixed values against their schemas. What callers fill in later cannot be checked now.
fn check_values(target: &Entry, definition: &ViewDefinition) -> Result<(), ViewError> {
    let is_template =
        |value: &Value| definition.parameters.keys().any(|name| value.to_string().contains(&format!("{{{name}}}")));
    let mut literal = definition.arguments.clone();
    literal.retain(|_, value| !is_template(value));
    let mut operation = Operation::clone(target.operation());
    operation.arguments.iter_mut().for_each(|argument| argument.required = false);
    let mut problems =
        Binder::new(&operation, &target.api.settings).bind(Given::json(&literal)).err().unwrap_or_default();
    problems.retain(|problem| !matches!(problem, Problem::Missing { .. }));
    if problems.is_empty() { Ok(()) } else { Err(ViewError::Arguments(problems)) }
}

/// A one-operation document, so that a view is described, searched and checked by the same code as any operation.
fn document(name: &str, definition: &ViewDefinition, tags: &[String]) -> Result<Value, ViewError> {
    let mut parameters = vec![];
    for (parameter, schema) in &definition.parameters {
        if let Some(unknown) = schema.keys().find(|key| !PARAMETER_KEYS.contains(&key.as_str())) {
            return Err(ViewError::ParameterKey { parameter: parameter.clone(), key: unknown.clone() });
        }
        let types = Type::ALL.map(Type::as_str);
        if !schema.get("type").and_then(Value::as_str).is_some_and(|kind| types.contains(&kind)) {
            return Err(ViewError::ParameterType(parameter.clone()));
        }
        let required = schema.get("required").and_then(Value::as_bool).unwrap_or(!schema.contains_key("default"));
        parameters.push(json!({"name": parameter, "in": "query", "required": required, "schema": schema}));
    }
    let view =
        json!({"operationId": name, "description": definition.description, "tags": tags, "parameters": parameters});
    Ok(json!({"openapi": "3.2.0", "paths": {format!("/{name}"): {"additionalOperations": {"VIEW": view}}}}))
}
