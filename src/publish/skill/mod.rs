//! `skill`: tells the coding agents in a repository about an API, by every route that they arrive on.

mod invocation;
mod pointer;
mod recipe;
mod wording;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use serde::Serialize;

use super::site::Contents;
use super::text::hyphenated;
use crate::app::given::GivenSource;
use crate::app::{Outcome, files, print, print_json, usage};
use invocation::{Invocation, relative};
pub use recipe::Recipe;
use wording::Skill;

/// Codex, Gemini CLI and Cursor read the first, and Claude Code the second.
pub const FOLDERS: [&str; 2] = [".agents/skills", ".claude/skills"];
const AGENTS: &str = "AGENTS.md";
const CLAUDE: &str = "CLAUDE.md";
/// A pointer would break such a file.
const DATA_ENDINGS: [&str; 5] = ["json", "jsonc", "yaml", "yml", "toml"];

#[derive(clap::Args)]
pub struct Args {
    /// The skill's name [default: from the API's title]
    #[arg(long, value_parser = skill_name)]
    name: Option<String>,
    /// Also keep a pointer in this file, such as a runbook (repeatable; remembered)
    #[arg(long, value_name = "FILE")]
    pointer: Vec<PathBuf>,
    /// Write nothing, and fail if the skill is stale or nothing points to it
    #[arg(long)]
    check: bool,
    /// Print each file's state as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: GivenSource,
}

/// What a run would write.
struct Plan {
    name: String,
    command: String,
    changes: Vec<Change>,
}

/// A file as it is, and as it should be.
struct Change {
    path: String,
    present: Option<Vec<u8>>,
    wanted: Vec<u8>,
    /// A pointer file that a repository may do without, as long as another is there.
    is_optional: bool,
}

#[derive(Serialize)]
struct FileState<'a> {
    path: &'a str,
    state: &'static str,
}

impl Args {
    pub async fn run(self) -> Outcome {
        let plan = self.plan().await?;
        if self.check { self.check(&plan) } else { self.write(&plan.changes) }
    }

    async fn plan(&self) -> Result<Plan> {
        let contents = Contents::new(self.source.parsed.open().await?.registry());
        let invocation = Invocation::new(&self.source, &contents.registry);
        let name = self.name.clone().unwrap_or_else(|| usual_name(&contents, &invocation.source));
        let skill_files = FOLDERS.map(|folder| format!("{folder}/{name}/SKILL.md"));
        let pointers = self.pointers(&name, &skill_files, &invocation)?;
        let skill = Skill::new(&contents, &invocation, &name, &format!("{}/{name}", FOLDERS[0]), &pointers)?;

        let own = skill_files.iter().map(|path| (path.clone(), skill.text())).chain(skill.documents());
        let mut changes = own.map(|(path, text)| Change::whole(path, text)).collect::<Result<Vec<_>>>()?;
        let block = skill.pointer(&skill_files[0]);
        for path in [AGENTS, CLAUDE].into_iter().chain(pointers.iter().map(String::as_str)) {
            let present = files::read(Path::new(path))?;
            // Claude Code reads AGENTS.md only while there is no CLAUDE.md, so a new one must keep that so.
            let start = if path == CLAUDE { format!("@{AGENTS}\n") } else { String::new() };
            let wanted = pointer::place(present.as_deref().unwrap_or(start.as_bytes()), &name, &block);
            let wanted = wanted.with_context(|| format!("{path} was left as it is"))?;
            changes.push(Change { path: path.into(), present, wanted, is_optional: [AGENTS, CLAUDE].contains(&path) });
        }
        Ok(Plan { command: skill.command(), name, changes })
    }

