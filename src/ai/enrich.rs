//! `enrich`: what a server would do in the background, done now.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use apilens_ai::Progress;
use apilens_gateway::{Api, Gateway, Registry};

use super::embed;
use crate::app::progress::Meter;
use crate::app::units::{count, counted};
use crate::app::{Outcome, SourceArgs, files, local_environment, print, print_json, usage, yaml};

#[derive(clap::Args)]
#[command(mut_args = crate::options::also_usual("ai_"))]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Write the rewrites as an Overlay to review and pass to --overlay: YAML, or JSON for a .json file
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Which of several APIs the Overlay is for
    #[arg(long, value_name = "NAME", requires = "output", help_heading = "Output")]
    api: Option<String>,
    /// Replace the Overlay if it exists
    #[arg(long, requires = "output", help_heading = "Output")]
    force: bool,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Args {
    pub async fn run(self) -> Outcome {
        let gateway = self.source.open().await?;
        let registry = gateway.registry();
        self.check(&registry)?;

        let progress = {
            let meter = Meter::new("rewriting");
            gateway.rewrite(|progress| meter.show(progress.rewritten + progress.unusable, progress.missing)).await
        };
        // Rewrites are taken up when a source is opened.
        let settings = self.source.settings()?;
        let gateway = Gateway::open(settings, local_environment(&registry.settings)?).await?;
        let embeds = registry.settings.embedding_model.is_some();
        if self.json {
            print_json(&progress)?;
        } else if progress.cached + progress.missing > 0 {
            print(summary(&progress))?;
        }
        if !progress.faults.is_empty() {
            bail!("{}. What was rewritten is kept, and another run goes on from there", progress.faults.join("; "));
        }
        if progress.missing > 0 && progress.cached + progress.rewritten == 0 {
            bail!("the model wrote nothing usable");
        }
        if let Some(path) = &self.output {
            self.write_overlay(&gateway.registry(), path)?;
        }
        embed(&gateway).await?;
        if embeds && !self.json {
            print(format!("{} embedded", counted(gateway.registry().entries().count(), "operation")))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Finds wrong usage before anything is paid for.
    fn check(&self, registry: &Registry) -> Result<()> {
        if let Some(path) = &self.output {
            if self.chosen_api(registry)?.settings.ai.chat_model.is_none() {
                return Err(usage("an Overlay holds rewrites, so it needs --ai-model"));
            }
            if path.exists() && !self.force {
                return Err(usage(format!("{} exists and may hold your edits; --force replaces it", path.display())));
            }
        }
        let rewrites = registry.apis.iter().any(|api| api.settings.ai.chat_model.is_some());
        if !rewrites && registry.settings.embedding_model.is_none() {
            return Err(usage("name a model with --ai-model or --ai-embedding-model"));
        }
        Ok(())
    }

    fn chosen_api<'r>(&self, registry: &'r Registry) -> Result<&'r Arc<Api>> {
        let chosen = match (&self.api, registry.apis.as_slice()) {
            (None, [only]) => Some(only),
            (name, apis) => apis.iter().find(|api| Some(&api.name) == name.as_ref()),
        };
        chosen.ok_or_else(|| {
            let names: Vec<_> = registry.apis.iter().map(|api| &*api.name).collect();
            usage(format!("an Overlay is for one API; --api must be one of: {}", names.join(", ")))
        })
    }

    fn write_overlay(&self, registry: &Registry, path: &Path) -> Result<()> {
        let api = self.chosen_api(registry)?;
        let overlay = apilens_gateway::overlay(registry, api).context("there is no rewrite to put in an Overlay")?;
        let text = if files::has_ending(path, &["json"]) { format!("{overlay:#}\n") } else { yaml::to_text(&overlay) };
        files::replace(path, api.redactor().prose(&text).as_bytes())?;
        tracing::info!("Wrote {}. Review it, then pass it to --overlay.", path.display());
        Ok(())
    }
}

fn summary(Progress { cached, missing, rewritten, unusable, .. }: &Progress) -> String {
    let rest = [(*unusable, "kept as they were (no usable answer)"), (missing - rewritten - unusable, "not reached")];
    let rest = rest.into_iter().filter(|(number, _)| *number > 0);
    let rest: String = rest.map(|(number, why)| format!(", {} {why}", count(number))).collect();
    format!("{} rewritten, {} cached{rest}", counted(*rewritten, "operation"), count(*cached))
}
