//! `hook run`: the document that belongs to what is about to be committed.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use apilens_extract::Error;
use serde_json::Value;

use super::extract::{check_output, parse, render};
use super::git::Repository;
use super::hook::{self, Job};
use super::{merge, skills};
use crate::app::{Outcome, files};

/// The endings of manifests and of other data that extraction reads.
const DATA_ENDINGS: [&str; 4] = [".json", ".jsonc", ".yaml", ".yml"];

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    job: hook::Args,
    /// Run as the pre-merge-commit hook, whose work `hook finish-merge` puts in the commit
    #[arg(long)]
    merging: bool,
}

impl Args {
    pub async fn run(self) -> Outcome {
        let job = self.job.locate()?;
        // One hook serves every branch, and some do not have this project.
        if !job.repository.staged(&job.source)?.is_empty() {
            let copy = tempfile::tempdir()?;
            regenerate(&job, copy.path())?;
            // The commit is right without it, and `skill --check` says what is left to do.
            if let Err(error) = skills::refresh(&job, copy.path()).await {
                tracing::warn!("{error:#}");
            }
        }
        if self.merging {
            merge::note_what_is_staged(&job.repository)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Leaves the staged source and its document in the empty folder `copy`.
fn regenerate(Job { repository, source, output, prefix }: &Job, copy: &Path) -> Result<()> {
    // This marks the top, above which extraction looks for nothing.
    fs_err::create_dir(copy.join(".git"))?;
    // From the whole repository, since imports may lead anywhere.
    repository.check_out(copy, &|path| {
        DATA_ENDINGS.iter().any(|ending| path.ends_with(ending)) || apilens_extract::is_source(&copy.join(path))
    })?;

    let refusal = format!("cannot update {output} from the staged {source} (`git commit --no-verify` skips this)");
    let extraction = apilens_extract::extract_under(&copy.join(source), prefix.as_deref());
    let syntax_errors = match &extraction {
        Ok(extraction) => &extraction.syntax_errors[..],
        Err(Error::NoRoutes { syntax_errors, .. }) => syntax_errors,
        Err(_) => &[],
    };
    let syntax_errors: String = syntax_errors.iter().map(|error| format!("{error}\n")).collect();
    ensure!(syntax_errors.is_empty(), "{syntax_errors}{refusal}");
    // The user knows the source by its own path, and not by that of the copy.
    let in_own_terms = |error: String| error.replace(&copy.join("").display().to_string(), "");
    let extraction = extraction.map_err(|error| anyhow!("{refusal}: {}", in_own_terms(error.to_string())))?;

    let staged = staged_content(repository, output)?;
    let earlier = staged.as_deref().and_then(parse);
    check_output(&copy.join(output), earlier.as_ref(), &extraction)?;
    if earlier.as_ref() == Some(&extraction.document) {
        return Ok(());
    }
    let text = render(&extraction.document);
    repository.stage(output, text.as_bytes())?;
    tracing::info!("apilens: staged {output}. {}", extraction.coverage);
    files::replace(&copy.join(output), text.as_bytes())?;
    update_working_copy(&repository.top.join(output), staged.as_deref(), &extraction.document)?;
    // Until Git has looked at the file, `git merge --abort` takes it for changed.
    repository.line(&["--literal-pathspecs", "add", "--refresh", "--", output]).map(drop)
}

fn staged_content(repository: &Repository, path: &str) -> Result<Option<Vec<u8>>> {
    repository.staged(path)?.pop().map(|file| repository.run(&["cat-file", "blob", &file.object], b"")).transpose()
}

/// Brings the file itself up to date, unless it holds something that Git does not have.
fn update_working_copy(file: &Path, staged: Option<&[u8]>, document: &Value) -> Result<()> {
    let content = files::read(file)?;
    let working = content.as_deref().and_then(parse);
    if content.is_none() || content.as_deref() == staged || working.is_some() && working == staged.and_then(parse) {
        files::replace(file, render(document).as_bytes())?;
    } else if working.as_ref() != Some(document) {
        tracing::warn!("{} has unstaged changes, so only its staged version was updated", file.display());
    }
    Ok(())
}
