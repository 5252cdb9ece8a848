//! `hook run`: the document that belongs to what is about to be committed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::Value;

use super::extract::{check_output, ensure_whole, parse, render};
use super::git::Repository;
use super::hook::Job;
use crate::app::{Outcome, files};

const FILE_MODE: &str = "100644";
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";
/// The endings of manifests and of other data that extraction reads.
const DATA_ENDINGS: [&str; 3] = [".json", ".jsonc", "pnpm-workspace.yaml"];

pub fn regenerate(Job { repository, source, output }: &Job) -> Outcome {
    // One hook serves every branch, and some do not have this project.
    if repository.staged(source)?.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    let copy = tempfile::tempdir()?;
    // This marks the top, above which extraction looks for nothing.
    fs_err::create_dir(copy.path().join(".git"))?;
    check_out(repository, copy.path())?;

    let refusal = || format!("cannot update {output} from the staged {source} (`git commit --no-verify` skips this)");
    let extraction = apilens_extract::extract(&copy.path().join(source)).with_context(refusal)?;
    ensure_whole(&extraction, output).with_context(refusal)?;
    let staged = staged_content(repository, output)?;
    let earlier = staged.as_deref().and_then(parse);
    check_output(&copy.path().join(output), earlier.as_ref(), &extraction)?;
    if earlier.as_ref() == Some(&extraction.document) {
        return Ok(ExitCode::SUCCESS);
    }

    let text = render(&extraction.document);
    if let Some(index) = index_after_partial_commit(repository)? {
        stage(&repository.with_index(index), output, &text)?;
    }
    stage(repository, output, &text)?;
    tracing::info!("apilens: staged {output}. {}", extraction.coverage);
    update_working_copy(&repository.top.join(output), staged.as_deref(), &extraction.document)?;
    Ok(ExitCode::SUCCESS)
}

/// Copies the staged files that extraction could read, from the whole repository since imports may lead anywhere.
fn check_out(repository: &Repository, folder: &Path) -> Result<()> {
    let mut wanted = String::new();
    for file in repository.staged(".")? {
        if file.mode == SUBMODULE_MODE {
            repository.submodule(&file.path).iter().try_for_each(|inner| check_out(inner, &folder.join(&file.path)))?;
        } else if file.mode == LINK_MODE
            || DATA_ENDINGS.iter().any(|ending| file.path.ends_with(ending))
            || apilens_extract::is_source(&folder.join(&file.path))
        {
            wanted.extend([&file.path, "\0"]);
        }
    }
    let mut prefix = OsString::from("--prefix=");
    prefix.extend([folder.as_os_str(), "/".as_ref()]);
    let mut arguments = ["checkout-index", "--ignore-skip-worktree-bits", "-z", "--stdin"].map(OsString::from).to_vec();
    arguments.push(prefix);
    repository.run(&arguments, wanted.as_bytes()).map(drop)
}

fn staged_content(repository: &Repository, path: &str) -> Result<Option<Vec<u8>>> {
    repository.staged(path)?.pop().map(|file| repository.run(&["cat-file", "blob", &file.object], b"")).transpose()
}

/// Puts `text` in the index, with no detour through the working tree.
fn stage(repository: &Repository, path: &str, text: &str) -> Result<()> {
    let object = repository.run(&["hash-object", "-w", "--stdin", "--path", path], text.as_bytes())?;
    let object = String::from_utf8(object)?;
    repository.line(&["update-index", "--add", "--cacheinfo", FILE_MODE, object.trim(), path]).map(drop)
}

/// `git commit FILE` gives hooks a throwaway index, while the next real one waits as `index.lock`. Unless that gets
/// the document too, the commit would leave a staged change that undoes it.
fn index_after_partial_commit(repository: &Repository) -> Result<Option<PathBuf>> {
    let current = repository.place(&["--git-path", "index"])?;
    let is_throwaway = current.file_name().is_some_and(|name| name.to_string_lossy().starts_with("next-index-"));
    Ok(Some(current.with_file_name("index.lock")).filter(|waiting| is_throwaway && waiting.is_file()))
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
