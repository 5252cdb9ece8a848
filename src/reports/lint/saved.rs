//! A tool list as a server gave it.

use anyhow::Context;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with a name")]
pub struct Definition {
    pub name: String,
    pub description: Option<String>,
    #[serde(default, alias = "input_schema")]
    pub input_schema: Value,
    #[serde(default, alias = "output_schema")]
    pub output_schema: Value,
    #[serde(default)]
    pub annotations: Value,
}

impl Definition {
    pub fn properties(&self) -> impl Iterator<Item = (&String, &Value)> {
        properties(&self.input_schema)
    }
}

pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// The tools in a `tools/list` result, in its whole JSON-RPC response, or in a bare array. `None` for other JSON.
pub fn tools(json: &Value) -> Option<anyhow::Result<Vec<Definition>>> {
    let tools = [&json["tools"], &json["result"]["tools"], json].into_iter().find_map(Value::as_array)?;
    let read = |(tool, number)| Definition::deserialize(tool).with_context(|| format!("tool {number} of its list"));
    Some(tools.iter().zip(1..).map(read).collect())
}
