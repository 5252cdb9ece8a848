//! What a model wrote for one operation.

use apilens_spec::prose::{plain, shorten};
use apilens_spec::{Operation, names};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

/// The longest name that hosts take for a tool.
pub const MAX_NAME_BYTES: usize = 64;
const MAX_SUMMARY_BYTES: usize = 120;
pub(crate) const MAX_TEXT_BYTES: usize = 300;
const MAX_KEYWORD_BYTES: usize = 60;
pub(crate) const MAX_KEYWORDS: usize = 12;

/// Each part that is absent leaves the original as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Rewrite {
    pub name: Option<String>,
    pub summary: Option<String>,
    /// When to use the operation.
    pub description: Option<String>,
    /// By the argument's name.
    pub parameters: IndexMap<String, String>,
    pub keywords: Vec<String>,
    /// Whether no model may replace it, as with what an Overlay holds.
    #[serde(skip)]
    pub is_final: bool,
}

impl Rewrite {
    /// The usable parts of untrusted JSON: short, visible text with no link in it.
    pub(crate) fn read(json: &Value) -> Self {
        let text = |value: &Value, max_bytes| {
            let text = plain(value.as_str()?);
            (text.contains(char::is_alphabetic) && !text.contains("://")).then(|| shorten(&text, max_bytes))
        };
        let is_name = |name: &&str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.len() <= MAX_NAME_BYTES
                && names::portable(name) == *name
        };
        let parameters = json["parameters"].as_object().into_iter().flatten();
        let keywords = json["keywords"].as_array().into_iter().flatten();
        // Small models list the names of neighbouring operations here, which would draw their searches.
        let keywords = keywords.filter_map(|word| text(word, MAX_KEYWORD_BYTES)).filter(|word| !word.contains('_'));
        let keywords: IndexSet<_> = keywords.collect();
        Self {
            name: json["name"].as_str().filter(is_name).map(Into::into),
            summary: text(&json["summary"], MAX_SUMMARY_BYTES),
            description: text(&json["description"], MAX_TEXT_BYTES),
            parameters: (parameters.filter_map(|(name, value)| Some((name.clone(), text(value, MAX_TEXT_BYTES)?))))
                .collect(),
            keywords: keywords.into_iter().take(MAX_KEYWORDS).collect(),
            is_final: false,
        }
    }

    /// What an Overlay holds.
    pub fn reviewed(json: &Value) -> Self {
        Self { is_final: true, ..Self::read(json) }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The document's own description follows the model's, since it may hold what the model left out.
    pub fn description_before(&self, original: &str) -> Option<String> {
        let own = self.description.as_ref().filter(|own| !plain(original).contains(own.trim_end_matches('.')))?;
        let stop = if own.ends_with(char::is_alphanumeric) { "." } else { "" };
        Some(format!("{own}{stop}\n\n{original}").trim_end().into())
    }

    pub fn apply_to(&self, operation: &mut Operation) {
        if let Some(description) = self.description_before(&operation.description) {
            operation.description = description;
        }
        for argument in &mut operation.arguments {
            // What query and body both declare is stored under either name.
            let of_twin = || self.parameters.get(&format!("query.{}", argument.also_in_body.as_ref()?));
            if let Some(description) = self.parameters.get(&argument.name).or_else(of_twin) {
                argument.description.clone_from(description);
            }
        }
    }

    pub fn search_words(&self) -> impl Iterator<Item = &str> {
        self.name.iter().chain(&self.summary).chain(&self.keywords).map(String::as_str)
    }
}
