//! The rules on wording and design.

use std::collections::HashSet;

use apilens_spec::prose::shorten;
use indexmap::IndexMap;

use super::linted::Linted;
use super::rule::{Finding, Rule, Severity};
use super::wording;
use crate::app::units::{count, some_of};

/// The fewest tools at which a host has drawn its line.
const MANY_TOOLS: usize = 40;

pub fn all(tools: &[Linted]) -> Vec<Finding> {
    let mut findings = confusable(tools);
    for tool in tools {
        let faults = description(tool).into_iter().chain(design(tool));
        findings.extend(faults.map(|(rule, message)| rule.at(&tool.place, message)));
    }
    findings
}

/// Many operations are no fault while they stay behind a search.
pub fn too_many(tools: usize, are_listed: bool) -> Option<Finding> {
    let found = |message| Rule::TooManyTools.at("the tool list", message);
    (tools > MANY_TOOLS).then(|| match are_listed {
        true => found(format!("{} tools are listed, and more than {MANY_TOOLS} are too many", count(tools))),
        false => found(format!("{} operations are too many for direct mode", count(tools))).rated(Severity::Note),
    })
}

fn description(tool: &Linted) -> Vec<(Rule, String)> {
    let text = &tool.description;
    if text.is_empty() {
        return vec![(Rule::MissingDescription, "it has no description".into())];
    }
    let opening = if tool.summary.is_empty() { text } else { &tool.summary };
    let faults = [
        (Rule::ShortDescription, wording::is_one_sentence(text)),
        (Rule::NoReturns, !tool.declares_result && wording::is_silent_on_result(text)),
        (Rule::NoUsage, wording::is_silent_on_use(text)),
    ];
    faults
        .into_iter()
        .filter(|(_, holds)| *holds)
        .map(|(rule, _)| (rule, format!("\"{}\"", shorten(opening, 70))))
        .collect()
}

fn design(tool: &Linted) -> Vec<(Rule, String)> {
    let mut faults = vec![];
    if wording::is_vague_tool(&tool.name) {
        faults.push((Rule::VagueName, "its name does not say what it acts on".into()));
    }
    let is_bound = |name: &str| wording::is_bound(name) || last_part(name) == "ids";
    if tool.reads_list && !tool.arguments.iter().any(|argument| is_bound(&argument.name)) {
        faults.push((Rule::UnboundedList, "no argument limits or pages the list".into()));
    }
    for argument in &tool.arguments {
        if wording::is_vague_argument(&argument.name) {
            faults.push((Rule::VagueName, format!("argument `{}`", argument.name)));
        }
        // Models know what `limit` and `page` mean.
        if !argument.is_explained && !wording::is_bound(&argument.name) {
            faults.push((Rule::UndescribedArgument, format!("argument `{}`", argument.name)));
        }
    }
    let all = || tool.arguments.iter().chain(&tool.fields);
    let names: HashSet<_> = all().map(|argument| last_part(&argument.name)).collect();
    for argument in all().filter(|argument| argument.is_open) {
        // "Give one of `path` or `url`" speaks of arguments, not of values.
        let values = wording::listed_values(&argument.description);
        if let Some(values) = values.filter(|values| !values.iter().all(|value| names.contains(last_part(value)))) {
            faults.push((Rule::EnumInProse, format!("`{}` takes {}", argument.name, some_of(&values, 5))));
        }
    }
    faults
}

fn last_part(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(_, last)| last)
}

/// Tools with the same gist in their summaries or in their names. Each is set against the first of its kind.
fn confusable(tools: &[Linted]) -> Vec<Finding> {
    let (mut summaries, mut names) = (IndexMap::new(), IndexMap::new());
    let mut findings = vec![];
    for (index, tool) in tools.iter().enumerate() {
        let mut name: Vec<_> =
            wording::gist(&tool.name).iter().map(|word| word.trim_end_matches('s').to_owned()).collect();
        name.sort_unstable();
        let by_summary = *summaries.entry(wording::gist(&tool.summary)).or_insert(index);
        let by_name = *names.entry(name).or_insert(index);
        let message = if by_summary != index && !tool.summary.is_empty() {
            format!("reads like {}: \"{}\"", tools[by_summary].name, shorten(&tools[by_summary].summary, 70))
        } else if by_name != index {
            format!("is named like {}", tools[by_name].name)
        } else {
            continue;
        };
        findings.push(Rule::ConfusableTools.at(&tool.place, message));
    }
    findings
}
