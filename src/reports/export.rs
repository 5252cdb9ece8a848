use apilens_gateway::Tool;
use serde_json::{Value, json};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// The result of tools/list
    Mcp,
}

pub fn tools(tools: &[Tool], _format: Format, _strict: bool) -> anyhow::Result<Value> {
    Ok(json!({"tools": tools}))
}
