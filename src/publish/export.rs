//! `publish`: a site as files.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use url::Url;

use super::site::{self, Files, Hosting, SHARED_FOLDER, Site};
use crate::app::units::counted;
use crate::app::{Outcome, SourceArgs, files, print_json};

/// Lists what was written, so that a later run replaces and removes nothing else.
const MANIFEST: &str = ".apilens-files.json";
const MANIFEST_VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// The address that the folder will have
    #[arg(long, value_name = "URL", value_parser = site::parse_base)]
    public_url: Url,
    /// Also list the MCP server at this address, and write its Server Card
    #[arg(long, value_name = "URL", value_parser = site::parse_public)]
    mcp_url: Option<Url>,
    /// Replace files that apilens did not write
    #[arg(long)]
    force: bool,
    /// Print the files' names as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    files: BTreeSet<String>,
}

impl Args {
    pub async fn run(self) -> Outcome {
        let site = Site::new(self.source.open().await?.registry());
        let hosting = Hosting { base: self.public_url.clone(), mcp: self.mcp_url.clone(), server: None, visitor: None };
        // GitHub Pages leaves out `.well-known` without the second.
        let settings = [("_headers", site::host_headers(&hosting)), (".nojekyll", String::new())];
        let mut files = Files::new(&site, &hosting);
        let resources = files.resources();
        let names = resources.iter().map(|(name, _)| *name).chain(settings.iter().map(|(name, _)| *name));
        let mut names: BTreeSet<String> = names.map(Into::into).collect();

        let earlier = self.earlier_files()?;
        self.claim(&names, &earlier)?;
        // Removal comes first: where case is ignored, an old name may lead to a new file.
        self.remove(earlier.difference(&names).filter(|name| !name.starts_with(SHARED_FOLDER)))?;
        for (name, resource) in resources {
            self.write(name, &files.render(resource).body)?;
        }
        settings.iter().try_for_each(|(name, text)| self.write(name, text.as_bytes()))?;

        // Which shared pages there are shows only now.
        let shared = files.shared_pages();
        let known = &names | &earlier;
        names.extend(shared.iter().map(|(name, _)| name.clone()));
        self.claim(&names, &known)?;
        self.remove(earlier.difference(&names).filter(|name| name.starts_with(SHARED_FOLDER)))?;
        shared.iter().try_for_each(|(name, page)| self.write(name, &page.body))?;
        self.write_manifest(names.clone())?;

        tracing::info!("Wrote {} to {}.", counted(names.len(), "file"), self.output.display());
        tracing::info!("The host must send the headers in _headers; check with `apilens discover {}`.", hosting.base);
        if hosting.mcp.is_none() {
            tracing::info!("Files cannot answer MCP, so no Server Card was written; name a server with --mcp-url.");
        }
        if self.json { print_json(&names) } else { Ok(ExitCode::SUCCESS) }
    }

    /// Refuses to replace others' files, and lists the names at once, since a run that is cut short must know its own.
    fn claim(&self, names: &BTreeSet<String>, own: &BTreeSet<String>) -> Result<()> {
        let foreign: Vec<_> = names.difference(own).filter(|name| self.output.join(name).exists()).take(5).collect();
        ensure!(
            foreign.is_empty() || self.force,
            "{} has files that apilens did not write: {foreign:?}. Choose another folder, or replace them with --force",
            self.output.display()
        );
        self.write_manifest(names | own)
    }

    fn remove<'a>(&self, names: impl Iterator<Item = &'a String>) -> Result<()> {
        Ok(names.map(|name| self.output.join(name)).filter(|path| path.is_file()).try_for_each(fs_err::remove_file)?)
    }

    fn earlier_files(&self) -> Result<BTreeSet<String>> {
        let path = self.output.join(MANIFEST);
        let Some(text) = files::read(&path)? else { return Ok(BTreeSet::new()) };
        let mut manifest: Manifest =
            serde_json::from_slice(&text).with_context(|| format!("{} is damaged; remove it", path.display()))?;
        ensure!(manifest.version <= MANIFEST_VERSION, "{} is from a later apilens", path.display());
        manifest.files.retain(|name| Path::new(name).components().all(|step| matches!(step, Component::Normal(_))));
        Ok(manifest.files)
    }

    fn write_manifest(&self, files: BTreeSet<String>) -> Result<()> {
        let manifest = Manifest { version: MANIFEST_VERSION, files };
        files::replace(&self.output.join(MANIFEST), &serde_json::to_vec_pretty(&manifest)?)
    }

    /// An unchanged file keeps its date, which spares uploads. A page can be made again, so none waits for the disk.
    fn write(&self, name: &str, content: &[u8]) -> Result<()> {
        let path = self.output.join(name);
        if std::fs::read(&path).is_ok_and(|present| present == content) {
            return Ok(());
        }
        path.parent().map(fs_err::create_dir_all).transpose()?;
        Ok(fs_err::write(path, content)?)
    }
}
