//! From a tool's name and JSON arguments to the gateway. Harmless slips in our own arguments are mended too.

use apilens_spec::scalar;
use apilens_words::suggestion;
use serde_json::{Map, Value};

use super::definitions::control_key;
use super::{Tool, call, describe, read, run_script, search};
use crate::call::Context;
use crate::catalog::Registry;
use crate::{
    CallRequest, Fault, Pages, ReadRequest, Reply, ScriptRequest, ScriptRights, SearchRequest, Shaping, names,
};

/// A tool call that has been understood.
enum Task {
    Search(SearchRequest),
    Describe(String, Option<String>),
    Call(CallRequest),
    Read(ReadRequest),
    Script(ScriptRequest),
}

pub(crate) async fn use_tool(context: &Context<'_>, tool: &Tool, arguments: Map<String, Value>) -> Reply {
    match (Input { arguments, faults: vec![] }).task(tool, &context.registry) {
        Ok(Task::Search(request)) => search(context, &request).await,
        Ok(Task::Describe(operation, field)) => describe(context, &operation, field.as_deref()),
        Ok(Task::Call(request)) => call(context, request).await,
        Ok(Task::Read(request)) => read(context, request).await,
        Ok(Task::Script(request)) => run_script(context, request).await,
        Err(fault) => context.finish(context.trace(&tool.name), Err(fault), context.registry.settings.results.budget),
    }
}

/// The refusal of a tool that exists, but not for this caller.
pub(crate) fn refuse_unlisted(context: &Context, name: &str, arguments: &Map<String, Value>) -> Option<Reply> {
    let is_withheld_script = name == names::SCRIPT && context.registry.offers_scripts;
    if !is_withheld_script && !matches!(context.registry.find(name), Err(Fault::Hidden(_))) {
        return None;
    }
    let mut trace = context.trace(if is_withheld_script { names::SCRIPT } else { names::CALL });
    trace.asks(name, arguments, &[]);
    Some(context.finish(trace, Err(Fault::Hidden(name.into())), None))
}

struct Input {
    arguments: Map<String, Value>,
    faults: Vec<String>,
}

impl Input {
    fn task(mut self, tool: &Tool, registry: &Registry) -> Result<Task, Fault> {
        let own = |name: &str| name.to_owned();
        let task = match tool.name.as_str() {
            names::SEARCH => Task::Search(SearchRequest {
                queries: self.texts("query"),
                tag: self.text("tag"),
                limit: self.count("limit"),
            }),
            names::DESCRIBE => Task::Describe(self.required("operation"), self.text("field")),
            names::CALL | names::CALL_READ => Task::Call(CallRequest {
                operation: self.required("operation"),
                arguments: self.object("arguments"),
                shaping: self.shaping(own),
                pages: self.pages("pages"),
                reads_only: tool.name == names::CALL_READ,
                ..CallRequest::default()
            }),
            names::READ => Task::Read(ReadRequest {
                result: self.required("result"),
                shaping: Shaping {
                    offset: self.count("offset").unwrap_or(0),
                    find: self.text("find"),
                    ..self.shaping(own)
                },
            }),
            names::SCRIPT | names::READ_SCRIPT => Task::Script(ScriptRequest {
                code: self.required("code"),
                rights: if tool.name == names::SCRIPT { ScriptRights::FewWrites } else { ScriptRights::ReadOnly },
                shaping: Shaping { budget: self.count("budget"), ..Shaping::default() },
            }),
            direct => {
                let operation = registry.find(direct)?.operation();
                let key = |name: &str| control_key(operation, name);
                let (shaping, pages) = (self.shaping(key), self.pages(&key("pages")));
                Task::Call(CallRequest {
                    operation: direct.into(),
                    arguments: std::mem::take(&mut self.arguments),
                    shaping,
                    pages,
                    ..CallRequest::default()
                })
            }
        };
        let known = || tool.input_schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str);
        for (name, _) in self.arguments.iter().filter(|(_, value)| !value.is_null()) {
            let hint =
                Some(suggestion(name, known())).filter(|hint| !hint.is_empty() || !matches!(task, Task::Call(_)));
            let hint = hint.unwrap_or_else(|| " The operation's own arguments go inside `arguments`.".into());
            self.faults.push(format!(
                "{name} is not an argument of this tool, which takes {}.{hint}",
                known().collect::<Vec<_>>().join(", ")
            ));
        }
        if self.faults.is_empty() { Ok(task) } else { Err(Fault::ToolArguments(self.faults)) }
    }

    fn shaping(&mut self, key: impl Fn(&str) -> String) -> Shaping {
        Shaping {
            fields: self.paths(&key("fields")),
            jq: self.text(&key("jq")),
            budget: self.count(&key("budget")),
            save: self.text(&key("save")),
            ..Shaping::default()
        }
    }

    /// Null and empty text mean that the argument was not given.
    fn take<T>(&mut self, name: &str, expected: &str, read: impl FnOnce(Value) -> Option<T>) -> Option<T> {
        let value = self.arguments.shift_remove(name).filter(|value| !value.is_null() && value != "")?;
        let value = read(value);
        self.faults.extend(value.is_none().then(|| format!("{name} must be {expected}")));
        value
    }

    fn text(&mut self, name: &str) -> Option<String> {
        self.take(name, "text", |value| match value {
            Value::String(text) => Some(text),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        })
    }

    fn required(&mut self, name: &str) -> String {
        let faults = self.faults.len();
        self.text(name).unwrap_or_else(|| {
            self.faults.extend((self.faults.len() == faults).then(|| format!("{name} is required")));
            String::new()
        })
    }

    fn count(&mut self, name: &str) -> Option<usize> {
        self.take(name, "a whole number from 0", |value| scalar(&value).trim().trim_end_matches(".0").parse().ok())
    }

    fn pages(&mut self, name: &str) -> Option<Pages> {
        self.take(name, "a whole number, or \"all\"", |value| scalar(&value).parse().ok())
    }

    /// One text, or a list of them, which some hosts pass as JSON text.
    fn texts(&mut self, name: &str) -> Vec<String> {
        let read = |value| match value {
            Value::Array(_) => serde_json::from_value(value).ok(),
            Value::Object(_) | Value::Bool(_) => None,
            one => Some(serde_json::from_str(&scalar(&one)).unwrap_or_else(|_| vec![scalar(&one).into()])),
        };
        self.take(name, "text or a list of texts", read).unwrap_or_default()
    }

    fn object(&mut self, name: &str) -> Map<String, Value> {
        let read = |value| match value {
            Value::Object(members) => Some(members),
            Value::String(json) => serde_json::from_str(&json).ok(),
            _ => None,
        };
        self.take(name, "an object", read).unwrap_or_default()
    }

    fn paths(&mut self, name: &str) -> Vec<String> {
        let read = |value| match value {
            Value::String(text) => serde_json::from_str(&text)
                .ok()
                .or_else(|| Some(text.split(',').map(|path| path.trim().into()).collect())),
            list => serde_json::from_value(list).ok(),
        };
        let mut paths: Vec<String> = self.take(name, "a list of dot paths", read).unwrap_or_default();
        paths.retain(|path| !path.is_empty());
        paths
    }
}
