//! The tokens that stay in the context in each mode.

use std::cmp::Reverse;

use apilens_gateway::settings::Mode;
use apilens_gateway::{Registry, Tool, ToolList};
use apilens_shape::count_tokens;
use serde::Serialize;

use super::repeats::Repeats;
use crate::app::progress::spinner;
use crate::app::table::{Table, sections};
use crate::app::units::{count, counted, percent, share};

#[derive(Serialize)]
pub struct Cost {
    title: String,
    operations: usize,
    tokenizer: &'static str,
    window: usize,
    document: Resident,
    direct: Resident,
    catalog: Resident,
    meta: Resident,
    /// The mode that the same options serve.
    served: Mode,
    recommendation: Recommendation,
    /// Within `direct`.
    repeated: Repeats,
    /// Those of `direct`, the dearest first.
    tools: Vec<ToolCost>,
}

#[derive(Serialize)]
struct Resident {
    tokens: usize,
    /// Of the window.
    share: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<usize>,
}

#[derive(Serialize)]
struct ToolCost {
    name: String,
    tokens: usize,
    schema_tokens: usize,
}

#[derive(Serialize)]
struct Recommendation {
    mode: Mode,
    reason: String,
}

impl Cost {
    pub fn of(registry: &Registry, window: usize, top: usize) -> anyhow::Result<Self> {
        let progress = spinner("counting the document's tokens");
        let document = document_tokens(registry)?;
        progress.set_message("counting the tools' tokens");
        let lists = [Mode::Direct, Mode::Catalog, Mode::Meta].map(|mode| ToolList::in_mode(registry, mode));
        let resident = |tokens, tools| Resident { tokens, share: share(tokens, window), tools };
        let [direct, catalog, meta] = lists.each_ref().map(|list| resident(list.tokens(), Some(list.tools.len())));
        let mut tools: Vec<_> = lists[0].tools.iter().map(ToolCost::of).collect::<Result<_, _>>()?;
        tools.sort_by_key(|tool| Reverse(tool.tokens));
        Ok(Self {
            title: registry.apis.iter().map(|api| api.title()).collect::<Vec<_>>().join(", "),
            operations: registry.entries().count(),
            tokenizer: "o200k_base",
            window,
            document: resident(document, None),
            served: ToolList::of(registry).mode,
            recommendation: Recommendation::new(registry, &lists[1], [&direct, &catalog, &meta]),
            repeated: Repeats::of(&lists[0].tools, top),
            direct,
            catalog,
            meta,
            tools,
        })
    }

    pub fn text(&self, top: usize) -> String {
        let ways = [
            (None, &self.document, "the whole document, as compact JSON"),
            (Some(Mode::Direct), &self.direct, "a tool for each operation"),
            (Some(Mode::Catalog), &self.catalog, "general tools, and a line for each operation"),
            (Some(Mode::Meta), &self.meta, "general tools, and the tags"),
        ];
        let ways = ways.map(|(mode, Resident { tokens, share, tools }, what)| {
            let served = if mode == Some(self.served) { " (served with these options)" } else { "" };
            let name = mode.as_ref().map_or_else(|| "document".into(), ToString::to_string);
            [count(*tokens), percent(*share), tools.map(count).unwrap_or_default(), name, format!("{what}{served}")]
        });
        let dearest =
            self.tools.iter().take(top).map(|tool| [count(tool.tokens), count(tool.schema_tokens), tool.name.clone()]);
        let repeats = self
            .repeated
            .arguments
            .iter()
            .map(|repeat| [count(repeat.tokens), count(repeat.copies), repeat.name.clone()]);
        sections([
            Table::new(["tokens", "window", "tools", "mode", "what stays in the context"], 3, ways).titled(&format!(
                "{}: {}, against a window of {} tokens ({})",
                self.title,
                counted(self.operations, "operation"),
                count(self.window),
                self.tokenizer,
            )),
            Some(format!("Recommended: --mode {}. {}", self.recommendation.mode, self.recommendation.reason)),
            Table::new(["tokens", "in schema", "tool"], 2, dearest).titled("The dearest tools in direct mode"),
            Table::new(["tokens", "copies", "argument"], 2, repeats).titled(&format!(
                "Repeated schema in direct mode: {} tokens, {} of all",
                count(self.repeated.tokens),
                percent(share(self.repeated.tokens, self.direct.tokens)),
            )),
        ])
    }
}

/// Without the layout, so that the same document costs the same as JSON and as YAML.
fn document_tokens(registry: &Registry) -> anyhow::Result<usize> {
    let documents = registry.apis.iter().map(|api| {
        let document = apilens_spec::parse(api.catalog.json().into(), api.settings.document.limits)?;
        Ok(count_tokens(&document.to_string()))
    });
    documents.sum()
}

impl ToolCost {
    fn of(tool: &Tool) -> serde_json::Result<Self> {
        Ok(Self {
            name: tool.name.clone(),
            tokens: count_tokens(&serde_json::to_string(tool)?),
            schema_tokens: count_tokens(&serde_json::to_string(&tool.input_schema)?),
        })
    }
}

impl Recommendation {
    /// The mode that needs the fewest steps before a call, among those that leave the window to the work.
    fn new(registry: &Registry, catalog_list: &ToolList, [direct, catalog, meta]: [&Resident; 3]) -> Self {
        const AFFORDABLE_SHARE: f64 = 0.05;
        let is_small = ToolList::in_mode(registry, Mode::Auto).mode == Mode::Direct;
        let saving = |other: &Resident| count(direct.tokens.saturating_sub(other.tokens));
        let (mode, reason) = if is_small && (direct.share <= AFFORDABLE_SHARE || direct.tokens <= meta.tokens) {
            (
                Mode::Direct,
                format!("It takes {} of the window, and a call needs no search first.", percent(direct.share)),
            )
        } else if catalog.share <= AFFORDABLE_SHARE && catalog_list.warning().is_none() {
            (Mode::Catalog, format!("It saves {} tokens on direct, and still names every operation.", saving(catalog)))
        } else {
            (Mode::Meta, format!("It saves {} tokens on direct; --pin what is called most.", saving(meta)))
        };
        Self { mode, reason }
    }
}
