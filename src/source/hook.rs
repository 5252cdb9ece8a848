//! `hook install`: one line at the top of each hook, where no `exit` or `exec` can come before it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::git::Repository;
use crate::app::{Outcome, files, program, usage};
use crate::shell::shell_word;

/// Ends the name of a hook that cannot take a line of shell. It stays in its folder, and so finds what is beside it.
const EARLIER: &str = "-before-apilens";
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];
const EMPTY_HOOK: &str = "#!/bin/sh\n";

#[derive(clap::Args)]
pub struct Args {
    /// A project's folder, or the file that creates or serves its app
    source: PathBuf,
    /// The document, in the same repository
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// What every path begins with, where the source leaves that open
    #[arg(long, value_name = "PATH")]
    prefix: Option<String>,
}

/// A source and its document, as paths from the top of their repository, where Git runs hooks.
pub struct Job {
    pub repository: Repository,
    pub source: String,
    pub output: String,
    pub prefix: Option<String>,
}

impl Args {
    pub fn locate(&self) -> Result<Job> {
        if let Some(prefix) = self.prefix.as_ref().filter(|prefix| prefix.contains(char::is_control)) {
            return Err(usage(format!("a hook cannot name {prefix:?}")));
        }
        let (source, output) = (files::resolve(&self.source)?, files::resolve(&self.output)?);
        let repository = Repository::around(source.ancestors().find(|folder| folder.is_dir()).unwrap_or(&source))?;
        let inside = |path: &Path| match files::below(&repository.top, path) {
            Some(relative) if !relative.contains(char::is_control) => Ok(relative),
            Some(relative) => Err(usage(format!("a hook cannot name {relative:?}"))),
            None => Err(usage(format!("{} is outside the repository {}", path.display(), repository.top.display()))),
        };
        Ok(Job { source: inside(&source)?, output: inside(&output)?, prefix: self.prefix.clone(), repository })
    }
}

pub fn install(job: &Job) -> Outcome {
    let Job { repository, source, output, prefix } = job;
    // A hook that cannot succeed would stop every commit.
    let extraction = apilens_extract::extract_under(&repository.top.join(source), prefix.as_deref())?;
    let document = repository.top.join(output);
    let earlier = std::fs::read(&document).ok().and_then(|earlier| super::extract::parse(&earlier));
    super::extract::check_output(&document, earlier.as_ref(), &extraction)?;
    if repository.line(&["check-ignore", "--", output]).is_ok() {
        return Err(usage(format!("Git ignores {output}, so the hook could not stage it")));
    }

    program::keep()?;
    let prefix = prefix.as_ref().map(|prefix| format!(" --prefix={}", shell_word(prefix))).unwrap_or_default();
    let places = format!("--output={}{prefix} -- {}", shell_word(output), shell_word(source));
    let keeps_fresh = format!("keeps {} fresh", shell_word(output));
    let steps = [
        ("pre-commit", format!("run {places}"), &*keeps_fresh),
        ("pre-merge-commit", format!("run --merging {places}"), &keeps_fresh),
        ("post-merge", "finish-merge".into(), "puts what it staged in the merge"),
    ];
    for (name, arguments, purpose) in steps {
        let hook = Hook::of(repository, name)?;
        let (command, label) = step(repository, &hook.file, &arguments, purpose)?;
        match hook.add(&command, &label)? {
            true => tracing::info!("{} now {purpose}.", hook.file.display()),
            false => tracing::info!("{} {purpose} already.", hook.file.display()),
        }
    }
    Ok(ExitCode::SUCCESS)
}

struct Hook {
    name: &'static str,
    file: PathBuf,
    /// Husky 9 hands the file to `sh`, whatever its mode and first line say.
    is_run_by_husky: bool,
}

impl Hook {
    fn of(repository: &Repository, name: &'static str) -> Result<Self> {
        let mut folder = files::resolve(&repository.place(&["--git-path", "hooks"])?)?;
        // Husky generates the hooks in `_`, each of which runs the user's one in the folder above.
        let is_run_by_husky = folder.ends_with(".husky/_") || folder.ends_with("_") && folder.join("h").is_file();
        if is_run_by_husky {
            folder.pop();
        }
        Ok(Self { name, file: folder.join(name), is_run_by_husky })
    }