    /// The files named now, and those named earlier that still hold their pointer.
    fn pointers(&self, name: &str, skill_files: &[String], invocation: &Invocation) -> Result<Vec<String>> {
        let mut pointers: IndexSet<_> = self.pointer.iter().map(|path| relative(path)).collect();
        let is_no_page = |path: &&String| {
            **path == invocation.source
                || skill_files.contains(path)
                || files::has_ending(Path::new(path), &DATA_ENDINGS)
        };
        if let Some(own) = pointers.iter().find(is_no_page) {
            return Err(usage(format!("--pointer names a page for agents to read, which {own} is not")));
        }
        for path in skill_files {
            let Some(text) = files::read(Path::new(path))? else { continue };
            let record = wording::record(&String::from_utf8_lossy(&text));
            let record = record.with_context(|| format!("{path} was not written by apilens; choose another --name"))?;
            ensure!(
                record.source == invocation.source || self.name.is_some(),
                "{path} is the skill for {}; pass --name {name} to replace it, or another name",
                record.source
            );
            let still_points = |path: &String| std::fs::read(path).is_ok_and(|text| pointer::is_in(&text, name));
            pointers.extend(record.pointers.into_iter().filter(still_points));
        }
        pointers.retain(|path| path != AGENTS && path != CLAUDE);
        Ok(pointers.sorted_by(Ord::cmp).collect())
    }

    fn check(&self, Plan { name, command, changes }: &Plan) -> Outcome {
        let has_pointer =
            changes.iter().any(|change| change.present.as_ref().is_some_and(|text| pointer::is_in(text, name)));
        let state = |change: &Change| match &change.present {
            None if change.is_optional && has_pointer => "absent",
            None => "missing",
            Some(_) if change.is_current() => "current",
            Some(_) => "stale",
        };
        let lines: Vec<_> =
            changes.iter().map(|change| FileState { path: &change.path, state: state(change) }).collect();
        self.show(&lines)?;
        let faulty: Vec<_> = lines.iter().filter(|line| ["missing", "stale"].contains(&line.state)).collect();
        let fault = if has_pointer { "the skill or a pointer is stale" } else { "nothing points to the skill" };
        ensure!(faulty.is_empty(), "{fault}; with the options that it was made with, run: {command}");
        Ok(ExitCode::SUCCESS)
    }

    fn write(&self, changes: &[Change]) -> Outcome {
        let mut lines = vec![];
        for change in changes {
            if !change.is_current() {
                files::replace(Path::new(&change.path), &change.wanted)?;
            }
            lines
                .push(FileState { path: &change.path, state: if change.is_current() { "current" } else { "written" } });
        }
        self.show(&lines)
    }

    fn show(&self, lines: &[FileState]) -> Outcome {
        if self.json {
            return print_json(&lines);
        }
        print(lines.iter().map(|FileState { path, state }| format!("{state:<8} {path}\n")).collect::<String>())
    }
}

impl Change {
    fn whole(path: String, text: String) -> Result<Self> {
        Ok(Self { present: files::read(Path::new(&path))?, path, wanted: text.into(), is_optional: false })
    }

    /// Git and editors on Windows change line ends and add a byte order mark.
    fn is_current(&self) -> bool {
        fn plain(text: &[u8]) -> impl Iterator<Item = &u8> {
            text.strip_prefix(pointer::BOM).unwrap_or(text).iter().filter(|&&byte| byte != b'\r')
        }
        self.present.as_ref().is_some_and(|present| plain(present).eq(plain(&self.wanted)))
    }
}

fn usual_name(contents: &Contents, source: &str) -> String {
    let from_title =
        Some(hyphenated(&contents.title)).filter(|name| contents.apis.len() == 1 && !name.is_empty() && name != "api");
    let file = || {
        hyphenated(&Path::new(source.split('?').next().unwrap_or("")).file_stem().unwrap_or_default().to_string_lossy())
    };
    let name = from_title.unwrap_or_else(file);
    if name.split('-').any(|word| word == "api" || word == "apis") {
        name
    } else {
        format!("{name}-api").trim_start_matches('-').into()
    }
}

fn skill_name(name: &str) -> Result<String, &'static str> {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    let is_valid = name.len() <= 64 && name.split('-').all(is_word);
    is_valid.then(|| name.into()).ok_or("a name is up to 64 lower-case letters, digits and single inner hyphens")
}
