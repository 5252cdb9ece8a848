//! The file of tasks.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, anyhow};
use apilens_gateway::Registry;
use apilens_load::read_text;
use apilens_spec::Limits;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::app::usage;

const FORMAT_VERSION: u64 = 1;
const MAX_ID_BYTES: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `tasks`")]
struct File {
    #[serde(default, rename = "version")]
    _version: Value,
    tasks: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a task with `id`, `prompt` and `calls`")]
pub struct Task {
    pub id: String,
    pub prompt: String,
    /// What to search for when search is scored alone, if not the prompt.
    pub query: Option<String>,
    /// Not to be looked at while tuning, and reported apart.
    #[serde(default)]
    pub held_out: bool,
    pub calls: Vec<ExpectedCall>,
    /// A text or number that the final answer must hold, or a list of them.
    #[serde(default)]
    answer: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a call with `operation`")]
pub struct ExpectedCall {
    pub operation: String,
    /// The call may have more.
    #[serde(default)]
    pub arguments: Map<String, Value>,
    /// With `jq`, how `--check` gets the answer from this call. A model may go another way.
    pub pages: Option<usize>,
    pub jq: Option<String>,
    /// Calls that would do as well.
    #[serde(default)]
    or: Vec<ExpectedCall>,
}

impl Task {
    pub fn answer_parts(&self) -> &[Value] {
        match &self.answer {
            Value::Null => &[],
            Value::Array(parts) => parts,
            only => std::slice::from_ref(only),
        }
    }

    fn fault(&self) -> Option<&'static str> {
        let is_in_file_name = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
        let is_part = |part: &Value| part.is_number() || part.as_str().is_some_and(|text| !text.trim().is_empty());
        let faults = [
            (!(1..=MAX_ID_BYTES).contains(&self.id.len()), "`id` must be from 1 to 100 bytes long"),
            (!self.id.chars().all(is_in_file_name), "`id` may hold only letters, digits, - and _"),
            (self.prompt.trim().is_empty(), "`prompt` is empty"),
            (self.calls.is_empty(), "`calls` is empty"),
            (self.calls.iter().flat_map(|call| &call.or).any(|call| !call.or.is_empty()), "`or` cannot be nested"),
            (!self.answer_parts().iter().all(is_part), "`answer` must be a text, a number or a list of them"),
        ];
        faults.into_iter().find_map(|(is_faulty, fault)| is_faulty.then_some(fault))
    }

    /// A misspelt operation or argument would count against every model.
    pub fn check_against(&self, registry: &Registry) -> Result<()> {
        let fault = |message: String| usage(format!("task {}: {message}", self.id));
        for call in self.calls.iter().flat_map(ExpectedCall::choices) {
            let operation = registry.find(&call.operation).map_err(|unknown| fault(unknown.to_string()))?.operation();
            let known: Vec<_> = operation.arguments.iter().map(|argument| &*argument.name).collect();
            if let Some(unknown) = call.arguments.keys().find(|name| !known.contains(&name.as_str())) {
                return Err(fault(format!("{} has no argument {unknown}, only: {}", call.operation, known.join(", "))));
            }
        }
        Ok(())
    }
}

impl ExpectedCall {
    pub fn choices(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.or)
    }
}

/// The file's tasks, or those of them that are in `only`.
pub fn read(path: &Path, only: &[String]) -> Result<Vec<Task>> {
    let text = read_text(path, Limits::default().bytes);
    let text = text.map_err(|reason| anyhow!("cannot read {}: {reason}", path.display()))?;
    let mut tasks = parse(text).map_err(|fault| usage(format!("{}: {fault}", path.display())))?;
    if let Some(unknown) = only.iter().find(|id| tasks.iter().all(|task| task.id != **id)) {
        return Err(usage(format!("{} has no task {unknown}", path.display())));
    }
    tasks.retain(|task| only.is_empty() || only.contains(&task.id));
    Ok(tasks)
}

fn parse(text: String) -> Result<Vec<Task>, String> {
    let file = apilens_spec::parse(text, Limits::default()).map_err(|error| error.to_string())?;
    if let Some(version) =
        file.get("version").filter(|version| version.to_string().trim_matches('"').parse() != Ok(FORMAT_VERSION))
    {
        return Err(format!("this release reads version {FORMAT_VERSION}, not {version}"));
    }
    let File { tasks, .. } = serde_json::from_value(file).map_err(|error| error.to_string())?;
    if tasks.is_empty() {
        return Err("`tasks` is empty".into());
    }
    let mut ids = HashSet::new();
    let read = |(number, mut task): (usize, Value)| {
        // So that `prompt:` with nothing after it is reported by its name.
        task.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
        if let Some(id) = task.get_mut("id").filter(|id| id.is_number()) {
            *id = id.to_string().into();
        }
        let label = task["id"].as_str().map_or_else(|| format!("number {number}"), Into::into);
        let task: Task = serde_json::from_value(task).map_err(|error| format!("task {label}: {error}"))?;
        // Each names a file, and some file systems ignore case.
        let is_repeated = !ids.insert(task.id.to_lowercase());
        match task.fault().or(is_repeated.then_some("its `id` is used twice")) {
            Some(fault) => Err(format!("task {label}: {fault}")),
            None => Ok(task),
        }
    };
    (1..).zip(tasks).map(read).collect()
}
