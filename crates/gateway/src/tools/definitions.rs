//! The wording of the tools. Every word stays in the model's context for a whole conversation.

use apilens_paging::Pager;
use apilens_spec::prose::{plain, shorten};
use apilens_spec::{Operation, input_schema, returns};
use serde_json::{Map, Value, json};

use super::{Annotations, Tool};
use crate::catalog::Entry;
use crate::names;

const DIRECT_DESCRIPTION_BYTES: usize = 700;
const SAVE: &str = "Path of a new file for the body";
/// Elsewhere a null that the schema does not allow is read as not given.
const SENDS_NULLS: &str = "A null is sent, and may clear its field.";

pub(super) const DIRECT_INSTRUCTIONS: &str = "Results are fitted to a token budget and say what they leave out. \
    Any tool also takes: fields (dot paths to show per record), jq (a filter on the whole body), \
    pages (how many to fetch and join, or all), budget (tokens).";

fn tool(name: &str, description: String, properties: Value, required: &[&str], annotations: Annotations) -> Tool {
    let mut input_schema = Map::from_iter([("type".into(), "object".into()), ("properties".into(), properties)]);
    input_schema.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
    Tool { name: name.into(), description, input_schema, annotations }
}

/// The schema of one of the arguments that shape a result.
fn control(name: &str, description: Option<&str>) -> Value {
    let mut schema = match name {
        "fields" => json!({"type": "array", "items": {"type": "string"}}),
        "jq" | "save" | "find" => json!({"type": "string"}),
        "pages" => json!({"type": ["integer", "string"]}),
        _ => json!({"type": "integer"}),
    };
    if let Some(description) = description {
        schema["description"] = description.into();
    }
    schema
}

pub(super) fn search(contents: &str) -> Tool {
    let description = format!(
        "Use for an operation you do not know. Returns it ready to call. Give a query for each need, or a tag.{contents}"
    );
    let properties = json!({"query": {"type": ["string", "array"], "items": {"type": "string"}}, "tag": {"type": "string"}, "limit": {"type": "integer"}});
    tool(names::SEARCH, description, properties, &["query"], Annotations::READ)
}

pub(super) fn describe() -> Tool {
    let description = "Use if a hit says too little. Returns an operation in full.";
    let properties =
        json!({"operation": {"type": "string"}, "field": {"type": "string", "description": "Dot path to expand"}});
    tool(names::DESCRIBE, description.into(), properties, &["operation"], Annotations::READ)
}

pub(super) fn call(catalog: &str, saves_files: bool, annotations: Annotations) -> Tool {
    let description = format!(
        "Use for writes. Calls an operation (name, or like GET /a/1?b=2) and returns the response, saying what it omits.{catalog}"
    );
    let mut properties = json!({
        "operation": {"type": "string"},
        "arguments": {"type": "object", "description": "Flat: parameters and body fields"},
        "fields": control("fields", Some("Dot paths per record")),
        "jq": control("jq", None),
        "pages": control("pages", Some("How many, or all")),
        "budget": control("budget", Some("Tokens")),
    });
    if saves_files {
        properties["arguments"]["description"] = r#"Parameters and body fields, flat. Upload as {"file":PATH}"#.into();
        properties["save"] = control("save", Some(SAVE));
    }
    tool(names::CALL, description, properties, &["operation"], annotations)
}

pub(super) fn call_read() -> Tool {
    let description = "Use for reads, as call_operation. Returns less with fields or jq.";
    let mut properties = json!({"operation": {"type": "string"}, "arguments": {"type": "object"}});
    ["fields", "jq", "pages", "budget"].into_iter().for_each(|name| properties[name] = control(name, None));
    tool(names::CALL_READ, description.into(), properties, &["operation"], Annotations::READ)
}

pub(super) fn read(saves_files: bool) -> Tool {
    let description =
        "Use for a result with an r_ handle. Returns what it left out, by fields, jq, offset or words to find.";
    let mut properties = json!({
        "result": {"type": "string"},
        "fields": control("fields", None),
        "jq": control("jq", None),
        "offset": control("offset", None),
        "find": control("find", None),
        "budget": control("budget", None),
    });
    if saves_files {
        properties["save"] = control("save", Some(SAVE));
    }
    tool(names::READ, description.into(), properties, &["result"], Annotations::READ)
}

