//! Makes a skill again by the command that it records.

use anyhow::{Context, Result};
use clap::Parser;

use super::{Args, wording};

/// The arguments that a skill was made with.
#[derive(PartialEq)]
pub struct Recipe {
    source: String,
    arguments: Vec<String>,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Line {
    #[command(flatten)]
    args: Args,
}

impl Recipe {
    /// `None` for a skill that apilens did not write.
    pub fn of(skill: &str) -> Option<Self> {
        let command = skill.lines().rev().find_map(|line| line.strip_prefix("apilens skill "))?;
        let (source, arguments) = (wording::record(skill)?.source, shlex::split(command)?);
        (arguments.first() == Some(&source)).then_some(Self { source, arguments })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// The path and new content of each file that is there and out of date. Nothing is written.
    pub async fn stale_files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let mut args = Line::try_parse_from(&self.arguments).ok().context("its command is not valid")?.args;
        // The skill may come from anyone's branch, and what it says does not depend on these.
        let options = &mut args.source.parsed.options;
        (options.allow_commands, options.bearer_token_command, options.audit) = (None, None, None);
        let changes = args.plan().await?.changes.into_iter();
        let stale = changes.filter(|change| change.present.is_some() && !change.is_current());
        Ok(stale.map(|change| (change.path, change.wanted)).collect())
    }
}
