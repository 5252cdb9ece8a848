//! Git's own commands, which know every layout of a repository and of its index.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// What Git tells a hook about the repository, which is wrong for any other.
const REPOSITORY_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"];

#[derive(Clone)]
pub struct Repository {
    /// The top of the working tree.
    pub top: PathBuf,
    index: Index,
}

#[derive(Clone)]
enum Index {
    /// That of the commit being made, or outside a hook the usual one.
    Inherited,
    File(PathBuf),
    OfSubmodule,
}

/// A file in the index.
pub struct Staged {
    pub mode: String,
    pub object: String,
    pub path: String,
}

impl Repository {
    /// The repository that holds `folder`.
    pub fn around(folder: &Path) -> Result<Self> {
        // Inside a hook, Git's variables hold only for the folder that the hook starts in.
        let is_in_hook = REPOSITORY_VARIABLES.iter().any(|name| std::env::var_os(name).is_some());
        let start = Self { top: if is_in_hook { ".".into() } else { folder.into() }, index: Index::Inherited };
        Ok(Self { top: fs_err::canonicalize(start.line(&["rev-parse", "--show-toplevel"])?)?, ..start })
    }

    /// The submodule at `path`, if it is checked out.
    pub fn submodule(&self, path: &str) -> Option<Self> {
        Some(Self { top: self.top.join(path), index: Index::OfSubmodule }).filter(|it| it.top.join(".git").exists())
    }

    pub fn with_index(&self, file: PathBuf) -> Self {
        Self { top: self.top.clone(), index: Index::File(file) }
    }

    /// A place that `git rev-parse` names.
    pub fn place(&self, question: &[&str]) -> Result<PathBuf> {
        Ok(self.line(&[&["rev-parse", "--path-format=absolute"], question].concat())?.into())
    }

    /// The staged files at or under `path`.
    pub fn staged(&self, path: &str) -> Result<Vec<Staged>> {
        let listing = self.run(&["--literal-pathspecs", "ls-files", "--stage", "-z", "--", path], b"")?;
        let records = listing.split(|byte| *byte == 0).filter_map(|record| {
            let (facts, path) = str::from_utf8(record).ok()?.split_once('\t')?;
            let mut facts = facts.split(' ');
            Some(Staged { mode: facts.next()?.into(), object: facts.next()?.into(), path: path.into() })
        });
        Ok(records.collect())
    }

    pub fn line(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8(self.run(arguments, b"")?)?.trim_end_matches('\n').into())
    }

    /// A command's output.
    pub fn run(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>> {
        // A file cannot fill up and block as a pipe can.
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input)?;
        stdin.rewind()?;
        let mut git = Command::new("git");
        git.args(arguments).current_dir(&self.top).stdin(stdin);
        match &self.index {
            Index::Inherited => &mut git,
            Index::File(file) => git.env("GIT_INDEX_FILE", file),
            Index::OfSubmodule => REPOSITORY_VARIABLES.iter().fold(&mut git, Command::env_remove),
        };
        let output = git.output().context("cannot run git")?;
        ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(output.stdout)
    }
}
