//! `lint`: what makes tools hard for a model to choose and to call.
//!
//! An API's operations and a saved tool list are both read into [`linted::Linted`]s, so each rule is written once.

mod checks;
mod limits;
mod linted;
mod report;
mod rule;
mod saved;
mod wording;

use anyhow::{Context, ensure};
use apilens_gateway::settings::Mode;
use apilens_gateway::{Error, Registry, ToolList};

use crate::app::progress::spinner;
use crate::app::units::counted;
use crate::app::{Outcome, SourceArgs, print, print_json};
use linted::Linted;
use report::Report;
use rule::{Finding, Rule, Severity};
use saved::Definition;

#[derive(clap::Args)]
#[command(
    after_help = "SOURCE may also be the saved result of an MCP server's tools/list, or - to read one from stdin."
)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Check only these rules, and show all that they find
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Output")]
    rule: Vec<Rule>,
    /// Turn these rules off
    #[arg(long, value_name = "RULES", value_delimiter = ',', hide_possible_values = true, help_heading = "Output")]
    disable: Vec<Rule>,
    /// Exit with 1 on a finding of this severity or a higher one
    #[arg(long, value_name = "SEVERITY", help_heading = "Output")]
    fail_on: Option<Severity>,
    /// Show every finding, and not a few for each rule
    #[arg(long, help_heading = "Output")]
    all: bool,
    /// Print every finding as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Args {
    pub async fn run(self) -> Outcome {
        let (title, mut findings) = self.check().await?;
        findings.retain(|Finding { rule, .. }| {
            !self.disable.contains(rule) && (self.rule.is_empty() || self.rule.contains(rule))
        });
        let report = Report::new(title, findings);
        let shows_all = self.all || !self.rule.is_empty();
        let code = if self.json { print_json(&report.json()) } else { print(report.text(shows_all)) }?;
        let failing = self.fail_on.map_or(0, |least| report.count(|severity| severity >= least));
        ensure!(failing == 0, "{} at or above --fail-on", counted(failing, "finding"));
        Ok(code)
    }

    /// What was checked, and what was found in it.
    async fn check(&self) -> anyhow::Result<(String, Vec<Finding>)> {
        let (source, limits) = (&self.source.source, self.source.options.document_limits());
        if source == "-" {
            let json = apilens_spec::parse(std::io::read_to_string(std::io::stdin())?, limits);
            let list = saved::tools(&json.context("cannot use stdin")?).context("stdin holds no list of `tools`")?;
            return Ok(check_list("stdin", &list.context("cannot use stdin")?));
        }
        let error = match self.source.open().await {
            Ok(gateway) => return check_api(&gateway.registry()),
            Err(error) if matches!(error.downcast_ref(), Some(Error::Source { .. })) => error,
            Err(error) => return Err(error),
        };
        let text = apilens_load::read_text(source.as_ref(), limits.bytes).ok();
        let list = text.and_then(|text| saved::tools(&apilens_spec::parse(text, limits).ok()?)).ok_or(error)?;
        Ok(check_list(source, &list.with_context(|| format!("cannot use {source}"))?))
    }
}

fn check_list(name: &str, list: &[Definition]) -> (String, Vec<Finding>) {
    let mut findings = limits::of_list(list);
    findings.extend(checks::too_many(list.len(), true));
    findings.extend(checks::all(&Linted::of_list(list)));
    (format!("{name}: {}", counted(list.len(), "tool")), findings)
}

fn check_api(registry: &Registry) -> anyhow::Result<(String, Vec<Finding>)> {
    let _progress = spinner("checking the operations");
    let mut findings = vec![];
    for api in &registry.apis {
        let prefix = if registry.apis.len() > 1 { format!("{}: ", api.name) } else { String::new() };
        let faults = api.catalog.outline().findings.iter();
        findings.extend(faults.map(|fault| Rule::Document.at(format!("{prefix}{}", fault.place), &fault.message)));
    }
    let listed = ToolList::of(registry);
    findings.extend(limits::of_list(&serde_json::from_value::<Vec<_>>(serde_json::to_value(&listed.tools)?)?));
    findings.extend(registry.entries().filter_map(limits::of_operation_id));

    let tools: Vec<_> = registry.entries().map(Linted::of_entry).collect();
    findings.extend(checks::too_many(tools.len(), listed.mode == Mode::Direct));
    findings.extend(checks::all(&tools));
    let titles: Vec<_> = registry.apis.iter().map(|api| api.title()).collect();
    Ok((format!("{}: {}", titles.join(", "), counted(tools.len(), "operation")), findings))
}