    /// Whether the step was not there as it should be.
    fn add(&self, command: &str, label: &str) -> Result<bool> {
        let before = self.script()?;
        let after = with_step(&before, command, label);
        if after != before {
            files::replace(&self.file, after.as_bytes())?;
            if !self.is_run_by_husky {
                make_executable(&self.file)?;
            }
        }
        Ok(after != before)
    }

    /// The shell script to add to. A hook that is no such thing, or is switched off, moves aside for one that runs it.
    fn script(&self) -> Result<String> {
        let Some(content) = files::read(&self.file)? else {
            return Ok(if self.is_run_by_husky { String::new() } else { EMPTY_HOOK.into() });
        };
        if self.is_run_by_husky {
            return String::from_utf8(content).with_context(|| format!("cannot add to {}", self.file.display()));
        }
        if let Some(script) = String::from_utf8(content).ok().filter(|it| is_shell(it) && is_executable(&self.file)) {
            return Ok(script);
        }
        let aside = self.file.with_file_name(format!("{}{EARLIER}", self.name));
        ensure!(
            aside.symlink_metadata().is_err(),
            "{} cannot move aside, because {} exists; remove the one that is out of date",
            self.file.display(),
            aside.display()
        );
        fs_err::rename(&self.file, &aside)?;
        tracing::info!("The earlier hook is now {}, and runs next if it is executable.", aside.display());
        let earlier = format!("earlier=\"$(dirname -- \"$0\")/{}{EARLIER}\"", self.name);
        Ok(format!("{EMPTY_HOOK}{earlier}\nif [ -x \"$earlier\" ]; then exec \"$earlier\" \"$@\"; fi\n"))
    }
}

/// The command that the hook gets, and the comment by which it is found again.
fn step(repository: &Repository, hook: &Path, arguments: &str, purpose: &str) -> Result<(String, String)> {
    let git_folder = repository.place(&["--git-common-dir"])?;
    let is_private = hook.starts_with(files::resolve(&git_folder)?);
    let is_committed = !is_private && hook.starts_with(&repository.top);
    let program = match program::command(is_committed)? {
        name if !Path::new(&name).is_absolute() => name,
        // The path serves editors, which run hooks with a bare PATH. The name serves other machines.
        path => {
            format!("\"$(command -v {} || echo apilens)\"", shell_word(&path.replace(std::path::MAIN_SEPARATOR, "/")))
        }
    };
    let command = format!("{program} hook {arguments} || exit");
    let label = format!(" # apilens {purpose}");
    if is_private || is_committed {
        return Ok((command, label));
    }
    // Other repositories may share this folder of hooks.
    let ours = shell_word(&files::text(git_folder)?);
    Ok((
        format!("if [ \"$(git rev-parse --git-common-dir)\" -ef {ours} ]; then {command}; fi"),
        format!("{label} in {ours}"),
    ))
}

fn with_step(script: &str, command: &str, label: &str) -> String {
    let step = format!("{command}{label}\n");
    let mut lines: Vec<_> = script.split_inclusive('\n').collect();
    if let Some(earlier) = lines.iter_mut().find(|line| line.trim_end().ends_with(label)) {
        *earlier = &step;
        return lines.concat();
    }
    // Husky 8's own line starts the script afresh, so what stands above it would run twice.
    let husky = lines.iter().position(|line| line.starts_with(". ") && line.contains("/husky.sh"));
    let (head, rest) = lines.split_at(husky.map_or(script.starts_with("#!").into(), |husky| husky + 1));
    let line_break = if head.last().is_some_and(|line| !line.ends_with('\n')) { "\n" } else { "" };
    [&head.concat(), line_break, &step, &rest.concat()].concat()
}

/// Git gives text with no `#!` line to `sh`.
fn is_shell(script: &str) -> bool {
    let Some(interpreter) = script.lines().next().and_then(|first| first.strip_prefix("#!")) else {
        return !script.contains('\0');
    };
    interpreter.split([' ', '\t', '/']).any(|word| SHELLS.contains(&word))
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 != 0)
}

#[cfg(unix)]
fn make_executable(file: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = fs_err::metadata(file)?.permissions().mode();
    // For whoever may read it.
    fs_err::set_permissions(file, PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))
}

/// Git for Windows runs any hook that exists.
#[cfg(windows)]
fn is_executable(_: &Path) -> bool {
    true
}

#[cfg(windows)]
fn make_executable(_: &Path) -> std::io::Result<()> {
    Ok(())
}
