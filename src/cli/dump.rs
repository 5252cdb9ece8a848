//! `dump-operations` and `dump-tools`.

use std::borrow::Cow;
use std::fmt::Write;

use apilens_gateway::{Entry, Fault, Gateway, Tool};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::app::{Outcome, SourceArgs, print, print_json};
use crate::reports::export::{self, Format};

/// An operation as `--json` prints it.
#[derive(Serialize)]
pub struct Listed<'a> {
    name: &'a str,
    api: &'a str,
    operation_id: Option<&'a str>,
    method: &'a str,
    path: &'a str,
    summary: Cow<'a, str>,
    tags: &'a [String],
    read: bool,
    deprecated: bool,
    #[serde(flatten)]
    detail: Option<Detail>,
}

#[derive(Serialize)]
struct Detail {
    description: String,
    signature: String,
    input_schema: Map<String, Value>,
}

impl<'a> Listed<'a> {
    pub fn new(entry: &'a Entry) -> Self {
        let head = entry.head();
        Self {
            name: &entry.name,
            api: &entry.api.name,
            operation_id: head.id.as_deref(),
            method: &head.method,
            path: &head.path,
            summary: entry.summary(),
            tags: &head.tags,
            read: entry.is_read,
            deprecated: head.deprecated,
            detail: None,
        }
    }

    pub fn detailed(entry: &'a Entry) -> Self {
        let operation = entry.read_operation();
        let input_schema = apilens_spec::input_schema(&operation);
        let detail = Detail { description: operation.description, signature: entry.signature(), input_schema };
        Self { detail: Some(detail), ..Self::new(entry) }
    }
}

#[derive(clap::Args)]
pub struct Operations {
    #[command(flatten)]
    source: SourceArgs,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Add each operation's arguments and response
    #[arg(long, help_heading = "Output")]
    detail: bool,
}

impl Operations {
    pub async fn run(self) -> Outcome {
        let registry = self.source.open().await?.registry();
        registry.findings().for_each(|finding| tracing::warn!("{finding}"));
        match (self.json, self.detail) {
            (true, true) => print_json(&registry.entries().map(Listed::detailed).collect::<Vec<_>>()),
            (true, false) => print_json(&registry.entries().map(Listed::new).collect::<Vec<_>>()),
            (false, true) => print(registry.entries().map(Entry::signature).collect::<Vec<_>>().join("\n\n")),
            (false, false) => print(registry.entries().map(Entry::line).collect::<Vec<_>>().join("\n")),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Tools {
    #[command(flatten)]
    source: SourceArgs,
    /// Print each tool's description and input schema
    #[arg(long, help_heading = "Output")]
    schema: bool,
    /// Print only this tool, with its schema
    #[arg(long, value_name = "NAME", help_heading = "Output")]
    tool: Option<String>,
    /// Print the tools as JSON for MCP's tools/list or for a model vendor's API
    #[arg(long, help_heading = "Output")]
    format: Option<Format>,
    /// Make the schemas fit the vendor's strict mode
    #[arg(long, requires = "format", help_heading = "Output")]
    strict: bool,
    /// Print the summary as JSON
    #[arg(long, conflicts_with = "format", help_heading = "Output")]
    json: bool,
}

impl Tools {
    pub async fn run(self) -> Outcome {
        let gateway = self.source.open().await?;
        crate::app::warn_at_start(&gateway);
        let list = gateway.tools();
        let chosen = self.tool.as_ref().map(|name| one_tool(&gateway, name)).transpose()?;
        let tools = chosen.as_ref().map_or(list.tools.as_slice(), std::slice::from_ref);
        let shows_schemas = self.schema || chosen.is_some();
        match self.format {
            Some(format) => print_json(&export::tools(tools, format, self.strict)?),
            None if self.json => print_json(&summary_json(&gateway, tools, shows_schemas)),
            None if chosen.is_some() => print(definitions(tools)?.trim_start()),
            None if shows_schemas => print(summary(&gateway) + &definitions(tools)?),
            None => print(summary(&gateway)),
        }
    }
}

/// A listed tool, or the one that an operation would be if it were pinned.
fn one_tool(gateway: &Gateway, name: &str) -> Result<Tool, Fault> {
    let listed = gateway.tools().tools.iter().find(|tool| tool.name == name).cloned();
    listed.map_or_else(|| gateway.registry().find(name).map(Tool::of), Ok)
}

fn summary(gateway: &Gateway) -> String {
    let (registry, list) = (gateway.registry(), gateway.tools());
    let mut text = format!("{}\n{} tools, {} tokens\n", gateway.overview(), list.tools.len(), list.tokens());
    for tool in &list.tools {
        let _ = writeln!(text, "  {}{}", tool.name, if tool.annotations.read_only_hint { "" } else { "  (writes)" });
    }
    let groups = registry.tags();
    let _ = writeln!(text, "{} groups", groups.len());
    for (tag, size) in groups {
        let _ = writeln!(text, "  {size:>5}  {tag}");
    }
    text
}

fn summary_json(gateway: &Gateway, tools: &[Tool], with_schemas: bool) -> Value {
    let (registry, list) = (gateway.registry(), gateway.tools());
    json!({
        "mode": list.mode,
        "operations": registry.entries().count(),
        "writes": registry.entries().filter(|entry| !entry.is_read).count(),
        "tokens": list.tokens(),
        "instructions": list.instructions,
        "groups": registry.tags().into_iter().map(|(tag, size)| (tag.to_owned(), size.into())).collect::<Map<_, _>>(),
        "tools": if with_schemas { json!(tools) } else { tools.iter().map(|tool| &*tool.name).collect() },
    })
}

fn definitions(tools: &[Tool]) -> serde_json::Result<String> {
    let definition = |tool: &Tool| {
        Ok(format!("\n{}\n{}\n{}\n", tool.name, tool.description, serde_json::to_string_pretty(&tool.input_schema)?))
    };
    tools.iter().map(definition).collect()
}
