//! Git's own commands, which know every layout of a repository and of its index.

use std::ffi::{OsStr, OsString};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::app::files;

pub const FILE_MODE: &str = "100644";
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";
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
        Ok(Self { top: files::resolve(Path::new(&start.line(&["rev-parse", "--show-toplevel"])?))?, ..start })
    }

    /// The submodule at `path`, if it is checked out.
    fn submodule(&self, path: &str) -> Option<Self> {
        Some(Self { top: self.top.join(path), index: Index::OfSubmodule }).filter(|it| it.top.join(".git").exists())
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

    /// Copies the staged links and the wanted files into `folder`, with those of submodules.
    pub fn check_out(&self, folder: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<()> {
        let mut wanted = String::new();
        for file in self.staged(".")? {
            let place = folder.join(&file.path);
            if file.mode == SUBMODULE_MODE {
                self.submodule(&file.path).iter().try_for_each(|inner| inner.check_out(&place, is_wanted))?;
            } else if (file.mode == LINK_MODE || is_wanted(&file.path)) && place.symlink_metadata().is_err() {
                wanted.extend([&file.path, "\0"]);
            }
        }
        let mut prefix = OsString::from("--prefix=");
        prefix.extend([folder.as_os_str(), "/".as_ref()]);
        let arguments = ["checkout-index", "--ignore-skip-worktree-bits", "-z", "--stdin"].map(OsString::from);
        self.run(&[&arguments[..], &[prefix]].concat(), wanted.as_bytes()).map(drop)
    }

    /// Puts `content` in the index, with no detour through the working tree.
    pub fn stage(&self, path: &str, content: &[u8]) -> Result<()> {
        let object = String::from_utf8(self.run(&["hash-object", "-w", "--stdin", "--path", path], content)?)?;
        self.after_partial_commit()?.iter().chain([self]).try_for_each(|repository| {
            repository.line(&["update-index", "--add", "--cacheinfo", FILE_MODE, object.trim(), path]).map(drop)
        })
    }

    /// `git commit FILE` gives hooks a throwaway index, while the next real one waits as `index.lock`. Unless that gets
    /// a file too, the commit would leave a staged change that undoes it.
    fn after_partial_commit(&self) -> Result<Option<Self>> {
        let current = self.place(&["--git-path", "index"])?;
        let is_throwaway = current.file_name().is_some_and(|name| name.to_string_lossy().starts_with("next-index-"));
        let waiting = Some(current.with_file_name("index.lock")).filter(|waiting| is_throwaway && waiting.is_file());
        Ok(waiting.map(|file| Self { top: self.top.clone(), index: Index::File(file) }))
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
