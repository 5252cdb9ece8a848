//! `extract`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use apilens_extract::Extraction;
use serde_json::{Value, json};

use crate::app::{Outcome, files, print, print_json, usage};

#[derive(clap::Args)]
pub struct Args {
    /// A project's folder, or the file that creates or serves its Hono app
    source: PathBuf,
    /// Write the document to this file [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write nothing; if FILE is out of date, list what changed and exit with 1
    #[arg(long, requires = "output")]
    check: bool,
    /// Print the gaps, the coverage and the changes as JSON
    #[arg(long, requires = "output")]
    json: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let extraction = apilens_extract::extract(&self.source)?;
        extraction.gaps.iter().for_each(|gap| tracing::warn!("{gap}"));
        tracing::info!("{}", extraction.coverage);
        let Some(output) = &self.output else {
            warn_if_partial(&extraction);
            return print(render(&extraction.document));
        };

        let earlier = if output.is_file() { files::read(output)? } else { None };
        let document = earlier.as_deref().and_then(parse);
        check_output(output, document.as_ref(), &extraction)?;
        match earlier {
            Some(_) => ensure_whole(&extraction, &output.display().to_string())?,
            None => warn_if_partial(&extraction),
        }
        let changes = match (&document, earlier) {
            (Some(document), _) => apilens_extract::changes(document, &extraction.document),
            (None, Some(_)) => vec![format!("{} is not a document", output.display())],
            (None, None) => vec![format!("{} does not exist", output.display())],
        };

        if changes.is_empty() {
            tracing::info!("{} is up to date.", output.display());
        } else if !self.check {
            files::replace(output, render(&extraction.document).as_bytes())?;
            tracing::info!("Wrote {}.", output.display());
        }
        let is_stale = self.check && !changes.is_empty();
        if self.json {
            print_json(&json!({"coverage": extraction.coverage, "gaps": extraction.gaps, "changes": changes}))?;
        } else if is_stale {
            print(changes.join("\n"))?;
        }
        ensure!(!is_stale, "{} is out of date; run this again without --check", output.display());
        Ok(ExitCode::SUCCESS)
    }
}

pub fn render(document: &Value) -> String {
    format!("{document:#}\n")
}

/// Documents are compared as values, so that a formatter or another line break makes no difference.
pub fn parse(document: &[u8]) -> Option<Value> {
    apilens_spec::parse(String::from_utf8_lossy(document).into(), apilens_spec::Limits::default()).ok()
}

/// Refuses to write over the project's own files. A project may well import its document, though.
pub fn check_output(output: &Path, earlier: Option<&Value>, extraction: &Extraction) -> Result<()> {
    let name = output.file_name().unwrap_or(output.as_os_str()).display();
    let refuse = |what: &str| Err(usage(format!("{name} is {what}; name a file such as openapi.json")));
    let is_document = earlier.is_some_and(|earlier| !earlier["openapi"].is_null());
    let is_input = || output.canonicalize().is_ok_and(|output| extraction.files.contains(&output));
    if apilens_extract::is_source(output) || earlier.is_some() && !is_document && is_input() {
        return refuse("a folder or part of the source");
    }
    // A document that a merge has left in pieces is still replaced.
    if !is_document && files::holds_another_kind(output, &["json", "yaml", "yml"]) {
        return refuse("another kind of file");
    }
    Ok(())
}

/// Routes in a file that does not parse would vanish from the document.
pub fn ensure_whole(extraction: &Extraction, output: &str) -> Result<()> {
    if extraction.syntax_errors.is_empty() {
        return Ok(());
    }
    let errors: String = extraction.syntax_errors.iter().map(|error| format!("\n{error}")).collect();
    bail!("{output} was left as it is, because some source cannot be read:{errors}")
}

fn warn_if_partial(extraction: &Extraction) {
    if let Some(first) = extraction.syntax_errors.first() {
        tracing::warn!("routes may be missing, because some source cannot be read, such as {}", first.file);
    }
}
