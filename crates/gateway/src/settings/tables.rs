//! The tables of the `.toml` file that have no flag.

use apilens_spec::{PagingStyle, StatedPaging};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value};

/// `[api.NAME.operation.NAME]`
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tuning {
    pub budget: Option<usize>,
    /// Used when a call names neither `fields` nor `jq`.
    pub fields: Vec<String>,
    #[serde(alias = "fields_required")]
    pub require_fields: bool,
    /// Paths of the response fields that nobody is shown, beside the API's own.
    pub hide: Vec<String>,
    pub max_page_size: Option<u64>,
    pub description: Option<String>,
    pub paging: Option<PagingRule>,
    pub safe: Option<bool>,
}

/// How to reach the next page, where that cannot be told from the response.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PagingRule {
    pub style: PagingStyle,
    /// The argument that chooses the page.
    pub argument: Option<String>,
    /// A dot path in the body, or the name of a header, that holds the cursor or link.
    pub from: Option<String>,
    /// The argument that sets the page's size.
    pub size: Option<String>,
}

impl From<PagingRule> for StatedPaging {
    fn from(PagingRule { style, argument, from, size }: PagingRule) -> Self {
        Self { argument, from, size, ..style.into() }
    }
}

/// `[api.NAME.view.NAME]`
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ViewDefinition {
    pub version: Option<u32>,
    pub description: String,
    pub parameters: IndexMap<String, Map<String, Value>>,
    pub operation: Option<String>,
    pub arguments: Map<String, Value>,
    pub pages: Option<usize>,
    pub fields: Vec<String>,
    pub jq: Option<String>,
    pub script: Option<String>,
    pub budget: Option<usize>,
    pub tags: Vec<String>,
    /// Whether an answer from part of a collection is meant.
    pub partial: bool,
    /// A script may write only when this is `false`.
    pub safe: Option<bool>,
}
