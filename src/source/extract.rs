//! `extract`.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use apilens_extract::Extraction;
use apilens_recording::Conversion;
use serde_json::{Value, json};

use super::recording;
use crate::app::units::counted;
use crate::app::{Outcome, files, print, print_json, usage};

#[derive(clap::Args)]
pub struct Args {
    /// A project's folder, the file that serves its app, or the file or URL of a Postman collection or a HAR
    source: PathBuf,
    /// What every path begins with, where the source does not decide it
    #[arg(long, value_name = "PATH")]
    prefix: Option<String>,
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
    pub async fn run(self) -> Outcome {
        match recording::convert(&self.source).await? {
            Some(_) if self.prefix.is_some() => {
                Err(usage("--prefix is for source code; a recording has its whole paths"))
            }
            Some(conversion) => self.recording(conversion),
            None => self.project(),
        }
    }

    fn recording(&self, Conversion { document, gaps, requests, operations }: Conversion) -> Outcome {
        gaps.iter().for_each(|gap| tracing::warn!("{gap}"));
        let counts = [(operations, "operation"), (requests, "request"), (gaps.len(), "gap")];
        let [found, recorded, missing] = counts.map(|(count, noun)| counted(count, noun));
        tracing::info!("{found} inferred from {recorded}; {missing}");
        let Some(output) = &self.output else { return print(render(&document)) };

        let earlier = if output.is_file() { files::read(output)? } else { None };
        let is_document = earlier.as_deref().and_then(parse).is_some_and(|earlier| !earlier["openapi"].is_null());
        recording::check_output(output, is_document)?;
        let coverage = json!({"routes": operations, "requests": requests, "gaps": gaps.len()});
        let gaps: Vec<_> = gaps.iter().map(|reason| json!({"reason": reason})).collect();
        self.write(output, earlier.as_deref(), &document, json!({"coverage": coverage, "gaps": gaps}))
    }

    fn project(&self) -> Outcome {
        // The process ends with this command, and freeing a large document takes a twentieth of its time.
        let extraction = ManuallyDrop::new(apilens_extract::extract_under(&self.source, self.prefix.as_deref())?);
        extraction.gaps.iter().for_each(|gap| tracing::warn!("{gap}"));
        tracing::info!("{}", extraction.coverage);
        let Some(output) = &self.output else {
            warn_if_partial(&extraction);
            return print(render(&extraction.document));
        };

        let earlier = if output.is_file() { files::read(output)? } else { None };
        check_output(output, earlier.as_deref().and_then(parse).as_ref(), &extraction)?;
        match earlier {
            Some(_) => ensure_whole(&extraction, &output.display().to_string())?,
            None => warn_if_partial(&extraction),
        }
        let report = json!({"coverage": extraction.coverage, "gaps": extraction.gaps});
        self.write(output, earlier.as_deref(), &extraction.document, report)
    }

    /// Writes or checks `output`, and reports on it.
    fn write(&self, output: &Path, earlier: Option<&[u8]>, document: &Value, mut report: Value) -> Outcome {
        let changes = match earlier.map(parse) {
            Some(Some(earlier)) => apilens_extract::changes(&earlier, document),
            Some(None) => vec![format!("{} is not a document", output.display())],
            None => vec![format!("{} does not exist", output.display())],
        };

        if changes.is_empty() {
            tracing::info!("{} is up to date.", output.display());
        } else if !self.check {
            files::replace(output, render(document).as_bytes())?;
            tracing::info!("Wrote {}.", output.display());
        }
        let is_stale = self.check && !changes.is_empty();
        if self.json {
            report["changes"] = changes.into();
            print_json(&report)?;
        } else if is_stale {
            print(changes.join("\n"))?;
        }
        ensure!(!is_stale, "{} is out of date; run this again without --check", output.display());
        Ok(ExitCode::SUCCESS)
    }
}

pub fn render(document: &Value) -> String {
    // This is faster than `Display`, and a value always serialises.
    serde_json::to_string_pretty(document).unwrap_or_default() + "\n"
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
fn ensure_whole(extraction: &Extraction, output: &str) -> Result<()> {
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
