//! One tool's definition.

use serde::Serialize;
use serde_json::{Map, Value};

/// A tool's definition. It serialises as MCP has it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub input_schema: Map<String, Value>,
    pub annotations: Annotations,
}

/// MCP's hints. Those at their default are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotations {
    pub read_only_hint: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destructive_hint: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotent_hint: Option<bool>,
}

impl Annotations {
    pub(super) const WRITE: Self = Self { read_only_hint: false, destructive_hint: None, idempotent_hint: None };
    pub(super) const READ: Self = Self { read_only_hint: true, ..Self::WRITE };
}