/// The one that only reads, and unless nothing else is allowed the one that writes too.
pub(super) fn scripts(is_read_only: bool) -> Vec<Tool> {
    let script = |name, description: &str, annotations| {
        tool(name, description.into(), json!({"code": {"type": "string"}}), &["code"], annotations)
    };
    let reading = "Use to chain reads. Runs JavaScript code; shows only what it returns. \
        await call(operation, arguments, {pages:\"all\"}?) gives the whole, unaltered body, or throws. \
        Also request (same, as {status,headers,body}), sleep, atob, btoa. No fetch.";
    let writing = script(names::SCRIPT, "Use to chain writes. Returns as run_read_script.", Annotations::WRITE);
    [script(names::READ_SCRIPT, reading, Annotations::READ)]
        .into_iter()
        .chain((!is_read_only).then_some(writing))
        .collect()
}

/// The key of a shaping argument in a direct tool: the plain name, unless the API uses that itself.
pub(super) fn control_key(operation: &Operation, name: &str) -> String {
    let mut key = name.to_owned();
    while operation.arguments.iter().any(|argument| argument.name == key || argument.alias == key) {
        key.insert(0, '_');
    }
    key
}

impl Tool {
    /// An operation as a tool of its own.
    pub fn of(entry: &Entry) -> Self {
        direct(entry)
    }

    /// Whether `null` reaches the API even for an argument whose schema does not allow it.
    pub fn sends_nulls(&self) -> bool {
        self.description.lines().any(|line| line == SENDS_NULLS)
    }
}

fn direct(entry: &Entry) -> Tool {
    let (operation, head) = (entry.read_operation(), entry.head());
    let (summary, details) = (entry.summary(), shorten(&plain(&operation.description), DIRECT_DESCRIPTION_BYTES));
    let is_repeated = details.to_lowercase().contains(&summary.trim_end_matches(['.', '…']).to_lowercase());
    let route = (!entry.is_view()).then(|| shorten(&head.route(), 300));
    let outcome = operation.success().map(|success| shorten(&returns(success), 400));
    let sends_nulls = (operation.body.as_ref())
        .is_some_and(|body| !entry.api.settings.validates || body.media_type.contains("merge-patch"));
    let lines = [
        head.deprecated.then(|| "Deprecated.".to_owned()),
        (!is_repeated).then(|| summary.into_owned()),
        Some(details),
        Some(route.into_iter().chain(outcome).collect::<Vec<_>>().join(" ")),
        sends_nulls.then(|| SENDS_NULLS.to_owned()),
    ];
    let lines: Vec<_> =
        lines.into_iter().flatten().chain(entry.remarks(&operation)).filter(|line| !line.is_empty()).collect();

    let mut input_schema = input_schema(&operation);
    let takes_pages = !entry.is_view() && Pager::new(head, &operation, entry.is_read).can_follow();
    if let Some(Value::Object(properties)) = input_schema.get_mut("properties") {
        let saves_files = entry.api.settings.results.files.is_some();
        let controls =
            [("fields", true), ("jq", true), ("pages", takes_pages), ("budget", true), ("save", saves_files)];
        for (name, _) in controls.into_iter().filter(|(_, applies)| *applies) {
            let key = control_key(&operation, name);
            let clash = (key != name).then(|| format!("This server's `{name}`, not the API's"));
            properties.insert(key, control(name, clash.as_deref().or((name == "save").then_some(SAVE))));
        }
    }
    if entry.tuning.as_ref().is_some_and(|tuning| tuning.require_fields)
        && let Value::Array(required) = input_schema.entry("required").or_insert_with(|| json!([]))
    {
        required.push(control_key(&operation, "fields").into());
    }
    let annotations = match head.method.as_str() {
        _ if entry.is_read => Annotations::READ,
        method => Annotations {
            idempotent_hint: matches!(method, "PUT" | "DELETE").then_some(true),
            destructive_hint: (method == "DELETE").then_some(true),
            ..Annotations::WRITE
        },
    };
    Tool {
        name: entry.name.clone(),
        description: apilens_spec::prose::visible(&lines.join("\n")),
        input_schema,
        annotations,
    }
}
