//! Tools as the value of `tools` in a request to a model vendor. Names and keys stay as the gateway knows them.

mod strict;

use std::fmt;

use apilens_gateway::Tool;
use serde_json::{Map, Value, json};

use crate::app::units::count;
use crate::app::usage;
use strict::Vendor;

/// The most tools in one request.
pub const OPENAI_TOOLS: usize = 128;
const GEMINI_TOOLS: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The result of tools/list
    Mcp,
    /// Anthropic's Messages API
    Anthropic,
    /// OpenAI's Chat Completions API
    Openai,
    /// OpenAI's Responses API
    OpenaiResponses,
    /// Google's Gemini API
    Gemini,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mcp => "MCP",
            Self::Anthropic => "Anthropic",
            Self::Openai | Self::OpenaiResponses => "OpenAI",
            Self::Gemini => "Gemini",
        })
    }
}

/// With `strict`, a tool that the vendor's strict mode cannot hold is left as it is, and a warning says why.
pub fn tools(tools: &[Tool], format: Format, strict: bool) -> anyhow::Result<Value> {
    let strict_schemas = match format {
        _ if !strict => vec![None; tools.len()],
        Format::Anthropic => strict::schemas(tools, Vendor::Anthropic),
        Format::Openai | Format::OpenaiResponses => strict::schemas(tools, Vendor::Openai),
        Format::Mcp | Format::Gemini => return Err(usage(format!("{format} has no strict mode; leave --strict out"))),
    };
    warn_of_too_many(tools, format);
    let definitions = tools.iter().zip(strict_schemas).map(|(tool, schema)| definition(tool, format, schema));
    Ok(match format {
        Format::Mcp => json!({"tools": definitions.collect::<Value>()}),
        Format::Gemini => json!([{"functionDeclarations": definitions.collect::<Value>()}]),
        _ => definitions.collect(),
    })
}

fn definition(tool: &Tool, format: Format, strict_schema: Option<Map<String, Value>>) -> Value {
    let Tool { name, description, .. } = tool;
    let (strict, schema) = (strict_schema.is_some(), strict_schema.as_ref().unwrap_or(&tool.input_schema));
    match format {
        Format::Mcp => json!(tool),
        Format::Anthropic if strict => {
            json!({"name": name, "description": description, "input_schema": schema, "strict": true})
        }
        Format::Anthropic => json!({"name": name, "description": description, "input_schema": schema}),
        Format::Openai => json!({
            "type": "function",
            "function": {"name": name, "description": description, "parameters": schema, "strict": strict},
        }),
        // Where `strict` is not said, Responses tries to make the schema strict by itself.
        Format::OpenaiResponses => {
            json!({"type": "function", "name": name, "description": description, "parameters": schema, "strict": strict})
        }
        // `parameters` would refuse free-form objects, and keys with a dot or a hyphen.
        Format::Gemini => json!({"name": name, "description": description, "parametersJsonSchema": schema}),
    }
}

fn warn_of_too_many(tools: &[Tool], format: Format) {
    let most = match format {
        Format::Openai => OPENAI_TOOLS,
        Format::Gemini => GEMINI_TOOLS,
        _ => usize::MAX,
    };
    if tools.len() > most {
        let all = count(tools.len());
        tracing::warn!(
            "{format} takes {most} tools in a request, not all {all}; use --mode meta, or select with --tag"
        );
    }
}
