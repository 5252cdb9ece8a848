//! Which tools each mode lists.

use apilens_shape::{count_tokens, fits};
use apilens_spec::prose::shorten;
use serde_json::Value;

use super::{Annotations, Tool, definitions};
use crate::catalog::{Entry, Registry};
use crate::settings::Mode;

const MAX_AUTO_DIRECT_TOKENS: usize = 10_000;
/// What the tools other than scripts and the instructions may take together; the tags fill what is left.
const META_TOKENS: usize = 580;
const TOKENS_PER_FURTHER_API: usize = 25;
/// Some hosts cut a tool's description here.
const HOST_DESCRIPTION_CHARS: usize = 2048;

/// All that stays in the model's context.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolList {
    /// Never `Auto`.
    pub mode: Mode,
    pub tools: Vec<Tool>,
    pub instructions: String,
}

impl ToolList {
    /// The tools of the mode that the settings name.
    pub fn of(registry: &Registry) -> Self {
        Self::in_mode(registry, registry.settings.mode)
    }

    /// The tools that a mode would list.
    pub fn in_mode(registry: &Registry, mode: Mode) -> Self {
        let is_few = || registry.entries().count() <= registry.settings.threshold;
        let direct = (mode == Mode::Direct || mode == Mode::Auto && is_few()).then(|| Self::direct(registry));
        let direct = direct.filter(|list| mode == Mode::Direct || fits(&list.resident_text(), MAX_AUTO_DIRECT_TOKENS));
        let mut list = direct.unwrap_or_else(|| Self::meta(registry, mode == Mode::Catalog));
        let is_read_only = registry.is_read_only || registry.apis.iter().all(|api| api.settings.selection.read_only);
        list.tools.extend(registry.offers_scripts.then(|| definitions::scripts(is_read_only)).into_iter().flatten());
        list
    }

    fn direct(registry: &Registry) -> Self {
        let tools = registry.entries().map(Tool::of).chain([definitions::read(saves_files(registry))]).collect();
        Self {
            mode: Mode::Direct,
            tools,
            instructions: format!("{} {}", introduction(registry), definitions::DIRECT_INSTRUCTIONS),
        }
    }

    fn meta(registry: &Registry, with_catalog: bool) -> Self {
        let line = |entry: &Entry| format!("\n{} {}", entry.name, shorten(&entry.summary(), 60)).trim_end().to_owned();
        let catalog = with_catalog.then(|| format!(" Operations:{}", registry.entries().map(line).collect::<String>()));
        let saves_files = saves_files(registry);
        let mut list = Self {
            mode: if with_catalog { Mode::Catalog } else { Mode::Meta },
            tools: vec![
                definitions::search(""),
                definitions::describe(),
                definitions::call(&catalog.unwrap_or_default(), saves_files, call_annotations(registry)),
                definitions::call_read(),
                definitions::read(saves_files),
            ],
            instructions: introduction(registry),
        };
        if !with_catalog {
            let room = (META_TOKENS + TOKENS_PER_FURTHER_API * registry.apis.len().saturating_sub(1).min(10))
                .saturating_sub(list.tokens());
            list.tools[0] = definitions::search(&contents(registry, room));
        }
        list.tools.extend(registry.entries().filter(|entry| entry.is_pinned).map(Tool::of));
        list
    }

    fn resident_text(&self) -> String {
        serde_json::to_string(&self.tools).unwrap_or_default() + &self.instructions
    }

    /// What the tools, as compact JSON, and the instructions cost.
    pub fn tokens(&self) -> usize {
        count_tokens(&self.resident_text())
    }

    /// One line on what is selected. It counts the writes, since a pattern can admit more than was meant.
    pub(crate) fn overview(&self, registry: &Registry) -> String {
        let (selected, writes) =
            (registry.entries().count(), registry.entries().filter(|entry| !entry.is_read).count());
        let titles: Vec<_> = registry.apis.iter().map(|api| api.title()).collect();
        let plural = |count| if count == 1 { "" } else { "s" };
        format!(
            "{}: {selected} of {} operation{} selected, {writes} write{} among them, in {} mode",
            titles.join(", "),
            registry.all.len(),
            plural(registry.all.len()),
            plural(writes),
            self.mode,
        )
    }

    /// Why some host would not take this list whole.
    pub fn warning(&self) -> Option<String> {
        const FEWEST_TOOLS_ALLOWED: usize = 128;
        let longest = self.tools.iter().map(|tool| tool.description.chars().count()).max().unwrap_or(0);
        match self.mode {
            Mode::Catalog if longest > HOST_DESCRIPTION_CHARS => Some(format!(
                "the catalog has {longest} characters, and some hosts cut a description at {HOST_DESCRIPTION_CHARS}; narrow it with --tag, or use --mode meta"
            )),
            _ => (self.tools.len() > FEWEST_TOOLS_ALLOWED).then(|| {
                format!("{} tools are listed, and some hosts take at most {FEWEST_TOOLS_ALLOWED}", self.tools.len())
            }),
        }
    }
}

fn saves_files(registry: &Registry) -> bool {
    registry.apis.iter().any(|api| api.settings.results.files.is_some())
}

fn call_annotations(registry: &Registry) -> Annotations {
    if registry.entries().all(|entry| entry.is_read) { Annotations::READ } else { Annotations::WRITE }
}

fn introduction(registry: &Registry) -> String {
    let introduction = match registry.apis.as_slice() {
        [only] => format!("Tools for {}.", shorten(only.title(), 60).trim_end_matches('.')),
        several => format!(
            "Tools for the APIs {}.",
            shorten(&several.iter().map(|api| &*api.name).collect::<Vec<_>>().join(", "), 300)
        ),
    };
    [introduction].into_iter().chain(registry.mock_warning()).collect::<Vec<_>>().join(" ")
}

/// The table of contents: as many of each API's largest tags as fit in `room` tokens.
fn contents(registry: &Registry, room: usize) -> String {
    let groups: Vec<_> =
        (registry.apis.iter()).map(|api| (api, registry.tags_where(|entry| entry.belongs_to(api)))).collect();
    let with_at_most = |count: usize| {
        let lists = groups.iter().map(|(api, tags)| {
            let more = (tags.len() > count && count > 0).then_some("…");
            let names = tags.iter().take(count).map(|(tag, _)| *tag).chain(more).collect::<Vec<_>>().join(", ");
            match (groups.len(), names.is_empty()) {
                (1, _) => names,
                (_, true) => api.name.clone(),
                (_, false) => format!("{} ({names})", api.name),
            }
        });
        let lists = lists.collect::<Vec<_>>().join(", ");
        if lists.is_empty() { lists } else { format!(" Tags: {lists}") }
    };
    let counts: Vec<_> = (0..=room.min(groups.iter().map(|(_, tags)| tags.len()).max().unwrap_or(0))).collect();
    let fitting = counts.partition_point(|&count| fits(&Value::from(with_at_most(count)).to_string(), room));
    fitting.checked_sub(1).map(with_at_most).unwrap_or_default()
}
