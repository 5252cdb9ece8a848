//! Views: operations that the operator defines, which answer a question instead of returning records.

use std::sync::Arc;

use apilens_shape::{Format, Media};
use apilens_spec::names::{Names, portable};
use apilens_spec::{Argument, Catalog, Location, Operation, Parameter, Place};
use apilens_worker::Pool;
use serde_json::{Map, Value, json};

use crate::bind::{bind, scalar};
use crate::call::{Content, Ending, Fetched, More, Rights, Scope};
use crate::config::{Tuning, ViewDefinition};
use crate::entry::Access;
use crate::error::{Fault, suggestion};
use crate::select::{Filter, is_named};
use crate::{Api, Entry, Registry};

/// How many pages a view with `jq` follows unless it says: an answer computed from one page would mislead.
const ALL_PAGES: usize = 100;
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

pub(crate) struct View {
    pub version: u32,
    definition: ViewDefinition,
    /// The index of its operation in the registry; a script has none.
    target: Option<usize>,
    /// The operation's required arguments that the definition leaves open.
    inherited: Vec<Argument>,
}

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
            let is_behind_denial = entry
                .view
                .as_ref()
                .and_then(|view| view.target)
                .is_some_and(|target| registry.all[target].access == Access::Nobody);
            // `deny = ["*"]` in the file hides the operations, and so must not hide the views of them.
            let is_denied_by_name = api.options.deny.iter().any(|pattern| pattern == name || *pattern == entry.name);
            if is_behind_denial || is_denied_by_name || !flags.admits(&entry) || api.options.read_only && !entry.is_read
            {
                entry.access = Access::Nobody;
            }
            registry.all.push(entry);
        }
    }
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
    let catalog =
        Catalog::new(document(name, definition, tags)?.to_string(), vec![]).map_err(|error| error.to_string())?;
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
    let mut operation = Operation::clone(target.operation());
    let is_fixed = |argument: &Argument| {
        let is_in_body = matches!(&argument.place, Place::BodyField(name) if definition.arguments.get("body").is_some_and(|body| body.get(name).is_some()));
        is_in_body
            || [&argument.name, &argument.alias]
                .into_iter()
                .any(|name| definition.arguments.contains_key(name) || definition.parameters.contains_key(name))
    };
    let open =
        operation.arguments.iter().filter(|argument| argument.required && !is_fixed(argument)).cloned().collect();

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
    // What callers fill in later cannot be checked now.
    let is_literal =
        |value: &Value| !definition.parameters.keys().any(|name| value.to_string().contains(&format!("{{{name}}}")));
    let literal = definition
        .arguments
        .iter()
        .filter(|(_, value)| is_literal(value))
        .map(|(name, value)| (name.clone(), value.clone()));
    operation.arguments.iter_mut().for_each(|argument| argument.required = false);
    match bind(&target.name, &operation, &literal.collect(), &target.api.options) {
        Err(fault) => {
            let faults: Vec<_> =
                fault.message.lines().skip(1).filter(|line| !line.contains(" is required: ")).collect();
            if faults.is_empty() { Ok(open) } else { Err(faults.join(" ").trim_start_matches("- ").into()) }
        }
        Ok(_) => Ok(open),
    }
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

/// The name in `{name}`.
fn placeholder(text: &str) -> Option<&str> {
    text.strip_prefix('{')?.strip_suffix('}').filter(|name| !name.is_empty() && portable(name) == *name)
}

impl View {
    pub fn add_inherited(&self, operation: &mut Operation) {
        for argument in &self.inherited {
            let Argument { name, description, schema, .. } = argument.clone();
            operation
                .arguments
                .push(Argument { place: Place::Parameter(operation.parameters.len()), ..argument.clone() });
            operation.parameters.push(Parameter {
                name,
                location: Location::Query,
                required: true,
                description,
                schema,
                serialization: Default::default(),
            });
        }
    }

    /// The view's own arguments, checked. One that was left out has its default, or else is null.
    fn values(entry: &Entry, arguments: &Map<String, Value>) -> Result<Map<String, Value>, Fault> {
        let bound = bind(&entry.name, entry.operation(), arguments, &entry.api.options)?;
        let value =
            |argument: &Argument| bound.get(argument).or(argument.schema.default.as_ref()).cloned().unwrap_or_default();
        Ok(entry.operation().arguments.iter().map(|argument| (argument.name.clone(), value(argument))).collect())
    }

