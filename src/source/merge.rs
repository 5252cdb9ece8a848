//! Gets what the hook staged into the commit of a clean merge.
//!
//! Git fixes that commit's tree before it runs `pre-merge-commit`. So that hook leaves a note of what it staged, and
//! `post-merge` makes the commit again with it. A fast-forward leaves no note, so no one else's commit is touched.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::git::Repository;
use crate::app::{Outcome, files};

fn note(repository: &Repository) -> Result<PathBuf> {
    repository.place(&["--git-path", "apilens-merge"])
}

/// The commit that a merge starts from, and the tree that it should have.
fn state(repository: &Repository, start: &str) -> Result<String> {
    Ok(format!("{} {}", repository.line(&["rev-parse", start])?, repository.line(&["write-tree"])?))
}

pub fn note_what_is_staged(repository: &Repository) -> Result<()> {
    files::replace(&note(repository)?, state(repository, "HEAD")?.as_bytes())
}

pub fn finish(repository: &Repository) -> Outcome {
    let note = note(repository)?;
    let Some(noted) = files::read(&note)? else { return Ok(ExitCode::SUCCESS) };
    fs_err::remove_file(note)?;
    // The note may be that of a merge that was given up.
    if !state(repository, "HEAD^1").is_ok_and(|state| state.as_bytes() == noted) {
        return Ok(ExitCode::SUCCESS);
    }
    let tree = repository.line(&["write-tree"])?;
    if tree != repository.line(&["rev-parse", "HEAD^{tree}"])? {
        let amended = with_tree(repository, &tree).context("the document is staged; run `git commit --amend`")?;
        repository.line(&["update-ref", "-m", "apilens: keep the document fresh", "HEAD", amended.trim()])?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The last commit with another tree. `git commit --amend` refuses to run while a merge does.
fn with_tree(repository: &Repository, tree: &str) -> Result<String> {
    let commit = repository.run(&["cat-file", "commit", "HEAD"], b"")?;
    let lines: Vec<_> = commit.split_inclusive(|byte| *byte == b'\n').collect();
    let (headers, message) = lines.split_at(lines.iter().position(|line| *line == b"\n").unwrap_or(lines.len()));
    let amended = if headers.iter().any(|header| header.starts_with(b"gpgsig")) {
        let parents = repository.line(&["rev-parse", "HEAD^@"])?;
        let parents = parents.lines().flat_map(|parent| ["-p", parent]);
        let arguments: Vec<_> = ["commit-tree", "--gpg-sign", tree].into_iter().chain(parents).collect();
        repository.run(&arguments, &message.get(1..).unwrap_or_default().concat())?
    } else {
        let content = [format!("tree {tree}\n").as_bytes(), &lines.get(1..).unwrap_or_default().concat()].concat();
        repository.run(&["hash-object", "-t", "commit", "-w", "--stdin"], &content)?
    };
    Ok(String::from_utf8(amended)?)
}