    /// The operation behind the view, and the arguments that it gets.
    pub fn inner_call<'r>(
        &self,
        registry: &'r Registry,
        entry: &Entry,
        arguments: &Map<String, Value>,
    ) -> Result<(&'r Entry, Map<String, Value>), Fault> {
        let target =
            &registry.all[self.target.ok_or_else(|| Fault::arguments("a script has no one request to show"))?];
        let values = Self::values(entry, arguments)?;
        let is_passed_on = |name: &String| target.operation().arguments.iter().any(|argument| argument.name == *name);
        let passed = values
            .iter()
            .filter(|(name, value)| is_passed_on(name) && !value.is_null())
            .map(|(name, value)| (name.clone(), value.clone()));
        let fixed = self
            .definition
            .arguments
            .iter()
            .map(|(name, template)| (name.clone(), fill(template, &values)))
            .filter(|(_, value)| !value.is_null());
        Ok((target, passed.chain(fixed).collect()))
    }

    pub async fn run<'e>(
        &self,
        scope: &Scope<'_>,
        entry: &'e Entry,
        arguments: &Map<String, Value>,
    ) -> Result<Fetched<'e>, Fault> {
        let ViewDefinition { script, jq, fields, pages, partial, .. } = &self.definition;
        let values = Self::values(entry, arguments)?;
        let fetched = match script {
            Some(script) => {
                let rights = Rights { access: Access::Views, may_write: !entry.is_read, home: Some(&entry.api) };
                scope.script(script, &values.clone().into(), rights).await?
            }
            None => {
                let (target, arguments) = self.inner_call(&scope.registry, entry, arguments)?;
                let usual = if jq.is_some() && !partial && target.is_read { ALL_PAGES } else { 1 };
                scope.fetch(target, &arguments, pages.unwrap_or(usual)).await?
            }
        };
        if fetched.is_failure() {
            return Err(fetched.failure(&entry.name));
        }
        let ending = fetched.ending(fetched.content.parse().as_ref());
        let partiality = ending.partiality();
        let is_computed = jq.is_some() || script.is_some();
        let is_incomplete = ending.more == More::Yes || ending.more == More::Maybe && script.is_none();
        if is_computed && is_incomplete && !partial && entry.is_read {
            let causes =
                ending.notes.iter().filter(|note| !note.starts_with("after row")).map(|note| format!(" ({note})"));
            return Err(Fault::failed(format!(
                "{} has no answer, because it could not see every page{}.",
                entry.name,
                causes.collect::<String>()
            )));
        }
        let mut notes: Vec<_> = fetched.notes.iter().cloned().chain(partiality).collect();
        let content = match self.compute(scope, &fetched.content, &values, jq, fields).await {
            Ok(content) => content,
            Err(fault) if entry.is_read => {
                return Err(Fault::failed(format!("the view {} is faulty: {fault}", entry.name)));
            }
            Err(fault) => {
                notes.push(format!("the call succeeded, so do not repeat it; but the view is faulty: {fault}"));
                Content::made(String::new(), Media::Text)
            }
        };
        Ok(Fetched::made(fetched.status, content, fetched.received, notes, Ending::default()))
    }

    /// Applies `jq` and `fields` for good: a caller's own filter sees only what they leave.
    async fn compute(
        &self,
        scope: &Scope<'_>,
        content: &Content,
        values: &Map<String, Value>,
        jq: &Option<String>,
        fields: &[String],
    ) -> Result<Content, String> {
        let mut content = content.clone();
        if let Some(filter) = jq {
            let input = content.parse().ok_or("jq needs text")?.json().into_owned();
            content = Content::of_values(
                scope
                    .gateway
                    .environment
                    .workers
                    .jq(filter, &input, values)
                    .await
                    .map_err(|error| error.to_string())?,
            );
        }
        if fields.is_empty() {
            return Ok(content);
        }
        let request = apilens_shape::Request { fields, ..Default::default() };
        let exported = apilens_shape::export(&content.parse().ok_or("`fields` needs text")?, &request, Format::Json);
        let exported: Value = serde_json::from_str(&exported.map_err(|error| error.to_string())?.text)
            .map_err(|error| error.to_string())?;
        Ok(Content::made(exported["data"].to_string(), Media::Json))
    }
}

/// Puts values for `{name}`. Alone it keeps the value's type, and a caller's text is never read as a template again.
fn fill(template: &Value, values: &Map<String, Value>) -> Value {
    match template {
        Value::String(text) => placeholder(text).and_then(|name| values.get(name).cloned()).unwrap_or_else(|| {
            let mut parts = text.split('{');
            let first = parts.next().unwrap_or("").to_owned();
            let filled = parts.fold(first, |filled, part| {
                match part.split_once('}').and_then(|(name, rest)| Some((values.get(name)?, rest))) {
                    Some((value, rest)) => filled + &scalar(value) + rest,
                    None => filled + "{" + part,
                }
            });
            filled.into()
        }),
        Value::Array(items) => items.iter().map(|item| fill(item, values)).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), fill(value, values))).collect(),
        other => other.clone(),
    }
}
